"""What the proxy does when it has more streams than it can smooth.

A stream is smoothed as well as on an idle proxy, or it is passed as it came. Ten times a second, the proxy
looks at its own CPU time and at how late its event loop is. While it is too busy:

1. New streams are passed, and passed streams are read in batches of 50 ms. Waking costs more than a token.
2. It passes more streams, and first those that gain least: the ones that come evenly already.
3. Once all are passed, a proxy with a filter refuses new requests. If the loop is late, batches get longer.

When it has time to spare it takes these steps back, and smooths first the streams that gain most. With a
filter, a passed stream is still read and filtered, and only its pacing is given up.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import ceil, exp, inf
from typing import Literal

from wordpace.asgi.body import SmoothedBody, stop_putting_off

# Times are in seconds.
_TICK = 0.1  # between two looks at the load
_LOG_EVERY = 10

# The process's CPU time, as a share of one core:
_BUSY = 0.9  # above this, streams are passed
_SPARE = 0.75  # below this, a new stream is smoothed
_IDLE = 0.6  # below this, every step is taken back

_LATE = 0.025  # a loop whose timers are this late cannot keep a pace
_WORST_SAMPLE = 2 * _LATE  # one tick counts as no later than this, so one hiccup cannot make the loop late

_BATCH = 0.05  # a reader does not notice batches this short
_LONGEST_BATCH = 0.4
_LONGEST_BATCH_WITH_A_FILTER = 0.1  # the tokens then cost more than waking does, so more would only hurt

_UNEVEN = 0.25  # a reader sees such a pause
_LONGEST_PAUSE = 1.0  # a longer one counts as this, so that it is soon forgotten

_LEAST_SHARE_WHEN_LATE = 0.25  # of the smoothed streams, that one tick passes
_TICKS_TO_FILL = 10  # spare CPU is given out over so many, since a stream's cost shows only later

# A request that has been forwarded must be read, and at first its cost does not show.
_MOST_NEW_WITH_A_FILTER = 100
_NEW_FOR = 5  # unless its answer begins sooner
_READS_OF_AN_ANSWER = 2  # the first read may be only an opening event

Reason = Literal["full", "late"]
"""Why a stream was passed: the CPU was used up, or the event loop was late."""


class Seat:
    """What the proxy knows of one request, for as long as it is being forwarded."""

    def __init__(self, now: float) -> None:
        self.asked_at = now
        self.body: SmoothedBody | None = None
        """The response's body, once that has turned out to be a stream."""
        self.is_passed = False
        self.reason: Reason | None = None
        """Why the stream has been passed, if it ever was."""
        self.has_given_way = False
        """Whether it has been passed after it was smoothed."""
        self.reads = 0
        self.pause = 0.0
        """The longest recent time between two reads. The longer it is, the more the stream gains."""
        self._read_at = now

    def note_read(self, now: float) -> None:
        if self.reads:
            latest = min(now - self._read_at, _LONGEST_PAUSE)
            faded = self.pause * exp(-latest)
            self.pause = max(latest, faded)
        self.reads += 1
        self._read_at = now

    def is_uneven(self) -> bool:
        return self.pause > _UNEVEN

    def is_new(self, now: float) -> bool:
        """Return whether the request is so young that its cost does not show yet."""
        return self.reads < _READS_OF_AN_ANSWER and now - self.asked_at < _NEW_FOR


class Load:
    """Decides which of a process's streams are smoothed. `watch` must run for it to learn of the load."""

    def __init__(
        self, *, has_filter: bool = False, cpu_time: Callable[[], float] = time.process_time
    ) -> None:
        self._has_filter = has_filter
        self._cpu_time = cpu_time
        self._seats: dict[Seat, None] = {}  # the oldest first
        self._busy = 0.0  # a running mean of the CPU's share
        self._lateness = 0.0  # a running mean of how late the loop wakes
        self._is_exhausted = False  # too busy, though no stream is smoothed
        self._batch_changed_at = -inf
        self._logged = 0  # what `passed` was at the last warning
        self._logged_at = -inf
        self.batch = _BATCH
        """For how many seconds the events of a passed stream gather."""
        self.passed = 0
        """How many streams have been passed since the process began."""

    def has_room(self) -> bool:
        """Return whether a new stream would be smoothed."""
        return self._busy < _SPARE and not self._is_late() and not self._has_long_batches()

    def is_refusing(self) -> bool:
        """Return whether a new request could not be served. Without a filter, it always can."""
        if not self._has_filter:
            return False
        if self._is_exhausted:
            return True
        now = asyncio.get_running_loop().time()
        new = sum(seat.is_new(now) for seat in self._seats)
        return new >= _MOST_NEW_WITH_A_FILTER

    @contextmanager
    def seat(self) -> Iterator[Seat]:
        """Count a request for as long as the block lasts."""
        seat = Seat(asyncio.get_running_loop().time())
        self._seats[seat] = None
        try:
            yield seat
        finally:
            del self._seats[seat]

    def begin(self, seat: Seat, body: SmoothedBody) -> None:
        """Take note that the seat's response is a stream."""
        seat.body = body
        if not self.has_room():
            self._pass(seat)

    async def watch(self) -> None:
        """Measure the load at each tick, and answer it. This runs until it is cancelled."""
        now = asyncio.get_running_loop().time
        while True:
            began_at = now()
            cpu_before = self._cpu_time()
            await asyncio.sleep(_TICK)
            seconds = now() - began_at
            busy = (self._cpu_time() - cpu_before) / seconds
            tick_lateness = seconds - _TICK
            # Each mean moves halfway to a bounded sample, so that one hiccup changes nothing.
            self._busy += (min(busy, 1) - self._busy) / 2
            self._lateness += (min(tick_lateness, _WORST_SAMPLE) - self._lateness) / 2
            self._adjust(now(), tick_lateness)
            self._log_passed(now())

    def _log_passed(self, now: float) -> None:
        count = self.passed - self._logged
        if count and now - self._logged_at >= _LOG_EVERY:
            logging.getLogger("wordpace").warning("%d streams pass unsmoothed: the process is full.", count)
            self._logged = self.passed
            self._logged_at = now

    def _is_late(self) -> bool:
        return self._lateness > _LATE

    def _has_long_batches(self) -> bool:
        return self.batch > _BATCH

    def _adjust(self, now: float, tick_lateness: float) -> None:
        streams = [seat for seat in self._seats if seat.body]
        self._is_exhausted = False
        if not self._is_late():
            stop_putting_off()
        if self._is_late() or self._busy > _BUSY:
            self._do_less(streams, now, tick_lateness)
        elif self._has_long_batches():
            if self._busy < _IDLE:  # or else half as long would not fit
                self._change_batch(self.batch / 2, now)
        else:
            self._do_more(streams)

    def _do_less(self, streams: list[Seat], now: float, tick_lateness: float) -> None:
        """Pass some more streams, the most even first. If that leaves none, make the batches longer."""
        smoothed = [seat for seat in reversed(streams) if not seat.is_passed]  # a new one has least backlog
        smoothed.sort(key=lambda seat: seat.pause)
        count = ceil(self._share_to_pass(tick_lateness) * len(smoothed))
        for seat in smoothed[:count]:
            self._pass(seat)
            seat.has_given_way = True
        self._is_exhausted = count == len(smoothed)
        if self._is_exhausted and self._is_late():
            self._lengthen_batch(now, tick_lateness)

    def _share_to_pass(self, tick_lateness: float) -> float:
        """Return the share of the smoothed streams that this tick passes."""
        if not self._is_late():
            return self._busy - _BUSY
        if self._has_filter:  # a stream that must be read saves little by passing
            return 1
        overrun = tick_lateness / _TICK
        return min(max(overrun, _LEAST_SHARE_WHEN_LATE), 1)

    def _lengthen_batch(self, now: float, tick_lateness: float) -> None:
        longest = _LONGEST_BATCH_WITH_A_FILTER if self._has_filter else _LONGEST_BATCH
        doubled = 2 * self.batch
        if tick_lateness > doubled:  # in such a rush, doubling would not catch up
            self._change_batch(longest, now)
        elif tick_lateness > self.batch / 2:  # below that, the batches still keep their beat
            self._change_batch(min(doubled, longest), now)

    def _do_more(self, streams: list[Seat]) -> None:
        """Smooth some of the passed streams again, the most uneven first."""
        candidates = self._worth_smoothing(streams)
        candidates.sort(key=lambda seat: seat.pause, reverse=True)
        spare = _BUSY - self._busy
        count = ceil(spare * len(streams) / _TICKS_TO_FILL)
        for seat in candidates[:count]:
            if seat.body and seat.body.resume_smoothing():
                seat.is_passed = False

    def _worth_smoothing(self, streams: list[Seat]) -> list[Seat]:
        """Return the passed streams that may be smoothed. The busier the process is, the fewer they are."""
        passed = [seat for seat in streams if seat.is_passed]
        if self._busy < _IDLE:
            return passed
        if self._busy < _SPARE:  # each change shows, so an even stream is not taken back and forth
            return [seat for seat in passed if seat.is_uneven() or not seat.has_given_way]
        # There is no room, but an uneven stream may take the place of an even one, which then gives way.
        smoothed = [seat for seat in streams if not seat.is_passed]
        if all(seat.is_uneven() for seat in smoothed):
            return []
        return [seat for seat in passed if seat.is_uneven()]

    def _change_batch(self, seconds: float, now: float) -> None:
        time_to_show = 2 * self.batch + _TICK  # the batch under way, one of the new length, and a look
        if now - self._batch_changed_at > time_to_show:
            self.batch = seconds
            self._batch_changed_at = now

    def _pass(self, seat: Seat) -> None:
        if seat.body:
            seat.body.stop_smoothing()
        if not seat.reason:
            self.passed += 1
        seat.is_passed = True
        seat.reason = "late" if self._is_late() else "full"
