"""Knowing when the process is too busy for another stream. A count cannot say, as cadences differ."""

import asyncio

MAX_LATENESS = 0.08
"""Seconds by which the event loop may run behind, on average over about half a second."""

_TICK = 0.05
_WEIGHT = 0.25  # of each tick, so that one hiccup turns no one away
_WORST_TICK = 3 * MAX_LATENESS


class Overload:
    def __init__(self) -> None:
        self._lateness = 0.0

    def is_reached(self) -> bool:
        return self._lateness > MAX_LATENESS

    async def watch(self) -> None:
        now = asyncio.get_running_loop().time
        while True:
            due = now() + _TICK
            await asyncio.sleep(_TICK)
            self._lateness += _WEIGHT * (min(now() - due, _WORST_TICK) - self._lateness)
