"""A lane's text is one string, with a mark for each delta in it. Three positions move through the string.

    Light bends in each drop of ra
          ^shown                ^finished
                                  ^received

The text before `shown` has gone out, and the text before `finished` has been cut into pieces. These always
hold:

- `shown <= finished <= received`. Positions count from the start of all the lane's text.
- There is a mark for each delta that has not been shown in full, in order.
- A piece is written on the template of the delta in which it begins, unless its format prefers the last.
- A delta's metadata goes out once, with the piece that has its first character or its last.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from wordpace.chunking.base import MARKER, MARKER_OPENERS
from wordpace.dialects.outputs import Passing
from wordpace.dialects.parts import Delta


class Gap(Enum):
    """Why the text after a delta should not share an item with it."""

    MARKER = auto()
    """One of the two deltas is only a marker, such as `<|end|>`, which a client may compare with `==`."""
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
    totals: Sequence[Passing] = ()
    """The running totals that came after it, in the middle of a piece."""


class MarkedText:
    def __init__(self) -> None:
        self.shown = 0
        self.finished = 0
        self.received = 0
        self.marks: deque[Mark] = deque()
        self.waiting = 0
        """How many of the last marks have unfinished text that is not yet overdue."""
        self._text = ""
        self._offset = 0  # the position of the string's first character
        self._passed: list[Mark] = []  # by `show`, since the last `take_shown`

    def between(self, start: int, end: int) -> str:
        return self._text[start - self._offset : end - self._offset]

    def unfinished(self) -> str:
        return self._text[self.finished - self._offset :]

    def has_unfinished(self) -> bool:
        return self.finished < self.received

    def waiting_since(self) -> float:
        """Return when the oldest unfinished text came that is not yet overdue. There must be some."""
        return self.marks[-self.waiting].came_at

    def add(self, delta: Delta, now: float) -> Mark:
        text = delta.text
        if not text:
            return self._add_without_text(delta, now)
        mark = Mark(delta, self.received, self.received + len(text), now)
        self._extend(text)
        if text[0] in MARKER_OPENERS and MARKER.fullmatch(text):
            mark.gap = Gap.MARKER
            if self.marks and not self.marks[-1].gap:
                self.marks[-1].gap = Gap.MARKER
        self.marks.append(mark)
        self.waiting += 1
        return mark

    def _add_without_text(self, delta: Delta, now: float) -> Mark:
        """Lend a delta's metadata to the unfinished piece, or else to the next one.

        In the second case the mark stands just past the end of the text, and is called loose.
        """
        position = self.received if self.has_unfinished() else self.received + 1
        mark = Mark(delta, position, position, now)
        self.marks.append(mark)
        if self.waiting:
            self.waiting += 1
        return mark

    def _extend(self, text: str) -> None:
        if self.shown - self._offset > self.received - self.shown:  # most of the string has been shown
            self._text = self._text[self.shown - self._offset :]
            self._offset = self.shown
        # Python extends a string in place if only one name refers to it.
        whole = self._text
        self._text = ""
        whole += text
        self._text = whole
        self.received += len(text)

    def take_loose(self) -> list[Passing]:
        """Remove the loose marks, and return an item with the metadata of each."""
        items = []
        while self.marks and self.marks[-1].end > self.received:
            delta = self.marks.pop().delta
            items.append(delta.template.passing("", delta.first | delta.last, delta.answer))
        items.reverse()
        return items

    def finish(self, position: int) -> None:
        """Move `finished` there."""
        self.finished = position
        while self.waiting and self.marks[-self.waiting].end <= position:
            self.waiting -= 1

    def take_overdue(self, patience: float, now: float) -> int:
        """Return how many of the unfinished characters have waited for so long, and stop counting them."""
        end = self.finished
        while self.waiting and self.waiting_since() + patience <= now:
            end = self.marks[-self.waiting].end
            self.waiting -= 1
        return end - self.finished

    def show(self, end: int) -> Gap | None:
        """Move `shown` there, and return the gap that follows, if there is one."""
        self.shown = end
        gap = None
        while self.marks and self.marks[0].end <= end:
            mark = self.marks.popleft()
            self._passed.append(mark)
            gap = mark.gap if mark.end == end else None
        return gap

    def take_shown(self) -> list[Mark]:
        """Return the marks of the text that has been shown since the last call. The last may go on."""
        marks = self._passed
        self._passed = []
        if self.marks and self.marks[0].start < self.shown:
            marks.append(self.marks[0])
        return marks
