"""Server-sent events, by the WHATWG's rules."""

import re

from wordpace.asgi.codecs.framed import Framed
from wordpace.asgi.events import Event, Origin
from wordpace.asgi.jsontext import dump_json, parse_json

# What a server says among the text: [DONE], [done], <END>, __END__, or "[ERROR] rate limit".
_SIGNAL = re.compile(
    r"\s*(\[\w{3,}\]|<[A-Z_]{3,}>)\s*|[A-Z_]{3,}|\[[A-Z_]{3,}\].+|ERROR:.+", re.ASCII | re.DOTALL
)


class EventStream(Framed):
    _aside = re.compile(rb"(?:(?::[^\r\n]*+)?[\r\n])++")
    _event_end = re.compile(rb"\n\n|[\r\n]\r\n?")
    _beginnings = (b"data:", b"event:", b"id:", b"retry:", b":")

    _quotes_text: bool | None = None
    """Whether plain text comes as JSON strings, or bare. The first event decides: a token may be either."""

    def encode(self, event: Event) -> bytes:
        origin = event.origin
        if not event.is_recut:
            if origin.has_id and not event.id_line:
                lines = origin.raw.splitlines(keepends=True)
                return b"".join(line for line in lines if line.rstrip(b"\r\n").partition(b":")[0] != b"id")
            return origin.raw
        head = (event.other_lines or b"") + event.event_line + (event.id_line or b"")
        if not isinstance(text := event.data, str):
            return head + b"data: " + dump_json(event.data) + origin.newline * 2
        if _SIGNAL.fullmatch(text):  # the model wrote it, so it must not pass for the server's
            first = event.event_line + self._lines(text[:2], origin.newline)
            return first + head + self._lines(text[2:], origin.newline)
        return head + self._lines(text, origin.newline)

    def _lines(self, text: str, newline: bytes) -> bytes:
        data = dump_json(text) if self._quotes_text else text.encode()
        return b"".join(b"data: " + line + newline for line in data.split(b"\n")) + newline

    def _parse(self, raw: bytes) -> Event:
        newline = b"\r\n" if raw.endswith(b"\r\n") else raw[-1:]
        event, data, others = Event(Origin(raw, None, newline)), [], []
        for line in raw.splitlines()[:-1]:
            name, _, value = line.partition(b":")
            if name == b"data":
                data.append(value.removeprefix(b" "))
            elif name == b"event":
                event.event_line = line + newline
            elif name == b"id" and b"\0" not in value:
                event.id_line, event.origin.has_id = line + newline, True
            else:
                others.append(line + newline)
        event.other_lines = b"".join(others) or None
        parsed = parse_json(joined := b"\n".join(data))
        if not isinstance(parsed, (dict, list)):
            is_wanted = self._plain_text and event.name in (b"", b"message")
            parsed = self._text_in(joined, parsed) if is_wanted else None
        event.data = event.origin.data = parsed
        event.origin.is_aside = not (data or event.id_line or event.event_line)  # such as a lone `retry`
        return event

    def _text_in(self, data: bytes, unquoted: str | None) -> str | None:
        try:
            text = data.decode() if unquoted is None else unquoted
        except UnicodeDecodeError:
            return None
        if not text or _SIGNAL.fullmatch(text):
            return None
        if self._quotes_text is None:
            self._quotes_text = unquoted is not None
        return text if self._quotes_text == (unquoted is not None) else None
