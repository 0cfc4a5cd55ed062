"""What a table looks like: a header, a rule such as `|---|:-:|` below it, and then the rows of its body."""

import re
from enum import Enum, auto
from itertools import pairwise

import regex

from wordpace.markdown.spans import NOWHERE
from wordpace.markdown.syntax import margin_of

_PIPE = re.compile(r"(?<!\\)\|")
_RULE_SO_FAR = re.compile(r"[ \t>|:-]*+\r?\n?")
_RULE_CELL = re.compile("-+")

# A table's head is its header and its rule.
_ROW = r"[^\n]*\|[^\n]*+\n"
_RULE_FROM_FIRST_DASH = r"-[ \t\r|:-]*+\n"
_HEAD = re.compile(rf"{_ROW}[> \t|:]*+{_RULE_FROM_FIRST_DASH}")
_UNQUOTED_TABLE_AT_END = regex.compile(
    rf"(?m)^(?P<head>{_ROW}(?=[^\n]*\|)[ \t|:]*+{_RULE_FROM_FIRST_DASH})(?:{_ROW})++\Z"
)
_NEXT_ROW = re.compile(r"(?<=\n)[^\n]*\|")


class IsRule(Enum):
    """Whether a line is the rule that makes a table of the line before it."""

    YES = auto()
    NO = auto()
    TOO_EARLY = auto()


class Table:
    """A table begins as an ordinary line, and is one only once the rule below that has as many cells."""

    def __init__(self) -> None:
        self.header_at = NOWHERE
        """The start of a line that may be a header."""
        self.has_body = False
        self._header = ""
        self._last_character = ""  # which may be the backslash that escapes the next pipe

    def begin(self, position: int) -> None:
        """Take the line that begins here for a possible header."""
        self.header_at = position
        self._header = ""

    def begin_body(self) -> None:
        self.end()
        self.has_body = True

    def end(self) -> None:
        self.header_at = NOWHERE
        self._header = ""
        self.has_body = False

    def read(self, text: str) -> list[str]:
        """Note more of a line, and return it split before each pipe that ends a cell of the body."""
        if self.header_at < NOWHERE:
            self._header += text
        if not self.has_body:
            return [text]
        before = self._last_character
        self._last_character = text[-1]
        pipes = [pipe.start() - len(before) for pipe in _PIPE.finditer(before + text, len(before))]
        return [text[start:end] for start, end in pairwise([0, *pipes, len(text)])]

    def is_likely(self) -> bool:
        """Return whether the possible header has a whole cell."""
        return self._header.count("|") > 1

    def judge_rule(self, line: str) -> IsRule:
        if self.header_at == NOWHERE or not _RULE_SO_FAR.fullmatch(line):
            return IsRule.NO
        columns = _count_columns(self._header)
        cells = len(_RULE_CELL.findall(line)) if "|" in line else 0
        if cells > columns:
            return IsRule.NO
        if not line.endswith("\n"):
            return IsRule.TOO_EARLY
        return IsRule.YES if 0 < cells == columns else IsRule.NO


def with_rule(text: str) -> str:
    """Return the text with a rule that makes a table of its last line, if that has two cells or more."""
    trimmed = text.rstrip()
    header = trimmed.rpartition("\n")[2]
    columns = _count_columns(header)
    if columns < 2:
        return text
    margin = margin_of(header.partition("|")[0])
    return f"{trimmed}\n{margin}|{'-|' * columns}"


def head_at_start(text: str) -> str:
    """Return the head of the table that the text begins with, or "" if it begins with none."""
    head = _HEAD.match(text)
    return head[0] if head else ""


def head_above(text: str, position: int) -> str:
    """Return the head of the table that has a row of its body on each side of this position, or else ""."""
    if not _NEXT_ROW.match(text, position):
        return ""
    table = _UNQUOTED_TABLE_AT_END.search(text, 0, position)
    return table["head"] if table else ""


def _count_columns(header: str) -> int:
    """Count the cells of a header that begins with a pipe. The last cell need not end with one."""
    pipes = len(_PIPE.findall(header))
    return pipes - 1 if header.rstrip().endswith("|") else pipes
