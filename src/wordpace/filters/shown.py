"""What a filter of tags remembers of the text that it has let through.

That text says whether the next tag is in code, what stands before it on its line, and how much of the
whitespace after it is spare. Most answers have few tags, so the text is only gathered until one comes.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wordpace.markdown.code import CodeFinder

_BATCH = 2048  # characters that the Markdown scanner reads at a time
_TAIL = 200  # characters before a tag that are looked at


class Shown:
    def __init__(self) -> None:
        self._unread = ""  # by the scanner
        self._code: CodeFinder | None = None
        self._has_code_marks = False  # in what the scanner has read
        self._read_tail = ""  # the end of the text before `_unread`
        self._read_in_block = 0  # characters
        self._has_read_words = False

    def add(self, text: str) -> None:
        self._unread += text
        if len(self._unread) >= _BATCH:
            # The batches have one size, so that what the scanner forgets does not depend on the deltas.
            unread = self._unread
            stop = len(unread) - len(unread) % _BATCH
            for start in range(0, stop, _BATCH):
                self._scan(unread[start : start + _BATCH])
            self._unread = unread[stop:]

    def code_finder(self) -> CodeFinder | None:
        """Return a finder that has read all of this block, or None if the block can have no code."""
        if not self._has_code_marks and not _has_code_marks(self._unread):
            return None
        if self._unread:
            self._scan(self._unread)
            self._unread = ""
        return self._code

    def line(self) -> str:
        """Return the end of the last line of this block."""
        size = self._read_in_block + len(self._unread)
        if not size:
            return ""
        return self._tail()[-size:].rpartition("\n")[2]

    def spare_whitespace(self, *, drops_spaces: bool) -> SpareWhitespace:
        """Return what to drop of the whitespace after a tag that is removed here."""
        if not self._has_read_words and _is_blank(self._unread):
            return SpareWhitespace(drops_all=True)
        tail = self._tail()
        whitespace = tail[len(tail.rstrip()) :]
        breaks = whitespace.count("\n")
        spaces = len(whitespace.rpartition("\n")[2])
        return SpareWhitespace(breaks=breaks, spaces=spaces, drops_first_spaces=drops_spaces or breaks > 0)

    def end_block(self) -> None:
        """Begin anew outside code, and at the start of a line."""
        self._remember(self._unread)
        self._unread = ""
        self._code = None
        self._has_code_marks = False
        self._read_in_block = 0

    def _tail(self) -> str:
        return (self._read_tail + self._unread[-_TAIL:])[-_TAIL:]

    def _scan(self, text: str) -> None:
        if not self._code:
            from wordpace.markdown.code import CodeFinder  # here, to keep `regex` out of `import wordpace`

            self._code = CodeFinder()
        self._code.feed(text)
        self._has_code_marks = self._has_code_marks or _has_code_marks(text)
        self._remember(text)

    def _remember(self, text: str) -> None:
        self._read_tail = (self._read_tail + text)[-_TAIL:]
        self._read_in_block += len(text)
        self._has_read_words = self._has_read_words or not _is_blank(text)


@dataclass(slots=True)
class SpareWhitespace:
    """The whitespace that may still be dropped after a removed tag, since the text before it has as much."""

    breaks: int = 0
    spaces: int = 0
    drops_first_spaces: bool = False
    """Whether all the spaces before the first line break go."""
    drops_all: bool = False

    def trim(self, text: str) -> str:
        """Return the text without its spare whitespace. Once some text is left, no more is spare."""
        if self.drops_all:
            return text.lstrip()
        for position, character in enumerate(text):
            if not self._drops(character):
                return text[position:]
        return ""

    def _drops(self, character: str) -> bool:
        """Return whether the next character is spare, and count it."""
        if character == "\r":
            return self.breaks > 0
        if character == "\n":
            self.drops_first_spaces = False
            self.breaks -= 1
            return self.breaks >= 0
        if not character.isspace():
            return False
        if self.drops_first_spaces:
            return True
        self.spaces -= 1
        return self.spaces >= 0


def _has_code_marks(text: str) -> bool:
    return "`" in text or "~" in text


def _is_blank(text: str) -> bool:
    return not text.lstrip("\ufeff").strip()
