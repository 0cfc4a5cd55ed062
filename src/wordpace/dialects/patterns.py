"""A pattern of an item, which is equal to the items that are like it. `shortcut.py` matches deltas with it.

A pattern has the item's dicts and lists, so `pattern == item` does nearly all its work inside Python's own
comparison. Where a value may differ it has a hole, which is equal to any value of the same type.
"""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from wordpace.dialects.fields import Path, fields, get, is_model, is_record, starts_with

_DEEPEST = 16  # below this, as in a dict that holds itself, only the very same object is alike
_STATE_OF_A_MODEL = ("__dict__", "__pydantic_extra__", "__pydantic_fields_set__", "__pydantic_private__")


def pattern_of(item: Any, holes: Iterable[Path]) -> object:
    """Return an object that is equal to any item which differs from this one only at these paths."""
    by_path = {path: _Hole(type(get(item, *path))) for path in holes}
    return _pattern(item, (), by_path, opens_records=True)


class _Hole:
    """Is equal to any value of one type."""

    __slots__ = ("_type",)

    def __init__(self, its_type: type) -> None:
        self._type = its_type

    def __eq__(self, other: object) -> bool:
        return type(other) is self._type


def _pattern(node: Any, at: Path, holes: dict[Path, _Hole], *, opens_records: bool) -> object:
    """Return the pattern of the node that the item has at the path `at`."""
    if at in holes:
        return holes[at]
    if node is None or type(node) is str:
        return node
    if len(at) >= _DEEPEST:
        return _Same(node)

    def pattern_under(key: Any, child: Any) -> object:
        return _pattern(child, (*at, key), holes, opens_records=opens_records)

    if isinstance(node, dict):
        return {key: pattern_under(key, child) for key, child in node.items()}
    if isinstance(node, list):
        return [pattern_under(index, child) for index, child in enumerate(node)]
    if isinstance(node, tuple):
        return tuple(pattern_under(index, child) for index, child in enumerate(node))
    if isinstance(node, set):
        return set(node)
    # Off the way to a hole, look only one record deep, since its fields may lead to a whole agent or client.
    has_hole = any(starts_with(path, at) for path in holes)
    if has_hole or (opens_records and is_record(node)):
        return _Object(node, at, holes, opens_records=has_hole)
    return _Same(node)


class _Object:
    """Compares all of an object's state, because the object's own `==` may leave fields out."""

    __slots__ = ("_read_state", "_state")

    def __init__(self, node: Any, at: Path, holes: dict[Path, _Hole], *, opens_records: bool) -> None:
        names = _attributes_with_state(node)
        state: list[object] = [type(node)]
        for name in names:
            # An attribute such as `__dict__` holds the fields, and is itself no key of their paths.
            path = at if name in _STATE_OF_A_MODEL else (*at, name)
            state.append(_pattern(getattr(node, name), path, holes, opens_records=opens_records))
        self._state = tuple(state)
        self._read_state = attrgetter("__class__", *names)

    def __eq__(self, other: object) -> Any:
        return self._state == self._read_state(other)


def _attributes_with_state(node: Any) -> list[str]:
    if is_model(node):
        return list(_STATE_OF_A_MODEL)
    if hasattr(node, "__dict__"):
        return ["__dict__"]
    return list(fields(node))


class _Same:
    """Is equal to the very object, or to an equal number of the same type: 1 is neither True nor 1.0."""

    __slots__ = ("_value",)

    def __init__(self, value: object) -> None:
        self._value = value

    def __eq__(self, other: object) -> bool:
        value = self._value
        if other is value:
            return True
        return type(other) is type(value) and type(value) in (int, float) and other == value
