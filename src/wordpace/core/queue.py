"""What waits in a lane's queue, and the lane's plan for it.

The queue holds three kinds of entry, in order: a `Cut` for each finished piece, a `Passing` for each item
without text, and, with `parallel=True`, a `Gate`.
"""

from dataclasses import dataclass

from wordpace.core.times import NEVER
from wordpace.dialects.outputs import LaneName, Passing


@dataclass(slots=True)
class Cut:
    """The end of a piece."""

    end: int
    whole_since: float | None
    """For a piece that must go out whole, the time from which it lags. Others lag from their arrival."""


@dataclass(eq=False, slots=True)
class Gate:
    """Holds up what is behind it until another lane has released up to a position."""

    lane: LaneName
    position: int
    is_open: bool = False


Entry = Cut | Passing | Gate


@dataclass(slots=True)
class Plan:
    """What a lane will do next, and when."""

    due_at: float = NEVER
    """When the first entry of the queue is due, pauses aside."""
    piece_end: int = 0
    """If that entry is a cut, where the next piece ends. A slow word's step ends before the cut."""
    deadline: float = NEVER
    """By when that piece must be out. Only the adaptive pace has deadlines."""
    patience: float = NEVER
    """For how long unfinished text may wait."""
    overdue_at: float = NEVER
    """When the oldest unfinished text has waited for so long."""
    wake_at: float = NEVER
    """When the lane has work next, pauses included."""
