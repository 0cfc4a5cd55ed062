"""Measuring one stream for its `Stats`, in memory that does not grow with the stream."""

from collections.abc import Iterable
from math import inf

from wordpace.dialects.parts import Arrival, Delta, Part
from wordpace.stats import Outcome, Stats


class Meter:
    def __init__(self) -> None:
        self._characters = 0
        self._total_lag = self._worst_lag = self._source_pause = self._shown_pause = 0.0
        self._arrived_at = self._shown_at = inf  # so that the wait for the first text is no pause

    def note_arrival(self, parts: Iterable[Part], now: float) -> None:
        for part in parts:
            if part.text if isinstance(part, Delta) else part.arrivals():
                if now - self._arrived_at > self._source_pause:
                    self._source_pause = now - self._arrived_at
                self._arrived_at = now

    def note_held(self, arrivals: Iterable[Arrival], now: float) -> None:
        """Count the time for which a filter has held this text, before it was paced."""
        for arrived_at, size in arrivals:
            self._total_lag += (now - arrived_at) * size
            self._worst_lag = max(self._worst_lag, now - arrived_at)

    def note_shown(self, arrivals: Iterable[Arrival], now: float) -> None:
        for arrived_at, size in arrivals:
            self._characters += size
            self._total_lag += (lag := now - arrived_at) * size
            if lag > self._worst_lag:
                self._worst_lag = lag
            if now - self._shown_at > self._shown_pause:
                self._shown_pause = now - self._shown_at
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
