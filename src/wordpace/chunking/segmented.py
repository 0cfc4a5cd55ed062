"""Chunking by segments whose ends can still move when more text arrives."""

from abc import abstractmethod

import regex

from wordpace.chunking.base import MAX_PIECE, Chunker, worth_rescanning

GRAPHEME = regex.compile(r"\X")

# Segmenters look back over a whole run of flags for each flag, so they get text in slices.
_SLICE = 1024


def grapheme_end(text: str, least: int) -> int:
    """The first boundary between graphemes that is at least this far into the text."""
    return next(match.end() for match in GRAPHEME.finditer(text) if match.end() >= least)


class SegmentChunker(Chunker):
    """Holds back the last segments: even a space may yet get an accent."""

    expires = cuttable = True

    def __init__(self) -> None:
        super().__init__()
        self._scanned = 0

    @abstractmethod
    def _segments(self, text: str) -> list[str]:
        """Cut all of `text`, as if it were complete."""

    def _unsettled(self, segments: list[str]) -> int:
        """How many of the last segments more text could change."""
        return 1

    def feed(self, text: str) -> list[str]:
        if len(text) > _SLICE:
            return self._feed_in_slices(text, _SLICE)
        self.held += text
        pieces = self._cut() if worth_rescanning(len(self.held), self._scanned) else []
        return pieces if len(self.held) < MAX_PIECE else pieces + self.flush()

    def flush(self) -> list[str]:
        held, self.held, self._scanned = self.held, "", 0
        return self._segments(held)

    def expire(self, overdue: int) -> list[str]:
        pieces = self._cut() if self.held else []
        overdue -= sum(map(len, pieces))
        if not self.cuttable or overdue <= 0:
            return pieces
        segments, end = self._segments(self.held), 0
        while end < overdue and len(segments) > 1:
            pieces.append(segments.pop(0))
            end += len(pieces[-1])
        if end < overdue:
            # The last segment is still growing, so only its overdue graphemes go.
            stop = end + grapheme_end(self.held[end:], overdue - end)
            pieces.append(self.held[end:stop])
            end = stop
        self.held, self._scanned = self.held[end:], 0
        return pieces

    def _cut(self) -> list[str]:
        segments = self._segments(self.held)
        unsettled = self._unsettled(segments)
        self.held = "".join(segments[-unsettled:])
        self._scanned = len(self.held)
        return segments[:-unsettled]
