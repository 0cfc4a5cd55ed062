"""Chunking by segments whose ends can still move when more text arrives: "auto" and "character".

A subclass says where the segments of a text end, as if it were complete. The last segment is held back,
since even a space may yet get an accent, and the ends before it are settled and become cuts. A cut never
falls inside a grapheme, unless that grapheme grows after its text was overdue.

`AutoChunker.cut` runs for every token of a default stream, so what it calls is written for speed.
"""

import re
from abc import abstractmethod
from bisect import bisect_left
from itertools import accumulate

import regex

from wordpace.chunking.base import MARKER, MARKER_OPENERS, Chunker, Tail, ends_of, last_cut, worth_rescanning

GRAPHEME = regex.compile(r"\X")

_HALF_A_FLAG = regex.compile(r"\p{Regional_Indicator}")
_MAY_GROW = regex.compile(
    r"""(?:
        [\u200d\p{Canonical_Combining_Class=Virama}]                                  # a joiner
      | [\p{Extended_Pictographic}\p{Emoji_Modifier}\ufe0f\U000e0020-\U000e007e]      # an emoji
      | (?=[\p{L}\p{M}])\P{Indic_Syllabic_Category=Other}  # a letter of Hindi, Thai and their like
      | (?<=[\u0591-\u05c7\u064b-\u065f]\w*)\w             # or of Arabic or Hebrew with its vowels
    )\Z""",
    regex.VERBOSE,
)
_LOOK_BACK = 8  # characters in which `_MAY_GROW` looks for a word's vowels

_CJK_PUNCTUATION = r"\u3001-\u303f\u30fb\u30fc\uff01-\uff0f\uff1a-\uff1f"
_UNSPACED = _CJK_PUNCTUATION + r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LONGEST_PIECE = 24  # characters of a word; paths and URLs would be lumps if they went whole
_SHORTEST_BLOB = 256  # characters of base64 and the like, which nobody reads, so it goes whole
_AUTO_PIECE = regex.compile(
    rf"""
    (?=.) \s*+
    (?:
        (?=[{_UNSPACED}]) \X  # scripts without spaces flow by grapheme
      | [!-~]{{{_SHORTEST_BLOB},}}+
      | [^\s{_UNSPACED}]{{0,{_LONGEST_PIECE}}}+
    )
    \s*+
    .*? (?<=\X)  # on to the end of the grapheme
    """,
    regex.VERBOSE | regex.DOTALL,
)
# The same for text that has no clusters to look for, at a fraction of the cost.
_ASCII_PIECE = re.compile(
    rf"(?=.)\s*+(?:[!-~]{{{_SHORTEST_BLOB},}}+|\S{{0,{_LONGEST_PIECE}}}+)\s*+", re.ASCII | re.DOTALL
)


class SegmentChunker(Chunker):
    is_cuttable = True
    reach = 1024  # segmenters look back over a whole row of flags for each flag

    _scanned = 0  # how long the unfinished text was after the last scan
    _flag_was_cut = False  # whether the last piece ended in the first half of a flag

    @abstractmethod
    def _ends(self, text: str) -> list[int]:
        """Return where the segments end, as if the text were complete."""

    def _unsettled(self, text: str, ends: list[int]) -> int:
        """Return how many of the last segments more text could change."""
        return 1

    def cut(self, text: str, new: int) -> list[int]:
        if self._flag_was_cut:
            self._flag_was_cut = False
            if _HALF_A_FLAG.match(text):
                return self._cut_after_half_a_flag(text)
        if worth_rescanning(len(text), self._scanned):
            return self._settled(text)
        return []

    def cut_all(self, text: str) -> list[int]:
        self._scanned = 0
        self._flag_was_cut = False
        return self._ends(text)

    def cut_overdue(self, text: str, overdue: int) -> list[int]:
        settled = self._settled(text) if text else []
        if not self.is_cuttable or overdue <= last_cut(settled):
            return settled
        ends = self.cut_all(text)
        cuts = ends[: bisect_left(ends, overdue) + 1]
        if cuts == ends:  # the last segment is still growing, so only its overdue graphemes go
            start = last_cut(ends[:-1])
            cuts[-1] = start + grapheme_end(text[start:], overdue - start)
        self._flag_was_cut = cuts[-1] == len(text) and _ends_in_half_a_flag(text)
        return cuts

    def tail(self, text: str) -> Tail:
        may_grow = _MAY_GROW.search(text[-_LOOK_BACK:]) or _ends_in_half_a_flag(text)
        return Tail.FRAGILE if may_grow else Tail.TEXT

    def _settled(self, text: str) -> list[int]:
        """Return the ends that more text cannot change."""
        ends = self._ends(text)
        size = ends[-1]
        del ends[-self._unsettled(text, ends) :]
        self._scanned = size - ends[-1] if ends else size
        return ends

    def _cut_after_half_a_flag(self, text: str) -> list[int]:
        """Give a flag's second half out alone. Paired with what follows, it would spoil each later flag."""
        rest = text[1:]
        if not rest:
            return [1]
        return [1, *(1 + end for end in self._settled(rest))]


class CharacterChunker(SegmentChunker):
    def _ends(self, text: str) -> list[int]:
        return ends_of(GRAPHEME.findall(text))


class AutoChunker(SegmentChunker):
    """Cuts after words, or after graphemes in a script without spaces. A marker is never cut."""

    def cut(self, text: str, new: int) -> list[int]:
        if text[new] in MARKER_OPENERS and MARKER.fullmatch(text, new):  # it is a piece of its own
            return [*self.cut_all(text[:new]), len(text)]
        return SegmentChunker.cut(self, text, new)  # `super()` is slower

    def tail(self, text: str) -> Tail:
        return Tail.WORD if text[-1:].isascii() else super().tail(text)

    def steps(self, word: str) -> list[int]:
        if len(word) >= _SHORTEST_BLOB or MARKER.search(word):
            return []
        # White space shows nothing, so it is no step by itself.
        visible_start = len(word) - len(word.lstrip())
        visible_end = len(word.rstrip())
        return [end for end in ends_of(GRAPHEME.findall(word)) if visible_start < end < visible_end]

    def _ends(self, text: str) -> list[int]:
        pattern = _ASCII_PIECE if text.isascii() else _AUTO_PIECE
        ends = list(accumulate(map(len, pattern.findall(text))))  # `ends_of`, without the cost of a call
        for marker in MARKER.finditer(text):
            del ends[bisect_left(ends, marker.start() + 1) : bisect_left(ends, marker.end())]
        return ends


def grapheme_end(text: str, least: int) -> int:
    """Return the first boundary between graphemes that is at least this far into the text."""
    return next(match.end() for match in GRAPHEME.finditer(text) if match.end() >= least)


def _ends_in_half_a_flag(text: str) -> bool:
    if not _HALF_A_FLAG.match(text[-1:]):
        return False
    last_grapheme = GRAPHEME.findall(text)[-1]
    return bool(_HALF_A_FLAG.fullmatch(last_grapheme))
