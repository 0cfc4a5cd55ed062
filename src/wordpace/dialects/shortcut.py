"""The one fast path. `Shortcut.split` gives what `Splitter.split` does, and may be replaced by it.

Nearly every delta is like the one before it, apart from its text and a few values such as a sequence
number. So each delta that was split the plain way leaves a precedent: its template, and a pattern of its
item with a hole for each value that may differ (`patterns.py`). An item that fits the pattern gets the
same template, and only the values in the holes are read.

That is sound because the format is pure: what it says about an item does not depend on those values.
Whenever there is a doubt, the item is split the plain way.
"""

from collections.abc import Callable, Set
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from wordpace.dialects.base import Role
from wordpace.dialects.fields import Path, copy_containers, fields, get, starts_with
from wordpace.dialects.meanings import ENDS, Meaning
from wordpace.dialects.outputs import LaneName, Passing, Values
from wordpace.dialects.parts import Delta, Part
from wordpace.dialects.patterns import pattern_of
from wordpace.dialects.places import FoundText, Unpaced
from wordpace.dialects.split import Splitter
from wordpace.dialects.template import ANY_NUMBER

_MOST_PRECEDENTS = 3  # deltas come in a few shapes, as when OpenAI's padding happens to be empty
_MOST_LANES = 2048
_NO_VALUES: Values = {}

Getters = list[Callable[[Any], Any]]
"""One function for each key of a path. Called in turn, they lead from an item to a value."""


class Shortcut:
    """Keeps the precedents of one stream's items in one format, by lane."""

    def __init__(self, splitter: Splitter) -> None:
        self._splitter = splitter
        self._by_lane: dict[LaneName, list[Precedent]] = {}
        self._of_only_lane: list[Precedent] = []  # empty unless there is just one lane

    def match(self, item: Any, frame: Any, lane: LaneName | None = None) -> list[Part] | None:
        """Return the item's one part if it has a precedent, or else None.

        Without `lane`, the item may be in any format, and is matched only while the stream has one lane.
        """
        precedents = self._of_only_lane if lane is None else self._by_lane.get(lane, ())
        for precedent in precedents:
            part = precedent.apply(item, frame)
            if part is None:
                continue
            if type(part) is Delta:
                self._splitter.latest_unknown = part.template.run.unknown
            return [part]
        return None

    def split(self, item: Any, frame: Any) -> list[Part]:
        """Return the item's parts. If it has no precedent, split it the plain way and learn from it."""
        lane = None
        if len(self._by_lane) > 1 or self._splitter.format.needs_every_note():
            lane = self._splitter.lane(item)
        parts = self.match(item, frame, lane)
        if parts:
            return parts

        parts = self._splitter.split(item, frame)
        self._note(item, frame, parts)
        if len(self._by_lane) == 1:
            [self._of_only_lane] = self._by_lane.values()
        else:
            self._of_only_lane = []
        return parts

    def _note(self, item: Any, frame: Any, parts: list[Part]) -> None:
        """Learn from a lone text, smoothed or not, and forget the lanes whose response has ended."""
        last = parts[-1]
        if isinstance(last, Delta):
            if len(parts) == 1:
                self._learn(item, last, None)
            return
        if not last.meanings.isdisjoint(ENDS):
            self._forget(last.lane)
            return
        if len(parts) == 1 and len(last.texts) == 1:
            place = last.texts[0].place
            if not isinstance(place, Unpaced):
                self._learn(item, self._splitter.delta(item, place, frame), last)
                return
        if self._is_new_speaker(last.lane):
            self._by_lane[last.lane] = []  # its deltas may look the same, so lanes must now be told apart

    def _forget(self, ended: LaneName) -> None:
        """Drop the precedents of a lane, and of the lanes within it."""
        self._by_lane = {lane: each for lane, each in self._by_lane.items() if not starts_with(lane, ended)}

    def _is_new_speaker(self, lane: LaneName) -> bool:
        """Return whether this lane is another speaker's, while one lane at most is known."""
        if not lane or len(self._by_lane) > 1:
            return False
        return not any(starts_with(known, lane) for known in self._by_lane)

    def _learn(self, item: Any, delta: Delta, passing: Passing | None) -> None:
        """Make the item a precedent for its lane, if it is typical."""
        precedents = self._by_lane.setdefault(delta.template.run.lane, [])
        if len(self._by_lane) > _MOST_LANES:
            oldest_lane = next(iter(self._by_lane))
            del self._by_lane[oldest_lane]
        if not self._is_typical(item, delta):
            return
        precedents.insert(0, Precedent(item, delta, self._varying_paths(item, delta), passing))
        del precedents[_MOST_PRECEDENTS:]
        # A shape with some of its metadata blank is the rare one, so it is tried last.
        precedents.sort(key=Precedent.count_last_metadata, reverse=True)

    def _varying_paths(self, item: Any, delta: Delta) -> list[Path]:
        """Return where the item has values that are on every piece, and that differ from delta to delta."""
        format = self._splitter.format
        run = delta.template.run
        text_path = run.text.path
        varying: list[Path] = []
        for depth in range(len(text_path)):
            parent_path = text_path[:depth]
            for name in fields(get(item, *parent_path)):
                path = (*parent_path, name)
                if format.varies(path) and not starts_with(text_path, path):
                    varying.append(path)
        varying += [path for path, value in run.unknown.items() if value is ANY_NUMBER]
        bookmark = format.bookmark(item)
        if bookmark:
            varying.append(bookmark.path)
        return varying

    def _is_typical(self, item: Any, delta: Delta) -> bool:
        """Return whether the item would be split in the same way if its metadata had other values."""
        places = self._splitter.places(item)
        format = self._splitter.format
        joins = delta.template.joins
        if not delta.text:
            return False
        for path, value in (delta.first | delta.last).items():
            name = path[-1]
            is_simple = type(value) in (str, int, float) or path in joins or name in joins
            if not is_simple:
                return False  # another value might be envelope, or mean something
            if name in format.copies or name in format.closing:
                return False
            if any(starts_with(place.path, path) for place in places):
                return False  # another value might have text in it
        return True


class _HowItPassed(NamedTuple):
    """What the splitter said of an item whose text is not smoothed."""

    role: Role
    lane: LaneName
    meanings: Set[Meaning]
    is_from_sdk: bool


class Precedent:
    """An item that was split the plain way, kept so that items like it can be split at once."""

    def __init__(self, item: Any, delta: Delta, varying: list[Path], passing: Passing | None) -> None:
        """With `passing`, the text is of a kind that is not smoothed, so its items pass as that one did."""
        template = delta.template
        text_path = template.run.text.path
        self._template = template
        self._item_type = template.run.item_type
        self._frame = template.run.frame
        self._text = _getters(item, text_path)
        self._first = {path: _getters(item, path) for path in delta.first}
        self._last = {path: _getters(item, path) for path in delta.last}
        self._copies = {path: _getters(item, path) for path in template.copies}
        self._varying = {path: _getters(item, path) for path in varying}
        self._pattern = pattern_of(
            item, holes=[text_path, *delta.first, *delta.last, *template.copies, *varying]
        )
        self._passes_as: _HowItPassed | None = None
        if passing:
            self._passes_as = _HowItPassed(passing.role, passing.lane, passing.meanings, passing.is_from_sdk)

    def count_last_metadata(self) -> int:
        return len(self._last)

    def apply(self, item: Any, frame: Any) -> Part | None:
        """Return the item's part if the item is like this precedent, or else None."""
        try:
            is_alike = type(item) is self._item_type and frame == self._frame and self._pattern == item
            if not is_alike:
                return None
            text: Any = item
            for getter in self._text:
                text = getter(text)
            if not text:
                return None
            if self._copies and set(_read(item, self._copies).values()) != {text}:
                return None
            if self._passes_as:
                return self._passing(item, frame, text, self._passes_as)
            first = _NO_VALUES
            if self._first:
                first = _read(item, self._first)
                if not all(first.values()):
                    return None  # a blank value is no metadata
            last = _NO_VALUES
            if self._last:
                last = _read(item, self._last)
                if not all(last.values()):
                    return None
        except Exception:  # as numpy's arrays raise
            return None
        template = self._template
        if self._varying:
            template = template.with_varying(_read(item, self._varying))
        return Delta(text, template, first, last)

    def _passing(self, item: Any, frame: Any, text: str, how: _HowItPassed) -> Passing:
        texts = [FoundText(self._template.run.text, text)]
        return Passing(item, frame, how.role, how.lane, how.meanings, texts, is_from_sdk=how.is_from_sdk)


def _getters(item: Any, path: Path) -> Getters:
    """Return functions that do what `get` would for each key of the path, in items of this shape."""
    getters: Getters = []
    node = item
    for key in path:
        if isinstance(node, dict | list | tuple):
            getters.append(itemgetter(key))
        else:
            getters.append(attrgetter(str(key)))
        node = get(node, key)
    return getters


def _read(item: Any, getters_by_path: dict[Path, Getters]) -> Values:
    """Return the item's values at these paths. They are copies, since the source may change them later."""
    values = {}
    for path, getters in getters_by_path.items():
        value = item
        for getter in getters:
            value = getter(value)
        if type(value) is not str:
            value = copy_containers(value)
        values[path] = value
    return values
