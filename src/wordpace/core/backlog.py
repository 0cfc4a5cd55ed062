"""The queue of finished pieces and other items, and their release at the pace."""

from collections import deque
from enum import Enum, auto
from math import inf
from typing import Any

from wordpace.core.ledger import Ledger
from wordpace.dialects.deltas import Passing
from wordpace.pacing.base import Pace

_BATCH = 256  # pieces made into items at a time when there is no pause


class RunEnd(Enum):
    """Keeps the pieces of two runs from being merged."""

    AFTER_PIECE = auto()
    AFTER_LEFTOVER = auto()
    """As in Mastra, no fixed pause follows a piece that was never finished."""


class Backlog:
    def __init__(self, pace: Pace, ledger: Ledger) -> None:
        self.pace = pace
        self._ledger = ledger
        self.queue: deque[str | Passing | RunEnd] = deque()
        self.passing = 0
        self.resume_at = -inf

    def add_item(self, passing: Passing) -> None:
        self.queue.append(passing)
        self.passing += 1

    def due_at(self) -> float:
        if not self.queue:
            return inf
        entry = self.queue[0]
        if not self.pace.adaptive:
            return -inf if entry.__class__ is RunEnd else self.resume_at
        if not isinstance(entry, str):
            return -inf
        due_at = self.pace.due_at(len(entry))
        return due_at if due_at > self.resume_at else self.resume_at

    def release(self, now: float) -> list[Any]:
        """The items that are due."""
        if self.pace.adaptive:
            return self._frame(now, due_by=now if now >= self.resume_at else None)
        queue, pause = self.queue, self.pace.pause
        items: list[Any] = []
        while queue and not items and (now >= self.resume_at or queue[0].__class__ is RunEnd):
            if pieces := self._take_pieces(1 if pause else _BATCH):
                self.resume_at = now + pause
                return self._ledger.write(pieces)
            if queue[0] is RunEnd.AFTER_LEFTOVER:
                self.resume_at = now
            items = self._take_item()
        return items

    def release_all(self, now: float) -> list[Any]:
        if self.pace.adaptive:
            return self._frame(now, due_by=inf)
        items: list[Any] = []
        while self.queue:
            pieces = self._take_pieces(_BATCH)
            items += self._ledger.write(pieces) if pieces else self._take_item()
        return items

    def _frame(self, now: float, due_by: float | None) -> list[Any]:
        """Release what is due, with neighbouring pieces merged. No text is if `due_by` is None."""
        queue, pace = self.queue, self.pace
        items: list[Any] = []
        while queue:
            pieces = []
            while queue and isinstance(piece := queue[0], str):
                if due_by is None or pace.due_at(len(piece)) > due_by:
                    break
                pace.spend(len(piece))
                pieces.append(piece)
                queue.popleft()
            if pieces:
                items += self._ledger.write(["".join(pieces)])
                self.resume_at = now + pace.pause
            if not queue or isinstance(queue[0], str):
                break
            items += self._take_item()
        return items

    def _take_pieces(self, most: int) -> list[str]:
        queue, pieces = self.queue, []
        while most and queue and isinstance(piece := queue[0], str):
            pieces.append(piece)
            queue.popleft()
            most -= 1
        return pieces

    def _take_item(self) -> list[Any]:
        entry = self.queue.popleft()
        if not isinstance(entry, Passing):
            return []
        self.passing -= 1
        return [entry.item]
