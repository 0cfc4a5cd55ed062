"""`smooth_stream()`: checks the options, and starts each stream."""

from __future__ import annotations

from collections.abc import AsyncIterable, Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Literal, TypeVar, overload

from wordpace.assembly import Assembly
from wordpace.checks import checked_switch
from wordpace.chunking import Chunking
from wordpace.dialects import Dialect, FormatName, formats_factory
from wordpace.dialects.fields import get
from wordpace.filters.base import Filter
from wordpace.filters.chain import chain_factory
from wordpace.options import checked_kinds, checked_on_stats, chunker_factory, pace_factory
from wordpace.stats import Stats
from wordpace.streams import AsyncSmoothedStream, SmoothedStream
from wordpace.views.reading import Reading

if TYPE_CHECKING:
    from wordpace.pushing.writers import Delivery

T = TypeVar("T")


def smooth_stream(
    *,
    delay_in_ms: float | Literal["auto"] | None = "auto",
    chunking: Chunking = "auto",
    max_lag_ms: float = 1000,
    max_fps: float = 60,
    dialect: FormatName | Dialect | type[Dialect] | None = None,
    read_ahead: bool = True,
    parallel: bool = False,
    kinds: Collection[Literal["text", "reasoning", "tool-input"]] = ("text", "reasoning"),
    cumulative: bool = False,
    filters: Sequence[Filter] = (),
    on_stats: Callable[[Stats], object] | None = None,
) -> SmoothTransform:
    """Make a transform that gives a stream's text back in regular pieces, at a steady pace.

        for chunk in smooth_stream()(stream): ...

    Args:
        delay_in_ms: "auto" follows the model's own speed. A number is a pause after each piece,
            and None is no pause.
        chunking: Where pieces end: "auto", "word", "line", "character", "sentence", "markdown", a
            compiled pattern, `Sentences`, a `Segmenter`, or a function that returns a prefix of its buffer
            or None.
        max_lag_ms: With the adaptive pace, the longest that anything is held. At any pace, the longest
            that an unfinished piece waits for its end.
        max_fps: With the adaptive pace, the most text updates a second.
        dialect: The items' format, as a name, a `TextField` or a `Dialect`. None detects it.
        read_ahead: False reads the source in the consumer's own task or thread. Stalls are then
            not bridged, and the lag bound does not hold. A sync source is always read so inside a
            Django transaction.
        parallel: True lets each speaker on the stream, such as a choice, node or agent, flow on its own.
            Order then holds for each speaker, and not between them.
        kinds: The kinds of text to smooth. The others pass at once, as they came, so `()` turns
            smoothing off. Filters run all the same.
        cumulative: True if each item holds all the text so far. The items that come out then do too.
        filters: What changes the answer's text before it is cut, in order. See `wordpace.filters`.
        on_stats: Called with a `Stats` once for each stream, however it ends.

    Raises:
        TypeError, ValueError: An option is not one of the values it accepts.
    """
    assembly = Assembly(
        new_pace=pace_factory(delay_in_ms, max_lag_ms, max_fps),
        new_chunker=chunker_factory(chunking),
        new_formats=formats_factory(dialect, cumulative=checked_switch("cumulative", cumulative)),
        new_chain=chain_factory(filters),
        read_ahead=checked_switch("read_ahead", read_ahead),
        parallel=checked_switch("parallel", parallel) and not cumulative,  # which has one speaker
        cumulative=cumulative,
        kinds=checked_kinds(kinds),
        max_lag=max_lag_ms / 1000,
        on_stats=checked_on_stats(on_stats),
        suggest_parallel=cache(_suggest_parallel),  # so that it is said once
    )
    return SmoothTransform(assembly)


@dataclass(frozen=True, eq=False, repr=False)
class SmoothTransform:
    """What `smooth_stream()` returns. Any number of streams, tasks and threads can share one."""

    _assembly: Assembly

    @overload
    def __call__(self, source: AsyncIterable[T], /) -> AsyncSmoothedStream[T]: ...
    @overload
    def __call__(self, source: Iterable[T], /) -> SmoothedStream[T]: ...
    def __call__(
        self, source: AsyncIterable[T] | Iterable[T], /
    ) -> AsyncSmoothedStream[T] | SmoothedStream[T]:
        """Smooth a stream. Nothing is read until the first item is asked for."""
        assembly = self._assembly
        smoother, unknown = assembly.for_items()
        reading = Reading(smoother, unknown)
        # The drivers are imported here to keep asyncio and logging out of `import wordpace`.
        if _is_async(source):
            from wordpace.drivers.tasks import TaskDriver

            task_driver = TaskDriver(source, smoother, assembly.read_ahead, assembly.on_stats)
            return AsyncSmoothedStream(task_driver, reading, assembly)
        if _is_sync(source):
            from wordpace.drivers.transactions import TransactionAwareDriver

            thread_driver = TransactionAwareDriver(source, smoother, assembly.read_ahead, assembly.on_stats)
            return SmoothedStream(thread_driver, reading, assembly)
        raise TypeError(f"the source must be a sync or async iterable of chunks, not {_describe(source)}")

    def into(self, callback: Callable[[T], object], /) -> Delivery[T]:
        """Smooth text that is pushed to you, as by a framework's callback.

            async with smooth.into(websocket.send_text) as writer:  # or `with`, and a sync callback
                writer.write(token)

        Leaving the block waits until `callback` has had every piece.
        """
        from wordpace.pushing.writers import Delivery

        assembly = replace(self._assembly, read_ahead=True)
        return Delivery(SmoothTransform(assembly), assembly, callback)


def assembly_of(transform: SmoothTransform) -> Assembly:
    """Return the transform's assembly. The middleware builds its own streams from it, of events."""
    return transform._assembly


def _suggest_parallel() -> None:
    import logging

    logging.getLogger("wordpace").warning(
        "Several speakers take turns on this stream, and each turn cuts a word. "
        "smooth_stream(parallel=True) lets each of them flow on its own."
    )


def _is_async(source: object) -> bool:
    if not isinstance(source, AsyncIterable):
        return False
    if not isinstance(source, Iterable):
        return True
    # Some SDKs have one class for both kinds of stream. Unless it tells which it is, a running loop decides.
    if get(source, "logging_obj", "call_type") in ("completion", "text_completion"):  # LiteLLM's sync calls
        return False
    from asyncio import get_running_loop

    try:
        get_running_loop()
    except RuntimeError:
        return False
    return True


def _is_sync(source: object) -> bool:
    return isinstance(source, Iterable) and not isinstance(source, bytes) and not _is_whole_answer(source)


def _is_whole_answer(source: object) -> bool:
    """Return whether this is a finished answer, which LangChain hands to a plain callable in a chain."""
    return isinstance(source, str | Mapping) or hasattr(type(source), "content_blocks")


def _describe(source: object) -> str:
    """Say what was passed in place of a stream, and what to do about it."""
    if _is_whole_answer(source):
        what = "a bare string" if isinstance(source, str) else f"one {type(source).__name__}"
        return (
            f"{what}. Pass the stream itself, as in smooth(chain.stream(...)). In a LangChain chain, "
            "use a generator in place of `| smooth`: def smoothly(chunks): yield from smooth(chunks)"
        )
    if isinstance(source, Awaitable):
        return "an un-awaited coroutine. Await it first: smooth(await client.create(..., stream=True))"
    if isinstance(source, AbstractContextManager | AbstractAsyncContextManager):
        return "a context manager. Enter it first, and smooth the stream that it gives"
    if callable(source):
        return "a function. Call it first"
    return type(source).__name__
