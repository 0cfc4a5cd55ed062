"""What both drivers know about a stream's life: what is due, and how it ended.

The consumer is the user's loop, which asks for items. The reader is the task or thread that takes them
from the source. With `read_ahead=False` there is none, and the consumer reads between its waits.
"""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import Any

from wordpace.core.smoother import Signal, Smoother
from wordpace.drivers.helpers import helper_of
from wordpace.endings import Ending
from wordpace.stats import OnStats, Outcome

CLOSE_TIMEOUT = 5.0

_ABANDONED = (
    "this stream was closed early, because a read was cancelled or interrupted, "
    "or because a loop over it was left outside its `with` or `async with` block"
)


class Life(Enum):
    NEW = auto()
    """No item has been asked for, so nothing has been read."""
    OPEN = auto()
    CLOSED = auto()
    """It has run out or failed, or was closed on purpose."""
    ABANDONED = auto()
    """It was closed because its consumer went away. Reading on is an error."""


class Driver:
    """The state of one stream. A subclass adds the waiting, in threads or in tasks."""

    def __init__(self, source: Any, smoother: Smoother, read_ahead: bool, on_stats: OnStats | None) -> None:
        self._source = source
        self._smoother = smoother
        self._reports = [on_stats] if on_stats else []  # so that of two threads only one can take it
        self._outcome: Outcome = "stopped"
        self._read_ahead = read_ahead
        self._due: deque[Any] = deque()
        self._undelivered: list[Any] = []  # what was due when the stream was closed
        self._helper = helper_of(source)
        self._helpers_error: Exception | None = None  # until the consumer has had it
        self._iterator: Any = None
        self._life = Life.NEW
        self._consumer_waits = False
        self._has_run_out = False  # the source ended or failed and all was given out: it was not closed early

    def drop_until(self, signal: Signal) -> None:
        self._smoother.drop_until(signal)

    def unshown(self) -> list[Any]:
        """Return the outputs that a stopped stream still held."""
        self._undelivered += self._smoother.take_all()
        return self._undelivered

    def leave_time(self, seconds: float) -> None:
        self._smoother.leave_time(seconds)

    def has_run_out(self) -> bool:
        return self._has_run_out

    def note_finished(self) -> None:
        """Take note that the consumer has the whole answer, so that closing now stops nothing."""
        self._outcome = "finished"

    def ending(self) -> Ending | None:
        """Return how the stream has ended for its consumer, or None if it has not."""
        if self._life in (Life.NEW, Life.OPEN):
            return None
        return self._smoother.ending(self._outcome)

    def report(self) -> None:
        """Call `on_stats`, unless that has been done."""
        try:
            on_stats = self._reports.pop()
        except IndexError:
            return
        try:
            stats = self._smoother.stats(self._outcome)
            if stats:
                on_stats(stats)
        except Exception as error:
            error.__suppress_context__ = True  # the stream's own error may quote a user
            logging.getLogger("wordpace").exception("on_stats failed")

    def _note_ending(self, error: BaseException) -> None:
        """Take the outcome from what the consumer's request for an item is about to raise."""
        if isinstance(error, StopIteration | StopAsyncIteration):
            if self._has_run_out:
                self._outcome = "finished"
        elif isinstance(error, Exception) or self._has_run_out:
            self._outcome = "failed"

    def _check_readable(self) -> None:
        if self._consumer_waits:
            raise RuntimeError("this stream is already being read by another task or thread")
        if self._life is Life.ABANDONED:  # ending quietly would pass off half an answer as the whole
            raise RuntimeError(_ABANDONED)

    def _stop(self, *, abandoned: bool) -> None:
        if self._life is not Life.CLOSED:
            self._life = Life.ABANDONED if abandoned else Life.CLOSED
        elif not abandoned:  # closed again, and this time on purpose
            self._has_run_out = False
        self._put_due_aside()

    def _put_due_aside(self) -> None:
        self._undelivered += self._due
        self._due.clear()

    def _fail(self, now: float, error: BaseException) -> None:
        """Queue a failure to read behind the held text, unless it interrupted the consumer itself."""
        if not self._read_ahead and not isinstance(error, Exception):
            raise error
        if self._helper and isinstance(error, Exception):
            self._helpers_error = error
        if self._life is Life.OPEN:
            self._smoother.end(now, error)

    def _take_error(self) -> BaseException | None:
        """Return what to raise at the end, if anything. A stream that was closed early raises nothing."""
        error = self._smoother.take_error()
        self._has_run_out = self._life is Life.OPEN
        if self._life is not Life.OPEN:
            return None
        self._helpers_error = None
        return error

    def _raise_helpers_error(self) -> None:
        """Raise an SDK helper's error again, or the helper would pass off what it has as the whole."""
        if self._helpers_error:
            raise self._helpers_error

    def _take_closables(self) -> list[Any]:
        """Return what to close, once. Closing an SDK stream's iterator alone leaves its connection open."""
        iterator = self._iterator
        source = self._source
        self._source = None
        if self._helper:
            return []
        if getattr(iterator, "ag_running", False):  # it can be closed only once its read returns
            return [] if iterator is source else [source]
        self._iterator = None
        return [source] if iterator is source else [iterator, source]


@contextmanager
def logging_close_errors() -> Iterator[None]:
    """Log a failure to close, so that it does not hide how the stream itself ended."""
    try:
        yield
    except Exception:
        logging.getLogger("wordpace").exception("Could not close a stream's source")
