"""One stream's smoothing, with no clock and no I/O.

A driver calls `feed` with each item of the source, and `end` after the last. It calls `pull` when the
consumer wants more, and sleeps until `wake_at`. While the smoother `is_full`, it does not read.

The smoother has each item taken apart, runs any filters, and hands the parts to the lanes: one that all
speakers share, or one for each.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from math import inf
from typing import Any, Literal, Protocol

from wordpace.core.answers import Answers
from wordpace.core.filtering import Filtering
from wordpace.core.lane import Lane
from wordpace.core.limits import Limits, is_huge, sliced
from wordpace.core.marks import Piece
from wordpace.core.meter import Meter
from wordpace.core.parallel import ParallelLanes
from wordpace.dialects.cumulative import Cumulative
from wordpace.dialects.parts import NO_ITEM, Delta, End, Output, Part, Passing
from wordpace.dialects.translator import Translator
from wordpace.endings import Ending
from wordpace.stats import Outcome, Stats

_TOKEN = 256  # characters; a longer delta is checked against the limits at once
_AT_ONCE = 0.005  # seconds; a read that took no longer found its item ready
_OUTCOMES: dict[Ending, Outcome] = {"failed": "failed", "stopped": "stopped"}


class Adapter(Protocol):
    """Makes parts of what the source yields, and has the last word on what is due."""

    translator: Translator | Cumulative

    def read(self, item: Any, /) -> Sequence[Part]: ...
    def write(self, output: Output, /) -> list[Any]: ...


@dataclass(eq=False)
class Signal(Passing):
    """What a writer's `flush()` or `clear()` puts among its items. The consumer never sees one."""

    clear: int = 0
    """Which call of `clear()` this is, counted from 1. It is 0 for a `flush()`."""


class ToolWait:
    """The reader's wait at a tool call.

    Many agents are generators: they yield the call, and run the tool when the next item is asked for. So a
    consumer that stops at the call has prevented it, unless the smoother has read ahead. The reader
    therefore waits until the consumer has taken the call and asked for more.
    """

    def __init__(self, call: Passing, now: float) -> None:
        self.call: Passing | None = call
        """While there is one, the reader waits."""
        self.is_out = False
        """Whether the consumer has been given it, so that its next request ends the wait."""
        self._began_at = self._read_at = now

    def pulled(self, output: Output | None, now: float) -> None:
        if self.is_out:
            self.call, self.is_out, self._read_at = None, False, now
        elif output and output is self.call:
            self.is_out = True

    def arrival(self, now: float) -> float | None:
        """What the source had ready lags from when the wait began. None once a read has taken time."""
        earlier, self._read_at = self._read_at, now
        return self._began_at if now - earlier <= _AT_ONCE else None


class Smoother:
    def __init__(
        self,
        adapter: Adapter,
        answers: Answers,
        lanes: Lane | ParallelLanes,
        filtering: Filtering | None,
        meter: Meter | None,
    ) -> None:
        self._adapter, self._lanes, self._filtering, self._meter = adapter, lanes, filtering, meter
        self._answers = answers
        self._fed_at = 0.0
        self.translator = adapter.translator
        self._limits = Limits(self._size, self.translator.held)
        self.verdict = answers.verdict
        self._last_ends: list[End] = []
        self._tool_wait: ToolWait | None = None
        self._ready: deque[Output] = deque()  # due, or flushed
        self._slices: Iterator[Part] | None = None  # what is left of a huge item
        self._slices_arrived_at = 0.0
        self._is_full = self._has_ended = self._leaves_time = False
        self._error: BaseException | None = None
        self._cleared = self._to_clear = 0  # as `Signal.clear` counts

    def feed(self, item: object, now: float) -> bool:
        """Take the source's next item, and say whether it `is_full`. If this raises, pass that to `end`."""
        if self._tool_wait:
            ready_at = self._tool_wait.arrival(now)
            self._tool_wait, now = (None, now) if ready_at is None else (self._tool_wait, ready_at)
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
        if len(parts) == 1 and type(delta := parts[0]) is Delta and len(delta.text) <= _TOKEN:
            self._lanes.add_delta(delta, now)
            self._is_full = self._limits.is_reached(item, is_small=bool(delta.text))
        elif any(map(is_huge, parts)):
            self._slices, self._slices_arrived_at, self._is_full = sliced(parts), now, True
        else:
            for part in parts:
                self._add(part, now)
            self._is_full = self._limits.is_reached(item, is_small=False) or self._waits_at_tool()
        return self._is_full

    def end(self, now: float, error: BaseException | None = None) -> None:
        """The source has ended, or has failed with `error`. If this raises, call it again with that."""
        broken_off: Literal["failed"] | None = "failed" if error else None
        closing = self._answers.close_all(broken_off)
        self._last_ends += closing.ends
        with suppress(Exception) if error else nullcontext():  # a second failure must not hide the first
            for part in self._filtering.end(closing, now, broken_off) if self._filtering else ():
                self._add(part, now)
        self._lanes.end(now)
        if error is not None:
            self._ready += self._lanes.flush(now)
        else:
            # A failure explains a lack of text.
            with suppress(TypeError) if self.verdict.failure() else nullcontext():
                self.translator.end()
        self._has_ended, self._error = True, error

    def pull(self, now: float) -> list[Any]:
        """The next output, if one is due. A few formats make several of one piece."""
        ready, is_dropped = self._ready, self._cleared < self._to_clear
        if not ready:
            if self._filtering and not self._slices and (overdue_at := self._filtering.wake_at()) <= now:
                self._add_overdue(self._filtering, overdue_at, now)
            if self._slices and self._limits.has_room():
                self._add_slice(self._slices, now)
            ready += self._lanes.flush(now) if is_dropped else self._lanes.pull(now)
        output = ready.popleft() if ready else None
        if self._is_full and not self._has_ended:
            if self._tool_wait:
                self._tool_wait.pulled(output, now)
            self._is_full = bool(self._slices) or self._waits_at_tool() or not self._limits.has_room()
        if type(output) is Signal:
            self._cleared = output.clear or self._cleared
        elif output and (written := self._adapter.write(output)) and not is_dropped:
            if type(output) is not Piece or self.verdict.finish_reason:
                self.verdict.note_shown(output)
            if self._meter:
                self._meter.note_shown(output.arrivals(), now)
            return written
        return []

    def take_all(self) -> list[Any]:
        """All that has been fed and not pulled, for a stream that was stopped. A possible tag stays held."""
        self.stop_pacing()
        parts, self._slices = list(self._slices or ()), None
        with suppress(Exception):  # the user's filter or chunker may raise, and the rest is still wanted
            for part in parts:
                self._add(part, 0.0)
            for part in (
                self._filtering.end(Passing(NO_ITEM), self._fed_at, "stopped") if self._filtering else ()
            ):
                self._add(part, 0.0)
        self._lanes.end(0.0)
        outputs, self._ready = [*self._ready, *self._lanes.flush(0.0)], deque()
        return [each for output in outputs for each in self._adapter.write(output)]

    def drop_until(self, signal: Signal) -> None:
        """Give out nothing more that was fed before this signal is. Any thread may call it."""
        self._to_clear = signal.clear

    def stats(self, outcome: Outcome) -> Stats | None:
        if not self._meter:
            return None
        ending = self.ending(outcome)
        return self._meter.stats(_OUTCOMES.get(ending, "finished"), self.translator.format_name())

    def ending(self, outcome: Outcome) -> Ending:
        """Return the stream's ending, given whether it ran out, raised or was stopped."""
        if outcome == "finished":
            return self.verdict.ending(has_endings=self.translator.format.has_endings())
        return "failed" if self.verdict.has_shown_failure() else outcome

    def take_last_ends(self) -> list[End]:
        """Return, once, the ends of the answers that were going on when the source ended."""
        ends = self._last_ends
        self._last_ends = []
        return ends

    def stop_pacing(self) -> None:
        self._lanes.adjust(Lane.stop_pacing)

    def pause_smoothing(self, now: float) -> None:
        """Make all the backlog due, and let filtered text pass in the deltas in which it comes."""
        self._lanes.end(now)
        self._ready += self._lanes.flush(now)
        if self._filtering:
            self._filtering.set_cutting(False)

    def resume_smoothing(self) -> None:
        if self._filtering:
            self._filtering.set_cutting(True)

    def leave_time(self, seconds: float) -> None:
        """For a view with a floor. Only the first one counts, so that several do not add up."""
        if seconds and not self._leaves_time:
            self._leaves_time = True
            self._lanes.adjust(lambda lane: lane.leave_time(seconds))

    def wake_at(self) -> float:
        """When `pull` will next have work, unless more is fed."""
        if (
            self._ready
            or (self._tool_wait and self._tool_wait.is_out)
            or (self._slices and self._limits.has_room())
            or (self._has_ended and self.is_done())
        ):
            return -inf
        if self._filtering and not self._slices:
            return min(self._lanes.wake_at(), self._filtering.wake_at())
        return self._lanes.wake_at()

    def wake_by(self) -> float:
        """How long a busy driver may put off `pull`, which then merges pieces."""
        return min(self._lanes.wake_by(), self._filtering.wake_at() if self._filtering else inf)

    def should_read(self) -> bool:
        """For a driver that cannot do both at once: whether to read next, rather than wait."""
        return not self._has_ended and not self._is_full and self.wake_at() >= self._lanes.read_by()

    def is_full(self) -> bool:
        """Whether it holds as much as it may, or a tool call that the consumer has yet to go past."""
        return self._is_full

    def is_cutting(self) -> bool:
        """Whether the next `pull` may take long, since it cuts a slice of a huge delta."""
        return bool(self._slices) and not self._ready

    def has_ended(self) -> bool:
        return self._has_ended

    def is_done(self) -> bool:
        """Whether the source has ended, and all has been pulled."""
        return self._has_ended and not self._ready and not self._lanes.size()[1]

    def take_error(self) -> BaseException | None:
        """What the stream failed with, once."""
        error, self._error = self._error, None
        return error

    def _add(self, part: Part, now: float) -> None:
        if isinstance(part, Delta):
            self._lanes.add_delta(part, now)
            return
        if part.item is NO_ITEM and not (
            part.ends or part.texts
        ):  # it only told the filters of a closed answer
            return
        part.came_at = now
        self._ready += self._lanes.add_item(part, now)
        if part.stops_reader:
            self._tool_wait = ToolWait(part, now)

    def _add_slice(self, slices: Iterator[Part], now: float) -> None:
        if (part := next(slices, None)) is None:
            self._slices = None
            return
        try:
            self._add(part, self._slices_arrived_at)
        except Exception as error:
            self._slices = None
            for part in slices:
                with suppress(Exception):  # the lane keeps the text, even if its chunker raises
                    self._add(part, self._slices_arrived_at)
            self.end(now, error)

    def _add_overdue(self, filtering: Filtering, overdue_at: float, now: float) -> None:
        """Its lag counts from when it came, so it goes out at once."""
        try:
            for part in filtering.overdue(now):
                self._add(part, overdue_at - filtering.patience)
        except Exception as error:
            self.end(now, error)

    def _waits_at_tool(self) -> bool:
        return bool(self._tool_wait and self._tool_wait.call)

    def _size(self) -> tuple[int, int]:
        characters, items = self._lanes.size()
        return characters, items + len(self._ready)
