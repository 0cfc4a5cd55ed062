"""A view of text is one text, so answers that overlap must take turns in it.

An answer has the turn until it ends, ends a block or calls a tool. Not every source says so, and therefore
a silence as long as the lag bound ends a turn too. The others wait, the first to begin first.
"""

from dataclasses import dataclass, field
from math import inf

from wordpace.dialects.meanings import Meaning
from wordpace.dialects.outputs import Answer, Output


@dataclass(slots=True)
class _Turn:
    ends_at: float = -inf
    outputs: list[Output] = field(default_factory=list)
    """The outputs that are waiting for this turn."""


class Turns:
    def __init__(self) -> None:
        self._speaking: Answer | None = None
        self._turn = _Turn()
        self._waiting: dict[Answer | None, _Turn] = {}

    def must_wait(self, output: Output, speaks_until: float | None) -> bool:
        """Return whether the output must wait for its answer's turn. If so, `take_due` gives it later.

        `speaks_until` is when that turn ends if no more text comes. It is None if the output shows no text.
        """
        answer = output.answer
        turn = self._turn_of(answer)
        if speaks_until is not None:
            if turn is None:
                turn = _Turn()
                self._waiting[answer] = turn
            turn.ends_at = speaks_until
        if output.meanings or output.ends:
            self._end_turns(output)
        if turn is None or turn is self._turn:
            return False
        turn.outputs.append(output)
        return True

    def due_at(self) -> float:
        """Return when a waiting answer gets the turn, or `inf` if none waits."""
        if self._waiting:
            return self._turn.ends_at
        return inf

    def take_due(self, now: float) -> list[Output]:
        """Return what the answers whose turn has come have said so far."""
        outputs = []
        while self._waiting and self._turn.ends_at <= now:
            self._speaking = next(iter(self._waiting))
            self._turn = self._waiting.pop(self._speaking)
            outputs += self._turn.outputs
            self._turn.outputs = []
        return outputs

    def waiting(self) -> list[Output]:
        return [output for turn in self._waiting.values() for output in turn.outputs]

    def _turn_of(self, answer: Answer | None) -> _Turn | None:
        if answer is self._speaking:
            return self._turn
        return self._waiting.get(answer)

    def _end_turns(self, output: Output) -> None:
        answers: list[Answer | None] = [end.answer for end in output.ends]
        if output.is_call or not output.meanings.isdisjoint((Meaning.BLOCK_END, Meaning.RESPONSE_END)):
            answers.append(output.answer)
        for answer in answers:
            turn = self._turn_of(answer)
            if turn:
                turn.ends_at = -inf
