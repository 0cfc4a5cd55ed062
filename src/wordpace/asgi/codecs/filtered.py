"""The codecs for server-sent events and JSON Lines that a filter must see.

They read as much as a lenient client would. Where the others pass an event that they do not understand,
these hand it to the filters as text, or mark it as unreadable.
"""

import re
from typing import Any

from wordpace.asgi.codecs.base import Event, Frame, Signal
from wordpace.asgi.codecs.event_stream import SIGNAL, EventStream
from wordpace.asgi.codecs.json_lines import JsonLines
from wordpace.asgi.codecs.signals import FramedText, SignalFinder
from wordpace.asgi.jsontext import dump_json, parse_leniently
from wordpace.asgi.refusal import details_of, message_for
from wordpace.dialects.base import Role, usual_role
from wordpace.errors import UnreadableError

_DONE = b"[DONE]"
_INVALID = "it has an event whose JSON is cut off or not valid"

# An object, or an array that begins with no number or word, after any byte order mark.
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*+(?:\{|\[\s*+[\[{"])')
# An object as far as its first key and colon, inside any arrays. Prose seldom looks like that.
_OBJECT_START = re.compile(rb'[\[\s]*+\{\s*+"[^"]*+"\s*+:')
_SCALAR = re.compile(rb"[-+.\deE]*|true|false|null")
# A field that the standard knows, a comment or a blank line.
_KNOWN_LINE = re.compile(rb"(data|event|id|retry|)(:|[\r\n]|\Z)")

_MOST_SIGNALS = 32  # that a frame remembers, since each piece is searched for them all
_SIGNAL_START = 3  # characters; a changed signal that still begins with these is still the server's


class FilteredStream(EventStream):
    """Reads server-sent events. With `plain_text`, all data but JSON items and `[DONE]` is text."""

    reads_all = True

    def __init__(self, plain_text: bool) -> None:
        super().__init__(plain_text)
        self._finder = SignalFinder()
        self._latest_signals: tuple[Signal, ...] = ()
        self._text_frame = Frame()  # of the latest text that was no signal
        self._has_objects = False

    # Reading

    def _parse(self, raw: bytes) -> Event:
        lines = raw.splitlines(keepends=True)
        stray = b"".join(line for line in lines if not _KNOWN_LINE.match(line))
        if not stray:
            return super()._parse(raw)
        if _is_an_error(raw):  # Gemini sends one with no `data:` before it
            return Event(raw)
        if _OBJECT_START.search(stray) or _JSON_START.match(stray):
            return Event(raw, UnreadableError("it has JSON outside its events"))
        if self.plain_text:  # it may be the rest of a token with a line break, and no client shows it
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
        """Return whether data that cannot be parsed was meant to be JSON."""
        if not self.plain_text:
            return bool(_JSON_START.match(data))
        # A bare token may begin as JSON does, but not in a stream that has had nothing but objects.
        has_only_objects = self._has_objects and self._quotes_text is None
        return has_only_objects and bool(_OBJECT_START.match(data))

    def _may_be_a_token(self, event: Event, parsed: Any) -> bool:
        """Return whether this JSON may be bare text, as it is when the model writes `[1]` or `{"a": 1}`."""
        if not self.plain_text or event.frame.is_named:
            return False
        if isinstance(parsed, list) and not any(isinstance(each, dict) for each in parsed):
            return True
        is_among_bare_text = self._quotes_text is False
        if not is_among_bare_text:
            return False
        return usual_role(parsed) is Role.BARRIER and not self.has_text(parsed)

    def _read_text(self, event: Event, data: bytes, parsed: Any) -> None:
        """Give the event its data as text, and a frame that says whether that may be a signal."""
        is_quoted = isinstance(parsed, str)
        text = parsed if is_quoted else data.decode(errors="replace")
        if not text:
            return
        is_json = isinstance(parsed, dict | list)
        looks_like_a_signal = event.frame.is_named or is_json or bool(SIGNAL.fullmatch(text))
        if self._quotes_text is None and not looks_like_a_signal:
            self._quotes_text = is_quoted
        earlier = self._latest_signals
        if earlier and not earlier[-1].next_character:
            earlier[-1].next_character = text[0]

        signal = None
        if looks_like_a_signal or is_quoted != self._quotes_text:
            signal = Signal(text, event.raw, self._text_frame)
            self._latest_signals = (*earlier, signal)[-_MOST_SIGNALS:]
        else:
            self._note_spaces(text)
        frame = event.frame._replace(is_quoted=is_quoted)
        if not looks_like_a_signal:
            self._text_frame = frame
        event.data = text
        event.frame = frame._replace(signal=signal, earlier_signals=earlier)

    # Writing

    def encode(self, data: Any, frame: Frame, lines: bytes) -> bytes:
        if not isinstance(data, str):
            return super().encode(data, frame, lines)
        found = self._finder.found_in(data, frame)
        last = found.pop()
        events = [self._encoded(each, b"") for each in found]
        events.append(self._encoded(last, lines))
        return b"".join(events)

    def unsent(self) -> bytes:
        return b"".join(self._encoded(each, b"") for each in self._finder.rest())

    def refusal(self, error: UnreadableError) -> bytes:
        # Anthropic's SDK raises on the event's name, and OpenAI's on its `error` field.
        data = dump_json({"type": "error", "error": details_of(error)})
        return b"event: error\ndata: " + data + b"\n\n"

    def _encoded(self, found: FramedText | Signal, lines: bytes) -> bytes:
        if isinstance(found, Signal):
            return self._release_spaces(found.frame_before) + found.raw
        text, frame = found
        if frame.signal and _is_still_a_message(text, frame, frame.signal):  # so it must not be cut up
            return lines + frame.event_line + self._data_lines(text, frame)
        return super().encode(text, frame, lines)

    def _release_spaces(self, frame: Frame) -> bytes:
        """Return an event with the spaces that were held for the next piece, if there are any."""
        spaces = self._held_spaces
        self._held_spaces = ""
        return self._data_lines(spaces, frame) if spaces else b""

    def _is_quoted(self, frame: Frame) -> bool:
        return frame.is_quoted


def _is_still_a_message(text: str, frame: Frame, signal: Signal) -> bool:
    """Return whether a signal that a filter changed is still the server's, like an error without its key."""
    if not text:
        return False
    return bool(frame.name) or text[:_SIGNAL_START] == signal.text[:_SIGNAL_START]


def _is_an_error(data: bytes) -> bool:
    parsed = parse_leniently(data)
    return isinstance(parsed, dict) and parsed.keys() == {"error"}


class FilteredLines(JsonLines):
    """Reads JSON Lines. A line that cannot be parsed passes only if it cannot hold the model's text."""

    reads_all = True
    _parse_json = staticmethod(parse_leniently)

    def refusal(self, error: UnreadableError) -> bytes:
        return dump_json({"error": message_for(error)}) + b"\n"  # as Ollama's clients expect it

    def _parse(self, raw: bytes) -> Event:
        event = super()._parse(raw)
        line = raw.strip()
        event.is_done = line == _DONE
        if event.data is None and not event.is_done and self._is_unreadable(line):
            event.data = UnreadableError(_INVALID)
        return event

    def _is_unreadable(self, line: bytes) -> bool:
        if parse_leniently(line) is not None:  # a string that is empty, or is not taken for text
            return False
        may_be_text = self.plain_text and not _SCALAR.fullmatch(line)
        may_be_json = b"{" in line or bool(_JSON_START.match(line))
        return may_be_text or may_be_json
