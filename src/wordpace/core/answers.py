"""The one account of who spoke and how it ended. Filters, views and endings all go by it.

An answer is what one speaker says in one response of the model. Every part passes here as it arrives, and is
labelled with its answer. An item without text is also labelled with the answers that it ends or closes.

An answer **ends** when an item says how it went. More text may still follow, because some servers put a
finish reason on every chunk, and some sources go on after an error. The answer then goes on, and ends again.

An answer **closes** when no more text can belong to it. That is so at the end or the start of a response,
at a finish reason that follows a tool call, and when its speaker goes on under another response id.
"""

from collections import deque
from collections.abc import Iterable, Sequence

from wordpace.core.limits import MAX_OPEN_LANES
from wordpace.core.verdict import Verdict
from wordpace.dialects.base import Role, Text
from wordpace.dialects.cumulative import Cumulative
from wordpace.dialects.meanings import ENDS, Meaning
from wordpace.dialects.outputs import NO_ITEM, Answer, End, LaneName, Passing, are_related
from wordpace.dialects.parts import Delta, Part
from wordpace.dialects.places import Refusal, ToolInput, Whole
from wordpace.dialects.template import Run
from wordpace.dialects.translator import Translator
from wordpace.endings import Ending

_MOST_ENDED = 256  # answers that have ended and are not closed
_MOST_REMEMBERED = 64  # closed answers, and ids that were taken for one speaker's

_UNREMARKABLE = ("finished", "tool_call", "unknown")


class OpenAnswers:
    """The answers that are not closed. Each can be found by its lane, and by any group of that lane."""

    def __init__(self) -> None:
        self.by_lane: dict[LaneName, Answer] = {}
        self._by_group: dict[LaneName, dict[Answer, None]] = {}

    def add(self, answer: Answer) -> None:
        self.by_lane[answer.lane] = answer
        for size in range(len(answer.lane) + 1):
            self._by_group.setdefault(answer.lane[:size], {})[answer] = None

    def remove(self, answer: Answer) -> None:
        del self.by_lane[answer.lane]
        for size in range(len(answer.lane) + 1):
            group = answer.lane[:size]
            del self._by_group[group][answer]
            if not self._by_group[group]:
                del self._by_group[group]

    def move(self, answer: Answer, lane: LaneName) -> None:
        self.remove(answer)
        answer.lane = lane
        self.add(answer)

    def within(self, group: LaneName) -> list[Answer]:
        return list(self._by_group.get(group, ()))


class Answers:
    """Labels one stream's parts, and tells the `verdict` how each answer went."""

    def __init__(self, translator: Translator | Cumulative, *, parallel: bool) -> None:
        self._translator = translator
        self._parallel = parallel
        self.verdict = Verdict()
        self._open = OpenAnswers()
        self._has_opened = False  # whether a response has said that it starts, and nothing has ended it
        self._ended: dict[Answer, None] = {}  # of the open ones, the oldest first
        self._closed: deque[Answer] = deque(maxlen=_MOST_REMEMBERED)
        self._latest_of: dict[LaneName, Answer] = {}  # each speaker's open answer
        self._latest: Answer | None = None  # the last to begin, since the response did
        self._labelled: list[Part] = []

        # A delta of this run needs only its label.
        self._steady_run: Run | None = None
        self._steady_answer: Answer | None = None

        # For formats in which a message id is a speaker
        self._are_ids_shared = False
        self._previous_lane: LaneName | None = None
        self._borrowed: dict[LaneName, Part] = {}  # the ids that were taken to continue the one before

    def label(self, parts: Sequence[Part]) -> Sequence[Part]:
        """Label the parts of one item. The result also has a part for each end that no item reported."""
        if len(parts) == 1:
            delta = parts[0]
            if type(delta) is Delta and delta.template.run is self._steady_run:
                delta.answer = self._steady_answer
                return parts
        self._steady_run = None
        self._labelled = []
        for part in parts:
            if isinstance(part, Delta):
                self._label_delta(part)
            else:
                self._label_item(part)
            self._labelled.append(part)
        if parts and self._translator.format.ids_are_speakers:
            self._note_id(parts[-1])
        return self._labelled

    def close_all(self, ending: Ending | None = None) -> Passing:
        """Return the part that closes every answer, for the end of the stream."""
        closing = self._closing((), self._open.within(()), ending)
        if not closing.ends and self._is_cut_off():  # before any text, or between two steps
            self._end_without_text(closing, (), "failed")
        self._has_opened = False
        return closing

    def _is_cut_off(self) -> bool:
        return self._has_opened and self._translator.format.requires_ending()

    # Text and calls

    def _label_delta(self, delta: Delta) -> None:
        run = delta.template.run
        if not delta.text:  # it only carries metadata
            delta.answer = self._open.by_lane.get(run.lane)
            return
        delta.answer = self._speaking(run.lane, run.text, delta)
        if not isinstance(run.text, ToolInput):
            self.verdict.note_text(delta.answer)
        if self._are_ids_shared or not self._translator.format.ids_are_speakers:
            self._steady_run = run
            self._steady_answer = delta.answer

    def _speaking(self, lane: LaneName, place: Text | None, part: Part) -> Answer:
        """Return the answer that has more text at this place, or without a place a call."""
        is_block = self._translator.format.has_a_lane_for_each_block and place is not None
        is_text_block = is_block and type(place) is Text and not place.reasoning
        home = self._home_of(lane, is_text_block=is_text_block)
        answer = self._open.by_lane.get(home)
        if not answer and not lane and len(self._open.by_lane) == 1:  # a missing id tells nothing
            [answer] = self._open.by_lane.values()
        if answer and answer.awaits_ending:
            self._close_unreported(answer)
            answer = None
        if not answer:
            answer = self._answer_for_new_lane(home, part)
        if is_text_block:
            answer.open_block = lane
        if isinstance(place, ToolInput) and not self._translator.format.hosts_tools:
            answer.has_call = True
        if isinstance(place, Refusal):
            answer.has_refusal = True
        if not isinstance(place, Whole):
            answer.ending = None
            self._ended.pop(answer, None)
        return answer

    def _home_of(self, lane: LaneName, *, is_text_block: bool = False) -> LaneName:
        """Return the lane of the answer. A speaker's blocks are one answer, unless their texts overlap."""
        format = self._translator.format
        if not format.has_a_lane_for_each_block or lane in self._open.by_lane:
            return lane
        home = format.speaker_of(lane)
        answer = self._open.by_lane.get(home)
        if not is_text_block or not answer or answer.awaits_ending:
            return home
        overlaps = answer.open_block not in (None, lane)
        return lane if overlaps else home

    def _answer_for_new_lane(self, lane: LaneName, part: Part) -> Answer:
        """Return the answer for a lane that has none open. It is a new one, unless the id is borrowed."""
        format = self._translator.format
        earlier = self._latest_of.get(format.speaker_of(lane))
        if not earlier or self._parallel or format.has_a_lane_for_each_block:
            return self._begin(lane, part)
        if earlier.ending:
            self._close_unreported(earlier)
        elif lane in self._borrowed:
            self._separate_borrowed_ids(earlier)
            return self._open.by_lane[lane]
        elif format.ids_are_speakers and not self._are_ids_shared and earlier.lane[:-1] == lane[:-1]:
            self._borrow(earlier, lane, part)
            return earlier
        return self._begin(lane, part)

    def _begin(self, lane: LaneName, part: Part) -> Answer:
        if len(self._open.by_lane) >= MAX_OPEN_LANES:
            self._close_unreported(next(iter(self._open.by_lane.values())))
        answer = self._new_answer(lane, part)
        self._open.add(answer)
        self._latest_of[answer.speaker] = answer
        return answer

    def _new_answer(self, lane: LaneName, part: Part) -> Answer:
        format = self._translator.format
        answer = Answer(lane, format.speaker_of(lane), self._name_in(part))
        answer.is_sub_agents = format.is_sub_agent(lane)
        self.verdict.note_begun(answer)
        self._latest = answer
        return answer

    def _name_in(self, part: Part) -> str | None:
        """Return the name that the part's item gives its speaker, if it gives one."""
        if isinstance(part, Delta):
            item = part.template.write(part.text, part.first | part.last)
        else:
            item = part.item
        if item is NO_ITEM:
            return None
        name = self._translator.format.speaker_name(item)
        return name if isinstance(name, str) else None

    # Message ids
    #
    # In LangChain a message's id tells its speaker, but some sources make a new id for each chunk. Until two
    # parts in a row have shared an id, a new one is therefore "borrowed": it continues the answer before it.

    def _note_id(self, part: Part) -> None:
        lane = part.template.run.lane if isinstance(part, Delta) else part.lane
        if lane == self._previous_lane and self._translator.format.speaker_of(lane) != lane:
            self._are_ids_shared = True
        self._previous_lane = lane

    def _borrow(self, answer: Answer, lane: LaneName, part: Part) -> None:
        """Let a new id continue the answer, and remember its first part in case the id comes back."""
        if not self._borrowed:
            self._borrowed[answer.lane] = Passing(NO_ITEM)
        if len(self._borrowed) < _MOST_REMEMBERED:
            self._borrowed[lane] = part
        self._open.move(answer, lane)

    def _separate_borrowed_ids(self, answer: Answer) -> None:
        """Give each id its own answer, since one has come back. Text that has not gone out is relabelled."""
        first, *others = self._borrowed
        self._open.move(answer, first)
        for lane in others:
            self._borrowed[lane].answer = self._begin(lane, self._borrowed[lane])
        self._borrowed = {}
        self._are_ids_shared = True

    # Items without smoothed text

    def _label_item(self, passing: Passing) -> None:
        if passing.choices:
            self._label_choices(passing)
            return
        meanings = passing.meanings
        lane = self._home_of(passing.lane)
        if passing.is_unclaimed and passing.item is None:  # bytes that pass unread may have the ending
            self._has_opened = False
        if Meaning.RESPONSE_START in meanings:
            for answer in self._open.within(lane):
                self._close_unreported(answer)
            self._latest = None
            self._has_opened = True
        is_call = self._is_call(passing)
        if passing.texts or is_call:
            answer = self._answer_of_item(passing, lane)
            passing.answer = answer
            passing.is_call = is_call and not answer.ending  # or else it tells of a call again
            if passing.is_call and Meaning.HOSTED_TOOL not in meanings:
                answer.has_call = True
            if passing.texts and not answer.ending:
                self.verdict.note_text(answer)
        passing.concerns = self._open.within(lane)
        if not passing.answer and len(passing.concerns) == 1:
            passing.answer = passing.concerns[0]
        if Meaning.BLOCK_END in meanings and passing.answer and passing.answer.open_block == passing.lane:
            passing.answer.open_block = None
        if Meaning.TOOL_RESULT in meanings and Meaning.TOOL_CALL not in meanings:  # and so is no guess
            callers = [answer for answer in passing.concerns if answer.has_call]
            self._end(passing, callers, "tool_call")
            self._close(passing, callers)
        elif not meanings.isdisjoint((*ENDS, Meaning.FAILURE, Meaning.ABORT)):
            self._label_ending(passing, lane)

    def _label_choices(self, passing: Passing) -> None:
        for choice in passing.choices:
            self._label_item(choice)
            passing.is_call = passing.is_call or choice.is_call
            passing.concerns = [*passing.concerns, *choice.concerns]
            passing.ends = [*passing.ends, *choice.ends]
            passing.closes = [*passing.closes, *choice.closes]

    def _is_call(self, passing: Passing) -> bool:
        """Return False for a graph's state that holds a call, and for others that only mention a tool."""
        if Meaning.TOOL_CALL not in passing.meanings or Meaning.TOOL_RESULT in passing.meanings:
            return False
        format = self._translator.format
        # A format with endings declares its calls. A guess from a field's name only holds the source back.
        is_a_guess = passing.is_unclaimed and format.has_endings()
        if is_a_guess and Meaning.TOOL_CALL not in format.meanings_of(passing.item):
            return False
        is_a_token = bool(passing.texts) and format.guesses_meanings
        return passing.role is not Role.PROGRESS and not is_a_token

    def _answer_of_item(self, passing: Passing, lane: LaneName) -> Answer:
        """Return the answer of an item that has a call, or text that is not smoothed."""
        place = passing.texts[-1].place if passing.texts else None
        is_whole = isinstance(place, Whole)
        is_recap = is_whole or Meaning.RECAP in passing.meanings
        members = self._open.within(lane)
        if len(members) == 1 and not place and (is_recap or not members[0].ending):
            return members[0]
        answer = None
        if is_recap and not members:
            is_hosted = Meaning.HOSTED_TOOL in passing.meanings
            answer = self._recapped(lane, is_whole=is_whole, is_hosted=is_hosted)
        if not answer:
            answer = self._speaking(passing.lane, place, passing)
        if is_whole:
            answer.has_come_whole = True
        return answer

    def _recapped(self, lane: LaneName, *, is_whole: bool, is_hosted: bool) -> Answer | None:
        """Return the closed answer whose text or call an item tells again, if there is one."""
        for answer in reversed(self._closed):
            if is_whole and answer.lane == lane:
                return None if answer.has_come_whole else answer
            if not is_whole and are_related(answer.lane, lane):
                return answer if answer.has_call or is_hosted else None
        return None

    def _label_ending(self, passing: Passing, lane: LaneName) -> None:
        ending = passing.ending
        if not self._translator.format.is_sub_agent(lane):
            self._has_opened = False
        if not passing.concerns and not passing.answer:
            passing.concerns = self._under_another_id(lane)
        answers = passing.concerns
        going_on = [answer for answer in answers if not answer.ending]
        if not going_on and ending and self._is_news(ending, lane):
            self._end_without_text(passing, lane, ending)
        if not ending:  # a later item says how
            ending = "tool_call"
            for answer in going_on:
                answer.awaits_ending = not answer.has_call
            answers = [answer for answer in answers if not answer.awaits_ending]
        self._end(passing, answers, ending)
        if Meaning.RESPONSE_END in passing.meanings:
            self._close(passing, answers)
        elif Meaning.FINISH_REASON in passing.meanings:
            self._close(passing, [answer for answer in answers if answer.has_call])
        self._make_room()

    def _under_another_id(self, lane: LaneName) -> list[Answer]:
        """Return the answer that a last chunk ends, if that has another message id than the text had."""
        format = self._translator.format
        earlier = self._latest_of.get(format.speaker_of(lane))
        if not format.ids_are_speakers or self._parallel or not earlier or earlier.ending:
            return []
        return [] if any(answer.lane == lane for answer in self._closed) else [earlier]

    def _is_news(self, ending: Ending, lane: LaneName) -> bool:
        """Return whether an ending that no answer is waiting for says something new."""
        if not self._latest:
            return True
        if ending in _UNREMARKABLE:
            return False
        return ending != self._latest.ending or not are_related(lane, self._latest.lane)

    def _end_without_text(self, passing: Passing, lane: LaneName, ending: Ending) -> None:
        answer = self._new_answer(lane, passing)
        answer.ending = ending
        self.verdict.note_end(answer, passing)
        passing.answer = answer
        passing.ends = [End(answer, ending)]
        passing.closes = [answer]

    # Ending and closing

    def _end(self, passing: Passing, answers: Iterable[Answer], ending: Ending | None) -> None:
        """End those of the answers that are going on. Without an ending, no item has said how."""
        ends = list(passing.ends)
        for answer in answers:
            if not answer.ending:
                answer.ending = _refined(ending or self._unreported_ending(answer), answer)
                answer.awaits_ending = False
                self._ended[answer] = None
                ends.append(End(answer, answer.ending))
                answer.is_sub_agents = self._translator.format.is_sub_agent(answer.lane)
                self.verdict.note_end(answer, passing)
        passing.ends = ends

    def _unreported_ending(self, answer: Answer) -> Ending:
        """Return how an answer has ended that is closed with no word of how it went."""
        if answer.awaits_ending:
            return "finished"
        if self._is_cut_off():
            return "failed"
        if self._translator.format.has_endings():
            return "unknown"
        answer.has_call = False  # a shape of the user's own goes on after its calls
        return "finished"

    def _close(self, passing: Passing, answers: Sequence[Answer]) -> None:
        passing.closes = [*passing.closes, *answers]
        for answer in answers:
            self._open.remove(answer)
            self._ended.pop(answer, None)
            self._closed.append(answer)
            if self._latest_of.get(answer.speaker) is answer:
                del self._latest_of[answer.speaker]
            self._borrowed = {}

    def _closing(self, lane: LaneName, answers: list[Answer], ending: Ending | None = None) -> Passing:
        """End and close the answers, and return a part without an item that says so."""
        passing = Passing(NO_ITEM, lane=lane, concerns=answers)
        self._end(passing, answers, ending)
        self._close(passing, answers)
        return passing

    def _close_unreported(self, answer: Answer) -> None:
        self._labelled.append(self._closing(answer.lane, [answer]))

    def _make_room(self) -> None:
        while len(self._ended) > _MOST_ENDED:
            self._close_unreported(next(iter(self._ended)))


def _refined(ending: Ending, answer: Answer) -> Ending:
    """Return the ending that the answer shows. Some providers say "stop" after a call or a refusal too."""
    if ending == "finished" and answer.has_call:
        return "tool_call"
    if ending == "finished" and answer.has_refusal:
        return "refused"
    return ending
