"""Whether the next word of a text is in code, for a filter that may yet leave that word out.

The scanner is given only the text before the word. It says whether a fence is open, and which backticks are.
The rest of the word's line then says whether those backticks close.
"""

from typing import NamedTuple

from wordpace.markdown.blocks import BlockScanner
from wordpace.markdown.code_spans import LONGEST_SPAN, closing_ticks
from wordpace.markdown.spans import Spans


class CodeSpan(NamedTuple):
    before: str
    """The character in front of its opening backticks."""
    code: str
    after: str
    """The character behind its closing backticks, unless the text ends there."""


class Setting(NamedTuple):
    """Where a word stands. With no field set, it is in prose."""

    is_fenced: bool = False
    span: CodeSpan | None = None
    is_undecided: bool = False
    """Whether that depends on text to come."""


class CodeFinder:
    def __init__(self) -> None:
        self._spans = Spans()
        self._scanner = BlockScanner(self._spans, has_html_blocks=True)

    def feed(self, text: str) -> None:
        finished, blank_line, rest = text.rpartition("\n\n")
        if blank_line:  # no code span reaches past it
            self._scanner.skim(finished + blank_line)
        self._scanner.feed(rest)
        self._spans.advance(len(text))  # nobody asks where this text may be cut
        self._scanner.forget(self._spans.start - 2 * LONGEST_SPAN)

    def setting_of(self, text: str, start: int, end: int, *, is_final: bool) -> Setting:
        """Return where the word `text[start:end]` would stand, if it followed what has been fed."""
        if self._scanner.is_code_next():
            return Setting(is_fenced=True)
        for span in self._scanner.open_spans():
            last = start + LONGEST_SPAN - len(span.code)  # at which the closing backticks may begin
            reach = last + len(span.ticks) + 1  # the character after them shows that their row has ended
            line_end = text.find("\n", end, reach)
            if line_end >= 0:
                last = min(last, line_end)
            closer = closing_ticks(span.ticks, text, end, last)
            if closer and (is_final or closer.end() < len(text)):
                after = text[closer.end() : closer.end() + 1]
                code = span.code + text[start : closer.start()]
                return Setting(span=CodeSpan(span.before, code, after))
            if line_end < 0 and len(text) < reach and not is_final:
                return Setting(is_undecided=True)
        return Setting()
