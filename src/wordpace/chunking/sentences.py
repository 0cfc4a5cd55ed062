"""The "sentence" chunking. sentencex finds the boundaries; this decides when one is certain."""

import re
from itertools import accumulate

import regex
from sentencex import segment

from wordpace.chunking.base import MAX_PIECE, SURROGATE, Chunker

_QUOTES = {'"': '"', "«": "»", "“": "”"}
_TERMINATOR = regex.compile(r"[\p{Sentence_Terminal}…\n]")
_CLOSERS = re.compile(r"(?:(?<=\S)[*_`~)\]}\"'”’»」』）]+)?\s*")
_LETTER = regex.compile(r"\p{L}")

_RECENT = 64  # how far behind the new text a boundary may still be undecided
_WINDOW = 512  # of a longer sentence, only this much is looked at


class SentenceChunker(Chunker):
    expires = True

    def __init__(self) -> None:
        super().__init__()
        self._open_quotes = ""  # from the sentences already given, so that their closers are known as such

    def feed(self, text: str) -> list[str]:
        if len(text) > _WINDOW // 2:
            return self._feed_in_slices(text, _WINDOW // 2)
        recent = max(len(self.held) - _RECENT, 0)
        self.held += text
        pieces = []
        if _TERMINATOR.search(self.held, recent) and (ends := self._ends("")):
            # A boundary needs a word after it, and must stand however that word goes on: "U.S. A…rmy".
            still = self._ends("x")
            pieces = self._take([end for end in ends if end in still and _LETTER.search(self.held, end)])
        return pieces if len(self.held) < MAX_PIECE else pieces + self.flush()

    def expire(self, overdue: int) -> list[str]:
        """In a stall, a finished sentence need not wait for the next one."""
        ends = set(self._ends("x")) & set(self._ends("X"))
        if "«" in self._unclosed(self.held):  # its closer comes after a space
            ends.discard(len(self.held))
        return self._take(sorted(ends))

    def flush(self) -> list[str]:
        pieces = self._take(self._ends("")) + super().flush()
        self._open_quotes = ""
        return pieces

    def _ends(self, continuation: str) -> list[int]:
        """Where sentences would end in the held text, if this came after it."""
        start = max(len(self.held) - _WINDOW, 0)
        text = SURROGATE.sub("\ufffd", self._open_quotes + self.held[start:] + continuation)
        shift = start - len(self._open_quotes)
        ends = {end + shift for end in _boundaries(text)}
        return sorted(end for end in ends if start < end <= len(self.held))

    def _take(self, ends: list[int]) -> list[str]:
        pieces, start = [], 0
        for end in ends:
            if _LETTER.search(piece := self.held[start:end]):  # a list's "1. " is no sentence
                pieces.append(piece)
                self._open_quotes = self._unclosed(piece)
                start = end
        self.held = self.held[start:]
        return pieces

    def _unclosed(self, piece: str) -> str:
        text = "" if "\n\n" in piece else self._open_quotes + piece
        return "".join(
            opener
            for opener, closer in _QUOTES.items()
            if (text.count(opener) % 2 if opener == closer else text.rfind(opener) > text.rfind(closer))
        )


def _boundaries(text: str) -> list[int]:
    found = []
    for end in accumulate(map(len, segment("en", text)[:-1])):
        stop = closers.end() if (closers := _CLOSERS.match(text, end)) else end
        if text.endswith(
            ("« ", "«\xa0", "«\u202f"), 0, stop
        ):  # until it is closed, the library takes it for a closer
            stop -= 2
        before, after = text[stop - 1], text[stop : stop + 1]
        if not after or (not before.isspace() and (before + after).isascii()):  # as inside a URL
            continue
        if (after.islower() or after.isdigit()) and before != "\n" and _goes_on(text, end):
            continue
        found.append(stop)
    return found


def _goes_on(text: str, end: int) -> bool:
    """Whether what is before `end` is a quotation or a French abbreviation, rather than a sentence."""
    near = max(end - _RECENT, 0)
    if text[near:end].rstrip().endswith(tuple(_QUOTES.values())):
        return True
    return end - near not in accumulate(map(len, segment("fr", text[near : end + _RECENT])))
