"""One stream's smoothing, with no clock and no I/O.

A driver calls `feed` with each item of the source, and `end` after the last. It calls `pull` for the
items that are due, and sleeps until `wake_at`. While the smoother `is_full`, it does not read.

The smoother has the translator take each item apart, and hands the parts to the lane.
"""

from math import inf
from typing import Any

from wordpace.core.lane import Lane
from wordpace.core.limits import MAX_CHARACTERS, MAX_ITEMS
from wordpace.dialects.deltas import Delta
from wordpace.dialects.translator import Translator


class Smoother:
    def __init__(self, translator: Translator, lanes: Lane) -> None:
        self._translator = translator
        self._lanes = lanes
        self._flushed: list[Any] = []  # to go out at once
        self._is_full = False
        self._has_ended = False
        self._error: BaseException | None = None

    def feed(self, item: object, now: float) -> None:
        """Take the source's next item. If this raises, pass the exception to `end`."""
        for part in self._translator.read(item):
            if isinstance(part, Delta):
                self._lanes.add_delta(part, now)
            else:
                self._flushed += self._lanes.add_item(part, now)
        characters, items = self._lanes.size()
        self._is_full = characters >= MAX_CHARACTERS or items + len(self._flushed) >= MAX_ITEMS

    def end(self, now: float, error: BaseException | None = None) -> None:
        """The source has ended, or has failed with `error`."""
        self._lanes.end(now)
        if error is None:
            self._translator.warn_if_unknown()
        else:
            self._flushed += self._lanes.flush(now)
        self._has_ended, self._error = True, error

    def pull(self, now: float) -> list[Any]:
        """The items that are due."""
        items = self._lanes.pull(now)
        if self._flushed:
            items, self._flushed = self._flushed + items, []
        if self._is_full:
            characters, count = self._lanes.size()
            self._is_full = characters >= MAX_CHARACTERS // 2 or count >= MAX_ITEMS // 2
        return self._translator.outgoing(items) if items else items

    def stop_pacing(self) -> None:
        self._lanes.stop_pacing()

    def wake_at(self) -> float:
        """When `pull` will next have work, unless more is fed."""
        if self._flushed or (self._has_ended and not self._lanes.has_backlog()):
            return -inf
        return self._lanes.wake_at()

    def wake_by(self) -> float:
        """How long a busy driver may put off `pull`, which then merges pieces."""
        return self._lanes.wake_by()

    def should_read(self) -> bool:
        """For a driver that cannot do both at once: whether to read next, rather than wait."""
        return not self._has_ended and not self._is_full and self.wake_at() >= self._lanes.read_by()

    def is_full(self) -> bool:
        return self._is_full

    def has_ended(self) -> bool:
        return self._has_ended

    def is_done(self) -> bool:
        """Whether the source has ended, and all has been pulled."""
        return self._has_ended and not self._flushed and not self._lanes.has_backlog()

    def take_error(self) -> BaseException | None:
        """What the source failed with, once."""
        error, self._error = self._error, None
        return error

    def text_of(self, item: Any, *, reasoning: bool) -> str:
        return self._translator.text_of(item, reasoning=reasoning)
