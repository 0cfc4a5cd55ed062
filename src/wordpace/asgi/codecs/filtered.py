"""The codecs for a body that a filter must see.

They read as much as a lenient client would. Where the others pass an event that they do not understand,
these hand it to the filters as text, or mark it as unreadable.
"""

import codecs
import re
from typing import Any

from wordpace.asgi.codecs.base import Codec, Event, Frame, Signal
from wordpace.asgi.codecs.event_stream import SIGNAL, EventStream
from wordpace.asgi.codecs.json_lines import JsonLines
from wordpace.asgi.codecs.signals import Piece, SignalFinder
from wordpace.asgi.jsontext import dump_json, parse_leniently
from wordpace.asgi.refusal import details_of, message_for
from wordpace.dialects.base import Role, usual_role
from wordpace.errors import UnreadableError

_DONE = b"[DONE]"
_INVALID = "it has an event whose JSON is cut off or not valid"
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*+(?:\{|\[\s*+[\[{"])')
_OBJECT_START = re.compile(rb'[\[\s]*+\{\s*+"[^"]*+"\s*+:')
_SCALAR = re.compile(rb"[-+.\deE]*|true|false|null")
_KNOWN_LINE = re.compile(rb"(data|event|id|retry|)(:|[\r\n]|\Z)")
_CHARSET = re.compile(rb'charset="?([^";\s]+)')
_MOST_SIGNALS = 32  # that a frame remembers


class FilteredStream(EventStream):
    reads_all = True

    def __init__(self, plain_text: bool) -> None:
        super().__init__(plain_text)
        self._finder = SignalFinder()
        self._signals: tuple[Signal, ...] = ()  # the latest
        self._text_frame = Frame()  # of the latest text
        self._has_objects = False

    def refusal(self, error: UnreadableError) -> bytes:
        # Anthropic's SDK raises on the event's name, and OpenAI's on its `error` field.
        return b"event: error\ndata: " + dump_json({"type": "error", "error": details_of(error)}) + b"\n\n"

    def encode(self, data: Any, frame: Frame, lines: bytes) -> bytes:
        if not isinstance(data, str):
            return super().encode(data, frame, lines)
        *earlier, last = self._finder.found_in(data, frame)
        return b"".join(self._encoded(each, b"") for each in earlier) + self._encoded(last, lines)

    def unsent(self) -> bytes:
        return b"".join(self._encoded(each, b"") for each in self._finder.rest())

    def _encoded(self, found: Piece | Signal, lines: bytes) -> bytes:
        if isinstance(found, Signal):
            spaces, self._held_spaces = self._held_spaces, ""
            if spaces:
                return self._lines(spaces, found.frame_before) + found.raw
            return found.raw
        text, frame = found
        if text and frame.signal and (frame.name or text[:3] == frame.signal.text[:3]):
            # It is still the server's message, such as an error with a key taken out, so it stays whole.
            return lines + frame.event_line + self._lines(text, frame)
        return super().encode(text, frame, lines)

    def _is_quoted(self, frame: Frame) -> bool:
        return frame.is_quoted

    def _parse(self, raw: bytes) -> Event:
        lines = raw.splitlines(keepends=True)
        stray = b"".join(line for line in lines if not _KNOWN_LINE.match(line))
        if stray and _is_an_error(raw):  # Gemini sends one with no `data:` before it
            return Event(raw)
        if _OBJECT_START.search(stray) or _JSON_START.match(stray):
            return Event(raw, UnreadableError("it has JSON outside its events"))
        if stray and self.plain_text:  # the rest of a token with a line break, which no client shows
            raw = b"".join(line for line in lines if _KNOWN_LINE.match(line))
        return super()._parse(raw)

    def _read_data(self, event: Event, data: bytes) -> None:
        event.is_done = data == _DONE
        if event.is_done or not data:
            return
        parsed = parse_leniently(data)
        if parsed is None and self._is_broken_json(data):
            event.data = UnreadableError(_INVALID)
        elif isinstance(parsed, dict | list) and not self._may_be_a_token(event, parsed):
            event.data = parsed
            self._has_objects = True
        elif self.plain_text and not event.is_keep_alive:
            self._read_text(event, data, parsed)

    def _is_broken_json(self, data: bytes) -> bool:
        if not self.plain_text:
            return bool(_JSON_START.match(data))
        # A bare token may begin as JSON does, but not in a stream that has had nothing but objects.
        return self._has_objects and self._quotes_text is None and bool(_OBJECT_START.match(data))

    def _may_be_a_token(self, event: Event, parsed: Any) -> bool:
        """Say whether this JSON may be bare text, as it is when the model writes `[1]` or `{"a": 1}`."""
        if not self.plain_text or event.frame.name not in (b"", b"message"):
            return False
        if isinstance(parsed, list) and not any(isinstance(each, dict) for each in parsed):
            return True
        is_among_bare_text = self._quotes_text is False
        return is_among_bare_text and usual_role(parsed) is Role.BARRIER and not self.has_text(parsed)

    def _read_text(self, event: Event, data: bytes, parsed: Any) -> None:
        is_quoted = isinstance(parsed, str)
        text = parsed if is_quoted else data.decode(errors="replace")
        if not text:
            return
        is_named = event.frame.name not in (b"", b"message")
        is_signal = is_named or isinstance(parsed, dict | list) or bool(SIGNAL.fullmatch(text))
        if self._quotes_text is None and not is_signal:
            self._quotes_text = is_quoted
        if self._signals and not self._signals[-1].next_character:
            self._signals[-1].next_character = text[0]
        frame = event.frame._replace(is_quoted=is_quoted)
        event.data = text
        event.frame = frame._replace(earlier_signals=self._signals)
        if is_signal or is_quoted != self._quotes_text:
            signal = Signal(text, event.raw, self._text_frame)
            event.frame = event.frame._replace(signal=signal)
            self._signals = (*self._signals, signal)[-_MOST_SIGNALS:]
        else:
            self._note_spaces(text)
        if not is_signal:
            self._text_frame = frame


def _is_an_error(data: bytes) -> bool:
    parsed = parse_leniently(data)
    return isinstance(parsed, dict) and parsed.keys() == {"error"}


class FilteredLines(JsonLines):
    reads_all = True
    _parse_json = staticmethod(parse_leniently)

    def refusal(self, error: UnreadableError) -> bytes:
        return dump_json({"error": message_for(error)}) + b"\n"  # as Ollama's clients expect it

    def _parse(self, raw: bytes) -> Event:
        event = super()._parse(raw)
        line = raw.strip()
        event.is_done = line == _DONE
        if event.data is None and not event.is_done and parse_leniently(line) is None:
            may_be_text = self.plain_text and not _SCALAR.fullmatch(line)
            if may_be_text or b"{" in line or _JSON_START.match(line):
                event.data = UnreadableError(_INVALID)
        return event


class FilteredText(Codec):
    """Plain text in any charset. Half a character waits for its other half, however long that takes."""

    reads_all = True

    def __init__(self, content_type: bytes) -> None:
        named = _CHARSET.search(content_type)
        charset = named[1].decode("latin-1") if named else "utf-8"
        try:
            "a".encode(charset)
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


class Verbatim(Codec):
    """Passes bytes that have been filtered already, or that are no answer."""

    def feed(self, data: bytes) -> list[Event]:
        return [Event(data, is_fragment=True)] if data else []

    def is_waiting(self) -> bool:
        return False

    def give_up(self) -> list[Event]:
        return []

    def encode(self, data: Any, frame: Frame, lines: bytes) -> bytes:
        return b""
