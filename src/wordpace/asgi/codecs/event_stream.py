"""Server-sent events, by the WHATWG's rules."""

import re
from typing import Any

from wordpace.asgi.codecs.base import Event, Frame
from wordpace.asgi.codecs.framed import Framed
from wordpace.asgi.jsontext import dump_json, parse_json

ASIDE = re.compile(rb"(?:(?::[^\r\n]*+)?[\r\n])++")
"""Comments and blank lines."""

# What a server says among the text: [DONE], [done], <END>, __END__, or "[ERROR] rate limit".
SIGNAL = re.compile(
    r"\s*(\[\w{3,}\]|<[A-Z_]{3,}>)\s*|[A-Z_]{3,}|\[[A-Z_]{3,}\].+|ERROR:.+", re.ASCII | re.DOTALL
)


class EventStream(Framed):
    _aside = ASIDE
    _event_end = re.compile(rb"\n\n|\n\r\n?|\r\r\n?")
    _beginnings = (b"data:", b"event:", b"id:", b"retry:", b":")
    _ending = b"\n\n"

    _frame = Frame()  # of the latest event
    _quotes_text: bool | None = None
    """Whether plain text comes as JSON strings, or bare. The first event decides: a token may be either."""

    _spaces_lead = _spaces_trail = False  # whether any event's text has begun with a space, or ended with one
    _held_spaces = ""
    _omits_space = False
    """Whether bare text has come right after `data:`. A space there may then be text, or may not."""

    def encode(self, data: Any, frame: Frame, lines: bytes) -> bytes:
        head = lines + frame.event_line
        if not isinstance(data, str):
            return head + b"data: " + dump_json(data) + frame.newline * 2
        if not (text := self._with_spaces_as_sent(data)):
            return b""
        events = b""
        while SIGNAL.fullmatch(text):  # the model wrote it, so it must not pass for the server's
            events, text = events + frame.event_line + self._lines(text[:2], frame), text[2:]
        return events + head + self._lines(text, frame)

    def _with_spaces_as_sent(self, piece: str) -> str:
        """If no event ends with a space, the client may well strip its lines. So no piece does either."""
        text = self._held_spaces + piece
        must_lead = self._spaces_lead and not self._spaces_trail and not self._quotes_text
        kept = text.rstrip(" ") if must_lead else text
        self._held_spaces = text[len(kept) :]
        return kept

    def _is_quoted(self, frame: Frame) -> bool:
        return bool(self._quotes_text)

    def _lines(self, text: str, frame: Frame) -> bytes:
        data = dump_json(text) if self._is_quoted(frame) else text.encode(errors="replace")
        return b"".join(b"data: " + line + frame.newline for line in data.split(b"\n")) + frame.newline

    def _parse(self, raw: bytes) -> Event:
        newline = b"\r\n" if raw.endswith(b"\r\n") else raw[-1:]
        data, others, event_line, id_line = [], [], b"", b""
        for line in raw.splitlines()[:-1]:
            name, _, value = line.partition(b":")
            if name == b"data":
                data.append(value.removeprefix(b" "))
            elif name == b"event":
                event_line = line + newline
            elif name == b"id" and b"\0" not in value:
                id_line = line + newline
            else:
                others.append(line + newline)
        if event_line != self._frame.event_line or newline != self._frame.newline:
            self._frame = Frame(event_line, newline)
        is_aside = not (data or id_line or event_line)  # such as a lone `retry`
        event = Event(raw, None, self._frame, id_line, b"".join(others), is_aside)
        self._read_data(event, b"\n".join(data))
        return event

    def _read_data(self, event: Event, data: bytes) -> None:
        """Give the event its JSON, or its plain text if that is to be smoothed."""
        parsed = parse_json(data)
        if isinstance(parsed, (dict, list)):
            event.data = parsed
            return
        self._omits_space |= parsed is None and b"data:" + data[:1] in event.raw and bool(data[:1].strip())
        if self.plain_text and event.frame.name in (b"", b"message") and not self._omits_space:
            event.data = self._text_in(data, parsed)

    def _note_spaces(self, text: str) -> None:
        self._spaces_lead |= text.startswith(" ")
        self._spaces_trail |= text.endswith(" ")

    def _text_in(self, data: bytes, unquoted: str | None) -> str | None:
        try:
            text = data.decode() if unquoted is None else unquoted
        except UnicodeDecodeError:
            return None
        if not text or SIGNAL.fullmatch(text):
            return None
        if self._quotes_text is None:
            self._quotes_text = unquoted is not None
        self._note_spaces(text)
        return text if self._quotes_text == (unquoted is not None) else None
