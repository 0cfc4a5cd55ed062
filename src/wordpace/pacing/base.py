"""What the smoother asks of a pace. Times are in seconds, sizes in characters."""

from typing import Protocol


class Pace(Protocol):
    adaptive: bool
    """Whether pieces that are due together go out as one update, within a lag bound."""

    pause: float
    """The least time between two updates."""

    patience: float
    """How long an unfinished piece may wait for its end."""

    word_patience: float
    """The same for a plain word, once the display has nothing else to show."""

    first_patience: float
    """The same while nothing has been shown yet."""

    def arrive(self, now: float, size: int) -> None:
        """Text has arrived, and its lag counts from now."""

    def hurry(self, now: float) -> None:
        """Something is waiting behind the text that has arrived."""

    def due_at(self, size: int) -> float:
        """When the next piece is due, given its size."""

    def deadline(self) -> float:
        """The latest that the next piece may go out."""

    def spend(self, size: int) -> None:
        """The next piece has gone out."""

    def read_by(self) -> float:
        """When a driver that cannot read while it waits must stop waiting, to keep up."""
