"""The records that `filtering.py` keeps while it is not known whether held text may show."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wordpace.core.filtered_answer import FilteredAnswer
from wordpace.core.times import NEVER
from wordpace.dialects.outputs import LaneName, Passing
from wordpace.dialects.parts import Delta, Part
from wordpace.endings import Ending


@dataclass(eq=False)
class Progress:
    """How far an answer has come."""

    text: FilteredAnswer
    deltas: int = 0
    """How many have had text."""
    ending: Ending | None = None
    """The latest that was reported, unless text has followed it."""
    has_gone_on: bool = False
    """Whether text has ever followed an ending."""
    has_come_apart: bool = False
    """Whether an item without text has brought its finish reason, or has followed that."""
    is_block_over: bool = False
    """Whether a block has ended while a tag was in doubt."""

    def is_surely_over(self) -> bool:
        """Return whether it has a finish reason, from a server that does not put one on every chunk."""
        if self.ending in (None, "failed", "stopped") or self.has_gone_on:
            return False
        return self.deltas > 1 or self.has_come_apart


class WaitingItem(NamedTuple):
    """An item without text, and what is needed to filter it when it goes out."""

    passing: Passing
    answers: list[Progress]
    """The answers that it is about."""
    changes: dict[str, str]
    """What the filters made of the texts of the latest delta before it."""
    is_unread: bool
    """Whether it is in no known format, so that any of its strings may be text."""


@dataclass
class Wait:
    """The items that wait, and the answers that they wait for."""

    items: list[WaitingItem] = field(default_factory=list)
    until: dict[Progress, float] = field(default_factory=dict)
    """For each answer whose items wait, when they go out at the latest."""
    unread_until: float = NEVER
    """The same for the items in no known format."""


@dataclass
class Postponed:
    """The first deltas under new message ids. If one comes back meanwhile, each was a speaker."""

    items: list[Sequence[Part]] = field(default_factory=list)
    lanes: list[LaneName] = field(default_factory=list)
    until: float = NEVER
    is_over: bool = False

    def add(self, parts: Sequence[Part], until: float) -> None:
        self.items.append(parts)
        self.lanes += [part.template.run.lane for part in parts if isinstance(part, Delta)]
        self.until = min(self.until, until)
