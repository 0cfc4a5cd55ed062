"""`smooth_stream()`: checks the options, and sets up each stream."""

from __future__ import annotations

from collections.abc import AsyncIterable, Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from wordpace.chunking import Chunking, chunker_factory
from wordpace.chunking.base import Chunker
from wordpace.core.adaptive import AdaptiveBacklog
from wordpace.core.backlog import Backlog
from wordpace.core.items import Items
from wordpace.core.lane import Lane
from wordpace.core.parallel import ParallelLanes
from wordpace.core.shared import SharedLane
from wordpace.core.smoother import Adapter, Smoother
from wordpace.dialects import Dialect, formats_factory
from wordpace.dialects.answer import AnswerReader
from wordpace.dialects.format import Format
from wordpace.dialects.no_text import UnknownItems
from wordpace.dialects.translator import Translator, Watcher
from wordpace.options import backlog_factory, checked_kinds, checked_switch
from wordpace.streams import AsyncSmoothedStream, SmoothedStream

if TYPE_CHECKING:
    from wordpace.pushing.writers import Delivery

T = TypeVar("T")


def smooth_stream(
    *,
    delay_in_ms: float | Literal["auto"] | None = "auto",
    chunking: Chunking = "auto",
    max_lag_ms: float = 1000,
    max_fps: float = 60,
    dialect: str | Dialect | type[Dialect] | None = None,
    read_ahead: bool = True,
    parallel: bool = False,
    kinds: Collection[Literal["text", "reasoning", "tool-input"]] = ("text", "reasoning"),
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
            not bridged, and the lag bound does not hold.
        parallel: True lets each speaker on the stream, such as a choice, node or agent, flow on its own.
            Order then holds for each speaker, and not between them.
        kinds: The kinds of text to smooth. The others pass at once, as they came.

    Raises:
        TypeError, ValueError: An option is not one of the values it accepts.
    """
    return SmoothTransform(
        _new_backlog=backlog_factory(delay_in_ms, max_lag_ms, max_fps),
        _new_chunker=chunker_factory(chunking),
        _new_formats=formats_factory(dialect),
        _read_ahead=checked_switch("read_ahead", read_ahead),
        _parallel=checked_switch("parallel", parallel),
        _kinds=checked_kinds(kinds),
        _suggest_parallel=cache(_suggest_parallel),  # so that it is said once
        _max_lag=max_lag_ms / 1000,
    )


@dataclass(frozen=True, eq=False, repr=False)
class SmoothTransform:
    """What `smooth_stream()` returns. Any number of streams, tasks and threads can share one."""

    _new_formats: Callable[[], Sequence[Format]]
    _new_chunker: Callable[[], Chunker]
    _new_backlog: Callable[[], Backlog]
    _read_ahead: bool
    _parallel: bool
    _kinds: frozenset[str]
    _suggest_parallel: Callable[[], None]
    _max_lag: float

    @overload
    def __call__(self, source: AsyncIterable[T], /) -> AsyncSmoothedStream[T]: ...
    @overload
    def __call__(self, source: Iterable[T], /) -> SmoothedStream[T]: ...
    def __call__(
        self, source: AsyncIterable[T] | Iterable[T], /
    ) -> AsyncSmoothedStream[T] | SmoothedStream[T]:
        """Smooth a stream. Nothing is read until the first item is asked for."""
        # The drivers are imported here to keep asyncio and logging out of `import wordpace`.
        if _is_async(source):
            from wordpace.drivers.tasks import TaskDriver

            smoother, answer = self._set_up()
            return AsyncSmoothedStream(TaskDriver(source, smoother, self._read_ahead), answer)
        if isinstance(source, Iterable) and not isinstance(source, bytes) and not _is_whole_answer(source):
            from wordpace.drivers.threads import ThreadDriver

            smoother, answer = self._set_up()
            return SmoothedStream(ThreadDriver(source, smoother, self._read_ahead), answer)
        raise TypeError(f"the source must be a sync or async iterable of chunks, not {_describe(source)}")

    def into(self, callback: Callable[[T], object], /) -> Delivery[T]:
        """Smooth text that is pushed to you, as by a framework's callback.

            async with smooth.into(websocket.send_text) as writer:  # or `with`, and a sync callback
                writer.write(token)

        Leaving the block waits until `callback` has had every piece.
        """
        from wordpace.pushing.writers import Delivery

        return Delivery(replace(self, _read_ahead=True), callback)

    def _set_up(self) -> tuple[Smoother, AnswerReader]:
        unknown = UnknownItems(formats := self._new_formats())
        return self._new_smoother(Items(self._new_translator(formats, unknown))), AnswerReader(
            formats, unknown
        )

    def _new_translator(self, formats: Sequence[Format], watcher: Watcher) -> Translator:
        return Translator(formats, self._kinds, self._parallel, watcher)

    def _new_smoother(self, adapter: Adapter) -> Smoother:
        return Smoother(adapter, ParallelLanes(self._new_lane) if self._parallel else self._new_shared_lane())

    def _new_lane(self) -> Lane:
        return Lane(self._new_chunker(), self._new_backlog(), sees_stalls=self._read_ahead)

    def _new_shared_lane(self) -> Lane:
        chunker, backlog = self._new_chunker(), self._new_backlog()
        return SharedLane(
            chunker, backlog, sees_stalls=self._read_ahead, on_interleaving=self._suggest_parallel
        )


def smooth_with(
    transform: SmoothTransform,
    source: AsyncIterable[Any],
    adapt: Callable[[Translator], Adapter],
    watcher: Watcher,
    *,
    strings: bool,
) -> AsyncSmoothedStream[Any]:
    """For a transport, whose source does not yield items. With `strings`, those are text in any dialect."""
    from wordpace.drivers.tasks import TaskDriver

    formats = [*transform._new_formats(), *(formats_factory("str")() if strings else ())]
    smoother = transform._new_smoother(adapt(transform._new_translator(formats, watcher)))
    return AsyncSmoothedStream(
        TaskDriver(source, smoother, True), AnswerReader(formats, UnknownItems(formats))
    )


def lag_bound(transform: SmoothTransform) -> float:
    """In seconds."""
    return transform._max_lag


def may_join_deltas(transform: SmoothTransform) -> bool:
    """Not with a fixed pause, whose pieces depend on the deltas, nor where a user's code may raise."""
    is_adaptive = isinstance(transform._new_backlog(), AdaptiveBacklog)
    return is_adaptive and all(format.is_pure for format in transform._new_formats())


def _suggest_parallel() -> None:
    import logging

    logging.getLogger("wordpace").warning(
        "Several speakers take turns on this stream, and each turn cuts a word. "
        "smooth_stream(parallel=True) lets each of them flow on its own."
    )


def _is_async(source: object) -> bool:
    if not isinstance(source, AsyncIterable) or not isinstance(source, Iterable):
        return isinstance(source, AsyncIterable)
    # Some SDKs have one class for both kinds of stream, so where we are called from decides.
    from asyncio import get_running_loop

    try:
        get_running_loop()
    except RuntimeError:
        return False
    return True


def _is_whole_answer(source: object) -> bool:
    """LangChain hands a plain callable in a chain one of these, when the stream is already over."""
    return isinstance(source, str | Mapping) or hasattr(type(source), "content_blocks")


def _describe(source: object) -> str:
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
