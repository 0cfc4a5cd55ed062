"""One timer for all the streams on an event loop.

Since it sees all their alarms, it can tell when they are what makes the loop late. The loop is then crowded,
and the streams are given slack: they put updates off, and so send fewer and larger ones.
"""

import asyncio
from contextvars import Context
from heapq import heappop, heappush
from itertools import count
from math import inf
from weakref import WeakValueDictionary

Wakeup = asyncio.Future[float]
"""Its result is a time that has come. Timers can fire a little early, and waiting out the rest would spin."""

_LATE = 0.002
_CROWD = 80  # with fewer alarms due at once, it is not they that make the loop late
_SLACK_STEP, _LONGEST_SLACK_STEP = 0.002, 0.02
_SLACK_DECAY = 0.01  # seconds a second
_MAX_SLACK = 0.5


class Alarms:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._heap: list[tuple[float, int, Wakeup]] = []
        self._order = count()
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = inf
        self._rang_at = loop.time()
        self.slack = 0.0
        """How long streams should put off what can wait, so that a crowded loop stays responsive."""

    def set(self, when: float, wakeup: Wakeup) -> None:
        """Resolve `wakeup` at `when`, unless it is done by then."""
        heappush(self._heap, (when, next(self._order), wakeup))
        if when < self._timer_at:
            self.rearm()

    def rearm(self) -> None:
        """Aim the timer at the first alarm that is still awaited, if there is one."""
        heap = self._heap
        while heap and heap[0][2].done():
            heappop(heap)
        if self._timer:
            self._timer.cancel()
        self._timer = None
        self._timer_at = inf
        if heap:
            self._timer_at = heap[0][0]
            self._timer = self._loop.call_at(self._timer_at, self._ring, context=Context())

    def _ring(self) -> None:
        heap = self._heap
        now = max(self._loop.time(), self._timer_at)
        before = len(heap)
        self._timer = None
        while heap and heap[0][0] <= now:
            _, _, wakeup = heappop(heap)
            if not wakeup.done():
                wakeup.set_result(now)
        self._adjust_slack(now, rung=before - len(heap))
        self._timer_at = inf
        if heap:
            self.rearm()

    def _adjust_slack(self, now: float, rung: int) -> None:
        """Change the slack in small steps, so that one hiccup does not make every stream stutter."""
        late = now - self._timer_at
        if rung >= _CROWD and late > _LATE:
            # A late loop has few turns to grow in.
            step = min(max(late / 4, _SLACK_STEP), _LONGEST_SLACK_STEP)
            self.slack = min(self.slack + step, _MAX_SLACK)
        else:
            self.slack = max(self.slack - _SLACK_DECAY * (now - self._rang_at), 0.0)
        self._rang_at = now


_by_loop: WeakValueDictionary[int, Alarms] = WeakValueDictionary()


def alarms_of(loop: asyncio.AbstractEventLoop) -> Alarms:
    return _by_loop.setdefault(id(loop), Alarms(loop))
