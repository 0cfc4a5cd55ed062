"""An ASGI app that passes each request to one upstream, and its response back."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from urllib.parse import unquote

import aiohttp
from yarl import URL

from wordpace.asgi.protocol import Headers, Receive, Scope, Send, body_message, header

logger = logging.getLogger("wordpace")

_HOP_BY_HOP = {
    *(b"connection", b"keep-alive", b"te", b"trailer", b"transfer-encoding", b"upgrade"),
    *(b"proxy-authenticate", b"proxy-authorization", b"proxy-connection"),
}
_SET_BY_US = {b"host", b"expect", b"accept-encoding"}
_MAX_HEADER = 64 * 1024


def checked_upstream(url: str) -> URL:
    upstream = URL(url)
    if upstream.scheme not in ("http", "https") or not upstream.host:
        raise ValueError("the upstream must be a URL that starts with http:// or https://")
    if upstream.user or upstream.password or upstream.query_string or upstream.fragment:
        raise ValueError(
            "the upstream may have no credentials, query or fragment; clients send their own keys"
        )
    return upstream


class Forwarder:
    _session: aiohttp.ClientSession

    def __init__(self, upstream: str, *, connect_timeout: float, read_timeout: float) -> None:
        self._upstream = checked_upstream(upstream)
        self._timeout = aiohttp.ClientTimeout(connect=connect_timeout, sock_read=read_timeout)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
            return
        upload: asyncio.Queue[bytes | None] = asyncio.Queue(maxsize=1)
        forwarding = asyncio.create_task(self._forward(scope, upload, send))
        listening = asyncio.create_task(_listen(receive, upload))
        try:
            await asyncio.wait([forwarding, listening], return_when=asyncio.FIRST_COMPLETED)
        finally:
            forwarding.cancel()
            listening.cancel()
            await asyncio.wait([forwarding, listening])
        if not forwarding.cancelled():
            forwarding.result()

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),  # one client's cookies are not another's
            skip_auto_headers=("Accept", "Content-Type", "User-Agent"),
            auto_decompress=False,
            timeout=self._timeout,
            max_field_size=_MAX_HEADER,
        ) as self._session:
            await send({"type": "lifespan.startup.complete"})
            await receive()
        await send({"type": "lifespan.shutdown.complete"})

    async def _forward(self, scope: Scope, upload: asyncio.Queue[bytes | None], send: Send) -> None:
        path = scope["raw_path"].decode("latin-1")
        if not path.startswith("/") or ".." in unquote(path).replace("\\", "/").split("/"):
            await _refuse(send, 400, "bad_path", 'the path must start with "/" and have no ".." in it')
            return
        url = URL.build(
            scheme=self._upstream.scheme,
            authority=self._upstream.raw_authority,
            path=self._upstream.raw_path.rstrip("/") + path,
            query_string=scope["query_string"].decode("latin-1"),
            encoded=True,
        )
        passed = [pair for pair in _end_to_end(scope["headers"]) if pair[0] not in _SET_BY_US]
        headers = [(name.decode(), value.decode(errors="replace")) for name, value in passed]
        headers.append(("accept-encoding", "identity"))  # a compressed stream could not be smoothed
        has_body = any(name in (b"content-length", b"transfer-encoding") for name, _ in scope["headers"])
        data = _drain(upload) if has_body else None
        # An error's own text may hold the URL, and so a key. Only its type is reported.
        try:
            response = await self._session.request(
                scope["method"], url, headers=headers, data=data, allow_redirects=False
            )
        except TimeoutError:
            await _refuse(send, 504, "upstream_timeout", "the upstream did not answer in time")
            return
        except (aiohttp.ClientError, ValueError) as error:
            problem = f"the upstream is unreachable or gave no valid answer ({type(error).__name__})"
            await _refuse(send, 502, "upstream_unreachable", problem)
            return
        async with response:
            await _relay(response, send)


async def _relay(response: aiohttp.ClientResponse, send: Send) -> None:
    start = {"status": response.status, "headers": _end_to_end(response.raw_headers)}
    await send({"type": "http.response.start", **start})
    try:
        async for data in response.content.iter_any():
            await send(body_message(data))
    except (aiohttp.ClientError, TimeoutError) as error:
        # With the body left unfinished, the server breaks the client's connection too.
        logger.warning("The upstream broke off its response (%s)", type(error).__name__)
    else:
        await send(body_message(b"", more=False))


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
    return [(name.lower(), value) for name, value in headers if name.lower() not in dropped]


async def _refuse(send: Send, status: int, kind: str, problem: str) -> None:
    logger.warning("Answered %d: %s", status, problem)
    body = json.dumps({"error": {"type": kind, "message": f"wordpace proxy: {problem}"}}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send(body_message(body, more=False))
