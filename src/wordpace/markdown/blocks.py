"""The scanner's way in. It decides what the start of each line means, and hands the rest to `inline.py`.

A line's start is held while it is undecided: `1` may become a list's marker, and two backticks a fence.
Once it is decided, the rest of the line passes straight through. `outline.py` reads each line again when it
is complete, and has the last word on fences.

These always hold:

- `_position` is that of the first character not yet dealt with, and `_undecided` is all the text after it.
- No inline markup reaches across the start of a block, or from one cell of a table's body to the next.
"""

import re

from wordpace.markdown.atoms import DISPLAY_MATHS
from wordpace.markdown.code_spans import OpenSpan, open_spans
from wordpace.markdown.fences import Fence
from wordpace.markdown.inline import InlineScanner
from wordpace.markdown.listener import Listener
from wordpace.markdown.outline import Leaf, Outline
from wordpace.markdown.spans import NOWHERE, Spans
from wordpace.markdown.syntax import (
    CODE_INDENT,
    HEADING_MARKER,
    ITEM_MARKER,
    MARGIN_CHARACTERS,
    TAB_SIZE,
    indent_of,
)
from wordpace.markdown.tables import IsRule, Table

MAX_OPEN = 1000
"""Markup that has not closed after this many characters is taken as plain text."""

SLICE = 128
"""The most characters to feed between calls of `forget`, so that what is open stays near `MAX_OPEN`."""

_LINE_EDGE = 2000  # characters that are kept of each end of a long line

_CONTAINER_MARKERS = re.compile(rf"(?:[ \t]*+(?:>|{ITEM_MARKER}(?=\s)))*+[ \t]*+")
_LATER_NUMBER = re.compile(r"(?!1[.)])\d+[.)]")  # only a list that starts at 1 interrupts a paragraph
_HEADING = re.compile(rf"{HEADING_MARKER}(?=\s)[ \t]*+")
_RULE_OR_UNDERLINE = r"([-*_=+])(?:\1|[ \t])*+"
_NO_CONTENT = re.compile(rf"(?:{_RULE_OR_UNDERLINE})?\r?\n")
_UNDECIDED = re.compile(
    rf"""
    \d{{1,9}}[.)]?                 # it may become an item's number
  | {HEADING_MARKER}[ \t]*+
  | `{{1,2}} | ~{{0,2}}            # it may become a fence, or nothing has come yet
  | `{{3,}}+[^`]*+ | ~{{3,}}+.*    # a fence waits for the end of its line
  | {_RULE_OR_UNDERLINE}           # or a bullet
    """,
    re.VERBOSE,
)


class BlockScanner:
    """Reads Markdown as it arrives, and reports to the spans and the listener.

    In CommonMark a line such as `<answer>` begins an HTML block, in which a fence is no fence. Models mean it
    as one all the same, so that rule applies only with `has_html_blocks`.
    """

    def __init__(
        self, spans: Spans, listener: Listener | None = None, *, has_html_blocks: bool = False
    ) -> None:
        self._spans = spans
        self._listener = listener or Listener()
        self._has_html_blocks = has_html_blocks
        self.inline = InlineScanner(spans, self._listener)
        self.fence: Fence | None = None
        """The fence of the code block that is open."""
        self.afresh_at = spans.start
        """The latest position from which a new scanner would read the same."""
        self._position = spans.start
        self._holds_from = 0  # markup before this position is no reason to hold text

        # The current line
        self._line = ""
        self._undecided = ""
        self._is_decided = False
        self._in_heading = False
        self._in_indented_code = False

        # The blocks around it
        self._outline = Outline()  # as it was before the current line
        self._table = Table()
        self._quote_depth = 0
        self._list_column = 0  # where the text of the latest list item begins, or 0 outside lists
        self._in_paragraph = False
        self._paragraph_at = 0
        self._markers = range(0)  # the positions of the latest markers that need text after them

    # Coming in

    def feed(self, text: str) -> None:
        *lines, rest = text.split("\n")
        for line in lines:
            self._feed_line(line + "\n")
            self._update_outline()
            if self._in_heading or self._table.has_body:
                self._end_paragraph()
            self._begin_line()
        if rest:
            self._feed_line(rest)

    def skim(self, text: str) -> None:
        """Read text that ends in a blank line for its blocks alone, which is far quicker than `feed`."""
        *lines, _ = text.split("\n")
        for line in lines:
            self._line = _shortened(self._line + line + "\n")
            self._update_outline()
        self._position += len(self._undecided) + len(text)
        self._start_block("", 0, needs_text=False)
        self._begin_line()
        self._quote_depth = 0
        self._list_column = sum(self._outline.containers)

    def end(self) -> None:
        """Take all that is open as plain text, since no more will come."""
        if self._undecided:
            self._decide(self._undecided)
        self._table.end()
        self.inline.end_paragraph()

    def forget(self, position: int) -> None:
        """Take all that is still open before this position as plain text."""
        if self._undecided and self._position < position:
            self._decide(self._undecided)
        if self._table.header_at < position:
            self._table.end()
        self.inline.forget(position)

    def let_go(self, position: int) -> None:
        """Stop holding for markup before this position, though it may still close."""
        self._holds_from = position
        self.inline.forget_brackets(position)

    # What is open

    def open_at(self) -> float:
        """Return the position of the first markup that more text may yet close."""
        first = self.inline.open_at(self._holds_from)
        if self._table.header_at >= self._holds_from:
            first = min(first, self._table.header_at)
        if self._undecided:
            marker_at = self._after_indent(self._undecided)
            if marker_at >= self._holds_from:
                first = min(first, marker_at)
        return first

    def undecided_at(self) -> float:
        """Return the start of the last line, if its meaning is not yet known."""
        return self._position if self._undecided else NOWHERE

    def header_at(self) -> float:
        """Return the start of a line that may yet turn out to be a table's header."""
        return self._table.header_at

    def bare_marker_at(self, end: int) -> int:
        """Return `end`, or the start of a block's markers if the text up to there ends in them."""
        if self._markers.start < end <= self._markers.stop:
            return self._markers.start
        return end

    def is_doubtful(self) -> bool:
        """Return whether all that is open may well be plain text."""
        return self.inline.is_doubtful() and not self._table.is_likely()

    def is_in_code(self) -> bool:
        return bool(self.fence) or self._in_indented_code

    def is_code_next(self) -> bool:
        """Return whether a word that came next would be in a fenced block, and not beside a fence."""
        if not self._outline.is_fenced():
            return False
        has_text = bool(self._line.strip(MARGIN_CHARACTERS))
        if has_text and not self._outline_after(self._line).is_fenced():
            return False
        return self._outline_after(self._line + "x").leaf is Leaf.CODE

    def open_spans(self) -> list[OpenSpan]:
        """Return the code spans that a word would be in if it came next, and their backticks followed it."""
        unread = self.inline.unread + self._undecided
        if "`" not in unread:
            return []
        leaf = self._outline_after(self._line + "x`").leaf
        if leaf not in (Leaf.HEADING, Leaf.PARAGRAPH, Leaf.MORE_PARAGRAPH):
            return []
        if not self._is_decided and leaf is not Leaf.MORE_PARAGRAPH:  # this line ends the earlier paragraph
            return open_spans(" ", self._undecided)
        return open_spans(self.inline.before_unread, unread)

    # Following the lines

    def _begin_line(self) -> None:
        self._undecided = ""
        self._is_decided = False
        self._in_heading = False
        self._in_indented_code = False

    def _feed_line(self, text: str) -> None:
        """Read more of the current line."""
        self._line = _shortened(self._line + text)
        if self._is_decided:
            self._pass_on(text)
            return
        line = self._undecided + text
        if self.fence and self._leaves_container(line):
            self.fence = None
        if self._is_undecided(line):
            self._undecided = line
        else:
            self._decide(line)

    def _update_outline(self) -> None:
        """Show the outline the whole line, and take its fence. A long line was decided by its start alone."""
        self._outline = self._outline_after(self._line)
        if not self._outline.is_fenced():
            self.fence = None
        elif not self.fence:
            self.inline.end_paragraph()
            self.fence = Fence.of_line(self._line, self._outline.closer)
        self._line = ""

    def _outline_after(self, line: str) -> Outline:
        return self._outline.after(line, has_html_blocks=self._has_html_blocks)

    def _leaves_container(self, line: str) -> bool:
        """Return whether the line ends the quotation or list item that the code block is in."""
        has_whole_margin = line.lstrip(MARGIN_CHARACTERS) not in ("", "\r")
        return has_whole_margin and self._outline.is_left_by(line)

    def _is_undecided(self, line: str) -> bool:
        if line.endswith("\n"):
            return False
        if self.fence:  # only the closing fence means anything
            content = line.lstrip(MARGIN_CHARACTERS).rstrip()
            return not content.strip(self.fence.delimiter[0])
        if self._table.judge_rule(line) is IsRule.TOO_EARLY:
            return True
        return bool(_UNDECIDED.fullmatch(line.removesuffix("\r"), _after_container_markers(line)))

    # Deciding what a line is. Each method is given as much of the line as has come.

    def _decide(self, line: str) -> None:
        self._undecided = ""
        self._is_decided = True
        if self.fence:
            self._read_fenced_code(line, self.fence)
        elif fence := self._fence_opened_by(line):
            self._open_fence(line, fence)
        elif self._continues_an_atom(line):
            self._pass_on(line)
        elif self._table.judge_rule(line) is IsRule.YES:
            self._read_table_rule(line)
        elif self._is_indented_code(line):
            self._in_indented_code = True
            self._pass_on(line)
        else:
            self._read_markers(line)

    def _fence_opened_by(self, line: str) -> Fence | None:
        may_be_fence = "```" in line or "~~~" in line  # which spares most lines a second reading
        if not may_be_fence or not line.endswith("\n"):
            return None
        outline = self._outline_after(line)
        if outline.leaf is not Leaf.OPENING_FENCE:
            return None
        return Fence.of_line(line, outline.closer)

    def _continues_an_atom(self, line: str) -> bool:
        """Return whether the line is more of a formula or of raw HTML, in which `-` or `>` means nothing."""
        unread = self.inline.unread
        is_blank = not line.strip()
        if unread.startswith("<") and self.inline.unread_at == self._paragraph_at:
            may_have_blank_lines = unread.startswith(("<!", "<?"))
            return may_have_blank_lines or not is_blank
        return unread.startswith(DISPLAY_MATHS) and not is_blank

    def _is_indented_code(self, line: str) -> bool:
        if self._in_paragraph or not line.strip():
            return False
        return indent_of(line.expandtabs(TAB_SIZE)) >= self._list_column + CODE_INDENT

    def _read_fenced_code(self, line: str, fence: Fence) -> None:
        code = line.lstrip(MARGIN_CHARACTERS)
        if code.startswith(fence.delimiter) and not self._outline_after(line).is_fenced():
            self.fence = None
            end = self._position + len(line)
            self._spans.add(end - len(code), end)
        self._pass_code(line)

    def _open_fence(self, line: str, fence: Fence) -> None:
        self._note_margin(line, len(fence.margin))
        self.fence = fence
        self._listener.code(self._position, self._position + len(line))
        self._start_block(line, len(line), needs_text=True)
        self._quote_depth = fence.margin.count(">")

    def _read_table_rule(self, line: str) -> None:
        # The header shows as a table only once the rule's last cell has a dash.
        last_dash_end = self._position + len(line.rstrip("\t\r\n |:"))
        self._spans.add(int(self._table.header_at), last_dash_end)
        self.inline.end_paragraph()
        self._table.begin_body()
        self._listener.row(self._position, is_rule=True)
        self._position += len(line)

    def _read_markers(self, line: str) -> None:
        """Read a line that may begin with the markers of quotations, list items and a heading."""
        is_number_in_prose = self._in_paragraph and not self._list_column and _LATER_NUMBER.match(line)
        column = 0 if is_number_in_prose else _after_container_markers(line)
        quote_depth = line.count(">", 0, column)
        self._note_margin(line, column)
        if _NO_CONTENT.match(line, column):
            self._start_block(line, len(line), needs_text=False)
        elif heading := _HEADING.match(line, column):
            self._in_heading = True
            self._start_block(line, heading.end(), needs_text=True)
            self._pass_on(line[heading.end() :])
        elif _has_item_marker(line, column) or quote_depth > self._quote_depth:
            self._start_block(line, column, needs_text=True)
            self._read_text(line[column:])
        else:
            self._read_plain_line(line, column)
            return  # its quotations stay open, even if it lacks their markers
        self._quote_depth = quote_depth

    def _read_plain_line(self, line: str, column: int) -> None:
        """Read a line that opens no container. To the paragraph, its margin is only white space."""
        self._markers = range(self._position, self._position + column)
        if ">" in line[:column]:
            self._listener.markers(self._position, self._position + column)
        self._pass_on(" " * column)
        self._read_text(line[column:])

    def _note_margin(self, line: str, column: int) -> None:
        """Note what the start of a line says about tables and lists. Its content begins at this column."""
        if not self._table.has_body:
            self._table.end()
            if not self._in_paragraph and not line[0].isspace():
                self.afresh_at = self._position
        if _has_item_marker(line, column):
            self._list_column = column
        elif column == 0 and not self._in_paragraph and line.strip():
            self._list_column = 0

    def _start_block(self, line: str, size: int, *, needs_text: bool) -> None:
        """Take the first `size` characters of the line as markers, which may need text after them to show."""
        self._end_paragraph()
        self._table.end()
        start = self._position
        end = start + size
        if needs_text:
            self._spans.add(self._after_indent(line), end + 1)
            self._markers = range(start, end)
        else:
            self._spans.add(self._after_indent(line), end)
            self._markers = range(0)
        self._listener.markers(start, end)
        self._position = end

    def _end_paragraph(self) -> None:
        self.inline.end_paragraph()
        self._in_paragraph = False

    def _read_text(self, text: str) -> None:
        """Read what follows a line's markers."""
        if text.startswith("|"):
            self._listener.row(self._position, is_rule=False)
            if not self._table.has_body:
                self._table.begin(self._position)
        if not self._in_paragraph:
            self._in_paragraph = True
            self._paragraph_at = self._position
        self._pass_on(text)

    def _after_indent(self, line: str) -> int:
        """Return the position of the current line's first character that is no space or tab."""
        return self._position + len(line) - len(line.lstrip(" \t"))

    # Passing a line's content on

    def _pass_on(self, text: str) -> None:
        if not text:
            return
        if self.is_in_code():
            self._pass_code(text)
            return
        for number, cell in enumerate(self._table.read(text)):
            if number > 0:
                self.inline.end_paragraph()
            self.inline.feed(cell, self._position)
            self._position += len(cell)

    def _pass_code(self, text: str) -> None:
        self._listener.code(self._position, self._position + len(text))
        self._position += len(text)


def _shortened(line: str) -> str:
    """Return a line of bounded length that opens or closes the same fence as this one."""
    if len(line) <= 3 * _LINE_EDGE:
        return line
    # Any text spoils a closing fence, and a backtick spoils an opening one.
    middle = line[_LINE_EDGE:-_LINE_EDGE]
    sample = middle.strip()[:1]
    if "`" in middle:
        sample += "`"
    return line[:_LINE_EDGE] + sample + line[-_LINE_EDGE:]


def _after_container_markers(line: str) -> int:
    """Return the column at which the line's content begins, after any markers of quotations and items."""
    markers = _CONTAINER_MARKERS.match(line)
    assert markers  # the pattern matches the empty string
    return markers.end()


def _has_item_marker(line: str, column: int) -> bool:
    return bool(line[:column].strip(MARGIN_CHARACTERS))
