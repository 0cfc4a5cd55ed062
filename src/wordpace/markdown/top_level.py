"""Where a top-level block ends, in text that is still arriving. A real parser decides, a line at a time."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
# With a letter, a line's start means what it does however the line goes on. A tag or a fence may not.
_SETTLED = re.compile(r"[^<`\[\n]*?[^\W\d_]")
_LONGEST_START = 200  # characters that are looked at for that
_MOST_LINES = 12


class BlockEnds:
    """For one block, and the text after it."""

    def __init__(self) -> None:
        self._lines: list[tuple[int, str]] = []  # those that matter to what follows, each with its start
        self._read = 0  # up to the start of the unfinished line
        self._has_tried_it = False

    def find(self, text: str, *, is_complete: bool) -> int | None:
        """Where the next block begins, once that is certain. The text only grows from call to call."""
        while end := text.find("\n", self._read) + 1:
            self._lines.append((self._read, text[self._read : end]))
            self._read, self._has_tried_it = end, False
            if start := self._second_block(self._lines):
                return start
        is_settled = not self._has_tried_it and _SETTLED.match(text, self._read, self._read + _LONGEST_START)
        if self._lines and (is_settled or is_complete):
            self._has_tried_it = True
            return self._second_block([*self._lines, (self._read, text[self._read :])])
        return None

    def _second_block(self, lines: list[tuple[int, str]]) -> int | None:
        tokens = _PARSER.parse("".join(line.replace("\r", "") for _, line in lines))
        starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
        if len(starts) > 1:
            return lines[starts[1]][0]
        if lines is self._lines and len(lines) > _MOST_LINES:
            self._lines = [lines[number] for number in _lines_that_matter(tokens, lines)]
        return None


def _lines_that_matter(tokens: list[Token], lines: list[tuple[int, str]]) -> list[int]:
    """The last, and the first of all that is still open there. So a long block is parsed only once."""
    last = max((number for number, (_, line) in enumerate(lines) if line.strip()), default=0)
    kept = {last, len(lines) - 1}
    for token in tokens:
        if token.map and token.map[0] <= last < token.map[1] and not token.type.endswith("list_open"):
            kept |= {
                token.map[0],
                token.map[0] + (token.type == "table_open"),
            }  # with the rule below a header
    return sorted(kept)
