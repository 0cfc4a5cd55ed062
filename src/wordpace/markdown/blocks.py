"""What the start of a line means: markers, code, tables and the ends of paragraphs."""

import re
from math import inf
from typing import NamedTuple

from wordpace.markdown.inline import DISPLAY_MATHS, InlineScanner, OpenSpan, open_spans
from wordpace.markdown.listener import Listener
from wordpace.markdown.outline import Leaf, Outline
from wordpace.markdown.spans import Spans

_PIPE = re.compile(r"(?<!\\)\|")
_RULE_SO_FAR = re.compile(r"[ \t>|:-]*+\r?\n?")
_RULE_CELL = re.compile("-+")


def count_columns(header: str) -> int:
    return len(_PIPE.findall(header)) - header.rstrip().endswith("|")


class Table:
    """A table begins as an ordinary line, and is one only once the rule below that has as many cells."""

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


MAX_OPEN = 1000
"""Markup that has not closed after this many characters is let go."""

_LINE_EDGE = 2000  # characters that are kept of each end of a long line

_CONTAINERS = re.compile(r"(?:[ \t]*+(?:>|(?:[-+*]|\d{1,9}[.)])(?=\s)))*+[ \t]*+")
_LATER_NUMBER = re.compile(r"(?!1[.)])\d+[.)]")  # only a list that starts at 1 interrupts a paragraph
_HEADING = re.compile(r"#{1,6}(?=\s)[ \t]*+")
_NO_CONTENT = re.compile(r"(?:([-*_=+])(?:\1|[ \t])*+)?\r?\n")  # a blank line, a rule or an underline
_UNDECIDED = re.compile(
    r"\d{1,9}[.)]?|#{1,6}[ \t]*+|`{1,2}|`{3,}+[^`]*+|~{3,}+.*|~{0,2}|([-*_=+])(?:\1|[ \t])*+"
)


class Fence(NamedTuple):
    margin: str
    """What keeps a line inside the same list item or quotation."""
    marks: str
    info: str
    """The rest of its opening line, such as the language."""

    def closed(self, text: str) -> str:
        return text + ("" if text.endswith("\n") else "\n") + self.margin + self.marks


def margin_of(markers: str) -> str:
    return re.sub(r"[^>\s]", " ", markers)


class BlockScanner:
    """Reads each line's start, and hands the rest of it to the inline scanner unless it is code.

    In CommonMark a line such as `<answer>` begins an HTML block, in which a fence is no fence. Models mean it
    as one all the same, so that rule applies only with `has_html_blocks`.
    """

    def __init__(
        self, spans: Spans, listener: Listener | None = None, *, has_html_blocks: bool = False
    ) -> None:
        self._spans, self._listener = spans, listener or Listener()
        self._has_html_blocks = has_html_blocks
        self._outline = Outline()  # as it was before the current line
        self._line = ""  # the current one, so far
        self.inline = InlineScanner(spans, self._listener)
        self.fence: Fence | None = None
        """Of the code block that is open."""
        self.afresh_at = spans.start
        """The latest position from which a new scanner would read the same."""
        self._position = spans.start  # of the first character that has not been dealt with
        self._line_start: str | None = ""  # while its meaning is undecided
        self._let_go = 0
        self._in_heading = False
        self._quote_depth = self._list_column = self._paragraph_at = 0
        self._in_paragraph = self._in_indented_code = False
        self._markers = range(0)  # those of the latest block
        self._table = Table()

    def feed(self, text: str) -> None:
        *lines, rest = text.split("\n")
        for line in lines:
            self._feed_line(line + "\n")
            self._end_line()
            if self._in_heading or self._table.has_body:
                self.inline.end_paragraph()
                self._in_paragraph = False
            self._line_start, self._in_heading, self._in_indented_code = "", False, False
        if rest:
            self._feed_line(rest)

    def skim(self, text: str) -> None:
        """Read text that ends in a blank line for its blocks alone, which is far quicker than `feed`."""
        *lines, _ = text.split("\n")
        for line in lines:
            self._line = _shortened(self._line + line + "\n")
            self._end_line()
        self._position += len(self._line_start or "") + len(text)
        self._start_block("", 0, waits=False)
        self._line_start = ""
        self._in_heading = self._in_indented_code = False
        self._quote_depth = 0
        self._list_column = sum(self._outline.containers)

    def open_at(self) -> float:
        """The position of the first markup that more text may yet close."""
        open_at = self.inline.open_at(self._let_go)
        if self._table.header_at >= self._let_go:
            open_at = min(open_at, self._table.header_at)
        if self._line_start and (marker := self._marker_at(self._line_start)) >= self._let_go:
            return min(open_at, marker)
        return open_at

    def undecided_at(self) -> float:
        """The start of the last line, if its meaning is not yet known."""
        return self._position if self._line_start else inf

    def header_at(self) -> float:
        """The start of a line that may yet turn out to be a table's header."""
        return self._table.header_at

    def bare_marker_at(self, end: int) -> int:
        """The start of a block's markers, if text that ends here has nothing after them. Or else `end`."""
        return self._markers.start if self._markers.start < end <= self._markers.stop else end

    def is_in_code(self) -> bool:
        return bool(self.fence) or self._in_indented_code

    def is_code_next(self) -> bool:
        """Return whether a word that came next would be in a fenced block, and not beside a fence."""
        if not self._outline.is_fenced():
            return False
        is_closing = self._line.strip(" \t>") and not self._outline_after(self._line).is_fenced()
        return not is_closing and self._outline_after(self._line + "x").leaf is Leaf.CODE

    def open_spans(self) -> list[OpenSpan]:
        """Return the code spans that a word would be in if it came next, and their backticks followed it."""
        before, unread = self.inline.unread_with_context()
        line_start = self._line_start or ""
        if "`" not in unread and "`" not in line_start:
            return []
        leaf = self._outline_after(self._line + "x`").leaf
        if leaf not in (Leaf.HEADING, Leaf.PARAGRAPH, Leaf.MORE_PARAGRAPH):
            return []
        if self._line_start is not None and leaf is not Leaf.MORE_PARAGRAPH:
            return open_spans(" ", line_start)
        return open_spans(before, unread + line_start)

    def is_doubtful(self) -> bool:
        """Whether all that is open may well be plain text."""
        return self.inline.is_doubtful() and not self._table.is_likely()

    def let_go(self, position: int) -> None:
        """Stop holding for markup before this position, though it may still close."""
        self._let_go = position
        self.inline.forget_brackets(position)

    def forget(self, position: int) -> None:
        """Take all that is still open before this position as plain text."""
        if self._line_start and self._position < position:
            self._decide(self._line_start)
        if self._table.header_at < position:
            self._table.end()
        self.inline.forget(position)

    def end(self) -> None:
        if self._line_start:
            self._decide(self._line_start)
        self._table.end()
        self.inline.end_paragraph()

    def _feed_line(self, text: str) -> None:
        self._line = _shortened(self._line + text)
        if self._line_start is None:
            self._pass_on(text)
            return
        line = self._line_start + text
        if self.fence and self._leaves_container(line):
            self.fence = None
        if self._is_undecided(line):
            self._line_start = line
        else:
            self._decide(line)

    def _end_line(self) -> None:
        """The outline has the last word on fences, since a long line may have been decided by its start."""
        self._outline = self._outline_after(self._line)
        if not self._outline.is_fenced():
            self.fence = None
        elif not self.fence:
            self.inline.end_paragraph()
            self.fence = _fence_of(self._line, self._outline.closer)
        self._line = ""

    def _outline_after(self, line: str) -> Outline:
        return self._outline.after(line, has_html_blocks=self._has_html_blocks)

    def _leaves_container(self, line: str) -> bool:
        """A code block ends with its quotation or its list item."""
        has_whole_margin = line.lstrip(" \t>") not in ("", "\r")
        return has_whole_margin and self._outline.is_left_by(line)

    def _is_undecided(self, line: str) -> bool:
        if line.endswith("\n"):
            return False
        if self.fence:
            return not line.lstrip(" \t>").rstrip().strip(self.fence.marks[0])
        if (is_rule := self._table.is_rule(line)) is not False:
            return is_rule is None
        return bool(_UNDECIDED.fullmatch(line.removesuffix("\r"), _after_containers(line)))

    def _decide(self, line: str) -> None:
        self._line_start = None
        if self.fence:
            self._read_code(line, self.fence)
        elif fence := self._fence_opened_by(line):
            self._open_fence(line, fence)
        elif self._continues_an_atom(line):
            self._pass_on(line)
        elif self._table.is_rule(line):
            self._spans.add(int(self._table.header_at), self._position + len(line.rstrip("\t\r\n |:")))
            self.inline.end_paragraph()
            self._table.confirm()
            self._listener.row(self._position, is_rule=True)
            self._position += len(line)
        elif self._is_indented_code(line):
            self._in_indented_code = True
            self._pass_on(line)
        else:
            self._read_markers(line)

    def _fence_opened_by(self, line: str) -> Fence | None:
        if not line.endswith("\n") or ("```" not in line and "~~~" not in line):
            return None
        outline = self._outline_after(line)
        if outline.leaf is not Leaf.OPENING_FENCE:
            return None
        return _fence_of(line, outline.closer)

    def _open_fence(self, line: str, fence: Fence) -> None:
        self._note_margin(line, len(fence.margin))
        self.fence = fence
        self._listener.code(self._position, self._position + len(line))
        self._start_block(line, len(line), waits=True)
        self._quote_depth = fence.margin.count(">")

    def _continues_an_atom(self, line: str) -> bool:
        """The lines of a formula or of raw HTML may begin with "-" or ">", and mean nothing by it."""
        start, unread = self.inline.unread()
        if unread.startswith("<") and start == self._paragraph_at:
            return bool(line.strip()) or unread.startswith(("<!", "<?"))
        return unread.startswith(DISPLAY_MATHS) and bool(line.strip())

    def _is_indented_code(self, line: str) -> bool:
        line = line.expandtabs(4)
        indent = len(line) - len(line.lstrip(" "))
        return not self._in_paragraph and bool(line.strip()) and indent >= self._list_column + 4

    def _note_margin(self, line: str, content: int) -> None:
        """Note what the text before the line's content, which begins at this column, says about lists."""
        if not self._table.has_body:
            self._table.end()
            if not self._in_paragraph and not line[0].isspace():
                self.afresh_at = self._position
        has_markers = line[:content].strip(" \t>")
        if has_markers or (not content and not self._in_paragraph and line.strip()):
            self._list_column = content

    def _read_markers(self, line: str) -> None:
        is_prose = self._in_paragraph and not self._list_column and _LATER_NUMBER.match(line)
        content = 0 if is_prose else _after_containers(line)
        markers, depth = line[:content].strip(" \t>"), line.count(">", 0, content)
        self._note_margin(line, content)
        if _NO_CONTENT.match(line, content):
            self._start_block(line, len(line), waits=False)
        elif heading := _HEADING.match(line, content):
            self._in_heading = True
            self._start_block(line, heading.end(), waits=True)
            self._pass_on(line[heading.end() :])
        elif markers or depth > self._quote_depth:
            self._start_block(line, content, waits=True)
            self._read_text(line[content:])
        else:  # the paragraph goes on, and a quotation's markers are only white space to it
            self._markers = range(self._position, self._position + content)
            if depth:
                self._listener.markers(self._position, self._position + content)
            self._pass_on(" " * content)
            self._read_text(line[content:])
            return
        self._quote_depth = depth

    def _start_block(self, line: str, size: int, *, waits: bool) -> None:
        """The line's first `size` characters are markers. If it `waits`, they need what follows them."""
        self.inline.end_paragraph()
        self._table.end()
        self._spans.add(self._marker_at(line), self._position + size + waits)
        self._markers = range(self._position, self._position + size * waits)
        self._listener.markers(self._position, self._position + size)
        self._position += size
        self._in_paragraph = False

    def _read_text(self, text: str) -> None:
        if text.startswith("|"):
            self._listener.row(self._position, is_rule=False)
            if not self._table.has_body:
                self._table.begin(self._position)
        if not self._in_paragraph:
            self._in_paragraph, self._paragraph_at = True, self._position
        self._pass_on(text)

    def _read_code(self, line: str, fence: Fence) -> None:
        code = line.lstrip(" \t>")
        column = len(line) - len(code)
        if code.startswith(fence.marks) and not self._outline_after(line).is_fenced():
            self.fence = None
            self._spans.add(self._position + column, self._position + len(line))
        self._listener.code(self._position, self._position + len(line))
        self._position += len(line)

    def _pass_on(self, text: str) -> None:
        if not text or self.is_in_code():
            self._listener.code(self._position, self._position + len(text))
            self._position += len(text)
            return
        for number, cell in enumerate(self._table.cut(text)):
            if number:
                self.inline.end_paragraph()
            self.inline.feed(cell, self._position)
            self._position += len(cell)

    def _marker_at(self, line: str) -> int:
        return self._position + len(line) - len(line.lstrip(" \t"))


def _fence_of(line: str, marks: str) -> Fence:
    markers, _, info = line.partition(marks)
    return Fence(margin_of(markers), marks, info)


def _shortened(line: str) -> str:
    """Return a line of bounded length that opens or closes the same fence as this one."""
    if len(line) <= 3 * _LINE_EDGE:
        return line
    middle = line[_LINE_EDGE:-_LINE_EDGE]
    sample = middle.strip()[:1]
    if "`" in middle:
        sample += "`"
    return line[:_LINE_EDGE] + sample + line[-_LINE_EDGE:]


def _after_containers(line: str) -> int:
    return match.end() if (match := _CONTAINERS.match(line)) else 0
