"""What smoothing did to one stream."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Outcome = Literal["finished", "stopped", "failed"]


@dataclass(frozen=True, kw_only=True)
class Stats:
    """What `on_stats` is called with, once for each stream. It holds none of the stream's text."""

    outcome: Outcome
    """`"finished"`, `"stopped"` by the consumer, or `"failed"`."""

    dialect: str | None
    """The name of the format whose text was found. None means that the stream passed unsmoothed."""

    characters: int
    """How many characters went out."""

    mean_lag_ms: float
    """The mean time from a character's arrival until the consumer got it."""

    worst_lag_ms: float
    """The longest such time."""

    source_pause_ms: float
    """The longest time between two texts coming in."""

    shown_pause_ms: float
    """The longest time between two texts going out."""


OnStats = Callable[[Stats], object]
