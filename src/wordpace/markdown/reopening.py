"""What a message must repeat of the one before, so that it goes on in the same table or the same lists."""

from typing import NamedTuple

import regex

from wordpace.markdown.fences import standalone_margin
from wordpace.markdown.outline import Leaf, Outline
from wordpace.markdown.syntax import FENCE_START, ITEM_MARKER, LINES, TAB_SIZE, leading_margin, margin_of
from wordpace.markdown.tables import head_above

_INDENTED_FENCE = regex.compile(rf" ++(?={FENCE_START})")
_ITEM_MARKERS = regex.compile(rf"\G[ >]*+({ITEM_MARKER})(?=\s)")
_LONGEST_MARGIN = 200  # characters of the rest in which its first line's margin is looked for


def blocks_around(text: str, end: int, rest_at: int) -> str:
    """Return what puts the text from `rest_at` on back into its blocks, if a message ends at `end`."""
    table_head = head_above(text, end)
    if table_head:
        return table_head

    line_at = text.rfind("\n", 0, rest_at) + 1
    before = text[line_at:rest_at]
    if before.strip():  # the message ends within a line
        items = _open_items(text[:rest_at])
        if len(items) < 2:  # the rest of a top-level item is drawn well enough as a paragraph
            return ""
        innermost_markers = items[-1].bare_line.removesuffix("\n")
        return "".join(item.bare_line for item in items) + margin_of(innermost_markers) + " "
    if _INDENTED_FENCE.match(text, line_at):
        return standalone_margin(before)

    line = text[line_at : rest_at + _LONGEST_MARGIN].expandtabs(TAB_SIZE)
    margin = len(leading_margin(line))
    items = [item for item in _open_items(text[:line_at]) if item.column <= margin]
    if not items:
        return ""
    # Markdown has no indent without the items around it, so those come again, without their text.
    return "".join(item.bare_line for item in items) + before


class _Item(NamedTuple):
    bare_line: str
    """Its first line, without the text."""
    column: int
    """Where its text begins."""


def _open_items(text: str) -> list[_Item]:
    """Return the list items that the last line of the text is in, with the outermost first."""
    items: list[_Item] = []
    outline = Outline()
    for line in LINES.findall(text.expandtabs(TAB_SIZE)):
        outline = outline.after(line, has_html_blocks=False)
        if not line.strip("> \r\n") or outline.leaf in (Leaf.CODE, Leaf.MORE_PARAGRAPH):
            continue
        margin = len(leading_margin(line))
        items = [item for item in items if item.column <= margin]
        if not outline.containers:
            continue
        for marker in _ITEM_MARKERS.finditer(line):
            bare_line = margin_of(line[: marker.start(1)]) + marker[1] + "\n"
            items.append(_Item(bare_line, column=marker.end(1) + 1))
    return items
