"""The iterators that users hold.

They are two classes, not one, because Django buffers whatever has both `__iter__` and `__aiter__`.
"""

from __future__ import annotations

from collections.abc import AsyncGenerator, Generator
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeVar

from wordpace.assembly import Assembly
from wordpace.checks import checked_count, checked_switch
from wordpace.dialects.outputs import NO_ITEM
from wordpace.endings import Ending
from wordpace.views.displays import ClosedSnapshots, Display, Parts, Pieces, Snapshots
from wordpace.views.events import Event, EventView
from wordpace.views.loops import async_updates, sync_updates
from wordpace.views.reading import Reading
from wordpace.views.text import TextView
from wordpace.views.view import View

if TYPE_CHECKING:
    from wordpace.drivers.tasks import TaskDriver
    from wordpace.drivers.threads import ThreadDriver

T_co = TypeVar("T_co", covariant=True)
Kind = Literal["reasoning", "text"]
D = TypeVar("D", "TaskDriver", "ThreadDriver")


class _Handle(Generic[D]):
    """What the sync and the async stream share. A handle stops its driver when it is dropped.

    The reader never refers to a handle, so it cannot keep one alive. A loop over a stream gets a second
    handle, whose `parent` is the user's.
    """

    def __init__(
        self, driver: D, reading: Reading, assembly: Assembly, parent: _Handle[D] | None = None
    ) -> None:
        self._driver: D = driver
        self._reading = reading
        self._assembly = assembly
        self._parent: _Handle[D] | None = parent
        self._in_block = False

    def stop_pacing(self) -> None:
        """Give out the backlog at once, and all later pieces as they are complete."""
        self._driver.stop_pacing()

    @property
    def finish_reason(self) -> str | None:
        """The provider's own word for the latest ending, such as "stop", until a new response begins."""
        return self._reading.smoother.verdict.finish_reason

    @property
    def ending(self) -> Ending | None:
        """How the stream ended, in the same words for every provider. It is None until then.

        It is "finished", "tool_call", "length", "refused", "failed", "stopped" or "unknown".
        """
        ending = self._driver.ending()
        if not ending or ending == "failed" or not self._reading.unshown.size:
            return ending
        # The source is over, but a view has text left to show.
        if self._reading.is_viewed:
            return None
        return "stopped"

    def unshown(self) -> list[Any]:
        """The items that had been read and not given out when the stream was stopped, in order.

        Usage that had arrived is among them. If the stream is still open, this stops it.
        """
        self._driver.abandon()
        items = self._reading.unshown_items()
        items += (output.to_item() for output in self._driver.unshown())
        return [item for item in items if item is not NO_ITEM]

    def _for_loop(self) -> Self:
        # A loop gets a handle of its own, so that `break` drops it even if a variable holds this one.
        if self._in_block or self._parent:
            return self
        return type(self)(self._driver, self._reading, self._assembly, self)

    def _view(self, display: Display, reasoning: bool, min_interval_ms: float, separator: str) -> View:
        return TextView(
            self._reading,
            lambda: self._in_block,
            self._assembly,
            display,
            reasoning=reasoning,
            min_interval_ms=min_interval_ms,
            separator=separator,
        )

    def _event_view(self, blocks: bool) -> View:
        checked_switch("blocks", blocks)
        return EventView(self._reading, lambda: self._in_block, self._assembly, blocks=blocks)

    def __del__(self) -> None:
        self._driver.abandon()
        if not self._parent:  # it may never have been read
            self._driver.report()


def _text_display(so_far: bool, close_markdown: bool) -> Display:
    if checked_switch("close_markdown", close_markdown) and not so_far:
        raise ValueError("close_markdown works on snapshots, so it needs so_far=True")
    if close_markdown:
        return ClosedSnapshots()
    if so_far:
        return Snapshots()
    return Pieces()


def _parts_display(so_far: bool, close_markdown: bool) -> Display:
    return Parts(_text_display(so_far, close_markdown), _text_display(so_far, close_markdown))


def _messages_display(max_length: int, close_markdown: bool) -> Display:
    from wordpace.views.messages import Messages  # here, to keep `regex` out of `import wordpace`

    checked_count("max_length", max_length, least=2)  # an emoji takes two units
    return Messages(max_length, checked_switch("close_markdown", close_markdown))


def _blocks_display(close_markdown: bool) -> Display:
    from wordpace.views.messages import Blocks

    return Blocks(checked_switch("close_markdown", close_markdown))


class SmoothedStream(_Handle["ThreadDriver"], Generic[T_co]):
    """A smoothed sync stream. Leaving a loop over it, or its `with` block, closes the source."""

    def __iter__(self) -> Self:
        return self._for_loop()

    def __next__(self) -> T_co:
        while True:
            output = self._driver.next()
            item: T_co = output.to_item()
            if item is not NO_ITEM:
                return item

    def text(
        self,
        *,
        reasoning: bool = False,
        so_far: bool = False,
        close_markdown: bool = False,
        min_interval_ms: float = 0,
        separator: str = "\n\n",
    ) -> Generator[str, None, None]:
        """Just the text, as strings.

        Args:
            reasoning: Include the model's reasoning.
            so_far: Give snapshots of all the text up to each piece, and not the pieces.
            close_markdown: Close or hide the unfinished Markdown in each snapshot. The last is exact.
            min_interval_ms: The least time between two updates. What falls due meanwhile is merged.
            separator: Goes between two answers, and between the text before a tool call and the text after
                it, unless a line break is there already.

        Raises:
            StreamError: After the last update, if the stream's `ending` is "failed".
        """
        view = self._view(_text_display(so_far, close_markdown), reasoning, min_interval_ms, separator)
        return sync_updates(view, self._driver)

    def parts(
        self,
        *,
        so_far: bool = False,
        close_markdown: bool = False,
        min_interval_ms: float = 0,
        separator: str = "\n\n",
    ) -> Generator[tuple[Kind, str], None, None]:
        """The reasoning and the text apart, as pairs of "reasoning" or "text" and a string.

        The arguments are those of `text`. With `so_far`, each kind has its own snapshots.
        """
        display = _parts_display(so_far, close_markdown)
        view = self._view(display, reasoning=True, min_interval_ms=min_interval_ms, separator=separator)
        return sync_updates(view, self._driver)

    def messages(
        self,
        *,
        max_length: int = 4096,
        min_interval_ms: float = 1000,
        close_markdown: bool = True,
        reasoning: bool = False,
        separator: str = "\n\n",
    ) -> Generator[tuple[int, str], None, None]:
        """The text as a bot's messages: pairs of a message's number and all of its text so far.

        Numbers count from 0. For a new number, send a message, and for the same number, edit it.

        Args:
            max_length: The most UTF-16 units in a message, which is 2 at least.
            min_interval_ms: The least time between two updates, also of different messages.
            close_markdown: Close or hide unfinished Markdown, and carry a code block into the next message.
            reasoning: Include the model's reasoning.
            separator: As for `text`.
        """
        view = self._view(
            _messages_display(max_length, close_markdown), reasoning, min_interval_ms, separator
        )
        return sync_updates(view, self._driver)

    def blocks(
        self,
        *,
        min_interval_ms: float = 0,
        close_markdown: bool = True,
        reasoning: bool = False,
        separator: str = "\n\n",
    ) -> Generator[tuple[int, str], None, None]:
        """The text as top-level Markdown blocks: pairs of a block's number and all of its text so far.

        When a number appears, all earlier blocks are final, so a page need draw only the last one again.
        The arguments are those of `messages`.
        """
        view = self._view(_blocks_display(close_markdown), reasoning, min_interval_ms, separator)
        return sync_updates(view, self._driver)

    def events(self, *, blocks: bool = False) -> Generator[Event, None, None]:
        """Everything in the stream as `Event`s, which say who spoke, what kind it is, and how it ended.

        A failure that an item reports is an "end" event, and raises nothing.

        Args:
            blocks: Give each text as all of its Markdown block so far, with the block's number.
        """
        return sync_updates(self._event_view(blocks), self._driver)

    def close(self) -> None:
        """Drop what is held, and close the source."""
        self._driver.close()

    def __enter__(self) -> Self:
        self._in_block = True
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()


class AsyncSmoothedStream(_Handle["TaskDriver"], Generic[T_co]):
    """A smoothed async stream. Leaving a loop over it, or its `async with` block, closes the source."""

    def __aiter__(self) -> Self:
        return self._for_loop()

    async def __anext__(self) -> T_co:
        while True:
            output = await self._driver.next()
            item: T_co = output.to_item()
            if item is not NO_ITEM:
                return item

    def text(
        self,
        *,
        reasoning: bool = False,
        so_far: bool = False,
        close_markdown: bool = False,
        min_interval_ms: float = 0,
        separator: str = "\n\n",
    ) -> AsyncGenerator[str, None]:
        """Just the text, as strings. The arguments are those of `SmoothedStream.text`."""
        view = self._view(_text_display(so_far, close_markdown), reasoning, min_interval_ms, separator)
        return async_updates(view, self._driver)

    def parts(
        self,
        *,
        so_far: bool = False,
        close_markdown: bool = False,
        min_interval_ms: float = 0,
        separator: str = "\n\n",
    ) -> AsyncGenerator[tuple[Kind, str], None]:
        """The reasoning and the text apart. The arguments are those of `SmoothedStream.parts`."""
        display = _parts_display(so_far, close_markdown)
        view = self._view(display, reasoning=True, min_interval_ms=min_interval_ms, separator=separator)
        return async_updates(view, self._driver)

    def messages(
        self,
        *,
        max_length: int = 4096,
        min_interval_ms: float = 1000,
        close_markdown: bool = True,
        reasoning: bool = False,
        separator: str = "\n\n",
    ) -> AsyncGenerator[tuple[int, str], None]:
        """The text as a bot's messages. The arguments are those of `SmoothedStream.messages`."""
        view = self._view(
            _messages_display(max_length, close_markdown), reasoning, min_interval_ms, separator
        )
        return async_updates(view, self._driver)

    def blocks(
        self,
        *,
        min_interval_ms: float = 0,
        close_markdown: bool = True,
        reasoning: bool = False,
        separator: str = "\n\n",
    ) -> AsyncGenerator[tuple[int, str], None]:
        """The text as top-level Markdown blocks. The arguments are those of `SmoothedStream.blocks`."""
        view = self._view(_blocks_display(close_markdown), reasoning, min_interval_ms, separator)
        return async_updates(view, self._driver)

    def events(self, *, blocks: bool = False) -> AsyncGenerator[Event, None]:
        """Everything in the stream as `Event`s. The argument is that of `SmoothedStream.events`."""
        return async_updates(self._event_view(blocks), self._driver)

    async def aclose(self) -> None:
        """Drop what is held, and close the source."""
        await self._driver.close()

    async def __aenter__(self) -> Self:
        self._in_block = True
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.aclose()
