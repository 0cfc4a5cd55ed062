"""Release at the adaptive pace. The pieces that are due together go out as one item."""

from math import inf

from wordpace.chunking.markers import LoneMarker
from wordpace.chunking.words import Word
from wordpace.core.backlog import Backlog, RunEnd
from wordpace.dialects.parts import Output
from wordpace.pacing.adaptive import AdaptivePace


class AdaptiveBacklog(Backlog):
    holds_metadata = False  # the next piece may come too late for its lag bound

    def __init__(self, max_lag: float, interval: float) -> None:
        super().__init__()
        self._pace = AdaptivePace(max_lag, interval)
        self.patience = self._pace.patience

    def add_pieces(self, pieces: list[str], arrived: int | None, now: float) -> None:
        self.queue += pieces
        if size := sum(map(len, pieces)) if arrived is None else arrived:
            self._pace.arrive(now, size)

    def is_slow_for(self, size: int) -> bool:
        return size > self._pace.step()

    def space_out(self, first: str, now: float) -> None:
        if not self.queue:
            self._pace.rewind(now, len(first))

    def make_due(self, now: float) -> None:
        self._pace.make_due(now)

    def end_run(self, end: RunEnd, now: float, *, hurry: bool) -> None:
        super().end_run(end, now, hurry=hurry)
        if hurry:
            self._pace.hurry(now)

    def due_at(self) -> float:
        if not self.queue:
            return inf
        if not isinstance(head := self.queue[0], str):
            return inf if self.closed_gate() else -inf
        due_at = self._pace.due_at(self._next_size(head))
        return due_at if due_at > self.resume_at else self.resume_at

    def deadline(self) -> float:
        return self._pace.deadline()

    def read_by(self) -> float:
        return self._pace.read_by()

    def release(self, now: float) -> list[Output]:
        return self._update(now, due_by=now if now >= self.resume_at else None)

    def release_all(self, now: float) -> list[Output]:
        return self._update(now, due_by=inf)

    def _update(self, now: float, due_by: float | None) -> list[Output]:
        """Release the text that is due by then, none if that is None, and the items that it held up."""
        queue = self.queue
        items: list[Output] = []
        while queue:
            if isinstance(queue[0], str):
                if due_by is None or not (text := self._take_text(due_by, now)):
                    break
                items += self.ledger.write([text])
                self.resume_at = now + self._pace.pause
                if due_by < inf and queue and isinstance(queue[0], str):
                    break  # what a marker has kept out of this update waits for the next
            elif self.closed_gate():
                break
            else:
                items += self._take_item()
        return items

    def _take_text(self, due_by: float, now: float) -> str:
        queue, pace, pieces = self.queue, self._pace, []
        while queue and isinstance(piece := queue[0], str):
            if pace.due_at(size := self._next_size(piece)) > due_by:
                break
            pace.spend(size)
            pieces.append(piece[:size])
            if size < len(piece):
                queue[0] = Word(piece[size:])
                continue
            queue.popleft()
            if self._is_beside_marker(piece) and pace.deadline() > now:
                break  # a marker goes by itself, unless there is no time left for another update
        return "".join(pieces)

    def _next_size(self, piece: str) -> int:
        """How much of the piece goes out next: all of it, or a step of a slow word."""
        # Less than half a step is not worth cutting a word for.
        if type(piece) is Word and len(piece) > 1.5 * (step := self._pace.step()):
            return piece.first_step(step)
        return len(piece)

    def _is_beside_marker(self, piece: str) -> bool:
        """Whether more text follows the piece, and one of the two is a lone marker."""
        following = self.queue[0] if self.queue else None
        return isinstance(following, str) and LoneMarker in (type(piece), type(following))
