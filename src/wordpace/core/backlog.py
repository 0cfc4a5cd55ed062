"""A lane's backlog: the finished pieces and other items that wait their turn, in order.

This is the queue itself. When its head is due is decided by `FixedBacklog` or `AdaptiveBacklog`.
"""

from abc import ABC, abstractmethod
from collections import deque
from dataclasses import dataclass
from enum import Enum, auto
from math import inf

from wordpace.core.ledger import Ledger
from wordpace.dialects.parts import LaneName, Output, Passing
from wordpace.pacing.patience import Patience


class RunEnd(Enum):
    """Keeps the pieces of two runs from being merged."""

    AFTER_PIECE = auto()
    AFTER_LEFTOVER = auto()
    """The run's last piece was never finished."""


@dataclass(eq=False, slots=True)
class Gate:
    """Holds up what is behind it until another lane has released up to a position."""

    lane: LaneName
    position: int
    is_open: bool = False


class Backlog(ABC):
    patience: Patience

    holds_metadata: bool
    """Whether metadata that came without text may wait for the next piece."""

    def __init__(self) -> None:
        self.queue: deque[str | Passing | RunEnd | Gate] = deque()
        self.ledger = Ledger()
        self.items_added = self.items_taken = 0
        self.resume_at = -inf
        """The end of the pause after the last update."""

    def take_over(self, other: "Backlog") -> None:
        """Release from now on what `other` was holding."""
        self.queue, self.ledger = other.queue, other.ledger
        self.items_added, self.items_taken = other.items_added, other.items_taken

    def add_pieces(self, pieces: list[str], arrived: int | None, now: float) -> None:
        """Queue the pieces. The lag of `arrived` characters counts from now, or else that of the pieces."""
        self.queue += pieces

    def space_out(self, first: str, now: float) -> None:  # noqa: B027
        """The pieces that begin with this one were held back together, and should not go out together."""

    def make_due(self, now: float) -> None:  # noqa: B027
        """All that is queued has already waited as long as it may."""

    def is_slow_for(self, size: int) -> bool:
        """Whether text of this size is more than one step of a slow word."""
        return False

    def add_item(self, passing: Passing) -> None:
        self.queue.append(passing)
        self.items_added += 1

    def end_run(self, end: RunEnd, now: float, *, hurry: bool) -> None:
        """No more text will join the last piece. With `hurry`, something is waiting behind it."""
        if self.queue and isinstance(self.queue[-1], str):
            self.queue.append(end)

    def closed_gate(self) -> Gate | None:
        """The gate at the head of the queue, if that is holding it up."""
        head = self.queue[0] if self.queue else None
        return head if isinstance(head, Gate) and not head.is_open else None

    @abstractmethod
    def due_at(self) -> float:
        """When the head of the queue is due."""

    @abstractmethod
    def deadline(self) -> float:
        """How long the head of the queue can be put off, by merging pieces."""

    @abstractmethod
    def read_by(self) -> float:
        """When a driver that cannot read while it waits must stop waiting, to keep up."""

    @abstractmethod
    def release(self, now: float) -> list[Output]:
        """The items that are due."""

    @abstractmethod
    def release_all(self, now: float) -> list[Output]:
        """The items up to a closed gate, due or not."""

    def _take_item(self) -> list[Output]:
        """Take the head of the queue, which is not a piece."""
        entry = self.queue.popleft()
        if isinstance(entry, Gate):
            self.resume_at = -inf  # waiting at it may have used up the time for a pause
        if not isinstance(entry, Passing):
            return []
        self.items_taken += 1
        return [entry]
