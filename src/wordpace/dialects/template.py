"""A template is a delta's item without its text and metadata. An item is made from it for each piece.

It holds a copy of each node on the way from the item to its text, which is called a level. To write a piece
is to copy each level again, from the text outwards, and put the one before into it. Whatever is off that way
is shared with the source's item. Writing never changes a template, so many deltas can have the same one.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from wordpace.dialects.base import Text
from wordpace.dialects.fields import Key, Path, are_equal, get, put, replaced
from wordpace.dialects.outputs import NO_ITEM, RECEIPTS, Answer, LaneName, Passing, Values
from wordpace.dialects.places import FoundText

ANY_NUMBER = object()
"""Stands in `Run.unknown` for a number that may change within a piece."""


class Run(NamedTuple):
    """What deltas must have in common to share a piece."""

    lane: LaneName
    text: Text
    item_type: type
    frame: Any
    unknown: Values
    """The fields that the format does not name."""


def has_news(unknown: Values, before: Values) -> bool:
    """Return whether an unknown field may be a one-off, which must appear once. Its delta is then not cut."""
    for path, value in unknown.items():
        if path not in before:
            return True
        if not isinstance(value, str | int | float) and not are_equal(value, before[path]):
            return True
    return False


class Level(NamedTuple):
    """One node on the way from an item to its text."""

    at: Path
    node: Any
    key: Key
    """The key that leads on to the text."""
    containers: list[str]
    """Its lists and dicts. A consumer may add to those of one piece, which must not show in the others."""

    def copy(self, changes: dict[Key, Any]) -> Any:
        """Return a copy of the node that has these changes, and lists and dicts of its own."""
        node = replaced(self.node, changes)
        for name in self.containers:
            if name not in changes:
                attributes = node if isinstance(node, dict) else vars(node)
                attributes[name] = attributes[name].copy()
        return node


def levels_of(item: Any, path: Path) -> list[Level]:
    """Return the levels, innermost first. They are copies, so later changes to the item do not show."""
    levels = []
    node = item
    for depth, key in enumerate(path):
        attributes = node if isinstance(node, dict) else getattr(node, "__dict__", {})
        containers = [
            name for name, value in attributes.items() if name != key and type(value) in (list, dict)
        ]
        level = Level(path[:depth], node, key, containers)
        without_text = level.copy({key: None})
        levels.append(level._replace(node=without_text))
        node = get(node, key)
    levels.reverse()
    return levels


@dataclass(slots=True)
class Template:
    """Makes an item like a delta's own, with another text and other metadata."""

    levels: list[Level]
    run: Run
    joins: Mapping[Any, Callable[[Any, Any], object]]
    """How two values of a field become one, by the field's path or else by its name."""
    latest_wins: bool
    """Whether a piece is written on the template of its last delta, and not of its first."""
    copies: list[Path]
    """The fields that have the text a second time."""
    varying: Values
    """What this delta has in place of the values in `levels`, which similar deltas share."""
    within: "Template | None" = None
    """The template for a piece that ends inside the delta, if that must not yet have the delta's fields."""

    def with_varying(self, varying: Values) -> "Template":
        """Return the template of a delta that differs from this one only in its varying fields."""
        return Template(self.levels, self.run, self.joins, self.latest_wins, self.copies, varying)

    def write(self, text: str, metadata: Values) -> Any:
        """Return an item that has this text and this metadata."""
        changes_by_node: dict[Path, dict[Key, Any]] = {}
        if metadata or self.varying or self.copies:
            changes_by_node = self._changes_by_node(text, metadata)
        item: Any = text
        for level in self.levels:
            changes = changes_by_node.pop(level.at, {})
            changes[level.key] = item
            item = level.copy(changes) if level.containers else replaced(level.node, changes)
        for at, changes in changes_by_node.items():  # these nodes are off the way to the text
            item = put(item, at, replaced(get(item, *at), changes))
        return item

    def _changes_by_node(self, text: str, metadata: Values) -> dict[Path, dict[Key, Any]]:
        """Return the fields to set beside the text, grouped by the path of the node that has them."""
        values = self.varying.copy()
        for path in self.copies:
            values[path] = text
        values |= metadata
        by_node: dict[Path, dict[Key, Any]] = {}
        for path, value in values.items():
            if path != RECEIPTS:
                by_node.setdefault(path[:-1], {})[path[-1]] = value
        return by_node

    def passing(self, text: str, metadata: Values, answer: Answer | None = None) -> Passing:
        """Write an item, and return it as an output that is not cut or paced."""
        run = self.run
        texts = [FoundText(run.text, text)] if text else []
        item = self.write(text, metadata)
        passing = Passing(item, run.frame, lane=run.lane, texts=texts, receipts=metadata.get(RECEIPTS, ()))
        passing.answer = answer
        return passing

    def merge(self, metadata: Values, more: Values) -> bool:
        """Add `more` to `metadata`. If a field of both cannot be joined, change nothing and return False."""
        joined = dict(more)
        try:
            for path in more:
                if path in metadata:
                    join = self.joins.get(path) or self.joins[path[-1]]
                    joined[path] = join(metadata[path], more[path])
        except (KeyError, TypeError):  # it has no join, or its values do not fit together
            return False
        metadata |= joined
        return True


class Unwritten(Template):
    """The template of text that has no place in the format's items, and that only a view can show."""

    def write(self, text: str, metadata: Values) -> Any:
        return NO_ITEM
