"""`.events()`: each output with its labels, as it falls due. No answer waits for another.

One output may make several events, such as its text and then its end. They wait in a queue, which is emptied
before the next output is added. With `blocks=True`, each answer's text goes through its own `AnswerBlocks`.
"""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any, Literal

from wordpace.assembly import Assembly
from wordpace.dialects.beside import BesideText
from wordpace.dialects.fields import put
from wordpace.dialects.outputs import NO_ITEM, Answer, End, Output
from wordpace.dialects.places import ToolInput
from wordpace.endings import Ending
from wordpace.views.displays import Flow
from wordpace.views.reading import Reading
from wordpace.views.view import View
from wordpace.views.wholes import NewText

if TYPE_CHECKING:
    from wordpace.views.event_blocks import AnswerBlocks, Block

Kind = Literal["text", "reasoning", "tool_call", "end", "other"]


@dataclass(frozen=True, slots=True)
class Event:
    """One update of `.events()`: who it is from, what kind it is, its text, and how an answer ended."""

    kind: Kind
    """`"text"`, `"reasoning"`, `"tool_call"`, `"end"` or `"other"`."""

    answer: int | None = None
    """A number for one speaker's part in one response, from 0. None if the item is of no one answer."""

    speaker: str | None = None
    """The agent's or node's name, where the format gives one."""

    text: str = ""
    """The new text. With `blocks=True`, all of the block so far."""

    block: int | None = None
    """With `blocks=True`, the number of the answer's Markdown block."""

    item: Any = None
    """The item, as a loop over the items would get it. None for text, and for an end with no item."""

    ending: Ending | None = None
    """For `"end"`, how the answer ended, in the words of `stream.ending`."""


@dataclass(slots=True)
class _Untold:
    """An event that has not been given yet."""

    event: Event
    output: Output | None = None
    """The output that the event was made from, unless it was made from a block."""
    block: "Block | None" = None


class EventView(View):
    def __init__(
        self, reading: Reading, is_in_block: Callable[[], bool], assembly: Assembly, *, blocks: bool
    ) -> None:
        super().__init__(reading, is_in_block)
        self._assembly = assembly
        self._beside = BesideText(reading.smoother.translator)
        self._untold: deque[_Untold] = deque()  # all of one output
        self._has_blocks = blocks
        self._blocks: dict[Answer | None, AnswerBlocks] = {}
        self._hiding: dict[Answer | None, float] = {}  # when each answer must show its unfinished markup

    def begin(self) -> None:
        super().begin()
        self._reading.untold = partial(_untold_items, self._untold, self._blocks)

    def add(self, output: Output, now: float) -> None:
        answer = output.answer
        texts = self._reading.wholes.new_texts(output, with_reasoning=True)
        if self._has_blocks:
            self._add_to_blocks(output, texts, now)
        else:
            for is_reasoning, text in texts:
                event = self._event("reasoning" if is_reasoning else "text", answer, text)
                self._untold.append(_Untold(event, output))
        if output.is_call:
            self._untold.append(_Untold(self._event("tool_call", answer, item=output.to_item()), output))
        if output.ends:
            self._tell_ends(output.ends, output)
        elif not output.is_call and self._beside.has_more_than_text(output):
            self._untold.append(_Untold(self._event("other", answer, item=output.to_item()), output))
        for closed in output.closes:
            self._blocks.pop(closed, None)
            self._hiding.pop(closed, None)

    def end(self, raised: Exception, *, has_run_out: bool) -> None:
        super().end(raised, has_run_out=has_run_out)
        if has_run_out:
            self._tell_ends(self._reading.smoother.take_last_ends(), None)

    def due_at(self) -> float:
        if self._untold:
            return -inf
        if self._hiding:
            return min(self._hiding.values())
        return inf

    def take(self, now: float) -> Event | None:
        if not self._untold:
            for answer in [answer for answer, until in self._hiding.items() if until <= now]:
                self._tell_blocks(answer, self._blocks[answer].updates(now, Flow.NOTHING))
        if not self._untold:
            return None
        untold = self._untold.popleft()
        if untold.block:
            untold.block.note_shown()
        return untold.event

    def _event(self, kind: Kind, answer: Answer | None, text: str = "", **more: Any) -> Event:
        if answer:
            return Event(kind, self._reading.number_of(answer), answer.name, text, **more)
        return Event(kind, None, None, text, **more)

    def _tell_ends(self, ends: Sequence[End], output: Output | None) -> None:
        item = None
        if output and output.item is not NO_ITEM:
            item = output.to_item()
        for answer, ending in ends:
            if answer in self._blocks:
                flow = Flow.FAILURE if ending == "failed" else Flow.END
                self._tell_blocks(answer, self._blocks[answer].updates(inf, flow))
            self._untold.append(_Untold(self._event("end", answer, item=item, ending=ending), output))

    def _add_to_blocks(self, output: Output, texts: Sequence[NewText], now: float) -> None:
        from wordpace.views.event_blocks import AnswerBlocks  # here, to keep `regex` out of `import wordpace`

        answer = output.answer
        if answer not in self._blocks and texts:
            self._blocks[answer] = AnswerBlocks(self._assembly)
        blocks = self._blocks.get(answer)
        if blocks and (texts or output.taken_back):
            self._tell_blocks(answer, blocks.add(output, texts, now))
        if blocks and output.is_call:
            self._tell_blocks(answer, blocks.end_block())

    def _tell_blocks(self, answer: Answer | None, blocks: list["Block"]) -> None:
        for block in blocks:
            kind: Kind = "reasoning" if block.is_reasoning else "text"
            self._untold.append(
                _Untold(self._event(kind, answer, block.text, block=block.number), block=block)
            )
        self._hiding.pop(answer, None)
        until = self._blocks[answer].hides_until()
        if until < inf:
            self._hiding[answer] = until


def _untold_items(untold: Sequence[_Untold], blocks: Mapping[Answer | None, "AnswerBlocks"]) -> list[Any]:
    """Return the items of which something has not been told, without the text that has."""
    items = [item for each in blocks.values() for item in each.unshown.items()]
    output = next((each.output for each in untold if each.output), None)
    if not output or output.item is NO_ITEM:
        return items
    item = output.to_item()
    untold_texts = [each.event.text for each in untold if each.output]
    for place, text in output.found_texts():
        if text not in untold_texts and not isinstance(place, ToolInput):
            item = put(item, place.path, "")
    return [*items, item]
