"""Release with a fixed pause after each piece, or none. Each piece is an item of its own."""

from math import inf

from wordpace.core.backlog import Backlog, RunEnd
from wordpace.dialects.parts import Output, Passing
from wordpace.pacing.patience import Patience

_BATCH = 256  # pieces made into items at a time when there is no pause


class FixedBacklog(Backlog):
    holds_metadata = True

    def __init__(self, pause: float, max_lag: float) -> None:
        super().__init__()
        self._pause = pause
        # Behind a backlog, cutting a piece short would not show it any sooner.
        self.patience = Patience(first=max_lag, word=max_lag, other=max_lag, behind_backlog=inf)

    def due_at(self) -> float:
        if not self.queue:
            return inf
        if isinstance(self.queue[0], (str, Passing)):
            return self.resume_at
        return inf if self.closed_gate() else -inf

    def deadline(self) -> float:
        return self.resume_at

    def read_by(self) -> float:
        return inf

    def release(self, now: float) -> list[Output]:
        items: list[Output] = []
        while not items and self.due_at() <= now:
            if pieces := self._take_pieces(1 if self._pause else _BATCH):
                self.resume_at = now + self._pause
                return self.ledger.write(pieces)
            if self.queue[0] is RunEnd.AFTER_LEFTOVER:  # as in Mastra, no pause follows an unfinished piece
                self.resume_at = now
            items = self._take_item()
        return items

    def release_all(self, now: float) -> list[Output]:
        items: list[Output] = []
        while self.queue and not self.closed_gate():
            pieces = self._take_pieces(_BATCH)
            items += self.ledger.write(pieces) if pieces else self._take_item()
        return items

    def _take_pieces(self, most: int) -> list[str]:
        queue, pieces = self.queue, []
        while most and queue and isinstance(piece := queue[0], str):
            pieces.append(str(piece))  # never a `LoneMarker`
            queue.popleft()
            most -= 1
        return pieces
