"""What both drivers know about a stream's life: what is due, and how it ended."""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wordpace.core.smoother import Smoother

CLOSE_TIMEOUT = 5.0

_ABANDONED = (
    "this stream was closed early, because a read was cancelled or interrupted, "
    "or because a loop over it was left outside its `with` or `async with` block"
)


class Driver:
    def __init__(self, source: Any, smoother: Smoother, read_ahead: bool) -> None:
        self._source = source
        self._smoother = smoother
        self._read_ahead = read_ahead
        self.due: deque[Any] = deque()
        self._iterator: Any = None
        self._started = False
        self._stopped = False
        self._abandoned = False
        self._waiting = False  # the consumer, for an item
        self._reading = False  # the reader, which has not yet begun to close the source

    def text_of(self, item: Any, *, reasoning: bool) -> str:
        return self._smoother.reader.text_of(item, reasoning=reasoning)

    def _check_readable(self) -> None:
        if self._waiting:
            raise RuntimeError("this stream is already being read by another task or thread")
        if self._abandoned:  # ending quietly would pass off half an answer as the whole
            raise RuntimeError(_ABANDONED)

    def _stop(self, *, abandoned: bool) -> None:
        self._abandoned = abandoned and (self._abandoned or not self._stopped)
        self._stopped = True
        self.due.clear()

    def _fail(self, now: float, error: BaseException) -> None:
        """Queue a failure to read behind the held text, unless it interrupted the consumer itself."""
        if not self._read_ahead and not isinstance(error, Exception):
            raise error
        if not self._stopped:
            self._smoother.end(now, error)

    def _take_error(self) -> BaseException | None:
        error, self._smoother.error = self._smoother.error, None
        return None if self._stopped else error

    def _take_closables(self) -> list[Any]:
        """What to close, once. Closing an SDK stream's iterator alone leaves its connection open."""
        iterator, source = self._iterator, self._source
        self._source = None
        if getattr(iterator, "ag_running", False):  # it can be closed only once its read returns
            return [] if iterator is source else [source]
        self._iterator = None
        return [source] if iterator is source else [iterator, source]


@contextmanager
def logging_close_errors() -> Iterator[None]:
    """A failure to close must not hide how the stream itself ended."""
    try:
        yield
    except Exception:
        logging.getLogger("wordpace").exception("Could not close a stream's source")
