"""One speaker's text, from the deltas that come to the pieces that are due.

The text and its marks are in `marks.py`. The chunker cuts the unfinished text. Its cuts wait in the queue,
in order with the items that have no text, and the pace says when the first of them is due.

Unfinished text is also cut when its run ends, when it has waited longer than the pace's patience, and when
a slow pace has nothing else to show. After each change, `plan` works out what is due next, and when.
"""

import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from wordpace.chunking.base import MAX_PIECE, Chunker, Tail, outside_markers
from wordpace.chunking.patterns import ToolInputChunker
from wordpace.core.limits import MAX_ITEMS, MAX_OPEN_LANES
from wordpace.core.marks import Gap, Mark, MarkedText, rejoined
from wordpace.dialects.base import Role
from wordpace.dialects.fields import are_equal
from wordpace.dialects.format import Meaning, ToolInput
from wordpace.dialects.parts import Answer, Delta, LaneName, Output, Passing
from wordpace.dialects.template import Run, Template, has_news
from wordpace.pacing import LONGEST_FREEZE, AdaptivePace, FixedPace, Pace

_BATCH = 256  # pieces at a time, when there is no pause
_MOST_FOLLOWERS = 32
_WHENEVER = sys.float_info.max  # later than all that will ever be due

Cut = tuple[int, float | None]
"""Where a piece ends. For one that must go out whole, also the time from which it lags."""


@dataclass(eq=False, slots=True)
class Gate:
    """Holds up what is behind it until another lane has released up to a position."""

    lane: LaneName
    position: int
    is_open: bool = False


class Lane:
    def __init__(self, chunker: Chunker, pace: Pace, *, sees_stalls: bool) -> None:
        self._text_chunker = self._chunker = chunker
        self._pace, self._adaptive = pace, pace if isinstance(pace, AdaptivePace) else None
        self._sees_stalls = sees_stalls
        self.text = MarkedText()
        self.queue: deque[Cut | Passing | Gate] = deque()
        self.items_added = self.items_taken = 0
        self.run: Run | None = None
        """The one that more text may continue."""
        self._template: Template | None = None  # of the latest delta
        self._uncut: Mark | None = None  # of an unfinished delta that must stay in one piece
        self._half = ""  # of a surrogate pair
        self._half_of: Answer | None = None

        # The plan
        self._next_cut = 0  # where the next piece ends, if the head of the queue is a cut
        self._due_at = inf  # of the head of the queue, pauses aside
        self._deadline = inf  # of that piece. It is inf unless the head is a cut and the pace is adaptive
        self._patience = self._overdue_at = inf  # how long unfinished text may wait, and until when
        self._wake_at = inf  # the first of these times, pauses included
        self._resume_at = -inf  # the end of the pause after the last piece

    def add_delta(self, delta: Delta, now: float) -> None:
        run, is_uncut = delta.template.run, False
        is_planned = not self._adaptive and bool(self.queue)  # behind a backlog, only the pause matters
        if run is not self.run and not are_equal(run, self.run):
            is_uncut = has_news(run.unknown, self._template.run.unknown if self._template else {})
            self._begin_run(run, now)
        self._template = delta.template
        if self._half or not delta.text.isascii():
            delta.text, self._half = rejoined(self._half, delta.text)
            self._half_of = delta.answer
        if delta.text:
            self._add_text(delta, now, is_uncut)
        elif delta.first or delta.last:
            self.text.add(delta, now)
            if len(self.text.marks) >= MAX_ITEMS:
                self._end_run(now)  # metadata would otherwise pile up for ever
            elif self._adaptive:
                self._add_items(self.text.take_loose())  # the next piece may come too late for the lag bound
        if not is_planned:
            self.plan()

    def add_item(self, passing: Passing, now: float, role: Role | None = None) -> list[Output]:
        """Queue an item without text, in its own role unless given another. Returns what that flushes."""
        if passing.meanings and self.follow(passing):
            return []
        if (role := role or passing.role) is not Role.BYSTANDER and (self.run or self.queue):
            self.end(now)
        self.queue.append(passing)
        self.items_added += 1
        self.plan()
        return self.flush(now) if role is Role.URGENT else []

    def follow(self, passing: Passing) -> bool:
        """Let a running total wait behind the unfinished piece, which it neither cuts nor overtakes."""
        text = self.text
        is_wanted = Meaning.TOTALS in passing.meanings and text.finished < text.received
        if is_wanted := is_wanted and len(text.marks[-1].followers) < _MOST_FOLLOWERS:
            text.marks[-1].followers = [*text.marks[-1].followers, passing]
        return is_wanted

    def end(self, now: float) -> None:
        """End the open run, because something is waiting behind it."""
        self._end_run(now)
        if self._adaptive and self.text.shown < self.text.received:
            self._adaptive.hurry(now)
        self.plan()

    def pull(self, now: float) -> list[Output]:
        """What is due."""
        if self._overdue_at <= now:
            text, patience = self.text, self._patience
            cuts = self._chunker.cut_overdue(text.unfinished(), text.overdue(patience, now))
            self._add_cuts(cuts, now, since=now - patience)
            self.plan()
        if self._wake_at > now:
            return []
        return self._release(now, now, sys.maxsize if self._adaptive else 1 if self._pace.pause else _BATCH)

    def flush(self, now: float) -> list[Output]:
        """All that is queued, up to a closed gate."""
        self._resume_at = -inf
        return self._release(now, _WHENEVER, sys.maxsize)

    def adjust(self, change: Callable[["Lane"], None]) -> None:
        change(self)

    def leave_time(self, seconds: float) -> None:
        """A view may keep text for so long. So unfinished text waits that much less, or half as long."""
        patience = self._pace.patience
        word, other = (max(each - seconds, each / 2) for each in (patience.word, patience.other))
        self._pace.patience = patience._replace(first=min(patience.first, word), word=word, other=other)
        self.plan()

    def stop_pacing(self) -> None:
        self._pace, self._adaptive, self._resume_at = FixedPace(0.0, self._pace.patience.other), None, -inf
        self.plan()

    def wake_at(self) -> float:
        return self._wake_at

    def wake_by(self) -> float:
        return self._wake_at if self._deadline == inf else self._deadline

    def read_by(self) -> float:
        return self._adaptive.read_by() if self._adaptive else inf

    def size(self) -> tuple[int, int]:
        """The characters and the items that have not gone out, or none if only more text can move them."""
        text, items = self.text, self.items_added - self.items_taken
        return (text.received - text.shown, len(text.marks) + items) if self.queue else (0, 0)

    # Coming in

    def _begin_run(self, run: Run, now: float) -> None:
        self._end_run(now)
        self.run = run
        self._chunker = ToolInputChunker() if isinstance(run.text, ToolInput) else self._text_chunker

    def _end_run(self, now: float) -> None:
        if not (self.run and self._template):
            return
        if self._half:
            self._add_text(Delta(self._half, self._template, {}, {}, self._half_of), now)
        text, self.run, self._half = self.text, None, ""
        gap, loose = Gap.LEFTOVER if text.finished < text.received else Gap.RUN, text.take_loose()
        self._add_cuts(self._chunker.cut_all(text.unfinished()), now)
        if text.marks and text.marks[-1].gap is not Gap.LEFTOVER:
            text.marks[-1].gap = gap
        self._add_items(loose)

    def _add_items(self, items: list[Passing]) -> None:
        self.queue += items
        self.items_added += len(items)

    def _add_text(self, delta: Delta, now: float, is_uncut: bool = False) -> None:
        text, chunker = self.text, self._chunker
        mark = text.add(delta, now)
        if is_uncut:
            self._uncut = mark
        start = mark.start
        while start < (stop := mark.end):  # as much at a time as the chunker can reach
            if stop - start > chunker.reach:
                stop = mark.start + outside_markers(delta.text, start + chunker.reach - mark.start)
            if cuts := chunker.cut(text.between(text.finished, stop), start - text.finished):
                self._add_cuts(cuts, now)
            if stop - text.finished >= MAX_PIECE:
                self._add_cuts(chunker.cut_all(text.between(text.finished, stop)), now)
            start = text.finished if text.finished > stop else stop
        if (pace := self._adaptive) and chunker.is_cuttable:
            self._tell_pace(pace, text.received, now)
            if not self.queue:
                self._begin_slow_word(pace, now)

    def _begin_slow_word(self, pace: AdaptivePace, now: float) -> None:
        """There is nothing else to show, and waiting for the word's end would make the display jump."""
        word = self.text.unfinished()
        if len(word.strip()) > pace.step and (steps := self._chunker.steps(word)):
            self._add_cuts(self._chunker.cut_overdue(word, steps[-1]), now)

    def _add_cuts(self, cuts: list[int], now: float, since: float | None = None) -> None:
        """Queue a chunker's cuts, which count from `finished`. Their pieces lag from `since`, or from now."""
        if not cuts:
            return
        chunker, pace, start = self._chunker, self._adaptive, self.text.finished
        if pace and chunker.holds_many_pieces and not self.queue and len(cuts) > 1:
            pace.rewind(now, start, start + cuts[0])
        if chunker.is_cuttable:
            since = None  # they lag from when their text came
        elif since is None:
            since = now
        first_since = since
        if uncut := self._uncut:
            first_since, self._uncut = uncut.came_at if since is None else since, None
            if not (cuts := [cut for cut in cuts if start + cut >= uncut.end]):
                chunker.cut_all("")  # it would cut only within the delta, so all goes, and it starts afresh
                cuts = [self.text.received - start]
        for cut in cuts:
            self.queue.append((start + cut, first_since))
            first_since = since
        self.text.finish(start + cuts[-1])
        if pace and not chunker.is_cuttable:
            self._tell_pace(pace, self.text.finished, now)

    def _tell_pace(self, pace: AdaptivePace, position: int, now: float) -> None:
        """That the text up to there has begun to lag, and by when the oldest of it must be out."""
        end, since = head if self.queue and type(head := self.queue[0]) is tuple else (0, None)
        if since is None:
            end, since = self.text.marks[0].end, self.text.marks[0].came_at
        pace.arrive(now, position)
        if since + pace.longest_wait > now:  # what is overdue goes at once, and says nothing about the speed
            pace.reach(end, since + pace.longest_wait)

    # Planning

    def plan(self) -> None:
        """Work out when the head of the queue is due, how much of it, and when unfinished text is overdue."""
        text, pace, resume_at = self.text, self._adaptive, self._resume_at
        self._deadline = self._overdue_at = inf
        if not self.queue:
            self._due_at = inf
        elif type(head := self.queue[0]) is not tuple:
            self._due_at = inf if isinstance(head, Gate) and not head.is_open else -inf
        elif not pace:
            self._next_cut, self._due_at = head[0], -inf
        else:
            (end, since), start = head, text.shown
            if since is None:
                since = text.marks[0].came_at
                if end - start > 1.5 * pace.step:  # less than half a step is not worth cutting a word for
                    steps = [*self._text_chunker.steps(text.between(start, end)), end - start]
                    end = start + min(steps, key=lambda step: abs(step - pace.step))
            self._next_cut, self._deadline = end, since + pace.longest_wait
            self._due_at = pace.due_at(start, end, self._deadline)
        # A fixed pause holds up everything, and the adaptive one only text.
        is_resting = self._due_at < resume_at and (not pace or self._deadline < inf)
        self._wake_at = resume_at if is_resting else self._due_at
        # Behind a fixed pause's backlog, cutting a piece short would not show it any sooner.
        if text.waiting and self._sees_stalls and (pace or not self.queue):
            self._patience = self._pace.patience.other if self.queue else self._patience_for_tail()
            overdue_at = text.marks[-text.waiting].came_at + self._patience
            self._overdue_at = overdue_at if overdue_at > resume_at else resume_at
            self._wake_at = self._wake_at if self._wake_at < self._overdue_at else self._overdue_at

    def _patience_for_tail(self) -> float:
        patience, text = self._pace.patience, self.text
        match self._chunker.tail(text.unfinished()):
            case Tail.KEPT:
                return inf
            case Tail.WORD | Tail.TEXT if not text.finished and not self._half:
                return patience.first
            case Tail.WORD:
                return patience.word
            case Tail.DOUBTFUL:  # the display freezes only once the earlier text has gone out
                flowing = max(self._resume_at - text.marks[-text.waiting].came_at, 0.0)
                return min(flowing + LONGEST_FREEZE, patience.other)
        return patience.other

    # Going out

    def _release(self, now: float, due_by: float, most: int) -> list[Output]:
        outputs: list[Output] = []
        may_show_text = now >= self._resume_at
        while self._due_at <= due_by and len(outputs) < most:
            if type(head := self.queue[0]) is tuple:
                if not may_show_text:
                    break
                start = self.text.shown
                may_show_text = self._show_text(now, due_by) is not Gap.MARKER or due_by > now
                outputs += self.text.pieces(start)
                continue
            self.queue.popleft()
            if isinstance(head, Passing):
                self.items_taken += 1
                outputs.append(head)
            else:
                self._resume_at = -inf  # waiting at the gate may have used up the time for a pause
            self.plan()
        if self._adaptive and not self.queue and self.text.finished < self.text.received:
            self._begin_slow_word(self._adaptive, now)
            self.plan()
        return outputs

    def _show_text(self, now: float, due_by: float) -> Gap | None:
        """Show the next piece, and at the adaptive pace all that are due with it. Returns any gap after."""
        while True:
            gap = self.text.show(self._next_cut)
            # Unless only a step of the piece has been shown:
            if type(head := self.queue[0]) is tuple and head[0] == self._next_cut:
                self.queue.popleft()
            # As in Mastra, no fixed pause follows an unfinished piece.
            self._resume_at = now if not self._adaptive and gap is Gap.LEFTOVER else now + self._pace.pause
            self.plan()
            if gap and gap is Gap.MARKER and not now < self._deadline < inf:
                gap = None  # there is no time left for another update, or no text to keep apart
            if gap or self._deadline == inf or self._due_at > due_by:
                return gap


class SharedLane(Lane):
    """The default: one lane for all speakers. It notices when they take turns, since that cuts words."""

    def __init__(
        self, chunker: Chunker, pace: Pace, *, sees_stalls: bool, on_interleaving: Callable[[], None]
    ) -> None:
        super().__init__(chunker, pace, sees_stalls=sees_stalls)
        self._on_interleaving = on_interleaving
        self._cut_off: set[LaneName] = set()

    def _begin_run(self, run: Run, now: float) -> None:
        if self.run and self.run.lane != run.lane:
            if run.lane in self._cut_off:
                self._on_interleaving()
            if len(self._cut_off) < MAX_OPEN_LANES:
                self._cut_off.add(self.run.lane)
        super()._begin_run(run, now)
