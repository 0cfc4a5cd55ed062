"""The views of text: `.text()`, `.parts()`, `.blocks()` and `.messages()`.

They gather the text that is due, one answer at a time, and hand it to a display, which makes the updates.
Text that has to wait for its turn is in `Turns`. All other text is in the display, and `Unshown` has its
items until it has been shown.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

from wordpace.assembly import Assembly
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.outputs import Answer, Output
from wordpace.dialects.places import ToolInput
from wordpace.options import checked_seconds
from wordpace.views.displays import Display, Flow
from wordpace.views.fresh import FreshText
from wordpace.views.reading import Reading
from wordpace.views.view import View


class TextView(View):
    def __init__(
        self,
        reading: Reading,
        is_in_block: Callable[[], bool],
        assembly: Assembly,
        display: Display,
        *,
        reasoning: bool,
        min_interval_ms: float,
        separator: str,
    ) -> None:
        super().__init__(reading, is_in_block)
        if not isinstance(separator, str):
            raise TypeError(f"separator must be a string, not {separator!r:.80}")
        if assembly.cumulative:  # such a source gives its text whole, with its own breaks
            separator = ""
        self.min_interval = checked_seconds("min_interval_ms", min_interval_ms)
        self._display = display
        self._turns = reading.turns
        self._with_reasoning = reasoning
        self._max_lag = assembly.max_lag
        self._text = _Column(separator)
        self._reasoning = _Column(separator) if display.keeps_reasoning_apart else self._text
        self._was_reasoning: bool | None = None
        self._fresh = FreshText(assembly.max_lag, counts_from_arrival=assembly.is_adaptive())
        self._flow = Flow.NOTHING
        self._changes_at = inf  # when there will be something new to show
        self._turn_at = self._turns.due_at()  # when a waiting answer's turn comes

    def begin(self) -> None:
        super().begin()
        self._reading.insist_on_text()

    def add(self, output: Output, now: float) -> None:
        if self._turn_at <= now:
            self._pass_turns(now)
        speaks_until = None
        if self._shows_text_of(output):
            speaks_until = now + self._max_lag
        if not self._turns.must_wait(output, speaks_until):
            self._gather(output, now)
        self._turn_at = self._turns.due_at()

    def end(self, raised: Exception, *, has_run_out: bool) -> None:
        super().end(raised, has_run_out=has_run_out)
        self._pass_turns(inf)
        if self._error is None and has_run_out:
            self._error = self._reading.error()
        self._flow = Flow.END if self._error is None else Flow.FAILURE

    def due_at(self) -> float:
        return max(min(self._changes_at, self._turn_at), self.not_before)

    def take(self, now: float) -> Any:
        if self._turn_at <= now:
            self._pass_turns(now)
        display = self._display
        if display.may_hide:
            update = display.update(self._fresh.size_at(now), self._flow)
            self._changes_at = self._fresh.first_deadline(display.hidden)
        else:
            update = display.update(0, self._flow)
            self._changes_at = inf
        if display.has_more:
            self._changes_at = -inf
        return update

    def note_shown(self) -> None:
        self._reading.unshown.note_shown(self._display.unshown_size(), self._display.carried_over())

    def _shows_text_of(self, output: Output) -> bool:
        for place, _ in output.found_texts():
            if self._with_reasoning or not place.reasoning:
                return not isinstance(place, ToolInput)
        return False

    def _pass_turns(self, now: float) -> None:
        for output in self._turns.take_due(now):
            self._gather(output, now)
        self._turn_at = self._turns.due_at()

    def _gather(self, output: Output, now: float) -> None:
        """Give the display the new text of an output whose answer has the turn."""
        display = self._display
        taken_back = output.taken_back
        if output.meanings and Meaning.RESET in output.meanings and display.may_take_back:
            taken_back = self._text.take_back_answer()
        if taken_back:
            display.add(taken_back, "")
        size = 0
        for is_reasoning, text in self._reading.wholes.new_texts(output, with_reasoning=self._with_reasoning):
            size += self._add_text(text, output.answer, is_reasoning=is_reasoning)
        self._reading.unshown.add(output, size)
        if size or taken_back:
            self._flow = Flow.NOTHING
            self._changes_at = -inf
            if display.may_hide:
                self._fresh.add(size, output.arrivals(), now)
        if output.is_call:
            self._note_call(output.answer)

    def _add_text(self, text: str, answer: Answer | None, *, is_reasoning: bool) -> int:
        """Give the display a text, with whatever must stand before it. Return the size of both."""
        display = self._display
        before = ""
        if self._was_reasoning is not None and self._was_reasoning != is_reasoning:
            before = display.between_kinds
        self._was_reasoning = is_reasoning
        column = self._reasoning if is_reasoning else self._text
        text = column.separated(text, answer, before)
        if is_reasoning:
            display.add_reasoning(text)
        else:
            display.add(0, text)
        return len(text)

    def _note_call(self, answer: Answer | None) -> None:
        self._text.note_call(answer)
        self._reasoning.note_call(answer)
        if self._display.may_hide and self._flow is Flow.NOTHING:
            self._flow = Flow.TOOL_CALL
            self._changes_at = -inf
            self._fresh.clear()


@dataclass(slots=True)
class _Stretch:
    """One answer's text in a column, from where it last got the turn."""

    answer: Answer | None
    size: int = 0
    ends_line: bool = False
    has_called: bool = False
    """Whether a tool call has followed it."""


class _Column:
    """One text that the view shows. It puts the separator between two answers, and around a tool call."""

    def __init__(self, separator: str) -> None:
        self._separator = separator
        self._latest: _Stretch | None = None
        self._earlier: _Stretch | None = None

    def separated(self, text: str, answer: Answer | None, before: str) -> str:
        """Return the text with `before` and any separator that it needs."""
        latest = self._latest
        ends_line = text.rstrip(" \t").endswith("\n")
        if latest and (latest.answer is not answer or latest.has_called):
            has_break = latest.ends_line or text.lstrip(" \t\r").startswith("\n")
            if not has_break and self._is_apart(latest, answer):
                before += self._separator
        if not latest or latest.answer is not answer:
            self._earlier = latest
            latest = _Stretch(answer)
            self._latest = latest
        text = before + text
        latest.size += len(text)
        latest.ends_line = ends_line
        latest.has_called = False
        return text

    def note_call(self, answer: Answer | None) -> None:
        if self._latest and self._latest.answer is answer:
            self._latest.has_called = True

    def take_back_answer(self) -> int:
        """Forget the latest answer if it never ended well. Return how many characters it had."""
        latest = self._latest
        if not latest or not latest.answer or latest.answer.ending not in ("failed", "unknown"):
            return 0
        self._latest = self._earlier
        self._earlier = None
        return latest.size

    @staticmethod
    def _is_apart(latest: _Stretch, answer: Answer | None) -> bool:
        """Return whether a separator is due. It is not if a speaker goes on after a length limit."""
        first = latest.answer
        if latest.has_called:
            return True
        if not first or not answer:
            return False
        is_same_speaker = (first.name or first.speaker) == (answer.name or answer.speaker)
        return not (first.ending == "length" and is_same_speaker)
