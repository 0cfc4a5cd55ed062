"""The codecs for a body that is just text. Each of the app's writes is one event."""

import codecs
import re

from wordpace.asgi.codecs.base import Codec, Event, Frame
from wordpace.errors import UnreadableError

_CHARSET = re.compile(rb'charset="?([^";\s]+)')


def charsets_in(content_type: bytes) -> list[bytes]:
    """Return every charset that a `Content-Type` names."""
    return _CHARSET.findall(content_type)


class PlainText(Codec):
    """Reads UTF-8. Bytes that are not UTF-8 come out as they went in."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")

    def feed(self, data: bytes) -> list[Event]:
        text = self._decoder.decode(data)
        return [Event(b"", text)] if text else []

    def is_waiting(self) -> bool:
        return bool(self._half_character())

    def give_up(self) -> list[Event]:
        raw = self._half_character()
        self._decoder.reset()
        return [Event(raw, is_fragment=True)] if raw else []

    def encode(self, data: str, frame: Frame, lines: bytes) -> bytes:
        return data.encode("utf-8", "surrogateescape")

    def _half_character(self) -> bytes:
        undecoded, _ = self._decoder.getstate()
        return undecoded


class FilteredText(Codec):
    """Reads any charset, for a filter. Half a character waits for its other half, however long that takes."""

    reads_all = True

    def __init__(self, content_type: bytes) -> None:
        charsets = charsets_in(content_type)
        charset = charsets[0].decode("latin-1") if charsets else "utf-8"
        try:
            "a".encode(charset)  # unlike `codecs.lookup`, this rejects what is not for text, such as "zlib"
        except (LookupError, ValueError):
            raise UnreadableError("its charset is unknown") from None
        is_utf8 = codecs.lookup(charset).name == "utf-8"
        errors = "surrogateescape" if is_utf8 else "replace"
        self._decoder = codecs.getincrementaldecoder(charset)(errors)
        self._encoder = codecs.getincrementalencoder(charset)(errors)

    def feed(self, data: bytes) -> list[Event]:
        return self._decoded(data, is_last=False)

    def is_waiting(self) -> bool:
        return False

    def give_up(self) -> list[Event]:
        return self._decoded(b"", is_last=True)

    def encode(self, data: str, frame: Frame, lines: bytes) -> bytes:
        return self._encoder.encode(data)

    def _decoded(self, data: bytes, *, is_last: bool) -> list[Event]:
        try:
            text = self._decoder.decode(data, is_last)
        except UnicodeError:
            raise UnreadableError("its text is not in the charset that it names") from None
        if "\0" in text:  # as UTF-16 has between its letters, where no filter would find a word
            raise UnreadableError("it is not text in the charset that it names")
        return [Event(b"", text)] if text else []
