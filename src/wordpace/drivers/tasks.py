"""The driver for async sources. All its time comes from the running loop.

The reader is a task that feeds the smoother, and pauses while that is full. The consumer pulls what is
due, and otherwise sleeps on a future. An alarm resolves that future when the next piece is due, and the
reader brings the alarm forward if a new item is due sooner.
"""

import asyncio
import inspect
import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from math import inf
from typing import Any

from wordpace.drivers.alarms import Alarms, Wakeup, alarms_of
from wordpace.drivers.base import CLOSE_TIMEOUT, Driver, Life, logging_close_errors
from wordpace.drivers.helpers import hand_back_first

_LONGEST_TURN = 0.005  # for a source that never awaits, and so would keep the loop to itself
_LEEWAY = 0.05  # a crowded loop is late, so nothing is put off to its very deadline
_OPEN = Life.OPEN  # looking up an enum's member is slow

_NO_LOOP = (
    "wordpace reads async streams on asyncio, and trio and other event loops are not supported. "
    "Run under asyncio, or smooth a sync stream in a worker thread"
)
_OTHER_LOOP = (
    "this stream was started on another event loop, perhaps before a fork. "
    "Make a new stream in the process and loop that will read it"
)


class TaskDriver(Driver):
    _loop: asyncio.AbstractEventLoop
    _alarms: Alarms
    _reader: asyncio.Task[None] | None = None
    _cancellable: asyncio.Task[None] | None = None  # the reader, until it begins to close the source
    _room: asyncio.Future[None] | None = None  # what a paused reader waits for
    _wakeup: Wakeup | None = None  # what the consumer waits for
    _others_ran: asyncio.Future[None] | None = None
    _turn_began = -inf  # when another task last ran, as far as the reader knows; inf if during this read
    _alarm_at = inf
    _rang_for = -inf

    async def next(self, until: float = inf) -> Any:
        """Wait for an output, or give None at `until`."""
        if self._due:
            return self._due.popleft()
        if self._life is not _OPEN or self._consumer_waits or self._loop.is_closed():
            self._prepare()
        self._consumer_waits = True
        try:
            smoother, due = self._smoother, self._due
            while self._life is _OPEN and not smoother.is_done():
                if (wake_at := smoother.wake_at()) > (now := self.now()):
                    if until <= now:
                        return None
                    if not self._read_ahead and smoother.should_read():
                        await self._read_one()
                        continue
                    if asyncio.get_running_loop() is not self._loop:
                        raise RuntimeError(_OTHER_LOOP)
                    self._wakeup, self._alarm_at = self._loop.create_future(), inf
                    self._set_alarm(wake_at if wake_at < until else until)
                    self._rang_for = await self._wakeup
                    self._wakeup = None
                    self._turn_began, now = inf, self.now()
                elif smoother.is_cutting():
                    await asyncio.sleep(0)  # cutting a huge delta must not keep the loop to itself
                due += smoother.pull(now)
                if self._room and not smoother.is_full():
                    _resolve(self._room)
                if due and self._life is _OPEN:
                    return due.popleft()
            self._put_due_aside()
            raise self._take_error() or StopAsyncIteration
        except BaseException as error:
            self._note_ending(error)
            await self.close(abandoned=not isinstance(error, Exception))
            raise
        finally:
            self._consumer_waits = False

    async def wait_after_end(self, until: float) -> bool:
        """For a view that still owes text. Returns False if the stream was closed before it ran out."""
        if self._has_run_out and until > self.now():
            await asyncio.sleep(until - self.now())
        return self._has_run_out

    async def close(self, *, abandoned: bool = False) -> None:
        self._stop(abandoned=abandoned)
        self._interrupt()
        self.report()
        if not self._reader:
            await self._close_source()
        elif not self._reader.done() and not self._helper and asyncio.get_running_loop() is self._loop:
            with _shield():
                await asyncio.wait([self._reader], timeout=CLOSE_TIMEOUT)
            self._reader.cancel()

    def stop_pacing(self) -> None:
        self._smoother.stop_pacing()
        self._wake()

    def pause_smoothing(self) -> None:
        self._smoother.pause_smoothing(running_loop().time())
        self._wake()

    def resume_smoothing(self) -> None:
        self._smoother.resume_smoothing()

    def abandon(self) -> None:
        """Close without waiting. Finalisers call this, from any thread."""
        if self._life is _OPEN:
            self._stop(abandoned=True)
            if _is_running(self._loop):  # at once, or the reader might take an item that nobody gets
                self._interrupt()
            with suppress(RuntimeError):  # a closed loop has already cancelled its tasks
                self._loop.call_soon_threadsafe(self._close_in_background)
            self.report()

    def _close_in_background(self) -> None:
        self._interrupt()
        self._reader = self._reader or self._loop.create_task(self._close_source())

    # The consumer's side

    def _prepare(self) -> None:
        """Start a new stream, or say why this one cannot be read."""
        self._check_readable()
        if self._life is Life.NEW:
            self._start()
        elif self._life is _OPEN and self._loop.is_closed():
            raise RuntimeError("this stream ended with its event loop; read it within one asyncio.run()")

    def _start(self) -> None:
        self._loop, self._life = running_loop(), _OPEN
        self._alarms = alarms_of(self._loop)
        if self._read_ahead:
            self._reader = self._loop.create_task(self._read_all(), name="wordpace reader")
        if self._helper:
            hand_back_first(self._helper, self._hand_back)

    async def _hand_back(self) -> None:
        if self._reader and not self._reader.done():
            self.abandon()
            await asyncio.wait([self._reader])
        self._raise_helpers_error()

    def _set_alarm(self, wake_at: float) -> None:
        """Have a sleeping consumer woken by then."""
        if slack := self._alarms.slack:
            wake_at = max(wake_at, min(wake_at + slack, self._smoother.wake_by() - _LEEWAY))
        if self._wakeup and wake_at < self._alarm_at:
            self._alarm_at = wake_at
            self._alarms.set(wake_at, self._wakeup)

    def _wake(self) -> None:
        if self._wakeup and not self._wakeup.done():
            self._wakeup.set_result(self._rang_for)
        self._wakeup = None

    def now(self) -> float:
        now = self._loop.time()
        return now if now > self._rang_for else self._rang_for

    # The reader's side

    async def _read_all(self) -> None:
        """One task starts, reads and closes the source, which may hold a cancel scope."""
        self._cancellable = self._reader
        await self._read()
        self._cancellable = None
        self._tell_consumer(self.now())
        await self._close_source()

    async def _read_one(self) -> None:
        await self._read()
        if self._smoother.has_ended():
            await self._close_source()

    async def _read(self) -> None:
        """Read to the end, or one item if not reading ahead."""
        smoother, time = self._smoother, self._loop.time
        self._turn_began = now = self.now()
        try:
            if self._iterator is None:
                self._iterator = aiter(self._source)
            while self._life is _OPEN:
                try:
                    item = await anext(self._iterator)
                except StopAsyncIteration:
                    smoother.end(self.now())
                    return
                read_at, now = now, time()
                is_full = smoother.feed(item, came_at := now if now > self._rang_for else self._rang_for)
                if not self._read_ahead:
                    return
                if self._wakeup:
                    self._tell_consumer(came_at)
                if is_full and self._life is _OPEN:
                    self._room = self._loop.create_future()
                    await self._room
                elif self._turn_began == inf:
                    self._turn_began = now
                elif self._wakeup and now - read_at > _LONGEST_TURN and now < self._alarm_at:
                    self._turn_began = now  # the source took its own time, and the consumer has nothing to do
                elif now - self._turn_began > _LONGEST_TURN:
                    await self._take_turns()
                    self._turn_began = self.now()
        except BaseException as error:
            self._fail(self.now(), error)

    def _tell_consumer(self, now: float) -> None:
        if (wake_at := self._smoother.wake_at()) + self._alarms.slack <= now:
            self._wake()
        elif wake_at < self._alarm_at:
            self._set_alarm(wake_at)

    async def _take_turns(self) -> None:
        """Let other tasks run, unless the source has. Some sources stop only if cancelled within a read."""
        if self._others_ran and not self._others_ran.done():
            await self._others_ran
        self._others_ran = self._loop.create_future()
        self._loop.call_soon(_resolve, self._others_ran)

    def _interrupt(self) -> None:
        self._wake()
        if hasattr(self, "_alarms"):  # a stream that was never read has none
            self._alarms.rearm()
        # Only once: a second cancellation would break into the source's clean-up.
        reader, self._cancellable = self._cancellable, None
        if self._helper:
            _resolve(self._room)
        elif reader:
            reader.cancel()

    async def _close_source(self) -> None:
        task = asyncio.current_task(running_loop())
        cancelled = task is not None and task is not self._reader and task.cancelling()
        for closable in self._take_closables():
            close = getattr(closable, "aclose", None) or getattr(closable, "close", None)
            # A generator may hold a cancel scope, which it could not leave from inside a shield.
            shield = _shield() if cancelled and not inspect.isasyncgen(closable) else nullcontext()
            with logging_close_errors(), shield:
                if close and inspect.isawaitable(closing := close()):
                    async with asyncio.timeout(CLOSE_TIMEOUT):
                        await closing


def running_loop() -> asyncio.AbstractEventLoop:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        raise RuntimeError(_NO_LOOP) from None


def _is_running(loop: asyncio.AbstractEventLoop) -> bool:
    """Return whether the caller is in this loop."""
    try:
        return asyncio.get_running_loop() is loop
    except RuntimeError:
        return False


def _resolve(future: asyncio.Future[None] | None) -> None:
    if future and not future.done():
        future.set_result(None)


def _shield() -> AbstractContextManager[object]:
    """In a cancelled anyio scope, every await is cancelled anew. Without anyio there is none."""
    anyio = sys.modules.get("anyio")
    return anyio.CancelScope(shield=True) if anyio else nullcontext()
