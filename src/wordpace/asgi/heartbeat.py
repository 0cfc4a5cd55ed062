"""Breaking the silence of server-sent events, so that a load balancer does not take the response for dead.

No single beat is ignored by every client. So the heartbeat is shown all that is written, and learns from it
where a beat may go and what this stream's client will ignore. A beat never goes inside an event.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress

from wordpace.asgi.codecs.event_stream import ASIDE

_EVENT_END = re.compile(rb"(?P<newline>\r\n|\n|\r(?!\n))(\r\n|\n|\r)\Z")
_ID = re.compile(rb"(?:^|[\r\n])id[:\r\n]")
_GEMINI = re.compile(rb'"(?:candidates|promptFeedback|usageMetadata)"')
_TAIL = 20  # bytes; enough that the patterns above are found even across two writes


class Heartbeat:
    """Calls `beat` with bytes to send, whenever nothing has been written for so many seconds."""

    def __init__(self, seconds: float, beat: Callable[[bytes], Awaitable[None]]) -> None:
        self._seconds = seconds
        self._now = asyncio.get_running_loop().time
        self._due_at = self._now() + seconds

        # What the writes so far have shown:
        self._tail = b""
        self._newline = b"\n"
        self._is_between_events = True
        self._has_had_an_event = False
        self._has_ids = False
        self._is_gemini = False

        self._task = asyncio.create_task(self._run(beat), name="wordpace heartbeat")

    def note_write(self, data: bytes) -> None:
        self._due_at = self._now() + self._seconds
        if self._is_between_events and ASIDE.fullmatch(data):
            return
        data = self._tail + data
        self._tail = data[-_TAIL:]
        if not self._has_ids and b"id" in data and _ID.search(data):
            self._has_ids = True
        if not self._has_had_an_event and _GEMINI.search(data):
            self._is_gemini = True
        end = _EVENT_END.search(self._tail)
        self._is_between_events = end is not None
        if end:
            self._newline = end["newline"]
            self._has_had_an_event = True

    async def stop(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    def _ignored_bytes(self) -> bytes:
        """Return what this stream's client will ignore."""
        # Google's SDK parses a comment as JSON, and until the first event any stream may be Gemini's.
        if self._is_gemini or not self._has_had_an_event:
            return self._newline
        comment = b": keep-alive" + self._newline
        if self._has_ids:  # OpenAI's SDK then takes a blank line for an event, and fails on its empty data
            return comment
        return comment + self._newline  # some clients cut the body at blank lines

    async def _run(self, beat: Callable[[bytes], Awaitable[None]]) -> None:
        with suppress(OSError):  # the client has left, which the response notices by itself
            while True:
                due_at = self._due_at
                await asyncio.sleep(due_at - self._now())
                if self._due_at != due_at:  # a write has put the beat off
                    continue
                self._due_at = self._now() + self._seconds
                if self._is_between_events:
                    await beat(self._ignored_bytes())
