"""Chunking by segments whose ends can still move when more text arrives: "auto" and "character"."""

import re
from abc import abstractmethod
from bisect import bisect_left
from itertools import accumulate

import regex

from wordpace.chunking.base import MARKER, MARKER_OPENERS, Chunker, Tail, worth_rescanning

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
_LOOK_BACK = 8

_CJK_PUNCTUATION = r"\u3001-\u303f\u30fb\u30fc\uff01-\uff0f\uff1a-\uff1f"
_UNSPACED = _CJK_PUNCTUATION + r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_AUTO_PIECE = regex.compile(
    rf"""
    (?=.) \s*+
    (?:
        (?=[{_UNSPACED}]) \X       # scripts without spaces flow by grapheme
      | [!-~]{{256,}}+             # base64 and the like is not read, so it goes whole
      | [^\s{_UNSPACED}]{{0,24}}+  # a word; paths and URLs would be lumps if they went whole
    )
    \s*+
    .*? (?<=\X)                    # on to the end of the grapheme
    """,
    regex.VERBOSE | regex.DOTALL,
)
# The same for text that has no clusters to look for, at a fraction of the cost.
_ASCII_PIECE = re.compile(r"(?=.)\s*+(?:[!-~]{256,}+|\S{0,24}+)\s*+", re.ASCII | re.DOTALL)
_LONGEST_WORD = 255  # anything longer is base64 or the like


class SegmentChunker(Chunker):
    """The last segment is never finished: even a space may yet get an accent."""

    is_cuttable = True
    reach = 1024  # segmenters look back over a whole row of flags for each flag

    _scanned = 0
    _flag_was_cut = False

    @abstractmethod
    def _ends(self, text: str) -> list[int]:
        """Where the segments end, as if the text were complete."""

    def _unsettled(self, text: str, ends: list[int]) -> int:
        """How many of the last segments more text could change."""
        return 1

    def cut(self, text: str, new: int) -> list[int]:
        if self._flag_was_cut:
            self._flag_was_cut = False
            if _HALF_A_FLAG.match(text):  # paired with what follows, it would spoil each flag after it
                return [1, *(1 + end for end in self._settled(text[1:]))] if text[1:] else [1]
        return self._settled(text) if worth_rescanning(len(text), self._scanned) else []

    def cut_all(self, text: str) -> list[int]:
        self._scanned, self._flag_was_cut = 0, False
        return self._ends(text)

    def cut_overdue(self, text: str, overdue: int) -> list[int]:
        settled = self._settled(text) if text else []
        if not self.is_cuttable or overdue <= max(settled, default=0):
            return settled
        ends = self.cut_all(text)
        cuts = ends[: bisect_left(ends, overdue) + 1]
        if cuts == ends:  # the last segment is still growing, so only its overdue graphemes go
            start = max(ends[:-1], default=0)
            cuts[-1] = start + grapheme_end(text[start:], overdue - start)
        self._flag_was_cut = cuts[-1] == len(text) and _ends_in_half_a_flag(text)
        return cuts

    def tail(self, text: str) -> Tail:
        may_grow = _MAY_GROW.search(text[-_LOOK_BACK:]) or _ends_in_half_a_flag(text)
        return Tail.FRAGILE if may_grow else Tail.TEXT

    def _settled(self, text: str) -> list[int]:
        ends = self._ends(text)
        size = ends[-1]
        del ends[-self._unsettled(text, ends) :]
        self._scanned = size - ends[-1] if ends else size
        return ends


class CharacterChunker(SegmentChunker):
    def _ends(self, text: str) -> list[int]:
        return list(accumulate(map(len, GRAPHEME.findall(text))))


class AutoChunker(SegmentChunker):
    """Words, or graphemes in a script without spaces. A marker is never cut."""

    def cut(self, text: str, new: int) -> list[int]:
        if text[new] in MARKER_OPENERS and MARKER.fullmatch(text, new):  # it is a piece of its own
            return [*self.cut_all(text[:new]), len(text)]
        return SegmentChunker.cut(self, text, new)

    def tail(self, text: str) -> Tail:
        return Tail.WORD if text[-1:].isascii() else super().tail(text)

    def steps(self, word: str) -> list[int]:
        if len(word) > _LONGEST_WORD or MARKER.search(word):
            return []
        # White space shows nothing, so it is no step by itself.
        first, last = len(word) - len(word.lstrip()), len(word.rstrip())
        return [end for end in accumulate(map(len, GRAPHEME.findall(word))) if first < end < last]

    def _ends(self, text: str) -> list[int]:
        ends = list(accumulate(map(len, (_ASCII_PIECE if text.isascii() else _AUTO_PIECE).findall(text))))
        for marker in MARKER.finditer(text):
            del ends[bisect_left(ends, marker.start() + 1) : bisect_left(ends, marker.end())]
        return ends


def grapheme_end(text: str, least: int) -> int:
    """The first boundary between graphemes that is at least this far into the text."""
    return next(match.end() for match in GRAPHEME.finditer(text) if match.end() >= least)


def _ends_in_half_a_flag(text: str) -> bool:
    return bool(_HALF_A_FLAG.match(text[-1:]) and _HALF_A_FLAG.fullmatch(GRAPHEME.findall(text)[-1]))
