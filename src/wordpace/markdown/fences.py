"""The fence of an open code block, and how to close it and open it again. `outline.py` finds the fences."""

import re
from typing import NamedTuple, Self

from wordpace.markdown.syntax import CODE_INDENT, FENCE_START, leading_margin, margin_of

_FENCE_START = re.compile(FENCE_START)


class Fence(NamedTuple):
    margin: str
    """What keeps a line inside the same list item or quotation."""
    delimiter: str
    """Its row of backticks or tildes."""
    info: str
    """The rest of its opening line, such as the language, with the line break."""

    @classmethod
    def of_line(cls, line: str, delimiter: str) -> Self:
        markers, _, info = line.partition(delimiter)
        return cls(margin_of(markers), delimiter, info)

    def closed(self, text: str) -> str:
        """Return the text, which ends in this block, with a closing fence."""
        if not text.endswith("\n"):
            text += "\n"
        return text + self.margin + self.delimiter

    def opening(self, *, is_within_line: bool) -> str:
        """Return what opens this block again in a new text. The rest of a line needs its margin too."""
        line = standalone_margin(self.margin) + self.delimiter + self.info
        return line + self.margin if is_within_line else line


def standalone_margin(margin: str) -> str:
    """Return what puts a fence at this margin in a new text, where a deep one needs lists around it."""
    if len(margin) >= CODE_INDENT and margin.isspace():
        return "- " * (len(margin) // len("- "))
    return margin


def begins_with_fence(text: str) -> bool:
    """Return whether the text looks like a code block, which may be quoted or indented."""
    return bool(_FENCE_START.match(text, len(leading_margin(text))))
