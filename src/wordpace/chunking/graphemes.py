"""The "auto" and "character" chunkings, which never split a grapheme."""

import re
from collections import deque

import regex

from wordpace.chunking.markers import MARKER, LoneMarker
from wordpace.chunking.segmented import GRAPHEME, SegmentChunker
from wordpace.chunking.words import Word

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


class AutoChunker(SegmentChunker):
    def __init__(self) -> None:
        super().__init__()
        self._received = 0
        self._markers: deque[tuple[int, int]] = deque()  # from where to where, in all that was received

    def holds_plain_word(self) -> bool:
        return self.held[-1:].isascii()

    def begin_word(self) -> list[str]:
        if not (cuts := Word(self.held).cuts()):
            return []
        settled, self.held = self.held[: cuts[-1]], self.held[cuts[-1] :]
        return [Word(settled)]

    def _feed(self, text: str) -> list[str]:
        if marker := MARKER.search(text):
            if marker[0] == text:
                return [*self.flush(), LoneMarker(text)]
            self._markers += (
                (self._received + each.start(), self._received + each.end()) for each in MARKER.finditer(text)
            )
        self._received += len(text)
        return SegmentChunker._feed(self, text)

    def _segments(self, text: str) -> list[str]:
        """`text` is the end of all that was received."""
        segments: list[str] = (_ASCII_PIECE if text.isascii() else _AUTO_PIECE).findall(text)
        if self._markers:
            segments = self._joined_over_markers(segments, self._received - len(text))
        return list(map(Word, segments))

    def _joined_over_markers(self, segments: list[str], position: int) -> list[str]:
        while self._markers and self._markers[0][1] <= position:
            self._markers.popleft()
        inside = {each for start, end in self._markers for each in range(max(start, position) + 1, end)}
        joined: list[str] = []
        for segment in segments:
            joined.append(joined.pop() + segment if position in inside else segment)
            position += len(segment)
        return joined


class CharacterChunker(SegmentChunker):
    def _segments(self, text: str) -> list[str]:
        return GRAPHEME.findall(text)
