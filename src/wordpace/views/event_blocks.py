"""`.events(blocks=True)`: one answer's text as numbered Markdown blocks, like those of `.blocks()`.

Each stretch of reasoning or of ordinary text gets a new `Blocks` display. The numbers go on across them.
"""

from collections.abc import Callable, Sequence
from functools import partial
from math import inf
from typing import NamedTuple

from wordpace.assembly import Assembly
from wordpace.dialects.outputs import Output
from wordpace.views.displays import Flow
from wordpace.views.fresh import FreshText
from wordpace.views.messages import Blocks
from wordpace.views.unshown import Unshown
from wordpace.views.wholes import NewText


class Block(NamedTuple):
    number: int
    is_reasoning: bool
    text: str
    note_shown: Callable[[], None]


class AnswerBlocks:
    """A change between reasoning and text begins a new block, and so does a tool call."""

    def __init__(self, assembly: Assembly) -> None:
        self._display = Blocks(close_markdown=True)
        self._fresh = FreshText(assembly.max_lag, counts_from_arrival=assembly.is_adaptive())
        self.unshown = Unshown()
        self._is_reasoning = False
        self._first_number = 0  # of the display's blocks
        self._next_number = 0

    def add(self, output: Output, texts: Sequence[NewText], now: float) -> list[Block]:
        blocks: list[Block] = []
        if output.taken_back:
            self._display.add(output.taken_back, "")
        for is_reasoning, text in texts:
            if is_reasoning != self._is_reasoning:
                blocks += self.end_block()
                self._is_reasoning = is_reasoning
            self._display.add(0, text)
        size = sum(len(each.text) for each in texts)
        self._fresh.add(size, output.arrivals(), now)
        self.unshown.add(output, size)
        return blocks + self.updates(now, Flow.NOTHING)

    def end_block(self) -> list[Block]:
        blocks = self.updates(inf, Flow.END)
        self._display = Blocks(close_markdown=True)
        self._first_number = self._next_number
        return blocks

    def updates(self, now: float, flow: Flow) -> list[Block]:
        blocks = []
        while True:
            update = self._display.update(self._fresh.size_at(now), flow)
            if update is None:
                break
            number, text = update
            note_shown = partial(self.unshown.note_shown, self._display.unshown_size(), "")
            blocks.append(Block(self._first_number + number, self._is_reasoning, text, note_shown))
            self._next_number = self._first_number + number + 1
            if not self._display.has_more:
                break
        return blocks

    def hides_until(self) -> float:
        """Return when the lag bound runs out for the unfinished markup that is hidden."""
        return self._fresh.first_deadline(self._display.hidden)
