"""A pace says when the next cut is due. There are two: a fixed pause, and the adaptive pace.

The adaptive pace moves a cursor through the text, and a piece is due when the cursor reaches its middle.
These always hold for it:

- The cursor never passes the text that has arrived.
- The speed falls only when text arrives, and then gradually. It rises at once.
- No piece is due after its deadline.

Nothing here knows of text, items or event loops. Times are in seconds, and positions count characters.
docs/pacing.md explains the adaptive law, and `python -m benchmarks.tuning` checks its constants.
"""

from math import exp, inf, sqrt
from typing import NamedTuple

LONGEST_FREEZE = 0.54
"""How long the display stands still for markup that may well be plain text."""

_TIGHT_BOUND = 0.3  # a bound this low has no time to spare for a reserve, or for the end of a word
_FIRST_WAIT = 0.03  # for the end of the first word, since the reader is looking at nothing
_STEP_TIME = 0.078  # between the steps of a slow word
_TIMER_SLACK = 0.004  # real timers fire a little late
_INSTANT = 1e-6  # stands in for no time at all, where that would be a divisor
_EARLY_READ = 0.75  # the share of the last gap after which `read_by` has the source read


class Patience(NamedTuple):
    """How long a lane waits for the end of an unfinished piece, from the arrival of its text."""

    first: float
    """While nothing has been shown yet."""
    word: float
    """For a plain word, once the display has nothing else to show."""
    other: float
    """For anything else, such as an emoji or open markup."""


class FixedPace:
    """Each piece is due as soon as the pause after the one before is over."""

    def __init__(self, pause: float, max_lag: float) -> None:
        self.pause = pause
        self.patience = Patience(first=max_lag, word=max_lag, other=max_lag)


class Law(NamedTuple):
    """The constants of the adaptive pace that are tuned on recordings."""

    reserve: float = 0.29
    """The share of the spare time for which the backlog should outlast a gap."""
    easing: float = 1.25
    """How slowly the speed falls, in lag bounds."""
    finish: float = 0.75
    """The longest that text holds up what is queued behind it, in lag bounds."""
    rate_memory: float = 1.5
    """The seconds over which the model's rate is remembered."""
    gap_memory: float = 0.2
    """The same for a gap: just long enough that the deltas of one burst do not erase it."""


class AdaptivePace:
    """A cursor runs through the text at about the model's own speed. Each arrival sets that speed."""

    law = Law()

    def __init__(self, max_lag: float, interval: float) -> None:
        usable_lag = max(max_lag - _TIMER_SLACK, 0.0)
        self.pause = min(interval, usable_lag)
        """The least time between two updates."""
        self.longest_wait = usable_lag - self.pause
        """From a text's arrival to its deadline. What falls due just after an update waits for the next."""
        self.step = inf
        """The size of a slow word's steps, at the present speed."""
        first = min(_FIRST_WAIT, self.longest_wait)
        spare = max(self.longest_wait - _TIGHT_BOUND, first)
        self.patience = Patience(first, word=spare, other=self.longest_wait)
        self._reserve = max(self.law.reserve * spare, _INSTANT)
        self._bound = max(max_lag, _INSTANT)

        self._cursor = 0.0
        self._cursor_time = 0.0  # when the cursor was there
        self._speed = 0.0  # in characters a second

        # What the model has done. A gap is the time between two arrivals, and counts as a lag bound at most.
        self._arrived = 0  # the position at which its text ends
        self._last_arrival = 0.0
        self._last_gap = 0.0
        self._time_taken = 0.0  # the sum of all gaps

        # The same with a fading memory: the longest gap, and the sums whose ratio is the model's rate.
        self._recent_gap = 0.0
        self._recent_size = 0.0
        self._recent_time = self._bound  # or the first burst would look infinitely fast

    def arrive(self, now: float, position: int) -> None:
        """Set the speed, now that the text up to this position has arrived."""
        if now < self._last_arrival:
            now = self._last_arrival
        self._advance(now)
        law = self.law
        gap = min(now - self._last_arrival, self._bound) if self._arrived else 0.0
        size = position - self._arrived
        self._arrived = position
        self._last_arrival = now
        self._last_gap = gap
        self._time_taken += gap

        fade = exp(-gap / law.rate_memory)
        self._recent_time = self._recent_time * fade + gap
        self._recent_size = self._recent_size * fade + size
        self._recent_gap = max(gap, self._recent_gap * exp(-gap / law.gap_memory))

        # The model's rate is steady, but blind to the backlog; the draining rate is the opposite.
        model_rate = self._recent_size / self._recent_time
        draining_rate = (position - self._cursor) / (self._recent_gap + self._reserve)
        target = sqrt(model_rate * draining_rate)  # their geometric mean
        easing_time = law.easing * self._bound
        eased = target + (self._speed - target) * exp(-gap / easing_time)
        self._speed = max(target, eased)
        self.reach(position, now + self.longest_wait)

    def reach(self, position: int, deadline: float) -> None:
        """Speed up, if need be, to get to the position by then."""
        time_left = deadline - self._cursor_time
        if time_left <= self.pause:
            time_left = self.pause or _INSTANT
        needed = (position - self._cursor) / time_left
        if needed > self._speed:
            self._speed = needed
        if self._time_taken > _STEP_TIME:  # until the model has taken some time, nothing shows it to be slow
            self.step = self._speed * _STEP_TIME

    def hurry(self, now: float) -> None:
        """Speed up, because something is waiting behind the text that has arrived."""
        self._advance(now)
        self.reach(self._arrived, self._last_arrival + self.law.finish * self._bound)

    def rewind(self, now: float, start: int, end: int) -> None:
        """Move the cursor back to a piece that was held up, so that the text does not jump ahead."""
        self._advance(now)
        self._cursor = min(self._cursor, (start + end) / 2)

    def due_at(self, start: int, end: int, deadline: float) -> float:
        """Return when the cursor reaches a piece's middle, or else its deadline."""
        if start == 0:  # the first piece is due at once
            return -inf
        middle = (start + end - 1) / 2
        reached_at = self._cursor_time + (middle - self._cursor) / self._speed
        return min(reached_at, deadline)

    def read_by(self) -> float:
        """Return when a driver that cannot read while it waits must stop waiting, to keep up."""
        # Such a driver sees its own waiting as gaps, so it must aim early or it would never catch up.
        return self._last_arrival + _EARLY_READ * self._last_gap

    def _advance(self, now: float) -> None:
        """Move the cursor to where it is by now."""
        self._cursor += self._speed * (now - self._cursor_time)
        if self._cursor > self._arrived:
            self._cursor = self._arrived
        self._cursor_time = now


Pace = FixedPace | AdaptivePace
