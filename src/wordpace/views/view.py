"""When a view's next update may go out. This makes every decision, and neither reads nor waits."""

from collections import deque
from collections.abc import Callable, Sequence
from math import inf
from typing import Any

from wordpace.assembly import Assembly
from wordpace.dialects.parts import Arrival, LaneName, Output
from wordpace.options import checked_seconds
from wordpace.views.answer import Answer
from wordpace.views.displays import Display, Flow
from wordpace.views.turns import Entry


class View:
    """Gathers the text that is due, for a display. The floor is the least time between two updates."""

    def __init__(
        self,
        answer: Answer,
        assembly: Assembly,
        display: Display,
        is_in_block: Callable[[], bool],
        *,
        reasoning: bool,
        min_interval_ms: float,
        separator: str,
    ) -> None:
        if not isinstance(separator, str):
            raise TypeError(f"separator must be a string, not {separator!r:.80}")
        # A cumulative source gives its text whole, with its own breaks.
        self._steps = Steps("" if assembly.cumulative else separator)
        self._answer, self._display, self._is_in_block = answer, display, is_in_block
        self._reasoning, self._turns, self._max_lag = reasoning, answer.turns, assembly.max_lag
        self._was_reasoning: bool | None = None
        self.floor = checked_seconds("min_interval_ms", min_interval_ms)
        self._fresh = FreshText(assembly.max_lag, counts_from_arrival=assembly.is_adaptive())
        self._flow = Flow.NOTHING
        self._changes_at = inf  # when there will be something new to show
        self._has_begun = False
        self._error: Exception | None = None
        self.not_before = -inf
        self.generator: Callable[[], object]
        """A weak reference, which is dead if the generator is being dropped and not closed."""

    def begin(self) -> None:
        self._has_begun = True
        self._answer.insist_on_text()

    def add(self, output: Output, now: float) -> None:
        self._pass_turns(now)
        lane, texts = output.said()
        until = now + self._max_lag if self._answer.needs_turn(texts, reasoning=self._reasoning) else None
        if not self._turns.must_wait(Entry(output, lane, until)):
            self._gather(output, lane, now)

    def _pass_turns(self, now: float) -> None:
        for entries, is_apart in self._turns.next_turns(now):
            if is_apart:
                self._steps.note_call(())  # which is every speaker's, and so brings the separator
            for entry in entries:
                self._gather(entry.output, entry.lane, now)

    def _gather(self, output: Output, lane: LaneName, now: float) -> None:
        display, size = self._display, 0
        if output.taken_back:
            display.add(output.taken_back, "")
        for is_reasoning, text in self._answer.texts_of(output, reasoning=self._reasoning):
            text = self._steps.separated(text, lane, is_reasoning and display.keeps_reasoning_apart)
            if self._was_reasoning is (not is_reasoning):
                text = display.between_kinds + text
            size, self._was_reasoning = size + len(text), is_reasoning
            if is_reasoning:
                display.add_reasoning(text)
            else:
                display.add(0, text)
        self._answer.note_gathered(output, size)
        if size or output.taken_back:
            self._flow, self._changes_at = Flow.NOTHING, -inf
            if display.may_hide:
                self._fresh.add(size, output.arrivals(), now)
        if output.meanings and self._answer.calls_tool(output):
            self._steps.note_call(lane)
            if display.may_hide and self._flow is Flow.NOTHING:
                self._flow, self._changes_at = Flow.TOOL_CALL, -inf
                self._fresh.size_at(inf)

    def end(self, ending: Exception, *, has_run_out: bool) -> None:
        """The stream has raised this, which may be just its end."""
        self._pass_turns(inf)
        self._error = ending
        if isinstance(ending, StopIteration | StopAsyncIteration):
            self._error = self._answer.error() if has_run_out else None
        self._flow = Flow.END if self._error is None else Flow.FAILURE

    def due_at(self) -> float:
        """When there may be an update to take, unless more is added."""
        return max(min(self._changes_at, self._turns.due_at()), self.not_before)

    def take(self, now: float) -> Any:
        """The next update, or None."""
        self._pass_turns(now)
        display = self._display
        update = display.update(self._fresh.size_at(now), self._flow)
        self._changes_at = -inf if display.has_more else self._fresh.first_deadline(display.hidden)
        return update

    def note_shown(self) -> None:
        """The update that was taken is about to be yielded."""
        self._answer.note_shown(self._display.behind(), self._display.carried_over())

    def rest(self, now: float) -> None:
        """The consumer has dealt with an update. A server that it called has seen the call by now."""
        if self.floor:
            self.not_before = now + self.floor

    def closes_stream(self) -> bool:
        """On being left. A view that was never read, and is merely dropped, changes nothing."""
        return not self._is_in_block() and (self._has_begun or self.generator() is not None)

    def finish(self, *, has_run_out: bool) -> None:
        """After the last update. It raises what the stream has failed with."""
        if has_run_out:
            self._answer.note_finished()
        if self._error is not None:
            raise self._error


class Steps:
    """Keeps an agent's text before a tool call apart from its text after the call."""

    def __init__(self, separator: str) -> None:
        self._separator = separator
        self._latest: dict[bool, tuple[LaneName, str]] = {}  # the speaker and the last character, by kind
        self._calls: dict[bool, LaneName] = {}  # that have come since

    def note_call(self, lane: LaneName) -> None:
        for kind, (speaker, _) in self._latest.items():
            if kind not in self._calls or _is_related(lane, speaker):
                self._calls[kind] = lane

    def separated(self, text: str, lane: LaneName, kind: bool) -> str:
        speaker, last = self._latest.get(kind, ((), ""))
        self._latest[kind] = lane, text.rstrip(" \t")[-1:]
        caller = self._calls.pop(kind, None)
        if caller is None or last == "\n" or text.lstrip(" \t\r")[:1] == "\n":
            return text
        goes_on = lane == speaker and not _is_related(caller, lane)  # the call was another speaker's
        return text if goes_on else self._separator + text


def _is_related(one: LaneName, other: LaneName) -> bool:
    return one[: len(other)] == other[: len(one)]


class FreshText:
    """The last characters, whose lag bound has not yet run out."""

    def __init__(self, max_lag: float, *, counts_from_arrival: bool) -> None:
        """A fixed pause has no bound on the wait for a turn, so there the time counts from the turn."""
        self._max_lag, self._counts_from_arrival = max_lag, counts_from_arrival
        self._deadlines: deque[tuple[float, int]] = deque()  # each for so many characters
        self._size = 0

    def add(self, size: int, arrivals: Sequence[Arrival], now: float) -> None:
        if not self._counts_from_arrival or sum(count for _, count in arrivals) != size:
            arrivals = [(now, size)]
        self._deadlines += ((time + self._max_lag, count) for time, count in arrivals)
        self._size += size

    def size_at(self, now: float) -> int:
        while self._deadlines and self._deadlines[0][0] <= now:
            self._size -= self._deadlines.popleft()[1]
        return self._size

    def first_deadline(self, size: int) -> float:
        """Among so many of the last characters."""
        first = inf
        for deadline, count in reversed(self._deadlines):
            if size <= 0:
                break
            first, size = deadline, size - count
        return first
