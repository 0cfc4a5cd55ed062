"""The one fast path. `Shortcut.split` gives what `Splitter.split` does, and may be replaced by it.

Nearly every delta is like the one before it, apart from its text and a few values such as a sequence
number. So each delta that was split the plain way leaves a precedent: its template, and a pattern of its
item with a `Hole` for each value that may differ. `pattern == item` does nearly all its work inside
Python's own comparison of dicts and lists.

That is sound because the format is pure: what it says about an item does not depend on those values.
"""

from collections.abc import Callable
from operator import attrgetter, itemgetter
from typing import Any

from wordpace.dialects.fields import Path, copied, fields, get, is_model, is_record
from wordpace.dialects.format import ENDS, Unpaced
from wordpace.dialects.parts import Delta, LaneName, Part, Passing
from wordpace.dialects.split import Splitter
from wordpace.dialects.template import ANY_NUMBER, Template, Values

_MOST_PRECEDENTS = 3  # deltas come in a few shapes, as when OpenAI's padding happens to be empty
_MOST_LANES = 2048
_DEEPEST = 16  # below this, as in a dict that holds itself, only the very same object is alike
_OF_A_MODEL = ("__dict__", "__pydantic_extra__", "__pydantic_fields_set__", "__pydantic_private__")
_NONE: Values = {}


class Shortcut:
    def __init__(self, splitter: Splitter) -> None:
        self._splitter = splitter
        self._by_lane: dict[LaneName, list[Precedent]] = {}
        self._only: list[Precedent] = []  # those of the lane, if there is just one

    def match(self, item: Any, frame: Any, lane: LaneName | None = None) -> list[Part] | None:
        """The item's one part, if it has a precedent. It may be in any format, unless its lane is given."""
        for precedent in self._only if lane is None else self._by_lane.get(lane, ()):
            if part := precedent.apply(item, frame):
                if type(part) is Delta:
                    self._splitter.latest_unknown = part.template.run.unknown
                return [part]
        return None

    def split(self, item: Any, frame: Any) -> list[Part]:
        may_be_another_lane = len(self._by_lane) > 1 or self._splitter.format.needs_every_note()
        lane = self._splitter.lane(item) if may_be_another_lane else None
        if found := self.match(item, frame, lane):
            return found
        parts = self._splitter.split(item, frame)
        self._note(item, frame, parts)
        self._only = next(iter(self._by_lane.values())) if len(self._by_lane) == 1 else []
        return parts

    def _note(self, item: Any, frame: Any, parts: list[Part]) -> None:
        """Learn from a lone text, smoothed or not, and forget the lanes whose response has ended."""
        if isinstance(last := parts[-1], Delta):
            if len(parts) == 1:
                self._learn(item, last, None)
        elif not last.meanings.isdisjoint(ENDS):
            size = len(last.lane)
            self._by_lane = {lane: each for lane, each in self._by_lane.items() if lane[:size] != last.lane}
        elif len(parts) == len(last.texts) == 1 and not isinstance(last.texts[0][0], Unpaced):
            self._learn(item, self._splitter.delta(item, last.texts[0][0], frame), last)
        elif (
            last.lane
            and len(self._by_lane) < 2
            and next(iter(self._by_lane), ())[: len(last.lane)] != last.lane
        ):
            self._by_lane[last.lane] = []  # another speaker has begun, whose deltas may look the same

    def _learn(self, item: Any, delta: Delta, passing: Passing | None) -> None:
        format, run = self._splitter.format, delta.template.run
        precedents, path = self._by_lane.setdefault(run.lane, []), run.text.path
        if len(self._by_lane) > _MOST_LANES:
            del self._by_lane[next(iter(self._by_lane))]
        if not self._is_typical(item, delta):
            return
        paths = [
            (*path[:depth], name) for depth in range(len(path)) for name in fields(get(item, *path[:depth]))
        ]
        varying = [each for each in paths if format.varies(each) and path[: len(each)] != each]
        varying += [each for each, value in run.unknown.items() if value is ANY_NUMBER]
        varying += [bookmark.path] if (bookmark := format.bookmark(item)) else []
        precedents[:] = [Precedent(item, delta, varying, passing), *precedents[: _MOST_PRECEDENTS - 1]]
        precedents.sort(key=lambda each: -len(each.last))  # a shape with some metadata blank is the rare one

    def _is_typical(self, item: Any, delta: Delta) -> bool:
        """Not if other values of its metadata might be text, be envelope or mean something."""
        places, format, joins = self._splitter.places(item), self._splitter.format, delta.template.joins
        return bool(delta.text) and all(
            (type(value) in (str, int, float) or path in joins or path[-1] in joins)
            and path[-1] not in format.copies | format.closing
            and not any(place.path[: len(path)] == path for place in places)
            for path, value in (delta.first | delta.last).items()
        )


class Precedent:
    def __init__(self, item: Any, delta: Delta, varying: list[Path], passing: Passing | None) -> None:
        """With `passing`, the text is of a kind that is not smoothed, so its items pass as that one did."""
        self._template = template = delta.template
        self._text = _getters(item, template.run.text.path)
        self._first, self.last, self._copies, self._varying = (
            {path: _getters(item, path) for path in paths}
            for paths in (delta.first, delta.last, template.copies, varying)
        )
        self._passing = passing and (passing.role, passing.lane, passing.meanings, passing.is_from_sdk)
        paths = [template.run.text.path, *self._first, *self.last, *self._copies, *varying]
        self._pattern = _pattern(item, (), {path: Hole(type(get(item, *path))) for path in paths})

    def apply(self, item: Any, frame: Any) -> Part | None:
        template = self._template
        _, place, item_type, its_frame, _ = template.run
        try:
            if not (type(item) is item_type and frame == its_frame and self._pattern == item):
                return None
            text: Any = item
            for getter in self._text:
                text = getter(text)
            if not text or (self._copies and set(_values(item, self._copies).values()) != {text}):
                return None
            if self._passing:
                role, lane, meanings, is_from_sdk = self._passing
                return Passing(item, frame, role, lane, meanings, [(place, text)], is_from_sdk=is_from_sdk)
            first = _values(item, self._first) if self._first else _NONE
            last = _values(item, self.last) if self.last else _NONE
            for metadata in (first, last):
                for path in metadata:
                    if not metadata[path]:
                        return None  # a blank value is no metadata
        except Exception:  # as numpy's arrays raise
            return None
        if self._varying:
            shared = template.levels, template.run, template.joins, template.latest_wins, template.copies
            template = Template(*shared, _values(item, self._varying))
        return Delta(text, template, first, last)


def _getters(item: Any, path: Path) -> list[Callable[[Any], Any]]:
    """What `get` would do on each step of the path, in items of this shape."""
    is_indexed = (isinstance(get(item, *path[:depth]), dict | list | tuple) for depth in range(len(path)))
    return [
        itemgetter(step) if each else attrgetter(str(step))
        for step, each in zip(path, is_indexed, strict=True)
    ]


def _values(item: Any, holes: dict[Path, list[Callable[[Any], Any]]]) -> Values:
    values = {}
    for path in holes:
        value = item
        for getter in holes[path]:
            value = getter(value)
        values[path] = value if type(value) is str else copied(value)  # the source may change it later
    return values


class Hole:
    """Equal to any value of one type."""

    __slots__ = ("_type",)

    def __init__(self, its_type: type) -> None:
        self._type = its_type

    def __eq__(self, other: object) -> bool:
        return type(other) is self._type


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
