"""A view is one text, so speakers that overlap must take turns in it.

One speaker has the turn until it ends a block, calls a tool or ends its response. Not every source says so,
and therefore a silence as long as the lag bound ends a turn too. The others wait, the first to begin first.
"""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from wordpace.dialects.format import ENDS, Meaning
from wordpace.dialects.parts import LaneName, Output

_ENDS = {*ENDS, Meaning.BLOCK_END, Meaning.TOOL_RESULT, Meaning.TOOL_CALL, Meaning.FAILURE, Meaning.ABORT}


class Entry(NamedTuple):
    output: Output
    lane: LaneName
    keeps_turn_until: float | None
    """None if it has no text that the view shows."""


class Turns:
    def __init__(self) -> None:
        self._speaker: LaneName = ()
        self._ends_at = -inf
        self._waiting: dict[LaneName, list[Entry]] = {}
        self._has_overlap = False  # whether a speaker went on after another had begun

    def must_wait(self, entry: Entry) -> bool:
        """If so, `next_turns` will give it."""
        speaks = entry.keeps_turn_until is not None
        if entry.lane in self._waiting or (speaks and not self._may_be_the_speaker(entry.lane)):
            self._waiting.setdefault(entry.lane, []).append(entry)
            return True
        self._has_overlap = bool(self._waiting) and (self._has_overlap or speaks)
        self._note(entry)
        return False

    def due_at(self) -> float:
        return self._ends_at if self._waiting else inf

    def next_turns(self, now: float) -> Iterator[tuple[list[Entry], bool]]:
        """What each speaker whose turn has come has said so far, and whether speakers have overlapped."""
        while self._waiting and self._ends_at <= now:
            for entry in (entries := self._waiting.pop(next(iter(self._waiting)))):
                self._note(entry)
            yield entries, self._has_overlap

    def waiting(self) -> list[Output]:
        return [entry.output for entries in self._waiting.values() for entry in entries]

    def _note(self, entry: Entry) -> None:
        if entry.keeps_turn_until is not None:
            self._speaker, self._ends_at = entry.lane, entry.keeps_turn_until
        if not _ENDS.isdisjoint(entry.output.meanings) and self._may_be_the_speaker(entry.lane):
            self._ends_at = -inf

    def _may_be_the_speaker(self, lane: LaneName) -> bool:
        """Or its group. A missing id tells nothing, and one speaker's words must never be reordered."""
        return all(
            one == other or None in (one, other) for one, other in zip(lane, self._speaker, strict=False)
        )
