"""The iterators that users hold.

They are two classes, not one, because Django buffers whatever has both `__iter__` and `__aiter__`.
"""

from __future__ import annotations

import sys
import weakref
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import suppress
from math import inf
from typing import TYPE_CHECKING, Generic, Self, TypeVar

from wordpace.views import TextView

if TYPE_CHECKING:
    from wordpace.drivers.tasks import TaskDriver
    from wordpace.drivers.threads import ThreadDriver

T_co = TypeVar("T_co", covariant=True)
D = TypeVar("D", "TaskDriver", "ThreadDriver")


class _Handle(Generic[D]):
    """Stops its driver when dropped. The reader never refers to a handle, so it cannot keep one alive."""

    def __init__(self, driver: D, parent: _Handle[D] | None = None) -> None:
        self._driver: D = driver
        self._parent: _Handle[D] | None = parent
        self._in_block = False

    def stop_pacing(self) -> None:
        """Give out the backlog at once, and all later pieces as they are complete."""
        self._driver.stop_pacing()

    def _for_loop(self) -> Self:
        # A loop gets a handle of its own, so that `break` drops it even if a variable holds this one.
        return self if self._in_block or self._parent else type(self)(self._driver, self)

    def _was_closed(self, is_held: Callable[[], object]) -> bool:
        """Whether a text view that was never read was closed on purpose, and not just dropped.

        A generator that has not begun runs no code when it is closed, so each view is taken to a first
        `yield` before it is handed out.
        """
        return is_held() is not None and not self._in_block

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
        driver = self._driver
        text = TextView(so_far=so_far, close_markdown=close_markdown, min_interval_ms=min_interval_ms)

        def pieces() -> Generator[str, None, None]:
            try:
                yield ""  # see `_was_closed`
            except GeneratorExit:
                if self._was_closed(is_held):
                    self._driver.close(abandoned=True)
                raise
            driver.insist_on_text()
            error = None
            try:
                while True:
                    text.add(driver.next_text(text.due_at(), reasoning=reasoning))
                    if text.due_at() <= driver.now() and (update := text.take()):
                        yield update
                        text.rest(driver.now())
            except Exception as raised:
                error = None if isinstance(raised, StopIteration) else raised
            finally:
                if not self._in_block:
                    driver.abandon()
            text.end()
            if text.due_at() < inf and driver.has_run_out():
                driver.sleep_until(text.due_at())
                if driver.has_run_out():
                    yield text.take()
            if error:
                raise error

        is_held = weakref.ref(view := pieces())
        next(view)
        return view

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
        due = self._driver.due
        item: T_co = due.popleft() if due else await self._driver.next()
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
        driver = self._driver
        text = TextView(so_far=so_far, close_markdown=close_markdown, min_interval_ms=min_interval_ms)
        # Without a running loop, nothing would finalise a generator that was begun here.
        begins_now = sys.get_asyncgen_hooks().finalizer is not None

        async def pieces() -> AsyncGenerator[str, None]:
            try:
                if begins_now:
                    yield ""  # see `_was_closed`
            except GeneratorExit:
                if self._was_closed(is_held):
                    await self._driver.close(abandoned=True)
                raise
            driver.insist_on_text()
            error = None
            try:
                while True:
                    text.add(await driver.next_text(text.due_at(), reasoning=reasoning))
                    if text.due_at() <= driver.now() and (update := text.take()):
                        yield update
                        text.rest(driver.now())
            except Exception as raised:
                error = None if isinstance(raised, StopAsyncIteration) else raised
            finally:
                if not self._in_block:  # unlike a loop, a generator can wait for the source to close
                    await driver.close(abandoned=True)
            text.end()
            if text.due_at() < inf and driver.has_run_out():
                await driver.sleep_until(text.due_at())
                if driver.has_run_out():
                    yield text.take()
            if error:
                raise error

        is_held = weakref.ref(view := pieces())
        if begins_now:
            with suppress(StopIteration):
                view.asend(None).send(None)
        return view

    async def aclose(self) -> None:
        """Drop what is held, and close the source."""
        await self._driver.close()

    async def __aenter__(self) -> Self:
        self._in_block = True
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.aclose()
