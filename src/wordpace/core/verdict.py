"""How the whole stream has ended, going by how its answers have.

A failure belongs to its speaker, and stands until that speaker recovers. A failure with no speaker is
anyone's. The stream has failed if any failure stands. Otherwise it has ended as its last answer has.
A sub-agent's answers do not count, because its parent decides what follows from them.
"""

from typing import NamedTuple

from wordpace.dialects.meanings import Meaning
from wordpace.dialects.outputs import Answer, Output, Passing
from wordpace.endings import Ending

_ANYONE = None
_MOST_FAILURES = 1000


class Failure(NamedTuple):
    answer: Answer
    report: Passing
    """The item that said so. It has `NO_ITEM` if the response just never ended."""
    answers_begun: int
    """How many answers had begun by then."""


class Verdict:
    """It is told of answers as they arrive, and of outputs as the consumer gets them."""

    def __init__(self) -> None:
        self.finish_reason: str | None = None
        """The provider's word for the latest ending that has gone out, until a later response begins."""
        self.answers_begun = 0
        self._failures: dict[object, Failure] = {}  # by speaker
        self._last: Answer | None = None
        self._finished: Answer | None = None  # that the finish reason is of
        self._shown_report: Output | None = None  # of the latest failure

    def note_begun(self, answer: Answer) -> None:
        answer.order = self.answers_begun
        self.answers_begun += 1
        if not answer.is_sub_agents:
            self._last = answer

    def note_text(self, answer: Answer) -> None:
        """More text clears a failure of this answer, or of an earlier one by the same speaker."""
        if self._failures:
            self._clear(answer, may_be_its_own=True)

    def note_end(self, answer: Answer, report: Passing) -> None:
        if answer.is_sub_agents:
            return
        if answer.ending == "failed":
            speaker = _speaker_of(answer) if report.lane else _ANYONE
            if speaker in self._failures or len(self._failures) < _MOST_FAILURES:
                self._failures[speaker] = Failure(answer, report, self.answers_begun)
        elif answer.ending != "unknown":
            self._clear(answer, may_be_its_own=False)

    def note_shown(self, output: Output) -> None:
        """Keep in step with what the consumer has been given."""
        if any(end.ending == "failed" for end in output.ends):
            self._shown_report = output
        if output.finish_reason:
            self.finish_reason = output.finish_reason
            self._finished = output.answer
        elif Meaning.RESPONSE_START in output.meanings:
            self.finish_reason = None
        elif output.answer and output.answer is not self._finished and not output.ends:
            is_speaking = output.is_call or bool(output.found_texts())
            if is_speaking and not output.answer.is_sub_agents:
                self.finish_reason = None

    def failure(self) -> Failure | None:
        return next(iter(self._failures.values()), None)

    def has_shown_failure(self) -> bool:
        """Return whether the consumer has been told of a failure that stands."""
        return any(failure.report is self._shown_report for failure in self._failures.values())

    def ending(self, *, has_endings: bool) -> Ending:
        """Return the ending of a stream that has run out. `has_endings` tells of its format."""
        if self._failures:
            return "failed"
        if not self._last:
            return "unknown" if has_endings else "finished"
        if self._last.ending is None or self._last.ending == "failed":  # another speaker has cleared it
            return "unknown"
        return self._last.ending

    def _clear(self, answer: Answer, *, may_be_its_own: bool) -> None:
        if answer.is_sub_agents:
            return
        for speaker in (_speaker_of(answer), _ANYONE):
            failure = self._failures.get(speaker)
            if not failure:
                continue
            is_later = answer.order >= failure.answers_begun
            is_its_own = answer is failure.answer or speaker is _ANYONE
            if is_later or (may_be_its_own and is_its_own):
                del self._failures[speaker]


def _speaker_of(answer: Answer) -> object:
    return answer.name or answer.speaker
