"""Running a stream's parts through the filters, before the text is cut into pieces.

Each answer has its own copy of the filters (`filtered_answer.py`). They give up what they hold at a tool call
and at the end of a block, and are forgotten when the answer closes.

It is not always known yet whether held text may show. Then the answer's items wait behind it, in a `Wait`
(`waiting.py`):

    after a finish reason, because some servers put one on every chunk
    after the end of a block that has a doubtful tag, because that depends on how the answer ends
    after an item in a shape of the user's own, because such a shape does not say which item is its last

These always hold:

- An item is filtered when it goes out, and so repeats the text as it was streamed.
- The items of one speaker keep their order.
- Time alone never frees a possible tag or match, unless a sure finish reason has come after it.
"""

from collections.abc import Callable, Sequence, Set
from copy import deepcopy

from wordpace.core.filtered_answer import FilteredAnswer, Shared
from wordpace.core.times import NEVER
from wordpace.core.waiting import Postponed, Progress, Wait, WaitingItem
from wordpace.dialects.base import Role, Text
from wordpace.dialects.copies import Context
from wordpace.dialects.cumulative import Cumulative
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.outputs import NO_ITEM, Answer, Arrival, LaneName, Passing, are_related
from wordpace.dialects.parts import Delta, Part
from wordpace.dialects.places import ToolInput
from wordpace.dialects.restatements import Restatements
from wordpace.dialects.translator import Translator
from wordpace.dialects.unread import UnreadItems
from wordpace.endings import Ending
from wordpace.errors import UnreadableError
from wordpace.filters.chain import Chain, NewChain

_MOST_WAITING = 1000  # items
_MOST_SET_ASIDE = 64
_MOST_POSTPONED = 8


class Filtering:
    """Takes the parts of each item, and returns those that may go on to the lanes now."""

    def __init__(
        self,
        new_chain: NewChain,
        translator: Translator | Cumulative,
        kinds: Set[str],
        patience: float,
        note_wait: Callable[[list[Arrival], float], None] | None,
    ) -> None:
        """Text of other `kinds` passes at once. `patience` is how long time lets anything be held."""
        self._new_chain = new_chain
        self._translator = translator
        self._kinds = kinds
        self.patience = patience
        self._restatements = Restatements(new_chain)
        self._unread = UnreadItems(self._restatements.copies)
        self._shared = Shared(kinds, self._restatements.copies, {}, note_wait)
        self._answers: dict[Answer | None, Progress] = {}
        self._set_aside: dict[LaneName, Chain] = {}  # of message ids that may come back
        self._holding: dict[Progress, float] = {}  # since when each has held text, the oldest first
        self._wait = Wait()
        self._item_has_text = False
        self._postponed = Postponed()
        self._has_failed = False  # whether a filter has raised

    def apply(self, parts: Sequence[Part], now: float) -> list[Part]:
        """Filter the parts of one item."""
        if not self._postponed.is_over and self._translator.format.ids_are_speakers:
            if self._may_be_another_speakers(parts):
                self._postponed.add(parts, now + self.patience)
                return []
            return self._take_postponed(now) + self._applied(parts, now)
        return self._applied(parts, now)

    def _applied(self, parts: Sequence[Part], now: float) -> list[Part]:
        self._has_failed = True  # unless this returns
        self._note_texts(parts)
        result: list[Part] = []
        for part in parts:
            if isinstance(part, Delta):
                result += self._filtered(part, now)
            else:
                result += self._passed(part, now)
        self._has_failed = False
        return result

    def end(self, closing: Passing, now: float, broken_off: Ending | None = None) -> list[Part]:
        """Close all the answers. If the stream was broken off, only a sure finish reason counts."""
        format = self._translator.format
        endings = dict(closing.ends)
        parts: list[Part] = []
        try:
            parts += self._take_postponed(now)
            self._check_unread(self._unread.end)
            for answer, progress in self._answers.items():
                ending = endings.get(answer) if answer else None
                if broken_off and not progress.is_surely_over():
                    ending = broken_off
                if self._has_failed:  # a filter has raised, so a possible match stays held for good
                    parts += progress.text.end_users_filters(format, now)
                else:
                    parts += progress.text.end_block(format, now, ending or progress.ending)
            self._wait.until = {}
            return parts + self._take_free_items()
        finally:
            self.forget()

    def forget(self) -> None:
        """Drop all that is held."""
        self._answers = {}
        self._set_aside = {}
        self._holding = {}
        self._wait = Wait()
        self._postponed = Postponed()

    def set_cutting(self, is_on: bool) -> None:
        """Say whether filtered text goes on to be cut into pieces, or passes at once."""
        self._shared.kinds = self._kinds if is_on else frozenset()

    def wake_at(self) -> float:
        wake_at = min(self._wait.unread_until, self._postponed.until)
        if self._holding:
            wake_at = min(wake_at, next(iter(self._holding.values())) + self.patience)
        if self._wait.until:
            wake_at = min(wake_at, *self._wait.until.values())
        return wake_at

    def overdue(self, now: float) -> list[Part]:
        """Return what has been held for too long, and may go out."""
        parts = self._take_postponed(now) if self._postponed.until <= now else []
        self._has_failed = True  # unless this returns
        for progress, since in list(self._holding.items()):
            if since + self.patience <= now:
                del self._holding[progress]
                parts += progress.text.release(self._translator.format, now)
        for progress, until in list(self._wait.until.items()):
            if until <= now:
                del self._wait.until[progress]
                if progress.is_surely_over():
                    parts += self._end_block(progress, now)
        if self._wait.unread_until <= now:
            self._wait.unread_until = NEVER
        parts += self._take_free_items()
        self._has_failed = False
        return parts

    # Text

    def _note_texts(self, parts: Sequence[Part]) -> None:
        """Take the item's later texts as hidden until they are filtered, as earlier parts may copy them."""
        texts = [part.text for part in parts if isinstance(part, Delta)]
        self._item_has_text = bool(texts)
        if texts:
            self._shared.changes.clear()
            self._shared.changes.update(dict.fromkeys(texts[1:], ""))

    def _filtered(self, delta: Delta, now: float) -> list[Part]:
        format = self._translator.format
        self._shared.changes.pop(delta.text, None)
        if isinstance(delta.template.run.text, ToolInput):
            progress = self._answers.get(delta.answer)
            parts = self._give_up(progress, now) if progress else []
            return [*parts, *self._take_free_items(), delta]
        if not delta.answer and not delta.text:
            return [delta] if self._shared.kinds else [delta.template.passing("", delta.first | delta.last)]
        progress = self._progress_of(delta)
        parts = self._before_more_text(progress, delta, now)
        earlier, own = progress.text.feed(delta, format, now)
        if earlier or own or not progress.text.chain.is_holding():
            self._holding.pop(progress, None)
        if progress.text.chain.is_holding():
            self._holding.setdefault(progress, now)
        return parts + earlier + self._take_free_items() + own

    def _progress_of(self, delta: Delta) -> Progress:
        lane = delta.template.run.lane
        progress = self._answers.get(delta.answer)
        if not progress:
            chain = self._set_aside.pop(lane, None) or self._new_chain(self._restatements.copies.hidden)
            progress = Progress(FilteredAnswer(delta.answer, chain, delta.template, self._shared))
            self._answers[delta.answer] = progress
        elif self._translator.format.ids_are_speakers and progress.text.latest.run.lane != lane:
            self._change_id(progress.text, lane)
        return progress

    def _change_id(self, text: FilteredAnswer, lane: LaneName) -> None:
        """Let a new id go on in the last one's state, and keep a copy in case the last id comes back."""
        kept = deepcopy(text.chain)
        if lane not in self._set_aside:
            kept.forget_held()  # it goes on with the new id, and must not come twice
        self._set_aside[text.latest.run.lane] = kept
        text.chain = self._set_aside.pop(lane, text.chain)
        if len(self._set_aside) > _MOST_SET_ASIDE:
            del self._set_aside[next(iter(self._set_aside))]

    def _may_be_another_speakers(self, parts: Sequence[Part]) -> bool:
        """Return whether a delta has a new id, while held text could belong to either id."""
        delta = parts[0] if len(parts) == 1 else None
        if not isinstance(delta, Delta) or delta.answer not in self._answers:
            return False
        text = self._answers[delta.answer].text
        lanes = [text.latest.run.lane, *self._postponed.lanes]
        is_new = delta.template.run.lane not in lanes and len(lanes) < _MOST_POSTPONED
        return is_new and text.chain.is_holding()

    def _take_postponed(self, now: float) -> list[Part]:
        items = self._postponed.items
        if items:
            self._postponed = Postponed(is_over=True)
        return [part for parts in items for part in self._applied(parts, now)]

    def _before_more_text(self, progress: Progress, delta: Delta, now: float) -> list[Part]:
        """Settle what was waiting to see whether more text would come, and return what that frees."""
        parts: list[Part] = []
        if not delta.text:
            return parts
        if progress.is_block_over:
            progress.ending = None
            parts += self._end_block(progress, now) + self._take_free_items()
        progress.deltas += 1
        progress.has_gone_on = progress.has_gone_on or progress.ending is not None
        progress.ending = None
        if self._wait.items:
            self._check_unread(self._unread.end)
            self._wait.until.pop(progress, None)
            for other in [each for each in self._wait.until if each.is_surely_over()]:
                parts += self._end_block(other, now)
        return parts

    def _give_up(self, progress: Progress, now: float) -> list[Part]:
        if progress.is_block_over:
            return self._end_block(progress, now)
        self._holding.pop(progress, None)
        self._wait.until.pop(progress, None)
        return progress.text.give_up(self._translator.format, now, progress.ending)

    def _end_block(self, progress: Progress, now: float) -> list[Part]:
        self._holding.pop(progress, None)
        self._wait.until.pop(progress, None)
        progress.is_block_over = False
        return progress.text.end_block(self._translator.format, now, progress.ending)

    # Items without text

    def _passed(self, passing: Passing, now: float) -> list[Part]:
        answers = [self._answers[answer] for answer in passing.concerns if answer in self._answers]
        waiting = WaitingItem(passing, answers, dict(self._shared.changes), self._is_unread(passing))
        if waiting.is_unread:
            self._check_unread(lambda: self._filter_unread(passing, now))
        if passing.role in (Role.BYSTANDER, Role.PROGRESS):
            return [self._filtered_item(waiting)]
        parts: list[Part] = []
        for progress in answers:
            parts += self._at_item(progress, passing, now)
        self._wait.items.append(waiting)
        if len(self._wait.items) > _MOST_WAITING:
            self._wait = Wait(self._wait.items)
        return parts + self._take_free_items()

    def _at_item(self, progress: Progress, passing: Passing, now: float) -> list[Part]:
        """Return what the answer's filters give up at this item, or let the item wait for them."""
        format = self._translator.format
        text = progress.text
        meanings = passing.meanings
        endings = [end.ending for end in passing.ends if end.answer is text.answer]
        if passing.role is Role.URGENT and not passing.choices and not progress.is_surely_over():
            endings.append(passing.ending or "failed")
        if endings:
            progress.ending = endings[-1]
        if progress.ending and not self._item_has_text:
            progress.has_come_apart = True
        if text.answer in passing.closes:
            del self._answers[text.answer]
            return self._end_block(progress, now)
        if passing.role is Role.URGENT:  # a source may go on even after an error, so the text stays held
            self._wait.until.pop(progress, None)
            parts = self._end_block(progress, now) if progress.is_surely_over() else []
            return parts + text.end_users_filters(format, now)
        if Meaning.TOOL_CALL in meanings:
            return self._give_up(progress, now)
        if Meaning.BLOCK_END in meanings or Meaning.RESPONSE_END in meanings:
            return self._at_block_end(progress, passing, now)
        if endings and text.chain.may_say_more():
            self._wait.until[progress] = now + self.patience
        elif not progress.ending and (format.guesses_meanings or not format.claims(passing.item)):
            parts = text.end_users_filters(format, now)
            if text.chain.is_holding():
                self._wait.until.setdefault(progress, now + self.patience)
            return parts
        return []

    def _at_block_end(self, progress: Progress, passing: Passing, now: float) -> list[Part]:
        format = self._translator.format
        text = progress.text
        is_of_a_block = format.has_a_lane_for_each_block and Meaning.BLOCK_END in passing.meanings
        if is_of_a_block and text.text and text.text.run.lane != passing.lane:
            return text.end_reasoning(format, now)
        if not text.chain.is_in_doubt() or progress.ending:
            return self._end_block(progress, now)
        progress.is_block_over = True
        self._wait.until[progress] = NEVER
        return []

    def _take_free_items(self) -> list[Part]:
        """Return the items that no longer wait, filtered. Those of one speaker keep their order."""
        wait = self._wait
        if not wait.items:
            return []
        free: list[Part] = []
        items = wait.items
        wait.items = []
        for each in items:
            lane = each.passing.lane
            is_kept = any(progress in wait.until for progress in each.answers)
            is_kept = is_kept or (each.is_unread and wait.unread_until < NEVER)
            if is_kept or any(are_related(lane, ahead.passing.lane) for ahead in wait.items):
                wait.items.append(each)
            else:
                free.append(self._filtered_item(each))
        return free

    def _filtered_item(self, waiting: WaitingItem) -> Passing:
        passing = waiting.passing
        if passing.item is None or passing.item is NO_ITEM:
            return passing
        texts = [progress.text for progress in waiting.answers]
        transcripts = [transcript for text in texts for transcript in text.transcripts()]
        held = [each for text in texts for each in text.chain.all_held()]
        self._restatements.filter(
            passing, Context(self._translator.format, transcripts, waiting.changes, held)
        )
        return passing

    # Items in no known format

    def _is_unread(self, passing: Passing) -> bool:
        """Return whether an item in no known format may have text.

        Once text has been found, a Python source's other items are the app's. On the wire they are not.
        """
        if not passing.is_unclaimed or passing.meanings or passing.item is None:
            return False
        is_on_the_wire = passing.frame is not None and not self._translator.format.guesses_meanings
        return is_on_the_wire or not self._translator.format_name()

    def _filter_unread(self, passing: Passing, now: float) -> None:
        item = passing.to_item()
        for format in self._translator.formats:
            places: list[Text] = list(format.whole_answer(item))
            if places:
                filtered = self._restatements.rewritten(format, item, places).item
                break
        else:
            filtered = self._unread.filtered(
                item, self._translator.format, may_be_delta=not self._translator.format_name()
            )
        if filtered is not item:
            passing.with_item(filtered)
        is_holding = self._unread.is_holding() and self.patience < NEVER
        self._wait.unread_until = min(self._wait.unread_until, now + self.patience) if is_holding else NEVER

    def _check_unread(self, check: Callable[[], None]) -> None:
        try:
            check()
        except UnreadableError:
            self._wait = Wait()  # these items have the start of what is hidden
            raise
        if not self._unread.is_holding():
            self._wait.unread_until = NEVER
