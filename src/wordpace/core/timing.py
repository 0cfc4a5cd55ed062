"""All that a lane does differently for a fixed pause and for the adaptive pace.

`pacing.py` knows only positions and times. A timing applies such a pace to a lane's text.
"""

import sys
from collections import deque

from wordpace.chunking.base import Chunker
from wordpace.core.marks import Gap, MarkedText
from wordpace.core.queue import Cut, Entry, Plan
from wordpace.core.times import AT_ONCE, NEVER
from wordpace.pacing import AdaptivePace, FixedPace, Pace

_BATCH = 256  # pieces at a time, when there is no pause


class Timing:
    """The timing for a fixed pause: each piece is due as soon as the pause before it is over."""

    has_lag_bound = False
    """Without one, a backlog may grow without end, and then nothing behind it is worth hurrying."""

    def __init__(self, pace: Pace) -> None:
        self.pace = pace
        self.most_outputs = 1 if pace.pause else _BATCH
        """How many may be released at a time."""

    def schedule(self, plan: Plan, cut: Cut, text: MarkedText, chunker: Chunker) -> None:
        """Write in the plan how much of the piece before this cut comes next, and when."""
        plan.piece_end = cut.end
        plan.due_at = AT_ONCE

    def pause_after(self, gap: Gap | None) -> float:
        if gap and gap is Gap.LEFTOVER:  # as in Mastra, no pause follows an unfinished piece
            return 0.0
        return self.pace.pause

    def note_arrival(self, position: int, text: MarkedText, queue: deque[Entry], now: float) -> None:
        """Take note that the text up to `position` has begun to lag."""

    def note_held_up(self, start: int, end: int, now: float) -> None:
        """Take note that the next piece comes late, because the chunker has held it."""

    def hurry(self, now: float) -> None:
        """Take note that something is waiting behind the text."""

    def slow_word_end(self, text: MarkedText, chunker: Chunker) -> int:
        """Return how much of the unfinished word to show without waiting for its end, which may be none."""
        return 0

    def read_by(self) -> float:
        """Return when a driver that cannot read while it waits must read next."""
        return NEVER


class AdaptiveTiming(Timing):
    """The timing for the adaptive pace: each piece is due when the pace's cursor reaches it."""

    has_lag_bound = True
    pace: AdaptivePace

    def __init__(self, pace: AdaptivePace) -> None:
        super().__init__(pace)
        self.most_outputs = sys.maxsize

    def schedule(self, plan: Plan, cut: Cut, text: MarkedText, chunker: Chunker) -> None:
        pace = self.pace
        start = text.shown
        end = cut.end
        lags_from = cut.whole_since
        if lags_from is None:
            lags_from = text.marks[0].came_at
            if end - start > 1.5 * pace.step:  # less than half a step is not worth cutting a word for
                end = start + self._nearest_step(text.between(start, end), chunker)
        plan.piece_end = end
        plan.deadline = lags_from + pace.longest_wait
        plan.due_at = pace.due_at(start, end, plan.deadline)

    def pause_after(self, gap: Gap | None) -> float:
        return self.pace.pause

    def note_arrival(self, position: int, text: MarkedText, queue: deque[Entry], now: float) -> None:
        """Tell the pace that text up to `position` has arrived, and give it the oldest text's deadline."""
        pace = self.pace
        first = queue[0] if queue else None
        if type(first) is Cut and first.whole_since is not None:
            oldest_end = first.end
            deadline = first.whole_since + pace.longest_wait
        else:
            oldest_end = text.marks[0].end
            deadline = text.marks[0].came_at + pace.longest_wait
        pace.arrive(now, position)
        if deadline > now:  # what is overdue goes at once, and says nothing about the speed
            pace.reach(oldest_end, deadline)

    def note_held_up(self, start: int, end: int, now: float) -> None:
        self.pace.rewind(now, start, end)

    def hurry(self, now: float) -> None:
        self.pace.hurry(now)

    def slow_word_end(self, text: MarkedText, chunker: Chunker) -> int:
        word = text.unfinished()
        if len(word.strip()) <= self.pace.step:
            return 0
        steps = chunker.steps(word)
        return steps[-1] if steps else 0

    def read_by(self) -> float:
        return self.pace.read_by()

    def _nearest_step(self, word: str, chunker: Chunker) -> int:
        """Return the place at which the word may be cut that is nearest to one step's size."""
        size = self.pace.step
        ends = [*chunker.steps(word), len(word)]
        return min(ends, key=lambda end: abs(end - size))


def timing_for(pace: Pace) -> Timing:
    return Timing(pace) if isinstance(pace, FixedPace) else AdaptiveTiming(pace)
