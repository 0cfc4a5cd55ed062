"""An ASGI app that passes each request to one upstream, and its response back."""

import asyncio
import json
import logging
import re
from collections.abc import AsyncIterator
from contextlib import closing
from urllib.parse import unquote

from wordpace.asgi.middleware import Response
from wordpace.asgi.protocol import Headers, Receive, Scope, Send, body_message, header
from wordpace.proxy.overload import Overload
from wordpace.proxy.upstream import BadAnswerError, Exchange, checked_upstream, connect

logger = logging.getLogger("wordpace")

_HOP_BY_HOP = {
    *(b"connection", b"keep-alive", b"te", b"trailer", b"transfer-encoding", b"upgrade"),
    *(b"proxy-authenticate", b"proxy-authorization", b"proxy-connection"),
}
_SET_BY_US = {b"host", b"expect", b"accept-encoding"}
_ORIGIN = re.compile(rb"\Ahttps?://[^/]*", re.IGNORECASE)
_BIG_READ = 32 * 1024  # an upstream this fast would fill the socket during a rest


class Forwarder:
    def __init__(
        self, upstream: str, *, connect_timeout: float, read_timeout: float, rest: float = 0
    ) -> None:
        """`rest` is the seconds between two reads of a response whose text is being paced."""
        self._address = checked_upstream(upstream)
        self._timeouts = {"connect_timeout": connect_timeout, "read_timeout": read_timeout}
        self._rest = rest
        self._overload = Overload()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
            return
        path = _path(scope).decode("latin-1")
        if not path.startswith("/") or ".." in unquote(path).replace("\\", "/").split("/"):
            await _refuse(send, 400, "bad_path", 'the path must start with "/" and have no ".." in it')
        elif self._overload.is_reached():
            await _refuse(
                send, 503, "overloaded", "it is too busy for another request", (b"retry-after", b"1")
            )
        else:
            await self._forward_until_left(scope, receive, send)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        watching = asyncio.create_task(self._overload.watch())
        await send({"type": "lifespan.startup.complete"})
        await receive()
        watching.cancel()
        await send({"type": "lifespan.shutdown.complete"})

    async def _forward_until_left(self, scope: Scope, receive: Receive, send: Send) -> None:
        upload: asyncio.Queue[bytes | None] = asyncio.Queue(maxsize=1)
        forwarding = asyncio.create_task(
            self._forward(scope, _drain(upload) if _has_body(scope) else None, send)
        )
        listening = asyncio.create_task(_listen(receive, upload))
        try:
            await asyncio.wait([forwarding, listening], return_when=asyncio.FIRST_COMPLETED)
        finally:
            forwarding.cancel()
            listening.cancel()
            await asyncio.wait([forwarding, listening])
        if not forwarding.cancelled():
            forwarding.result()

    async def _forward(self, scope: Scope, body: AsyncIterator[bytes] | None, send: Send) -> None:
        try:
            exchange = await connect(self._address, **self._timeouts)
        except OSError as error:
            await _report(send, error)
            return
        with closing(exchange):
            sending = asyncio.create_task(exchange.send(*self._request_head(scope), body))
            try:
                await self._relay(exchange, send, has_body=scope["method"] != "HEAD")
            finally:
                sending.cancel()

    def _request_head(self, scope: Scope) -> tuple[bytes, Headers]:
        query = scope["query_string"]
        target = self._address.path + _path(scope) + (b"?" + query if query else b"")
        lacks_length = scope["method"] in ("POST", "PUT", "PATCH") and not _has_body(scope)
        return b"%s %s HTTP/1.1" % (scope["method"].encode(), target), [
            (b"host", self._address.authority),
            *(pair for pair in _end_to_end(scope["headers"]) if pair[0] not in _SET_BY_US),
            (b"accept-encoding", b"identity"),  # a compressed stream could not be smoothed
            *[(b"content-length", b"0")] * lacks_length,
        ]

    async def _relay(self, exchange: Exchange, send: Send, *, has_body: bool) -> None:
        try:
            status, headers = await exchange.read_head()
        except (OSError, BadAnswerError) as error:
            await _report(send, error)
            return
        await send({"type": "http.response.start", "status": status, "headers": _end_to_end(headers)})
        try:
            while has_body and (data := await exchange.read()):
                await send(body_message(data))
                # Waking costs more than a token does, so tokens are left to gather.
                if self._rest and len(data) < _BIG_READ and isinstance(send, Response) and send.is_pacing():
                    await exchange.rest(self._rest)
        except (OSError, BadAnswerError) as error:
            # With the body left unfinished, the server breaks the client's connection too.
            logger.warning("The upstream broke off its response (%s)", type(error).__name__)
        else:
            await send(body_message(b"", more=False))


def _path(scope: Scope) -> bytes:
    """A request may name a whole URL. Its host is ignored."""
    return _ORIGIN.sub(b"", scope["raw_path"])


def _has_body(scope: Scope) -> bool:
    return any(name in (b"content-length", b"transfer-encoding") for name, _ in scope["headers"])


async def _listen(receive: Receive, upload: asyncio.Queue[bytes | None]) -> None:
    """Hand over the request's body, and return when the client leaves."""
    while (message := await receive())["type"] == "http.request":
        if message.get("body"):
            await upload.put(message["body"])
        if not message.get("more_body"):
            await upload.put(None)


async def _drain(upload: asyncio.Queue[bytes | None]) -> AsyncIterator[bytes]:
    while data := await upload.get():
        yield data


def _end_to_end(headers: Headers) -> list[tuple[bytes, bytes]]:
    dropped = _HOP_BY_HOP | {name.strip() for name in header(headers, b"connection").split(b",")}
    if header(headers, b"transfer-encoding"):  # it overrides a length, which would mislead the next hop
        dropped.add(b"content-length")
    return [(name.lower(), value) for name, value in headers if name.lower() not in dropped]


async def _report(send: Send, error: Exception) -> None:
    """An error's own text may hold the URL, and so a key. Only its type is told."""
    if isinstance(error, TimeoutError):
        await _refuse(send, 504, "upstream_timeout", "the upstream did not answer in time")
    else:
        problem = f"the upstream is unreachable or gave no valid answer ({type(error).__name__})"
        await _refuse(send, 502, "upstream_unreachable", problem)


async def _refuse(send: Send, status: int, kind: str, problem: str, *more: tuple[bytes, bytes]) -> None:
    logger.warning("Answered %d: %s", status, problem)
    body = json.dumps({"error": {"type": kind, "message": f"wordpace proxy: {problem}"}}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body)), *more]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send(body_message(body, more=False))
