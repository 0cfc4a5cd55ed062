"""One stream's smoothing: fed items and the time, it says what is due and when to ask again."""

from collections import deque
from math import inf
from typing import Any

from wordpace.chunking.base import Chunker
from wordpace.core.backlog import Backlog, RunEnd
from wordpace.core.ledger import Ledger
from wordpace.core.surrogates import ends_in_half, rejoin
from wordpace.dialects.base import Role
from wordpace.dialects.deltas import Delta, Form, Passing
from wordpace.dialects.reader import Reader
from wordpace.pacing.base import Pace
from wordpace.pacing.fixed import FixedPace

MAX_CHARACTERS = 1024 * 1024
MAX_ITEMS = 10_000


class Smoother:
    def __init__(self, reader: Reader, chunker: Chunker, pace: Pace, *, sees_stalls: bool) -> None:
        self.reader = reader
        self._chunker = chunker
        self._pace = pace
        self._ledger = Ledger()
        self._backlog = Backlog(pace, self._ledger)
        self._flushed: list[Any] = []

        self._open: Form | None = None  # of the run that more text may continue
        self._half = ""  # of a surrogate pair
        self._watches_text = sees_stalls and chunker.expires
        self._waiting: deque[tuple[float, int]] = deque()  # held text: since when, up to where

        self.full = False
        """Whether reading should pause."""
        self.ended = False
        self.error: BaseException | None = None

    @property
    def done(self) -> bool:
        return self.ended and not self._backlog.queue and not self._flushed

    def feed(self, item: object, now: float) -> None:
        """Take the source's next item. If this raises, pass the exception to `end`."""
        reader, form = self.reader, self._open
        text = reader.more_text(item) if reader.reads_as_is else None
        if text and form and not self._half and not ends_in_half(text):
            self._hold(text, form, now)
        else:
            for part in reader.read(item):
                if isinstance(part, Delta):
                    self._feed_delta(part, now)
                else:
                    self._feed_item(part, now)
        self.full = self._holds(MAX_CHARACTERS, MAX_ITEMS)

    def end(self, now: float, error: BaseException | None = None) -> None:
        """The source has ended, or has failed with `error`."""
        self._end_run(now)
        self._pace.hurry(now)
        if error is None:
            self.reader.warn_if_unknown()
        else:
            self._flushed += self._backlog.release_all(now)
        self.ended, self.error = True, error

    def stop_pacing(self) -> None:
        self._pace = self._backlog.pace = FixedPace(0.0)
        self._backlog.resume_at = -inf

    def pull(self, now: float) -> list[Any]:
        """The items that are due."""
        if self._waiting and self._expires_at() <= now:
            self._expire(now)
        items = self._backlog.release(now)
        if self._flushed:
            items, self._flushed = self._flushed + items, []
        if self.full:
            self.full = self._holds(MAX_CHARACTERS // 2, MAX_ITEMS // 2)
        return self.reader.outgoing(items) if items and self.reader.rewrites_output else items

    def wake_at(self) -> float:
        """When `pull` will next have work, unless more is fed."""
        if self._flushed or (self.ended and not self._backlog.queue):
            return -inf
        due_at = self._backlog.due_at()
        return expires_at if self._waiting and (expires_at := self._expires_at()) < due_at else due_at

    def wake_by(self) -> float:
        """How long a busy driver may put off `pull`, which then merges pieces."""
        return self._pace.deadline() if self._backlog.queue else -inf

    def should_read(self) -> bool:
        """For a driver that cannot do both at once: whether to read next, rather than wait."""
        return not self.ended and not self.full and self.wake_at() >= self._pace.read_by()

    def _feed_delta(self, delta: Delta, now: float) -> None:
        if self._open and self._open.run != delta.form.run:
            self._end_run(now)
        self._open = delta.form
        delta.text, self._half = rejoin(self._half, delta.text)
        if delta.first or delta.last:
            self._ledger.add_cargo(delta, mid_piece=bool(self._chunker.held))
        if delta.text:
            self._hold(delta.text, delta.form, now)
        elif len(self._ledger.deltas) >= MAX_ITEMS:
            self._end_run(now)  # cargo without text would otherwise pile up for ever
        elif self._pace.adaptive:
            self._enqueue_loose_cargo()  # the next piece may be due too late for it

    def _hold(self, text: str, form: Form, now: float) -> None:
        self._ledger.add_text(len(text), form)
        if self._watches_text:
            self._waiting.append((now, self._ledger.received))
        if self._chunker.cuttable:
            self._pace.arrive(now, len(text))
        if pieces := self._chunker.feed(text):
            self._enqueue(pieces, now)

    def _feed_item(self, passing: Passing, now: float) -> None:
        if passing.role is not Role.BYSTANDER:
            self._end_run(now)
            self._pace.hurry(now)
        self._backlog.add_item(passing)
        if passing.role is Role.URGENT:
            self._flushed += self._backlog.release_all(now)

    def _end_run(self, now: float) -> None:
        form, self._open = self._open, None
        if form is None:
            return
        if self._half:
            half, self._half = self._half, ""
            self._hold(half, form, now)
        if leftovers := self._chunker.flush():
            self._enqueue(leftovers, now)
        self._waiting.clear()
        queue = self._backlog.queue
        if queue and isinstance(queue[-1], str):
            queue.append(RunEnd.AFTER_LEFTOVER if leftovers else RunEnd.AFTER_PIECE)
        self._enqueue_loose_cargo()

    def _enqueue(self, pieces: list[str], now: float) -> None:
        self._backlog.queue += pieces
        if self._pace.adaptive and not self._chunker.cuttable:
            self._pace.arrive(now, sum(map(len, pieces)))  # such a piece lags from when it is whole
        if waiting := self._waiting:
            cut = self._cut()
            while waiting and waiting[0][1] <= cut:
                waiting.popleft()

    def _enqueue_loose_cargo(self) -> None:
        for item in self._ledger.take_loose():
            self._backlog.add_item(Passing(item))

    def _cut(self) -> int:
        """How many characters have been made into pieces."""
        return self._ledger.received - len(self._chunker.held)

    def _patience(self) -> float:
        pace, chunker = self._pace, self._chunker
        if self._backlog.queue:
            return pace.patience
        if not self._cut() and chunker.may_hurry():
            return pace.first_patience
        return pace.word_patience if chunker.holds_plain_word() else pace.patience

    def _expires_at(self) -> float:
        if self._backlog.queue and not self._pace.adaptive:
            return inf  # cutting it would not show it any sooner
        deadline, resume_at = self._waiting[0][0] + self._patience(), self._backlog.resume_at
        return deadline if deadline > resume_at else resume_at

    def _expire(self, now: float) -> None:
        patience, cut = self._patience(), self._cut()
        overdue = cut
        while self._waiting and self._waiting[0][0] + patience <= now:
            _, overdue = self._waiting.popleft()
        if pieces := self._chunker.expire(overdue - cut):
            self._enqueue(pieces, now)

    def _holds(self, characters: int, items: int) -> bool:
        ledger, backlog = self._ledger, self._backlog
        return (
            ledger.received - ledger.written >= characters
            or len(ledger.deltas) + backlog.passing + len(self._flushed) >= items
        ) and bool(backlog.queue or self._flushed)  # an unfinished piece alone needs more text
