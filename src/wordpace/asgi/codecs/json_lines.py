"""One JSON value on each line."""

import re

from wordpace.asgi.codecs.framed import Framed
from wordpace.asgi.events import Event, Origin
from wordpace.asgi.jsontext import dump_json, parse_json


class JsonLines(Framed):
    _aside = re.compile(rb"(?:\r?\n)++")
    _event_end = re.compile(rb"\n")
    _beginnings = (b"{", b"[", b'"', b"\r")

    def end(self) -> list[Event]:
        # The last line needs no line break.
        return [self._parse(self._take(len(self._buffer)))] if self._buffer else []

    def encode(self, event: Event) -> bytes:
        return dump_json(event.data) + event.origin.newline if event.is_recut else event.origin.raw

    def _parse(self, raw: bytes) -> Event:
        data = parse_json(raw)
        if isinstance(data, str) and not (data and self._plain_text):
            data = None
        return Event(Origin(raw, data, b"\r\n" if raw.endswith(b"\r\n") else b"\n"), data)
