"""The driver for async sources. All its time comes from the running loop.

The reader is a task that feeds the smoother, and pauses while that is full. The consumer pulls what is
due, and otherwise sleeps on a future, its wake-up. An alarm resolves that future when the next piece is due,
and the reader brings the alarm forward if a new item is due sooner.

These always hold:

- One task starts, reads and closes the source, since that may hold a cancel scope or a context variable.
- The source is closed once, however the stream ends.
- `now()` never goes back, and is never before the time for which an alarm has rung.
"""

import asyncio
import inspect
import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

from wordpace.core.times import AT_ONCE, NEVER
from wordpace.drivers.alarms import Alarms, Wakeup, alarms_of
from wordpace.drivers.base import CLOSE_TIMEOUT, Driver, Life, logging_close_errors
from wordpace.drivers.helpers import hand_back_first
from wordpace.drivers.yielding import Yielding, resolve

_LEEWAY = 0.05  # a crowded loop is late, so nothing is put off to its very deadline
_OPEN = Life.OPEN  # it is looked up several times for each token, which is slow for an enum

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
    _yielding: Yielding
    _alarm_at = NEVER  # when the consumer will be woken
    _rang_for = AT_ONCE  # the time of the latest alarm, which a timer may ring a little early

    async def next(self, until: float = NEVER) -> Any:
        """Wait for an output and return it, or return None at `until`."""
        if self._due:
            return self._due.popleft()
        if self._life is not _OPEN or self._consumer_waits or self._loop.is_closed():
            self._prepare()
        self._consumer_waits = True
        smoother = self._smoother
        try:
            while self._life is _OPEN and not smoother.is_done():
                wake_at = smoother.wake_at()
                now = self.now()
                if wake_at <= now:
                    if smoother.is_cutting():
                        await asyncio.sleep(0)  # cutting a huge delta must not keep the loop to itself
                elif until <= now:
                    return None
                elif not self._read_ahead and smoother.should_read():
                    await self._read_one()
                    continue
                else:
                    self._rang_for = await self._new_wakeup(min(wake_at, until))
                    self._wakeup = None
                    self._yielding.note_consumer_ran()
                    now = self.now()
                self._due += smoother.pull(now)
                if self._room and not smoother.is_full():
                    resolve(self._room)
                if self._due and self._life is _OPEN:
                    return self._due.popleft()
            self._put_due_aside()
            raise self._take_error() or StopAsyncIteration
        except BaseException as error:
            self._note_ending(error)
            await self.close(abandoned=not isinstance(error, Exception))
            raise
        finally:
            self._consumer_waits = False

    async def wait_after_end(self, until: float) -> bool:
        """Wait, for a view that still has text to give. Return False if the stream was closed early."""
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
        self._loop = running_loop()
        self._life = Life.OPEN
        self._yielding = Yielding(self._loop)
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

    def _new_wakeup(self, wake_at: float) -> Wakeup:
        """Return the future that the consumer sleeps on."""
        if asyncio.get_running_loop() is not self._loop:
            raise RuntimeError(_OTHER_LOOP)
        self._wakeup = self._loop.create_future()
        self._alarm_at = NEVER
        self._set_alarm(wake_at)
        return self._wakeup

    def _set_alarm(self, wake_at: float) -> None:
        """Have a sleeping consumer woken by then, or on a crowded loop as late as the lag bound allows."""
        if self._alarms.slack:
            put_off = min(wake_at + self._alarms.slack, self._smoother.wake_by() - _LEEWAY)
            wake_at = max(wake_at, put_off)
        if self._wakeup and wake_at < self._alarm_at:
            self._alarm_at = wake_at
            self._alarms.set(wake_at, self._wakeup)

    def _wake(self) -> None:
        if self._wakeup and not self._wakeup.done():
            self._wakeup.set_result(self._rang_for)
        self._wakeup = None

    def now(self) -> float:
        now = self._loop.time()
        if now < self._rang_for:
            return self._rang_for
        return now

    # The reader's side

    async def _read_all(self) -> None:
        """Be the reader task."""
        self._cancellable = self._reader
        await self._read()
        self._cancellable = None
        self._tell_consumer(self.now())
        await self._close_source()

    async def _read_one(self) -> None:
        """Read in the consumer's own task, with `read_ahead=False`."""
        await self._read()
        if self._smoother.has_ended():
            await self._close_source()

    async def _read(self) -> None:
        """Read to the end, or one item if not reading ahead."""
        self._yielding.begin(self.now())
        try:
            if self._iterator is None:
                self._iterator = aiter(self._source)
            while self._life is _OPEN:
                try:
                    item = await anext(self._iterator)
                except StopAsyncIteration:
                    self._smoother.end(self.now())
                    return
                now = self.now()
                is_full = self._smoother.feed(item, now)
                if not self._read_ahead:
                    return
                if self._wakeup:
                    self._tell_consumer(now)
                is_consumer_idle = self._wakeup is not None and now < self._alarm_at
                if is_full and self._life is _OPEN:
                    self._room = self._loop.create_future()
                    await self._room
                elif self._yielding.is_due(now, is_consumer_idle=is_consumer_idle):
                    await self._yielding.let_others_run()
        except BaseException as error:
            self._fail(self.now(), error)

    def _tell_consumer(self, now: float) -> None:
        """Wake the consumer if something is due, or else see that its alarm is early enough."""
        wake_at = self._smoother.wake_at()
        if wake_at + self._alarms.slack <= now:
            self._wake()
        elif wake_at < self._alarm_at:
            self._set_alarm(wake_at)

    def _interrupt(self) -> None:
        """Wake the consumer, and stop the reader."""
        self._wake()
        if hasattr(self, "_alarms"):  # a stream that was never read has none
            self._alarms.rearm()
        # Only once: a second cancellation would break into the source's clean-up.
        reader = self._cancellable
        self._cancellable = None
        if self._helper:
            resolve(self._room)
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
                closing = close() if close else None
                if inspect.isawaitable(closing):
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


def _shield() -> AbstractContextManager[object]:
    """Return a shield for clean-up, since in a cancelled anyio scope every await is cancelled anew."""
    anyio = sys.modules.get("anyio")
    return anyio.CancelScope(shield=True) if anyio else nullcontext()
