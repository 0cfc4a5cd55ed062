"""The driver for sync sources."""

from contextvars import copy_context
from math import inf
from threading import TIMEOUT_MAX, Condition, Thread, current_thread
from time import monotonic
from typing import Any

from wordpace.core.smoother import Smoother
from wordpace.drivers.base import CLOSE_TIMEOUT, Driver, logging_close_errors

_BLOCKED_READ_GRACE = 0.1  # a read cannot be interrupted; the reader closes the source after it


class ThreadDriver(Driver):
    def __init__(self, source: Any, smoother: Smoother, read_ahead: bool) -> None:
        super().__init__(source, smoother, read_ahead)
        self._changed = Condition()  # also guards the smoother
        self._reader: Thread | None = None

    def next(self) -> Any:
        with self._changed:
            if self.due:
                return self.due.popleft()
            self._check_readable()
            self._waiting = True
        try:
            return self._refill()
        except BaseException as error:
            self.close(abandoned=not isinstance(error, Exception))
            raise
        finally:
            self._waiting = False

    def close(self, *, abandoned: bool = False) -> None:
        with self._changed:
            self._stop(abandoned=abandoned)
            self._changed.notify_all()
            reading = self._reading
        if not self._reader and not reading:
            self._close_source()
        elif self._reader and self._reader is not current_thread():
            self._reader.join(_BLOCKED_READ_GRACE if reading else CLOSE_TIMEOUT)

    def stop_pacing(self) -> None:
        with self._changed:
            self._smoother.stop_pacing()
            self._changed.notify_all()

    def abandon(self) -> None:
        """Close a stream that was left half read. Finalisers call this, from any thread."""
        if self._started and not self._stopped:
            self.close(abandoned=True)

    def _refill(self) -> Any:
        smoother = self._smoother
        while True:
            with self._changed:
                if self._stopped or smoother.done:
                    raise self._take_error() or StopIteration
                if not self._started:
                    self._start()
                was_full = smoother.full
                self.due += smoother.pull(monotonic())
                if was_full and not smoother.full:
                    self._changed.notify_all()
                if self.due:
                    return self.due.popleft()
                if self._read_ahead or not smoother.should_read():
                    wait = smoother.wake_at() - monotonic()
                    self._changed.wait(None if wait == inf else min(max(wait, 0), TIMEOUT_MAX))
                    continue
            self._read()
            if smoother.ended:
                self._close_source()

    def _start(self) -> None:
        self._started = True
        if self._read_ahead:
            run = copy_context().run
            self._reader = Thread(target=run, args=[self._read_all], name="wordpace reader", daemon=True)
            self._reader.start()

    def _read_all(self) -> None:
        """One thread starts, reads and closes the source: a running generator cannot be closed."""
        self._read()
        self._close_source()

    def _read(self) -> None:
        """Read to the end, or one item if not reading ahead."""
        smoother, end = self._smoother, object()
        try:
            while not self._stopped:
                self._reading = True
                if self._iterator is None:
                    self._iterator = iter(self._source)
                item = next(self._iterator, end)
                with self._changed:
                    self._reading = False
                    self._changed.notify_all()
                    if item is end:
                        smoother.end(monotonic())
                        return
                    smoother.feed(item, monotonic())
                    if not self._read_ahead:
                        return
                    while smoother.full and not self._stopped:
                        self._changed.wait()
        except BaseException as error:
            with self._changed:
                self._reading = False
                self._changed.notify_all()
                self._fail(monotonic(), error)

    def _close_source(self) -> None:
        for closable in self._take_closables():
            with logging_close_errors():
                if hasattr(closable, "close"):
                    closable.close()
