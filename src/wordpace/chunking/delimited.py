"""Mastra's "word" and "line": a piece ends with a run of delimiters."""

import re

from wordpace.chunking.base import MAX_PIECE, Chunker

# JavaScript's \s. Python's lacks U+FEFF, and adds U+001C to U+001F and U+0085.
_SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"


class _DelimitedChunker(Chunker):
    _delimiter: re.Pattern[str]

    def feed(self, text: str) -> list[str]:
        start, end, pieces = 0, len(self.held), []
        text = self.held + text
        while match := self._delimiter.search(text, end):
            end = match.end()
            pieces.append(text[start:end])
            start = end
        self.held = text[start:]
        return pieces if len(self.held) < MAX_PIECE else pieces + self.flush()


class WordChunker(_DelimitedChunker):
    _delimiter = re.compile(f"[{_SPACE}](?<=[^{_SPACE}][{_SPACE}])[{_SPACE}]*")


class LineChunker(_DelimitedChunker):
    _delimiter = re.compile("\n+")
