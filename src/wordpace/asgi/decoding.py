"""Undoing a body's compression and its Unicode encoding, so that filters can read it.

Both work as the bytes arrive, and give them out in pieces of a bounded size. So a stream keeps streaming,
and a small body that unpacks to a huge one fills no memory.
"""

import codecs
import json
import zlib
from collections.abc import Iterator

from wordpace.asgi.protocol import Scope, header
from wordpace.errors import UnreadableError

_COMPRESSIONS = (b"gzip", b"x-gzip", b"deflate")
_PIECE = 64 * 1024  # bytes
_WITH_A_HEADER, _WITHOUT_A_HEADER = 47, -15  # zlib's `wbits`
SENDING_FILES = ("http.response.pathsend", "http.response.zerocopysend")


def ask_for_readable_bodies(scope: Scope) -> None:
    """Change the request, so that the app sees no offer of a body that wordpace could not read."""
    headers = scope.get("headers", ())
    if offer := header(headers, b"accept-encoding"):
        encodings = [each.strip() for each in offer.split(b",")]
        readable = [each for each in encodings if each.partition(b";")[0].strip() in _COMPRESSIONS]
        others = [pair for pair in headers if pair[0].lower() != b"accept-encoding"]
        scope["headers"] = [*others, (b"accept-encoding", b", ".join(readable) or b"identity")]
    if extensions := scope.get("extensions"):
        # A file that the server sends by itself never comes through the middleware.
        scope["extensions"] = {name: each for name, each in extensions.items() if name not in SENDING_FILES}


class Decompressor:
    """Reads a body that has the given `Content-Encoding`, which may be none."""

    def __init__(self, encoding: bytes) -> None:
        self._is_compressed = encoding not in (b"", b"identity")
        if self._is_compressed and encoding not in _COMPRESSIONS:
            raise UnreadableError("it is compressed with an encoding other than gzip or deflate")
        self._member: zlib._Decompress | None = None  # a gzip body may have several, one after another
        self._unread = b""

    def feed(self, data: bytes) -> Iterator[bytes]:
        for start in range(0, len(data), _PIECE):
            piece = data[start : start + _PIECE]
            if self._is_compressed:
                yield from self._unpacked(piece)
            else:
                yield piece

    def end(self) -> None:
        if self._member or self._unread:
            raise UnreadableError("its compressed data is cut off")

    def _unpacked(self, data: bytes) -> Iterator[bytes]:
        self._unread += data
        while self._member or len(self._unread) >= 2:
            member = self._member or zlib.decompressobj(_window_for(self._unread))
            try:
                piece = member.decompress(self._unread, _PIECE)
            except zlib.error:
                raise UnreadableError("its compressed data is corrupt") from None
            if member.eof:
                self._member, self._unread = None, member.unused_data
            else:
                self._member, self._unread = member, member.unconsumed_tail
            if piece:
                yield piece
            elif not member.eof:
                return


def _window_for(start: bytes) -> int:
    """Tell by its first two bytes whether compressed data has a header. Some servers' deflate has none."""
    is_gzip = start.startswith(b"\x1f\x8b")
    is_zlib = start[0] & 0x0F == zlib.DEFLATED and int.from_bytes(start[:2]) % 31 == 0
    return _WITH_A_HEADER if is_gzip or is_zlib else _WITHOUT_A_HEADER


class Transcoder:
    """Gives UTF-8 with no byte order mark, for a body in any of the encodings that JSON may have."""

    def __init__(self) -> None:
        self._start = b""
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
            data, self._start = self._start, b""
        return self._decoder.decode(data, is_last).encode("utf-8", self._errors)


def _shows_its_encoding(start: bytes) -> bool:
    """Say whether enough bytes have come. Two are enough in ASCII, so a short keep-alive does not wait."""
    return len(start) >= 4 or (len(start) >= 2 and start.isascii() and b"\0" not in start)
