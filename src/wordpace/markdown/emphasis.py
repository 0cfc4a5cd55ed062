"""Pairing rows of *, _ and ~ by CommonMark's rules, as they come.

The characters on either side of a row say whether it can open emphasis, close it, or both. A row that can
close uses up the nearest openers of its character. What is left of it becomes an opener, if it can open.
"""

import unicodedata
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain
from operator import attrgetter

from wordpace.markdown.spans import NOWHERE, Spans

_start_of = attrgetter("start")


@dataclass(slots=True)
class Delimiters:
    """A row of one of the three characters."""

    character: str
    start: int
    length: int
    unused: int
    """How many of its characters have not been paired."""
    can_open: bool
    can_close: bool
    is_glued: bool
    """Whether it follows a character that `glues`."""

    @property
    def end(self) -> int:
        return self.start + self.length

    def closer(self) -> str:
        """Return the text that would close what is still open of this row."""
        return self.character * self.unused


def glues(before: str) -> bool:
    """Return whether an opener after this character is likely code or maths, as in `1200*45` or `a[i]`."""
    return before.isascii() and not before.isspace() and before not in "([{\"'*_~>|"


def delimiters_at(row: str, start: int, before: str, after: str) -> Delimiters | None:
    """Return the delimiters, unless their neighbours make them plain text, as in `3 * 4` or `snake_case`."""
    character = row[0]
    can_open = _flanks(inner=after, outer=before)
    can_close = _flanks(inner=before, outer=after)
    if character == "_" and can_open and can_close:  # within a word, it does neither
        can_open = _is_punctuation(before)
        can_close = _is_punctuation(after)
    usable = len(row)
    if character == "~":  # tildes count only in twos
        usable -= usable % 2
    if not usable or not (can_open or can_close):
        return None
    return Delimiters(character, start, len(row), usable, can_open, can_close, glues(before))


def positions_of_twins(openers: list[Delimiters]) -> set[int]:
    """Return where the openers begin that look just like another, as in `*a, *b`. They are likely text."""
    counts = Counter((each.character, each.length) for each in openers)
    return {each.start for each in openers if counts[each.character, each.length] > 1}


def _flanks(inner: str, outer: str) -> bool:
    """Return whether a row between these characters can bound emphasis that is on the side of `inner`."""
    if inner.isspace():
        return False
    if not _is_punctuation(inner) or outer.isspace() or _is_punctuation(outer):
        return True
    # Chinese and Japanese have no spaces, so there punctuation does not spoil a delimiter.
    return _is_wide(inner) or _is_wide(outer)


def _is_wide(character: str) -> bool:
    """Return whether the character is East Asian. An emoji is as wide, and does not count."""
    return unicodedata.east_asian_width(character) in ("W", "F") and unicodedata.category(character) != "So"


def _is_punctuation(character: str) -> bool:
    """Return whether CommonMark takes the character for punctuation, which includes symbols."""
    return unicodedata.category(character)[0] in "PS"


class Openers:
    """The delimiters that are waiting for a closer. Each pair that is made becomes one of the `spans`."""

    def __init__(self, spans: Spans | None = None) -> None:
        self._spans = spans
        self._by_character: dict[str, list[Delimiters]] = {}  # each in order of position

    def add(self, delimiters: Delimiters) -> None:
        """Close what these delimiters can, and keep the rest of them. This changes their `unused`."""
        while delimiters.can_close and delimiters.unused:
            opener = self._opener_for(delimiters)
            if not opener:
                break
            self._pair(opener, delimiters)
        if delimiters.can_open and delimiters.unused:
            self._by_character.setdefault(delimiters.character, []).append(delimiters)

    def in_order(self) -> list[Delimiters]:
        return sorted(chain(*self._by_character.values()), key=_start_of)

    def open_after(self, more: list[Delimiters]) -> list[Delimiters]:
        """Return the openers that there would be, in order, if these were added. Nothing is changed."""
        if not more:
            return self.in_order()
        trial = Openers()
        for character, openers in self._by_character.items():
            trial._by_character[character] = [replace(each) for each in openers]
        for delimiters in more:
            trial.add(replace(delimiters))
        return trial.in_order()

    def first_from(self, position: int) -> float:
        """Return the start of the first opener from this position on."""
        first = NOWHERE
        for openers in self._by_character.values():
            if openers and openers[-1].start >= position:
                index = bisect_left(openers, position, key=_start_of)
                first = min(first, openers[index].start)
        return first

    def forget(self, position: float) -> None:
        """Drop the openers before this position."""
        for openers in self._by_character.values():
            if openers and openers[0].start < position:
                del openers[: bisect_left(openers, position, key=_start_of)]

    def _opener_for(self, closer: Delimiters) -> Delimiters | None:
        for opener in reversed(self._by_character.get(closer.character, ())):
            if not _breaks_rule_of_three(opener, closer):
                return opener
        return None

    def _pair(self, opener: Delimiters, closer: Delimiters) -> None:
        used = min(opener.unused, closer.unused)
        opener.unused -= used
        closer.unused -= used
        if self._spans:
            self._spans.add(opener.start, closer.end)
        for openers in self._by_character.values():  # those between the two can no longer close
            while openers and (openers[-1].start > opener.start or not openers[-1].unused):
                openers.pop()


def _breaks_rule_of_three(opener: Delimiters, closer: Delimiters) -> bool:
    """Return whether CommonMark forbids the pair, so that the `**` in `*a**b**c*` does not close the `*`."""
    is_ambiguous = opener.can_close or closer.can_open
    if closer.character == "~" or not is_ambiguous:
        return False
    return (opener.length + closer.length) % 3 == 0 and closer.length % 3 != 0
