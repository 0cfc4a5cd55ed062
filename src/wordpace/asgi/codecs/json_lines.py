"""One JSON value on each line."""

import re
from typing import Any

from wordpace.asgi.codecs.base import Event, Frame
from wordpace.asgi.codecs.framed import Framed
from wordpace.asgi.jsontext import dump_json


class JsonLines(Framed):
    _aside = re.compile(rb"(?:\r?\n)++")
    _event_end = re.compile(rb"\n")
    _beginnings = (b"{", b"[", b'"', b"\r")
    _ending = b"\n"

    _frame = Frame()  # of the latest whole line

    def end(self) -> list[Event]:
        # The last line needs no line break.
        if self.reads_all or not self._buffer:
            return super().end()
        return [self._parse(self._take(len(self._buffer)))]

    def encode(self, data: Any, frame: Frame, lines: bytes) -> bytes:
        return dump_json(data) + frame.newline

    def _parse(self, raw: bytes) -> Event:
        data = self._parse_json(raw)
        if isinstance(data, str) and not (data and self.plain_text):
            data = None
        if raw.endswith(b"\n"):
            self._frame = Frame(newline=b"\r\n" if raw.endswith(b"\r\n") else b"\n")
        return Event(raw, data, self._frame)
