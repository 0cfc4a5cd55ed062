"""The driver for sync sources.

The reader is a thread that feeds the smoother, and pauses while that is full. The consumer pulls what is
due, and otherwise waits until the next piece is. One condition guards the smoother and wakes them both.

These always hold:

- One thread starts, reads and closes the source, since a generator that is running cannot be closed.
- The lock is never held during a read of the source, so a stalled source holds up no text.
"""

import os
import re
from contextvars import copy_context
from threading import TIMEOUT_MAX, Condition, Thread, current_thread
from time import monotonic
from typing import Any

from wordpace.core.smoother import Smoother
from wordpace.core.times import NEVER
from wordpace.drivers.base import CLOSE_TIMEOUT, Driver, Life, logging_close_errors
from wordpace.drivers.helpers import hand_back_first
from wordpace.stats import OnStats

_BLOCKED_READ_GRACE = 0.1  # a read cannot be interrupted; the reader closes the source after it

_FORKED = (
    "this stream was started before a fork, and its reader thread stayed in the parent process. "
    "Make a new stream in the process that will read it"
)
_WRONG_THREAD = re.compile(r"\b(same|different|another|main|current) thread\b|\bthread where\b")
_STAY_IN_THREAD = (
    "wordpace reads the source in a thread of its own. For a source that is tied to one thread, "
    "such as a database cursor, use smooth_stream(read_ahead=False)."
)
_END = object()  # stands for the end of the source


class ThreadDriver(Driver):
    def __init__(self, source: Any, smoother: Smoother, read_ahead: bool, on_stats: OnStats | None) -> None:
        super().__init__(source, smoother, read_ahead, on_stats)
        self._changed = Condition()  # also guards the smoother
        self._reader: Thread | None = None
        self._process = 0  # that the reader is in
        self._is_in_read = False

    def next(self, until: float = NEVER) -> Any:
        """Wait for an output and return it, or return None at `until`."""
        if self._has_lost_reader() and not self._smoother.has_ended():
            raise RuntimeError(_FORKED)
        with self._changed:
            if self._due:
                return self._due.popleft()
            self._check_readable()
            self._consumer_waits = True
        try:
            return self._wait_for_output(until)
        except BaseException as error:
            self._note_ending(error)
            self.close(abandoned=not isinstance(error, Exception))
            raise
        finally:
            self._consumer_waits = False

    def now(self) -> float:
        return monotonic()

    def wait_after_end(self, until: float) -> bool:
        """Wait, for a view that still has text to give. Return False if the stream was closed early."""
        with self._changed:
            while self._has_run_out and until > monotonic():
                self._wait_for_change(until)
        return self._has_run_out

    def close(self, *, abandoned: bool = False) -> None:
        if self._has_lost_reader():
            return  # the source is the parent's to close
        with self._changed:
            self._stop(abandoned=abandoned)
            self._changed.notify_all()
            reading = self._is_in_read
        self.report()
        if not self._reader and not reading:
            self._close_source()
        elif self._reader and self._reader is not current_thread():
            self._reader.join(_BLOCKED_READ_GRACE if reading else CLOSE_TIMEOUT)

    def leave_time(self, seconds: float) -> None:
        with self._changed:
            super().leave_time(seconds)

    def unshown(self) -> list[Any]:
        with self._changed:
            return super().unshown()

    def stop_pacing(self) -> None:
        with self._changed:
            self._smoother.stop_pacing()
            self._changed.notify_all()

    def abandon(self) -> None:
        """Close a stream that was left half read. Finalisers call this, from any thread."""
        if self._life is Life.OPEN:
            self.close(abandoned=True)

    def _wait_for_change(self, until: float) -> None:
        if until == NEVER:
            self._changed.wait()
        else:
            seconds = max(until - monotonic(), 0)
            self._changed.wait(min(seconds, TIMEOUT_MAX))

    def _wait_for_output(self, until: float) -> Any:
        smoother = self._smoother
        while True:
            with self._changed:
                if self._life is Life.NEW:
                    self._start()
                if self._life is not Life.OPEN or smoother.is_done():
                    raise self._take_error() or StopIteration
                was_full = smoother.is_full()
                self._due += smoother.pull(monotonic())
                if was_full and not smoother.is_full():
                    self._changed.notify_all()
                if self._due:
                    return self._due.popleft()
                if until <= monotonic():
                    return None
                if self._read_ahead or not smoother.should_read():
                    self._wait_for_change(min(smoother.wake_at(), until))
                    continue
            self._read()
            if smoother.has_ended():
                self._close_source()

    def _start(self) -> None:
        self._life = Life.OPEN
        if self._read_ahead:
            self._process = os.getpid()
            run = copy_context().run
            self._reader = Thread(target=run, args=[self._read_all], name="wordpace reader", daemon=True)
            self._reader.start()
        if self._helper:
            hand_back_first(self._helper, self._hand_back)

    def _hand_back(self) -> None:
        if self._reader and not self._smoother.has_ended():
            self.abandon()
            self._reader.join()
        self._raise_helpers_error()

    def _has_lost_reader(self) -> bool:
        """Return whether this is a forked process, to which the reader has not come along."""
        return self._reader is not None and self._process != os.getpid()

    def _read_all(self) -> None:
        """Be the reader thread."""
        self._read()
        self._close_source()

    def _read(self) -> None:
        """Read to the end, or one item if not reading ahead."""
        smoother = self._smoother
        try:
            while self._life is Life.OPEN:
                self._is_in_read = True
                if self._iterator is None:
                    self._iterator = iter(self._source)
                item = next(self._iterator, _END)
                with self._changed:
                    self._is_in_read = False
                    self._changed.notify_all()
                    if item is _END:
                        smoother.end(monotonic())
                        return
                    smoother.feed(item, monotonic())
                    if not self._read_ahead:
                        return
                    while smoother.is_full() and self._life is Life.OPEN:
                        self._changed.wait()
        except BaseException as error:
            if self._read_ahead and _WRONG_THREAD.search(str(error)):
                error.add_note(_STAY_IN_THREAD)
            with self._changed:
                self._is_in_read = False
                self._changed.notify_all()
                self._fail(monotonic(), error)

    def _close_source(self) -> None:
        for closable in self._take_closables():
            with logging_close_errors():
                if hasattr(closable, "close"):
                    closable.close()
