"""Noticing that the client has left, without taking any message from the app."""

import asyncio

from wordpace.asgi.protocol import Message, Receive


class Client:
    """Shares one `receive` between the app and a watcher."""

    def __init__(self, receive: Receive) -> None:
        self.has_left = False
        self._receive = receive
        self._turn = asyncio.Lock()
        self._unread: asyncio.Queue[Message] = asyncio.Queue()

    async def receive(self) -> Message:
        if self._unread.empty():
            await self._fetch(unless_unread=True)
        if self._unread.empty():
            return {"type": "http.disconnect"}
        self._unread.task_done()
        return self._unread.get_nowait()

    async def wait_until_left(self) -> None:
        while not self.has_left:
            if await self._fetch(unless_unread=False):
                await self._unread.join()  # the rest of a request's body is the app's to ask for

    async def _fetch(self, *, unless_unread: bool) -> bool:
        """Receive one message. Returns whether more of the request's body follows it."""
        async with self._turn:
            if self.has_left or (unless_unread and not self._unread.empty()):
                return False
            message = await self._receive()
            self.has_left = message["type"] == "http.disconnect"
            self._unread.put_nowait(message)
            return bool(message.get("more_body"))
