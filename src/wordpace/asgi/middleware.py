"""`SmoothStreamMiddleware`: picks the responses to smooth."""

import inspect
import logging
import re
from collections.abc import Callable
from functools import cache, partial
from typing import cast

from wordpace import SmoothTransform, smooth_stream
from wordpace.asgi.body import SmoothedBody
from wordpace.asgi.client import Client
from wordpace.asgi.codecs import Codec, codec_for
from wordpace.asgi.codecs.base import UnreadableError
from wordpace.asgi.no_text import UnknownEvents
from wordpace.asgi.protocol import App, Message, Receive, Scope, Send, header, without_old_bytes
from wordpace.asgi.whole import WholeBody
from wordpace.assembly import Assembly
from wordpace.checks import checked_switch
from wordpace.drivers.tasks import running_loop
from wordpace.options import checked_heartbeat
from wordpace.transform import assembly_of

logger = logging.getLogger("wordpace")

_ANSWERS = range(200, 204)  # statuses; only 200 is paced, but a filter must see them all

# OpenAI's SDK resumes such a stream by dropping events up to a number, and pieces share their numbers.
_RETRIEVED_RESPONSE = re.compile(r"/responses/[^/]+$")
_STREAM_PARAMETER = re.compile(rb"(^|&)stream=true(&|$)", re.IGNORECASE)

_OR_A_CHOOSER = "or a function of the request's scope that returns one or None"

Body = SmoothedBody | WholeBody
Chooser = Callable[[Scope], SmoothTransform | None]


class SmoothStreamMiddleware:
    """Smooths responses of server-sent events and JSON Lines. All else passes untouched.

    If the transform has filters, they also cover a JSON answer that was not streamed.

    Args:
        transform: The result of `smooth_stream(...)`. Or a function that is given the request's ASGI scope,
            and returns one, or None to leave that response untouched.
        plain_text: Also smooth streamed `text/plain`, and events that are bare text or a JSON string.
        heartbeat_s: After this many seconds of silence in server-sent events, send what clients ignore.
    """

    def __init__(
        self,
        app: App,
        transform: SmoothTransform | Chooser | None = None,
        *,
        plain_text: bool = False,
        heartbeat_s: float | None = None,
    ) -> None:
        is_uncalled = transform is cast(object, smooth_stream)
        if is_uncalled or not (transform is None or callable(transform)):
            raise TypeError(
                f"transform must be the result of smooth_stream(...), {_OR_A_CHOOSER}, not {transform!r:.80}"
            )
        self.app = app
        self._plain_text = checked_switch("plain_text", plain_text)
        self._heartbeat = checked_heartbeat(heartbeat_s)
        self._transform = transform or smooth_stream()
        self._logged: set[frozenset[str]] = set()
        self._say_no_transform = cache(_say_no_transform)  # so that it is said once

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope.get("method") == "HEAD":
            await self.app(scope, receive, send)
            return
        client = Client(receive)
        response = Response(partial(self._body_for, scope, client, send), send)
        try:
            try:
                await self.app(scope, client.receive, response)
            except UnreadableError:
                pass  # with the response unfinished, the server breaks the connection
            except Exception:
                await response.finish()
                raise
            await response.finish()
        finally:
            await response.close()

    def _body_for(self, scope: Scope, client: Client, send: Send, start: Message) -> Body | None:
        headers = start["headers"]
        codec = codec_for(headers, plain_text=self._plain_text)
        is_json = header(headers, b"content-type").partition(b";")[0].strip() == b"application/json"
        if not (codec or is_json) or not (assembly := _chosen(self._transform, scope)):
            return None
        if not codec:
            return WholeBody(start, assembly, send) if assembly.new_chain else None
        if header(headers, b"content-encoding") not in (b"", b"identity"):
            if assembly.new_chain:
                raise UnreadableError("it is compressed. Add the middleware inside the one that compresses")
            return None
        forbids = b"no-transform" in header(headers, b"cache-control")
        if forbids or start["status"] != 200 or _retrieves_a_response(scope):
            if not assembly.new_chain:
                if forbids:
                    self._say_no_transform()
                return None
            assembly = assembly.unpaced()
        running_loop()  # under trio, this says what is wrong
        return self._smoothed(scope, codec, assembly, client, send)

    def _smoothed(
        self, scope: Scope, codec: Codec, assembly: Assembly, client: Client, send: Send
    ) -> SmoothedBody:
        return SmoothedBody(codec, assembly, UnknownEvents(self._logged), client, send, self._heartbeat)


class Response:
    """What the app gets as its `send`."""

    def __init__(self, body_for: Callable[[Message], Body | None], send: Send) -> None:
        self._body_for = body_for
        self._send = send
        self._body: Body | None = None
        self._unreadable: UnreadableError | None = None

    async def __call__(self, message: Message) -> None:
        if self._unreadable:  # the app has caught it
            raise self._unreadable
        try:
            if self._body and message["type"] == "http.response.body":
                await self._body.write(message)
            elif (
                message["type"] == "http.response.start" and message["status"] in _ANSWERS and not self._body
            ):
                await self._start({**message, "headers": list(message.get("headers", ()))})
            else:
                await self.finish()  # before trailers, or a file sent by the server
                await self._send(message)
        except UnreadableError as error:
            logger.error("A response was broken off, since the filters cannot read it: %s.", error)
            self._unreadable = error
            raise

    async def finish(self) -> None:
        if self._body:
            await self._body.finish()

    async def close(self) -> None:
        if self._body:
            await self._body.close()

    async def _start(self, message: Message) -> None:
        self._body = self._body_for(message)
        if isinstance(self._body, SmoothedBody):
            message["headers"] = headers = without_old_bytes(message["headers"])
            if not header(headers, b"x-accel-buffering"):
                headers.append((b"x-accel-buffering", b"no"))  # or nginx gathers the pieces into lumps again
        if not isinstance(self._body, WholeBody):
            await self._send(message)


def _chosen(transform: SmoothTransform | Chooser, scope: Scope) -> Assembly | None:
    """A function that fails might have chosen a filter, so the response must not pass without it."""
    chosen: object = transform if isinstance(transform, SmoothTransform) else transform(scope)
    if isinstance(chosen, SmoothTransform | None):
        return assembly_of(chosen) if chosen else None
    if inspect.iscoroutine(chosen):
        chosen.close()
    raise TypeError(f"transform must return a SmoothTransform or None, not a {type(chosen).__name__}")


def _say_no_transform() -> None:
    logger.warning("A response has `Cache-Control: no-transform`, and so passes unsmoothed.")


def _retrieves_a_response(scope: Scope) -> bool:
    return bool(
        scope.get("method") == "GET"
        and _RETRIEVED_RESPONSE.search(scope.get("path", ""))
        and _STREAM_PARAMETER.search(scope.get("query_string", b""))
    )
