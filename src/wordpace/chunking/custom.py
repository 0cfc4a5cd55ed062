"""Chunking by the user's own pattern or function."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import regex

from wordpace.checks import is_async_function
from wordpace.chunking.base import MAX_PIECE, Chunker, Tail, worth_rescanning
from wordpace.chunking.clues import clues_of

Detector = Callable[[str], str | None]

_LOOK_BACK = 64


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
    """Asks again and again how long the buffer's first piece is."""

    @abstractmethod
    def _first_length(self, buffer: str) -> int | None: ...

    def cut(self, text: str, new: int) -> list[int]:
        start, cuts = 0, []
        # The window keeps one huge delta from being copied whole for each of its pieces.
        while buffer := text[start : start + MAX_PIECE]:
            length = self._first_length(buffer)
            if length is None and len(buffer) < MAX_PIECE:
                break
            cuts.append(start := start + (length or MAX_PIECE))
        return cuts


class PatternChunker(_PrefixChunker):
    def __init__(self, pattern: UsersPattern) -> None:
        self._pattern = pattern
        self._scanned = 0

    def cut(self, text: str, new: int) -> list[int]:
        # Between full scans of a long buffer, a look at its end finds all but very long matches.
        near_the_end = max(new - _LOOK_BACK, 0)
        if worth_rescanning(len(text), self._scanned) or self._pattern.first_end(text, near_the_end):
            return self._scan(text)
        return []

    def cut_all(self, text: str) -> list[int]:
        cuts, self._scanned = self._scan(text), 0
        return sorted({*cuts, *super().cut_all(text)})

    def cut_overdue(self, text: str, overdue: int) -> list[int]:
        return self._scan(text)

    def tail(self, text: str) -> Tail:
        return Tail.TEXT

    def _scan(self, text: str) -> list[int]:
        cuts = super().cut(text, 0)
        self._scanned = len(text) - max(cuts, default=0)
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
        raise (ValueError if isinstance(piece, str) else TypeError)(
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


def on_regex(like: re.Pattern[str] | regex.Pattern[str], source: str) -> regex.Pattern[str]:
    """Compile the source for the `regex` library, with the flags of another pattern."""
    if isinstance(like, regex.Pattern):
        return regex.compile(source, like.flags, **like.named_lists)  # type: ignore[arg-type]
    flags = sum(regex.RegexFlag[flag.name] for flag in re.RegexFlag(like.flags) if flag.name)
    return regex.compile(source, flags | regex.VERSION0)


def checked_detector(detect: Detector) -> Detector:
    if is_async_function(detect):
        raise TypeError(
            "chunking must be a plain function that returns a prefix of the buffer or None, not an async one"
        )
    return detect
