"""One request to the upstream, through aiohttp.

Each request has a connection of its own, since one that has been idle may be closing. And a proxy needs
three things that an ordinary client does not: header bytes arrive as they were sent, no request is ever
sent twice, and what came before a failure is still delivered. Each has its few lines below.
"""

import asyncio
import re
import selectors
import ssl
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

import aiohttp
from aiohttp.connector import Connection
from yarl import URL

from wordpace.asgi.protocol import Headers, header

_MOST_HEADERS, _LONGEST_HEADER = 1000, 256 * 1024
_CONTROL = re.compile(rb"[\0-\x08\n-\x1f\x7f]")
_TOKEN = re.compile(rb"[-!#$%&'*+.^_`|~0-9A-Za-z]+")


class BadAnswerError(Exception):
    """The upstream's answer is not HTTP that can be passed on, or it broke off."""


FAILURES = OSError, BadAnswerError, aiohttp.ClientError, aiohttp.http.HttpProcessingError


def checked_upstream(url: str) -> URL:
    if not url.lower().startswith(("http://", "https://")) or not (parsed := URL(url)).host:
        raise ValueError("the upstream must be a URL that starts with http:// or https://")
    if parsed.user or parsed.password or parsed.query_string or parsed.fragment:
        raise ValueError(
            "the upstream may have no credentials, query or fragment; clients send their own keys"
        )
    return parsed


class Exchange:
    """A request and its answer. It raises `FAILURES`, of which `TimeoutError` is one."""

    def __init__(self, *, connect_timeout: float, read_timeout: float) -> None:
        self._timeouts = aiohttp.ClientTimeout(connect=connect_timeout)
        self._read_timeout = read_timeout
        self._request: Any = None
        self._deadline: asyncio.Timeout | None = None  # for the answer's head

    @asynccontextmanager
    async def request(
        self, method: str, url: URL, headers: Headers, body: AsyncIterator[bytes] | None
    ) -> AsyncIterator[tuple[int, Headers]]:
        """Gives the answer's status and headers. Leaving the block drops the connection."""
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(force_close=True, ssl=_tls_context()),
            request_class=_Request,
            middlewares=[self._send_once],
            timeout=self._timeouts,
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=["accept", "user-agent", "content-type"],
            auto_decompress=False,
            max_headers=_MOST_HEADERS,
            max_field_size=_LONGEST_HEADER,
        ) as session:
            try:
                async with asyncio.timeout(self._read_timeout) as self._deadline:
                    self._response = await session.request(
                        method,
                        url,
                        headers=[
                            (name.decode("latin-1"), value.decode("latin-1")) for name, value in headers
                        ],
                        data=body and self._upload(body),
                        allow_redirects=False,
                    )
                self._deadline = None
                async with self._response:
                    if closed := self._request.protocol.closed:
                        closed.add_done_callback(self._end_reading)
                    yield _checked_head(self._response)
            finally:
                if self._request and self._request.transport:
                    self._request.transport.abort()  # closing would wait for an upload that no one reads

    async def read(self) -> bytes:
        """As much of the body as has arrived. It is empty at the end."""
        content = self._response.content
        if error := content.exception():  # which aiohttp would raise ahead of what it still has
            content.set_exception(None)  # type: ignore[arg-type]
            data = content.read_nowait()
            content.set_exception(error)
            return data or await content.readany()
        async with asyncio.timeout(self._read_timeout):
            return await content.readany()

    async def rest(self, seconds: float) -> None:
        """Let what arrives gather for a while: in the socket if it can, where it wakes no one."""
        transport = self._request.transport
        # uvloop's TLS drops what it has not delivered if the connection closes during a pause.
        is_plain = not (transport.is_closing() or transport.get_extra_info("sslcontext"))
        if pauses := is_plain and transport.is_reading():
            transport.pause_reading()
        await asyncio.sleep(seconds)
        if pauses and not transport.is_closing():
            transport.resume_reading()

    def _end_reading(self, closed: asyncio.Future[None]) -> None:
        """If a body turns to nonsense, aiohttp hangs up, but would leave its reader waiting."""
        cause = None if closed.cancelled() else closed.exception()
        content = self._response.content
        if not content.is_eof() and not content.exception():
            content.set_exception(BadAnswerError(cause))

    async def _upload(self, body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        async for data in body:
            if self._deadline:  # an upstream that is still listening is not silent
                self._deadline.reschedule(asyncio.get_running_loop().time() + self._read_timeout)
            # It may have refused the upload and hung up. A write would then fail, and lose that answer.
            while self._deadline and _has_input(self._request.transport):
                await asyncio.sleep(0)
            yield data

    async def _send_once(self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> Any:
        self._request = request
        try:
            return await send(request)
        except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:  # which it would retry
            raise BadAnswerError from error


class _Request(aiohttp.ClientRequest):
    protocol: Any = None
    transport: Any = None

    async def send(self, conn: Connection) -> aiohttp.ClientResponse:
        self.protocol = conn.protocol
        self.transport, self.protocol.transport = self.protocol.transport, _HeadInLatin1(self.protocol)
        return await super().send(conn)


class _HeadInLatin1:
    """Stands in for the transport until the first write, whose head aiohttp has put in UTF-8."""

    def __init__(self, protocol: Any) -> None:
        self._protocol, self._transport = protocol, protocol.transport

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        self._protocol.transport = self._transport
        head, gap, body = bytes(data).partition(b"\r\n\r\n")
        self._transport.write(head.decode().encode("latin-1") + gap + body)

    def writelines(self, parts: Iterable[bytes]) -> None:
        self.write(b"".join(parts))


def _checked_head(response: aiohttp.ClientResponse) -> tuple[int, Headers]:
    """aiohttp accepts more than the server can send on."""
    headers = [(name, value.strip()) for name, value in response.raw_headers]
    is_coded = header(headers, b"transfer-encoding") not in (b"", b"chunked", b"identity")
    is_clean = all(_TOKEN.fullmatch(name) and not _CONTROL.search(value) for name, value in headers)
    if is_coded or not is_clean or not 200 <= response.status <= 599:
        raise BadAnswerError
    return response.status, headers


def _has_input(transport: asyncio.Transport) -> bool:
    if transport.is_closing():
        return False
    with selectors.DefaultSelector() as selector:
        selector.register(transport.get_extra_info("socket"), selectors.EVENT_READ)
        return bool(selector.select(0))


@cache
def _tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()
