"""What one stream's filters have hidden, so that a copy of it can be known by its content.

The filters report each thought and each match here. The memory is bounded: it has the latest
`MOST_REMEMBERED` of each, and of a long thought only the start and the end. A clue is a short text that
gives a copy away, such as a thought's first words.
"""

import json
from itertools import chain, takewhile
from operator import eq
from typing import Self

MOST_REMEMBERED = 256
SHORTEST_COPY = 8
"""A shorter text may be in another string by chance."""

_LONGEST_KEPT = 16_384  # characters of one thought or match
_CLUE = 32  # characters by which the start or the end of a long thought is known
_LONGEST_BLANK_START = 32  # characters of white space that a thought may have before its clue


class Thought:
    """The content of one hidden element, which may still be growing."""

    def __init__(self, opening_tag: str, hidden: "Hidden") -> None:
        self._opening_tag = opening_tag
        self._hidden = hidden
        self._start = ""
        self._end = ""
        self.is_closed = False

    def add(self, text: str) -> None:
        self._hidden.findings += len(text)
        is_clue_growing = len(self._start) < _LONGEST_BLANK_START + _CLUE
        self._start += text[: _LONGEST_KEPT - len(self._start)]
        if is_clue_growing:
            self._hidden.update_clues(self)
        self._end = (self._end + text[-2 * _CLUE :])[-2 * _CLUE :]

    def close(self) -> None:
        self.is_closed = True
        self._hidden.update_clues(self)

    def clues(self) -> list[str]:
        """Return what gives away a copy: the start with its tag, and if long enough without."""
        tagged = self._opening_tag + self._start[:_CLUE]
        clues = [tagged, _as_in_json(tagged)] if self._opening_tag else []
        if self._bare_clue():
            clues.append(self._bare_clue())
        return clues

    def whole(self) -> str | None:
        """Return the thought if it is too short to be known within another string."""
        text = self._start.strip()
        return text if self.is_closed and 0 < len(text) < SHORTEST_COPY else None

    def has_excerpt(self, string: str) -> bool:
        """Return whether the string is a long quotation from this thought, as a citation is."""
        return len(string) >= _CLUE and " " in string and string in self._start

    def cut_from(self, string: str) -> str:
        """Return the string without the copies of this thought that have no tags around them."""
        if string.strip() == self.whole():
            return ""
        clue = self._bare_clue()
        kept = []
        while clue and clue in string:
            start = string.index(clue)
            kept.append(string[:start])
            string = string[self._end_of_copy(string, start) :]
        return "".join(kept) + string

    def _bare_clue(self) -> str:
        clue = self._start.strip()[:_CLUE]
        shortest = SHORTEST_COPY if self.is_closed else _CLUE  # the first few tokens are common words
        return clue if len(clue) >= shortest else ""

    def _end_of_copy(self, string: str, start: int) -> int:
        """Return where the copy of this thought ends that begins at `start` in the string."""
        known = self._start.strip()
        same = _common_length(string[start : start + len(known)], known)
        is_all_known = len(self._start) < _LONGEST_KEPT
        if same == len(known) and is_all_known:
            return start + same
        end_clue = self._end.strip()[-_CLUE:]
        end = string.rfind(end_clue, start)
        if end_clue and end >= 0:
            return max(end + len(end_clue), start + same)
        return len(string) if same == len(known) else start + same


class Hidden:
    """The thoughts and the matches of one stream. All of its answers share it."""

    def __init__(self) -> None:
        self._thoughts: dict[Thought, list[str]] = {}  # each with its clues
        self._short_thoughts: dict[str, Thought] = {}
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
            self._forget_oldest_thought()
        thought = Thought(opening_tag, self)
        self._thoughts[thought] = []
        return thought

    def _forget_oldest_thought(self) -> None:
        oldest = next(iter(self._thoughts))
        del self._thoughts[oldest]
        whole = oldest.whole()
        if whole and self._short_thoughts.get(whole) is oldest:
            del self._short_thoughts[whole]
        self.has_forgotten = True

    def update_clues(self, thought: Thought) -> None:
        if thought in self._thoughts:
            self._thoughts[thought] = thought.clues()
            if whole := thought.whole():
                self._short_thoughts[whole] = thought

    def note_match(self, match: str, replacement: str) -> None:
        """Remember text that was replaced. Text that was dropped has an empty replacement."""
        if len(match) < SHORTEST_COPY or match == replacement:
            return
        self.findings += len(match)
        match = match[:_LONGEST_KEPT]
        replacement = replacement[:_LONGEST_KEPT]
        self._replacements[match] = replacement
        self._replacements[_as_in_json(match)] = _as_in_json(replacement)
        while len(self._replacements) > MOST_REMEMBERED:
            del self._replacements[next(iter(self._replacements))]
            self.has_forgotten = True

    def is_in(self, string: str) -> bool:
        """Return whether the string holds a copy of a thought or of a match."""
        if self.has_short_thought([string]):
            return True
        for clue in chain(self._replacements, *self._thoughts.values()):  # noqa: SIM110 (any() is slower)
            if clue in string:
                return True
        return False

    def is_in_thought(self) -> bool:
        """Return whether the latest thought is still open."""
        return bool(self._thoughts) and not next(reversed(self._thoughts)).is_closed

    def has_short_thought(self, strings: list[str]) -> bool:
        """Return whether one of the strings is just a thought that is too short to have a clue."""
        return bool(self._short_thoughts) and any(each.strip() in self._short_thoughts for each in strings)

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


def _common_length(one: str, other: str) -> int:
    """Return how many characters the two texts have in common at their start."""
    return sum(takewhile(bool, map(eq, one, other)))


def _as_in_json(text: str) -> str:
    """Return the text with JSON's escapes, since a raw chunk may be kept as JSON text."""
    return json.dumps(text)[1:-1]
