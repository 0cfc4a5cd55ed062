"""A request's body, on its way from the client to the upstream.

That a client has left shows only behind all that it sent. So its body is read on, within a limit, even
while the upstream takes none of it.
"""

import asyncio
from collections.abc import AsyncIterator

from wordpace.asgi.protocol import Receive

MAX_WAITING = 64 * 1024 * 1024
"""The most bytes that wait for the upstream. Beyond them, the client is not read."""

_END = b""


class Upload:
    """A queue of the body's parts. One task runs `listen`, and another takes `parts`."""

    def __init__(self, timeout: float) -> None:
        """`timeout` is the seconds for which the upstream may take nothing once the limit is reached."""
        self._timeout = timeout
        self._parts: asyncio.Queue[bytes] = asyncio.Queue()
        self._waiting = 0  # bytes
        self._taken = asyncio.Event()

    async def listen(self, receive: Receive) -> None:
        """Queue the body, and return when the client leaves. Raise `TimeoutError` if the upstream stalls."""
        while True:
            message = await receive()
            if message["type"] != "http.request":
                return
            data = message.get("body")
            if data:
                self._waiting += len(data)
                self._parts.put_nowait(data)
            if not message.get("more_body"):
                self._parts.put_nowait(_END)
            await self._wait_for_room()

    async def parts(self) -> AsyncIterator[bytes]:
        while True:
            data = await self._parts.get()
            if data == _END:
                return
            self._waiting -= len(data)
            self._taken.set()
            yield data

    async def _wait_for_room(self) -> None:
        while self._waiting > MAX_WAITING:
            self._taken.clear()
            async with asyncio.timeout(self._timeout):
                await self._taken.wait()
