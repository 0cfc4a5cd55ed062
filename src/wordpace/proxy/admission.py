"""How many streams one process smooths. The others pass as they came, since the answer matters more.

Each request has a seat, whose weight is its share of the work, counted in smoothed streams of 80 tokens a
second. A new stream has its full weight at once, so a rush is noticed before the loop falls behind. The
capacity is the weight that this machine can carry. It is measured all the time, since a shared host's speed
changes.

Sending an update costs more than reading a token, so the fuller the process is, the fewer updates it sends.
If the loop falls behind all the same, or more requests come than were reckoned with, the newest streams stop
being smoothed.
"""

import asyncio
import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf, sqrt
from timeit import repeat

from wordpace.asgi.body import SmoothedBody, put_off_updates

MAX_LATENESS = 0.08
"""Seconds by which the event loop may run behind, on average over about half a second."""

_TICK = 0.05
_TICK_WEIGHT = 0.25  # so that one hiccup turns no one away
_WORST_TICK = 3 * MAX_LATENESS
_SHED_LATENESS, _KEPT_A_TICK = 1.5 * MAX_LATENESS, 0.98  # gently, since a passed stream is never taken back
_LOG_EVERY = 10  # seconds

_USUAL_RATE = 80  # events a second
_NEW_FOR, _NEW_WITH_A_FILTER = 1, 5  # seconds until its own rate counts; a filtered stream cannot be shed
_LEAST_SMOOTHED, _PASSED = 0.3, 0.2  # weights; a model that sends few events still gets many updates
_LEEWAY = 1.1  # times the capacity, before a stream that is being smoothed gives way
_READS_A_SECOND, _SHORTEST_BATCH, _LONGEST_BATCH = 2000, 0.05, 0.4  # of all the streams that pass

_MEASUREMENT_WEIGHT = 0.02  # so that the capacity is that of the last few seconds
_SLACK_WHEN_FULL = 0.05  # seconds by which an update is put off

_EVENT = json.dumps({"id": "c" * 30, "choices": [{"index": 0, "delta": {"content": "Light"}}] * 2})
_ROUND_TRIPS_A_TOKEN = 6  # what a busy proxy spends on a token, in the time that JSON takes for that event


def measured_capacity() -> float:
    """At this moment. It takes about a tenth of a millisecond."""
    seconds = min(repeat(lambda: json.dumps(json.loads(_EVENT)), number=4, repeat=3)) / 4
    return 1 / (_USUAL_RATE * _ROUND_TRIPS_A_TOKEN * seconds)


@dataclass(eq=False)
class Seat:
    since: float
    weight: float = 0.0
    body: SmoothedBody | None = None
    """Once the response has turned out to be a stream."""
    passed: str | None = None
    """Why the stream is not smoothed."""


class Admission:
    def __init__(self, measure: Callable[[], float] = lambda: inf, *, may_pass: bool = True) -> None:
        """Unless `may_pass`, a filter must see every stream, and a request that is too many is refused."""
        self._measure, self._capacity, self.may_pass = measure, measure(), may_pass
        self._seats: dict[Seat, None] = {}  # the oldest first
        self._load = self._lateness = 0.0
        self.passed = self._logged = 0
        """How many streams have been passed."""
        self._reason = ""

    def refusal(self) -> str | None:
        """Why no new stream would be smoothed now, if that is so."""
        return (
            "late" if self._lateness > MAX_LATENESS else "full" if self._load + 1 > self._capacity else None
        )

    @contextmanager
    def seat(self) -> Iterator[Seat]:
        seat = Seat(now := asyncio.get_running_loop().time())
        self._seats[seat] = None
        self._weigh(seat, now)
        try:
            yield seat
        finally:
            del self._seats[seat]
            self._load -= seat.weight

    def begin(self, seat: Seat, body: SmoothedBody) -> None:
        """The seat's response is a stream. It is smoothed if there is room."""
        seat.body, seat.since = body, asyncio.get_running_loop().time()
        if self.may_pass and (reason := self.refusal()):
            self._pass(seat, body, reason)
        self._weigh(seat, seat.since)

    def batch_seconds(self) -> float:
        """How long the events of a passed stream gather. Waking costs more than a token does."""
        return min(max(len(self._seats) / _READS_A_SECOND, _SHORTEST_BATCH), _LONGEST_BATCH)

    async def watch(self) -> None:
        now, logged_at = asyncio.get_running_loop().time, -inf
        while True:
            due = now() + _TICK
            await asyncio.sleep(_TICK)
            self._lateness += _TICK_WEIGHT * (min(now() - due, _WORST_TICK) - self._lateness)
            kept = (1 - _MEASUREMENT_WEIGHT) * self._capacity
            self._capacity = kept + _MEASUREMENT_WEIGHT * self._measure()
            for seat in self._seats:
                self._weigh(seat, due)
            # It grows fastest at first, since no one sees the difference between 60 updates a second and 30.
            put_off_updates(_SLACK_WHEN_FULL * sqrt(min(len(self._seats) / self._capacity, 1)))
            if self.may_pass:
                self._shed(due)
            if self.passed > self._logged and due - logged_at >= _LOG_EVERY:
                count, self._logged, logged_at = self.passed - self._logged, self.passed, due
                logging.getLogger("wordpace").warning(
                    "%d streams pass unsmoothed: the process is %s.", count, self._reason
                )

    def _shed(self, now: float) -> None:
        is_late = self._lateness > _SHED_LATENESS
        if not is_late and self._load <= _LEEWAY * self._capacity:
            return
        goal = min(self._capacity, _KEPT_A_TICK * self._load if is_late else inf)
        for seat in reversed(self._seats):
            if self._load > goal and seat.body and not seat.passed:
                self._pass(seat, seat.body, "late" if is_late else "full")
                self._weigh(seat, now)

    def _pass(self, seat: Seat, body: SmoothedBody, reason: str) -> None:
        body.stop_smoothing()
        seat.passed = self._reason = reason
        self.passed += 1

    def _weigh(self, seat: Seat, now: float) -> None:
        age = now - seat.since
        is_new = age <= (_NEW_FOR if self.may_pass else _NEW_WITH_A_FILTER)
        if seat.passed or (not seat.body and (self.may_pass or not is_new)):
            weight = _PASSED
        elif seat.body and not is_new:
            weight = max(seat.body.events_read / age / _USUAL_RATE, _LEAST_SMOOTHED)
        else:
            weight = 1
        self._load, seat.weight = self._load + weight - seat.weight, weight
