"""Sequence numbers that a client can resume from.

A client resumes after the last number that it saw, so no number may go out before every earlier event has
gone out whole. Pieces go out before their event is whole, and keep-alives and other lanes overtake it.
"""

from collections import OrderedDict, deque
from itertools import count


class Numbering:
    """For one sequence. A `queue` names events that leave in the order in which they arrived."""

    def __init__(self) -> None:
        self._waiting: OrderedDict[int, int] = OrderedDict()  # numbers by arrival, as they may start again
        self._before: dict[int, int] = {}  # the number before each of those, as some may be missing
        self._queues: dict[object, deque[int]] = {}  # arrivals
        self._arrivals = count()
        self._latest: int | None = None

    def arrive(self, queue: object, number: int) -> None:
        if number != self._latest:
            arrival, latest = next(self._arrivals), self._latest
            self._before[arrival] = latest if latest is not None and latest < number else number - 1
            self._waiting[arrival] = self._latest = number
            self._queues.setdefault(queue, deque()).append(arrival)

    def leave(self, queue: object, number: int) -> int | None:
        """This event, and those before it in its queue, are going out. Returns the number to give it."""
        arrivals, arrival = self._queues.get(queue), -1
        while arrivals and self._waiting[arrivals[0]] <= number:
            del self._before[arrival := arrivals.popleft()]
            if self._waiting.pop(arrival) == number:
                break
        if not arrivals:
            self._queues.pop(queue, None)
        is_ahead = self._waiting and next(iter(self._waiting)) < arrival
        return self.delivered() if is_ahead else number

    def delivered(self) -> int | None:
        """The number up to which all has gone out."""
        return self._before[next(iter(self._waiting))] if self._waiting else self._latest

    def is_empty(self) -> bool:
        return not self._waiting
