"""`.text()`: a stream's items as updates of text.

`TextView` makes every decision, and neither reads nor waits. The two generators below it do only that.
They must be real generators, since Streamlit takes nothing else.

Closing a view closes its stream. But a generator that has not begun runs no code when it is closed, so
each is taken to a first `yield` before it is handed out.
"""

from __future__ import annotations

import sys
import weakref
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import suppress
from math import inf
from typing import TYPE_CHECKING, Any

from wordpace.dialects.answer import AnswerReader
from wordpace.options import checked_seconds, checked_switch

if TYPE_CHECKING:
    from wordpace.drivers.tasks import TaskDriver
    from wordpace.drivers.threads import ThreadDriver


class TextView:
    """Gathers the text of items until the next update may go out."""

    def __init__(
        self,
        answer: AnswerReader,
        is_in_block: Callable[[], bool],
        reasoning: bool,
        so_far: bool,
        close_markdown: bool,
        min_interval_ms: float,
    ) -> None:
        if checked_switch("close_markdown", close_markdown) and not so_far:
            raise ValueError("close_markdown works on snapshots, so it needs so_far=True")
        self._answer, self._is_in_block = answer, is_in_block
        self._reasoning, self._so_far = reasoning, so_far
        self._interval = checked_seconds("min_interval_ms", min_interval_ms)
        self._not_before = -inf
        self._gathered = self._text = self._shown = ""
        self._has_begun = False
        self._closer = None
        if close_markdown:
            from wordpace.chunking.markdown.closing import Closer  # keeps `regex` out of `import wordpace`

            self._closer = Closer()
        self.ending: Exception | None = None
        """What the stream ended with, which may be just its end."""
        self.generator: Callable[[], object]
        """A weak reference, which is dead if the generator is being dropped and not closed."""

    def begin(self) -> None:
        self._has_begun = True
        self._answer.insist_on_text()

    def add(self, item: Any) -> None:
        if item is not None:
            self._gathered += self._answer.text_of(item, reasoning=self._reasoning)

    def due_at(self) -> float:
        """When there will be an update to take, unless more is added."""
        owes_exact_text = self.ending is not None and self._shown != self._text
        return self._not_before if self._gathered or owes_exact_text else inf

    def take(self) -> str:
        """The update. It is empty if all that is new is hidden."""
        piece, self._gathered = self._gathered, ""
        if not self._so_far:
            return piece
        if self._closer:
            snapshot, self._text = self._closer.feed(piece), self._closer.text
        else:
            snapshot = self._text = self._text + piece
        earlier, self._shown = self._shown, snapshot if self.ending is None else self._text
        return "" if self._shown == earlier else self._shown

    def rest(self, now: float) -> None:
        """The consumer has dealt with an update. A server that it called has seen the call by now."""
        if self._interval:
            self._not_before = now + self._interval

    def closes_stream(self) -> bool:
        """On being left. A view that was never read, and is merely dropped, changes nothing."""
        return not self._is_in_block() and (self._has_begun or self.generator() is not None)

    def raise_any_error(self) -> None:
        if self.ending is not None and not isinstance(self.ending, StopIteration | StopAsyncIteration):
            raise self.ending


def sync_updates(view: TextView, driver: ThreadDriver) -> Generator[str, None, None]:
    def updates() -> Generator[str, None, None]:
        try:
            yield ""
            view.begin()
            while True:
                view.add(driver.next(until=view.due_at()))
                if view.due_at() <= driver.now() and (update := view.take()):
                    yield update
                    view.rest(driver.now())
        except Exception as ending:
            view.ending = ending
        finally:
            if view.closes_stream():
                driver.close(abandoned=True)
        if view.due_at() < inf and driver.wait_after_end(view.due_at()) and (update := view.take()):
            yield update
        view.raise_any_error()

    view.generator = weakref.ref(generator := updates())
    next(generator)
    return generator


def async_updates(view: TextView, driver: TaskDriver) -> AsyncGenerator[str, None]:
    # Without a running loop, nothing would finalise a generator that was begun here.
    begins_now = sys.get_asyncgen_hooks().finalizer is not None

    async def updates() -> AsyncGenerator[str, None]:
        try:
            if begins_now:
                yield ""
            view.begin()
            while True:
                view.add(await driver.next(until=view.due_at()))
                if view.due_at() <= driver.now() and (update := view.take()):
                    yield update
                    view.rest(driver.now())
        except Exception as ending:
            view.ending = ending
        finally:
            if view.closes_stream():
                await driver.close(abandoned=True)
        if view.due_at() < inf and await driver.wait_after_end(view.due_at()) and (update := view.take()):
            yield update
        view.raise_any_error()

    view.generator = weakref.ref(generator := updates())
    if begins_now:
        with suppress(StopIteration):
            generator.asend(None).send(None)
    return generator
