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

_TICK = 0.1  # seconds
_BUSY, _SPARE, _IDLE = 0.9, 0.75, 0.6  # shares of a core
_LATE = 0.025  # seconds
_BATCH, _LONGEST_BATCH = 0.05, 0.4  # seconds
_UNEVEN = 0.25  # seconds; a reader sees such a pause
_LOG_EVERY = 10  # seconds

# A request that has been forwarded must be read, and at first its cost does not show.
_MOST_NEW_WITH_A_FILTER = 100
_NEW_FOR = 5  # seconds, unless its answer begins sooner

Reason = Literal["full", "late"]


class Seat:
    """One request."""

    def __init__(self, now: float) -> None:
        self.asked_at = now
        self.body: SmoothedBody | None = None
        """Once the response has turned out to be a stream."""
        self.is_passed = False
        self.reason: Reason | None = None
        """Why the stream has been passed, if it ever was."""
        self.has_given_way = False
        """Whether it has been passed after it was smoothed."""
        self.reads = 0
        self.pause = 0.0
        """The longest recent time between two reads. The longer it is, the more the stream gains."""
        self._read_at = inf

    def note_read(self, now: float) -> None:
        latest = min(max(now - self._read_at, 0.0), 1.0)
        self.pause = max(latest, self.pause * exp(-latest))
        self.reads += 1
        self._read_at = now


class Load:
    def __init__(
        self, *, has_filter: bool = False, cpu_time: Callable[[], float] = time.process_time
    ) -> None:
        self._has_filter = has_filter
        self._cpu_time = cpu_time
        self._seats: dict[Seat, None] = {}  # the oldest first
        self._busy = 0.0
        self._lateness = 0.0
        self._is_exhausted = False  # too busy, though no stream is smoothed
        self._batch_changed_at = -inf
        self.batch = _BATCH
        """For how many seconds the events of a passed stream gather."""
        self.passed = 0
        """How many streams have been passed since the process began."""

    def has_room(self) -> bool:
        """Return whether a new stream would be smoothed."""
        return self._busy < _SPARE and not self._is_late() and not self._is_overrun()

    def is_refusing(self) -> bool:
        """Return whether a new request could not be served. Without a filter, it always can."""
        if not self._has_filter:
            return False
        if self._is_exhausted:
            return True
        now = asyncio.get_running_loop().time()
        new = sum(seat.reads < 2 and now - seat.asked_at < _NEW_FOR for seat in self._seats)
        return new >= _MOST_NEW_WITH_A_FILTER

    @contextmanager
    def seat(self) -> Iterator[Seat]:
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
        now = asyncio.get_running_loop().time
        logged = 0
        logged_at = -inf
        while True:
            began_at = now()
            cpu_before = self._cpu_time()
            await asyncio.sleep(_TICK)
            seconds = now() - began_at
            # Each is a running mean with a bounded step, so that one hiccup changes nothing.
            busy = (self._cpu_time() - cpu_before) / seconds
            self._busy += (min(busy, 1) - self._busy) / 2
            self._lateness += (min(seconds - _TICK, 2 * _LATE) - self._lateness) / 2
            self._adjust(now(), seconds - _TICK)
            if self.passed > logged and now() - logged_at >= _LOG_EVERY:
                count = self.passed - logged
                logging.getLogger("wordpace").warning(
                    "%d streams pass unsmoothed: the process is full.", count
                )
                logged = self.passed
                logged_at = now()

    def _is_late(self) -> bool:
        return self._lateness > _LATE

    def _is_overrun(self) -> bool:
        return self.batch > _BATCH

    def _adjust(self, now: float, latest_lateness: float) -> None:
        streams = [seat for seat in self._seats if seat.body]
        self._is_exhausted = False
        if not self._is_late():
            stop_putting_off()
        if self._is_late() or self._busy > _BUSY:
            self._do_less(streams, now, latest_lateness)
        elif self._is_overrun():
            if self._busy < _IDLE:  # or else half as long would not fit
                self._change_batch(self.batch / 2, now)
        else:
            self._do_more(streams)

    def _do_less(self, streams: list[Seat], now: float, latest_lateness: float) -> None:
        smoothed = [seat for seat in reversed(streams) if not seat.is_passed]  # a new one has least backlog
        smoothed.sort(key=lambda seat: seat.pause)
        share = self._busy - _BUSY
        if self._is_late():
            share = min(max(latest_lateness / _TICK, 1 / 4), 1)
        if self._is_late() and self._has_filter:  # a stream that must be read saves little by passing
            share = 1
        count = ceil(share * len(smoothed))
        for seat in smoothed[:count]:
            self._pass(seat)
            seat.has_given_way = True
        self._is_exhausted = count == len(smoothed)
        if self._is_exhausted and self._is_late() and latest_lateness > self.batch / 2:
            # With a filter the tokens cost more than waking does, so a long batch would only hurt.
            longest = 2 * _BATCH if self._has_filter else _LONGEST_BATCH
            is_a_rush = latest_lateness > 2 * self.batch
            self._change_batch(longest if is_a_rush else min(2 * self.batch, longest), now)

    def _do_more(self, streams: list[Seat]) -> None:
        """Smooth some more streams. An uneven one may take the place of an even one."""
        passed = sorted((seat for seat in streams if seat.is_passed), key=lambda seat: -seat.pause)
        if self._busy >= _IDLE:  # each change shows, so an even stream is not taken back and forth
            passed = [seat for seat in passed if seat.pause > _UNEVEN or not seat.has_given_way]
        if self._busy >= _SPARE:
            passed = [seat for seat in passed if seat.pause > _UNEVEN]
            if not any(not seat.is_passed and seat.pause <= _UNEVEN for seat in streams):
                return
        count = ceil((_BUSY - self._busy) * len(streams) / 10)
        for seat in passed[:count]:
            seat.is_passed = not (seat.body and seat.body.resume_smoothing())

    def _change_batch(self, seconds: float, now: float) -> None:
        if now - self._batch_changed_at > 2 * self.batch + _TICK:  # only by then does the last change show
            self.batch = seconds
            self._batch_changed_at = now

    def _pass(self, seat: Seat) -> None:
        if seat.body:
            seat.body.stop_smoothing()
        if not seat.reason:
            self.passed += 1
        seat.is_passed = True
        seat.reason = "late" if self._is_late() else "full"
