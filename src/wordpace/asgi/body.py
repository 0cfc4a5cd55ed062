"""One response's body on its way through the smoother."""

import asyncio
from collections.abc import AsyncIterator

from wordpace import SmoothTransform
from wordpace.asgi.client import Client
from wordpace.asgi.codecs import Codec
from wordpace.asgi.events import Event, Origin
from wordpace.asgi.protocol import Message, Send, body_message


class SmoothedBody:
    """The app writes to it in the request's task. A child task sends the pieces as they fall due."""

    def __init__(self, codec: Codec, transform: SmoothTransform, client: Client, send: Send) -> None:
        self._codec = codec
        self._send = send
        self._inbox: list[Event] = []
        self._ended = self._complete = False
        self._arrived = asyncio.Event()
        self._room = asyncio.Event()
        self._writes = 0  # that are waiting for the client

        self._is_smoothing = False  # until then, even keep-alives stay in their place
        self._fragments = 0
        self._keep_alives: dict[Origin, bool] = {}  # those in the smoother, and whether each has been sent

        self._pieces = transform(self._events())
        self._sender = asyncio.create_task(self._send_all(), name="wordpace sender")
        self._watcher = asyncio.create_task(client.wait_until_left(), name="wordpace watcher")
        self._watcher.add_done_callback(lambda _: self._sender.cancel())
        self._sender.add_done_callback(lambda _: self._room.set())

    async def write(self, message: Message) -> None:
        # A client that stops reading stops the app here, so nothing piles up.
        while (self._inbox or self._writes) and not self._sender.done():
            self._room.clear()
            await self._room.wait()
        if self._sender.done():
            if not self._sender.cancelled():
                self._sender.result()
            # The client has left, and the app learns that in the server's own way.
            await self._send(message)
            return
        for event in self._codec.feed(message.get("body", b"")):
            await self._accept(event)
        if not message.get("more_body"):
            self._complete = True
            self._end()

    async def finish(self) -> None:
        """Wait until all is sent. If the app left the body unfinished, it stays so."""
        if not self._complete:
            self._pieces.stop_pacing()
        self._end()
        await asyncio.wait([self._sender])
        if not self._sender.cancelled() and not isinstance(self._sender.exception(), OSError):
            self._sender.result()

    async def close(self) -> None:
        self._sender.cancel()
        self._watcher.cancel()
        await asyncio.wait([self._sender, self._watcher])

    async def _accept(self, event: Event) -> None:
        self._fragments += event.origin.is_fragment
        if not event.id_line and event.is_keep_alive:
            if self._is_smoothing and not self._fragments:
                await self._write(event.origin.raw)
                return
            self._keep_alives[event.origin] = False
        self._inbox.append(event)
        self._arrived.set()

    def _end(self) -> None:
        if not self._ended:
            self._ended = True
            self._inbox += self._codec.end()
            self._arrived.set()

    async def _events(self) -> AsyncIterator[Event]:
        while self._inbox or not self._ended:
            await self._arrived.wait()
            self._arrived.clear()
            events, self._inbox = self._inbox, []
            self._room.set()
            for event in events:
                yield event

    async def _send_all(self) -> None:
        async with self._pieces as events:
            async for event in events:
                data = self._codec.encode(event)
                if event.is_recut and not self._is_smoothing:
                    self._is_smoothing = True
                    data = b"".join(origin.raw for origin in self._keep_alives) + data
                    self._keep_alives = dict.fromkeys(self._keep_alives, True)
                if not self._keep_alives.pop(event.origin, False):
                    await self._write(data)
                self._fragments -= event.origin.is_fragment
        if self._complete:
            await self._send(body_message(b"", more=False))

    async def _write(self, data: bytes) -> None:
        self._writes += 1
        try:
            await self._send(body_message(data))
        finally:
            self._writes -= 1
            self._room.set()
