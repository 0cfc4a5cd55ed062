"""A lane takes one speaker's deltas, and gives them back as pieces when they are due.

Its text is one string (`marks.py`). The chunker looks at the unfinished end of that string, and says where
pieces end. These cuts wait in a queue, in order with the items that have no text (`queue.py`). The timing
says when the first entry of the queue is due (`timing.py`).

Unfinished text is also cut when its run ends, when it has waited longer than the pace's patience, and when
a slow pace has nothing else to show.

These always hold:

- Every character goes out once, in order, and no piece spans two runs.
- The last cut in the queue is at `text.finished`.
- The plan is up to date whenever a public method returns.
"""

import sys
from collections import deque
from collections.abc import Callable

from wordpace.chunking.base import MAX_PIECE, Chunker, Tail, outside_markers
from wordpace.chunking.patterns import ToolInputChunker
from wordpace.core.limits import MAX_ITEMS, Size
from wordpace.core.marks import Gap, Mark, MarkedText
from wordpace.core.pieces import outputs_for
from wordpace.core.queue import Cut, Entry, Gate, Plan
from wordpace.core.surrogates import Halves
from wordpace.core.times import AT_ONCE, NEVER, WHENEVER
from wordpace.core.timing import timing_for
from wordpace.dialects.base import Role
from wordpace.dialects.fields import are_equal
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.outputs import Output, Passing
from wordpace.dialects.parts import Delta
from wordpace.dialects.places import ToolInput
from wordpace.dialects.template import Run, has_news
from wordpace.pacing import LONGEST_FREEZE, FixedPace, Pace

_MOST_TOTALS = 32  # that may wait behind one delta


class Lane:
    def __init__(self, chunker: Chunker, pace: Pace, *, sees_stalls: bool) -> None:
        """Without `sees_stalls`, the source is not read while the lane waits, so no text is ever overdue."""
        self.text = MarkedText()
        self.queue: deque[Entry] = deque()
        self.items_added = 0
        self.items_taken = 0
        self.run: Run | None = None
        """The run that more text may continue."""

        self._text_chunker = chunker
        self._chunker = chunker  # of the open run, which may be a tool's input
        self._timing = timing_for(pace)
        self._sees_stalls = sees_stalls
        self._plan = Plan()
        self._pause_ends_at = AT_ONCE  # after the last piece

        self._latest: Delta | None = None
        self._uncut: Mark | None = None  # of an unfinished delta that must stay in one piece
        self._halves = Halves()

    # Coming in

    def add_delta(self, delta: Delta, now: float) -> None:
        # Behind the backlog of a fixed pause, nothing that comes can change the plan.
        may_change_plan = self._timing.has_lag_bound or not self.queue
        run = delta.template.run
        must_stay_whole = False
        if run is not self.run and not are_equal(run, self.run):
            must_stay_whole = self._has_new_fields(run)
            self._begin_run(run, now)
        self._latest = delta
        delta.text = self._halves.joined(delta.text)
        if delta.text:
            self._add_text(delta, now, must_stay_whole)
        elif delta.first or delta.last:
            self._add_metadata(delta, now)
        if may_change_plan:
            self.plan()

    def add_item(self, passing: Passing, now: float, role: Role | None = None) -> list[Output]:
        """Queue an item without text, in its own role unless given another. Return what that flushes."""
        if self.keep_behind_piece(passing):
            return []
        role = role or passing.role
        if role is not Role.BYSTANDER and (self.run or self.queue):
            self.end(now)
        self._queue_items([passing])
        self.plan()
        if role is Role.URGENT:
            return self.flush(now)
        return []

    def keep_behind_piece(self, passing: Passing) -> bool:
        """Let a running total wait behind the unfinished piece, and return whether this was one.

        It then neither cuts that piece nor overtakes it.
        """
        if Meaning.TOTALS not in passing.meanings or not self.text.has_unfinished():
            return False
        mark = self.text.marks[-1]
        if len(mark.totals) >= _MOST_TOTALS:
            return False
        mark.totals = [*mark.totals, passing]
        return True

    def end(self, now: float) -> None:
        """End the open run, because something is waiting behind it."""
        self._end_run(now)
        if self.text.shown < self.text.received:
            self._timing.hurry(now)
        self.plan()

    def _has_new_fields(self, run: Run) -> bool:
        """Return whether the run has an unknown field that may be a one-off, which no piece may repeat."""
        before = self._latest.template.run.unknown if self._latest else {}
        return has_news(run.unknown, before)

    def _begin_run(self, run: Run, now: float) -> None:
        self._end_run(now)
        self.run = run
        self._chunker = ToolInputChunker() if isinstance(run.text, ToolInput) else self._text_chunker

    def _end_run(self, now: float) -> None:
        if not self.run or not self._latest:
            return
        half = self._halves.take()
        if half:
            self._add_text(Delta(half, self._latest.template, {}, {}, self._latest.answer), now)
        self.run = None
        text = self.text
        gap = Gap.LEFTOVER if text.has_unfinished() else Gap.RUN
        loose = text.take_loose()
        self._add_cuts(self._chunker.cut_all(text.unfinished()), now)
        if text.marks and text.marks[-1].gap is not Gap.LEFTOVER:
            text.marks[-1].gap = gap
        self._queue_items(loose)

    def _add_metadata(self, delta: Delta, now: float) -> None:
        """Add a delta that has no text. Its metadata goes with a neighbouring piece, if there is one."""
        self.text.add(delta, now)
        if len(self.text.marks) >= MAX_ITEMS:
            self._end_run(now)  # metadata would otherwise pile up for ever
        elif self._timing.has_lag_bound:
            self._queue_items(self.text.take_loose())  # the next piece may come too late

    def _queue_items(self, items: list[Passing]) -> None:
        self.queue += items
        self.items_added += len(items)

    # Cutting

    def _add_text(self, delta: Delta, now: float, must_stay_whole: bool = False) -> None:
        mark = self.text.add(delta, now)
        if must_stay_whole:
            self._uncut = mark
        self._cut_new_text(mark, now)
        if self._chunker.is_cuttable:
            self._timing.note_arrival(self.text.received, self.text, self.queue, now)
            if not self.queue:
                self._cut_slow_word(now)

    def _cut_new_text(self, mark: Mark, now: float) -> None:
        """Show the chunker a delta's text, as much at a time as it can reach."""
        text = self.text
        chunker = self._chunker
        start = mark.start
        while start < mark.end:
            stop = mark.end
            if stop - start > chunker.reach:
                stop = mark.start + outside_markers(mark.delta.text, start + chunker.reach - mark.start)
            cuts = chunker.cut(text.between(text.finished, stop), start - text.finished)
            if cuts:
                self._add_cuts(cuts, now)
            if stop - text.finished >= MAX_PIECE:
                self._add_cuts(chunker.cut_all(text.between(text.finished, stop)), now)
            start = stop
            if start < text.finished:
                start = text.finished

    def _cut_slow_word(self, now: float) -> None:
        """Begin the unfinished word, if waiting for its end would make the display jump."""
        size = self._timing.slow_word_end(self.text, self._chunker)
        if size:
            self._add_cuts(self._chunker.cut_overdue(self.text.unfinished(), size), now)

    def _cut_overdue(self, now: float) -> None:
        patience = self._plan.patience
        unfinished = self.text.unfinished()
        size = self.text.take_overdue(patience, now)
        self._add_cuts(self._chunker.cut_overdue(unfinished, size), now, waited=patience)
        self.plan()

    def _add_cuts(self, offsets: list[int], now: float, waited: float = 0.0) -> None:
        """Queue a chunker's cuts, which count from `text.finished`. Their text has `waited` for so long."""
        if not offsets:
            return
        chunker = self._chunker
        start = self.text.finished
        if chunker.holds_many_pieces and not self.queue and len(offsets) > 1:
            self._timing.note_held_up(start, start + offsets[0], now)
        whole_since = None if chunker.is_cuttable else now - waited
        cuts = []
        for offset in offsets:
            cuts.append(Cut(start + offset, whole_since))
        if self._uncut:
            cuts = self._cuts_after(self._uncut, cuts)
            self._uncut = None
        self.queue += cuts
        self.text.finish(cuts[-1].end)
        if not chunker.is_cuttable:
            self._timing.note_arrival(self.text.finished, self.text, self.queue, now)

    def _cuts_after(self, uncut: Mark, cuts: list[Cut]) -> list[Cut]:
        """Return the cuts that leave this delta in one piece."""
        kept = [cut for cut in cuts if cut.end >= uncut.end]
        if not kept:  # so all the text goes, and the chunker starts afresh
            self._chunker.cut_all("")
            kept = [Cut(self.text.received, cuts[0].whole_since)]
        if kept[0].whole_since is None:
            kept[0].whole_since = uncut.came_at
        return kept

    # Planning

    def plan(self) -> None:
        """Work out when the first entry of the queue is due, and when unfinished text is overdue."""
        plan = self._plan
        timing = self._timing
        plan.deadline = NEVER
        plan.overdue_at = NEVER
        first = self.queue[0] if self.queue else None
        if type(first) is Cut:
            timing.schedule(plan, first, self.text, self._text_chunker)
        elif first is None or (type(first) is Gate and not first.is_open):
            plan.due_at = NEVER
        else:
            plan.due_at = AT_ONCE

        plan.wake_at = plan.due_at
        # A fixed pause holds up everything, and the adaptive one only text.
        if plan.due_at < self._pause_ends_at and (type(first) is Cut or not timing.has_lag_bound):
            plan.wake_at = self._pause_ends_at

        # Behind a fixed pause's backlog, cutting a piece short would not show it any sooner.
        if self.text.waiting and self._sees_stalls and (timing.has_lag_bound or first is None):
            plan.patience = self._patience_for_tail() if first is None else timing.pace.patience.other
            plan.overdue_at = self.text.waiting_since() + plan.patience
            if plan.overdue_at < self._pause_ends_at:
                plan.overdue_at = self._pause_ends_at
            if plan.overdue_at < plan.wake_at:
                plan.wake_at = plan.overdue_at

    def _patience_for_tail(self) -> float:
        """Return for how long the unfinished text may wait, now that there is nothing else to show."""
        patience = self._timing.pace.patience
        text = self.text
        is_first = not text.finished and not self._halves.is_waiting()
        match self._chunker.tail(text.unfinished()):
            case Tail.KEPT:
                return NEVER
            case Tail.WORD | Tail.TEXT if is_first:
                return patience.first
            case Tail.WORD:
                return patience.word
            case Tail.DOUBTFUL:  # the display freezes only once the earlier text has gone out
                flowing = max(self._pause_ends_at - text.waiting_since(), 0.0)
                return min(flowing + LONGEST_FREEZE, patience.other)
        return patience.other

    def wake_at(self) -> float:
        return self._plan.wake_at

    def wake_by(self) -> float:
        """Return until when a busy driver may put the lane's work off."""
        if self._plan.deadline == NEVER:
            return self._plan.wake_at
        return self._plan.deadline

    def read_by(self) -> float:
        return self._timing.read_by()

    def is_empty(self) -> bool:
        return not self.queue

    def size(self) -> Size:
        """Return what has not gone out. If only more text can move it, it does not count."""
        if not self.queue:
            return Size(0, 0)
        items = self.items_added - self.items_taken
        return Size(self.text.received - self.text.shown, len(self.text.marks) + items)

    # Changing the pace

    def adjust(self, change: Callable[["Lane"], None]) -> None:
        """Make a change to this lane. `ParallelLanes` has the same method, for all of its lanes."""
        change(self)

    def leave_time(self, seconds: float) -> None:
        """Let unfinished text wait so much less, or half as long, because a view may keep it for so long."""
        pace = self._timing.pace
        word = max(pace.patience.word - seconds, pace.patience.word / 2)
        other = max(pace.patience.other - seconds, pace.patience.other / 2)
        pace.patience = pace.patience._replace(first=min(pace.patience.first, word), word=word, other=other)
        self.plan()

    def stop_pacing(self) -> None:
        self._timing = timing_for(FixedPace(0.0, self._timing.pace.patience.other))
        self._pause_ends_at = AT_ONCE
        self.plan()

    # Going out

    def pull(self, now: float) -> list[Output]:
        """Return what is due."""
        if self._plan.overdue_at <= now:
            self._cut_overdue(now)
        if self._plan.wake_at > now:
            return []
        return self._release(now, due_by=now, most=self._timing.most_outputs)

    def flush(self, now: float) -> list[Output]:
        """Return all that is queued, up to a closed gate."""
        self._pause_ends_at = AT_ONCE
        return self._release(now, due_by=WHENEVER, most=sys.maxsize)

    def _release(self, now: float, due_by: float, most: int) -> list[Output]:
        outputs: list[Output] = []
        may_show_text = now >= self._pause_ends_at
        while self._plan.due_at <= due_by and len(outputs) < most:
            first = self.queue[0]
            if type(first) is not Cut:
                outputs += self._take_first_item()
            elif may_show_text:
                start = self.text.shown
                gap = self._show_due_text(now, due_by)
                outputs += outputs_for(self.text, start)
                if gap and gap is Gap.MARKER and due_by == now:  # a marker is an update of its own
                    may_show_text = False
            else:
                break
        if self._timing.has_lag_bound and not self.queue and self.text.has_unfinished():
            self._cut_slow_word(now)
            self.plan()
        return outputs

    def _take_first_item(self) -> list[Output]:
        """Take a `Passing` or an open gate from the queue."""
        first = self.queue.popleft()
        outputs: list[Output] = []
        if isinstance(first, Passing):
            self.items_taken += 1
            outputs.append(first)
        else:
            self._pause_ends_at = AT_ONCE  # waiting at the gate may have used up the time for a pause
        self.plan()
        return outputs

    def _show_due_text(self, now: float, due_by: float) -> Gap | None:
        """Show the next piece, and at the adaptive pace all that are due with it. Return any gap after it."""
        plan = self._plan
        while True:
            gap = self.text.show(plan.piece_end)
            cut = self.queue[0]
            if type(cut) is Cut and cut.end == plan.piece_end:  # or else only a step of its word was shown
                self.queue.popleft()
            self._pause_ends_at = now + self._timing.pause_after(gap)
            self.plan()
            has_time_for_next = now < plan.deadline < NEVER
            if gap and gap is Gap.MARKER and not has_time_for_next:
                gap = None
            if gap or plan.deadline == NEVER or plan.due_at > due_by:
                return gap
