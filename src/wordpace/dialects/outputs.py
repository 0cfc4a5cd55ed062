"""What the smoother gives back, and the small names that templates and parts both need.

An `Output` is due to go out. It is either a piece of text (`core/pieces.py`), or a `Passing`, which goes out
as it came. Each belongs to at most one `Answer`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

from wordpace.dialects.base import Role
from wordpace.dialects.fields import Path
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.places import FoundText, Whole
from wordpace.dialects.saved import Saved
from wordpace.endings import Ending

Values = dict[Path, Any]
"""Some of an item's fields, by their paths."""

LaneName = tuple[Any, ...]

Arrival = tuple[float, int]
"""A time, and the number of characters that came then."""

RECEIPTS: Path = ()
"""The place in a delta's metadata for its receipts (see `resume.py`), which are no field of the item."""

UNBUILT: Any = object()
"""Stands for the item of a piece that has not been written yet."""

NO_ITEM: Any = object()
"""Stands for the item of an output that only a view can show."""


def are_related(one: LaneName, other: LaneName) -> bool:
    """Return whether two lanes are the same, or one is a group of the other."""
    return one[: len(other)] == other[: len(one)]


@dataclass(eq=False, slots=True)
class Answer:
    """What one speaker says in one response. Its fields tell of what has arrived, not of what is shown."""

    lane: LaneName
    speaker: LaneName
    """Equal for the answers of one agent or choice."""
    name: str | None = None
    """The agent's or node's, where the format gives one."""
    is_sub_agents: bool = False
    order: int = 0
    """How many answers began before it."""
    number: int | None = None
    """The number that `.events()` gives it, once that view has met it."""
    ending: Ending | None = None
    """How it ended, or None while it goes on."""
    awaits_ending: bool = False
    """Whether its text is over, and a later item will say how it ended."""
    has_call: bool = False
    has_refusal: bool = False
    has_come_whole: bool = False
    open_block: LaneName | None = None
    """The lane of its unfinished text, in a format that has a lane for each block."""


class End(NamedTuple):
    """An answer that is over, and how it ended."""

    answer: Answer
    ending: Ending


class Framing(NamedTuple):
    """What the wire needs to send an output."""

    frame: Any
    receipts: Sequence[Any]


class OtherFields(NamedTuple):
    """What a piece has beside its text and its envelope."""

    metadata: Values
    unknown: Values


class Output(ABC):
    """What is due: a piece of text, or a `Passing`. Items, views and the wire are each made from this."""

    item: Any = UNBUILT
    meanings: Set[Meaning] = frozenset()
    finish_reason: str | None = None
    answer: Answer | None = None
    is_call: bool = False
    """Whether it is a tool call of its answer, and not just an item that mentions one."""
    ends: Sequence[End] = ()
    """The answers that it ends."""
    closes: Sequence[Answer] = ()
    """The answers of which no more text can follow it."""
    taken_back = 0
    """How many characters a cumulative source has withdrawn before this."""

    saved: Saved | None = None
    """The item as it was when it came, if its source may change it."""

    def with_item(self, item: Any) -> "Output":
        """Put this item in place of the output's own, and return the output."""
        self.item = item
        self.saved = None
        return self

    def other_fields(self) -> OtherFields | None:
        """Return a piece's other fields. Any other output has not been taken apart, and gives None."""
        return None

    @abstractmethod
    def to_item(self) -> Any:
        """Return the item that the consumer gets."""

    @abstractmethod
    def lane_name(self) -> LaneName:
        """Return the name of the lane that its texts are in."""

    @abstractmethod
    def found_texts(self) -> Sequence[FoundText]:
        """Return each text with its place, which tells its kind."""

    @abstractmethod
    def framing(self) -> Framing:
        """Return how the transport sent it, such as an event's name, and its receipts."""

    @abstractmethod
    def arrivals(self) -> list[Arrival]:
        """Return when its text came, in order."""


@dataclass(eq=False)
class Passing(Output):
    """An item that goes out as it came."""

    item: Any
    frame: Any = None
    role: Role = Role.BARRIER
    lane: LaneName = ()
    meanings: Set[Meaning] = frozenset()
    texts: Sequence[FoundText] = ()
    """Its texts, each with its place. They are not smoothed."""
    receipts: Sequence[Any] = ()
    came_at: float = 0.0
    is_from_sdk: bool = False
    """Whether it is an object of the kind that an SDK makes anew for each event."""
    stops_reader: bool = False
    """Whether nothing may be read until the consumer has gone past it, as with a tool call."""
    is_unclaimed: bool = False
    """Whether it is in no known format."""
    ending: Ending | None = None
    """How it says that an answer ended."""
    told_by: Any = None
    """If it has no item, the item with text that told of this ending."""
    choices: Sequence["Passing"] = ()
    """If it ends several choices, a part for each, since they may end differently."""
    concerns: Sequence[Answer] = ()
    """The open answers that it is about."""

    def to_item(self) -> Any:
        return self.saved.restored() if self.saved else self.item

    def lane_name(self) -> LaneName:
        return self.lane

    def found_texts(self) -> Sequence[FoundText]:
        return self.texts

    def framing(self) -> Framing:
        return Framing(self.frame, self.receipts)

    def arrivals(self) -> list[Arrival]:
        return [(self.came_at, len(text)) for place, text in self.texts if not isinstance(place, Whole)]
