"""What a view is, to the loops that read the stream for it.

A view makes every decision, and neither reads nor waits. Its loop adds each output that falls due, asks when
there will be an update, and takes it then.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from math import inf
from typing import Any

from wordpace.dialects.outputs import Output
from wordpace.views.reading import Reading


class View(ABC):
    min_interval = 0.0
    """The least time between two updates, in seconds."""

    def __init__(self, reading: Reading, is_in_block: Callable[[], bool]) -> None:
        self._reading = reading
        self._is_in_block = is_in_block
        self._has_begun = False
        self._is_left = False
        self._error: Exception | None = None
        self.not_before = -inf
        """The earliest time for the next update. The loop sets it, to keep `min_interval`."""
        self.generator: Callable[[], object]
        """A weak reference to the loop's generator. It is dead if that is being dropped and not closed."""

    def begin(self) -> None:
        """Take note that the consumer has asked for the first update."""
        self._has_begun = True
        self._reading.is_viewed = True

    @abstractmethod
    def add(self, output: Output, now: float) -> None:
        """Take in an output that has fallen due."""

    @abstractmethod
    def due_at(self) -> float:
        """Return when there may be an update to take, unless more is added: `-inf` is now, `inf` never."""

    @abstractmethod
    def take(self, now: float) -> Any:
        """Return the next update, or None."""

    def note_shown(self) -> None:  # noqa: B027
        """Take note that the update which was taken is about to be yielded."""

    def end(self, raised: Exception, *, has_run_out: bool) -> None:
        """Take note that the stream has raised this, which may be just its end."""
        if not isinstance(raised, StopIteration | StopAsyncIteration):
            self._error = raised

    def finish(self, *, has_run_out: bool) -> None:
        """Raise what the stream has failed with. The loop calls this after the last update."""
        if has_run_out:
            self._reading.unshown.clear()
        if self._error is not None:
            raise self._error

    def leave(self) -> None:
        """Take note that the loop is over, however it ended."""
        if self._has_begun and not self._is_left:
            self._reading.is_viewed = False
        self._is_left = True

    def closes_stream(self) -> bool:
        """Return whether to close the stream on leaving. A view that is dropped unread changes nothing."""
        return not self._is_in_block() and (self._has_begun or self.generator() is not None)
