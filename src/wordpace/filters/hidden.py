"""What one stream's filters have hidden, so that a copy of it can be known by its content.

The filters report each thought and each match here. The memory is bounded: it has the latest
`MOST_REMEMBERED` of each, and of a long thought only the start and the end.
"""

import json
from collections import deque
from os.path import commonprefix
from typing import Self

MOST_REMEMBERED = 256
SHORTEST_COPY = 8
"""A shorter text may be in another string by chance."""

_LONGEST_KEPT = 16_384  # characters of one thought or match
_MARK = 32  # characters by which the start or the end of a long thought is known


class Thought:
    """The content of one hidden element, which may still be growing."""

    def __init__(self, opening_tag: str, hidden: "Hidden") -> None:
        self._opening_tag = opening_tag
        self._hidden = hidden
        self._start = ""
        self._end = ""
        self._is_closed = False

    def add(self, text: str) -> None:
        self._hidden.findings += len(text)
        self._start += text[: _LONGEST_KEPT - len(self._start)]
        self._end = (self._end + text[-2 * _MARK :])[-2 * _MARK :]

    def close(self) -> None:
        self._is_closed = True

    def is_in(self, string: str) -> bool:
        """Return whether the string has this thought's start, with its tag or without."""
        if self._opening_tag and self._opening_tag in string:
            tagged = self._opening_tag + self._start[:_MARK]
            if tagged in string or json.dumps(tagged)[1:-1] in string:  # a raw chunk may be JSON text
                return True
        return self._position_in(string) is not None

    def has_excerpt(self, string: str) -> bool:
        """Return whether the string is a long quotation from this thought, as a citation is."""
        return len(string) >= _MARK and " " in string and string in self._start

    def cut_from(self, string: str) -> str:
        """Return the string without the copies of this thought that have no tags around them."""
        kept = []
        while (start := self._position_in(string)) is not None:
            kept.append(string[:start])
            string = string[self._end_of_copy(string, start) :]
        return "".join(kept) + string

    def _position_in(self, string: str) -> int | None:
        mark = self._start.strip()[:_MARK]
        if not mark:
            return None
        if self._is_closed and string.strip() == mark:
            return string.index(mark)
        # The first few tokens of a thought are common words.
        shortest = SHORTEST_COPY if self._is_closed else _MARK
        if len(mark) < shortest or mark not in string:
            return None
        return string.index(mark)

    def _end_of_copy(self, string: str, start: int) -> int:
        known = self._start.strip()
        same = len(commonprefix([string[start : start + len(known)], known]))
        is_all_known = len(self._start) < _LONGEST_KEPT
        if same == len(known) and is_all_known:
            return start + same
        end_mark = self._end.strip()[-_MARK:]
        end = string.rfind(end_mark, start)
        if end_mark and end >= 0:
            return max(end + len(end_mark), start + same)
        return len(string) if same == len(known) else start + same


class Hidden:
    """All the answers of a stream share one."""

    def __init__(self) -> None:
        self._thoughts: deque[Thought] = deque(maxlen=MOST_REMEMBERED)
        self._replacements: dict[str, str] = {}  # by match
        self.findings = 0
        """How many characters have been reported."""
        self.has_forgotten = False
        """Whether more has been reported than is remembered."""

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def begin_thought(self, opening_tag: str) -> Thought:
        """Return a record for the filter to add the element's content to. The tag may be empty."""
        if len(self._thoughts) == MOST_REMEMBERED:
            self.has_forgotten = True
        thought = Thought(opening_tag, self)
        self._thoughts.append(thought)
        return thought

    def note_match(self, match: str, replacement: str) -> None:
        """Remember text that was replaced. Text that was dropped has an empty replacement."""
        if len(match) < SHORTEST_COPY or match == replacement:
            return
        self.findings += len(match)
        self._replacements[match[:_LONGEST_KEPT]] = replacement[:_LONGEST_KEPT]
        if len(self._replacements) > MOST_REMEMBERED:
            del self._replacements[next(iter(self._replacements))]
            self.has_forgotten = True

    def is_in(self, string: str) -> bool:
        """Return whether the string holds a copy of a thought or of a match."""
        if any(match in string for match in self._replacements):
            return True
        return any(thought.is_in(string) for thought in self._thoughts)

    def has_excerpt(self, string: str) -> bool:
        return any(thought.has_excerpt(string) for thought in self._thoughts)

    def cut_from(self, string: str) -> str:
        """Return the string without the copies that a filter cannot find, since they lack their context."""
        for thought in self._thoughts:
            string = thought.cut_from(string)
        for match, replacement in self._replacements.items():
            if match not in replacement:
                string = string.replace(match, replacement)
        return string
