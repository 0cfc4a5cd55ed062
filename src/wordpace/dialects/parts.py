"""What the smoother gets in place of an item, and what it gives back.

An item becomes a list of parts. A `Delta` is one text, and a `Passing` is something that goes out as it
is. Most items are just one or the other, but an item may hold several texts, or a text and the finish
reason that must follow it. A piece of text is made an item again by the `Template` of its delta.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from wordpace.dialects.base import Role, Text
from wordpace.dialects.fields import Path, Step, get, put, replaced

LaneName = tuple[Any, ...]

Values = dict[Path, Any]
"""Some of an item's fields, by their paths."""

Arrival = tuple[float, int]
"""A time, and a number of characters."""

RECEIPTS: Path = ()
"""The place in a delta's metadata for its receipts (see `resume.py`), which are no field of the item."""


@dataclass(eq=False, slots=True)
class Output:
    """An item on its way out."""

    item: Any
    frame: Any = None
    """How the transport sent it, such as an event's name."""
    receipts: Sequence[Any] = ()
    arrivals: Sequence[Arrival] = ()
    """When its text came, in order."""


@dataclass(eq=False, slots=True)
class Passing(Output):
    role: Role = Role.BARRIER
    lane: LaneName = ()
    size: int = 0
    """Of the text in it, which is not smoothed."""
    calls_tool: bool = False
    saved: Any = None
    """The item as it was when it came (see `saved.py`)."""


class Run(NamedTuple):
    """Equal for the deltas that may share a piece."""

    lane: LaneName
    text: Text
    item_type: type
    frame: Any
    identifiers: Values
    labels: Values


class Level(NamedTuple):
    """One node on the way from an item to its text."""

    at: Path
    node: Any
    step: Step
    """Leads on to the text."""
    containers: list[str]
    """Its lists and dicts. A consumer may add to those of one piece, which must not show in the others."""

    def copy(self, changes: dict[Step, Any]) -> Any:
        node = replaced(self.node, changes)
        for name in self.containers:
            if name not in changes:
                own = node if isinstance(node, dict) else vars(node)
                own[name] = own[name].copy()
        return node


def levels_of(item: Any, path: Path) -> list[Level]:
    """The innermost first. They are copies, so that later changes to the item do not show in them."""
    levels = []
    for depth, step in enumerate(path):
        own = item if isinstance(item, dict) else getattr(item, "__dict__", {})
        containers = [name for name, value in own.items() if name != step and type(value) in (list, dict)]
        level = Level(path[:depth], item, step, containers)
        levels.append(level._replace(node=level.copy({step: None})))
        item = get(item, step)
    return levels[::-1]


@dataclass(slots=True)
class Template:
    """A delta's item without its text and metadata."""

    levels: list[Level]
    run: Run
    joins: Mapping[Any, Callable[[Any, Any], object]]
    """By a field's path, or else its name."""
    latest_wins: bool
    """Whether a piece is written on the template of its last delta, and not of its first."""
    copies: list[Path]
    varying: Values
    """What this delta has in place of the values in `levels`, which similar deltas share."""

    def write(self, text: str, metadata: Values | None = None) -> Output:
        changes: dict[Path, dict[Step, Any]] = {}  # by node
        receipts = ()
        if metadata or self.varying or self.copies:
            values = {**self.varying, **dict.fromkeys(self.copies, text), **(metadata or {})}
            receipts = values.pop(RECEIPTS, ())
            for path, value in values.items():
                changes.setdefault(path[:-1], {})[path[-1]] = value
        item: Any = text
        for level in self.levels:
            own = changes.pop(level.at, {}) if changes else {}
            own[level.step] = item
            item = level.copy(own) if level.containers else replaced(level.node, own)
        for at, own in changes.items():  # of nodes off the way to the text
            item = put(item, at, replaced(get(item, *at), own))
        return Output(item, self.run.frame, receipts)

    def merge(self, metadata: Values, more: Values) -> bool:
        """Add `more` to `metadata`, unless they have a field in common that cannot be joined."""
        joined = dict(more)
        try:
            for path, value in more.items():
                if path in metadata:
                    joined[path] = (self.joins.get(path) or self.joins[path[-1]])(metadata[path], value)
        except (KeyError, TypeError):  # it has no join, or its values do not fit together
            return False
        metadata |= joined
        return True


@dataclass(slots=True)
class Delta:
    text: str
    template: Template
    first: Values
    """The metadata that goes with the first character."""
    last: Values


Part = Delta | Passing
