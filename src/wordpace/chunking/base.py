"""What all chunkers share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable

from wordpace.chunking.markers import outside_markers

MAX_PIECE = 64 * 1024
"""Text with no boundary goes out as it is at this length."""

SURROGATE = re.compile("[\ud800-\udfff]")
"""Libraries in C++ and Rust refuse these, and are shown stand-ins."""

_ALWAYS_SCANNED = 1024


class Chunker(ABC):
    """Cuts one stream's text into pieces, and holds the unfinished end."""

    expires = False
    """Whether `expire` may give up any text."""

    cuttable = False
    """Whether an unfinished piece may be cut short when it has waited too long."""

    holds_many_pieces = False
    """Whether finished words may be held too, and then be given up together."""

    def __init__(self) -> None:
        self.held = ""

    @abstractmethod
    def feed(self, text: str) -> list[str]:
        """Add text, and return the pieces that it completes. If this raises, all is still held."""

    def flush(self) -> list[str]:
        """Give up all held text, as nothing more will join it."""
        held, self.held = self.held, ""
        return [held] if held else []

    def begin_word(self) -> list[str]:
        """Give up as much of an unfinished word as more text cannot change, to be shown in steps."""
        return []

    def may_hurry(self) -> bool:
        """Whether the held text is fit to be shown early, so that a stream starts at once."""
        return True

    def holds_plain_word(self) -> bool:
        """Whether showing the held text would at worst cut a word: no markup, emoji or cluster."""
        return False

    def holds_doubtful_markup(self) -> bool:
        """Whether much text is held behind an opener that may well be plain text, as in `*args`."""
        return False

    def expire(self, overdue: int) -> list[str]:
        """Give up what may go, now that the first `overdue` held characters have waited too long."""
        return []


def in_slices(text: str, size: int, feed: Callable[[str], list[str]]) -> list[str]:
    """For a chunker whose cost grows faster than the text that it sees at once."""
    if len(text) <= size:
        return feed(text)
    pieces, start = [], 0
    while start < len(text):
        end = outside_markers(text, start + size)
        pieces += feed(text[start:end])
        start = end
    return pieces


def worth_rescanning(size: int, last_scanned: int) -> bool:
    """Whether to scan held text from its start again.

    Doing so on every delta is quadratic, so long text must first grow by an eighth.
    """
    return size <= _ALWAYS_SCANNED or size >= min(last_scanned + last_scanned // 8, MAX_PIECE)
