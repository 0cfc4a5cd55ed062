"""Pairing rows of *, _ and ~ by CommonMark's rules, as they come."""

import sys
import unicodedata
from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import chain
from math import inf
from operator import attrgetter

from wordpace.markdown.spans import Spans

_start_of = attrgetter("start")


@dataclass(slots=True)
class Delimiters:
    mark: str
    start: int
    length: int
    unused: int
    can_open: bool
    can_close: bool
    is_glued: bool


def glues(before: str) -> bool:
    """Whether an opener after this character is more often code or maths, as in `1200*45` or `a[i]`."""
    return before.isascii() and not before.isspace() and before not in "([{\"'*_~>|"


def delimiters_at(marks: str, start: int, before: str, after: str) -> Delimiters | None:
    """The delimiters, unless their neighbours make them plain text, as in `3 * 4` or `snake_case`."""
    left, right = _flanks(after, before), _flanks(before, after)
    if marks[0] == "_":
        left, right = (
            left and (not right or _is_punctuation(before)),
            right and (not left or _is_punctuation(after)),
        )
    usable = len(marks) // 2 * 2 if marks[0] == "~" else len(marks)
    if not usable or not (left or right):
        return None
    return Delimiters(marks[0], start, len(marks), usable, left, right, glues(before))


def _flanks(inner: str, outer: str) -> bool:
    """Beside Chinese or Japanese, which have no spaces, punctuation does not spoil a delimiter."""
    if inner.isspace():
        return False
    return not _is_punctuation(inner) or outer.isspace() or _is_punctuation(outer) or _is_wide(inner + outer)


def _is_wide(characters: str) -> bool:
    return any(
        unicodedata.east_asian_width(each) in "WF" and unicodedata.category(each) != "So"
        for each in characters
    )


def _is_punctuation(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


class Openers:
    def __init__(self, spans: Spans) -> None:
        self._spans = spans
        self._by_mark: dict[str, list[Delimiters]] = {}

    def add(self, marks: Delimiters) -> None:
        while marks.can_close and marks.unused and (opener := self._opener_for(marks)):
            used = min(opener.unused, marks.unused)
            opener.unused -= used
            marks.unused -= used
            self._spans.add(opener.start, marks.start + marks.length)
            for openers in self._by_mark.values():  # those between the two can no longer close
                while openers and (openers[-1].start > opener.start or not openers[-1].unused):
                    openers.pop()
        if marks.can_open and marks.unused:
            self._by_mark.setdefault(marks.mark, []).append(marks)

    def after(self, more: list[Delimiters]) -> list[Delimiters]:
        """Those that would be open, in order, if these were added."""
        trial = self
        if more:
            trial = Openers(Spans(start=sys.maxsize))  # which keeps nothing
            trial._by_mark = {mark: [replace(each) for each in row] for mark, row in self._by_mark.items()}
        for marks in more:
            trial.add(replace(marks))
        return sorted(chain(*trial._by_mark.values()), key=_start_of)

    def first_from(self, position: int) -> float:
        first = inf
        for openers in self._by_mark.values():
            if openers and openers[-1].start >= position:
                first = min(first, openers[bisect_left(openers, position, key=_start_of)].start)
        return first

    def forget(self, position: float) -> None:
        for openers in self._by_mark.values():
            if openers and openers[0].start < position:
                del openers[: bisect_left(openers, position, key=_start_of)]

    def _opener_for(self, closer: Delimiters) -> Delimiters | None:
        for opener in reversed(self._by_mark.get(closer.mark, ())):
            ambiguous = closer.mark != "~" and (opener.can_close or closer.can_open)
            if not ambiguous or (opener.length + closer.length) % 3 or not closer.length % 3:
                return opener
        return None
