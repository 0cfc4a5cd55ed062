"""Putting a piece of text back into an item of the source's own type."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from wordpace.dialects.base import LaneName, Text
from wordpace.dialects.fields import Path, assign, copier, fields, get, put

Metadata = dict[Path, Any]
"""The fields of a delta that must appear once, by their paths."""

Writer = Callable[[str], Any]


class Run(NamedTuple):
    """Equal for the deltas that may share a piece."""

    lane: LaneName
    text: Text
    item_type: type
    identity: Metadata
    """Unclassified fields that may say whose text it is."""


@dataclass(slots=True)
class Template:
    """A delta without its text and metadata, from which the items for its pieces are made."""

    write: Writer
    run: Run
    joins: Mapping[str, Callable[[Any, Any], object]]
    latest_wins: bool

    def write_with(self, text: str, metadata: Metadata) -> Any:
        item = self.write(text)
        for path, value in metadata.items():
            assign(get(item, *path[:-1]), str(path[-1]), value)  # `write` has made this node anew
        return item

    def merge(self, metadata: Metadata, more: Metadata) -> bool:
        """Add `more` to `metadata`, unless they have a field in common that cannot be joined."""
        try:
            joined = {
                path: self.joins[str(path[-1])](metadata[path], value) if path in metadata else value
                for path, value in more.items()
            }
        except (KeyError, TypeError):  # it has no join, or its values do not fit together
            return False
        metadata |= joined
        return True


def writer(node: Any, path: Path) -> Writer:
    """`put` for one node and path, prepared once. Later changes to the node do not show in it."""
    if not path:
        return str
    step, inner = path[0], writer(get(node, path[0]), path[1:])
    blank = put(node, (step,), None)
    if isinstance(step, int) and not isinstance(blank, dict):
        return lambda text: put(blank, (step,), inner(text))
    # A consumer may add to a piece's list or dict, which must not show in the other pieces.
    mutable = [(name, value.copy()) for name, value in fields(blank).items() if type(value) in (list, dict)]
    copy = copier(blank)

    def write(text: str) -> Any:
        node = copy()
        assign(node, step, inner(text))
        for name, value in mutable:
            assign(node, name, value.copy())
        return node

    def write_plain_dict(text: str) -> Any:
        node = copy()
        node[step] = text if inner is str else inner(text)
        return node

    return write_plain_dict if isinstance(blank, dict) and not mutable else write
