"""The "sentence" chunking: deciding when a boundary is certain, in text that is still arriving.

A boundary is certain once a letter follows it, and it would stand however that word went on. So the
text is looked at twice, as it is and with one more letter. In a stall no letter comes, and one is made up.

An end is where a sentence may end. It becomes a cut only if the text since the last cut is worth saying.
"""

import re
import sys

import regex

from wordpace.chunking.base import Chunker, Tail, last_cut
from wordpace.chunking.boundaries import QUOTES, Boundaries, ends_in_a_quote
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
_OPEN_BRACKET = re.compile(r"(?<![:;])(?<![:;]-)[(（《](?!\s)[^()（）《》\n]{0,120}+\Z")  # not a smiley

# Thai and Lao have no full stop. A space ends a sentence or a phrase.
_THAI = regex.compile(r"[\p{Thai}\p{Lao}]")
_THAI_PAUSE = regex.compile(r"[\p{Thai}\p{Lao}] ++(?![ๆໆ])(?=[\p{Thai}\p{Lao}])")
_SHORTEST_THAI = 30  # characters, before which a space is taken to end a phrase only
_LONGEST_THAI = 200  # characters more, after which the text is cut without a space

_RECENT = 64  # how far behind the new text a boundary may still be undecided
_WINDOW = 512  # of a longer sentence, only this much is looked at


class SentenceChunker(Chunker):
    """Several rules look for cuts in turn. Each is given the text after the last cut so far."""

    reach = _WINDOW // 2

    def __init__(
        self, boundaries: Boundaries, min_length: int, early_start: bool, max_length: int | None
    ) -> None:
        self._boundaries = boundaries
        self._terminator = regex.compile(f"[{_TERMINATORS}{_MORE_TERMINATORS.get(boundaries.language, '')}]")
        self._min_length = min_length
        self._max_length = max_length or sys.maxsize
        self._early_start = early_start
        self._has_begun = False  # whether the run has had a sentence, or its first clause
        self._open_quotes = ""  # from the sentences already given, so that their closers are known as such

    def cut(self, text: str, new: int) -> list[int]:
        recent = max(new - _RECENT, 0)
        cuts = []
        if self._early_start and not self._has_begun:
            cuts += self._accept(text, 0, self._first_clause(text, recent))
        start = last_cut(cuts)
        if _LETTER.search(text, new) and self._terminator.search(text, start or recent):
            cuts += self._accept(text, start, self._certain_ends(text[start:]))
        if not text[new:].isascii():
            cuts += self._cut_thai(text, last_cut(cuts))
        if len(text) - last_cut(cuts) > self._max_length:
            cuts += self._cut_too_long(text, last_cut(cuts))
        return cuts

    def cut_all(self, text: str) -> list[int]:
        cuts = self._accept(text, 0, self._ends(text))
        self._open_quotes = ""
        self._has_begun = False
        return sorted({*cuts, *super().cut_all(text)})

    def cut_overdue(self, text: str, overdue: int) -> list[int]:
        """Return the cuts after the sentences that look finished. An unfinished one is never cut short."""
        window_at = _window_start(text)
        if not self._terminator.search(text, window_at):
            return []
        if overdue >= len(text):
            return self._cut_in_stall(text)
        # Text is still coming, and this is asked for each delta.
        if not _LETTER.search(text, window_at):
            return []
        ends = [end for end in self._likely_ends(text) if end <= overdue]
        return self._accept(text, 0, _outside_brackets(text, ends))

    def tail(self, text: str) -> Tail:
        if not text[-1:].isspace() or len(text) <= self._min_length:
            return Tail.FRAGILE
        window = text[-_WINDOW:]
        if _NUMBER_AT_END.search(window.rstrip()) or _OPEN_BRACKET.search(window) or ends_in_a_quote(window):
            return Tail.FRAGILE
        return Tail.TEXT

    def _cut_in_stall(self, text: str) -> list[int]:
        """Cut after each finished sentence. The last goes even if it is short or in brackets."""
        ends = self._likely_ends(text, space="" if text[-1].isspace() else " ")
        is_finished = len(text) in ends or self._ends_an_english_sentence(text)
        cuts = self._accept(text, 0, ends)
        start = last_cut(cuts)
        if is_finished and start < len(text) and not self._is_a_list_number(text[start:]):
            cuts += self._end_sentence(text, start, len(text))
        return cuts

    def _cut_thai(self, text: str, start: int) -> list[int]:
        cuts = []
        while size := self._thai_end(text[start:]):
            cuts += self._end_sentence(text, start, start + size)
            start += size
        return cuts

    def _cut_too_long(self, text: str, start: int) -> list[int]:
        """Cut text that has outgrown `max_length`. It cannot wait for certain ends, so likely ones do."""
        ends = [end for end in self._likely_ends(text[start:]) if end <= self._max_length]
        cuts = self._accept(text, start, ends)
        return cuts + self._within_limit(text, last_cut(cuts) or start, len(text))

    # Where sentences end

    def _ends(self, text: str, continuation: str = "") -> list[int]:
        """Return where sentences would end in the text, if this came after it."""
        start = _window_start(text)
        found = self._boundaries.find(self._open_quotes + text[start:] + continuation)
        shift = start - len(self._open_quotes)
        last = len(text) + continuation.count(" ")  # an end after a made-up space is the end of the text
        return sorted({min(end + shift, len(text)) for end in found if start < end + shift <= last})

    def _certain_ends(self, text: str) -> list[int]:
        """Return the ends that a letter follows, and that stand however the last word goes on."""
        ends = [end for end in self._ends(text) if _LETTER.search(text, end)]
        if not ends:
            return []
        with_more = self._ends(text, "x")  # "U.S. A" may become "U.S. Army"
        ends = [end for end in ends if end in with_more and not _ORDINAL.match(text, end)]
        return _outside_brackets(text, ends)

    def _likely_ends(self, text: str, space: str = "") -> list[int]:
        """Return the ends that stand whatever word comes next, after `space`."""
        before_capital = self._ends(text, space + "X")
        if ends_in_a_quote(text) or _BEFORE_A_CAPITAL.search(text[-_RECENT:]):
            return before_capital
        before_lower_case = set(self._ends(text, space + "x"))
        return [end for end in before_capital if end in before_lower_case]

    def _ends_an_english_sentence(self, text: str) -> bool:
        """Return whether the text ends as a sentence does, though its last word might be an abbreviation."""
        if self._boundaries.language not in (None, "en"):
            return False
        recent = text[-_RECENT:]
        goes_on = _TITLE_AT_END.search(recent) or _NUMBER_AT_END.search(recent.rstrip())
        return bool(_ENDING.search(recent)) and not goes_on

    def _first_clause(self, text: str, recent: int) -> list[int]:
        """Return the end of the first clause that is worth saying, unless such a sentence ends before it."""
        for pause in _CLAUSE_END.finditer(text, max(recent, self._min_length - 1)):
            clause = text[: pause.end()]
            if not self._is_worth_saying(clause) or _OPEN_BRACKET.search(clause):
                continue
            sentences = (text[:end] for end in self._certain_ends(text) if end < len(clause))
            if any(map(self._is_worth_saying, sentences)):
                return []
            return [len(clause)]
        return []

    def _thai_end(self, text: str) -> int | None:
        """Return where the first piece of Thai or Lao ends, if that is worth saying and more text follows."""
        least = max(_SHORTEST_THAI, self._min_length)
        most = least + _LONGEST_THAI
        pause = _THAI_PAUSE.search(text, max(least, _window_start(text)))
        has_pause_in_time = pause and pause.start() <= most
        if not has_pause_in_time and _THAI.match(text, most):
            end = grapheme_end(text, most)
        elif pause:
            end = pause.end()
        else:
            return None
        if end < len(text) and self._is_worth_saying(text[:end]):
            return end
        return None

    # Which of those become cuts

    def _accept(self, text: str, start: int, ends: list[int]) -> list[int]:
        """Make cuts of these ends, which count from `start`. A sentence that says nothing joins the next."""
        cuts = []
        sentence_at = start
        for end in ends:
            if self._is_worth_saying(text[sentence_at : start + end]):
                cuts += self._end_sentence(text, sentence_at, start + end)
                sentence_at = start + end
        return cuts

    def _end_sentence(self, text: str, start: int, end: int) -> list[int]:
        """Note that this sentence goes out, and return its cuts."""
        self._open_quotes = self._quotes_open_after(text[start:end])
        self._has_begun = True
        return [*self._within_limit(text, start, end), end]

    def _within_limit(self, text: str, start: int, stop: int) -> list[int]:
        """Return the cuts that leave no more than `max_length` characters in a row."""
        cuts = []
        while stop - start > self._max_length:
            start += self._best_length(text[start : start + self._max_length + 1])
            cuts.append(start)
        return cuts

    def _best_length(self, text: str) -> int:
        """Return where to cut a text that is one character too long: after a clause, a word or a grapheme."""
        for pattern in (_CLAUSE_END, _SPACES):
            ends = [match.end() for match in pattern.finditer(text, 0, self._max_length)]
            if ends and ends[-1] >= self._min_length:
                return ends[-1]
        last_grapheme = GRAPHEME.findall(text)[-1]
        if last_grapheme == text:  # it is longer than the limit
            return self._max_length
        return len(text) - len(last_grapheme)

    def _is_a_list_number(self, piece: str) -> bool:
        if not _LIST_NUMBER.fullmatch(piece):
            return False
        # A number other than 1 that opens the run is more likely the answer itself.
        return self._has_begun or piece.strip() in ("", "1.")

    def _is_worth_saying(self, piece: str) -> bool:
        """Return whether the piece is long enough and has a letter, unlike "1. " or a blank line."""
        if len(piece) > max(_WINDOW, self._min_length):  # holding it would cost more and more
            return True
        return len(piece.strip()) >= self._min_length and bool(_LETTER.search(piece))

    def _quotes_open_after(self, piece: str) -> str:
        if "\n\n" in piece:  # so that a stray quote does not spoil the later paragraphs
            return ""
        text = self._open_quotes + piece
        return "".join(opener for opener in QUOTES if _is_quote_open(text, opener))


def _is_quote_open(text: str, opener: str) -> bool:
    closer = QUOTES[opener]
    if opener == closer:
        return text.count(opener) % 2 == 1
    return text.rfind(opener) > text.rfind(closer)


def _outside_brackets(text: str, ends: list[int]) -> list[int]:
    """Return the ends before any open bracket. The library sees into brackets only once they have closed."""
    bracket = _OPEN_BRACKET.search(text, _window_start(text))
    if not bracket:
        return ends
    return [end for end in ends if end <= bracket.start()]


def _window_start(text: str) -> int:
    return max(len(text) - _WINDOW, 0)
