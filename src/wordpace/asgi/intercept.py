"""The `send` that the middleware gives the app.

When a response that may be an answer starts, the middleware picks a body to handle it, or none. The app's
body messages go to that body, and every other message goes to the server, behind all that the body holds.
"""

from collections.abc import Callable

from wordpace.asgi.body import SmoothedBody
from wordpace.asgi.filtered import FilteredBody
from wordpace.asgi.protocol import SENDING_FILES, Message, Send, stream_headers
from wordpace.errors import UnreadableError

_ANSWER_STATUSES = (200, 201, 202, 203, 206)  # only 200 is paced, but a filter must see them all

Body = SmoothedBody | FilteredBody


class Interceptor:
    """Takes the messages of one response. `body_for` is given the first, and picks the body."""

    def __init__(self, body_for: Callable[[Message], Body | None], send: Send) -> None:
        self._body_for = body_for
        self._send = send
        self._body: Body | None = None
        self.refusal: UnreadableError | None = None

    async def __call__(self, message: Message) -> None:
        if self.refusal:  # the app has caught it
            raise self.refusal
        try:
            if self._body and message["type"] == "http.response.body":
                await self._body.write(message)
            elif not self._body and _may_start_an_answer(message):
                await self._start(message)
            else:
                await self._pass(message)
        except UnreadableError as error:
            self.refusal = error
            if self._body:
                await self._body.refuse(error)
            raise  # so that the app stops

    async def finish(self) -> None:
        """Wait until all that the body holds is sent."""
        if self._body:
            await self._body.finish()

    async def close(self) -> None:
        if self._body:
            await self._body.close()

    async def _start(self, message: Message) -> None:
        headers = list(message.get("headers", ()))  # they may be an iterator, and are read several times
        start = {**message, "headers": headers}
        self._body = self._body_for(start)
        if isinstance(self._body, FilteredBody):  # it sends the start itself, once it knows the headers
            await self._body.begin()
            return
        if self._body:
            start["headers"] = stream_headers(headers)
        await self._send(start)

    async def _pass(self, message: Message) -> None:
        if isinstance(self._body, FilteredBody) and message["type"] in SENDING_FILES:
            raise UnreadableError("its body is a file that the server would send by itself")
        await self.finish()  # before trailers, or a file sent by the server
        await self._send(message)


def _may_start_an_answer(message: Message) -> bool:
    return message["type"] == "http.response.start" and message["status"] in _ANSWER_STATUSES
