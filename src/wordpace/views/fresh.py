"""How much of a view's text is so fresh that unfinished Markdown in it may still be hidden."""

from collections import deque
from collections.abc import Sequence
from math import inf

from wordpace.dialects.parts import Arrival


class FreshText:
    """The last characters, whose lag bound has not yet run out."""

    def __init__(self, max_lag: float, *, counts_from_arrival: bool) -> None:
        """A fixed pause has no bound on the wait for a turn, so there the time counts from the turn."""
        self._max_lag, self._counts_from_arrival = max_lag, counts_from_arrival
        self._deadlines: deque[tuple[float, int]] = deque()  # each for so many characters
        self._size = 0

    def add(self, size: int, arrivals: Sequence[Arrival], now: float) -> None:
        if not self._counts_from_arrival or sum(count for _, count in arrivals) != size:
            arrivals = [(now, size)]
        for time, count in arrivals:
            deadline = time + self._max_lag
            # Text is shown in order, so what stands before it must be out by then too.
            while self._deadlines and self._deadlines[-1][0] > deadline:
                count += self._deadlines.pop()[1]
            self._deadlines.append((deadline, count))
        self._size += size

    def size_at(self, now: float) -> int:
        while self._deadlines and self._deadlines[0][0] <= now:
            self._size -= self._deadlines.popleft()[1]
        return self._size

    def first_deadline(self, size: int) -> float:
        """Among so many of the last characters."""
        first = inf
        for deadline, count in reversed(self._deadlines):
            if size <= 0:
                break
            first, size = deadline, size - count
        return first
