"""How much of a view's text is so fresh that unfinished Markdown in it may still be hidden.

Every character has a deadline, at which its lag bound runs out and it must be shown. Until then it is fresh.
The deadlines never decrease along the text, so the fresh characters are always the last ones.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from wordpace.dialects.outputs import Arrival


@dataclass(slots=True)
class _Batch:
    """Characters in a row that have one deadline."""

    deadline: float
    size: int


class FreshText:
    """Counts the fresh characters. It holds no text.

    The lag counts from a text's arrival if `counts_from_arrival`, and otherwise from when it is added here.
    That is for a fixed pause, at which text may wait for any time before it gets to the view.
    """

    def __init__(self, max_lag: float, *, counts_from_arrival: bool) -> None:
        self._max_lag = max_lag
        self._counts_from_arrival = counts_from_arrival
        self._batches: deque[_Batch] = deque()
        self._size = 0

    def add(self, size: int, arrivals: Sequence[Arrival], now: float) -> None:
        """Count `size` more characters. The arrivals are used only if they account for just that many."""
        if self._counts_from_arrival and sum(count for _, count in arrivals) == size:
            for time, count in arrivals:
                self._add_batch(time + self._max_lag, count)
        else:
            self._add_batch(now + self._max_lag, size)

    def size_at(self, now: float) -> int:
        """Forget the characters whose deadline has come, and return how many are left."""
        while self._batches and self._batches[0].deadline <= now:
            self._size -= self._batches.popleft().size
        return self._size

    def clear(self) -> None:
        """Count none of the text so far as fresh."""
        self._batches.clear()
        self._size = 0

    def first_deadline(self, size: int) -> float:
        """Return the earliest deadline among the last `size` characters, or `inf` if none is fresh."""
        deadline = inf
        for batch in reversed(self._batches):
            if size <= 0:
                break
            deadline = batch.deadline
            size -= batch.size
        return deadline

    def _add_batch(self, deadline: float, size: int) -> None:
        self._size += size
        # Text is shown in order, so what stands before it must be out by then too.
        while self._batches and self._batches[-1].deadline > deadline:
            size += self._batches.pop().size
        self._batches.append(_Batch(deadline, size))
