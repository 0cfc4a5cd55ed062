"""The smoother does all of one stream's work, with no clock and no I/O.

A driver calls `feed` with each item of the source, and `end` after the last. It calls `pull` when the
consumer wants more, and sleeps until `wake_at`. While the smoother `is_full`, the driver does not read.

An item goes through these, in order:

    the adapter     takes it apart into deltas and passing items
    `Answers`       labels each with its answer
    `Filtering`     runs the filters, if there are any
    the lanes       cut the text and hold it until it is due. There is one for all, or one for each speaker
    the adapter     has the last word on what is due

Whatever has been fed comes out exactly once, through `pull`, or through `take_all` after a stop. That holds
when the source or a user's function raises too: the error is kept until all before it has been pulled.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from wordpace.core.answers import Answers
from wordpace.core.filtering import Filtering
from wordpace.core.lane import Lane
from wordpace.core.limits import Limits, Size
from wordpace.core.meter import Meter
from wordpace.core.parallel import ParallelLanes
from wordpace.core.pieces import Piece
from wordpace.core.slices import is_huge, sliced
from wordpace.core.times import AT_ONCE
from wordpace.core.tool_wait import ToolWait
from wordpace.dialects.cumulative import Cumulative
from wordpace.dialects.outputs import NO_ITEM, End, Output, Passing
from wordpace.dialects.parts import Delta, Part
from wordpace.dialects.translator import Translator
from wordpace.endings import Ending
from wordpace.stats import Outcome, Stats

_TOKEN = 256  # characters; a longer delta is checked against the limits at once
_OUTCOMES: dict[Ending, Outcome] = {"failed": "failed", "stopped": "stopped"}


class Adapter(Protocol):
    """Makes parts of what the source yields, and makes what the consumer gets of an output."""

    translator: Translator | Cumulative

    def read(self, item: Any, /) -> Sequence[Part]: ...
    def write(self, output: Output, /) -> list[Any]: ...


@dataclass(eq=False)
class Signal(Passing):
    """What a writer's `flush()` or `clear()` puts among its items. The consumer never sees one."""

    clear: int = 0
    """Which call of `clear()` this is, counted from 1. It is 0 for a `flush()`."""


@dataclass
class _HugeItem:
    """An item with so much text that it goes to the lanes a slice at a time, and so holds up nothing else."""

    slices: Iterator[Part]
    came_at: float


class Smoother:
    def __init__(
        self,
        adapter: Adapter,
        answers: Answers,
        lanes: Lane | ParallelLanes,
        filtering: Filtering | None,
        meter: Meter | None,
    ) -> None:
        self.translator = adapter.translator
        self.verdict = answers.verdict
        self._adapter = adapter
        self._answers = answers
        self._lanes = lanes
        self._filtering = filtering
        self._meter = meter
        self._limits = Limits(self._size, self.translator.held)

        self._ready: deque[Output] = deque()  # due, or flushed
        self._huge: _HugeItem | None = None
        self._tool_wait: ToolWait | None = None
        self._is_full = False
        self._fed_at = 0.0
        self._has_left_time = False

        self._has_ended = False
        self._error: BaseException | None = None
        self._last_ends: list[End] = []

        # Outputs are dropped while a `clear()` has been called whose signal has not come through.
        self._clears_called = 0
        self._clears_done = 0

    # Coming in

    def feed(self, item: object, now: float) -> bool:
        """Take the source's next item, and return `is_full()`. If this raises, pass the error to `end`."""
        if self._tool_wait:
            now = self._arrival_after(self._tool_wait, now)
        if self._has_ended:  # a filter has failed meanwhile
            return True
        parts = [item] if type(item) is Signal else self._adapter.read(item)
        parts = self._answers.label(parts)
        if self._meter:
            self._meter.note_arrival(parts, now)
        if self._filtering:
            if type(item) is Signal and item.clear:
                self._filtering.forget()
            self._fed_at = now
            parts = self._filtering.apply(parts, now)

        only = parts[0] if len(parts) == 1 else None
        if type(only) is Delta and len(only.text) <= _TOKEN:
            self._lanes.add_delta(only, now)
            self._is_full = self._limits.is_reached(item, is_small=bool(only.text))
        elif any(map(is_huge, parts)):
            self._huge = _HugeItem(sliced(parts), now)
            self._is_full = True
        else:
            self._add_all(parts, now)
            self._is_full = self._limits.is_reached(item, is_small=False) or self._waits_at_tool()
        return self._is_full

    def end(self, now: float, error: BaseException | None = None) -> None:
        """Take note that the source has ended, or has raised `error`. If this raises, call it with that."""
        if error is None:
            self._end_well(now)
        else:
            self._end_with_error(now)
        self._has_ended = True
        self._error = error

    def _end_well(self, now: float) -> None:
        self._close_answers(now, None)
        self._lanes.end(now)
        try:
            self.translator.end()  # it raises for a view if no text was found
        except TypeError:
            if not self.verdict.failure():  # which would explain the lack of text
                raise

    def _end_with_error(self, now: float) -> None:
        with suppress(Exception):  # a second failure must not hide the first
            self._close_answers(now, "failed")
        self._flush(now)

    def _close_answers(self, now: float, broken_off: Ending | None) -> None:
        closing = self._answers.close_all(broken_off)
        self._last_ends += closing.ends
        if self._filtering:
            self._add_all(self._filtering.end(closing, now, broken_off), now)

    def _arrival_after(self, wait: ToolWait, now: float) -> float:
        """Return from when an item lags. One that was ready during the wait lags from the wait's start."""
        ready_since = wait.ready_since(now)
        if ready_since is None:
            self._tool_wait = None
            return now
        return ready_since

    def _add_all(self, parts: Iterable[Part], now: float) -> None:
        for part in parts:
            self._add(part, now)

    def _add(self, part: Part, now: float) -> None:
        if isinstance(part, Delta):
            self._lanes.add_delta(part, now)
            return
        if part.item is NO_ITEM and not (part.ends or part.texts):  # only the filters needed it
            return
        part.came_at = now
        self._ready += self._lanes.add_item(part, now)
        if part.stops_reader:
            self._tool_wait = ToolWait(part, now)

    # Going out

    def pull(self, now: float) -> list[Any]:
        """Return the next output, if one is due. It is a list, since a few formats make several of one."""
        is_dropped = self._clears_done < self._clears_called
        if not self._ready:
            self._collect(now, is_dropped)
        output = self._ready.popleft() if self._ready else None
        if self._is_full and not self._has_ended:
            self._check_for_room(output, now)
        if output is None:
            return []
        if type(output) is Signal:
            self._clears_done = output.clear or self._clears_done
            return []
        written = self._adapter.write(output)
        if is_dropped or not written:
            return []
        if type(output) is not Piece or self.verdict.finish_reason:
            self.verdict.note_shown(output)
        if self._meter:
            self._meter.note_shown(output.arrivals(), now)
        return written

    def _collect(self, now: float, flushes: bool) -> None:
        """Move what is due to `_ready`."""
        if self._filtering and not self._huge and self._filtering.wake_at() <= now:
            self._add_overdue(self._filtering, now)
        if self._huge and self._limits.has_room():
            self._add_slice(self._huge, now)
        self._ready += self._lanes.flush(now) if flushes else self._lanes.pull(now)

    def _add_overdue(self, filtering: Filtering, now: float) -> None:
        """Add what the filters have held for too long. It lags from when it came, and so goes out at once."""
        came_at = filtering.wake_at() - filtering.patience
        try:
            self._add_all(filtering.overdue(now), came_at)
        except Exception as error:
            self.end(now, error)

    def _add_slice(self, huge: _HugeItem, now: float) -> None:
        part = next(huge.slices, None)
        if part is None:
            self._huge = None
            return
        try:
            self._add(part, huge.came_at)
        except Exception as error:
            self._huge = None
            for part in huge.slices:
                with suppress(Exception):  # the lane keeps the text, even if its chunker raises
                    self._add(part, huge.came_at)
            self.end(now, error)

    def _check_for_room(self, pulled: Output | None, now: float) -> None:
        if self._tool_wait:
            self._tool_wait.note_pull(pulled, now)
        self._is_full = bool(self._huge) or self._waits_at_tool() or not self._limits.has_room()

    def _flush(self, now: float) -> None:
        self._lanes.end(now)
        self._ready += self._lanes.flush(now)

    def take_all(self) -> list[Any]:
        """Return all that has been fed and not pulled, for a stream that was stopped.

        What a filter holds as a possible tag or match is left out.
        """
        self.stop_pacing()
        slices = list(self._huge.slices) if self._huge else []
        self._huge = None
        with suppress(Exception):  # the user's filter or chunker may raise, and the rest is still wanted
            self._add_all(slices, 0.0)
            if self._filtering:
                self._add_all(self._filtering.end(Passing(NO_ITEM), self._fed_at, "stopped"), 0.0)
        self._flush(0.0)
        written = []
        while self._ready:
            written += self._adapter.write(self._ready.popleft())
        return written

    # What a driver asks

    def wake_at(self) -> float:
        """Return when `pull` will next have work, unless more is fed."""
        if self._ready or (self._has_ended and self.is_done()):
            return AT_ONCE
        if self._tool_wait and self._tool_wait.ends_at_next_pull():
            return AT_ONCE
        if self._huge:
            return AT_ONCE if self._limits.has_room() else self._lanes.wake_at()
        if self._filtering:
            return min(self._lanes.wake_at(), self._filtering.wake_at())
        return self._lanes.wake_at()

    def wake_by(self) -> float:
        """Return until when a busy driver may put off `pull`, which then merges pieces."""
        if self._filtering:
            return min(self._lanes.wake_by(), self._filtering.wake_at())
        return self._lanes.wake_by()

    def should_read(self) -> bool:
        """Return whether a driver that cannot do both at once should read next, and not wait."""
        if self._has_ended or self._is_full:
            return False
        return self.wake_at() >= self._lanes.read_by()

    def is_full(self) -> bool:
        """Return whether it holds as much as it may, or a tool call that the consumer has yet to go past."""
        return self._is_full

    def is_cutting(self) -> bool:
        """Return whether the next `pull` may take long, since it cuts a slice of a huge item."""
        return bool(self._huge) and not self._ready

    def has_ended(self) -> bool:
        return self._has_ended

    def is_done(self) -> bool:
        """Return whether the source has ended, and all has been pulled."""
        return self._has_ended and not self._ready and self._lanes.is_empty()

    def _waits_at_tool(self) -> bool:
        return self._tool_wait is not None and self._tool_wait.holds_reader()

    def _size(self) -> Size:
        size = self._lanes.size()
        return Size(size.characters, size.items + len(self._ready))

    # How it ended

    def take_error(self) -> BaseException | None:
        """Return what the stream failed with, once."""
        error = self._error
        self._error = None
        return error

    def take_last_ends(self) -> list[End]:
        """Return, once, the ends of the answers that were going on when the source ended."""
        ends = self._last_ends
        self._last_ends = []
        return ends

    def ending(self, outcome: Outcome) -> Ending:
        """Return the stream's ending, given whether it ran out, raised or was stopped."""
        if outcome == "finished":
            return self.verdict.ending(has_endings=self.translator.format.has_endings())
        return "failed" if self.verdict.has_shown_failure() else outcome

    def stats(self, outcome: Outcome) -> Stats | None:
        if not self._meter:
            return None
        outcome = _OUTCOMES.get(self.ending(outcome), "finished")
        return self._meter.stats(outcome, self.translator.format_name())

    # What the consumer may change

    def drop_until(self, signal: Signal) -> None:
        """Give out nothing more that was fed before this signal is. Any thread may call it."""
        self._clears_called = signal.clear

    def stop_pacing(self) -> None:
        self._lanes.adjust(Lane.stop_pacing)

    def pause_smoothing(self, now: float) -> None:
        """Make all the backlog due, and let filtered text pass in the deltas in which it comes."""
        self._flush(now)
        if self._filtering:
            self._filtering.set_cutting(False)

    def resume_smoothing(self) -> None:
        if self._filtering:
            self._filtering.set_cutting(True)

    def leave_time(self, seconds: float) -> None:
        """Leave a view this much of the lag bound. Only the first call counts, so that they do not add up."""
        if seconds and not self._has_left_time:
            self._has_left_time = True
            self._lanes.adjust(lambda lane: lane.leave_time(seconds))
