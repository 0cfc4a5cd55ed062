"""The iterators that users hold.

They are two classes, not one, because Django buffers whatever has both `__iter__` and `__aiter__`.
"""

from __future__ import annotations

import sys
import weakref
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import suppress
from typing import TYPE_CHECKING, Generic, Self, TypeVar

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

    def text(self, *, reasoning: bool = False, so_far: bool = False) -> Generator[str, None, None]:
        """Just the text, as strings: each piece, or with `so_far` all of it up to that piece."""

        def pieces() -> Generator[str, None, None]:
            try:
                yield ""  # see `_was_closed`
            except GeneratorExit:
                if self._was_closed(is_held):
                    self._driver.close(abandoned=True)
                raise
            self._driver.insist_on_text()
            shown = ""
            for item in self:
                if piece := self._driver.text_of(item, reasoning=reasoning):
                    yield (shown := shown + piece if so_far else piece)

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

    def text(self, *, reasoning: bool = False, so_far: bool = False) -> AsyncGenerator[str, None]:
        """Just the text, as strings: each piece, or with `so_far` all of it up to that piece."""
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
            self._driver.insist_on_text()
            shown, items = "", aiter(self)
            try:
                async for item in items:
                    if piece := self._driver.text_of(item, reasoning=reasoning):
                        yield (shown := shown + piece if so_far else piece)
            finally:
                if not self._in_block:  # unlike a loop, a generator can wait for the source to close
                    await self._driver.close(abandoned=True)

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
