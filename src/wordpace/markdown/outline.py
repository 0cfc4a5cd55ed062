"""Which blocks are open after each line, by the rules of CommonMark.

Whether a row of backticks or tildes is a fence depends on what is open around it. A line is read in three
steps. It continues some of the open containers, which are quotations and list items. It may open new ones.
What is left of it then continues or begins a leaf, such as a paragraph or a code block.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from wordpace.markdown.syntax import BULLET, CODE_INDENT, HEADING_MARKER, TAB_SIZE, indent_of

_QUOTE = 0  # among the containers, where any other number is the width of a list item's margin
_DEEPEST = 32  # containers; further markers are text, so that a line takes bounded time

_QUOTE_MARKER = re.compile(" {0,3}> ?")
_ITEM_MARKER = re.compile(rf" {{0,3}}(?:{BULLET}|(?P<number>[0-9]{{1,9}})[.)])(?= |$)")
_RULE = re.compile(r" {0,3}([-*_])(?: *+\1){2,}+ *+")
_UNDERLINE = re.compile(" {0,3}(?:-++|=++) *+")
_HEADING = re.compile(f"{HEADING_MARKER}(?: |$)")
_OPENING_FENCE = re.compile("`{3,}+(?!.*`)|~{3,}+")

_BLOCK_TAGS = (
    "address|article|aside|base|basefont|blockquote|body|caption|center|col|colgroup|dd|details|dialog|dir|"
    "div|dl|dt|fieldset|figcaption|figure|footer|form|frame|frameset|h[1-6]|head|header|hr|html|iframe|"
    "legend|li|link|main|menu|menuitem|nav|noframes|ol|optgroup|option|p|param|search|section|summary|table|"
    "tbody|td|tfoot|th|thead|title|tr|track|ul"
)
_RAW_TAGS = "pre|script|style|textarea"
_BLANK_LINE = "^ *$"
_HTML_ENDS = {  # by the start of the block
    rf"(?i)<(?:{_RAW_TAGS})(?:[ >]|$)": rf"(?i)</(?:{_RAW_TAGS})>",
    "<!--": "-->",
    r"<\?": r"\?>",
    "<![A-Za-z]": ">",
    r"<!\[CDATA\[": r"\]\]>",
    rf"(?i)</?(?:{_BLOCK_TAGS})(?: |/?>|$)": _BLANK_LINE,
}
_ATTRIBUTE = r""" ++[A-Za-z_:][A-Za-z0-9_.:-]*+(?: *+= *+(?:[^ "'=<>`]++|'[^']*+'|"[^"]*+"))?"""
_TAG_NAME = "[A-Za-z][A-Za-z0-9-]*+"
_LONE_TAG = re.compile(rf"(?:<{_TAG_NAME}(?:{_ATTRIBUTE})*+ *+/?>|</{_TAG_NAME} *+>) *+")


class Leaf(Enum):
    """What the latest line was, inside its containers."""

    NOTHING = auto()  # a blank line, a rule, indented code, or the last line of a block
    EMPTY_ITEM = auto()
    HEADING = auto()
    PARAGRAPH = auto()
    MORE_PARAGRAPH = auto()
    OPENING_FENCE = auto()
    CODE = auto()
    HTML = auto()


@dataclass(frozen=True, slots=True)
class Outline:
    """The open blocks. It never changes, so asking what a line would mean needs no copy."""

    containers: tuple[int, ...] = ()
    leaf: Leaf = Leaf.NOTHING
    closer: str = ""
    """The delimiter of the open fence, or the pattern that ends the open HTML block."""

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def is_fenced(self) -> bool:
        return self.leaf in (Leaf.OPENING_FENCE, Leaf.CODE)

    def is_left_by(self, line: str) -> bool:
        """Return whether the line lacks the margin of some open container."""
        depth, _ = self._enter(_normalized(line))
        return depth < len(self.containers)

    def after(self, line: str, *, has_html_blocks: bool) -> "Outline":
        """Return what is open after one more line."""
        depth, rest = self._enter(_normalized(line))
        if depth == len(self.containers):
            if self.is_fenced():
                return self._after_code(rest)
            if self.leaf is Leaf.HTML:
                return _after_html(self.containers, self.closer, rest)
        return self._after_markers(depth, rest, has_html_blocks)

    def _enter(self, line: str) -> tuple[int, str]:
        """Return how many containers the line continues, and the line without their margins."""
        for depth, width in enumerate(self.containers):
            if width == _QUOTE:
                marker = _QUOTE_MARKER.match(line)
                if not marker:
                    return depth, line
                line = line[marker.end() :]
            elif _is_blank(line):
                # An item may begin with one blank line, but not with two.
                if self.leaf is Leaf.EMPTY_ITEM and depth == len(self.containers) - 1:
                    return depth, line
            elif indent_of(line) >= width:
                line = line[width:]
            else:
                return depth, line
        return len(self.containers), line

    def _after_code(self, rest: str) -> "Outline":
        content = rest.strip(" ")
        is_fence = content.startswith(self.closer) and not content.strip(self.closer[0])
        if is_fence and indent_of(rest) < CODE_INDENT:
            return Outline(self.containers)
        return Outline(self.containers, Leaf.CODE, self.closer)

    def _after_markers(self, depth: int, rest: str, has_html_blocks: bool) -> "Outline":
        """Return what is open after a line that continues `depth` containers, and is not code or HTML."""
        follows_paragraph = self.leaf in (Leaf.PARAGRAPH, Leaf.MORE_PARAGRAPH)
        interrupts = follows_paragraph and depth == len(self.containers)
        if interrupts and _UNDERLINE.fullmatch(rest):
            return Outline(self.containers)

        opened, rest = _open_containers(rest, _DEEPEST - depth, interrupts=interrupts)
        containers = self.containers[:depth] + opened
        may_continue = follows_paragraph and not opened
        if _is_blank(rest):
            if opened and opened[-1] != _QUOTE:
                return Outline(containers, Leaf.EMPTY_ITEM)
            return Outline(containers)

        if indent_of(rest) < CODE_INDENT:
            rest = rest.lstrip(" ")
            if fence := _OPENING_FENCE.match(rest):
                return Outline(containers, Leaf.OPENING_FENCE, fence[0])
            if _HEADING.match(rest):
                return Outline(containers, Leaf.HEADING)
            if _RULE.fullmatch(rest):
                return Outline(containers)
            html_end = _html_end(rest, follows_paragraph=may_continue) if has_html_blocks else None
            if html_end:
                return _after_html(containers, html_end, rest)
        elif not may_continue:  # indented code
            return Outline(containers)

        if may_continue:  # even without its margins, and then its containers stay open
            return Outline(self.containers, Leaf.MORE_PARAGRAPH)
        return Outline(containers, Leaf.PARAGRAPH)


def _open_containers(rest: str, most: int, *, interrupts: bool) -> tuple[tuple[int, ...], str]:
    """Return the containers that a line opens, and the line without their markers."""
    opened: list[int] = []
    while len(opened) < most:
        if quote := _QUOTE_MARKER.match(rest):
            opened.append(_QUOTE)
            rest = rest[quote.end() :]
        elif width := _item_width(rest, interrupts=interrupts and not opened):
            opened.append(width)
            rest = rest[width:]
        else:
            break
    return tuple(opened), rest


def _item_width(rest: str, *, interrupts: bool) -> int | None:
    """Return the width of the margin of the list item that begins here, if one does."""
    marker = _ITEM_MARKER.match(rest)
    if not marker or _RULE.fullmatch(rest):
        return None
    content = rest[marker.end() :]
    is_later_number = marker["number"] and int(marker["number"]) != 1
    if interrupts and (is_later_number or _is_blank(content)):
        return None
    begins_with_code = indent_of(content) > CODE_INDENT
    if _is_blank(content) or begins_with_code:
        return marker.end() + 1
    return marker.end() + indent_of(content)


def _html_end(rest: str, *, follows_paragraph: bool) -> str | None:
    """Return the pattern that ends the HTML block that begins here, if one does."""
    if not rest.startswith("<"):
        return None
    for start, end in _HTML_ENDS.items():
        if re.match(start, rest):
            return end
    if not follows_paragraph and _LONE_TAG.fullmatch(rest):
        return _BLANK_LINE
    return None


def _after_html(containers: tuple[int, ...], end: str, rest: str) -> Outline:
    if re.search(end, rest):
        return Outline(containers)
    return Outline(containers, Leaf.HTML, end)


def _normalized(line: str) -> str:
    return line.rstrip("\r\n").expandtabs(TAB_SIZE)


def _is_blank(text: str) -> bool:
    return not text.strip(" ")
