"""A table begins as an ordinary line, and is one only once the rule under its header has as many cells."""

import re
from math import inf

_PIPE = re.compile(r"(?<!\\)\|")
_RULE_SO_FAR = re.compile(r"[ \t>|:-]*+\r?\n?")
_RULE_CELL = re.compile("-+")


def count_columns(header: str) -> int:
    return len(_PIPE.findall(header)) - header.rstrip().endswith("|")


class Table:
    def __init__(self) -> None:
        self.header_at = inf
        """The start of a line that may be a header."""
        self.has_body = False
        self._header = ""
        self._last = ""

    def begin(self, position: int) -> None:
        self.header_at, self._header = position, ""

    def end(self) -> None:
        self.header_at, self._header, self.has_body = inf, "", False

    def confirm(self) -> None:
        self.end()
        self.has_body = True

    def cut(self, text: str) -> list[str]:
        """Note more of a line, and cut it before each pipe that ends a cell."""
        if self.header_at < inf:
            self._header += text
        if not self.has_body:
            return [text]
        last, self._last = self._last, text[-1]
        edges = [pipe.start() - len(last) for pipe in _PIPE.finditer(last + text, len(last))]
        return [text[start:end] for start, end in zip([0, *edges], [*edges, None], strict=True)]

    def is_likely(self) -> bool:
        return self._header.count("|") > 1

    def is_rule(self, line: str) -> bool | None:
        """Whether the line makes a table of the one before it, or None if it is too early to say."""
        if self.header_at == inf or not _RULE_SO_FAR.fullmatch(line):
            return False
        columns = count_columns(self._header)
        cells = len(_RULE_CELL.findall(line)) if "|" in line else 0
        if line.endswith("\n") or cells > columns:
            return 0 < cells == columns
        return None
