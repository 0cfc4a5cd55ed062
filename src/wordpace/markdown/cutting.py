"""Where a message ends that has grown past its limit. Lengths are in UTF-16 units."""

from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import regex

from wordpace.markdown.blocks import MAX_OPEN, BlockScanner, Fence, margin_of
from wordpace.markdown.emphasis import Delimiters, Openers
from wordpace.markdown.inline import InlineScanner
from wordpace.markdown.listener import Listener
from wordpace.markdown.outline import Leaf, Outline
from wordpace.markdown.spans import Spans

_PARAGRAPH, _LINE, _SENTENCE, _WORD, _GRAPHEME, _ANYWHERE = map(
    regex.compile,
    [
        r"\n[ \t\r]*+\n",
        r"\n",
        r"""\p{Sentence_Terminal}["'”’»)*_]*+\s|[。！？][」』）]*+""",
        r"\s",
        r"\X",
        r"(?s).",
    ],
)
_BLANK_LINES = regex.compile(r"\s*\n|")
_INDENTED_FENCE = regex.compile(r" ++(?=```|~~~)")
_ROW = regex.compile(r"(?<=\n)[^\n]*\|")
_TABLE_AT_END = regex.compile(
    r"(?m)^([^\n]*\|[^\n]*+\n(?=[^\n]*\|)[ \t|:]*+-[ \t\r|:-]*+\n)(?:[^\n]*\|[^\n]*+\n)++\Z"
)
_LINES = regex.compile(r"[^\n]*\n|[^\n]+")
_ITEM_MARKERS = regex.compile(r"\G[ >]*+([-+*]|\d{1,9}[.)])(?=\s)")
# Each also matches an escape, so that an escaped backtick opens nothing.
_CODE_SPAN = regex.compile(r"(?s)\\.|(?<!`)(?P<ticks>`++)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)")
_CODE_SPAN_SO_FAR = regex.compile(r"(?s)\\.|(?<!`)(?P<ticks>`++)(?P<code>.+?)(?:(?<!`)(?P=ticks)(?!`)|\Z)")
_LONGEST_SPAN = 16_384  # how far beyond a message the closer of a span is looked for
_MOST_OPEN = 32  # openers that are remembered, so that each mark takes bounded time
_LOOK_AHEAD = 200  # for the ends of spans that begin in the message


def fits(text: str, max_length: int) -> bool:
    if 2 * len(text) <= max_length:  # as is usual, and then it need not be encoded
        return True
    return len(text) <= max_length and len(text.encode("utf-16-le", "surrogatepass")) <= 2 * max_length


class Cut(NamedTuple):
    message: str
    """The most of the text that makes a good message. It may be empty."""
    opening: str
    """What must stand before the rest, so that it is drawn as in the whole text."""
    rest: str


class _Place(NamedTuple):
    end: int
    fence: Fence | None
    """Of the code block that it is in."""
    mends_markup: bool


def first_message(text: str, max_length: int, *, is_markdown: bool, is_complete: bool = False) -> Cut:
    """Cut the first message off the text, to which more may be added unless it `is_complete`."""
    if text[: max_length // 2].isspace():
        return Cut("", "", text.lstrip())
    markup = _Markup(text[: max_length + _LOOK_AHEAD] if is_markdown else "")
    spans = cache(lambda: _spans_of(text, max_length, is_complete))
    last = len(text.rstrip())
    for end, fence, mends_markup in _places(text[: max_length + 2], markup):
        message = text[:end].rstrip()
        if not message or end > last or not fits(message, max_length):
            continue
        rest = _BLANK_LINES.sub("", text[end:], count=1)
        cut: Cut | None
        if fence and end == last:
            cut = None
        elif fence:
            cut = Cut(fence.closed(message), _opening(fence, text[end - 1]), rest)
        elif not is_markdown:
            cut = Cut(message, "", rest)
        elif mends_markup:
            cut = _cut_in_prose(text, end, max_length, spans())
        else:
            cut = Cut(message, "", rest.lstrip())
        # Opening the markup again must leave less to do than there was.
        if cut and len(cut.opening) < end and fits(cut.message, max_length):
            return cut
    return Cut("", "", text.lstrip())


def _places(window: str, markup: "_Markup") -> Iterator[_Place]:
    """Yield the places where a message could end, with the best first."""

    def ends(pattern: regex.Pattern[str]) -> list[int]:
        return [match.end() for match in pattern.finditer(window)][::-1]

    for pattern in (_PARAGRAPH, _LINE, _SENTENCE, _WORD):
        for end in ends(pattern):
            if not markup.covers(end):
                yield _Place(end, markup.fence_at(end), mends_markup=True)
    for pattern in (_WORD, _GRAPHEME):
        for end in ends(pattern):
            yield _Place(end, markup.fence_at(end), mends_markup=True)
    for pattern in (_GRAPHEME, _ANYWHERE):  # there is no room for markup
        for end in ends(pattern):
            yield _Place(end, None, mends_markup=False)


def _cut_in_prose(text: str, end: int, max_length: int, spans: list["_Span"]) -> Cut | None:
    """Close the spans that the cut is in, and open them again. Return None if it would split their marks."""
    message = text[:end].rstrip()
    rest = text[end:].lstrip()
    rest_at = len(text) - len(rest)
    if any(span.is_spoilt_by(len(message), rest_at) for span in spans):
        return None

    open_spans = [span for span in spans if span.inside.start < end < span.inside.stop]
    for span in reversed(open_spans):
        if span.closer:
            message += span.closer
        else:  # a link whose address has not come yet shows its label alone
            message = message[: span.start] + message[span.start + len(span.opener) :]
    openers = "".join(span.opener for span in open_spans)

    blocks = _blocks_around(text, end, rest_at)
    if 2 * len(blocks) >= max_length:
        blocks = ""
    return Cut(message, blocks + openers, rest)


def _blocks_around(text: str, end: int, rest_at: int) -> str:
    """Return what puts the text from `rest_at` on back into its table or its lists."""
    if _ROW.match(text, end):
        table = _TABLE_AT_END.search(text, 0, end)
        if table:
            return table[1]

    line_at = text.rfind("\n", 0, rest_at) + 1
    before = text[line_at:rest_at]
    if before.strip():  # the cut is within a line
        items = _open_items(text[:rest_at])
        if len(items) < 2:  # the rest of a top-level item is drawn well enough as a paragraph
            return ""
        return "".join(item.bare_line for item in items) + margin_of(items[-1].bare_line[:-1]) + " "
    if _INDENTED_FENCE.match(text, line_at):
        return _at_margin(before)

    line = text[line_at : rest_at + _LOOK_AHEAD].expandtabs(4)
    margin = _width_of_margin(line)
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
    for line in _LINES.findall(text.expandtabs(4)):
        outline = outline.after(line, has_html_blocks=False)
        if not line.strip("> \r\n") or outline.leaf in (Leaf.CODE, Leaf.MORE_PARAGRAPH):
            continue
        margin = _width_of_margin(line)
        items = [item for item in items if item.column <= margin]
        if not outline.containers:
            continue
        for marker in _ITEM_MARKERS.finditer(line):
            bare_line = margin_of(line[: marker.start(1)]) + marker[1] + "\n"
            items.append(_Item(bare_line, column=marker.end(1) + 1))
    return items


def _width_of_margin(line: str) -> int:
    return len(line) - len(line.lstrip("> "))


class _Span(NamedTuple):
    """Emphasis, a code span or a link."""

    opener: str
    inside: range
    """The positions of the text between its marks."""
    closer: str

    @property
    def start(self) -> int:
        return self.inside.start - len(self.opener)

    def is_spoilt_by(self, message_end: int, rest_at: int) -> bool:
        """Return whether such a cut would leave one of the two messages with the marks and no text."""
        is_in_opener = self.start < message_end <= self.inside.start
        is_in_closer = self.inside.stop <= rest_at < self.inside.stop + len(self.closer)
        return is_in_opener or is_in_closer


def _spans_of(text: str, max_length: int, is_complete: bool) -> list[_Span]:
    """Return the spans of each paragraph that begins within the limit, with the outermost first."""
    seen = text[: max_length + _LONGEST_SPAN]
    paragraphs: list[range] = []
    outline = Outline()
    for line in _LINES.finditer(seen):
        outline = outline.after(line[0], has_html_blocks=False)
        if outline.leaf is Leaf.MORE_PARAGRAPH:
            paragraphs[-1] = range(paragraphs[-1].start, line.end())
        elif line.start() > max_length:
            break
        elif outline.leaf in (Leaf.PARAGRAPH, Leaf.HEADING):
            paragraphs.append(range(line.start(), line.end()))

    spans: list[_Span] = []
    for paragraph in paragraphs:
        may_grow = paragraph.stop == len(seen) and not is_complete
        spans += _SpanFinder(seen, paragraph, may_grow).find()
    return sorted(spans, key=lambda span: span.start)


class _SpanFinder(Listener):
    """Finds the spans of one paragraph, however long they are.

    While the paragraph may grow, an opener that has not closed yet is taken for one that will.
    """

    def __init__(self, text: str, paragraph: range, may_grow: bool) -> None:
        self._text = text
        self._paragraph = paragraph
        self._may_grow = may_grow
        self._found: list[_Span] = []
        self._openers = Openers(Spans())
        self._brackets: deque[int] = deque(maxlen=_MOST_OPEN)  # those that may yet begin a link

    def find(self) -> list[_Span]:
        start, stop = self._paragraph.start, self._paragraph.stop
        # The scanner gives up on long code spans, so those are found first, and hidden from it.
        code_span = _CODE_SPAN_SO_FAR if self._may_grow else _CODE_SPAN
        prose = code_span.sub(self._hide_code, self._text[start:stop])
        scanner = InlineScanner(Spans(start), self)
        scanner.feed(prose, start)
        unread_at, unread = scanner.unread()
        if self._may_grow and self._brackets and unread.startswith("]"):
            self._found.append(_Span("[", range(self._brackets.pop() + 1, unread_at), ""))
        scanner.end_paragraph()
        if self._may_grow:
            self._guess_at_open_spans()
        return self._found

    def delimiters(self, marks: Delimiters) -> None:
        openers = self._openers.after([])[-_MOST_OPEN:]
        if openers:
            self._openers.forget(openers[0].start)
        waiting = [(opener, opener.unused) for opener in openers]
        self._openers.add(replace(marks))  # a copy, since the scanner pairs them too
        closer_at = marks.start
        for opener, unused_before in reversed(waiting):
            used = opener.mark * (unused_before - opener.unused)
            if used:
                self._found.append(_Span(used, range(opener.start + unused_before, closer_at), used))
                closer_at += len(used)

    def bracket(self, start: int, *, is_image: bool) -> None:
        if not is_image:
            self._brackets.append(start)

    def closing_bracket(self, opener: int, start: int, end: int) -> None:
        if opener not in self._brackets:
            return
        self._brackets.remove(opener)
        closer = self._text[start:end]
        if closer != "]":
            self._found.append(_Span("[", range(opener + 1, start), closer))

    def _hide_code(self, match: regex.Match[str]) -> str:
        """Note a code span, and return as much text with no markup in it."""
        ticks, code = match["ticks"], match["code"]
        if not ticks:
            return match[0]
        start = self._paragraph.start + match.start("code")
        self._found.append(_Span(ticks, range(start, start + len(code)), ticks))
        return "'" * len(match[0])

    def _guess_at_open_spans(self) -> None:
        stop = self._paragraph.stop
        openers = self._openers.after([])
        counts = Counter((opener.mark, opener.length) for opener in openers)
        for opener in openers:
            # The marks in `1200*45` and in `*a, *b` are more likely text.
            if not opener.is_glued and counts[opener.mark, opener.length] == 1:
                marks = opener.mark * opener.unused
                self._found.append(_Span(marks, range(opener.start + opener.unused, stop), marks))
        for start in self._brackets:
            self._found.append(_Span("[", range(start + 1, stop), ""))


def _opening(fence: Fence, before: str) -> str:
    opening = _at_margin(fence.margin) + fence.marks + fence.info
    return opening if before == "\n" else opening + fence.margin


def _at_margin(margin: str) -> str:
    """Code keeps its margin, and a deep one is a margin only inside a list."""
    return "- " * (len(margin) // 2) if len(margin) > 3 and margin.isspace() else margin


class _Markup:
    def __init__(self, text: str) -> None:
        self._spans = Spans()
        scanner = BlockScanner(self._spans)
        self._line_ends = [0]
        self._fences: list[Fence | None] = [None]
        for line in _LINES.findall(text):
            scanner.feed(line)
            self._line_ends.append(self._line_ends[-1] + len(line))
            self._fences.append(scanner.fence)
            scanner.forget(self._line_ends[-1] - MAX_OPEN)
        self._open_at = scanner.open_at()

    def covers(self, position: int) -> bool:
        return position > self._open_at or self._spans.cover(position)

    def fence_at(self, position: int) -> Fence | None:
        return self._fences[bisect_right(self._line_ends, position) - 1]
