"""Running text through the filters, before it is cut into pieces.

An answer is one speaker's text in one response of the model. Each answer has its own copy of the filters,
and they see it as one text. They give up what they hold at a tool call and at the end of a block, and are
forgotten at the end of the response. Any other item of a built-in format passes them by.

A shape of the user's own does not say which item is its last. So there an item waits behind any held text,
until the next text, the end of the source or the lag bound.
"""

from collections.abc import Callable, Sequence, Set
from copy import deepcopy
from dataclasses import dataclass, replace
from math import inf

from wordpace.core.limits import MAX_OPEN_LANES
from wordpace.core.marks import rejoined
from wordpace.dialects.base import Role, Text
from wordpace.dialects.cumulative import Cumulative, StepBack, common_length
from wordpace.dialects.fields import are_equal
from wordpace.dialects.format import Meaning, ToolInput, Unpaced
from wordpace.dialects.own import UsersFormat
from wordpace.dialects.parts import Delta, LaneName, Part, Passing
from wordpace.dialects.repeats import Repeats, unspelled
from wordpace.dialects.split import Splitter
from wordpace.dialects.template import Template, Unwritten
from wordpace.dialects.translator import Translator
from wordpace.filters.base import Segment
from wordpace.filters.chain import Chain

_MOST_WAITING = 1000  # items


@dataclass(eq=False)
class _Answer:
    chain: Chain
    lane: LaneName
    latest: Template
    """Of its latest delta."""
    text: Template | None = None
    """Of its latest delta that was not reasoning."""
    thought: tuple[Template, Template] | None = None
    """A text's template, and the one that was made from it for a thought."""
    half: str = ""
    """Of a surrogate pair."""
    is_thinking: bool = False
    """Whether the last that came out was a thought from within the text."""
    is_unsaid: bool = False
    """Whether nothing has gone on of its latest delta."""


class Filtering:
    def __init__(
        self,
        new_chain: Callable[[], Chain],
        translator: Translator | Cumulative,
        kinds: Set[str],
        patience: float,
    ) -> None:
        """Text of other `kinds` passes at once. `patience` is how long time lets anything be held."""
        self._new_chain, self._translator, self._kinds, self.patience = new_chain, translator, kinds, patience
        self._repeats = Repeats(new_chain)
        self._answers: dict[LaneName, _Answer] = {}
        self._between_blocks: dict[LaneName, _Answer] = {}  # by group, where each block has a lane of its own
        self._holding: dict[_Answer, float] = {}  # each since when, the oldest first
        self._waiting: list[Passing] = []
        self._has_failed = False

    def apply(self, parts: Sequence[Part], now: float) -> list[Part]:
        result: list[Part] = []
        self._has_failed = True  # unless this returns
        for part in parts:
            result += self._filtered(part, now) if isinstance(part, Delta) else self._passed(part, now)
        self._has_failed = False
        return result

    def end(self) -> list[Part]:
        """End all the answers. After a filter has raised, a possible match stays held for good."""
        try:
            return self._give_up((), only_users=self._has_failed) + self._take_waiting()
        finally:
            self.forget()

    def stop(self) -> list[Part]:
        """What may be told of a stream that was stopped: all but a possible tag or match."""
        parts = self._give_up((), only_users=True)
        for answer in self._answers.values():
            parts += self._parts(answer, answer.chain.release())
        return parts + self._take_waiting()

    def forget(self) -> None:
        self._answers, self._between_blocks, self._holding, self._waiting = {}, {}, {}, []
        self._repeats = Repeats(self._new_chain)

    def wake_at(self) -> float:
        since = min(
            next(iter(self._holding.values()), inf), self._waiting[0].came_at if self._waiting else inf
        )
        return since + self.patience

    def overdue(self, now: float) -> list[Part]:
        """What has been held for too long, and may go out."""
        parts: list[Part] = []
        self._has_failed = True
        for answer in [each for each, since in self._holding.items() if since + self.patience <= now]:
            del self._holding[answer]
            self._repeats.note(self._translator.format, answer, "", segments := answer.chain.release())
            parts += self._parts(answer, segments)
        self._has_failed = False
        return parts + (self._take_waiting() if self.wake_at() <= now else [])

    # Text

    def _filtered(self, delta: Delta, now: float) -> list[Part]:
        template, place, format = delta.template, delta.template.run.text, self._translator.format
        if isinstance(place, ToolInput):
            return [*self._give_up(template.run.lane, may_go_on=True), *self._take_waiting(), delta]
        answer, parts = self._answer_for(template)
        before = answer.text
        if not place.reasoning and answer.latest.run.text.reasoning:
            parts += self._parts(answer, answer.chain.end_reasoning())
        if not place.reasoning and before and not are_equal(before.run.text, place):
            # Another block has begun. In a user's shape, it may only be that a field has changed.
            parts += self._end_block(answer, only_users=isinstance(format, UsersFormat))
        text, answer.half = rejoined(answer.half, delta.text)
        held, segments = answer.chain.held(), answer.chain.feed(text, is_reasoning=place.reasoning)
        if not place.reasoning:
            self._repeats.note(format, answer, text, segments)
            self._note_holding(answer, now, is_new=bool(segments))
            if held and segments and not segments[0][0] and segments[0][1].startswith(held):
                # It was no tag or match after all, and belongs to the earlier delta.
                parts += self._parts(answer, [(False, held)]) + self._take_waiting()
                segments[0] = False, segments[0][1].removeprefix(held)
            answer.text = template
        answer.latest = template
        if segments != [(place.reasoning, delta.text)]:
            delta.first, delta.last = (
                unspelled(each, format.spellings) for each in (delta.first, delta.last)
            )
        has_news = not are_equal(template.run.unknown, before.run.unknown if before else {})
        said = self._with_metadata(answer, self._deltas(answer, segments), delta, is_kept=has_news)
        answer.is_unsaid = not said
        return parts + said + self._take_waiting()

    def _with_metadata(
        self, answer: _Answer, deltas: list[Delta], source: Delta, *, is_kept: bool
    ) -> list[Part]:
        """The source's metadata stays, even if its text has gone. With `is_kept`, so does an empty item."""
        if own := [each for each in deltas if each.template is source.template]:
            own[0].first, own[-1].last = source.first, source.last
        elif is_kept or (answer.is_thinking and (source.first or source.last)):
            empty = source.template.passing("", source.first | source.last)
            empty.role = Role.BYSTANDER if answer.is_thinking else Role.BARRIER  # it must not cut the thought
            return [empty, *map(self._at_its_pace, deltas)]
        elif source.first or source.last:
            deltas.append(replace(source, text=""))
        return list(map(self._at_its_pace, deltas))

    def _parts(self, answer: _Answer, segments: list[Segment]) -> list[Part]:
        return list(map(self._at_its_pace, self._deltas(answer, segments)))

    def _deltas(self, answer: _Answer, segments: list[Segment]) -> list[Delta]:
        deltas = []
        for is_reasoning, text in segments:
            template = answer.latest if is_reasoning else answer.text or answer.latest
            answer.is_thinking = is_reasoning and not template.run.text.reasoning
            if text:
                deltas.append(
                    Delta(text, self._for_thought(answer) if answer.is_thinking else template, {}, {})
                )
        return deltas

    def _for_thought(self, answer: _Answer) -> Template:
        """The template for reasoning that came within the latest text."""
        text, format = answer.latest, self._translator.format
        if not answer.thought or answer.thought[0].levels is not text.levels:
            item = format.with_thought(text.write("", {}), text.run.text.path, "?")
            parts = [] if item is None else Splitter(format).split(item, text.run.frame)
            nowhere = Unwritten([], text.run._replace(text=Text((), reasoning=True)), {}, False, [], {})
            answer.thought = text, next((part.template for part in parts if isinstance(part, Delta)), nowhere)
        return replace(answer.thought[1], varying=text.varying)

    def _at_its_pace(self, delta: Delta) -> Part:
        place = delta.template.run.text
        is_paced = ("reasoning" if place.reasoning else "text") in self._kinds and not isinstance(
            place, Unpaced
        )
        return delta if is_paced else delta.template.passing(delta.text, delta.first | delta.last)

    def _answer_for(self, template: Template) -> tuple[_Answer, list[Part]]:
        """With what the oldest answer holds, if that has to make room."""
        if answer := self._answers.get(lane := template.run.lane):
            return answer, []
        parts = []
        if len(self._answers) >= MAX_OPEN_LANES:
            parts = self._end_block(self._answers.pop(next(iter(self._answers))))
        if not template.run.text.reasoning and (answer := self._between_blocks.pop(lane[:-1], None)):
            self._answers.pop(answer.lane, None)
            answer.lane = lane
        self._answers[lane] = answer or _Answer(self._new_chain(), lane, template)
        return self._answers[lane], parts

    def _note_holding(self, answer: _Answer, now: float, *, is_new: bool) -> None:
        if is_new or not answer.chain.held():
            self._holding.pop(answer, None)
        if answer.chain.held():
            self._holding.setdefault(answer, now)

    # Items without text

    def _passed(self, passing: Passing, now: float) -> list[Part]:
        format, meanings, parts = self._translator.format, passing.meanings, []
        if passing.role in (Role.BYSTANDER, Role.PROGRESS):
            return [self._repeats.filtered(format, passing)]
        is_declared = not isinstance(format, UsersFormat) and format.claims(passing.item)
        if not meanings.isdisjoint((Meaning.TOOL_CALL, Meaning.BLOCK_END, Meaning.RESPONSE_END)):
            may_go_on = meanings.isdisjoint((Meaning.BLOCK_END, Meaning.RESPONSE_END))
            parts = self._give_up(passing.lane, may_go_on=may_go_on)
            for answer in self._answers_in(passing.lane):
                if Meaning.RESPONSE_END in meanings:
                    self._between_blocks.pop(self._answers.pop(answer.lane).lane[:-1], None)
                elif Meaning.BLOCK_END in meanings and format.has_a_lane_for_each_block:
                    if answer.text:
                        self._between_blocks[answer.lane[:-1]] = answer
                    else:  # a block of reasoning must not take the text's place
                        del self._answers[answer.lane]
        elif passing.role is Role.URGENT or not is_declared:  # a source may go on even after an error
            parts = self._give_up(passing.lane, only_users=True)
            is_behind = any(each.chain.is_holding() for each in self._answers_in(passing.lane))
            if is_behind and len(self._waiting) < _MOST_WAITING:
                passing.came_at = now
                self._waiting.append(self._repeats.filtered(format, passing))
                return parts
        return [*parts, *self._take_waiting(), self._repeats.filtered(format, passing)]

    def _answers_in(self, group: LaneName) -> list[_Answer]:
        return [answer for lane, answer in self._answers.items() if lane[: len(group)] == group]

    def _give_up(self, group: LaneName, *, only_users: bool = False, may_go_on: bool = False) -> list[Part]:
        return [
            part
            for each in self._answers_in(group)
            for part in self._end_block(each, only_users=only_users, may_go_on=may_go_on)
        ]

    def _end_block(self, answer: _Answer, *, only_users: bool = False, may_go_on: bool = False) -> list[Part]:
        """A block may go on after a tool call, and is then repeated as one."""
        half, answer.half = ("", answer.half) if only_users else (answer.half, "")
        segments = answer.chain.feed(half, is_reasoning=answer.latest.run.text.reasoning)
        segments += answer.chain.end(only_users=only_users)
        is_complete = not (only_users or may_go_on)
        self._repeats.note(self._translator.format, answer, "", segments, is_complete=is_complete)
        parts = self._parts(answer, segments)
        if not only_users:
            self._holding.pop(answer, None)
            if answer.is_unsaid and not parts and answer.latest.latest_wins:
                parts.append(answer.latest.passing("", {}))  # its other fields are the last word
            answer.is_unsaid = False
        return parts

    def _take_waiting(self) -> list[Part]:
        waiting, self._waiting = self._waiting, []
        return [*waiting]


class CumulativeFiltering(Filtering):
    """A filter cannot step back. So a copy of it reads only the text that no step back has yet taken away.

    After a step back, the answer goes on from that copy, and what then differs from before goes out.
    """

    _text = _said = _settled_said = ""
    _settled: Chain | None = None
    _settled_length = 0

    def apply(self, parts: Sequence[Part], now: float) -> list[Part]:
        if not parts or not isinstance(step := parts[0], StepBack) or not self._answers:
            return super().apply(parts, now)
        if not self._settled or step.kept < self._settled_length:
            self._settled, self._settled_length, self._settled_said = self._new_chain(), 0, ""
        segments = self._settled.feed(self._text[self._settled_length : step.kept])
        self._settled_said += "".join(text for is_reasoning, text in segments if not is_reasoning)
        self._settled_length, self._text = step.kept, self._text[: step.kept]
        answer, earlier, self._said = self._answers[()], self._said, self._settled_said
        answer.chain = deepcopy(self._settled)
        super().apply(parts[1:], now)
        step.kept = common_length(earlier, self._said)
        step.is_shown = step.kept == len(self._said)
        new = Delta(self._said[step.kept :], answer.latest, {}, {})
        return [step] if step.is_shown else [step, self._at_its_pace(new)]

    def forget(self) -> None:
        super().forget()
        self._text, self._said, self._settled = "", "", None

    def _filtered(self, delta: Delta, now: float) -> list[Part]:
        self._text += delta.text
        return super()._filtered(delta, now)

    def _deltas(self, answer: _Answer, segments: list[Segment]) -> list[Delta]:
        self._said += "".join(text for is_reasoning, text in segments if not is_reasoning)
        return super()._deltas(answer, segments)
