"""Cutting a body into events, for the formats that mark where each one ends.

An event is held until its end comes. One that is too large, takes too long or does not begin as an event
should is passed on in fragments, as its bytes arrive. So a body that is in some other format keeps streaming.
With `reads_all`, an event waits for its end however it begins, and one that is too large is an error.

The buffer always starts at the first byte that has not been given out. The search for an event's end goes on
from where it stopped, so a long event that comes in many writes takes linear time.
"""

import re
from abc import abstractmethod
from codecs import BOM_UTF8

from wordpace.asgi.codecs.base import Codec, Event
from wordpace.errors import UnreadableError

MAX_EVENT = 16 * 1024 * 1024
"""The most bytes of one event that are held. That leaves room for an image in base64."""

_LINE_BREAK = re.compile(rb"[\r\n]")


class Framed(Codec):
    """Finds where events end. A subclass describes its format in four attributes, and parses each event."""

    _aside: re.Pattern[bytes]
    """Matches what may come between events."""
    _event_end: re.Pattern[bytes]
    """Matches the end of an event. Its first two bytes must be a match by themselves, if it has more."""
    _beginnings: tuple[bytes, ...]
    """An event begins with one of these."""
    _ending: bytes
    """The usual end of an event."""

    def __init__(self, plain_text: bool) -> None:
        self.plain_text = plain_text
        self._buffer = bytearray()
        self._scanned = 0  # the end of the buffer's first event does not begin before this
        self._at_start = True  # of the body, where a byte order mark may be
        self._last_passed = b""  # the last byte of an event that is being passed on in fragments
        self._after_cr = False  # an LF that comes now belongs to the last event

    @abstractmethod
    def _parse(self, raw: bytes) -> Event:
        """Return the event that these bytes are."""

    def feed(self, data: bytes) -> list[Event]:
        if self._after_cr and data:
            self._after_cr = False
            data = data.removeprefix(b"\n")
        buffer = self._buffer
        buffer += data

        events = []
        if self._at_start:
            if len(buffer) < len(BOM_UTF8) and BOM_UTF8.startswith(buffer):
                return []
            self._at_start = False
            if buffer.startswith(BOM_UTF8):
                events.append(Event(self._take(len(BOM_UTF8)), is_aside=True))
        if self._last_passed and buffer:
            events.append(self._next_fragment())
        while buffer:
            event = self._next_event()
            if event is None:
                break
            events.append(event)
        if buffer and not self._is_worth_waiting():
            events += self.give_up()
        return events

    def is_waiting(self) -> bool:
        return bool(self._buffer) and not self.reads_all

    def give_up(self) -> list[Event]:
        if not self._buffer:
            return []
        event = self._unread(self._take_all())
        self._last_passed = event.raw[-1:]
        self._at_start = False
        return [event]

    def resume_after(self, last_bytes: bytes) -> bool:
        ends_an_event = last_bytes.replace(b"\r\n", b"\n").endswith(self._ending)
        if last_bytes and not ends_an_event:
            return False
        self._last_passed = b""
        self._after_cr = False
        return True

    def end(self) -> list[Event]:
        if not self.reads_all or not self._buffer:
            return self.give_up()
        # The last event lacks its end, but a lenient client would show it.
        unended = self._take_all().rstrip(b"\r\n")
        return [self._parse(unended + self._ending)]

    def _next_event(self) -> Event | None:
        """Take the buffer's first event or aside, or return None if its end has not come."""
        buffer = self._buffer
        # A comment has no end until a line break comes, so a long one is not scanned again before that.
        if not self._scanned or _LINE_BREAK.search(buffer, self._scanned):
            aside = self._aside.match(buffer)
            if aside:
                return Event(self._take(aside.end()), is_aside=True)

        end = self._event_end.search(buffer, self._scanned)
        if not end:
            self._scanned = len(buffer) - 1  # the last byte may be the first of the end
            return None
        raw = self._take(end.end())
        if not buffer and raw.endswith(b"\r"):
            # The event is complete, so the LF of a CRLF is not waited for. It is added now and skipped later.
            self._after_cr = True
            if raw.endswith(b"\r\n\r"):
                raw += b"\n"
        if len(raw) > MAX_EVENT:
            return self._unread(raw)
        return self._parse(raw)

    def _next_fragment(self) -> Event:
        """Take as much as has come of the event that is being passed on in fragments."""
        end = self._event_end.search(self._last_passed + self._buffer)
        if end:
            raw = self._take(end.end() - len(self._last_passed))
            self._last_passed = b""
        else:
            raw = self._take_all()
            self._last_passed = raw[-1:]
        return Event(raw, is_fragment=True)

    def _is_worth_waiting(self) -> bool:
        """Return whether the buffer may yet become an event that can be parsed."""
        buffer = self._buffer
        if len(buffer) > MAX_EVENT:
            return False
        if self.reads_all:
            return True
        return any(beginning.startswith(buffer[: len(beginning)]) for beginning in self._beginnings)

    def _unread(self, raw: bytes) -> Event:
        """Return the event for bytes that will not be parsed."""
        if self.reads_all:  # only its size makes such a codec give an event up
            return Event(b"", UnreadableError(f"it has an event of more than {MAX_EVENT >> 20} MiB"))
        return Event(raw, is_fragment=True)

    def _take_all(self) -> bytes:
        return self._take(len(self._buffer))

    def _take(self, size: int) -> bytes:
        taken = bytes(self._buffer[:size])
        del self._buffer[:size]
        self._scanned = 0
        return taken
