"""A lane's text: one string, and a mark for each delta in it. Three positions move through the string.

    Light bends in each drop of ra
          ^shown                ^finished
                                  ^received

A piece is written on the template of the delta in which it begins. A delta's metadata goes out with the
piece that has its first character, or its last.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from wordpace.chunking.base import MARKER, MARKER_OPENERS
from wordpace.dialects.base import Text
from wordpace.dialects.format import ToolInput
from wordpace.dialects.parts import RECEIPTS, UNBUILT, Answer, Arrival, Delta, LaneName, Output, Passing
from wordpace.dialects.template import Template, Values


class Gap(Enum):
    """Why the text after a delta should not share an item with it."""

    MARKER = auto()
    """One of the two deltas is only a marker, which a client may compare with `==`."""
    RUN = auto()
    """The run has ended."""
    LEFTOVER = auto()
    """The run has ended in the middle of a piece."""


@dataclass(slots=True)
class Mark:
    """Where one delta is in the lane's text, and when it came."""

    delta: Delta
    start: int
    end: int
    came_at: float
    gap: Gap | None = None
    followers: Sequence[Passing] = ()
    """Running totals that came after it, in the middle of a piece."""


@dataclass(eq=False)
class Piece(Output):
    """Text that is due. Its item is built only if someone asks for it."""

    text: str
    template: Template
    metadata: Values
    start: int = 0
    marks: Sequence[Mark] = ()

    @property
    def answer(self) -> Answer | None:  # type: ignore[override]
        for mark in self.marks:
            if mark.delta.answer:
                return mark.delta.answer
        return None

    @property
    def is_call(self) -> bool:  # type: ignore[override]
        return isinstance(self.template.run.text, ToolInput)

    def beside_text(self) -> tuple[Values, Values]:
        return self.metadata, self.template.run.unknown

    def to_item(self) -> Any:
        return self.template.write(self.text, self.metadata) if self.item is UNBUILT else self.item

    def said(self) -> tuple[LaneName, Sequence[tuple[Text, str]]]:
        return self.template.run.lane, [(self.template.run.text, self.text)]

    def framing(self) -> tuple[Any, Sequence[Any]]:
        return self.template.run.frame, self.metadata.get(RECEIPTS, ())

    def arrivals(self) -> list[Arrival]:
        end = self.start + len(self.text)
        sizes = ((mark.came_at, min(mark.end, end) - max(mark.start, self.start)) for mark in self.marks)
        return [(came_at, size) for came_at, size in sizes if size]


class MarkedText:
    def __init__(self) -> None:
        self.shown = self.finished = self.received = 0
        self.marks: deque[Mark] = deque()
        self.waiting = 0
        """How many of the last marks have unfinished text that is not yet overdue."""
        self._text, self._start = "", 0
        self._taken: list[Mark] = []  # of the piece that is being shown

    def between(self, start: int, end: int) -> str:
        return self._text[start - self._start : end - self._start]

    def unfinished(self) -> str:
        return self._text[self.finished - self._start :]

    def add(self, delta: Delta, now: float) -> Mark:
        """A delta without text only lends its metadata: to the unfinished piece, or else to the next."""
        text, start, marks = delta.text, self.received, self.marks
        if not text:
            place = start + (self.finished == start)  # past the end, it is loose: see `take_loose`
            marks.append(mark := Mark(delta, place, place, now))
            self.waiting += bool(self.waiting)
            return mark
        if self.shown - self._start > start - self.shown:  # most of the string has been shown
            self._text, self._start = self._text[self.shown - self._start :], self.shown
        whole, self._text = self._text, ""  # Python extends a string in place if only one name has it
        whole += text
        self._text, self.received = whole, start + len(text)
        marks.append(mark := Mark(delta, start, self.received, now))
        self.waiting += 1
        if text[0] in MARKER_OPENERS and MARKER.fullmatch(text):
            mark.gap = Gap.MARKER
            if len(marks) > 1 and not marks[-2].gap:
                marks[-2].gap = Gap.MARKER
        return mark

    def take_loose(self) -> list[Passing]:
        """An item for each delta whose metadata was waiting for the next piece."""
        loose = []
        while self.marks and self.marks[-1].end > self.received:
            delta = self.marks.pop().delta
            loose.append(delta.template.passing("", delta.first | delta.last, delta.answer))
        return loose[::-1]

    def finish(self, position: int) -> None:
        self.finished = position
        while self.waiting and self.marks[-self.waiting].end <= position:
            self.waiting -= 1

    def overdue(self, patience: float, now: float) -> int:
        """How many of the unfinished characters have waited for so long."""
        end = self.finished
        while self.waiting and (mark := self.marks[-self.waiting]).came_at + patience <= now:
            end, self.waiting = mark.end, self.waiting - 1
        return end - self.finished

    def show(self, end: int) -> Gap | None:
        """Move `shown` there. Returns the gap that follows, if there is one."""
        self.shown, marks, gap = end, self.marks, None
        while marks and marks[0].end <= end:
            self._taken.append(mark := marks.popleft())
            gap = mark.gap if mark.end == end else None
        return gap

    def pieces(self, start: int) -> list[Output]:
        """The piece for what was shown from there on, then an empty one for metadata with no room on it."""
        marks, self._taken = self._taken, []
        if self.marks and self.marks[0].start < self.shown:
            marks.append(self.marks[0])
        template = marks[0].delta.template
        if template.latest_wins:
            template = marks[-1].delta.template
            template = template.within if template.within and marks[-1].end > self.shown else template
        metadata: Values = {}
        text = self._text[start - self._start : self.shown - self._start]
        outputs: list[Output] = [piece := Piece(text, template, metadata, start, marks)]
        for mark in marks:
            if not ((delta := mark.delta).first or delta.last or mark.followers):
                continue
            if mark.end > self.shown:  # what has no room here goes with the rest of its own text
                if delta.first and template.merge(metadata, delta.first):
                    delta.first = {}
                break
            for more in (delta.first, delta.last):
                if more and not template.merge(metadata, more):
                    outputs.append(Piece("", template, metadata := dict(more)))
            if delta.last and outputs[-1] is not piece:  # an older total must not come after this one
                outputs.sort(key=lambda output: isinstance(output, Piece))
            outputs += mark.followers
        return outputs


def rejoined(half: str, text: str) -> tuple[str, str]:
    """JSON may send a character's UTF-16 halves in two deltas. Returns the text, and a half that ends it."""
    if half:
        pair = (half + text[:1]).encode("utf-16-le", "surrogatepass")
        text = pair.decode("utf-16-le", "surrogatepass") + text[1:]
    return (text[:-1], text[-1]) if "\ud800" <= text[-1:] <= "\udbff" else (text, "")
