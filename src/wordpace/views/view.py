"""When a view's next update may go out. This makes every decision, and neither reads nor waits."""

from collections import deque
from collections.abc import Callable, Sequence
from math import inf
from typing import Any

from wordpace.assembly import Assembly
from wordpace.dialects.format import Meaning
from wordpace.dialects.parts import Arrival, Output
from wordpace.options import checked_seconds
from wordpace.views.answer import Answer
from wordpace.views.displays import Display, Flow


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
    ) -> None:
        self._answer, self._display, self._is_in_block = answer, display, is_in_block
        self._reasoning = reasoning
        self._floor = checked_seconds("min_interval_ms", min_interval_ms)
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
        texts = self._answer.texts_of(output, reasoning=self._reasoning)
        if output.taken_back:
            self._display.add(output.taken_back, "")
        for is_reasoning, text in texts:
            if is_reasoning:
                self._display.add_reasoning(text)
            else:
                self._display.add(0, text)
        if texts or output.taken_back:
            self._flow, self._changes_at = Flow.NOTHING, -inf
            if self._display.may_hide:
                self._fresh.add(sum(len(text) for _, text in texts), output.arrivals(), now)
        elif self._display.may_hide and self._flow is Flow.NOTHING and Meaning.TOOL_CALL in output.meanings:
            self._flow, self._changes_at = Flow.TOOL_CALL, -inf
            self._fresh.size_at(inf)

    def end(self, ending: Exception) -> None:
        """The stream has raised this, which may be just its end."""
        is_error = not isinstance(ending, StopIteration | StopAsyncIteration)
        self._flow, self._error = (Flow.FAILURE, ending) if is_error else (Flow.END, None)

    def due_at(self) -> float:
        """When there may be an update to take, unless more is added."""
        return max(self._changes_at, self.not_before)

    def take(self, now: float) -> Any:
        """The next update, or None."""
        display = self._display
        update = display.update(self._fresh.size_at(now), self._flow)
        self._changes_at = -inf if display.has_more else self._fresh.first_deadline(display.hidden)
        return update

    def rest(self, now: float) -> None:
        """The consumer has dealt with an update. A server that it called has seen the call by now."""
        if self._floor:
            self.not_before = now + self._floor

    def closes_stream(self) -> bool:
        """On being left. A view that was never read, and is merely dropped, changes nothing."""
        return not self._is_in_block() and (self._has_begun or self.generator() is not None)

    def raise_any_error(self) -> None:
        if self._error is not None:
            raise self._error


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
