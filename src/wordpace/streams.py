"""The iterators that users hold.

They are two classes, not one, because Django buffers whatever has both `__iter__` and `__aiter__`.
"""

from __future__ import annotations

from collections.abc import AsyncGenerator, Generator
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from wordpace.dialects.answer import AnswerReader
from wordpace.views import TextView, async_updates, sync_updates

if TYPE_CHECKING:
    from wordpace.drivers.tasks import TaskDriver
    from wordpace.drivers.threads import ThreadDriver

T_co = TypeVar("T_co", covariant=True)
D = TypeVar("D", "TaskDriver", "ThreadDriver")


class _Handle(Generic[D]):
    """Stops its driver when dropped. The reader never refers to a handle, so it cannot keep one alive."""

    def __init__(self, driver: D, answer: AnswerReader, parent: _Handle[D] | None = None) -> None:
        self._driver: D = driver
        self._answer = answer
        self._parent: _Handle[D] | None = parent
        self._in_block = False

    def stop_pacing(self) -> None:
        """Give out the backlog at once, and all later pieces as they are complete."""
        self._driver.stop_pacing()

    def _for_loop(self) -> Self:
        # A loop gets a handle of its own, so that `break` drops it even if a variable holds this one.
        return self if self._in_block or self._parent else type(self)(self._driver, self._answer, self)

    def _view(self, *options: Any) -> TextView:
        return TextView(self._answer, lambda: self._in_block, *options)

    def __del__(self) -> None:
        self._driver.abandon()


class SmoothedStream(_Handle["ThreadDriver"], Generic[T_co]):
    """A smoothed sync stream. Leaving a loop over it, or its `with` block, closes the source."""

    def __iter__(self) -> Self:
        return self._for_loop()

    def __next__(self) -> T_co:
        item: T_co = self._driver.next()
        return item

    def text(
        self,
        *,
        reasoning: bool = False,
        so_far: bool = False,
        close_markdown: bool = False,
        min_interval_ms: float = 0,
    ) -> Generator[str, None, None]:
        """Just the text, as strings.

        Args:
            reasoning: Include the model's reasoning.
            so_far: Give snapshots of all the text up to each piece, and not the pieces.
            close_markdown: Close or hide the unfinished Markdown in each snapshot. The last is exact.
            min_interval_ms: The least time between two updates. What falls due meanwhile is merged.
        """
        return sync_updates(self._view(reasoning, so_far, close_markdown, min_interval_ms), self._driver)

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
        item: T_co = await self._driver.next()
        return item

    def text(
        self,
        *,
        reasoning: bool = False,
        so_far: bool = False,
        close_markdown: bool = False,
        min_interval_ms: float = 0,
    ) -> AsyncGenerator[str, None]:
        """Just the text, as strings. The arguments are those of `SmoothedStream.text`."""
        return async_updates(self._view(reasoning, so_far, close_markdown, min_interval_ms), self._driver)

    async def aclose(self) -> None:
        """Drop what is held, and close the source."""
        await self._driver.close()

    async def __aenter__(self) -> Self:
        self._in_block = True
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.aclose()
