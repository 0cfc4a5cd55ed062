"""What a chunker is, and the markers that no chunker should cut."""

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable
from enum import Enum, auto
from itertools import accumulate

MAX_PIECE = 64 * 1024
"""Text with no boundary goes out as it is at this length."""

_SURROGATE = re.compile("[\ud800-\udfff]")

_LONGEST_MARKER = 256
_INSIDE = f"{{1,{_LONGEST_MARKER - 2}}}+"  # how many characters may stand between a marker's two ends
MARKER = re.compile(
    rf"""
    <(?!\s)[^<>\n]{_INSIDE}>
  | 【[^【】\n]{_INSIDE}】
  | \[/?[A-Z_]{{2,32}}+\]                 # as Mistral's [TOOL_CALLS]
  | \ue200[^\ue200\ue201]{_INSIDE}\ue201  # as OpenAI's citations
    """,
    re.VERBOSE,
)
"""A tag or the like, such as </think>. Clients look for these in each item that they get."""
MARKER_OPENERS = "<【[\ue200"

_ALWAYS_SCANNED = 1024  # characters; up to this length a scan at each delta is cheap


class Tail(Enum):
    """What the unfinished text is. The pace decides from this how long to wait for its end."""

    WORD = auto()
    """Showing it would at worst cut a plain word."""
    TEXT = auto()
    """It is fit to be shown, but better kept whole."""
    FRAGILE = auto()
    """It may end inside a grapheme, a sentence or markup."""
    DOUBTFUL = auto()
    """Much of it is held behind an opener that may well be plain text, as in `*args`."""
    KEPT = auto()
    """It waits for its end, however long that takes."""


class Chunker(ABC):
    """Says where the pieces of one lane end. It holds no text.

    Each method is given the unfinished text, which is all that follows the last cut. A cut is an offset
    into that text, and cuts come in order.
    """

    is_cuttable = False
    """Whether an overdue piece is cut short. If not, the piece lags only from when it is complete."""

    holds_many_pieces = False
    """Whether it may hold back finished words too, and then cut them all at once."""

    reach = sys.maxsize
    """The most new characters that `cut` should get at once, if its cost grows faster than the text."""

    @abstractmethod
    def cut(self, text: str, new: int) -> list[int]:
        """Return the cuts that more text cannot change. The text from `new` on has just arrived."""

    def cut_all(self, text: str) -> list[int]:
        """Return the cuts up to the very end, since no more text will follow."""
        return [len(text)] if text else []

    def cut_overdue(self, text: str, overdue: int) -> list[int]:
        """Return the cuts to make, now that the first `overdue` characters have waited too long."""
        return []

    def tail(self, text: str) -> Tail:
        """Return what kind of text the unfinished text is."""
        return Tail.KEPT

    def steps(self, word: str) -> list[int]:
        """Return where a slow pace may pause within a piece, or within the unfinished text."""
        return []


def outside_markers(text: str, position: int) -> int:
    """Return the position, or the end of the marker that it is in."""
    for marker in MARKER.finditer(text, max(position - _LONGEST_MARKER, 0), position + _LONGEST_MARKER):
        if marker.start() < position < marker.end():
            return marker.end()
    return position


def worth_rescanning(size: int, last_scanned: int) -> bool:
    """Return whether to scan unfinished text from its start again.

    Doing so on every delta is quadratic, so long text must first grow by an eighth.
    """
    return size <= _ALWAYS_SCANNED or size >= min(last_scanned + last_scanned // 8, MAX_PIECE)


def last_cut(cuts: list[int]) -> int:
    """Return where the unfinished text begins after these cuts."""
    return cuts[-1] if cuts else 0


def ends_of(pieces: Iterable[str]) -> list[int]:
    """Return where each piece ends in the text that they make together."""
    return list(accumulate(map(len, pieces)))


def without_surrogates(text: str) -> str:
    """Return the text with a stand-in for each surrogate, which libraries in C++ and Rust refuse."""
    return _SURROGATE.sub("\ufffd", text)
