"""Tool input is JSON, which a client parses as it comes. So a piece may end anywhere but in an escape."""

import re

from wordpace.chunking.base import Chunker

_CHARACTER = r"""
    [^\\] | \\[^u]
  | \\u[dD][89abAB][0-9a-fA-F]{2} (?: \\u[0-9a-fA-F]{4} | (?! \\?\Z | \\u[0-9a-fA-F]{0,3}\Z ) )  # a pair
  | \\u(?![dD][89abAB])[0-9a-fA-F]{4}
  | \\u(?=[0-9a-fA-F]{0,3}[^0-9a-fA-F])  # not JSON after all
"""
_PIECE = re.compile(rf"(?:{_CHARACTER}){{1,8}}", re.VERBOSE)


class ToolInputChunker(Chunker):
    def feed(self, text: str) -> list[str]:
        text, start, pieces = self.held + text, 0, []
        while piece := _PIECE.match(text, start):
            pieces.append(piece[0])
            start = piece.end()
        self.held = text[start:]
        return pieces
