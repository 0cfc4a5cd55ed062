"""One stream's smoothing: fed items and the time, it says what is due and when to ask again."""

from collections import deque
from dataclasses import replace
from math import inf
from typing import Any

from wordpace.chunking.base import Chunker
from wordpace.core.backlog import Backlog, RunEnd
from wordpace.core.ledger import Ledger
from wordpace.core.surrogates import rejoin
from wordpace.dialects.base import Role
from wordpace.dialects.deltas import Delta, Passing
from wordpace.dialects.reader import Reader
from wordpace.pacing.base import Pace

MAX_CHARACTERS = 1024 * 1024
MAX_ITEMS = 10_000


class Smoother:
    def __init__(self, reader: Reader, chunker: Chunker, pace: Pace, *, sees_stalls: bool) -> None:
        self._reader = reader
        self._chunker = chunker
        self._pace = pace
        self._sees_stalls = sees_stalls
        self._ledger = Ledger()
        self._backlog = Backlog(pace, self._ledger)
        self._flushed: list[Any] = []

        self._open: Delta | None = None  # the latest delta of the run that more text may continue
        self._half = ""  # of a surrogate pair
        self._cut = 0  # how many characters have been made into pieces
        self._arrivals: deque[tuple[float, int]] = deque()  # of the rest: when, and up to where

        self.full = False
        """Whether reading should pause."""
        self.ended = False
        self.error: BaseException | None = None

    @property
    def done(self) -> bool:
        return self.ended and not self._backlog.queue and not self._flushed

    def feed(self, item: object, now: float) -> None:
        """Take the source's next item. If this raises, pass the exception to `end`."""
        for part in self._reader.read(item):
            if isinstance(part, Delta):
                self._feed_text(part, now)
            else:
                self._feed_item(part, now)
        self.full = self._holds(MAX_CHARACTERS, MAX_ITEMS)

    def end(self, now: float, error: BaseException | None = None) -> None:
        """The source has ended, or has failed with `error`."""
        self._end_run(now)
        self._pace.hurry(now)
        if error is None:
            self._reader.warn_if_unknown()
        else:
            self._flushed += self._backlog.release_all(now)
        self.ended, self.error = True, error

    def pull(self, now: float) -> list[Any]:
        """The items that are due."""
        if self._expires_at() <= now:
            self._expire(now)
        items, self._flushed = self._flushed + self._backlog.release(now), []
        if self.full:
            self.full = self._holds(MAX_CHARACTERS // 2, MAX_ITEMS // 2)
        return items

    def wake_at(self) -> float:
        """When `pull` will next have work, unless more is fed."""
        if self._flushed or self.done:
            return -inf
        return min(self._backlog.due_at(), self._expires_at())

    def should_read(self) -> bool:
        """For a driver that cannot do both at once: whether to read next, rather than wait."""
        return not self.ended and not self.full and self.wake_at() >= self._pace.read_by()

    def _feed_text(self, delta: Delta, now: float) -> None:
        if self._open and self._open.run != delta.run:
            self._end_run(now)
        self._open = delta
        if self._half or not delta.text.isascii():
            delta.text, self._half = rejoin(self._half, delta.text)
        self._hold(delta, now)
        if not delta.text and len(self._ledger) >= MAX_ITEMS:
            self._end_run(now)  # cargo without text would otherwise pile up for ever

    def _hold(self, delta: Delta, now: float) -> None:
        self._ledger.add(delta, mid_piece=bool(self._chunker.held))
        if delta.text or not self._arrivals:
            self._arrivals.append((now, self._ledger.received))
        if delta.text:
            if self._chunker.cuttable:
                self._pace.arrive(now, len(delta.text))
            self._enqueue(self._chunker.feed(delta.text), now)

    def _feed_item(self, passing: Passing, now: float) -> None:
        if passing.role is not Role.BYSTANDER:
            self._end_run(now)
            self._pace.hurry(now)
        self._backlog.add_item(passing)
        if passing.role is Role.URGENT:
            self._flushed += self._backlog.release_all(now)

    def _end_run(self, now: float) -> None:
        delta, self._open = self._open, None
        if delta is None:
            return
        if self._half:
            half, self._half = self._half, ""
            self._hold(replace(delta, text=half, first={}, last={}), now)
        leftovers = self._chunker.flush()
        self._enqueue(leftovers, now)
        self._arrivals.clear()
        queue = self._backlog.queue
        if queue and isinstance(queue[-1], str):
            queue.append(RunEnd.AFTER_LEFTOVER if leftovers else RunEnd.AFTER_PIECE)
        self._enqueue_loose_cargo()

    def _enqueue(self, pieces: list[str], now: float) -> None:
        if not pieces:
            return
        self._backlog.queue += pieces
        size = self._ledger.received - len(self._chunker.held) - self._cut
        self._cut += size
        if not self._chunker.cuttable:
            self._pace.arrive(now, size)  # a piece that time may not cut lags from when it is whole
        while self._arrivals and self._arrivals[0][1] <= self._cut:
            self._arrivals.popleft()

    def _enqueue_loose_cargo(self) -> None:
        for item in self._ledger.take_loose():
            self._backlog.add_item(Passing(item))

    def _patience(self) -> float:
        return self._pace.patience if self._cut else self._pace.first_patience

    def _expires_at(self) -> float:
        if not self._arrivals or not self._sees_stalls:
            return inf
        if self._backlog.queue and not self._pace.adaptive:
            return inf  # cutting it would not show it any sooner
        return max(self._arrivals[0][0] + self._patience(), self._backlog.resume_at)

    def _expire(self, now: float) -> None:
        patience, overdue = self._patience(), self._cut
        while self._arrivals and self._arrivals[0][0] + patience <= now:
            _, overdue = self._arrivals.popleft()
        self._enqueue(self._chunker.expire(overdue - self._cut), now)
        if self._pace.adaptive:
            self._enqueue_loose_cargo()

    def _holds(self, characters: int, items: int) -> bool:
        # An unfinished piece alone never pauses the reading: only more text can finish it.
        return bool(self._backlog.queue or self._flushed) and (
            self._ledger.received - self._ledger.written >= characters
            or len(self._ledger) + self._backlog.passing + len(self._flushed) >= items
        )
