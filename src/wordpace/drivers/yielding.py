"""When the async reader lets other tasks run.

A source that never awaits, such as a list behind an async generator, would keep the event loop to itself.
So the reader yields once it has run for 5 ms without a sign that another task has. It does not yield more
often, because that is slow, and because some sources stop only if they are cancelled within a read.
"""

import asyncio

_LONGEST_RUN = 0.005  # seconds


class Yielding:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._run_began_at = 0.0
        self._read_at = 0.0
        self._has_consumer_run = False  # since the last read
        self._others_ran: asyncio.Future[None] | None = None

    def begin(self, now: float) -> None:
        self._run_began_at = now
        self._read_at = now
        self._has_consumer_run = False

    def note_consumer_ran(self) -> None:
        self._has_consumer_run = True

    def is_due(self, now: float, *, is_consumer_idle: bool) -> bool:
        """Take note of a read, and return whether the reader should yield before the next."""
        was_slow = now - self._read_at > _LONGEST_RUN
        self._read_at = now
        if self._has_consumer_run or (was_slow and is_consumer_idle):
            self.begin(now)
        return now - self._run_began_at > _LONGEST_RUN

    async def let_others_run(self) -> None:
        """Yield, unless the source has let the loop turn since the last call."""
        if self._others_ran and not self._others_ran.done():
            await self._others_ran
        self._others_ran = self._loop.create_future()
        self._loop.call_soon(resolve, self._others_ran)
        self._run_began_at = self._loop.time()
        self._has_consumer_run = False


def resolve(future: asyncio.Future[None] | None) -> None:
    if future and not future.done():
        future.set_result(None)
