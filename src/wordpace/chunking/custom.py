"""Chunking by the user's own pattern or function.

Both are asked how long the first piece of a buffer is, and then again about the rest, until they do not know.
"""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import regex

from wordpace.checks import is_async_function
from wordpace.chunking.base import MAX_PIECE, Chunker, Tail, last_cut, worth_rescanning
from wordpace.chunking.clues import clues_of

Detector = Callable[[str], str | None]

_LOOK_BACK = 64  # characters before the new text in which a match is always looked for


class UsersPattern(NamedTuple):
    """A pattern that runs on its own library, with what spares it a search that must fail."""

    compiled: re.Pattern[str] | regex.Pattern[str]
    clues: list[re.Pattern[str]]

    def first_end(self, text: str, start: int = 0) -> int | None:
        """Return where the first match from `start` on ends, or None if there is none."""
        if not all(clue.search(text, start) for clue in self.clues):
            return None
        for match in self.compiled.finditer(text, start):
            if match.end():  # a bare lookahead also matches where the last piece ended
                return match.end()
        return None


class _PrefixChunker(Chunker):
    @abstractmethod
    def _first_length(self, buffer: str) -> int | None:
        """Return the length of the buffer's first piece, or None if that needs more text."""

    def cut(self, text: str, new: int) -> list[int]:
        cuts = []
        start = 0
        while start < len(text):
            buffer = text[start : start + MAX_PIECE]  # or one huge delta would be copied for each piece
            length = self._first_length(buffer)
            if length is None and len(buffer) < MAX_PIECE:
                break
            start += length or MAX_PIECE
            cuts.append(start)
        return cuts


class PatternChunker(_PrefixChunker):
    def __init__(self, pattern: UsersPattern) -> None:
        self._pattern = pattern
        self._scanned = 0  # how long the unfinished text was after the last scan

    def cut(self, text: str, new: int) -> list[int]:
        # Between full scans of a long buffer, a look at its end finds all but very long matches.
        near_the_end = max(new - _LOOK_BACK, 0)
        if worth_rescanning(len(text), self._scanned) or self._pattern.first_end(text, near_the_end):
            return self._scan(text)
        return []

    def cut_all(self, text: str) -> list[int]:
        cuts = self._scan(text)
        self._scanned = 0
        return sorted({*cuts, *super().cut_all(text)})

    def cut_overdue(self, text: str, overdue: int) -> list[int]:
        return self._scan(text)

    def tail(self, text: str) -> Tail:
        return Tail.TEXT

    def _scan(self, text: str) -> list[int]:
        cuts = super().cut(text, 0)
        self._scanned = len(text) - last_cut(cuts)
        return cuts

    def _first_length(self, buffer: str) -> int | None:
        return self._pattern.first_end(buffer)


class DetectorChunker(_PrefixChunker):
    def __init__(self, detect: Detector) -> None:
        self._detect = detect

    def _first_length(self, buffer: str) -> int | None:
        try:
            piece = self._detect(buffer)
        except (StopIteration, StopAsyncIteration) as error:  # would look like the stream's end
            raise RuntimeError(f"the chunking function raised {error!r}") from error
        except Exception as error:
            error.add_note("Raised by the chunking function given to smooth_stream().")
            raise
        if piece is None:
            return None
        if isinstance(piece, str) and piece and buffer.startswith(piece):
            return len(piece)
        error_type = ValueError if isinstance(piece, str) else TypeError
        raise error_type(
            "the chunking function must return a non-empty prefix of the buffer, or None to wait; "
            f"it returned {piece!r:.80}"
        )


def checked_pattern(pattern: re.Pattern[str] | regex.Pattern[str]) -> UsersPattern:
    if not isinstance(pattern.pattern, str):
        raise TypeError(f"chunking must be a pattern of str, not of bytes: {pattern.pattern!r}")
    if pattern.search(""):
        raise ValueError(
            "chunking must be a pattern that needs at least one character, "
            f"but {pattern.pattern!r} matches the empty string"
        )
    if isinstance(pattern, regex.Pattern):
        return UsersPattern(pattern, clues=[])
    return UsersPattern(pattern, clues_of(pattern))


def checked_detector(detect: Detector) -> Detector:
    if is_async_function(detect):
        raise TypeError(
            "chunking must be a plain function that returns a prefix of the buffer or None, not an async one"
        )
    return detect
