"""Where sentences end in a text that is taken as whole: sentencex's boundaries, mended for chat.

Each of the library's boundaries is moved past the closing quotes and markup after it, and is dropped if the
sentence plainly goes on. Headings, lines and list items then add boundaries of their own.
"""

import re

from wordpace.chunking import languages
from wordpace.chunking.base import ends_of, without_surrogates

QUOTES = {'"': '"', "«": "»", "“": "”"}
"""The closing quote for each opening one."""

_FRENCH_OPENERS = ("« ", "«\xa0", "«\u202f")
_CLOSERS = re.compile(r"(?:(?<=\S)[*_`~)\]}\"'”’»」』）]+)?\s*")
_LIST_MARKER = re.compile(r"\n([ \t]*+(?:\d{1,3}[.)]|[-*+•])[ \t]++)")
_HEADING = re.compile(r"(?m)^#{1,6}[ \t].*\n(?:\s*\n)?(?=.)")
_LINE_END = re.compile(r"\n(?=[ \t]*+(\S))")
_FIRST_ITEM = re.compile(r":\s+1\.\s*\Z")  # as in "Steps: 1. "
_OPENED_WORD = re.compile(r"(?<!\S)([\"'“‘«(\[*_]+)\w[\w.]*\.\s*\Z")  # as in "(e.g. "
_DECIMAL = re.compile(r"\d[.．]\d")
_NEAR = 64  # characters on either side of a boundary that are looked at


class Boundaries:
    def __init__(self, language: str | None) -> None:
        from sentencex import segment  # here, since some platforms have no build of it

        self._segment = segment
        self.language = language

    def find(self, text: str) -> set[int]:
        """Return the positions within the text at which a sentence ends."""
        text = without_surrogates(text)
        found = set()
        for library_end in self._library_ends(text)[:-1]:
            end = _after_closers(text, library_end)
            if not self._goes_on(text, library_end, end):
                found.add(end)
        found |= {heading.end() for heading in _HEADING.finditer(text)}
        # Models do not wrap their lines, but text that they quote may be wrapped.
        found |= {line.end() for line in _LINE_END.finditer(text) if not line[1].islower()}
        for item in _LIST_MARKER.finditer(text):  # a list's number goes with its item
            found -= set(range(item.start(1), item.end() + 1))
            found.add(item.start(1))
        return found - {0}

    def _library_ends(self, text: str, language: str | None = None) -> list[int]:
        return ends_of(self._segment(language or self.language or "en", text))

    def _goes_on(self, text: str, library_end: int, end: int) -> bool:
        """Return whether the sentence goes on after all. `end` is the library's end, after any closers."""
        if end == len(text) or _is_within_a_word(text, end):
            return True
        if text[end - 1] == "\n":
            return False
        may_be_mid_sentence = text[end].islower() or text[end].isdigit()
        if may_be_mid_sentence and self._is_after_quote_or_french(text, library_end):
            return True
        before = text[max(end - _NEAR, 0) : end]
        after = text[end : end + _NEAR]
        return bool(_FIRST_ITEM.search(before)) or self._ends_in_an_abbreviation(before, after)

    def _ends_in_an_abbreviation(self, before: str, after: str) -> bool:
        """Return whether the library has missed one. It knows none that follows a quote or an asterisk."""
        word = _OPENED_WORD.search(before)
        if word:
            bare = before[word.end(1) :]
            if len(bare) not in self._library_ends(bare + after):
                return True
        return languages.goes_on(self.language, before, after[0])

    def _is_after_quote_or_french(self, text: str, end: int) -> bool:
        """Return whether a quotation ends here, or a French abbreviation in text of no stated language."""
        start = max(end - _NEAR, 0)
        if ends_in_a_quote(text[start:end]):
            return True
        if self.language:
            return False
        return end - start not in self._library_ends(text[start : end + _NEAR], "fr")


def ends_in_a_quote(text: str) -> bool:
    return text.rstrip().endswith(tuple(QUOTES.values()))


def _after_closers(text: str, end: int) -> int:
    """Move a sentence's end past the quotes, brackets, emphasis and white space that belong to it."""
    closers = _CLOSERS.match(text, end)
    assert closers  # the pattern matches the empty string
    end = closers.end()
    if text.endswith(_FRENCH_OPENERS, 0, end):  # until it is closed, the library takes it for a closer
        return end - len("« ")
    return end


def _is_within_a_word(text: str, position: int) -> bool:
    """Return whether the position is inside a URL, a number or the like."""
    around = text[max(position - 2, 0) : position + 1]  # a full stop, and the character on each side of it
    if _DECIMAL.match(around):
        return True
    return around.isascii() and not text[position - 1].isspace()
