"""`SmoothStreamMiddleware`: picks the responses to smooth."""

import re
from collections.abc import Callable
from functools import partial

from wordpace import SmoothTransform, smooth_stream
from wordpace.asgi.body import SmoothedBody
from wordpace.asgi.client import Client
from wordpace.asgi.codecs import codec_for
from wordpace.asgi.no_text import UnknownEvents
from wordpace.asgi.protocol import App, Headers, Message, Receive, Scope, Send
from wordpace.drivers.tasks import running_loop
from wordpace.options import checked_switch

# OpenAI's SDK resumes such a stream by dropping events up to a number, and pieces share their numbers.
_RETRIEVED_RESPONSE = re.compile(r"/responses/[^/]+$")
_STREAM_PARAMETER = re.compile(rb"(^|&)stream=true(&|$)", re.IGNORECASE)

_OF_THE_OLD_BYTES = {b"content-length", b"etag", b"content-digest", b"repr-digest", b"digest", b"content-md5"}


class SmoothStreamMiddleware:
    """Smooths responses of server-sent events and JSON Lines. All else passes untouched.

    Args:
        transform: The result of `smooth_stream(...)`.
        plain_text: Also smooth streamed `text/plain`, and events that are bare text or a JSON string.
    """

    def __init__(
        self, app: App, transform: SmoothTransform | None = None, *, plain_text: bool = False
    ) -> None:
        if not isinstance(transform, SmoothTransform | None):
            raise TypeError(f"transform must be the result of smooth_stream(...), not {transform!r:.80}")
        self.app = app
        self._plain_text = checked_switch("plain_text", plain_text)
        self._transform = transform or smooth_stream()
        self._logged: set[frozenset[str]] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope.get("method") == "HEAD" or _retrieves_a_response(scope):
            await self.app(scope, receive, send)
            return
        client = Client(receive)
        response = Response(partial(self._body_for, client, send), send)
        try:
            try:
                await self.app(scope, client.receive, response)
            except Exception:
                await response.finish()
                raise
            await response.finish()
        finally:
            await response.close()

    def _body_for(self, client: Client, send: Send, headers: Headers) -> SmoothedBody | None:
        if not (codec := codec_for(headers, plain_text=self._plain_text)):
            return None
        running_loop()  # under trio, this says what is wrong
        return SmoothedBody(codec, self._transform, UnknownEvents(self._logged), client, send)


class Response:
    """What the app gets as its `send`."""

    def __init__(self, body_for: Callable[[Headers], SmoothedBody | None], send: Send) -> None:
        self._body_for = body_for
        self._send = send
        self._body: SmoothedBody | None = None

    async def __call__(self, message: Message) -> None:
        if self._body and message["type"] == "http.response.body":
            await self._body.write(message)
        elif message["type"] == "http.response.start" and message["status"] == 200 and not self._body:
            await self._start(message)
        else:
            await self.finish()  # before trailers, or a file sent by the server
            await self._send(message)

    def is_pacing(self) -> bool:
        """Whether text is flowing, so that what the app writes next will wait its turn anyway."""
        return self._body is not None and self._body.is_pacing

    async def finish(self) -> None:
        if self._body:
            await self._body.finish()

    async def close(self) -> None:
        if self._body:
            await self._body.close()

    async def _start(self, message: Message) -> None:
        headers = list(message.get("headers", ()))
        if body := self._body_for(headers):
            self._body, headers = body, [pair for pair in headers if pair[0].lower() not in _OF_THE_OLD_BYTES]
        await self._send({**message, "headers": headers})


def _retrieves_a_response(scope: Scope) -> bool:
    return bool(
        scope.get("method") == "GET"
        and _RETRIEVED_RESPONSE.search(scope.get("path", ""))
        and _STREAM_PARAMETER.search(scope.get("query_string", b""))
    )
