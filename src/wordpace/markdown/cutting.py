"""Where a message ends that has grown past its limit. Lengths are in UTF-16 units.

The possible ends are tried from the best kind to the worst, and within a kind from the last to the first.
The first one that fits is taken. Markup that is open there is closed, and opened again before the rest:
`fences.py` does that for a code block, `reopening.py` for a table or lists, and `long_spans.py` finds the
emphasis, code spans and links.
"""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex

from wordpace.chunking.segments import GRAPHEME
from wordpace.markdown.blocks import MAX_OPEN, BlockScanner
from wordpace.markdown.fences import Fence
from wordpace.markdown.long_spans import Span, spans_of
from wordpace.markdown.reopening import blocks_around
from wordpace.markdown.spans import Spans
from wordpace.markdown.syntax import LINES

# A message may end after a match of one of these.
_PARAGRAPH = regex.compile(r"\n[ \t\r]*+\n")
_LINE = regex.compile(r"\n")
_SENTENCE = regex.compile(r"""\p{Sentence_Terminal}["'”’»)*_]*+\s|[。！？][」』）]*+""")
_WORD = regex.compile(r"\s")
_CODE_POINT = regex.compile(r"(?s).")

_LEADING_BLANK_LINES = regex.compile(r"\A\s*\n")
_LOOK_AHEAD = 200  # characters past the limit that are scanned, for the ends of spans in the message
_BREAK_LENGTH = len("\n\n")  # a full message may have this after it, which takes none of its room


def fits(text: str, max_length: int) -> bool:
    if 2 * len(text) <= max_length:  # as is usual, and then it need not be encoded
        return True
    return len(text) <= max_length and len(text.encode("utf-16-le", "surrogatepass")) <= 2 * max_length


class Cut(NamedTuple):
    """A text that has been divided into its first message and the rest."""

    message: str
    """The most of the text that makes a good message. It may be empty."""
    opening: str
    """What must stand before the rest, so that it is drawn as in the whole text."""
    rest: str


class _Candidate(NamedTuple):
    """A position at which the message could end."""

    end: int
    fence: Fence | None
    """The fence of the code block that it is in."""
    mends_markup: bool
    """Whether the open markup is to be closed there, and opened again."""


def first_message(text: str, max_length: int, *, is_markdown: bool, is_complete: bool = False) -> Cut:
    """Cut the first message off the text, to which more may be added unless it `is_complete`."""
    if text[: max_length // 2].isspace():  # it would take most of the message's room
        return Cut("", "", text.lstrip())
    markup = _Markup(text[: max_length + _LOOK_AHEAD] if is_markdown else "")
    spans = cache(lambda: spans_of(text, max_length, is_complete))  # a code block does not need them
    text_end = len(text.rstrip())
    for end, fence, mends_markup in _candidates(text[: max_length + _BREAK_LENGTH], markup):
        message = text[:end].rstrip()
        if not message or end > text_end or not fits(message, max_length):
            continue
        if fence and end == text_end:  # the next message would be an empty code block
            continue
        rest = _LEADING_BLANK_LINES.sub("", text[end:], count=1)
        cut: Cut | None
        if fence:
            cut = Cut(fence.closed(message), fence.opening(is_within_line=text[end - 1] != "\n"), rest)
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


def _candidates(window: str, markup: "_Markup") -> Iterator[_Candidate]:
    """Yield the positions at which a message could end, with the best first."""

    def ends(pattern: regex.Pattern[str]) -> list[int]:
        return [match.end() for match in pattern.finditer(window)][::-1]

    for pattern in (_PARAGRAPH, _LINE, _SENTENCE, _WORD):  # outside spans
        for end in ends(pattern):
            if not markup.covers(end):
                yield _Candidate(end, markup.fence_at(end), mends_markup=True)
    for pattern in (_WORD, GRAPHEME):  # inside them too
        for end in ends(pattern):
            yield _Candidate(end, markup.fence_at(end), mends_markup=True)
    for pattern in (GRAPHEME, _CODE_POINT):  # there is no room for markup
        for end in ends(pattern):
            yield _Candidate(end, None, mends_markup=False)


def _cut_in_prose(text: str, end: int, max_length: int, spans: list[Span]) -> Cut | None:
    """Close the spans that `end` is in, and open them again. Return None if that would spoil one."""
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

    blocks = blocks_around(text, end, rest_at)
    if 2 * len(blocks) >= max_length:  # they would leave too little room for the text
        blocks = ""
    return Cut(message, blocks + openers, rest)


class _Markup:
    """What the scanner says about each position of one text."""

    def __init__(self, text: str) -> None:
        self._spans = Spans()
        self._line_starts = [0]
        self._fences: list[Fence | None] = [None]  # the one that is open at each of those
        scanner = BlockScanner(self._spans)
        for line in LINES.finditer(text):
            scanner.feed(line[0])
            self._line_starts.append(line.end())
            self._fences.append(scanner.fence)
            scanner.forget(line.end() - MAX_OPEN)
        self._open_at = scanner.open_at()

    def covers(self, position: int) -> bool:
        """Return whether the position is in a span, or after markup that may yet close."""
        return position > self._open_at or self._spans.cover(position)

    def fence_at(self, position: int) -> Fence | None:
        return self._fences[bisect_right(self._line_starts, position) - 1]
