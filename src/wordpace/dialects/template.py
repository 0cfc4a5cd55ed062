"""A delta's item without its text and metadata, from which an item is made for each piece."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from wordpace.dialects.base import Text
from wordpace.dialects.fields import Path, Step, are_equal, get, put, replaced
from wordpace.dialects.parts import NO_ITEM, RECEIPTS, Answer, LaneName, Passing

__all__ = [
    "ANY_NUMBER",
    "NO_ITEM",
    "Level",
    "Run",
    "Template",
    "Unwritten",
    "Values",
    "has_news",
    "levels_of",
]

Values = dict[Path, Any]
"""Some of an item's fields, by their paths."""

ANY_NUMBER = object()


class Run(NamedTuple):
    """Equal for the deltas that may share a piece."""

    lane: LaneName
    text: Text
    item_type: type
    frame: Any
    unknown: Values
    """The fields that the format does not name. A number that may change within a piece is `ANY_NUMBER`."""


def has_news(unknown: Values, before: Values) -> bool:
    """Whether an unknown field may be a one-off, which must not be repeated. Its delta is then not cut."""
    return any(
        path not in before or not (isinstance(value, str | int | float) or are_equal(value, before[path]))
        for path, value in unknown.items()
    )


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
    levels: list[Level]
    run: Run
    joins: Mapping[Any, Callable[[Any, Any], object]]
    """By a field's path, or else its name."""
    latest_wins: bool
    """Whether a piece is written on the template of its last delta, and not of its first."""
    copies: list[Path]
    varying: Values
    """What this delta has in place of the values in `levels`, which similar deltas share."""
    within: "Template | None" = None
    """For a piece that ends inside the delta, if that must not yet have the delta's own fields."""

    def write(self, text: str, metadata: Values) -> Any:
        changes: dict[Path, dict[Step, Any]] = {}  # by node
        if metadata or self.varying or self.copies:
            values = self.varying | (dict.fromkeys(self.copies, text) if self.copies else {}) | metadata
            for path in values:
                if path != RECEIPTS:
                    changes.setdefault(path[:-1], {})[path[-1]] = values[path]
        item: Any = text
        for level in self.levels:
            at, node, step, containers = level
            own = {**changes.pop(at), step: item} if at in changes else {step: item}
            item = level.copy(own) if containers else replaced(node, own)
        for at in changes:  # nodes off the way to the text
            item = put(item, at, replaced(get(item, *at), changes[at]))
        return item

    def passing(self, text: str, metadata: Values, answer: Answer | None = None) -> Passing:
        """An item that goes out as it is."""
        run, texts = self.run, [(self.run.text, text)] if text else []
        item = self.write(text, metadata)
        passing = Passing(item, run.frame, lane=run.lane, texts=texts, receipts=metadata.get(RECEIPTS, ()))
        passing.answer = answer
        return passing

    def merge(self, metadata: Values, more: Values) -> bool:
        """Add `more` to `metadata`, unless they have a field in common that cannot be joined."""
        joined = dict(more)
        try:
            for path in more:
                if path in metadata:
                    joined[path] = (self.joins.get(path) or self.joins[path[-1]])(metadata[path], more[path])
        except (KeyError, TypeError):  # it has no join, or its values do not fit together
            return False
        metadata |= joined
        return True


class Unwritten(Template):
    """For text that has no place in the format's items, and that only a view can show."""

    def write(self, text: str, metadata: Values) -> Any:
        return NO_ITEM
