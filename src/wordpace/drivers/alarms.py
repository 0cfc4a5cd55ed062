"""One timer for all the streams on a loop. A timer for each costs more than the smoothing does."""

import asyncio
from contextvars import Context
from heapq import heappop, heappush
from itertools import count
from math import inf
from weakref import WeakValueDictionary

Wakeup = asyncio.Future[float]
"""Its result is a time that has come. Timers can fire a little early, and waiting out the rest would spin."""


class Alarms:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._heap: list[tuple[float, int, Wakeup]] = []
        self._order = count()
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = inf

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
        self._timer, self._timer_at = None, inf
        if heap:
            self._timer_at = heap[0][0]
            self._timer = self._loop.call_at(self._timer_at, self._ring, context=Context())

    def _ring(self) -> None:
        heap, now = self._heap, max(self._loop.time(), self._timer_at)
        while heap and heap[0][0] <= now:
            if not (wakeup := heappop(heap)[2]).done():
                wakeup.set_result(now)
        self.rearm()


_by_loop: WeakValueDictionary[int, Alarms] = WeakValueDictionary()


def alarms_of(loop: asyncio.AbstractEventLoop) -> Alarms:
    return _by_loop.setdefault(id(loop), Alarms(loop))
