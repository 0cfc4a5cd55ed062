"""Where sentences end in a text that is taken as whole: sentencex's boundaries, mended for chat."""

import re
from itertools import accumulate

from wordpace.chunking import languages
from wordpace.chunking.base import SURROGATE

QUOTES = {'"': '"', "«": "»", "“": "”"}

_CLOSERS = re.compile(r"(?:(?<=\S)[*_`~)\]}\"'”’»」』）]+)?\s*")
_LIST_MARKER = re.compile(r"\n([ \t]*+(?:\d{1,3}[.)]|[-*+•])[ \t]++)")
_HEADING = re.compile(r"(?m)^#{1,6}[ \t].*\n(?:\s*\n)?(?=.)")
_LINE_END = re.compile(r"\n(?=[ \t]*+(\S))")
_FIRST_ITEM = re.compile(r":\s+1\.\s*\Z")
_OPENED_WORD = re.compile(r"(?<!\S)([\"'“‘«(\[*_]+)\w[\w.]*\.\s*\Z")
_DECIMAL = re.compile(r"\d[.．]\d")
_NEAR = 64


class Boundaries:
    def __init__(self, language: str | None) -> None:
        from sentencex import segment  # here, since some platforms have no build of it

        self._segment = segment
        self.language = language

    def find(self, text: str) -> set[int]:
        text = SURROGATE.sub("\ufffd", text)
        found = {self._after_closers(text, end) for end in self._cuts(self.language or "en", text)[:-1]}
        found |= {heading.end() for heading in _HEADING.finditer(text)}
        # Models do not wrap their lines, but text that they quote may be wrapped.
        found |= {line.end() for line in _LINE_END.finditer(text) if not line[1].islower()}
        for item in _LIST_MARKER.finditer(text):  # a list's number goes with its item
            found -= set(range(item.start(1), item.end() + 1))
            found.add(item.start(1))
        return found - {0}

    def _cuts(self, language: str, text: str) -> list[int]:
        return list(accumulate(map(len, self._segment(language, text))))

    def _after_closers(self, text: str, end: int) -> int:
        """Where the sentence that the library ends at `end` really does, or 0 if it goes on."""
        stop = closers.end() if (closers := _CLOSERS.match(text, end)) else end
        if text.endswith(("« ", "«\xa0", "«\u202f"), 0, stop):  # until it is closed, it passes for a closer
            stop -= 2
        before, after = text[stop - 1], text[stop : stop + 1]
        around = text[max(stop - 2, 0) : stop + 1]
        if not after or (not before.isspace() and around.isascii()) or _DECIMAL.match(around):
            return 0  # as inside a URL or a number
        if (after.islower() or after.isdigit()) and before != "\n" and self._goes_on(text, end):
            return 0
        near = text[max(stop - _NEAR, 0) : stop]
        if before != "\n" and (
            _FIRST_ITEM.search(near) or self._ends_in_an_abbreviation(near, text[stop : stop + _NEAR])
        ):
            return 0
        return stop

    def _ends_in_an_abbreviation(self, before: str, after: str) -> bool:
        """In one that the library has missed. It knows none that follows a quote or an asterisk."""
        if word := _OPENED_WORD.search(before):
            bare = before[word.end(1) :]
            if len(bare) not in self._cuts(self.language or "en", bare + after):
                return True
        return languages.goes_on(self.language, before, after[0])

    def _goes_on(self, text: str, end: int) -> bool:
        """Whether a quotation is before `end`, or a French abbreviation in text of no stated language."""
        near = max(end - _NEAR, 0)
        if text[near:end].rstrip().endswith(tuple(QUOTES.values())):
            return True
        return not self.language and end - near not in self._cuts("fr", text[near : end + _NEAR])
