"""The fast path. It gives what `take_apart` would, and nothing else in wordpace knows how.

Nearly every delta is like the one before it, apart from its text and a few values such as a sequence
number. So each delta that was taken apart the slow way leaves a `Precedent`. For an item that matches
one, the template is used again and the differing values are read straight from the match.

`read` still asks the dialect's hooks, and goes by a precedent only if they answer as they did then.
`guess` skips them. That is sound for a dialect that `_is_predictable`: its answers do not depend on the
text, on `_varying` fields, or on metadata that is a plain string or number or of which the latest wins.
They depend on its own state only where `incoming` has since rewritten an item, which cancels all guesses.
"""

from collections import OrderedDict
from collections.abc import Sequence
from functools import partial
from typing import Any

from wordpace.dialects.base import Dialect, LaneName, Role, Text, lane_of
from wordpace.dialects.deltas import Delta, Passing, take_apart
from wordpace.dialects.fields import Path, fields, get, is_blank
from wordpace.dialects.joins import latest
from wordpace.dialects.patterns import Hole, pattern_of
from wordpace.dialects.templates import Metadata, Template

_MOST_PRECEDENTS = 3  # deltas come in a few shapes, as when OpenAI's padding happens to be empty
_MOST_LANES = 2048
_NO_METADATA: Metadata = {}


class Shortcut:
    def __init__(self) -> None:
        self._by_lane: OrderedDict[LaneName, list[Precedent]] = OrderedDict()
        self._latest: Sequence[Precedent] = ()  # those of the lane that spoke last
        self._predictable: Dialect | None = None  # the stream's dialect, while its hooks may be skipped
        self._rewrites = 0  # how many items `incoming` has rewritten

    def guess(self, item: Any) -> Delta | None:
        if not (dialect := self._predictable):
            return None
        if len(self._by_lane) > 1:
            self._latest = self._by_lane.get(lane_of(dialect, item), ())
        for precedent in self._latest:
            if precedent.trusted_at == self._rewrites and (delta := precedent.apply(item)):
                if dialect._listens:
                    dialect.incoming(item)
                return delta
        return None

    def read(self, dialect: Dialect, item: Any) -> list[Delta | Passing]:
        """The parts of an item that the dialect has claimed."""
        items = list(dialect.incoming(item))
        self._predictable = dialect if dialect._is_predictable else None
        parts = [part for each in items for part in self._parts(dialect, each)]
        if len(items) != 1 or items[0] is not item:
            self._rewrites += 1
        return parts

    def _parts(self, dialect: Dialect, item: Any) -> list[Delta | Passing]:
        places, lane = list(dialect.texts(item)), lane_of(dialect, item)
        for precedent in self._by_lane.get(lane, ()):
            is_current = precedent.places == places and precedent.blanks == dialect.blanks
            if is_current and (delta := precedent.apply(item)) and _is_once(dialect, delta):
                precedent.trust(self._rewrites)
                return [delta]
        parts = take_apart(dialect, item, places)
        if len(parts) == 1 and isinstance(parts[0], Delta):
            self._learn(dialect, item, places, parts[0])
        elif lane and isinstance(parts[-1], Passing) and parts[-1].role is Role.BARRIER:
            self._by_lane.pop(lane, None)  # it may have ended
        return parts

    def _learn(self, dialect: Dialect, item: Any, places: Sequence[Text], delta: Delta) -> None:
        may_hide_text = any(text.path[: len(at)] == at for text in places for at in delta.first | delta.last)
        if not delta.text or may_hide_text:
            return
        earlier = self._by_lane.get(lane := delta.template.run.lane, [])[: _MOST_PRECEDENTS - 1]
        precedents = [Precedent(dialect, item, places, delta), *earlier]
        precedents[0].trust(self._rewrites)
        dialect._learn_from(item, delta)
        # A shape with some of its metadata blank is the rare one.
        self._latest = self._by_lane[lane] = sorted(precedents, key=lambda each: -each.metadata_count)
        if len(self._by_lane) > _MOST_LANES:
            self._by_lane.popitem(last=False)


class Precedent:
    def __init__(self, dialect: Dialect, item: Any, places: Sequence[Text], delta: Delta) -> None:
        path, identity = delta.template.run.text.path, delta.template.run.identity

        def holes(values: Metadata) -> dict[Path, Hole]:
            return {at: Hole(type(value), only=identity.get(at)) for at, value in values.items()}

        self.places, self.blanks = places, dict(dialect.blanks)
        self._kind, self._template = type(item), delta.template
        self._text = Hole(type(delta.text))
        self._first, self._last = holes(delta.first), holes(delta.last)
        varying = _varying_in(dialect, item, path)
        self._varying = holes(varying)
        self._strings = varying if all(type(value) is str for value in varying.values()) else None
        self.metadata_count = len(self._first) + len(self._last)
        self._has_only_text = not (self._first or self._last or self._varying)
        self._pattern = pattern_of(item, {path: self._text} | self._first | self._last | self._varying)
        self._is_plain = all(
            hole.kind in (str, int, float) or dialect.joins.get(str(at[-1])) is latest
            for at, hole in (self._first | self._last).items()
        )
        self.trusted_at: int | None = None

    def trust(self, rewrites: int) -> None:
        """Let `guess` go by this until the next rewrite."""
        self.trusted_at = rewrites if self._is_plain else None

    def apply(self, item: Any) -> Delta | None:
        try:
            if item.__class__ is not self._kind or not self._pattern == item or not self._text.value:  # noqa: SIM201
                return None
        except Exception:
            return None
        template = self._template
        if self._has_only_text:
            return Delta(self._text.value, template, _NO_METADATA, _NO_METADATA)
        last = {}
        for at, hole in self._last.items():
            if is_blank(value := hole.value):
                return None  # a blank value is no metadata
            last[at] = value
        if self._varying and (varying := _found(self._varying)) != self._strings:
            write = partial(template.write_with, metadata=varying)
            template = Template(write, template.run, template.joins, template.latest_wins)
        return Delta(self._text.value, template, _found(self._first) if self._first else _NO_METADATA, last)


def _found(holes: dict[Path, Hole]) -> Metadata:
    return {path: hole.value for path, hole in holes.items()}


def _varying_in(dialect: Dialect, item: Any, path: Path) -> Metadata:
    return {
        (*path[:depth], name): value
        for depth in range(len(path) if dialect._varying else 0)
        for name, value in fields(get(item, *path[:depth])).items()
        if name in dialect._varying and name != path[depth] and value is not None
    }


def _is_once(dialect: Dialect, delta: Delta) -> bool:
    """Whether the dialect still takes these values for metadata."""
    return not any(dialect.repeats(str(at[-1]), value) for at, value in (delta.first | delta.last).items())
