"""The places that lines can go to: a pipe, a terminal or a notebook.

Each prints a repaint's final lines for good. The last two also show its draft, until the next repaint.
"""

import html
import sys
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from importlib import import_module
from typing import Any

from rich.console import Console, ConsoleRenderable, RenderHook
from rich.file_proxy import FileProxy
from rich.segment import ControlType, Segment, SegmentLines, Segments

from wordpace.terminal.block import Repaint
from wordpace.terminal.ink import Line, text_of

# This erases from the second column, since tmux copies the screen to its history if all of it is erased.
_ERASE_DOWN = "\r\x1b[2K\x1b[C\x1b[J\r"
_WRAP_OFF = "\x1b[?7l"
_WRAP_ON = "\x1b[?7h"
_LINES_PER_OUTPUT = 50  # of a notebook, which is sent a whole output for each update


class Screen:
    """A pipe or a file, which cannot take anything back."""

    can_redraw = False

    def __init__(self, console: Console) -> None:
        self._console = console

    def open(self) -> None:
        """Get ready for the first repaint."""

    def close(self) -> None:
        """Undo what `open` did."""

    def show(self, repaint: Repaint) -> None:
        # The window may be narrower by now, and to crop the lines would lose words.
        self._console.print(SegmentLines(repaint.final, new_lines=True), end="", crop=False)


class Terminal(Screen, RenderHook):
    """Keeps the draft below whatever the console prints.

    The cursor waits at the top of the draft. A terminal keeps the cursor with its line through a resize, so
    erasing down from there removes just the draft, whether or not the terminal has wrapped it anew.
    """

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self._draft: list[Line] = []
        self._undo = ExitStack()

    def open(self) -> None:
        self.can_redraw = True
        self._console.show_cursor(False)
        self._undo.callback(self._console.show_cursor, True)
        self._console.push_render_hook(self)
        self._undo.callback(self._console.pop_render_hook)
        # What the program prints must go through the console too, or it would be erased with the draft.
        for file, redirect in ((sys.stdout, redirect_stdout), (sys.stderr, redirect_stderr)):
            if file and file.isatty():
                proxy = FileProxy(self._console, file)
                self._undo.enter_context(redirect(proxy))
                self._undo.callback(proxy.flush)

    def close(self) -> None:
        self.can_redraw = False
        self._undo.close()

    def show(self, repaint: Repaint) -> None:
        self._draft = repaint.draft
        super().show(repaint)

    def process_renderables(self, renderables: list[ConsoleRenderable]) -> list[ConsoleRenderable]:
        """Erase the draft before anything is printed, and draw it again after. Rich calls this."""
        erased = [_codes(_ERASE_DOWN), *renderables]
        if not self._draft:
            return erased
        # With wrapping off, each line takes one row, even if the window has only just been narrowed.
        draft = SegmentLines(self._draft, new_lines=True)
        back_up = f"\x1b[{len(self._draft)}A"
        return [*erased, _codes(_WRAP_OFF), draft, _codes(_WRAP_ON + back_up)]


def _codes(codes: str) -> Segments:
    """Mark the codes as control codes, of whatever type, so that Rich gives them no width."""
    return Segments([Segment(codes, None, [(ControlType.CARRIAGE_RETURN,)])])


class Notebook(Screen):
    """Updates an output of the cell in place, and begins another when that one is long."""

    can_redraw = True

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self._display = import_module("IPython.display").display
        self._output: Any = None
        self._final: list[Line] = []

    def show(self, repaint: Repaint) -> None:
        self._final += repaint.final
        if len(self._final) >= _LINES_PER_OUTPUT:
            self._send(self._final)
            self._output = None
            self._final = []
        self._send(self._final + repaint.draft)

    def _send(self, lines: list[Line]) -> None:
        markup = "\n".join("".join(map(_as_html, line)) for line in lines)
        forms = {
            "text/plain": "\n".join(map(text_of, lines)),
            "text/html": f'<pre style="margin:0;white-space:pre;overflow-x:auto">\n{markup}\n</pre>',
        }
        if self._output:
            self._output.update(forms, raw=True)
        elif lines:
            self._output = self._display(forms, raw=True, display_id=True)


def _as_html(segment: Segment) -> str:
    text = html.escape(segment.text)
    if not segment.style:
        return text
    return f'<span style="{segment.style.get_html_style()}">{text}</span>'


def screen_for(console: Console) -> Screen:
    """Return the kind of screen that the console writes to."""
    if console.is_jupyter:
        return Notebook(console)
    if console.is_terminal and not console.is_dumb_terminal and not console.legacy_windows:
        return Terminal(console)
    return Screen(console)
