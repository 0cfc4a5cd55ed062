"""Counting one stream's `Stats`, in a few numbers that do not grow with it."""

from collections.abc import Iterable
from math import inf

from wordpace.dialects.format import Meaning
from wordpace.dialects.parts import Arrival, Delta, Part, Passing
from wordpace.stats import Outcome, Stats


class Meter:
    def __init__(self) -> None:
        self._characters = 0
        self._total_lag = self._worst_lag = self._source_pause = self._shown_pause = 0.0
        self._arrived_at = self._shown_at = inf  # so that the wait for the first text is no pause
        self._outcome: Outcome = "finished"  # a source may tell of its failure in an item, and then just end

    def note_arrival(self, parts: Iterable[Part], now: float) -> None:
        for part in parts:
            if part.text if isinstance(part, Delta) else part.arrivals():
                if now - self._arrived_at > self._source_pause:
                    self._source_pause = now - self._arrived_at
                self._arrived_at, self._outcome = now, "finished"
            elif isinstance(part, Passing) and Meaning.ABORT in part.meanings:
                self._outcome = "stopped"
            elif isinstance(part, Passing) and Meaning.FAILURE in part.meanings:
                self._outcome = "failed"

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
            outcome=self._outcome if outcome == "finished" else outcome,
            dialect=dialect,
            characters=self._characters,
            mean_lag_ms=1000 * self._total_lag / max(self._characters, 1),
            worst_lag_ms=1000 * self._worst_lag,
            source_pause_ms=1000 * self._source_pause,
            shown_pause_ms=1000 * self._shown_pause,
        )
