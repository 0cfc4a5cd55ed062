"""Mastra's "word" and "line": a piece ends with a run of delimiters."""

import re

from wordpace.chunking.base import Chunker

# JavaScript's \s. Python's lacks U+FEFF, and adds U+001C to U+001F and U+0085.
_SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"


class _DelimitedChunker(Chunker):
    _delimiter: re.Pattern[str]

    def _cut(self, fresh: int) -> list[str]:
        text, start, pieces = self.held, 0, []
        for match in self._delimiter.finditer(text, len(text) - fresh):
            end = match.end()
            pieces.append(text[start:end])
            start = end
        self.held = text[start:]
        return pieces


class WordChunker(_DelimitedChunker):
    _delimiter = re.compile(f"(?<=[^{_SPACE}])[{_SPACE}]+")


class LineChunker(_DelimitedChunker):
    _delimiter = re.compile("\n+")
