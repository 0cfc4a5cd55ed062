"""Measuring one stream for its `Stats`, in memory that does not grow with the stream."""

from collections import deque
from collections.abc import Iterable
from math import inf

from wordpace.dialects.outputs import Arrival
from wordpace.dialects.parts import Delta, Part
from wordpace.stats import Outcome, Stats


class Meter:
    """Adds up lags and pauses. A character's lag is the time from its arrival until it is shown."""

    def __init__(self) -> None:
        self._characters = 0
        self._total_lag = 0.0
        self._worst_lag = 0.0
        self._source_pause = 0.0  # the longest so far
        self._shown_pause = 0.0
        # These begin at `inf`, so that the wait for the first text is no pause.
        self._arrived_at = inf
        self._shown_at = inf

    def note_arrival(self, parts: Iterable[Part], now: float) -> None:
        for part in parts:
            has_text = part.text if isinstance(part, Delta) else part.arrivals()
            if has_text:
                self._source_pause = max(self._source_pause, now - self._arrived_at)
                self._arrived_at = now

    def note_held(self, arrivals: Iterable[Arrival], now: float) -> None:
        """Count the time for which a filter has held this text, before it was paced."""
        for arrived_at, size in arrivals:
            self._total_lag += (now - arrived_at) * size
            self._worst_lag = max(self._worst_lag, now - arrived_at)

    def note_shown(self, arrivals: Iterable[Arrival], now: float) -> None:
        for arrived_at, size in arrivals:
            self._characters += size
            lag = now - arrived_at
            self._total_lag += lag * size
            self._worst_lag = max(self._worst_lag, lag)
            self._shown_pause = max(self._shown_pause, now - self._shown_at)
            self._shown_at = now

    def stats(self, outcome: Outcome, dialect: str | None) -> Stats:
        return Stats(
            outcome=outcome,
            dialect=dialect,
            characters=self._characters,
            mean_lag_ms=1000 * self._total_lag / max(self._characters, 1),
            worst_lag_ms=1000 * self._worst_lag,
            source_pause_ms=1000 * self._source_pause,
            shown_pause_ms=1000 * self._shown_pause,
        )


class HeldArrivals:
    """When the text came that one answer's filters hold."""

    def __init__(self) -> None:
        self._arrivals: deque[Arrival] = deque()
        self._size = 0

    def add(self, size: int, now: float) -> None:
        if size:
            self._arrivals.append((now, size))
            self._size += size

    def take(self, held: int, said: int) -> list[Arrival]:
        """Keep the last `held` characters, and return when the `said` characters before them came.

        Any older text is what the filters have dropped.
        """
        self._take_oldest(self._size - held - said)
        return self._take_oldest(self._size - held)

    def _take_oldest(self, size: int) -> list[Arrival]:
        taken = []
        while size > 0:
            came_at, count = self._arrivals.popleft()
            if count > size:
                self._arrivals.appendleft((came_at, count - size))
                count = size
            taken.append((came_at, count))
            size -= count
            self._size -= count
        return taken
