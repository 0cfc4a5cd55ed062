"""JSON Lines, where each line is an event and has one JSON value."""

import re
from typing import Any

from wordpace.asgi.codecs.base import Event, Frame
from wordpace.asgi.codecs.framed import Framed
from wordpace.asgi.jsontext import dump_json, parse_json

_ENDS_IN_LF = Frame(newline=b"\n")
_ENDS_IN_CRLF = Frame(newline=b"\r\n")


class JsonLines(Framed):
    """The codec for `application/x-ndjson` and its kin. A line that is no JSON passes as it came."""

    _aside = re.compile(rb"(?:\r?\n)++")
    _event_end = re.compile(rb"\n")
    _beginnings = (b"{", b"[", b'"', b"\r")
    _ending = b"\n"
    _parse_json = staticmethod(parse_json)

    def __init__(self, plain_text: bool) -> None:
        super().__init__(plain_text)
        self._frame = _ENDS_IN_LF  # of the latest line that had a line break

    def end(self) -> list[Event]:
        if self.reads_all or not self._buffer:
            return super().end()
        return [self._parse(self._take_all())]  # the last line needs no line break

    def encode(self, data: Any, frame: Frame, lines: bytes) -> bytes:
        return dump_json(data) + frame.newline

    def _parse(self, raw: bytes) -> Event:
        data = self._parse_json(raw)
        if isinstance(data, str):
            is_text = self.plain_text and data != ""
            if not is_text:
                data = None
        if raw.endswith(b"\r\n"):
            self._frame = _ENDS_IN_CRLF
        elif raw.endswith(b"\n"):
            self._frame = _ENDS_IN_LF
        return Event(raw, data, self._frame)
