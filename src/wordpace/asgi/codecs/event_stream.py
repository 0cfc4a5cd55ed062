"""Server-sent events, by the WHATWG's rules.

An event's data is usually JSON. With `plain_text` it may also be text, either bare (`data: Hi`) or quoted
(`data: "Hi"`). No standard says how clients read such text, so the codec notes the server's habits, and
writes pieces only in ways that the server has used itself.
"""

import re
from typing import Any

from wordpace.asgi.codecs.base import Event, Frame
from wordpace.asgi.codecs.framed import Framed
from wordpace.asgi.jsontext import dump_json, parse_json

ASIDE = re.compile(rb"(?:(?::[^\r\n]*+)?[\r\n])++")
"""Matches comments and blank lines."""

LINE_STARTS = (b"data:", b"event:", b"id:", b"retry:", b":")
"""Each field that the standard knows, and a comment, begins with one of these."""

SIGNAL = re.compile(
    r"""
      \s* ( \[\w{3,}\] | <[A-Z_]{3,}> ) \s*  # [DONE], [done], <END>
    | [A-Z_]{3,}                             # END, __END__
    | \[[A-Z_]{3,}\] .+                      # [ERROR] rate limit
    | ERROR: .+
    """,
    re.ASCII | re.DOTALL | re.VERBOSE,
)
"""Matches what a server may say among the model's text."""

_TOO_SHORT_FOR_A_SIGNAL = 2  # characters


class EventStream(Framed):
    """The codec for `text/event-stream`. An event that it does not understand passes as it came."""

    _aside = ASIDE
    _event_end = re.compile(rb"\n\n|\n\r\n?|\r\r\n?")
    _beginnings = LINE_STARTS
    _ending = b"\n\n"

    def __init__(self, plain_text: bool) -> None:
        super().__init__(plain_text)
        self._frame = Frame()  # of the latest event
        self._held_spaces = ""  # that ended the last piece, and will begin the next

        # The server's habits with plain text:
        self._quotes_text: bool | None = None
        """Whether text comes as JSON strings, or bare. The first text decides, as a token may be either."""
        self._has_leading_spaces = False
        self._has_trailing_spaces = False
        self._omits_space = False
        """Whether bare text has come right after `data:`. A space there may then be text, or may not."""

    # Reading

    def _parse(self, raw: bytes) -> Event:
        newline = b"\r\n" if raw.endswith(b"\r\n") else raw[-1:]
        data_lines = []
        other_lines = []
        event_line = b""
        id_line = b""
        for line in raw.splitlines()[:-1]:  # the last is the blank line
            field, _, value = line.partition(b":")
            if field == b"data":
                data_lines.append(value.removeprefix(b" "))
            elif field == b"event":
                event_line = line + newline
            elif field == b"id" and b"\0" not in value:  # clients ignore an id with a NUL
                id_line = line + newline
            else:
                other_lines.append(line + newline)
        if event_line != self._frame.event_line or newline != self._frame.newline:
            self._frame = Frame(event_line, newline)
        is_aside = not (data_lines or id_line or event_line)  # such as a lone `retry`
        event = Event(raw, None, self._frame, id_line, b"".join(other_lines), is_aside)
        self._read_data(event, b"\n".join(data_lines))
        return event

    def _read_data(self, event: Event, data: bytes) -> None:
        """Give the event its JSON, or its plain text if that is to be smoothed."""
        parsed = parse_json(data)
        if isinstance(parsed, (dict, list)):
            event.data = parsed
            return
        if not self.plain_text:
            return
        if parsed is None and _follows_the_colon(data, event.raw):
            self._omits_space = True
        if not event.frame.is_named and not self._omits_space:
            event.data = self._text_in(data, parsed)

    def _text_in(self, data: bytes, unquoted: str | None) -> str | None:
        """Return the text to smooth, or None. `unquoted` is the data's value if that is a JSON string."""
        is_quoted = unquoted is not None
        try:
            text = data.decode() if unquoted is None else unquoted
        except UnicodeDecodeError:
            return None
        if not text or SIGNAL.fullmatch(text):
            return None
        if self._quotes_text is None:
            self._quotes_text = is_quoted
        self._note_spaces(text)
        if is_quoted != self._quotes_text:
            return None
        return text

    def _note_spaces(self, text: str) -> None:
        if text.startswith(" "):
            self._has_leading_spaces = True
        if text.endswith(" "):
            self._has_trailing_spaces = True

    # Writing

    def encode(self, data: Any, frame: Frame, lines: bytes) -> bytes:
        head = lines + frame.event_line
        if not isinstance(data, str):
            return head + b"data: " + dump_json(data) + frame.newline * 2
        text = self._with_spaces_as_sent(data)
        if not text:
            return b""
        events = b""
        while SIGNAL.fullmatch(text):  # the model wrote it, so it is cut up and not taken for the server's
            events += frame.event_line + self._data_lines(text[:_TOO_SHORT_FOR_A_SIGNAL], frame)
            text = text[_TOO_SHORT_FOR_A_SIGNAL:]
        return events + head + self._data_lines(text, frame)

    def _with_spaces_as_sent(self, piece: str) -> str:
        """Move the spaces that end a piece to the next one, if the server puts spaces only before words.

        The client of such a server may well strip the ends of its lines.
        """
        text = self._held_spaces + piece
        spaces_only_lead = self._has_leading_spaces and not self._has_trailing_spaces
        kept = text
        if spaces_only_lead and not self._quotes_text:
            kept = text.rstrip(" ")
        self._held_spaces = text[len(kept) :]
        return kept

    def _data_lines(self, text: str, frame: Frame) -> bytes:
        """Return the text as `data` lines, with the blank line that ends their event."""
        data = dump_json(text) if self._is_quoted(frame) else text.encode(errors="replace")
        lines = [b"data: " + line + frame.newline for line in data.split(b"\n")]
        return b"".join(lines) + frame.newline

    def _is_quoted(self, frame: Frame) -> bool:
        return bool(self._quotes_text)


def _follows_the_colon(data: bytes, raw: bytes) -> bool:
    """Return whether the event has its data right after `data:`, with no space between."""
    first = data[:1]
    return bool(first.strip()) and b"data:" + first in raw
