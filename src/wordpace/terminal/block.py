"""One Markdown block, as it grows.

A line that has scrolled off the screen cannot be erased. So only a block's last few lines are ever redrawn,
and those above them are printed for good. Their source is then skipped, so that an update costs the same
however long the block is.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rich.console import Console

from wordpace.markdown.cutting import first_message
from wordpace.markdown.fences import begins_with_fence
from wordpace.markdown.syntax import leading_margin
from wordpace.markdown.tables import head_at_start
from wordpace.terminal.drawing import draw
from wordpace.terminal.ink import Line, ink_of, lines_after, printed_part, text_of

_SHARE_OF_SCREEN = 4  # a quarter of it still fits when the window is made four times as narrow
_FEWEST_ROWS = 2  # of a draft, since the last word may yet move from one line to the next
_WORTH_SKIPPING = 300  # characters of printed ink; fewer cost less to draw again than to skip
_TOO_LONG = 2000  # characters, from which a seam in the drawing is better than the cost of none
_LANDMARK = 30  # characters that are enough to find a place in the source by
_WORDS_OF_LANDMARK = 6
_WORD = re.compile(r"\w+")


class Repaint(NamedTuple):
    """What one update puts on the screen."""

    final: list[Line]
    """The lines to print for good."""
    draft: list[Line]
    """The lines below them, which the next repaint replaces."""


class _Start(NamedTuple):
    """Where in the source drawing begins."""

    skipped: str = ""
    opening: str = ""
    """The markup that is open there, such as a fence."""


class Block:
    """Draws one block. Its owner sets `text`, and then asks for a repaint."""

    def __init__(self, console: Console, *, needs_gap: bool) -> None:
        self.text = ""
        self.needs_gap = needs_gap
        self.has_printed = False
        self._console = console
        self._start = _Start()
        self._printed = ""  # the ink, from the start on, that is printed for good
        self._next_skip_at = 0  # a length of the text

    def next_repaint(self) -> Repaint:
        """Return the repaint for a block that may yet grow."""
        rows = max(self._console.height // _SHARE_OF_SCREEN, _FEWEST_ROWS)
        source = self._source()
        shortened = _without_early_rows(source, rows)
        drawing = draw(shortened, self._console)
        lines = self._not_printed(drawing.lines)
        if drawing.has_table or shortened != source:  # a later row may widen the columns, so all must wait
            return self._repaint([], lines[-rows:])

        draft_at = max(len(lines) - rows, 0)
        while draft_at and not ink_of([lines[draft_at - 1]]):  # ink cannot tell that a blank line is printed
            draft_at -= 1
        final = lines[:draft_at]
        draft = lines[draft_at:]
        self._printed += ink_of(final)
        if len(self._printed) > _WORTH_SKIPPING and len(self.text) >= self._next_skip_at:
            self._next_skip_at = len(self.text) + _WORTH_SKIPPING // 2
            self._skip(source, drawing.lines[: len(drawing.lines) - len(draft)], draft)
        return self._repaint(final, draft[-2 * rows :])  # blank lines may have made it longer

    def last_repaint(self) -> Repaint:
        """Return the repaint that prints the rest of the block for good."""
        drawing = draw(self._source(), self._console)
        return self._repaint(self._not_printed(drawing.lines), [])

    def _repaint(self, final: list[Line], draft: list[Line]) -> Repaint:
        """Put a blank line between this block and the one before."""
        if self.needs_gap and final + draft:
            self.needs_gap = False
            final = [[], *final]
        if final:
            self.has_printed = True
        return Repaint(final, draft)

    def _source(self) -> str:
        """Return the Markdown that is still drawn."""
        skipped = self._start.skipped
        if not self.text.startswith(skipped):
            # A mark that was hidden may have come back. If the place is gone, the block begins again.
            landmark = skipped[-_LANDMARK:]
            at = self.text.find(landmark, len(skipped) - len(landmark), len(skipped) + _LANDMARK)
            if at >= 0:
                self._start = _Start(self.text[:at] + landmark, self._start.opening)
            else:
                self._start = _Start()
                self._printed = ""
        return self._start.opening + self.text[len(self._start.skipped) :]

    def _not_printed(self, lines: list[Line]) -> list[Line]:
        """Find what is printed for good in a new drawing, and return the lines after it."""
        self._printed = printed_part(ink_of(lines), self._printed)
        return lines_after(lines, len(self._printed))

    def _skip(self, source: str, printed_lines: list[Line], draft: list[Line]) -> None:
        """Begin later in the source, at the first place that leaves the draft as it is."""
        margin = leading_margin(source)
        for at in _line_starts(source, printed_lines, len(self._printed) // 2):
            if self._begin_at(margin, source[at:], draft, allows_seam=False):
                return
        _, opening, rest = first_message(source, len(self._printed), is_markdown=True)
        if ">" in margin and not (opening + rest).startswith(">"):  # the rest begins within a quoted line
            opening = margin + opening
        self._begin_at(opening, rest, draft, allows_seam=len(source) > _TOO_LONG)

    def _begin_at(self, opening: str, rest: str, draft: list[Line], *, allows_seam: bool) -> bool:
        """Draw only the rest from now on, if that gives the same draft. Return whether it does."""
        lines = draw(opening + rest, self._console).lines
        ink = ink_of(lines)
        draft_ink = ink_of(draft)
        if not ink.endswith(draft_ink) or not self.text.endswith(rest):
            return False
        printed = ink.removesuffix(draft_ink)
        if lines_after(lines, len(printed)) != draft and not allows_seam:
            return False
        self._start = _Start(self.text.removesuffix(rest), opening)
        self._printed = printed
        return True


def _line_starts(source: str, lines: list[Line], earliest: int) -> Iterator[int]:
    """Guess where the last lines begin in the source. A paragraph that is cut there wraps as before."""
    if begins_with_fence(source):
        return
    for line in reversed(lines[-2:]):
        words = _WORD.findall(text_of(line))[:_WORDS_OF_LANDMARK]
        found = re.search(r"\W+".join(words), source[earliest:])
        if words and found:
            yield earliest + found.start()


def _without_early_rows(source: str, rows: int) -> str:
    """Cut a long table down to its head and its last rows. Any other block stays as it is."""
    head = head_at_start(source)
    if not head:
        return source
    body = source[len(head) :].splitlines(keepends=True)
    return head + "".join(body[-rows:])
