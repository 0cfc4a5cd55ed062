"""The emphasis, code spans and links that a message may end in, however long they are.

The scanner gives up on markup after `MAX_OPEN` characters, and a message may be longer. So each paragraph is
read here in one go, by an inline scanner that is never told to forget.
"""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import regex

from wordpace.markdown.code_spans import SPAN_OR_ESCAPE, SPAN_SO_FAR_OR_ESCAPE
from wordpace.markdown.emphasis import Delimiters, Openers, positions_of_twins
from wordpace.markdown.inline import InlineScanner
from wordpace.markdown.listener import Listener
from wordpace.markdown.outline import Leaf, Outline
from wordpace.markdown.spans import Spans
from wordpace.markdown.syntax import LINES

_FURTHEST_CLOSER = 16_384  # how far beyond a message the closer of a span is looked for
_MOST_OPEN = 32  # openers that are remembered, so that each token takes bounded time


class Span(NamedTuple):
    """Emphasis, a code span or a link."""

    opener: str
    inside: range
    """The positions of the text between its opener and its closer."""
    closer: str
    """It is empty for a link whose target has not come yet."""

    @property
    def start(self) -> int:
        return self.inside.start - len(self.opener)

    def is_spoilt_by(self, message_end: int, rest_at: int) -> bool:
        """Return whether a split there would leave one message with the opener or closer, and no text."""
        is_in_opener = self.start < message_end <= self.inside.start
        is_in_closer = self.inside.stop <= rest_at < self.inside.stop + len(self.closer)
        return is_in_opener or is_in_closer


def spans_of(text: str, max_length: int, is_complete: bool) -> list[Span]:
    """Return the spans of each paragraph that begins within the limit, with the outermost first."""
    seen = text[: max_length + _FURTHEST_CLOSER]
    paragraphs: list[range] = []
    outline = Outline()
    for line in LINES.finditer(seen):
        outline = outline.after(line[0], has_html_blocks=False)
        if outline.leaf is Leaf.MORE_PARAGRAPH:
            paragraphs[-1] = range(paragraphs[-1].start, line.end())
        elif line.start() > max_length:
            break
        elif outline.leaf in (Leaf.PARAGRAPH, Leaf.HEADING):
            paragraphs.append(range(line.start(), line.end()))

    spans: list[Span] = []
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
        self._found: list[Span] = []
        self._openers = Openers()
        self._brackets: deque[int] = deque(maxlen=_MOST_OPEN)  # those that may yet begin a link

    def find(self) -> list[Span]:
        start = self._paragraph.start
        # The scanner gives up on long code spans, so those are found first, and hidden from it.
        code_span = SPAN_SO_FAR_OR_ESCAPE if self._may_grow else SPAN_OR_ESCAPE
        prose = code_span.sub(self._hide_code, self._text[start : self._paragraph.stop])
        scanner = InlineScanner(Spans(start), self)
        scanner.feed(prose, start)
        if self._may_grow and self._brackets and scanner.unread.startswith("]"):  # its target is arriving
            label = range(self._brackets.pop() + 1, scanner.unread_at)
            self._found.append(Span("[", label, ""))
        scanner.end_paragraph()
        if self._may_grow:
            self._guess_at_open_spans()
        return self._found

    def delimiters(self, delimiters: Delimiters) -> None:
        """Pair the delimiters, and note a span for each opener that they use up some of."""
        openers = self._openers.in_order()[-_MOST_OPEN:]
        if openers:
            self._openers.forget(openers[0].start)
        waiting = [(opener, opener.unused) for opener in openers]
        self._openers.add(replace(delimiters))  # a copy, since the scanner pairs them too
        closer_at = delimiters.start
        for opener, unused_before in reversed(waiting):
            used = opener.character * (unused_before - opener.unused)
            if used:
                self._found.append(Span(used, range(opener.start + unused_before, closer_at), used))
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
            self._found.append(Span("[", range(opener + 1, start), closer))

    def _hide_code(self, match: regex.Match[str]) -> str:
        """Note a code span, and return as much text with no markup in it."""
        ticks = match["ticks"]
        if not ticks:
            return match[0]
        start = self._paragraph.start + match.start("code")
        self._found.append(Span(ticks, range(start, start + len(match["code"])), ticks))
        return "'" * len(match[0])

    def _guess_at_open_spans(self) -> None:
        stop = self._paragraph.stop
        openers = self._openers.in_order()
        twins = positions_of_twins(openers)
        for opener in openers:
            if not opener.is_glued and opener.start not in twins:
                row = opener.closer()
                self._found.append(Span(row, range(opener.start + len(row), stop), row))
        for start in self._brackets:
            self._found.append(Span("[", range(start + 1, stop), ""))
