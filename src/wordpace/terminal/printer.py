"""The printer takes numbered blocks, and hands their lines to a screen."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Self

from rich.console import Console

from wordpace.terminal.block import Block
from wordpace.terminal.screens import screen_for


class MarkdownPrinter:
    """Prints an answer as it streams, and redraws only its last few lines.

        with MarkdownPrinter() as printer:
            for number, text in smooth(stream).blocks():
                printer.show(number, text)

    A block that cannot be drawn with all its words is printed as plain text. To a pipe or a file, each
    block is written once. However the `with` block ends, the text so far stays.

    Args:
        console: A Rich console. By default, one for standard output or for the notebook.
    """

    def __init__(self, console: Console | None = None) -> None:
        self._console = console or Console()
        self._screen = screen_for(self._console)
        self._number = 0
        self._block = Block(self._console, needs_gap=False)

    def __enter__(self) -> Self:
        self._screen.open()
        return self

    def __exit__(self, *exc_info: object) -> None:
        with _ctrl_c_put_off():
            try:
                self._finish_block()
            finally:
                self._screen.close()

    def show(self, number: int, text: str) -> None:
        """Show an update of `.blocks()`. A new number finishes the block before it."""
        with _ctrl_c_put_off():
            if number != self._number:
                self._finish_block()
            self._number = number
            self._block.text = text
            if self._screen.can_redraw:
                self._screen.show(self._block.next_repaint())

    def _finish_block(self) -> None:
        block = self._block
        repaint = block.last_repaint()
        self._block = Block(self._console, needs_gap=block.needs_gap or block.has_printed)
        self._screen.show(repaint)


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """Make Ctrl-C wait, since half an update would leave us wrong about what is on the screen."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield  # no KeyboardInterrupt can come here
        return

    presses: list[FrameType | None] = []
    signal.signal(signal.SIGINT, lambda _, frame: presses.append(frame))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if presses:
            handler(signal.SIGINT, presses[0])
