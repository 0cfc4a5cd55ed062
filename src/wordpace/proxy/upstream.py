"""One request to the upstream, on a connection of its own. httptools parses the answer.

HTTP client libraries do not fit. Their pools send requests on idle connections that the upstream may be
closing, they re-encode header bytes, and they spend more on each chunk than smoothing it does.
"""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import cast
from urllib.parse import quote, urlsplit

import httptools

from wordpace.asgi.protocol import Headers, header

_MAX_HEAD = 1024 * 1024
_READ_SIZE = 64 * 1024


class BadAnswerError(Exception):
    """The upstream's answer is not HTTP, or it broke off."""


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    is_secure: bool
    authority: bytes
    path: bytes


def checked_upstream(url: str) -> Address:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("the upstream must be a URL that starts with http:// or https://")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError(
            "the upstream may have no credentials, query or fragment; clients send their own keys"
        )
    is_secure = parts.scheme == "https"
    usual_port = 443 if is_secure else 80
    authority = parts.netloc.removesuffix(f":{usual_port}").encode("idna")
    path = quote(parts.path.rstrip("/"), safe="/%:@!$&'()*+,;=").encode()
    return Address(parts.hostname, parts.port or usual_port, is_secure, authority, path)


async def connect(address: Address, *, connect_timeout: float, read_timeout: float) -> "Exchange":
    loop, reader, tls = asyncio.get_running_loop(), _Reader(), _tls_context() if address.is_secure else None
    async with asyncio.timeout(connect_timeout):
        transport, protocol = await loop.create_connection(
            lambda: asyncio.StreamReaderProtocol(reader), address.host, address.port, ssl=tls
        )
    return Exchange(reader, asyncio.StreamWriter(transport, protocol, reader, loop), read_timeout)


@cache
def _tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


class _Reader(asyncio.StreamReader):
    """Its base class drops the bytes that it still has when the connection fails."""

    has_failed = False

    def set_exception(self, exc: BaseException) -> None:
        self.has_failed = True
        self.feed_eof()


class Exchange:
    """A request and its answer. Reading raises `TimeoutError` or `BadAnswerError`."""

    def __init__(self, reader: _Reader, writer: asyncio.StreamWriter, timeout: float) -> None:
        self._reader, self._writer, self._timeout = reader, writer, timeout
        self._transport = cast(asyncio.Transport, writer.transport)
        self._answer = _Answer()
        self._deadline: asyncio.Timeout | None = None  # of the read in progress

    async def send(self, line: bytes, headers: Headers, body: AsyncIterator[bytes] | None) -> None:
        is_chunked = body is not None and not header(headers, b"content-length")
        lines = [line, *map(b": ".join, headers), *[b"transfer-encoding: chunked"] * is_chunked]
        self._writer.write(b"\r\n".join([*lines, b"", b""]))
        if body is None:
            return
        with suppress(OSError, RuntimeError):  # it may answer and hang up first, which reading will tell
            async for data in body:
                self._writer.write(b"%x\r\n%s\r\n" % (len(data), data) if is_chunked else data)
                await self._writer.drain()
                if self._deadline:  # an upstream that is still listening is not silent
                    self._deadline.reschedule(asyncio.get_running_loop().time() + self._timeout)
            if is_chunked:
                self._writer.write(b"0\r\n\r\n")

    async def read_head(self) -> tuple[int, list[tuple[bytes, bytes]]]:
        size = 0
        while not self._answer.status:
            if size > _MAX_HEAD:
                raise BadAnswerError
            size += await self._receive()
        return self._answer.status, self._answer.headers

    async def read(self) -> bytes:
        """As much of the body as has arrived. It is empty at the end."""
        answer = self._answer
        while not answer.parts and not answer.is_complete:
            await self._receive()
        data = b"".join(answer.parts)
        answer.parts.clear()
        return data

    async def rest(self, seconds: float) -> None:
        """Let what arrives gather for a while: in the socket if it can, where it wakes no one."""
        transport = self._transport
        # uvloop's TLS drops what it has not delivered if the connection closes during a pause.
        pauses = (
            not (transport.is_closing() or transport.get_extra_info("sslcontext")) and transport.is_reading()
        )
        if pauses:
            transport.pause_reading()
        await asyncio.sleep(seconds)
        if pauses and not transport.is_closing():
            transport.resume_reading()

    def close(self) -> None:
        self._transport.abort()

    async def _receive(self) -> int:
        if self._answer.is_broken:
            raise BadAnswerError
        try:
            async with asyncio.timeout(self._timeout) as self._deadline:
                data = await self._reader.read(_READ_SIZE)
        finally:
            self._deadline = None
        if not data and self._reader.has_failed:
            raise BadAnswerError
        self._answer.feed(data)
        return len(data)


class _Answer:
    """Collects what the parser finds."""

    def __init__(self) -> None:
        self.status = 0
        self.headers: list[tuple[bytes, bytes]] = []
        self.parts: list[bytes] = []
        self.is_complete = self.is_broken = False
        self.on_body = self.parts.append
        self._parser = httptools.HttpResponseParser(self)
        # Home-made servers need these. They are safe here, since the answer is framed anew for the client.
        self._parser.set_dangerous_leniencies(
            lenient_headers=True, lenient_optional_cr_before_lf=True, lenient_spaces_after_chunk_size=True
        )

    def feed(self, data: bytes) -> None:
        """Empty data is the end of the connection."""
        if not data:
            is_framed = header(self.headers, b"content-length") or b"chunked" in header(
                self.headers, b"transfer-encoding"
            )
            self.is_complete = bool(self.status) and not is_framed
            self.is_broken = not self.is_complete
            return
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            self.is_broken = True

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:  # or it is a trailer
            self.headers.append((name, value.strip()))

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) >= 200:
            self.status = status
        else:  # such as 103 Early Hints; the real answer follows
            self.headers = []

    def on_message_complete(self) -> None:
        self.is_complete = bool(self.status)
