"""Chunking by the user's own pattern or function."""

from __future__ import annotations

import inspect
import re
from abc import abstractmethod
from collections.abc import Callable

import regex

from wordpace.chunking.base import MAX_PIECE, Chunker, worth_rescanning

Detector = Callable[[str], str | None]

_LOOK_BACK = 64


class _PrefixChunker(Chunker):
    """Asks again and again how long the buffer's first piece is."""

    @abstractmethod
    def _first_length(self, buffer: str) -> int | None: ...

    def feed(self, text: str) -> list[str]:
        self.held += text
        return self._cut()

    def _cut(self) -> list[str]:
        text, start, pieces = self.held, 0, []
        # The window keeps one huge delta from being copied whole for each of its pieces.
        while buffer := text[start : start + MAX_PIECE]:
            length = self._first_length(buffer)
            if length is None and len(buffer) < MAX_PIECE:
                break
            pieces.append(buffer[:length])
            start += len(pieces[-1])
        self.held = buffer
        return pieces


class PatternChunker(_PrefixChunker):
    expires = True

    def __init__(self, pattern: regex.Pattern[str]) -> None:
        super().__init__()
        self._pattern = pattern
        self._scanned = 0

    def feed(self, text: str) -> list[str]:
        near_end = max(0, len(self.held) - _LOOK_BACK)
        self.held += text
        # Between full scans of a long buffer, a look at its end finds all but very long matches.
        if worth_rescanning(len(self.held), self._scanned) or self._pattern.search(self.held, near_end):
            return self._cut()
        return []

    def flush(self) -> list[str]:
        return self._cut() + super().flush()

    def expire(self, overdue: int) -> list[str]:
        return self._cut()

    def _cut(self) -> list[str]:
        pieces = super()._cut()
        self._scanned = len(self.held)
        return pieces

    def _first_length(self, buffer: str) -> int | None:
        for match in self._pattern.finditer(buffer):
            if match.end():  # a bare lookahead also matches where the last piece ended
                return match.end()
        return None


class DetectorChunker(_PrefixChunker):
    def __init__(self, detect: Detector) -> None:
        super().__init__()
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


def checked_pattern(pattern: re.Pattern[str] | regex.Pattern[str]) -> regex.Pattern[str]:
    if not isinstance(pattern.pattern, str):
        raise TypeError(f"chunking must be a pattern of str, not of bytes: {pattern.pattern!r}")
    if pattern.search(""):
        raise ValueError(
            "chunking must be a pattern that needs at least one character, "
            f"but {pattern.pattern!r} matches the empty string"
        )
    if isinstance(pattern, regex.Pattern):
        return pattern
    # `re` takes quadratic time to fail on patterns like [^,]*,\s* where `regex` takes linear.
    flags = sum(regex.RegexFlag[flag.name] for flag in re.RegexFlag(pattern.flags) if flag.name)
    return regex.compile(pattern.pattern, flags | regex.VERSION0)


def checked_detector(detect: Detector) -> Detector:
    for function in (detect, type(detect).__call__):
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError(
                "chunking must be a plain function that returns a prefix of the buffer or None, "
                "not an async one"
            )
    return detect
