"""`parallel=True`: a lane for each speaker, and just as much order between them as the items need.

A lane's name is a tuple. A lane whose name begins another's is a group, and the other is its member:
("answer",) is a group of ("answer", 0), and () is a group of every lane. Each item waits in its own lane.
Two rules order a group and its members:

1. A group's item waits for all that its members have queued. A barrier ends their runs first.
2. What a member gets after a group's barrier waits for that barrier.

To wait, a lane queues a gate, which opens when the other lane has released up to some position. A gate
only ever waits for something that arrived earlier, so lanes cannot block each other for good.
"""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from wordpace.core.lane import Lane
from wordpace.core.limits import MAX_CHARACTERS, MAX_OPEN_LANES, Size
from wordpace.core.queue import Gate
from wordpace.core.times import NEVER
from wordpace.dialects.base import Role
from wordpace.dialects.outputs import LaneName, Output, Passing
from wordpace.dialects.parts import Delta

_IDLE_LANES_KEPT = 64  # a speaker that goes on after its tool call keeps its pace


class _Waiting(NamedTuple):
    """A gate in one lane, as the lane that it waits for keeps it. A heap of these is sorted by position."""

    position: int
    order: int
    gate: Gate
    speaker: "_Speaker"
    """Whose lane the gate is in."""


class _Appointment(NamedTuple):
    """When a lane will have work. It is out of date if the speaker's `wake_at` has become another."""

    wake_at: float
    order: int
    speaker: "_Speaker"


@dataclass(eq=False, slots=True)
class _Speaker:
    """A lane, and its place among the others."""

    name: LaneName
    lane: Lane
    groups: list["_Speaker"]
    """The nearest first."""

    members: int = 0
    active_since_item: dict["_Speaker", None] = field(default_factory=dict)
    """The members that have got something since this lane's latest item."""
    active_since_barrier: dict["_Speaker", None] = field(default_factory=dict)
    barrier: int = 0
    """The lane's position after its latest barrier."""

    gates: list[_Waiting] = field(default_factory=list)
    """A heap of the gates in other lanes that wait for this one, by position."""

    # What the lane had when it was last looked at
    wake_at: float = NEVER
    characters: int = 0
    items: int = 0
    unfinished: int = 0

    # A position counts the characters and the other items before it.

    def queued(self) -> int:
        return self.lane.text.finished + self.lane.items_added

    def released(self) -> int:
        return self.lane.text.shown + self.lane.items_taken


class ParallelLanes:
    """It has the methods of one `Lane`, so the smoother need not know which of the two it has."""

    def __init__(self, new_lane: Callable[[], Lane]) -> None:
        self._new_lane = new_lane
        self._changes: list[Callable[[Lane], None]] = []
        self._everyone = _Speaker((), new_lane(), groups=[])
        self._latest = self._everyone  # the last to get a delta
        self._speakers = {self._everyone.name: self._everyone}
        self._open: OrderedDict[_Speaker, None] = OrderedDict()  # in the middle of a run
        self._idle: OrderedDict[_Speaker, None] = OrderedDict()
        self._schedule: list[_Appointment] = []  # a heap
        self._order = count()  # breaks ties in the heaps
        self._characters = 0  # these three are sums over all the lanes
        self._items = 0
        self._unfinished = 0
        self._latest_arrival = 0.0

    def add_delta(self, delta: Delta, now: float) -> None:
        speaker = self._enter(delta.template.run.lane)
        self._latest = speaker
        self._latest_arrival = now
        speaker.lane.add_delta(delta, now)
        self._update(speaker)
        # Pausing the reader would not help here: only more text, or an end, finishes a piece.
        while len(self._open) > MAX_OPEN_LANES or self._unfinished > MAX_CHARACTERS:
            self._end_run(next(iter(self._open)), now)

    def add_item(self, passing: Passing, now: float) -> list[Output]:
        speaker = self._enter(passing.lane)
        if speaker.lane.keep_behind_piece(passing):
            return []
        if passing.role in (Role.BYSTANDER, Role.PROGRESS):
            self._wait_for(speaker.active_since_item, speaker)
            speaker.lane.add_item(passing, now, Role.BYSTANDER)
        else:
            self._end_group(speaker, now)
            speaker.lane.add_item(passing, now, Role.BARRIER)
            speaker.barrier = speaker.queued()
        self._update(speaker)
        return self._flush(speaker, speaker.barrier, now) if passing.role is Role.URGENT else []

    def end(self, now: float) -> None:
        self._end_group(self._everyone, now)
        self._update(self._everyone)

    def flush(self, now: float) -> list[Output]:
        items = []
        for speaker in list(self._speakers.values()):
            items += self._flush(speaker, speaker.queued(), now)
        return items

    def adjust(self, change: Callable[[Lane], None]) -> None:
        """Make the change to each lane, also to those that come later."""
        self._changes.append(change)
        for speaker in self._speakers.values():
            change(speaker.lane)
            self._reschedule(speaker)

    def pull(self, now: float) -> list[Output]:
        due = []
        schedule = self._schedule
        while schedule and schedule[0].wake_at <= now:
            wake_at, _, speaker = heappop(schedule)
            if wake_at == speaker.wake_at:
                speaker.wake_at = NEVER
                due.append(speaker)
        items = []
        for speaker in due:
            items += speaker.lane.pull(now)
            self._update(speaker)
        return items

    def wake_at(self) -> float:
        schedule = self._schedule
        while schedule and schedule[0].wake_at != schedule[0].speaker.wake_at:  # it was brought forward
            heappop(schedule)
        return schedule[0].wake_at if schedule else NEVER

    wake_by = wake_at  # finding the nearest deadline of all would cost more than putting it off saves

    def read_by(self) -> float:
        # Every open lane needs a read within its own gap between deltas.
        wait = self._latest.lane.read_by() - self._latest_arrival
        return self._latest_arrival + wait / max(len(self._open), 1)

    def is_empty(self) -> bool:
        return not self._items

    def size(self) -> Size:
        return Size(self._characters, self._items)

    # Order between lanes

    def _enter(self, name: LaneName) -> _Speaker:
        """Return the speaker that is about to get a delta or an item, and make it wait for its groups."""
        speaker = self._speakers.get(name) or self._add_speaker(name)
        for group in speaker.groups:
            group.active_since_item[speaker] = None
            if speaker not in group.active_since_barrier:
                group.active_since_barrier[speaker] = None
                self._add_gate(speaker, group, group.barrier)
        return speaker

    def _end_group(self, group: _Speaker, now: float) -> None:
        group.lane.end(now)
        for member in list(group.active_since_barrier):
            self._end_run(member, now)
        self._wait_for(group.active_since_barrier, group)
        group.active_since_item.clear()

    def _end_run(self, speaker: _Speaker, now: float) -> None:
        speaker.lane.end(now)
        self._update(speaker)

    def _wait_for(self, members: dict[_Speaker, None], group: _Speaker) -> None:
        for member in members:
            self._add_gate(group, member, member.queued())
        members.clear()

    def _add_gate(self, waiting: _Speaker, awaited: _Speaker, position: int) -> None:
        if awaited.released() < position:
            gate = Gate(awaited.name, position)
            waiting.lane.queue.append(gate)
            waiting.lane.plan()
            heappush(awaited.gates, _Waiting(position, next(self._order), gate, waiting))

    def _flush(self, speaker: _Speaker, position: int, now: float) -> list[Output]:
        """Release a lane at least up to `position`, and first whatever that waits for."""
        items = []
        while speaker.released() < position:
            gate = speaker.lane.queue[0]
            if isinstance(gate, Gate) and not gate.is_open:
                items += self._flush(self._speakers[gate.lane], gate.position, now)
            items += speaker.lane.flush(now)
            self._update(speaker)
        return items

    # Keeping track

    def _update(self, speaker: _Speaker) -> None:
        """Take note of a change in a speaker's lane."""
        lane = speaker.lane
        gates = speaker.gates
        while gates and gates[0].position <= speaker.released():
            waiting = heappop(gates)
            waiting.gate.is_open = True
            waiting.speaker.lane.plan()
            self._reschedule(waiting.speaker)
        self._reschedule(speaker)

        characters, items = lane.size()
        unfinished = lane.text.received - lane.text.finished
        self._characters += characters - speaker.characters
        self._items += items - speaker.items
        self._unfinished += unfinished - speaker.unfinished
        speaker.characters = characters
        speaker.items = items
        speaker.unfinished = unfinished

        if not lane.run:
            self._open.pop(speaker, None)
            self._retire_if_idle(speaker)
        elif speaker not in self._open:
            self._open[speaker] = None

    def _reschedule(self, speaker: _Speaker) -> None:
        wake_at = speaker.lane.wake_at()
        if wake_at < speaker.wake_at:
            speaker.wake_at = wake_at
            heappush(self._schedule, _Appointment(wake_at, next(self._order), speaker))

    def _add_speaker(self, name: LaneName) -> _Speaker:
        group = self._speakers.get(name[:-1]) or self._add_speaker(name[:-1])
        group.members += 1
        speaker = _Speaker(name, self._new_lane(), [group, *group.groups])
        self._speakers[name] = speaker
        for change in self._changes:
            change(speaker.lane)
        return speaker

    def _retire_if_idle(self, speaker: _Speaker) -> None:
        if self._is_idle(speaker):
            self._idle[speaker] = None
            self._idle.move_to_end(speaker)
        if len(self._idle) > _IDLE_LANES_KEPT:
            oldest, _ = self._idle.popitem(last=False)
            self._forget_if_idle(oldest)

    def _forget_if_idle(self, speaker: _Speaker) -> None:
        if self._is_idle(speaker):
            del self._speakers[speaker.name]
            for group in speaker.groups:
                group.active_since_item.pop(speaker, None)
                group.active_since_barrier.pop(speaker, None)
            speaker.groups[0].members -= 1
            self._forget_if_idle(speaker.groups[0])

    def _is_idle(self, speaker: _Speaker) -> bool:
        is_known = self._speakers.get(speaker.name) is speaker and speaker is not self._everyone
        return is_known and not (speaker.members or speaker.lane.run or speaker.lane.queue)
