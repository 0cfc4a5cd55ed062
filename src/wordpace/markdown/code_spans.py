"""A code span runs from a row of backticks to the next row of just as many. An escaped one opens nothing."""

import re
from typing import NamedTuple

import regex

LONGEST_SPAN = 1000
"""The most characters between the backticks of a span that the scanner finds."""

_TICKS = re.compile("`++")
_TICKS_OR_ESCAPE = re.compile(r"`++|\\.")

_OPENER_AND_CODE = r"(?<!`)(?P<ticks>`++)(?P<code>.+?)"
_CLOSER = r"(?<!`)(?P=ticks)(?!`)"
SPAN_OR_ESCAPE = regex.compile(rf"(?s)\\.|{_OPENER_AND_CODE}{_CLOSER}")
"""This finds the spans of a whole paragraph, however long. The match for an escape has no `ticks`."""
SPAN_SO_FAR_OR_ESCAPE = regex.compile(rf"(?s)\\.|{_OPENER_AND_CODE}(?:{_CLOSER}|\Z)")
"""This also finds a span that is still open at the end."""


class OpenSpan(NamedTuple):
    """Backticks that begin a code span if as many follow."""

    before: str
    """The character in front of them."""
    ticks: str
    code: str
    """The text after them, so far."""


def leading_ticks(text: str) -> str:
    return text[: len(text) - len(text.lstrip("`"))]


def closing_ticks(ticks: str, text: str, start: int, last: int) -> re.Match[str] | None:
    """Return the first row of exactly these backticks that begins between `start` and `last`."""
    for row in _TICKS.finditer(text, start, last + len(ticks) + 1):
        if row[0] == ticks and row.start() <= last:
            return row
    return None


def open_spans(before: str, text: str) -> list[OpenSpan]:
    """Return the backticks in the text that may yet close. The first that does is the code span."""
    spans = []
    at = 0
    while token := _TICKS_OR_ESCAPE.search(text, at):
        at = token.end()
        if token[0].startswith("\\"):
            continue
        closer = closing_ticks(token[0], text, at, at + LONGEST_SPAN)
        if closer:
            at = closer.end()
        else:
            in_front = text[token.start() - 1] if token.start() else before
            spans.append(OpenSpan(in_front, token[0], text[at:]))
    return spans
