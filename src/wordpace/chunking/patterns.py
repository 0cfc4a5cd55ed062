"""The chunkers that are one fixed pattern each: Mastra's "word" and "line", and tool input."""

import re

from wordpace.chunking.base import Chunker

# JavaScript's \s. Python's lacks U+FEFF, and adds U+001C to U+001F and U+0085.
_SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_TOOL_INPUT_PIECE = 8  # characters, which is about a word
_JSON_CHARACTER = r"""
    [^\\] | \\[^u]
  | \\u[dD][89abAB][0-9a-fA-F]{2} (?: \\u[0-9a-fA-F]{4} | (?! \\?\Z | \\u[0-9a-fA-F]{0,3}\Z ) )  # a pair
  | \\u(?![dD][89abAB])[0-9a-fA-F]{4}
  | \\u(?=[0-9a-fA-F]{0,3}[^0-9a-fA-F])  # not JSON after all
"""


class WordChunker(Chunker):
    """A piece ends with a row of delimiters."""

    # White space after a word. It begins with the space, and looks back, since `re` finds that sooner.
    _delimiters = re.compile(f"[{_SPACE}](?<=[^{_SPACE}][{_SPACE}])[{_SPACE}]*")

    def cut(self, text: str, new: int) -> list[int]:
        cuts = []
        start = new
        while found := self._delimiters.search(text, start):
            start = found.end()
            cuts.append(start)
        return cuts


class LineChunker(WordChunker):
    _delimiters = re.compile("\n+")


class ToolInputChunker(Chunker):
    """Tool input is JSON, which a client parses as it comes. So a piece may end anywhere but in an escape."""

    _piece = re.compile(rf"(?:{_JSON_CHARACTER}){{1,{_TOOL_INPUT_PIECE}}}", re.VERBOSE)

    def cut(self, text: str, new: int) -> list[int]:
        cuts = []
        start = 0
        while piece := self._piece.match(text, start):
            start = piece.end()
            cuts.append(start)
        return cuts
