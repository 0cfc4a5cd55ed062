"""Watching one stream: how its answer has ended, and its `Stats`. Neither grows with the stream."""

from collections.abc import Iterable
from math import inf

from wordpace.dialects.format import Meaning
from wordpace.dialects.parts import Arrival, Delta, Part, Passing
from wordpace.stats import Outcome, Stats

_SAY_NOTHING = (None, "other", "unknown")  # as finish reasons


class Ending:
    """A source may tell of a failure or an abort in an item, and then just end."""

    def __init__(self) -> None:
        self.bad: Passing | None = None
        """That item, unless text has followed it. A good ending also clears a failure."""
        self.finish_reason: str | None = None
        """Of the latest ending that has gone out."""

    def note_arrival(self, parts: Iterable[Part]) -> None:
        for part in parts:
            if part.text if isinstance(part, Delta) else part.texts:
                self.bad = None
            if isinstance(part, Delta):
                continue
            if Meaning.ABORT in part.meanings or (Meaning.FAILURE in part.meanings and not self.failure()):
                self.bad = part
            elif part.finish_reason not in _SAY_NOTHING and Meaning.FAILURE not in part.meanings:
                self.bad = None if self.failure() else self.bad

    def failure(self) -> Passing | None:
        return self.bad if self.bad and Meaning.ABORT not in self.bad.meanings else None

    def outcome(self) -> Outcome:
        """Of a stream that has run out."""
        return "failed" if self.failure() else "stopped" if self.bad else "finished"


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
