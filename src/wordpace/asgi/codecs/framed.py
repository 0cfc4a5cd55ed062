"""Cutting a body into events, for the formats that mark where each one ends.

An event is held until its end comes. One that is too large, takes too long or does not begin as an event
should is passed on in fragments, as its bytes arrive. So a body that is in some other format keeps streaming.
With `reads_all`, an event waits for its end however it begins, and one that is too large is an error.
"""

import re
from abc import abstractmethod
from codecs import BOM_UTF8

from wordpace.asgi.codecs.base import Codec, Event
from wordpace.asgi.jsontext import parse_json
from wordpace.errors import UnreadableError

MAX_EVENT = 16 * 1024 * 1024
"""A larger event is passed on unparsed."""

_LINE_BREAK = re.compile(rb"[\r\n]")


class Framed(Codec):
    _aside: re.Pattern[bytes]
    """What may come between events."""
    _event_end: re.Pattern[bytes]
    """At most its first byte may have come before the rest is looked for."""
    _beginnings: tuple[bytes, ...]
    _ending: bytes
    _parse_json = staticmethod(parse_json)

    def __init__(self, plain_text: bool) -> None:
        self.plain_text = plain_text
        self._buffer = bytearray()
        self._scanned = 0
        self._at_start = True
        self._passed = b""  # the last byte of an event that is being passed on in fragments
        self._after_cr = False  # an LF that comes now belongs to the last event

    @abstractmethod
    def _parse(self, raw: bytes) -> Event: ...

    def feed(self, data: bytes) -> list[Event]:
        buffer, events = self._buffer, []
        buffer += data[1:] if self._after_cr and data.startswith(b"\n") else data
        self._after_cr = self._after_cr and not data
        if self._at_start:
            if len(buffer) < len(BOM_UTF8) and BOM_UTF8.startswith(buffer):
                return []
            self._at_start = False
            if buffer.startswith(BOM_UTF8):
                events.append(Event(self._take(len(BOM_UTF8)), is_aside=True))
        if self._passed and buffer:
            events.append(self._next_fragment())
        while buffer and (event := self._next_event()):
            events.append(event)
        if buffer and (len(buffer) > MAX_EVENT or not (self.reads_all or self._may_begin_an_event())):
            events += self.give_up()
        return events

    def is_waiting(self) -> bool:
        return bool(self._buffer) and not self.reads_all

    def give_up(self) -> list[Event]:
        if not self._buffer:
            return []
        event = self._unread(self._take(len(self._buffer)))
        self._passed, self._at_start = event.raw[-1:], False
        return [event]

    def resume_after(self, last_bytes: bytes) -> bool:
        if last_bytes and not last_bytes.replace(b"\r\n", b"\n").endswith(self._ending):
            return False
        self._passed = b""
        self._after_cr = False
        return True

    def end(self) -> list[Event]:
        if not self.reads_all or not self._buffer:
            return self.give_up()
        # The last event lacks its end.
        return [self._parse(self._take(len(self._buffer)).rstrip(b"\r\n") + self._ending)]

    def _unread(self, raw: bytes) -> Event:
        if self.reads_all:
            return Event(b"", UnreadableError(f"it has an event of more than {MAX_EVENT >> 20} MiB"))
        return Event(raw, is_fragment=True)

    def _next_fragment(self) -> Event:
        end = self._event_end.search(self._passed + self._buffer)
        raw = self._take(end.end() - 1 if end else len(self._buffer))
        self._passed = b"" if end else raw[-1:]
        return Event(raw, is_fragment=True)

    def _next_event(self) -> Event | None:
        buffer = self._buffer
        # A comment has no end until a line break comes, so a long one is not scanned again before that.
        may_be_aside = not self._scanned or _LINE_BREAK.search(buffer, self._scanned)
        if may_be_aside and (aside := self._aside.match(buffer)):
            return Event(self._take(aside.end()), is_aside=True)
        if not (end := self._event_end.search(buffer, self._scanned)):
            self._scanned = len(buffer) - 1
            return None
        raw = self._take(end.end())
        if not buffer and raw.endswith(b"\r"):
            # The event is complete, so the LF of a CRLF is not waited for.
            raw, self._after_cr = raw + b"\n" if raw.endswith(b"\r\n\r") else raw, True
        return self._unread(raw) if len(raw) > MAX_EVENT else self._parse(raw)

    def _may_begin_an_event(self) -> bool:
        return any(each.startswith(self._buffer[: len(each)]) for each in self._beginnings)

    def _take(self, size: int) -> bytes:
        taken = bytes(self._buffer[:size])
        del self._buffer[:size]
        self._scanned = 0
        return taken
