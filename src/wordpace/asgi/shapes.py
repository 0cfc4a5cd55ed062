"""Finding out what a body is, when a filter must read it.

The content type is only a label. Servers call JSON an event stream and the other way round, and clients
read them all the same. So the label says whether to look at a body, and its first bytes say what it is.
"""

import re
from enum import Enum, auto

from wordpace.asgi.codecs.event_stream import LINE_STARTS
from wordpace.asgi.jsontext import parse_leniently
from wordpace.asgi.protocol import Headers, media_type


class Shape(Enum):
    """What a body is. The shape that its content type claims is called its label."""

    EVENTS = auto()
    """Server-sent events."""
    LINES = auto()
    """JSON Lines."""
    JSON = auto()
    """One JSON value."""
    TEXT = auto()
    BINARY_EVENTS = auto()
    """An event stream in a binary format, such as Bedrock's."""
    UNKNOWN = auto()
    """As a label, the response has no content type. As a body, it is nothing that wordpace reads."""


_LINES_TYPE = re.compile(rb"ndjson|jsonl|json-lines")
_EVENTS_TYPE = re.compile(rb"event-?stream")
_OTHER_FIELD = re.compile(rb"[a-z_-]+:")
_NOT_SPACE = re.compile(rb"\S")
_OBJECT_START = re.compile(rb'[\[\s]*+\{\s*+"')  # as far as its first key, inside any arrays
_ONLY_BRACKETS = re.compile(rb"[\[{\s]*+")
_ENOUGH = 256  # bytes, to tell how a body begins


def label_of(headers: Headers, *, plain_text: bool) -> Shape | None:
    """Return what the headers call the body, or None if that cannot be a model's answer."""
    kind = media_type(headers)
    if not kind:
        return Shape.UNKNOWN
    if b"text/event-stream" in kind:
        return Shape.EVENTS
    if _EVENTS_TYPE.search(kind):
        return Shape.BINARY_EVENTS
    if _LINES_TYPE.search(kind):
        return Shape.LINES
    if b"json" in kind:
        return Shape.JSON
    if plain_text and kind == b"text/plain":
        return Shape.TEXT
    return None


class Sniffer:
    """Holds the start of a body until that shows its shape."""

    def __init__(self, label: Shape, *, plain_text: bool) -> None:
        self.held = bytearray()
        self._label = label
        self._plain_text = plain_text

        # Each search of `held` goes on from where it stopped, so that a long body takes linear time.
        self._content_at = 0  # where the leading whitespace ends
        self._searched = 0  # how far no line break has been found
        self._second_line_at: int | None = None  # set once the first line is JSON by itself

    def shape(self, *, is_complete: bool) -> Shape | None:
        """Return the body's shape, or None if it takes more bytes to tell."""
        shape = self._by_start(is_complete)
        if shape is Shape.JSON:
            shape = self._by_lines()
        if shape is None and is_complete:  # it is blank, or has just one line
            return Shape.JSON
        return shape

    def _by_start(self, is_complete: bool) -> Shape | None:
        """Tell the shape by the first bytes after any whitespace. JSON Lines count as JSON here."""
        content = _NOT_SPACE.search(self.held, self._content_at)
        if not content:
            self._content_at = len(self.held)
            return None
        self._content_at = content.start()
        start = bytes(self.held[self._content_at : self._content_at + _ENOUGH])

        if start.startswith(LINE_STARTS):
            return Shape.EVENTS
        if self._label is Shape.EVENTS and _OTHER_FIELD.match(start):
            return Shape.EVENTS
        if _OBJECT_START.match(start):
            return Shape.JSON
        may_go_on = not is_complete and len(start) < _ENOUGH
        if may_go_on and _may_become_events_or_json(start):
            return None
        if self._plain_text and self._label in (Shape.EVENTS, Shape.UNKNOWN):
            return Shape.TEXT
        return self._label

    def _by_lines(self) -> Shape | None:
        """Tell one JSON value from JSON Lines, where the first line is a value and another follows it."""
        if self._second_line_at is None:
            end = self.held.find(b"\n", max(self._content_at, self._searched))
            if end < 0:
                self._searched = len(self.held)
                return None
            if parse_leniently(bytes(self.held[:end])) is None:
                return Shape.JSON
            self._second_line_at = end + 1
        if self._label is Shape.LINES or _NOT_SPACE.search(self.held, self._second_line_at):
            return Shape.LINES
        self._second_line_at = len(self.held)  # all after the first line is blank so far
        return None


def _may_become_events_or_json(start: bytes) -> bool:
    if any(line_start.startswith(start) for line_start in LINE_STARTS):
        return True
    return bool(_ONLY_BRACKETS.fullmatch(start))
