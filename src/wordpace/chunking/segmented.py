"""Chunking by segments whose ends can still move when more text arrives."""

from abc import abstractmethod

import regex

from wordpace.chunking.base import MAX_PIECE, Chunker, in_slices, worth_rescanning

GRAPHEME = regex.compile(r"\X")

_HALF_A_FLAG = regex.compile(r"\p{Regional_Indicator}")
_JOINER = regex.compile(r"[\u200d\p{Canonical_Combining_Class=Virama}]")

# A letter of Hindi, Thai and their like, or of an Arabic or Hebrew word that is written with its vowels.
_MAY_GET_A_SIGN = regex.compile(
    r"(?:(?=[\p{L}\p{M}])\P{Indic_Syllabic_Category=Other}|(?<=[\u0591-\u05c7\u064b-\u065f]\w*)\w)\Z"
)
_LOOK_BACK = 8

# Segmenters look back over a whole run of flags for each flag, so they get text in slices.
_SLICE = 1024


def grapheme_end(text: str, least: int) -> int:
    """The first boundary between graphemes that is at least this far into the text."""
    return next(match.end() for match in GRAPHEME.finditer(text) if match.end() >= least)


def last_grapheme_end(text: str, most: int) -> int:
    """The last boundary that is at most this far into the text. A longer grapheme is cut there."""
    return max(
        (each.end() for each in GRAPHEME.finditer(text, 0, most + 1) if each.end() <= most), default=most
    )


def _ends_in_half_a_flag(text: str) -> bool:
    return bool(_HALF_A_FLAG.match(text[-1:]) and _HALF_A_FLAG.fullmatch(GRAPHEME.findall(text)[-1]))


class SegmentChunker(Chunker):
    """Holds back the last segments: even a space may yet get an accent."""

    expires = cuttable = True

    def __init__(self) -> None:
        super().__init__()
        self._scanned = 0
        self._flag_was_cut = False

    @abstractmethod
    def _segments(self, text: str) -> list[str]:
        """Cut all of `text`, as if it were complete."""

    def _unsettled(self, segments: list[str]) -> int:
        """How many of the last segments more text could change."""
        return 1

    def may_hurry(self) -> bool:
        is_unfinished = _JOINER.match(self.held[-1:]) or _ends_in_half_a_flag(self.held)
        return not is_unfinished and not _MAY_GET_A_SIGN.search(self.held[-_LOOK_BACK:])

    def feed(self, text: str) -> list[str]:
        if self._flag_was_cut:
            self._flag_was_cut = False
            if _HALF_A_FLAG.match(text):  # paired with what follows, it would spoil each flag after it
                return [text[0], *self.feed(text[1:])] if text[1:] else [text]
        return in_slices(text, _SLICE, self._feed)

    def _feed(self, text: str) -> list[str]:
        self.held += text
        pieces = self._cut() if worth_rescanning(len(self.held), self._scanned) else []
        return pieces if len(self.held) < MAX_PIECE else pieces + self.flush()

    def flush(self) -> list[str]:
        held, self.held, self._scanned, self._flag_was_cut = self.held, "", 0, False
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
        self._flag_was_cut = end == len(self.held) and _ends_in_half_a_flag(self.held)
        self.held, self._scanned = self.held[end:], 0
        return pieces

    def _cut(self) -> list[str]:
        segments = self._segments(self.held)
        unsettled = self._unsettled(segments)
        self.held = "".join(segments[-unsettled:])
        self._scanned = len(self.held)
        return segments[:-unsettled]
