"""The "sentence" chunking: deciding when a boundary is certain, in text that is still arriving.

A boundary is certain once a letter follows it, and it would stand however that word went on. So the held
text is looked at twice, as it is and with one more letter. In a stall no letter comes, and one is made up.
"""

import re
import sys
from collections.abc import Iterable

import regex

from wordpace.chunking.base import MAX_PIECE, Chunker, in_slices
from wordpace.chunking.boundaries import QUOTES, Boundaries
from wordpace.chunking.segmented import grapheme_end, last_grapheme_end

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
    expires = True

    def __init__(
        self, boundaries: Boundaries, min_length: int, early_start: bool, max_length: int | None
    ) -> None:
        super().__init__()
        self._boundaries = boundaries
        self._terminator = regex.compile(f"[{_TERMINATORS}{_MORE_TERMINATORS.get(boundaries.language, '')}]")
        self._min_length, self._max_length = min_length, max_length or sys.maxsize
        self._has_begun = False
        self._early_start = self._wants_a_clause = early_start
        self._open_quotes = ""  # from the sentences already given, so that their closers are known as such

    def feed(self, text: str) -> list[str]:
        return in_slices(text, _WINDOW // 2, self._feed)

    def _feed(self, text: str) -> list[str]:
        recent = max(len(self.held) - _RECENT, 0)
        self.held += text
        pieces = self._take(self._first_clause(recent)) if self._wants_a_clause else []
        if _LETTER.search(text) and self._terminator.search(self.held, 0 if pieces else recent):
            pieces += self._take(self._certain_ends())
        while not text.isascii() and (phrase := self._take(self._thai_end())):
            pieces += phrase
        if len(self.held) > self._max_length:
            pieces += self._take([end for end in self._likely_ends("") if end <= self._max_length])
            *parts, self.held = self._within_limit(self.held)
            pieces += parts
        return pieces if len(self.held) < MAX_PIECE else pieces + self.flush()

    def may_hurry(self) -> bool:
        text = self.held[-_WINDOW:]
        is_unsure = _NUMBER_AT_END.search(text.rstrip()) or _OPEN_BRACKET.search(text)
        is_long_enough = len(self.held) > self._min_length
        return text[-1:].isspace() and is_long_enough and not is_unsure and not self._ends_in_a_quote()

    def expire(self, overdue: int) -> list[str]:
        """A finished sentence need not wait out a stall, even if it is short or in brackets."""
        held, size = self.held, len(self.held)
        if not self._terminator.search(held, max(size - _WINDOW, 0)):
            return []
        if overdue < size:  # text is still coming, and this is asked for each delta
            ends = self._likely_ends("") if _LETTER.search(held, max(size - _WINDOW, 0)) else []
            return self._take(self._outside_brackets(end for end in ends if end <= overdue))
        ends = self._likely_ends("" if held[-1].isspace() else " ")
        is_finished = size in ends or self._ends_in_an_english_word()
        return self._take(ends) + self._take([len(self.held)] if is_finished else [], may_be_short=True)

    def flush(self) -> list[str]:
        pieces = self._take(self._ends("")) + super().flush()
        self._open_quotes, self._wants_a_clause, self._has_begun = "", self._early_start, False
        return pieces

    def _certain_ends(self) -> list[int]:
        ends = [end for end in self._ends("") if _LETTER.search(self.held, end)]
        still = self._ends("x") if ends else ()  # "U.S. A" may become "U.S. Army"
        return self._outside_brackets(
            end for end in ends if end in still and not _ORDINAL.match(self.held, end)
        )

    def _likely_ends(self, space: str) -> list[int]:
        """Those that stand whatever word comes next. After some endings, a capital is expected."""
        expects_a_capital = self._ends_in_a_quote() or _BEFORE_A_CAPITAL.search(self.held[-_RECENT:])
        ends = self._ends(space + "X")
        return ends if expects_a_capital else sorted(set(ends) & set(self._ends(space + "x")))

    def _ends_in_a_quote(self) -> bool:
        return self.held.rstrip().endswith(tuple(QUOTES.values()))

    def _ends_in_an_english_word(self) -> bool:
        """With a full stop or the like, and though it might be an abbreviation."""
        text = self.held[-_RECENT:]
        goes_on = _TITLE_AT_END.search(text) or _NUMBER_AT_END.search(text.rstrip())
        return self._boundaries.language in (None, "en") and bool(_ENDING.search(text)) and not goes_on

    def _ends(self, continuation: str) -> list[int]:
        """Where sentences would end in the held text, if this came after it."""
        size = len(self.held)
        start = max(size - _WINDOW, 0)
        shift, last = start - len(self._open_quotes), size + continuation.count(" ")
        found = self._boundaries.find(self._open_quotes + self.held[start:] + continuation)
        return sorted({min(end + shift, size) for end in found if start < end + shift <= last})

    def _outside_brackets(self, ends: Iterable[int]) -> list[int]:
        """The library sees into brackets only once they have closed."""
        bracket = _OPEN_BRACKET.search(self.held, max(len(self.held) - _WINDOW, 0))
        return [end for end in ends if not bracket or end <= bracket.start()]

    def _first_clause(self, recent: int) -> list[int]:
        for clause in _CLAUSE_END.finditer(self.held, max(recent, self._min_length - 1)):
            if self._is_worth_saying(text := self.held[: clause.end()]) and not _OPEN_BRACKET.search(text):
                sentences = (self.held[:end] for end in self._certain_ends() if end < clause.end())
                return [] if any(map(self._is_worth_saying, sentences)) else [clause.end()]
        return []

    def _thai_end(self) -> list[int]:
        least = max(_SHORTEST_THAI, self._min_length)
        most = least + _LONGEST_THAI
        pause = _THAI_PAUSE.search(self.held, max(least, len(self.held) - _WINDOW))
        if _THAI.match(self.held, most) and not (pause and pause.start() <= most):
            end = grapheme_end(self.held, most)
            return [end] if end < len(self.held) else []
        return [pause.end()] if pause else []

    def _take(self, ends: list[int], *, may_be_short: bool = False) -> list[str]:
        pieces, start = [], 0
        for end in ends:
            piece = self.held[start:end]
            if self._is_worth_saying(piece) or (may_be_short and not self._is_a_list_number(piece)):
                pieces += self._within_limit(piece)
                self._open_quotes, self._wants_a_clause, self._has_begun = self._unclosed(piece), False, True
                start = end
        self.held = self.held[start:]
        return pieces

    def _within_limit(self, text: str) -> list[str]:
        parts, most = [], self._max_length
        while len(text) > most:
            cuts = ([each.end() for each in kind.finditer(text, 0, most)] for kind in (_CLAUSE_END, _SPACES))
            end = next((ends[-1] for ends in cuts if ends and ends[-1] >= self._min_length), 0)
            end = end or last_grapheme_end(text, most)
            parts.append(text[:end])
            text = text[end:]
        return [*parts, text]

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
