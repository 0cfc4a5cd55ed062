"""Where a top-level block ends, in text that is still arriving. A real parser decides, a line at a time.

The text is parsed whenever a line is complete, and once more as soon as the start of the unfinished line
settles what that line is. If the parser then finds a second block, the first has ended for good.
"""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
# With a letter, a line's start means what it does however the line goes on. A tag or a fence may not.
_SETTLED = re.compile(r"[^<`\[\n]*?[^\W\d_]")
_LONGEST_START = 200  # characters that are looked at for that
_MOST_LINES = 12  # that are parsed again and again, before those that no longer matter are dropped


class _Line(NamedTuple):
    start: int
    text: str


class BlockEnds:
    """Finds the end of the first block in a text. The next block needs a new one."""

    def __init__(self) -> None:
        self._lines: list[_Line] = []  # the complete lines that matter to what follows
        self._read = 0  # up to the start of the unfinished line
        self._has_tried_unfinished = False

    def find(self, text: str, *, is_complete: bool) -> int | None:
        """Return where the next block begins, once that is certain. The text only grows from call to call."""
        while True:
            newline = text.find("\n", self._read)
            if newline < 0:
                break
            self._lines.append(_Line(self._read, text[self._read : newline + 1]))
            self._read = newline + 1
            self._has_tried_unfinished = False
            start = self._second_block(self._lines)
            if start:
                return start
        if self._lines and (is_complete or self._is_newly_settled(text)):
            self._has_tried_unfinished = True
            return self._second_block([*self._lines, _Line(self._read, text[self._read :])])
        return None

    def _is_newly_settled(self, text: str) -> bool:
        """Return whether the unfinished line is worth parsing now."""
        if self._has_tried_unfinished:
            return False
        return _SETTLED.match(text, self._read, self._read + _LONGEST_START) is not None

    def _second_block(self, lines: list[_Line]) -> int | None:
        """Return where the second block of these lines begins, if they have one."""
        tokens = _PARSER.parse("".join(line.text.replace("\r", "") for line in lines))
        starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
        if len(starts) > 1:
            return lines[starts[1]].start
        if lines is self._lines and len(lines) > _MOST_LINES:  # so that a long block takes linear time
            self._lines = [lines[number] for number in _lines_that_matter(tokens, lines)]
        return None


def _lines_that_matter(tokens: list[Token], lines: list[_Line]) -> list[int]:
    """Return the numbers of the last line, the last with text, and the first of each open block."""
    last = max((number for number, line in enumerate(lines) if line.text.strip()), default=0)
    kept = {last, len(lines) - 1}
    for token in tokens:
        if not token.map or token.type.endswith("list_open"):
            continue
        first, end = token.map
        if first <= last < end:
            kept.add(first)
            if token.type == "table_open":
                kept.add(first + 1)  # the rule below the header
    return sorted(kept)
