"""The pieces of Markdown's block syntax that several readers need, each spelt once."""

import re

TAB_SIZE = 4
CODE_INDENT = 4
"""A line that is indented by so many columns, beyond its list item's margin, is code."""

MARGIN_CHARACTERS = " \t>"
"""A margin is the start of a line that keeps it inside its quotations and list items."""

# These are sources, from which a reader builds its own patterns.
BULLET = "[-+*]"
ITEM_MARKER = rf"(?:{BULLET}|\d{{1,9}}[.)])"
HEADING_MARKER = "[#]{1,6}"  # a bare # would begin a comment in a verbose pattern
FENCE_START = "(?:```|~~~)"

LINES = re.compile(r"[^\n]*\n|[^\n]+")
"""Unlike `str.splitlines`, this ends a line only at a line feed."""

_NOT_MARGIN = re.compile(r"[^>\s]")


def margin_of(markers: str) -> str:
    """Return the margin for the lines below one that begins with these markers: `> 1. ` gives `>    `."""
    return _NOT_MARGIN.sub(" ", markers)


def leading_margin(text: str) -> str:
    """Return the spaces and quotation markers that the text begins with."""
    return text[: len(text) - len(text.lstrip("> "))]


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
