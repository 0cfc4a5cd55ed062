"""A body's bytes as events, and back. No maintained parser keeps comments and the exact bytes."""

import re
from abc import ABC, abstractmethod
from codecs import BOM_UTF8
from collections.abc import Iterator

from wordpace.asgi.events import Event, Origin, dump_json, parse_json

MAX_EVENT = 16 * 1024 * 1024
"""A larger event is passed on unparsed."""


class Codec(ABC):
    _aside: re.Pattern[bytes]
    _event_end: re.Pattern[bytes]

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._scanned = 0
        self._at_start = True
        self._oversized = False  # in the middle of such an event
        self._after_cr = False  # an LF that comes now belongs to the last event

    def feed(self, data: bytes) -> Iterator[Event]:
        buffer = self._buffer
        buffer += data[1:] if self._after_cr and data.startswith(b"\n") else data
        self._after_cr = self._after_cr and not data
        if self._at_start:
            if len(buffer) < len(BOM_UTF8) and BOM_UTF8.startswith(buffer):
                return
            self._at_start = False
            if buffer.startswith(BOM_UTF8):
                yield Event(Origin(self._take(len(BOM_UTF8)), is_aside=True))
        while buffer and (event := self._next_event()):
            yield event

    def end(self) -> Iterator[Event]:
        if self._buffer:
            yield Event(Origin(self._take(len(self._buffer)), is_fragment=True))

    @abstractmethod
    def encode(self, event: Event) -> bytes: ...

    @abstractmethod
    def _parse(self, raw: bytes) -> Event: ...

    def _next_event(self) -> Event | None:
        buffer = self._buffer
        if not self._oversized and (size := self._aside_size()):
            return Event(Origin(self._take(size), is_aside=True))
        if end := self._event_end.search(buffer, self._scanned):
            raw, was_oversized, self._oversized = self._take(end.end()), self._oversized, False
            if not buffer and raw.endswith(b"\r"):
                # The event is complete, so the LF of a CRLF is not waited for.
                raw, self._after_cr = raw + b"\n" if raw.endswith(b"\r\n\r") else raw, True
            too_large = was_oversized or len(raw) > MAX_EVENT
            return Event(Origin(raw, is_fragment=True)) if too_large else self._parse(raw)
        if len(buffer) > (2 if self._oversized else MAX_EVENT):
            self._oversized = True
            return Event(Origin(self._take(len(buffer) - 2), is_fragment=True))  # the rest may begin its end
        self._scanned = len(buffer) - 1
        return None

    def _aside_size(self) -> int:
        # A comment has no end until a line break comes, so a long one is not scanned again before that.
        if self._scanned and not _LINE_BREAK.search(self._buffer, self._scanned):
            return 0
        return match.end() if (match := self._aside.match(self._buffer)) else 0

    def _take(self, size: int) -> bytes:
        taken = bytes(self._buffer[:size])
        del self._buffer[:size]
        self._scanned = 0
        return taken


_LINE_BREAK = re.compile(rb"[\r\n]")


class JsonLines(Codec):
    _aside = re.compile(rb"(?:\r?\n)++")
    _event_end = re.compile(rb"\n")

    def end(self) -> Iterator[Event]:
        if self._buffer and not self._oversized:  # the last line needs no line break
            yield self._parse(self._take(len(self._buffer)))
        yield from super().end()

    def encode(self, event: Event) -> bytes:
        return dump_json(event.data) + event.origin.newline if event.is_recut else event.origin.raw

    def _parse(self, raw: bytes) -> Event:
        data = parse_json(raw)
        return Event(Origin(raw, data, b"\r\n" if raw.endswith(b"\r\n") else b"\n"), data)


class EventStream(Codec):
    """Server-sent events, by the WHATWG's rules."""

    _aside = re.compile(rb"(?:(?::[^\r\n]*+)?[\r\n])++")
    _event_end = re.compile(rb"\n\n|[\r\n]\r\n?")

    def encode(self, event: Event) -> bytes:
        origin = event.origin
        if event.is_recut:
            head = (event.other_lines or b"") + event.event_line + (event.id_line or b"")
            return head + b"data: " + dump_json(event.data) + origin.newline * 2
        if origin.has_id and not event.id_line:
            return b"".join(line for line in origin.raw.splitlines(keepends=True) if _name(line) != b"id")
        return origin.raw

    def _parse(self, raw: bytes) -> Event:
        newline = b"\r\n" if raw.endswith(b"\r\n") else raw[-1:]
        event, data, others = Event(Origin(raw, newline=newline)), [], []
        for line in raw.splitlines()[:-1]:
            name, _, value = line.partition(b":")
            if name == b"data":
                data.append(value)
            elif name == b"event":
                event.event_line = line + newline
            elif name == b"id" and b"\0" not in value:
                event.id_line, event.origin.has_id = line + newline, True
            else:
                others.append(line + newline)
        event.other_lines = b"".join(others) or None
        event.data = event.origin.data = parse_json(b"\n".join(data))
        event.origin.is_aside = not (data or event.id_line or event.event_line)  # such as a lone `retry`
        return event


def _name(line: bytes) -> bytes:
    return line.rstrip(b"\r\n").partition(b":")[0]


CODECS: dict[bytes, type[Codec]] = {b"text/event-stream": EventStream, b"application/x-ndjson": JsonLines}
