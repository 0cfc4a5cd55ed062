"""Finding out what a body is, when a filter must read it.

The content type is only a label. Servers call JSON an event stream and the other way round, and clients
read them all the same. So the label says whether to look at a body, and its first bytes say what it is.
"""

import re
from enum import Enum, auto

from wordpace.asgi.jsontext import parse_leniently
from wordpace.asgi.protocol import Headers, header


class Shape(Enum):
    EVENTS = auto()
    LINES = auto()
    JSON = auto()
    TEXT = auto()
    BINARY_EVENTS = auto()
    UNKNOWN = auto()
    """As a label, the response has no content type. As a body, it is nothing that wordpace reads."""


_LINES_TYPE = re.compile(rb"ndjson|jsonl|json-lines")
_EVENTS_TYPE = re.compile(rb"event-?stream")
_FIELDS = (b"data:", b"event:", b"id:", b"retry:", b":")
_OTHER_FIELD = re.compile(rb"[a-z_-]+:")
_NOT_SPACE = re.compile(rb"\S")
_JSON_START = re.compile(rb'[\[\s]*+\{\s*+"')
_ONLY_BRACKETS = re.compile(rb"[\[{\s]*+")
_ENOUGH = 256  # bytes, to tell how a body begins


def label_of(headers: Headers, *, plain_text: bool) -> Shape | None:
    """Return what the headers call the body, or None if that cannot be a model's answer."""
    kind = header(headers, b"content-type").partition(b";")[0].strip()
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
        self._label, self._plain_text = label, plain_text
        self._first = 0  # where the leading whitespace ends
        self._searched = 0  # for the end of the first line
        self._second_line: int | None = None  # where it begins, if the first line is JSON by itself

    def shape(self, *, is_complete: bool) -> Shape | None:
        """Return the body's shape, or None if it takes more bytes to tell."""
        shape = self._by_start(is_complete)
        if shape is Shape.JSON:
            shape = self._by_lines()
        if shape is None and is_complete:
            return Shape.JSON
        return shape

    def _by_start(self, is_complete: bool) -> Shape | None:
        first = _NOT_SPACE.search(self.held, self._first)
        if not first:
            self._first = len(self.held)
            return None
        self._first = first.start()
        start = bytes(self.held[self._first : self._first + _ENOUGH])
        if start.startswith(_FIELDS):
            return Shape.EVENTS
        if self._label is Shape.EVENTS and _OTHER_FIELD.match(start):
            return Shape.EVENTS
        may_go_on = not is_complete and len(start) < _ENOUGH
        if may_go_on and any(field.startswith(start) for field in _FIELDS):
            return None
        if _JSON_START.match(start):
            return Shape.JSON
        if may_go_on and _ONLY_BRACKETS.fullmatch(start):
            return None
        if self._plain_text and self._label in (Shape.EVENTS, Shape.UNKNOWN):
            return Shape.TEXT
        return self._label

    def _by_lines(self) -> Shape | None:
        """Tell one JSON value from JSON Lines, where the first line is a value and another follows it."""
        if self._second_line is None:
            end = self.held.find(b"\n", max(self._first, self._searched))
            if end < 0:
                self._searched = len(self.held)
                return None
            if parse_leniently(bytes(self.held[:end])) is None:
                return Shape.JSON
            self._second_line = end + 1
        if self._label is Shape.LINES or _NOT_SPACE.search(self.held, self._second_line):
            return Shape.LINES
        self._second_line = len(self.held)
        return None
