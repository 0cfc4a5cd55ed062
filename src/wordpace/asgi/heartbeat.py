"""Breaking the silence of server-sent events, so that a load balancer does not take the response for dead."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress

from wordpace.asgi.codecs.event_stream import ASIDE

_EVENT_END = re.compile(rb"(\r\n|\n|\r(?!\n))(\r\n|\n|\r)\Z")
_ID = re.compile(rb"(?:^|[\r\n])id[:\r\n]")
_GEMINI = re.compile(rb'"(?:candidates|promptFeedback|usageMetadata)"')


class Heartbeat:
    """It sees all that is written, and so knows where a beat may go, and what the client will ignore."""

    def __init__(self, seconds: float, beat: Callable[[bytes], Awaitable[None]]) -> None:
        self._seconds, self._now = seconds, asyncio.get_running_loop().time
        self._due_at = self._now() + seconds
        self._is_between_events, self._tail, self._newline = True, b"", b"\n"
        self._has_ids = self._has_begun = self._is_gemini = False
        self._task = asyncio.create_task(self._run(beat), name="wordpace heartbeat")

    def note_write(self, data: bytes) -> None:
        self._due_at = self._now() + self._seconds
        if self._is_between_events and ASIDE.fullmatch(data):
            return
        data = self._tail + data
        self._tail = data[-20:]
        self._has_ids = self._has_ids or (b"id" in data and bool(_ID.search(data)))
        self._is_gemini = self._is_gemini or (not self._has_begun and bool(_GEMINI.search(data)))
        end = _EVENT_END.search(self._tail)
        self._is_between_events, self._newline = bool(end), end[1] if end else self._newline
        self._has_begun = self._has_begun or bool(end)

    async def stop(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    def _text(self) -> bytes:
        # Google's SDK parses a comment as JSON, and until the first event any stream may be Gemini's.
        if self._is_gemini or not self._has_begun:
            return self._newline
        # Some clients cut the body at blank lines. But once there has been an id, OpenAI's SDK takes a
        # blank line for an event, and fails on its empty data.
        return b": keep-alive" + self._newline * (1 if self._has_ids else 2)

    async def _run(self, beat: Callable[[bytes], Awaitable[None]]) -> None:
        with suppress(OSError):  # the client has left, which the response notices by itself
            while True:
                await asyncio.sleep((due_at := self._due_at) - self._now())
                if due_at == self._due_at:
                    self._due_at = self._now() + self._seconds
                    if self._is_between_events:
                        await beat(self._text())
