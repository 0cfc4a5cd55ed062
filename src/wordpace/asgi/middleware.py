"""`SmoothStreamMiddleware` looks at the start of each response, and picks one of three ways for its body.

- If the transform has filters, a `FilteredBody` takes whatever may be a model's answer.
- Otherwise a `SmoothedBody` takes a stream of text that is safe to cut.
- Any other body passes untouched.

So when in doubt about a body, it passes as it came, unless a filter must see it.
"""

import inspect
import logging
import re
from collections.abc import Callable
from functools import cache, partial

from wordpace import SmoothTransform, smooth_stream
from wordpace.asgi.body import SmoothedBody
from wordpace.asgi.client import Client
from wordpace.asgi.codecs import Codec, codec_for
from wordpace.asgi.decoding import UNCOMPRESSED, ask_for_readable_bodies
from wordpace.asgi.filtered import FilteredBody
from wordpace.asgi.intercept import Body, Interceptor
from wordpace.asgi.no_text import Logged, UnknownEvents
from wordpace.asgi.protocol import App, Headers, Message, Receive, Scope, Send, header, is_attachment
from wordpace.asgi.shapes import label_of
from wordpace.asgi.whole import WholeAnswers
from wordpace.assembly import Assembly
from wordpace.checks import checked_switch
from wordpace.drivers.tasks import running_loop
from wordpace.options import checked_heartbeat
from wordpace.transform import assembly_of

logger = logging.getLogger("wordpace")

_RETRIEVED_RESPONSE = re.compile(r"/responses/[^/]+$")
_STREAM_PARAMETER = re.compile(rb"(^|&)stream=true(&|$)", re.IGNORECASE)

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
        _check_transform(transform)
        self.app = app
        self._plain_text = checked_switch("plain_text", plain_text)
        self._heartbeat = checked_heartbeat(heartbeat_s)
        self._transform = transform or smooth_stream()
        self._may_filter = _may_filter(self._transform)
        self._logged: Logged = set()
        self._say_no_transform = cache(_say_no_transform)  # so that it is said once

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope.get("method") == "HEAD":
            await self.app(scope, receive, send)
            return
        if self._may_filter:
            ask_for_readable_bodies(scope)
        client = Client(receive)
        response = Interceptor(partial(self._body_for, scope, client, send), send)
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
        """Return what handles the body of the response that starts so, or None if it passes untouched."""
        headers = start["headers"]
        label = label_of(headers, plain_text=self._plain_text)
        if not label:
            return None
        assembly = _chosen(self._transform, scope)
        if not assembly:
            return None
        codec = codec_for(headers, plain_text=self._plain_text)

        if assembly.new_chain:
            is_a_download = not codec and _is_a_file(headers)
            if is_a_download or not _may_be_cut(scope, start):
                assembly = assembly.unpaced()
            answers = WholeAnswers(assembly, plain_text=self._plain_text)
            new_stream = partial(self._smoothed, scope, assembly=assembly, client=client, send=send)
            return FilteredBody(start, label, answers, new_stream, send, plain_text=self._plain_text)

        if not codec or _is_compressed(headers):
            return None
        if _forbids_changes(headers):
            self._say_no_transform()
        if not _may_be_cut(scope, start):
            return None
        return self._smoothed(scope, codec, assembly, client, send)

    def _smoothed(
        self, scope: Scope, codec: Codec, assembly: Assembly, client: Client, send: Send
    ) -> SmoothedBody:
        """Make the body of a stream. The proxy overrides this, to learn of each one."""
        running_loop()  # under trio, this says what is wrong
        return SmoothedBody(codec, assembly, UnknownEvents(self._logged), client, send, self._heartbeat)


def _check_transform(transform: object) -> None:
    is_uncalled = transform is smooth_stream
    if is_uncalled or not (transform is None or callable(transform)):
        raise TypeError(
            "transform must be the result of smooth_stream(...), "
            f"or a function of the request's scope that returns one or None, not {transform!r:.80}"
        )


def _may_filter(transform: SmoothTransform | Chooser) -> bool:
    if isinstance(transform, SmoothTransform):
        return assembly_of(transform).new_chain is not None
    return True  # a function is called only when the response begins, and may choose a filter then


def _chosen(transform: SmoothTransform | Chooser, scope: Scope) -> Assembly | None:
    """Return the assembly of the transform for this request, or None if it has no transform.

    A function's errors are not caught. It might have chosen a filter, so the response must not pass.
    """
    chosen: object = transform if isinstance(transform, SmoothTransform) else transform(scope)
    if chosen is None:
        return None
    if isinstance(chosen, SmoothTransform):
        return assembly_of(chosen)
    if inspect.iscoroutine(chosen):
        chosen.close()  # or Python would also warn that it was never awaited
    raise TypeError(f"transform must return a SmoothTransform or None, not a {type(chosen).__name__}")


def _may_be_cut(scope: Scope, start: Message) -> bool:
    """Return whether the response's events may be cut into pieces."""
    if start["status"] != 200 or _forbids_changes(start["headers"]):
        return False
    # OpenAI's SDK resumes such a stream by dropping events up to a number, and pieces share their numbers.
    return not _retrieves_a_response(scope)


def _retrieves_a_response(scope: Scope) -> bool:
    return bool(
        scope.get("method") == "GET"
        and _RETRIEVED_RESPONSE.search(scope.get("path", ""))
        and _STREAM_PARAMETER.search(scope.get("query_string", b""))
    )


def _is_a_file(headers: Headers) -> bool:
    return is_attachment(headers) or bool(header(headers, b"content-length"))


def _is_compressed(headers: Headers) -> bool:
    return header(headers, b"content-encoding") not in UNCOMPRESSED


def _forbids_changes(headers: Headers) -> bool:
    return b"no-transform" in header(headers, b"cache-control")


def _say_no_transform() -> None:
    logger.warning("A response has `Cache-Control: no-transform`, and so passes unsmoothed.")
