"""The adaptive pace: a cursor that runs through the text at about the model's own speed.

Each arrival sets the cursor's speed, and a piece is due when the cursor reaches its middle.
docs/pacing.md explains the law.
"""

from collections import deque
from math import exp, inf, sqrt

# Shares of the lag bound, so that one option scales the whole law.
RESERVE = 0.15  # how long the backlog should last on a stream without gaps
FIRST_GAP = 0.4  # the gap assumed until some have been seen
EASING = 0.5  # how slowly the speed falls
FINISH = 0.5  # the longest that text holds up what is queued behind it

GAP_COVER = 0.6  # the share of the longest recent gap that is added to the reserve
MEMORY = 1.5  # seconds over which the model's rate and gaps are remembered

_FIRST_WAIT = 0.03
_TIMER_SLACK = 0.004  # real timers fire a little late
_INSTANT = 1e-6


class AdaptivePace:
    adaptive = True

    def __init__(self, max_lag: float, frame: float) -> None:
        bound = max(max_lag - _TIMER_SLACK, 0.0)
        self.pause = min(frame, bound)
        # Text that falls due just after an update has to wait for the next one.
        self.patience = bound - self.pause
        self.first_patience = min(_FIRST_WAIT, self.patience)
        self._scale = max(max_lag, _INSTANT)

        self._arrived = self._shown = 0
        self._deadlines: deque[tuple[float, int]] = deque()  # by when, and up to which character
        self._cursor = self._cursor_time = self._speed = 0.0

        self._last_arrival = self._last_gap = 0.0
        self._longest_gap = self._recent_time = FIRST_GAP * self._scale
        self._recent_size = 0.0

    def arrive(self, now: float, size: int) -> None:
        self._advance(now)
        gap = min(now - self._last_arrival, self._scale) if self._arrived else 0.0
        self._last_arrival, self._last_gap = now, gap
        self._arrived += size
        self._deadlines.append((now + self.patience, self._arrived))

        fade = exp(-gap / MEMORY)
        self._longest_gap = max(gap, self._longest_gap * fade)
        self._recent_time = self._recent_time * fade + gap
        self._recent_size = self._recent_size * fade + size

        # The model's rate is steady, but blind to the backlog; the draining rate is the opposite.
        model_rate = self._recent_size / self._recent_time
        horizon = RESERVE * self._scale + GAP_COVER * self._longest_gap
        target = sqrt(model_rate * (self._arrived - self._cursor) / horizon)
        eased = target + (self._speed - target) * exp(-gap / (EASING * self._scale))
        self._speed = max(target, eased)
        self._reach(*self._deadlines[0])
        self._reach(*self._deadlines[-1])

    def hurry(self, now: float) -> None:
        self._advance(now)
        self._reach(self._last_arrival + FINISH * self._scale, self._arrived)

    def due_at(self, size: int) -> float:
        if not self._shown:
            return -inf
        paced = self._cursor_time + (self._shown + size / 2 - self._cursor) / self._speed
        return min(paced, self._deadlines[0][0])

    def spend(self, size: int) -> None:
        self._shown += size
        while self._deadlines and self._deadlines[0][1] <= self._shown:
            self._deadlines.popleft()

    def read_by(self) -> float:
        # Such a driver sees its own waiting as gaps, so it must aim early or it would never catch up.
        return self._last_arrival + 0.75 * self._last_gap

    def _advance(self, now: float) -> None:
        self._cursor = min(self._cursor + self._speed * (now - self._cursor_time), self._arrived)
        self._cursor_time = now

    def _reach(self, deadline: float, position: int) -> None:
        """Speed up, if need be, to get to `position` by `deadline`."""
        time_left = max(deadline - self._cursor_time, self.pause, _INSTANT)
        self._speed = max(self._speed, (position - self._cursor) / time_left)
