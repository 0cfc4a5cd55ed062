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
from wordpace.asgi.decoding import SENDING_FILES, ask_for_readable_bodies
from wordpace.asgi.filtered import FilteredBody
from wordpace.asgi.no_text import UnknownEvents
from wordpace.asgi.protocol import App, Headers, Message, Receive, Scope, Send, header, stream_headers
from wordpace.asgi.shapes import label_of
from wordpace.asgi.whole import WholeAnswers
from wordpace.assembly import Assembly
from wordpace.checks import checked_switch
from wordpace.drivers.tasks import running_loop
from wordpace.errors import UnreadableError
from wordpace.options import checked_heartbeat
from wordpace.transform import assembly_of

logger = logging.getLogger("wordpace")

_ANSWERS = (200, 201, 202, 203, 206)  # statuses; only 200 is paced, but a filter must see them all

# OpenAI's SDK resumes such a stream by dropping events up to a number, and pieces share their numbers.
_RETRIEVED_RESPONSE = re.compile(r"/responses/[^/]+$")
_STREAM_PARAMETER = re.compile(rb"(^|&)stream=true(&|$)", re.IGNORECASE)

_OR_A_CHOOSER = "or a function of the request's scope that returns one or None"

Body = SmoothedBody | FilteredBody
Chooser = Callable[[Scope], SmoothTransform | None]


class SmoothStreamMiddleware:
    """Smooths responses of server-sent events and JSON Lines. All else passes untouched.

    If the transform has filters, a body that may be a model's answer is filtered or refused.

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
        # A function is called only when the response begins, and may choose a filter then.
        self._may_filter = not isinstance(self._transform, SmoothTransform) or bool(
            assembly_of(self._transform).new_chain
        )
        self._logged: set[frozenset[str]] = set()
        self._say_no_transform = cache(_say_no_transform)  # so that it is said once

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope.get("method") == "HEAD":
            await self.app(scope, receive, send)
            return
        if self._may_filter:
            ask_for_readable_bodies(scope)
        client = Client(receive)
        response = Response(partial(self._body_for, scope, client, send), send)
        try:
            try:
                await self.app(scope, client.receive, response)
            except Exception:
                if response.refusal:  # that has stopped the app, which may have wrapped it in another error
                    return
                await response.finish()
                raise
            await response.finish()
        finally:
            await response.close()

    def _body_for(self, scope: Scope, client: Client, send: Send, start: Message) -> Body | None:
        headers = start["headers"]
        label = label_of(headers, plain_text=self._plain_text)
        if not label or not (assembly := _chosen(self._transform, scope)):
            return None
        codec = codec_for(headers, plain_text=self._plain_text)
        forbids = b"no-transform" in header(headers, b"cache-control")
        may_be_cut = not forbids and start["status"] == 200 and not _retrieves_a_response(scope)
        if assembly.new_chain:
            if not may_be_cut or (not codec and _is_a_file(headers)):
                assembly = assembly.unpaced()
            answers = WholeAnswers(assembly, plain_text=self._plain_text)
            new_stream = partial(self._smoothed, scope, assembly=assembly, client=client, send=send)
            return FilteredBody(start, label, answers, new_stream, send, plain_text=self._plain_text)
        if not codec or header(headers, b"content-encoding") not in (b"", b"identity"):
            return None
        if forbids:
            self._say_no_transform()
        if not may_be_cut:
            return None
        return self._smoothed(scope, codec, assembly, client, send)

    def _smoothed(
        self, scope: Scope, codec: Codec, assembly: Assembly, client: Client, send: Send
    ) -> SmoothedBody:
        running_loop()  # under trio, this says what is wrong
        return SmoothedBody(codec, assembly, UnknownEvents(self._logged), client, send, self._heartbeat)


class Response:
    """What the app gets as its `send`."""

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
            elif (
                message["type"] == "http.response.start" and message["status"] in _ANSWERS and not self._body
            ):
                await self._start({**message, "headers": list(message.get("headers", ()))})
            else:
                if isinstance(self._body, FilteredBody) and message["type"] in SENDING_FILES:
                    raise UnreadableError("its body is a file that the server would send by itself")
                await self.finish()  # before trailers, or a file sent by the server
                await self._send(message)
        except UnreadableError as error:
            self.refusal = error
            if self._body:
                await self._body.refuse(error)
            raise  # so that the app stops

    async def finish(self) -> None:
        if self._body:
            await self._body.finish()

    async def close(self) -> None:
        if self._body:
            await self._body.close()

    async def _start(self, message: Message) -> None:
        self._body = self._body_for(message)
        if isinstance(self._body, FilteredBody):
            await self._body.begin()
            return
        if self._body:
            message["headers"] = stream_headers(message["headers"])
        await self._send(message)


def _chosen(transform: SmoothTransform | Chooser, scope: Scope) -> Assembly | None:
    """A function that fails might have chosen a filter, so the response must not pass without it."""
    chosen: object = transform if isinstance(transform, SmoothTransform) else transform(scope)
    if isinstance(chosen, SmoothTransform | None):
        return assembly_of(chosen) if chosen else None
    if inspect.iscoroutine(chosen):
        chosen.close()
    raise TypeError(f"transform must return a SmoothTransform or None, not a {type(chosen).__name__}")


def _is_a_file(headers: Headers) -> bool:
    is_attachment = header(headers, b"content-disposition").startswith(b"attachment")
    return is_attachment or bool(header(headers, b"content-length"))


def _say_no_transform() -> None:
    logger.warning("A response has `Cache-Control: no-transform`, and so passes unsmoothed.")


def _retrieves_a_response(scope: Scope) -> bool:
    return bool(
        scope.get("method") == "GET"
        and _RETRIEVED_RESPONSE.search(scope.get("path", ""))
        and _STREAM_PARAMETER.search(scope.get("query_string", b""))
    )
