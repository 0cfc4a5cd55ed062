"""Putting a piece of text back into an item of the source's own type."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from wordpace.dialects.base import LaneName, Text
from wordpace.dialects.fields import Path, Step, assign, copier, fields, get, put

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
            # `write` has made this node anew.
            assign(get(item, *path[:-1]) if len(path) > 1 else item, path[-1], value)
        return item

    def merge(self, metadata: Metadata, more: Metadata) -> bool:
        """Add `more` to `metadata`, unless they have a field in common that cannot be joined."""
        joined = dict(more)
        try:
            for path in more:
                if path in metadata:
                    joined[path] = self.joins[str(path[-1])](metadata[path], more[path])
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
    if isinstance(step, int) and type(blank) is list:
        before, after = blank[:step], blank[step + 1 :]
        return lambda text: [*before, inner(text), *after]
    if isinstance(step, int) and not isinstance(blank, dict):
        return lambda text: put(blank, (step,), inner(text))
    # A consumer may add to a piece's list or dict, which must not show in the other pieces.
    mutable = [(name, value.copy()) for name, value in fields(blank).items() if type(value) in (list, dict)]
    copy, is_dict = copier(blank), isinstance(blank, dict)

    def write(text: str) -> Any:
        node = copy()
        assign(node, step, inner(text))
        for name, value in mutable:
            assign(node, name, value.copy())
        return node

    def write_directly(text: str) -> Any:
        node = copy()
        home = node if is_dict else node.__dict__
        home[step] = text if inner is str else inner(text)
        for name, value in mutable:
            home[name] = value.copy()
        return node

    is_direct = is_dict or all(_is_plain_attribute(blank, name) for name in (step, *dict(mutable)))
    return write_directly if is_direct else write


def _is_plain_attribute(node: Any, name: Step) -> bool:
    """Whether `assign` would do no more than store it in the object's `__dict__`."""
    is_given = name in getattr(node, "model_fields_set", (name,))
    is_property = hasattr(getattr(type(node), str(name), None), "__set__")
    return name in getattr(node, "__dict__", ()) and is_given and not is_property
