"""The "sentence" chunking: deciding when a boundary is certain, in text that is still arriving.

A boundary is certain once a letter follows it, and it would stand however that word went on. So the
text is looked at twice, as it is and with one more letter. In a stall no letter comes, and one is made up.
"""

import re
import sys
from collections.abc import Iterable

import regex

from wordpace.chunking.base import Chunker, Tail
from wordpace.chunking.boundaries import QUOTES, Boundaries
from wordpace.chunking.segments import GRAPHEME, grapheme_end

_TERMINATORS = r"\p{Sentence_Terminal}…\n"
_MORE_TERMINATORS: dict[str | None, str] = {"el": ";\u037e", "hy": ":"}
_LETTER = regex.compile(r"\p{L}")
_CLAUSE_END = re.compile(r"[,;:،؛՝፣፤၊\u0387]\s+|\s[–—]\s+|[，、；：]")
_SPACES = re.compile(r"(?<=\S)\s+")
_NUMBER_AT_END = re.compile(r"\d[.．]\Z")
# The library also takes "OK.", "No." and "May." for English abbreviations. Only these cannot end a sentence.
_TITLE_AT_END = re.compile(r"\b(?:Dr|Mrs?|Ms|Prof|St|Mt|Fig|vs|cf|e\.g|i\.e|M|Mme|Sra?|p\. ex)\.\s*\Z")
_ENDING = regex.compile(r"""[\p{Sentence_Terminal}…][*_`~)\]"'”’»」』）]*\s*\Z""")
_BEFORE_A_CAPITAL = re.compile(r"(?:\.\.\.|…|\d[.．]|\n)\s*\Z")
_LIST_NUMBER = re.compile(r"[\s\d.]*")
_ORDINAL = regex.compile(r"(?<=\d\.\s+)\p{L}*+\Z")  # "4. M" may become "4. Mai"
_OPEN_BRACKET = re.compile(r"(?<![:;])(?<![:;]-)[(（《](?!\s)[^()（）《》\n]{0,120}+\Z")  # not :(

# Thai and Lao have no full stop. A space ends a sentence or a phrase.
_THAI = regex.compile(r"[\p{Thai}\p{Lao}]")
_THAI_PAUSE = regex.compile(r"[\p{Thai}\p{Lao}] ++(?![ๆໆ])(?=[\p{Thai}\p{Lao}])")
_SHORTEST_THAI, _LONGEST_THAI = 30, 200

_RECENT = 64  # how far behind the new text a boundary may still be undecided
_WINDOW = 512  # of a longer sentence, only this much is looked at


class SentenceChunker(Chunker):
    """Several rules look for cuts in turn. Each is given the text after the last one, `text[cuts[-1]:]`."""

    reach = _WINDOW // 2

    def __init__(
        self, boundaries: Boundaries, min_length: int, early_start: bool, max_length: int | None
    ) -> None:
        self._boundaries = boundaries
        self._terminator = regex.compile(f"[{_TERMINATORS}{_MORE_TERMINATORS.get(boundaries.language, '')}]")
        self._min_length, self._max_length = min_length, max_length or sys.maxsize
        self._early_start, self._has_begun = early_start, False
        self._open_quotes = ""  # from the sentences already given, so that their closers are known as such

    def cut(self, text: str, new: int) -> list[int]:
        recent, cuts = max(new - _RECENT, 0), [0]
        if self._early_start and not self._has_begun:
            cuts += self._accepted(text, 0, self._first_clause(text, recent))
        if _LETTER.search(text, new) and self._terminator.search(text, cuts[-1] or recent):
            cuts += self._accepted(text, cuts[-1], self._certain_ends(text[cuts[-1] :]))
        while not text[new:].isascii() and (end := self._thai_end(text[cuts[-1] :])):
            cuts += self._accepted(text, cuts[-1], [end])
        if len(rest := text[cuts[-1] :]) > self._max_length:
            ends = [end for end in self._likely_ends(rest, "") if end <= self._max_length]
            cuts += self._accepted(text, cuts[-1], ends)
            cuts += self._within_limit(text, cuts[-1], len(text))
        return cuts[1:]

    def cut_all(self, text: str) -> list[int]:
        cuts = self._accepted(text, 0, self._ends(text, ""))
        self._open_quotes, self._has_begun = "", False
        return sorted({*cuts, *super().cut_all(text)})

    def cut_overdue(self, text: str, overdue: int) -> list[int]:
        """A finished sentence need not wait out a stall, even if it is short or in brackets."""
        size = len(text)
        if not self._terminator.search(text, max(size - _WINDOW, 0)):
            return []
        if overdue < size:  # text is still coming, and this is asked for each delta
            ends = self._likely_ends(text, "") if _LETTER.search(text, max(size - _WINDOW, 0)) else []
            return self._accepted(text, 0, _outside_brackets(text, (end for end in ends if end <= overdue)))
        ends = self._likely_ends(text, "" if text[-1].isspace() else " ")
        is_finished = size in ends or self._ends_in_an_english_word(text)
        start = max(cuts := self._accepted(text, 0, ends), default=0)
        if is_finished and start < size and not self._is_a_list_number(text[start:]):
            cuts += self._end_sentence(text, start, size)
        return cuts

    def tail(self, text: str) -> Tail:
        end = text[-_WINDOW:]
        is_unsure = _NUMBER_AT_END.search(end.rstrip()) or _OPEN_BRACKET.search(end) or _ends_in_a_quote(end)
        may_be_whole = end[-1:].isspace() and len(text) > self._min_length and not is_unsure
        return Tail.TEXT if may_be_whole else Tail.FRAGILE

    # Where sentences end

    def _certain_ends(self, text: str) -> list[int]:
        ends = [end for end in self._ends(text, "") if _LETTER.search(text, end)]
        still = self._ends(text, "x") if ends else ()  # "U.S. A" may become "U.S. Army"
        return _outside_brackets(
            text, (end for end in ends if end in still and not _ORDINAL.match(text, end))
        )

    def _likely_ends(self, text: str, space: str) -> list[int]:
        """Those that stand whatever word comes next. After some endings, a capital is expected."""
        expects_a_capital = _ends_in_a_quote(text) or _BEFORE_A_CAPITAL.search(text[-_RECENT:])
        ends = self._ends(text, space + "X")
        return ends if expects_a_capital else sorted(set(ends) & set(self._ends(text, space + "x")))

    def _ends_in_an_english_word(self, text: str) -> bool:
        """With a full stop or the like, and though it might be an abbreviation."""
        text = text[-_RECENT:]
        goes_on = _TITLE_AT_END.search(text) or _NUMBER_AT_END.search(text.rstrip())
        return self._boundaries.language in (None, "en") and bool(_ENDING.search(text)) and not goes_on

    def _ends(self, text: str, continuation: str) -> list[int]:
        """Where sentences would end in the text, if this came after it."""
        size = len(text)
        start = max(size - _WINDOW, 0)
        shift, last = start - len(self._open_quotes), size + continuation.count(" ")
        found = self._boundaries.find(self._open_quotes + text[start:] + continuation)
        return sorted({min(end + shift, size) for end in found if start < end + shift <= last})

    def _first_clause(self, text: str, recent: int) -> list[int]:
        for mark in _CLAUSE_END.finditer(text, max(recent, self._min_length - 1)):
            if self._is_worth_saying(clause := text[: mark.end()]) and not _OPEN_BRACKET.search(clause):
                sentences = (text[:end] for end in self._certain_ends(text) if end < mark.end())
                return [] if any(map(self._is_worth_saying, sentences)) else [mark.end()]
        return []

    def _thai_end(self, text: str) -> int | None:
        least = max(_SHORTEST_THAI, self._min_length)
        most = least + _LONGEST_THAI
        pause = _THAI_PAUSE.search(text, max(least, len(text) - _WINDOW))
        end = pause.end() if pause else len(text)
        if _THAI.match(text, most) and not (pause and pause.start() <= most):
            end = grapheme_end(text, most)
        return end if end < len(text) and self._is_worth_saying(text[:end]) else None

    # Which of those become cuts

    def _accepted(self, text: str, start: int, ends: list[int]) -> list[int]:
        """The cuts for these ends, which count from `start`. A sentence that says nothing joins the next."""
        cuts = [start]
        for end in ends:
            if self._is_worth_saying(text[cuts[-1] : start + end]):
                cuts += self._end_sentence(text, cuts[-1], start + end)
        return cuts[1:]

    def _end_sentence(self, text: str, start: int, end: int) -> list[int]:
        self._open_quotes, self._has_begun = self._unclosed(text[start:end]), True
        return [*self._within_limit(text, start, end), end]

    def _within_limit(self, text: str, start: int, stop: int) -> list[int]:
        """The cuts that leave no more than `max_length` characters in a row."""
        cuts, most = [], self._max_length
        while stop - start > most:
            window = text[start : start + most + 1]
            found = (
                [each.end() for each in kind.finditer(window, 0, most)] for kind in (_CLAUSE_END, _SPACES)
            )
            size = next((ends[-1] for ends in found if ends and ends[-1] >= self._min_length), 0)
            # Or else at the last whole grapheme. One that is longer than the limit is cut.
            cuts.append(start := start + (size or len(window) - len(GRAPHEME.findall(window)[-1]) or most))
        return cuts

    def _is_a_list_number(self, piece: str) -> bool:
        """A number that opens the run is more likely the answer itself."""
        return bool(_LIST_NUMBER.fullmatch(piece)) and (self._has_begun or piece.strip() in ("", "1."))

    def _is_worth_saying(self, piece: str) -> bool:
        """Not "1. " or a blank line, unless it is so long that holding it would cost more and more."""
        if len(piece) > max(_WINDOW, self._min_length):
            return True
        return len(piece.strip()) >= self._min_length and bool(_LETTER.search(piece))

    def _unclosed(self, piece: str) -> str:
        text = "" if "\n\n" in piece else self._open_quotes + piece
        return "".join(
            opener
            for opener, closer in QUOTES.items()
            if (text.count(opener) % 2 if opener == closer else text.rfind(opener) > text.rfind(closer))
        )


def _ends_in_a_quote(text: str) -> bool:
    return text.rstrip().endswith(tuple(QUOTES.values()))


def _outside_brackets(text: str, ends: Iterable[int]) -> list[int]:
    """The library sees into brackets only once they have closed."""
    bracket = _OPEN_BRACKET.search(text, max(len(text) - _WINDOW, 0))
    return [end for end in ends if not bracket or end <= bracket.start()]
