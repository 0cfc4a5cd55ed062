"""Which of the text that is due a view shows, and what it has yet to show.

Most text comes in deltas. But a cached or non-streaming model gives its answer whole, in the kind of item
that otherwise only repeats the deltas. So what was streamed is remembered, and a whole answer is given
as far as it is new.
"""

from collections import deque
from collections.abc import Iterable
from typing import Any

from wordpace.core.smoother import Smoother
from wordpace.dialects.base import Role, Text
from wordpace.dialects.fields import get, put
from wordpace.dialects.format import Meaning, ToolInput, Whole
from wordpace.dialects.own import UsersFormat
from wordpace.dialects.parts import LaneName, Output, Passing
from wordpace.dialects.watchers import UnknownItems
from wordpace.errors import StreamError
from wordpace.views.turns import Turns

_MOST_REMEMBERED = 64  # speakers, and whole answers


class Answer:
    """For all the views of one stream."""

    def __init__(self, smoother: Smoother, unknown: UnknownItems) -> None:
        self._translator, self._unknown = smoother.translator, unknown
        self._ending = smoother.ending
        self.turns = Turns()
        self._unshown: deque[tuple[Output, int]] = deque()  # each with the size of its text in the view
        self._unshown_size = 0
        self._withdrawn = ""  # shown once, and then cut from a message that was full
        self._streamed: dict[LaneName, list[str]] = {}  # by lane
        self._wholes: dict[str, str] = {}  # by run

    def insist_on_text(self) -> None:
        """Make it an error if the stream turns out to be in no known format."""
        self._unknown.is_an_error = True

    def texts_of(self, output: Output, *, reasoning: bool) -> list[tuple[bool, str]]:
        """Each new text, after whether it is reasoning."""
        found, (lane, texts) = [], output.said()
        for place, text in texts:
            if isinstance(place, ToolInput) or (place.reasoning and not reasoning):
                continue
            if isinstance(place, Whole):
                text = self._not_streamed(self._since_last_version(place.run, text), lane)
            elif self._translator.format.has_whole_answers:
                self._streamed.setdefault(lane, []).append(text)
                _trim(self._streamed)
            if text:
                found.append((place.reasoning, text))
        return found

    def needs_turn(self, texts: Iterable[tuple[Text, str]], *, reasoning: bool) -> bool:
        """Whether the view shows any. A block of reasoning with a lane of its own is no other speaker."""
        reasoning = reasoning and not self._translator.format.has_a_lane_for_each_block
        return any(
            not isinstance(place, ToolInput) and (reasoning or not place.reasoning) for place, _ in texts
        )

    def calls_tool(self, output: Output) -> bool:
        """Not a graph's state that holds a call, nor a token of the user's own that only names a tool."""
        if Meaning.TOOL_CALL not in output.meanings or not isinstance(output, Passing):
            return Meaning.TOOL_CALL in output.meanings
        is_a_guess = bool(output.texts) and isinstance(self._translator.format, UsersFormat)
        return output.role is not Role.PROGRESS and not is_a_guess

    def error(self) -> StreamError | None:
        """For a stream that has run out."""
        return StreamError(failure.to_item()) if (failure := self._ending.failure()) else None

    def note_gathered(self, output: Output, size: int) -> None:
        """A view has taken this output, and has so much more text to show."""
        if size or self._unshown_size or isinstance(output, Passing):
            self._unshown.append((output, size))
            self._unshown_size += size
        if not self._unshown_size and len(self._unshown) > _MOST_REMEMBERED:
            self._unshown.popleft()

    def note_shown(self, behind: int, carried_over: str) -> None:
        """A view has shown all of its text but the last so many characters. What follows that text stays."""
        self._withdrawn = carried_over[: max(behind - self._unshown_size, 0)]
        while self._unshown_size > behind and self._unshown_size - self._unshown[0][1] >= behind:
            self._unshown_size -= self._unshown.popleft()[1]
        if self._unshown_size > behind:
            output, size = self._unshown[0]
            self._unshown[0], self._unshown_size = (output, size - self._unshown_size + behind), behind

    def note_finished(self) -> None:
        """A view has run to the stream's end, so nothing was stopped."""
        self._unshown, self._unshown_size = deque(), 0

    def unshown(self) -> list[Any]:
        """The items that a view has taken and not shown. The first may have been shown in part."""
        items = [output.to_item() for output, _ in self._unshown]
        for number, (output, size) in enumerate(self._unshown):
            if size:
                place, text = output.said()[1][-1]
                if get(items[number], *place.path) == text:
                    items[number] = put(items[number], place.path, self._withdrawn + text[-size:])
                break
        return items + [output.to_item() for output in self.turns.waiting()]

    def _since_last_version(self, run: object, whole: str) -> str:
        if run is None:
            return whole
        earlier, self._wholes[repr(run)] = self._wholes.get(repr(run), ""), whole
        _trim(self._wholes)
        return whole.removeprefix(earlier)

    def _not_streamed(self, whole: str, lane: LaneName) -> str:
        """Its speaker may have streamed it among more."""
        for other, pieces in reversed(self._streamed.items()) if whole else ():
            streamed = "".join(pieces)
            if not self._translator.format.may_repeat(lane, other):
                continue
            _, found, rest = streamed.partition(whole.strip() or whole)
            if found or (streamed.strip() and whole.startswith(streamed)):
                self._streamed[other] = [rest]
                return "" if found else whole.removeprefix(streamed)
        return whole


def _trim(remembered: dict[Any, Any]) -> None:
    if len(remembered) > _MOST_REMEMBERED:
        del remembered[next(iter(remembered))]
