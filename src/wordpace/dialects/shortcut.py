"""The one fast path. `Shortcut.split` gives what `Splitter.split` does, and may be replaced by it.

Nearly every delta is like the one before it, apart from its text and a few values such as a sequence
number. So each delta that was split the plain way leaves a precedent: its template, and a pattern of its
item with a `Hole` for each value that may differ. `pattern == item` does nearly all its work inside
Python's own comparison of dicts and lists, and leaves those values in the holes.

That is sound because the format is pure: what it says about an item does not depend on those values.
"""

from collections import OrderedDict
from operator import attrgetter
from typing import Any

from wordpace.dialects.base import Role
from wordpace.dialects.fields import Path, copied, fields, get, is_model, is_record
from wordpace.dialects.parts import Delta, LaneName, Part, Passing, Template, Values
from wordpace.dialects.split import Splitter

_MOST_PRECEDENTS = 3  # deltas come in a few shapes, as when OpenAI's padding happens to be empty
_MOST_LANES = 2048
_DEEPEST = 16  # below this, as in a dict that holds itself, only the very same object is alike
_OF_A_MODEL = ("__dict__", "__pydantic_extra__", "__pydantic_fields_set__", "__pydantic_private__")
_NONE: Values = {}


class Shortcut:
    def __init__(self, splitter: Splitter) -> None:
        self._splitter, self._lessons = splitter, 0
        self._by_lane: OrderedDict[LaneName, list[Precedent]] = OrderedDict()
        self._latest: list[Precedent] = []  # those of the lane that spoke last

    def split(self, item: Any, frame: Any) -> list[Part]:
        splitter = self._splitter
        if self._lessons != splitter.habits.lessons:
            self._lessons, self._by_lane, self._latest = splitter.habits.lessons, OrderedDict(), []
        if len(self._by_lane) > 1:
            self._latest = self._by_lane.get(splitter.lane(item), [])
        for precedent in self._latest:
            if delta := precedent.apply(item, frame):
                return [delta]
        parts = splitter.split(item, frame)
        if isinstance(last := parts[-1], Passing):
            if last.lane and last.role is Role.BARRIER:  # the lane may have ended
                self._by_lane.pop(last.lane, None)
                self._latest = next(reversed(self._by_lane.values()), [])
        elif len(parts) == 1 and self._is_typical(item, last):
            self._learn(item, last)
        return parts

    def _is_typical(self, item: Any, delta: Delta) -> bool:
        """Not if other values of its metadata might be text, or might be envelope."""
        places, format, joins = self._splitter.places(item), self._splitter.format, delta.template.joins
        return bool(delta.text) and all(
            (isinstance(value, str | int | float) or path in joins or path[-1] in joins)
            and path[-1] not in format.copies
            and not any(place.path[: len(path)] == path for place in places)
            for path, value in (delta.first | delta.last).items()
        )

    def _learn(self, item: Any, delta: Delta) -> None:
        format, lane, path = self._splitter.format, delta.template.run.lane, delta.template.run.text.path
        paths = [
            (*path[:depth], name) for depth in range(len(path)) for name in fields(get(item, *path[:depth]))
        ]
        varying = [each for each in paths if format.varies(each) and path[: len(each)] != each]
        varying += [bookmark.path] if (bookmark := format.bookmark(item)) else []
        precedents = [Precedent(item, delta, varying), *self._by_lane.get(lane, [])[: _MOST_PRECEDENTS - 1]]
        # A shape with some of its metadata blank is the rare one.
        self._latest = self._by_lane[lane] = sorted(precedents, key=lambda each: -len(each.last))
        if len(self._by_lane) > _MOST_LANES:
            self._by_lane.popitem(last=False)


class Precedent:
    def __init__(self, item: Any, delta: Delta, varying: list[Path]) -> None:
        self._template = template = delta.template
        self.first, self.last, self._copies, self._varying = (
            {path: Hole(type(get(item, *path))) for path in paths}
            for paths in (delta.first, delta.last, template.copies, varying)
        )
        self._text = Hole(type(delta.text))
        holes = {template.run.text.path: self._text} | self.first | self.last | self._copies | self._varying
        self._pattern = _pattern(item, (), holes)

    def apply(self, item: Any, frame: Any) -> Delta | None:
        template = self._template
        try:
            if type(item) is not template.run.item_type or frame != template.run.frame:
                return None
            if not (self._pattern == item and (text := self._text.take())):
                return None
            first = _taken(self.first) if self.first else _NONE
            last = _taken(self.last) if self.last else _NONE
            if not all(last.values()) or not all(first.values()):  # a blank value is no metadata
                return None
        except Exception:  # as numpy's arrays raise
            return None
        if self._copies and any(hole.take() != text for hole in self._copies.values()):
            return None
        if self._varying:
            shared = template.levels, template.run, template.joins, template.latest_wins, template.copies
            template = Template(*shared, _taken(self._varying))
        return Delta(text, template, first, last)


class Hole:
    """Equal to any value of one type, which it keeps."""

    __slots__ = ("_kind", "_value")

    def __init__(self, kind: type) -> None:
        self._kind = kind
        self._value: Any = None

    def __eq__(self, other: object) -> bool:
        self._value = other
        return type(other) is self._kind

    def take(self) -> Any:
        value, self._value = self._value, None
        return value if self._kind is str else copied(value)  # the source may change it for its next item


def _taken(holes: dict[Path, Hole]) -> Values:
    return {path: hole.take() for path, hole in holes.items()}


def _pattern(node: Any, at: Path, holes: dict[Path, Hole], *, opens_records: bool = True) -> object:
    if at in holes:
        return holes[at]
    if node is None or type(node) is str:
        return node
    if len(at) < _DEEPEST:
        if isinstance(node, dict):
            return {
                key: _pattern(each, (*at, key), holes, opens_records=opens_records)
                for key, each in node.items()
            }
        if isinstance(node, list | tuple):
            inner = [
                _pattern(each, (*at, n), holes, opens_records=opens_records) for n, each in enumerate(node)
            ]
            return inner if isinstance(node, list) else tuple(inner)
        if isinstance(node, set):
            return set(node)
        # Off the way to a hole, only one record deep, since its fields may lead to a whole agent or client.
        has_hole = any(path[: len(at)] == at for path in holes)
        if has_hole or (opens_records and is_record(node)):
            return _Object(node, at, holes, opens_records=has_hole)
    return _Same(node)


class _Object:
    """Compares all of an object's state. Its own `==` may leave fields out."""

    __slots__ = ("_read", "_state")

    def __init__(self, node: Any, at: Path, holes: dict[Path, Hole], *, opens_records: bool) -> None:
        names = _OF_A_MODEL if is_model(node) else ["__dict__"] if hasattr(node, "__dict__") else fields(node)
        paths = {name: at if name in _OF_A_MODEL else (*at, name) for name in names}
        state = [
            _pattern(getattr(node, name), paths[name], holes, opens_records=opens_records) for name in paths
        ]
        self._read, self._state = attrgetter("__class__", *names), (type(node), *state)

    def __eq__(self, other: object) -> Any:
        return self._state == self._read(other)


class _Same:
    """Equal to the very object, or to a number of the same type: 1 is neither True nor 1.0."""

    __slots__ = ("_value",)

    def __init__(self, value: object) -> None:
        self._value = value

    def __eq__(self, other: object) -> bool:
        value = self._value
        return other is value or (
            type(other) is type(value) and type(value) in (int, float) and other == value
        )
