"""Breaking a response's silence, so that a load balancer does not take it for dead."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress


class Heartbeat:
    def __init__(self, seconds: float, beat: Callable[[], Awaitable[None]]) -> None:
        self._seconds, self._now = seconds, asyncio.get_running_loop().time
        self.note_write()
        self._task = asyncio.create_task(self._run(beat), name="wordpace heartbeat")

    def note_write(self) -> None:
        self._due_at = self._now() + self._seconds

    async def stop(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    async def _run(self, beat: Callable[[], Awaitable[None]]) -> None:
        with suppress(OSError):  # the client has left, which the response notices by itself
            while True:
                await asyncio.sleep((due_at := self._due_at) - self._now())
                if due_at == self._due_at:
                    self.note_write()
                    await beat()
