"""Undoing a body's compression and its Unicode encoding, so that filters can read it.

Both work as the bytes arrive, and give them out in blocks of a bounded size. So a stream keeps streaming,
and a small body that unpacks to a huge one fills no memory.
"""

import codecs
import json
import zlib
from collections.abc import Iterator

from wordpace.asgi.protocol import SENDING_FILES, Scope, header
from wordpace.errors import UnreadableError

UNCOMPRESSED = (b"", b"identity")
"""The values of `Content-Encoding` that mean no compression."""

_COMPRESSIONS = (b"gzip", b"x-gzip", b"deflate")
_BLOCK = 64 * 1024  # the most bytes that are given out at once

# The values of zlib's `wbits`:
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_BARE_DEFLATE = -zlib.MAX_WBITS

_MAGIC_SIZE = 2  # the bytes that show which header compressed data has
_GZIP_MAGIC = b"\x1f\x8b"


def ask_for_readable_bodies(scope: Scope) -> None:
    """Change the request, so that the app sees no offer of a body that wordpace could not read."""
    headers = scope.get("headers", ())
    offer = header(headers, b"accept-encoding")
    if offer:
        others = [(name, value) for name, value in headers if name.lower() != b"accept-encoding"]
        scope["headers"] = [*others, (b"accept-encoding", _narrowed(offer))]
    extensions = scope.get("extensions")
    if extensions:
        # A file that the server sends by itself never comes through the middleware.
        scope["extensions"] = {name: each for name, each in extensions.items() if name not in SENDING_FILES}


def _narrowed(offer: bytes) -> bytes:
    """Return an `Accept-Encoding` with only those of its encodings that can be read."""
    readable = []
    for entry in offer.split(b","):
        encoding, _, _ = entry.partition(b";")
        if encoding.strip() in _COMPRESSIONS:
            readable.append(entry.strip())
    return b", ".join(readable) or b"identity"


class Decompressor:
    """Reads a body that has the given `Content-Encoding`, which may be none."""

    def __init__(self, encoding: bytes) -> None:
        self._is_compressed = encoding not in UNCOMPRESSED
        if self._is_compressed and encoding not in _COMPRESSIONS:
            raise UnreadableError("it is compressed with an encoding other than gzip or deflate")
        self._member: zlib._Decompress | None = None  # a gzip body may have several, one after another
        self._unread = b""

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Yield the content of these bytes, in blocks."""
        for start in range(0, len(data), _BLOCK):
            block = data[start : start + _BLOCK]
            if self._is_compressed:
                yield from self._unpacked(block)
            else:
                yield block

    def end(self) -> None:
        """Raise if the body has ended in the middle of its compressed data."""
        if self._member or self._unread:
            raise UnreadableError("its compressed data is cut off")

    def _unpacked(self, data: bytes) -> Iterator[bytes]:
        self._unread += data
        while self._member or len(self._unread) >= _MAGIC_SIZE:
            member = self._member or zlib.decompressobj(_wbits_for(self._unread))
            try:
                block = member.decompress(self._unread, _BLOCK)
            except zlib.error:
                raise UnreadableError("its compressed data is corrupt") from None
            if member.eof:
                self._member = None
                self._unread = member.unused_data
            else:
                self._member = member
                self._unread = member.unconsumed_tail
            if block:
                yield block
            elif not member.eof:  # it needs more bytes
                return


def _wbits_for(start: bytes) -> int:
    """Tell by its first two bytes whether compressed data has a header. Some servers' deflate has none."""
    if start.startswith(_GZIP_MAGIC):
        return _GZIP_OR_ZLIB
    # By RFC 1950, a zlib header names its method in four bits, and is a multiple of 31.
    method = start[0] & 0x0F
    if method == zlib.DEFLATED and int.from_bytes(start[:_MAGIC_SIZE]) % 31 == 0:
        return _GZIP_OR_ZLIB
    return _BARE_DEFLATE


class Transcoder:
    """Gives UTF-8 with no byte order mark, for a body in any of the encodings that JSON may have."""

    def __init__(self) -> None:
        self._start = b""  # held until it shows the encoding
        self._decoder: codecs.IncrementalDecoder | None = None
        self._errors = "surrogateescape"  # invalid UTF-8 comes out as it went in

    def feed(self, data: bytes, *, is_last: bool = False) -> bytes:
        if not self._decoder:
            self._start += data
            if not (is_last or _shows_its_encoding(self._start)):
                return b""
            encoding = json.detect_encoding(self._start)
            if not encoding.startswith("utf-8"):
                self._errors = "replace"
            self._decoder = codecs.getincrementaldecoder(encoding)(self._errors)
            data = self._start
            self._start = b""
        return self._decoder.decode(data, is_last).encode("utf-8", self._errors)


def _shows_its_encoding(start: bytes) -> bool:
    """Return whether enough bytes have come to tell UTF-8, UTF-16 and UTF-32 apart."""
    if len(start) >= 4:  # one character of UTF-32
        return True
    # Two bytes of ASCII can only be UTF-8, so a short keep-alive does not wait.
    return len(start) >= 2 and start.isascii() and b"\0" not in start
