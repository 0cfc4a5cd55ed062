"""Telling quickly whether an item is just like an earlier one, apart from a few values.

A pattern is a snapshot of an item with a `Hole` in place of each value that may differ. `pattern == item`
then does nearly all its work inside Python's own comparison of dicts and lists, and leaves each of those
values in its hole.
"""

from dataclasses import is_dataclass
from typing import Any

from wordpace.dialects.fields import Path, get, put

_DEEPEST = 12  # below this, as in a dict that holds itself, only the very same object is alike


class Hole:
    """Equal to any value of one type, or `only` to one string. It keeps the value."""

    __slots__ = ("_only", "kind", "value")

    def __init__(self, kind: type, only: str | None = None) -> None:
        self.kind, self._only = kind, only
        self.value: Any = None

    def __eq__(self, other: object) -> bool:
        self.value = other
        return other.__class__ is self.kind and (self._only is None or self._only == other)


def pattern_of(item: Any, holes: dict[Path, Hole]) -> object:
    """Comparing with the result may raise, as a numpy array does. Such an item is not alike."""
    around = set()  # the objects that have a hole somewhere in them
    for path, hole in holes.items():
        item = put(item, path, hole)
    for path in holes:
        around |= {id(get(item, *path[:depth])) for depth in range(len(path))}
    return _snapshot(item, around, _DEEPEST, sees_into_records=True)


def _snapshot(node: Any, around: set[int], depth: int, *, sees_into_records: bool) -> object:
    def inner(value: Any) -> object:
        return _snapshot(value, around, depth - 1, sees_into_records=sees_into_records)

    if node is None or type(node) in (str, Hole):
        return node
    if type(node) in (bool, int, float, bytes):
        return _Value(node)
    if id(node) in around:
        depth = _DEEPEST
    if depth > 0:
        if isinstance(node, dict):
            return {key: inner(value) for key, value in node.items()}
        if isinstance(node, list | tuple):
            return list(map(inner, node)) if isinstance(node, list) else tuple(map(inner, node))
        if isinstance(node, set):
            return set(node)
        if id(node) in around:
            return _Object(type(node), inner(node.__getstate__()))
        if sees_into_records and (hasattr(node, "model_fields_set") or is_dataclass(node)):
            # Only one record deep, since its fields may lead to a whole agent or client.
            state = _snapshot(node.__getstate__(), around, depth - 1, sees_into_records=False)
            return _Object(type(node), state)
    return _Same(node)


class _Value:
    """Tells 1 from True and from 1.0."""

    __slots__ = ("_value",)

    def __init__(self, value: object) -> None:
        self._value = value

    def __eq__(self, other: object) -> bool:
        return other is self._value or (other.__class__ is self._value.__class__ and other == self._value)


class _Object:
    """Compares all of an object's state. Its own `==` may leave fields out."""

    __slots__ = ("_kind", "_state")

    def __init__(self, kind: type, state: object) -> None:
        self._kind, self._state = kind, state

    def __eq__(self, other: object) -> bool:
        return other.__class__ is self._kind and self._state == other.__getstate__()


class _Same:
    __slots__ = ("_object",)

    def __init__(self, value: object) -> None:
        self._object = value

    def __eq__(self, other: object) -> bool:
        return other is self._object
