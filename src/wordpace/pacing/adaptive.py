"""The adaptive pace: a cursor that runs through the text at about the model's own speed.

Each arrival sets the cursor's speed, and a piece is due when the cursor reaches its middle, or at its
deadline if that comes first. Times are in seconds, and sizes in characters.
docs/pacing.md explains the law, and `python -m benchmarks.tuning` checks its constants.
"""

from collections import deque
from math import exp, inf, sqrt
from typing import NamedTuple

from wordpace.pacing.patience import Patience

_TIGHT_BOUND = 0.3  # a bound this low has no time to spare for a reserve, or for the end of a word
_FIRST_WAIT = 0.03
_STEP = 0.078  # of a slow word
_TIMER_SLACK = 0.004  # real timers fire a little late
_INSTANT = 1e-6


class Law(NamedTuple):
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
    law = Law()

    def __init__(self, max_lag: float, interval: float) -> None:
        bound = max(max_lag - _TIMER_SLACK, 0.0)
        self.pause = min(interval, bound)
        """The least time between two updates."""
        # Text that falls due just after an update has to wait for the next one.
        self._longest_wait = longest = bound - self.pause
        first = min(_FIRST_WAIT, longest)
        spare = max(longest - _TIGHT_BOUND, first)
        self.patience = Patience(first, word=spare, other=longest, behind_backlog=longest)
        self._reserve = max(self.law.reserve * spare, _INSTANT)
        self._bound = max(max_lag, _INSTANT)

        self._arrived = self._shown = 0
        self._deadlines: deque[tuple[float, int]] = deque()  # by when, and up to which character
        self._cursor = self._cursor_time = self._speed = 0.0

        self._last_arrival = self._last_gap = self._recent_gap = self._time_taken = 0.0
        self._recent_size = 0.0
        self._recent_time = self._bound  # or the first burst would look infinitely fast

    def arrive(self, now: float, size: int) -> None:
        """Text has arrived, and its lag counts from now."""
        self._advance(now := max(now, self._last_arrival))
        law, gap = self.law, min(now - self._last_arrival, self._bound) if self._arrived else 0.0
        self._last_arrival, self._last_gap = now, gap
        self._arrived += size
        self._time_taken += gap
        self._deadlines.append((now + self._longest_wait, self._arrived))

        fade = exp(-gap / law.rate_memory)
        self._recent_time = self._recent_time * fade + gap
        self._recent_size = self._recent_size * fade + size
        self._recent_gap = max(gap, self._recent_gap * exp(-gap / law.gap_memory))

        # The model's rate is steady, but blind to the backlog; the draining rate is the opposite.
        model_rate = self._recent_size / self._recent_time
        draining_rate = (self._arrived - self._cursor) / (self._recent_gap + self._reserve)
        target = sqrt(model_rate * draining_rate)
        eased = target + (self._speed - target) * exp(-gap / (law.easing * self._bound))
        self._speed = max(target, eased)
        self._reach(*self._deadlines[0])
        self._reach(*self._deadlines[-1])

    def hurry(self, now: float) -> None:
        """Something is waiting behind the text that has arrived."""
        self._advance(now)
        self._reach(self._last_arrival + self.law.finish * self._bound, self._arrived)

    def rewind(self, now: float, size: int) -> None:
        """The next piece, of this size, was held up. Go on from there, and do not jump ahead."""
        self._advance(now)
        self._cursor = min(self._cursor, self._shown + size / 2)

    def make_due(self, now: float) -> None:
        self._deadlines = deque([(now, self._arrived)])

    def due_at(self, size: int) -> float:
        """When the next piece is due, given its size."""
        if not self._shown:
            return -inf
        paced = self._cursor_time + (self._shown + (size - 1) / 2 - self._cursor) / self._speed
        deadline = self._deadlines[0][0]
        return paced if paced < deadline else deadline

    def step(self) -> float:
        """The size of a slow word's steps, at the present speed."""
        # Until the model has taken some time, nothing shows that it is slow.
        return self._speed * _STEP if self._time_taken > _STEP else inf

    def deadline(self) -> float:
        """The latest that the next piece may go out."""
        return self._deadlines[0][0]

    def spend(self, size: int) -> None:
        """The next piece has gone out."""
        self._shown += size
        while self._deadlines and self._deadlines[0][1] <= self._shown:
            self._deadlines.popleft()

    def read_by(self) -> float:
        """When a driver that cannot read while it waits must stop waiting, to keep up."""
        # Such a driver sees its own waiting as gaps, so it must aim early or it would never catch up.
        return self._last_arrival + 0.75 * self._last_gap

    def _advance(self, now: float) -> None:
        self._cursor = min(self._cursor + self._speed * (now - self._cursor_time), self._arrived)
        self._cursor_time = now

    def _reach(self, deadline: float, position: int) -> None:
        """Speed up, if need be, to get to `position` by `deadline`."""
        time_left = max(deadline - self._cursor_time, self.pause, _INSTANT)
        self._speed = max(self._speed, (position - self._cursor) / time_left)
