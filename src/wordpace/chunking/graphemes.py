"""The "auto" and "character" chunkings, which never split a grapheme."""

import re

import regex

from wordpace.chunking.segmented import GRAPHEME, SegmentChunker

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
    def holds_plain_word(self) -> bool:
        return self.held[-1:].isascii()

    def _segments(self, text: str) -> list[str]:
        return (_ASCII_PIECE if text.isascii() else _AUTO_PIECE).findall(text)


class CharacterChunker(SegmentChunker):
    def _segments(self, text: str) -> list[str]:
        return GRAPHEME.findall(text)
