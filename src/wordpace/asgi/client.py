"""Noticing that the client has left, without taking any message from the app.

ASGI tells of a disconnect only through `receive`, and gives each message once. So the app and a watcher take
turns at the server's `receive`, and every message waits in a queue until the app asks for it.
"""

import asyncio

from wordpace.asgi.protocol import Message, Receive


class Client:
    """Shares one `receive` between the app and a watcher."""

    def __init__(self, receive: Receive) -> None:
        self.has_left = False
        self._receive = receive
        self._receiving = asyncio.Lock()
        self._unread: asyncio.Queue[Message] = asyncio.Queue()

    async def receive(self) -> Message:
        """Return the app's next message."""
        if self._unread.empty():
            async with self._receiving:
                if self._unread.empty() and not self.has_left:  # the watcher may have got one meanwhile
                    await self._fetch()
        if self._unread.empty():
            return {"type": "http.disconnect"}
        self._unread.task_done()
        return self._unread.get_nowait()

    async def wait_until_left(self) -> None:
        while not self.has_left:
            async with self._receiving:
                if self.has_left:  # the app has learned it meanwhile
                    return
                message = await self._fetch()
            if message.get("more_body"):
                await self._unread.join()  # the rest of a request's body is the app's to ask for

    async def _fetch(self) -> Message:
        """Receive one message from the server, and queue it for the app."""
        message = await self._receive()
        self.has_left = message["type"] == "http.disconnect"
        self._unread.put_nowait(message)
        return message
