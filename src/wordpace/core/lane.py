"""One speaker's text, from deltas to items that are due.

A delta's text goes to the chunker, which gives back finished pieces and holds the unfinished end. The
pieces wait in the backlog, among the items without text, until the pace releases them.

Held text leaves the chunker in three other ways. When its run ends, it is flushed. When the pace is slow and
has run out of pieces, it gets the beginning of the word. And when the text has waited longer than the
lane's patience, the chunker is asked to cut it short.
"""

from collections import deque

from wordpace.chunking.base import Chunker
from wordpace.chunking.tool_input import ToolInputChunker
from wordpace.chunking.uncut import UncutChunker
from wordpace.core.backlog import Backlog, Gate, RunEnd
from wordpace.core.fixed import FixedBacklog
from wordpace.core.limits import MAX_ITEMS
from wordpace.core.surrogates import rejoin
from wordpace.dialects.base import Role
from wordpace.dialects.fields import are_equal
from wordpace.dialects.format import ToolInput
from wordpace.dialects.parts import Delta, Output, Passing, Template
from wordpace.pacing.patience import LONGEST_FREEZE


class Lane:
    def __init__(self, chunker: Chunker, backlog: Backlog, *, sees_stalls: bool) -> None:
        self._text_chunker = chunker
        self._sees_stalls = sees_stalls
        self._use(chunker)
        self._backlog = backlog
        self._ledger = backlog.ledger
        self._open: Template | None = None  # of the run that more text may continue
        self._half = ""  # of a surrogate pair
        self._held_since: deque[tuple[float, int]] = deque()  # since when, and up to which character

    def add_delta(self, delta: Delta, now: float) -> None:
        template, text = delta.template, delta.text
        if not self._open or not (self._open.run is template.run or are_equal(self._open.run, template.run)):
            self._begin_run(template, now)
        elif type(uncut := self._chunker) is UncutChunker:  # this delta has said the same labels again
            self._use(uncut.cutter)
            self._queue(self._chunker.feed(uncut.held) if uncut.held else [], 0, now)
        self._open = template
        if self._half or not text.isascii():
            text, self._half = rejoin(self._half, text)
            delta.text = text
        if delta.first or delta.last:
            self._ledger.add_metadata(delta, mid_piece=bool(self._chunker.held))
        if text:
            self._add_text(text, template, now)
        elif len(self._ledger.deltas) >= MAX_ITEMS:
            self._end_run(now, hurry=False)  # metadata without text would otherwise pile up for ever
        elif not self._backlog.holds_metadata:
            self._queue_loose_metadata()

    def add_item(self, passing: Passing, now: float, role: Role | None = None) -> list[Output]:
        """Queue an item without text, in its own role unless given another. Returns what that flushes."""
        if (role := role or passing.role) is not Role.BYSTANDER:
            self._end_run(now, hurry=True)
        self._backlog.add_item(passing)
        return self.flush(now) if role is Role.URGENT else []

    def end(self, now: float) -> None:
        """End the open run, because something is waiting behind it."""
        self._end_run(now, hurry=True)

    def flush(self, now: float) -> list[Output]:
        """The whole backlog, due or not."""
        return self._backlog.release_all(now)

    def stop_pacing(self) -> None:
        unpaced = FixedBacklog(0.0, self._backlog.patience.other)
        unpaced.take_over(self._backlog)
        self._backlog = unpaced

    def pull(self, now: float) -> list[Output]:
        """The items that are due."""
        if self._held_since and self._expires_at() <= now:
            self._expire(now)
        if (outputs := self._backlog.release(now)) and not self._backlog.queue:
            self._begin_slow_word(now)
        return outputs

    def wake_at(self) -> float:
        due_at = self._backlog.due_at()
        return expires_at if self._held_since and (expires_at := self._expires_at()) < due_at else due_at

    def wake_by(self) -> float:
        return self._backlog.deadline() if self._ledger.written < self._finished() else self.wake_at()

    def read_by(self) -> float:
        return self._backlog.read_by()

    def has_backlog(self) -> bool:
        return bool(self._backlog.queue)

    def size(self) -> tuple[int, int]:
        """The characters and the items that have not gone out, or none if only more text can move them."""
        backlog, ledger = self._backlog, self._ledger
        if not backlog.queue:
            return 0, 0
        items = len(ledger.deltas) + backlog.items_added - backlog.items_taken
        return ledger.received - ledger.written, items

    # For ordering it with other lanes. A position counts the characters and the other items before it.

    def queued(self) -> int:
        return self._finished() + self._backlog.items_added

    def released(self) -> int:
        return self._ledger.written + self._backlog.items_taken

    def unfinished(self) -> int:
        return len(self._chunker.held)

    def is_open(self) -> bool:
        return self._open is not None

    def add_gate(self, gate: Gate) -> None:
        self._backlog.queue.append(gate)

    def closed_gate(self) -> Gate | None:
        return self._backlog.closed_gate()

    # Inside

    def _add_text(self, text: str, template: Template, now: float) -> None:
        received = self._ledger.add_text(len(text), template, now)
        if self._times_held_text:
            self._held_since.append((now, received))
        if (pieces := self._chunker.feed(text)) or self._is_cuttable:
            self._queue(pieces, len(text), now)
        if not self._backlog.queue:
            self._begin_slow_word(now)

    def _begin_slow_word(self, now: float) -> None:
        """There is nothing else to show, and waiting for the word's end would make the display jump."""
        if self._backlog.is_slow_for(len(self._chunker.held.strip())):
            self._queue(self._chunker.begin_word(), 0, now)

    def _queue(self, pieces: list[str], new_characters: int, now: float) -> None:
        if self._holds_many_pieces and len(pieces) > 1:
            self._backlog.space_out(pieces[0], now)
        # A piece that is never cut short lags from when it is whole.
        self._backlog.add_pieces(pieces, new_characters if self._is_cuttable else None, now)
        if pieces and (held_since := self._held_since):
            finished = self._finished()
            while held_since and held_since[0][1] <= finished:
                held_since.popleft()

    def _begin_run(self, template: Template, now: float) -> None:
        if self._open:
            self._end_run(now, hurry=False)
        chunker = ToolInputChunker() if isinstance(template.run.text, ToolInput) else self._text_chunker
        self._use(UncutChunker(chunker) if template.run.labels else chunker)

    def _use(self, chunker: Chunker) -> None:
        self._chunker: Chunker = chunker
        self._is_cuttable, self._holds_many_pieces = chunker.cuttable, chunker.holds_many_pieces
        self._times_held_text = self._sees_stalls and chunker.expires

    def _end_run(self, now: float, *, hurry: bool) -> None:
        leftovers = []
        if self._open:
            if self._half:
                half, self._half = self._half, ""
                self._add_text(half, self._open, now)
            leftovers = self._chunker.flush()
            self._queue(leftovers, 0, now)
        self._open = None
        self._backlog.end_run(RunEnd.AFTER_LEFTOVER if leftovers else RunEnd.AFTER_PIECE, now, hurry=hurry)
        self._queue_loose_metadata()

    def _queue_loose_metadata(self) -> None:
        for output in self._ledger.take_loose():
            self._backlog.add_item(Passing(output.item, output.frame, output.receipts))

    def _finished(self) -> int:
        """How many characters have been made into pieces."""
        return self._ledger.received - len(self._chunker.held)

    def _patience(self) -> float:
        patience = self._backlog.patience
        if self._backlog.queue:
            return patience.behind_backlog
        if not self._finished() and not self._half and self._chunker.may_hurry():
            return patience.first
        if self._chunker.holds_plain_word():
            return patience.word
        if self._chunker.holds_doubtful_markup():
            flowing = max(self._backlog.resume_at - self._held_since[0][0], 0.0)  # as earlier text went out
            return min(flowing + LONGEST_FREEZE, patience.other)
        return patience.other

    def _expires_at(self) -> float:
        deadline, resume_at = self._held_since[0][0] + self._patience(), self._backlog.resume_at
        return deadline if deadline > resume_at else resume_at

    def _expire(self, now: float) -> None:
        patience = self._patience()
        overdue = finished = self._finished()
        while self._held_since and self._held_since[0][0] + patience <= now:
            _, overdue = self._held_since.popleft()
        self._queue(pieces := self._chunker.expire(overdue - finished), 0, now)
        if pieces and not self._is_cuttable:
            self._backlog.make_due(now)
