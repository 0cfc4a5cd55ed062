"""One request to the upstream, through aiohttp.

Each request has a connection of its own, since one that has been idle may be closing. And a proxy needs
three things that an ordinary client does not:

- Header bytes arrive as they were sent (`_HeadInLatin1`).
- No request is ever sent twice (`Exchange._send_once`).
- What came before a failure is still delivered (`Exchange.read`).
"""

import asyncio
import re
import selectors
import ssl
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import cache
from typing import Any, NamedTuple

import aiohttp
from aiohttp.connector import Connection
from yarl import URL

from wordpace.asgi.protocol import Headers, header

# These are far above aiohttp's own limits, which would refuse a response that its client accepts.
_MOST_HEADERS = 1000
_LONGEST_HEADER = 256 * 1024

# What RFC 9110 forbids in a header's value, and what it allows as a name:
_CONTROL = re.compile(rb"[\0-\x08\n-\x1f\x7f]")
_TOKEN = re.compile(rb"[-!#$%&'*+.^_`|~0-9A-Za-z]+")


class BadAnswerError(Exception):
    """The upstream's response is not HTTP that can be passed on, or it broke off."""


FAILURES = (OSError, BadAnswerError, aiohttp.ClientError, aiohttp.http.HttpProcessingError)


class Head(NamedTuple):
    """What a response has before its body."""

    status: int
    headers: Headers


def checked_upstream(url: str) -> URL:
    is_http = url.lower().startswith(("http://", "https://"))
    if not is_http or not URL(url).host:
        raise ValueError("the upstream must be a URL that starts with http:// or https://")
    parsed = URL(url)
    if parsed.user or parsed.password or parsed.query_string or parsed.fragment:
        raise ValueError(
            "the upstream may have no credentials, query or fragment; clients send their own keys"
        )
    return parsed


class Exchange:
    """Sends one request and reads its response. It raises `FAILURES`, of which `TimeoutError` is one."""

    def __init__(self, *, connect_timeout: float, read_timeout: float) -> None:
        self._timeouts = aiohttp.ClientTimeout(connect=connect_timeout)
        self._read_timeout = read_timeout
        self._request: Any = None  # a `_Request`, once aiohttp has made it
        self._deadline: asyncio.Timeout | None = None  # for the response's head, until that has come

    @asynccontextmanager
    async def request(
        self, method: str, url: URL, headers: Headers, body: AsyncIterator[bytes] | None
    ) -> AsyncIterator[Head]:
        """Send the request, and give the response's head. Leaving the block drops the connection."""
        as_text = [(name.decode("latin-1"), value.decode("latin-1")) for name, value in headers]
        data = self._upload(body) if body else None
        async with self._new_session() as session:
            try:
                self._deadline = asyncio.timeout(self._read_timeout)
                async with self._deadline:
                    self._response = await session.request(
                        method, url, headers=as_text, data=data, allow_redirects=False
                    )
                self._deadline = None
                async with self._response:
                    closed = self._request.protocol.closed  # a future, or None if it has closed already
                    if closed:
                        closed.add_done_callback(self._end_reading)
                    yield _checked_head(self._response)
            finally:
                if self._request and self._request.transport:
                    self._request.transport.abort()  # closing would wait for an upload that no one reads

    async def read(self) -> bytes:
        """Return as much of the body as has arrived, or no bytes at its end."""
        content = self._response.content
        error = content.exception()
        if error:  # aiohttp would raise it ahead of the bytes that it still has
            content.set_exception(None)  # type: ignore[arg-type]
            data = content.read_nowait()
            content.set_exception(error)
            return data or await content.readany()
        async with asyncio.timeout(self._read_timeout):
            return await content.readany()

    async def rest(self, seconds: float) -> None:
        """Let what arrives gather for a while: in the socket if it can, where it wakes no one."""
        transport = self._request.transport
        pauses = _may_pause(transport)
        if pauses:
            transport.pause_reading()
        await asyncio.sleep(seconds)
        if pauses and not transport.is_closing():
            transport.resume_reading()

    def _new_session(self) -> aiohttp.ClientSession:
        """Return a session that adds nothing to a request, and changes nothing in its response."""
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(force_close=True, ssl=_tls_context()),
            request_class=_Request,
            middlewares=[self._send_once],
            timeout=self._timeouts,
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=["accept", "user-agent", "content-type"],
            auto_decompress=False,
            max_headers=_MOST_HEADERS,
            max_field_size=_LONGEST_HEADER,
        )

    def _end_reading(self, closed: asyncio.Future[None]) -> None:
        """Make `read` fail. If a body turns to nonsense, aiohttp hangs up but leaves its reader waiting."""
        cause = None if closed.cancelled() else closed.exception()
        content = self._response.content
        if not content.is_eof() and not content.exception():
            content.set_exception(BadAnswerError(cause))

    async def _upload(self, body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        """Yield the request's body, but let a response that comes meanwhile be read first."""
        async for data in body:
            if self._deadline:  # an upstream that is still listening is not silent
                self._deadline.reschedule(asyncio.get_running_loop().time() + self._read_timeout)
            # It may have refused the upload and hung up. A write would then fail, and lose that answer.
            while self._deadline and _has_input(self._request.transport):
                await asyncio.sleep(0)
            yield data

    async def _send_once(self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> Any:
        """Send the request, and turn the errors after which aiohttp would send it again into others."""
        self._request = request
        try:
            return await send(request)
        except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
            raise BadAnswerError from error


class _Request(aiohttp.ClientRequest):
    """A request that keeps its connection's protocol and transport, for `Exchange` to use."""

    protocol: Any = None
    transport: Any = None

    async def send(self, conn: Connection) -> aiohttp.ClientResponse:
        self.protocol = conn.protocol
        self.transport = self.protocol.transport
        self.protocol.transport = _HeadInLatin1(self.protocol)
        return await super().send(conn)


class _HeadInLatin1:
    """Stands in for the transport until the first write, whose head aiohttp has put in UTF-8."""

    def __init__(self, protocol: Any) -> None:
        self._protocol = protocol
        self._transport = protocol.transport

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        self._protocol.transport = self._transport
        head, gap, body = bytes(data).partition(b"\r\n\r\n")
        self._transport.write(head.decode().encode("latin-1") + gap + body)

    def writelines(self, parts: Iterable[bytes]) -> None:
        self.write(b"".join(parts))


def _checked_head(response: aiohttp.ClientResponse) -> Head:
    """Return the head if the proxy's server can send it on. aiohttp accepts more than that."""
    headers = [(name, value.strip()) for name, value in response.raw_headers]
    is_coded = header(headers, b"transfer-encoding") not in (b"", b"chunked", b"identity")
    is_clean = all(_TOKEN.fullmatch(name) and not _CONTROL.search(value) for name, value in headers)
    has_final_status = 200 <= response.status <= 599
    if is_coded or not is_clean or not has_final_status:
        raise BadAnswerError
    return Head(response.status, headers)


def _may_pause(transport: asyncio.Transport) -> bool:
    if transport.is_closing():
        return False
    # uvloop's TLS drops what it has not delivered if the connection closes during a pause.
    if transport.get_extra_info("sslcontext"):
        return False
    return transport.is_reading()  # or else aiohttp has paused it, and will resume it itself


def _has_input(transport: asyncio.Transport) -> bool:
    """Return whether the socket has bytes that the event loop has not read yet."""
    if transport.is_closing():
        return False
    with selectors.DefaultSelector() as selector:
        selector.register(transport.get_extra_info("socket"), selectors.EVENT_READ)
        return bool(selector.select(0))


@cache
def _tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()
