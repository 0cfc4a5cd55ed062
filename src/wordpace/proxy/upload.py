"""A request's body, on its way from the client to the upstream.

That a client has left shows only behind all that it sent. So its body is read on, within a limit, even
while the upstream takes none of it.
"""

import asyncio
from collections.abc import AsyncIterator

from wordpace.asgi.protocol import Receive

MAX_WAITING = 64 * 1024 * 1024


class Upload:
    def __init__(self, patience: float) -> None:
        """`patience` is the seconds for which the upstream may take nothing once the limit is reached."""
        self._parts: asyncio.Queue[bytes] = asyncio.Queue()
        self._size, self._patience = 0, patience
        self._taken = asyncio.Event()

    async def listen(self, receive: Receive) -> None:
        """Returns when the client leaves. Raises `TimeoutError` if patience runs out."""
        while (message := await receive())["type"] == "http.request":
            if data := message.get("body"):
                self._size += len(data)
                self._parts.put_nowait(data)
            if not message.get("more_body"):
                self._parts.put_nowait(b"")
            while self._size > MAX_WAITING:
                self._taken.clear()
                async with asyncio.timeout(self._patience):
                    await self._taken.wait()

    async def parts(self) -> AsyncIterator[bytes]:
        while data := await self._parts.get():
            self._size -= len(data)
            self._taken.set()
            yield data
