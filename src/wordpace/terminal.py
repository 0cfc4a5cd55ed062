"""Markdown that streams into a terminal, however long it gets."""

import re
from typing import Self

from markdown_it import MarkdownIt
from rich.console import Console
from rich.live import Live
from rich.markdown import Markdown
from rich.segment import Segment, SegmentLines

from wordpace.markdown.cutting import first_message

__all__ = ["MarkdownPrinter"]

# Rich would drop what looks like HTML, as in List<String>.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")  # a terminal would act on these
_WORTH_SKIPPING = 400  # characters that are out of sight

Lines = list[list[Segment]]


class MarkdownPrinter:
    """Prints the finished blocks of an answer for good, and redraws only the last.

        with MarkdownPrinter() as printer:
            for number, text in smooth(stream).blocks():
                printer.show(number, text)

    Of a block that is taller than the screen, the end is in sight until it is finished. To a pipe or a file,
    each block is written once. However the `with` block ends, the text so far stays.

    Args:
        console: A Rich console. By default, one for standard output.
    """

    def __init__(self, console: Console | None = None) -> None:
        self._console = console or Console()
        self._live = Live("", console=self._console, auto_refresh=False, transient=True)
        self._number, self._text = 0, ""
        self._skipped, self._opening = 0, ""  # of a tall block, what is not drawn, and what stands in for it
        self._has_printed = False

    def __enter__(self) -> Self:
        if self._console.is_terminal and not self._console.is_dumb_terminal:
            self._live.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        try:
            self._finish_block()
        finally:
            self._live.stop()

    def show(self, number: int, text: str) -> None:
        """Show an update of `.blocks()`. A new number finishes the block before it."""
        if number != self._number:
            self._finish_block()
        self._number, self._text = number, text
        if self._live.is_started:
            rows = max(self._console.height - 1, 1)
            self._live.update(SegmentLines(self._rendered(self._in_sight(rows))[-rows:], True), refresh=True)

    def _finish_block(self) -> None:
        text, self._text, self._skipped, self._opening = self._text, "", 0, ""
        self._live.update("")
        if text.strip():
            self._console.print(SegmentLines(self._rendered(text), new_lines=True), end="")
            self._has_printed = True

    def _in_sight(self, rows: int) -> str:
        """Enough of the block's end to fill the screen, so that the cost of an update does not grow."""
        if self._skipped > len(self._text):  # it has been rewritten
            self._skipped, self._opening = 0, ""
        while True:
            text = self._opening + self._text[self._skipped :]
            above = max(
                len(text.rsplit("\n", rows)[0]) if text.count("\n") >= rows else 0,
                len(text) - rows * self._console.width,
            )
            if above < _WORTH_SKIPPING + len(self._opening):
                return text
            _, opening, rest = first_message(text, above, is_markdown=True)
            if len(self._text) - len(rest) <= self._skipped:
                return text
            self._skipped, self._opening = len(self._text) - len(rest), opening

    def _rendered(self, text: str) -> Lines:
        """With one blank line above it, if a block has come before."""
        markdown = Markdown("", hyperlinks=False)
        markdown.parsed = _PARSER.parse(_CONTROL.sub("", text))
        # An entity or an escaped address may spell a control character too.
        lines = [
            [each._replace(text=_CONTROL.sub("", each.text)) for each in line]
            for line in self._console.render_lines(markdown, pad=False)
        ]
        while lines and not any(segment.text for segment in lines[0]):
            del lines[0]
        return [[], *lines] if self._has_printed else lines
