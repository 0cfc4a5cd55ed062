"""Taking an item apart, and the rule for the fields beside its text.

A field that the format calls envelope is on every piece, and so is a blank one. A field that it calls
metadata appears once, with the delta's last character or, if it is opening, its first. Any other field is
a label, since it may say whose text this is, or of what kind: it is on every piece, and deltas whose
labels differ never share one. It may as well be something that must not be repeated, so a delta with
labels is not cut until the next one says the same. Only an identifier, such as `tenant_id`, is trusted at
once. And a label that proves to be a counter, or a list that is new each time, becomes metadata.

`core/lane.py` waits for that next delta, and `habits.py` notices the counters and lists.
"""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from enum import Enum, auto
from typing import Any

from wordpace.dialects.base import Role, Text
from wordpace.dialects.fields import (
    Path,
    Slot,
    Step,
    are_equal,
    copied,
    fields,
    get,
    is_blank,
    is_identifier,
    put,
    without,
)
from wordpace.dialects.format import Format, Memory, ToolInput, Unpaced, Whole
from wordpace.dialects.habits import Habits
from wordpace.dialects.parts import Delta, LaneName, Part, Passing, Run, Template, Values, levels_of

_OF_A_CALL = ("index", "type")  # what every piece of a tool call repeats
_DEEPEST = 16  # a dict may hold itself


class Kind(Enum):
    ENVELOPE = auto()
    FIRST = auto()
    LAST = auto()
    COPY = auto()
    IDENTIFIER = auto()
    LABEL = auto()


def texts_in(format: Format, item: Any, places: Sequence[Text]) -> dict[Path, tuple[Text, str]]:
    """The places that have a string, each with it. A mere copy of an earlier one is left out."""
    found: dict[Path, tuple[Text, str]] = {}
    for place in places:
        if isinstance(value := get(item, *place.path), str):
            is_copy = place.path[-1:] and place.path[-1] in format.copies
            if not (is_copy and value and any(_is_copy_of(place, value, *each) for each in found.values())):
                found[place.path] = place, value
    return found


def _is_copy_of(place: Text, value: str, earlier: Text, text: str) -> bool:
    return value == text and earlier.path[: len(place.path) - 1] == place.path[:-1]


class Splitter:
    """For one stream's items in one format."""

    def __init__(self, format: Format, memory: Memory, *, is_wary: bool = True) -> None:
        """Unless `is_wary`, no text passes whole for the sake of an unknown field: a filter must see it."""
        self.format, self.habits, self._is_wary = format, Habits(), is_wary
        self.has_found_text = False
        self._memory, self._kinds = memory, memory.kinds

    def places(self, item: Any) -> list[Text]:
        is_wanted = "tool-input" in self._kinds
        return [place for place in self.format.texts(item) if is_wanted or not isinstance(place, ToolInput)]

    def lane(self, item: Any) -> LaneName:
        lane = self._memory.lane(item)
        name = () if lane is None else lane if isinstance(lane, tuple) else (lane,)
        try:
            hash(name)
        except TypeError:  # a server may send anything as an id
            return tuple(map(repr, name))
        return name

    def split(self, item: Any, frame: Any) -> list[Part]:
        """The item's parts, in order."""
        strings = texts_in(self.format, item, self.places(item)).values()
        self.has_found_text = self.has_found_text or any(value for _, value in strings)
        texts = [text for text, value in strings if value or self.format.absorbs_empty]
        if any(map(self._is_paced, texts)):
            parts = list(self._parts(item, texts, frame))
            is_in_doubt = any(self._is_in_doubt(part, is_alone=len(parts) == 1) for part in parts)
            return [self._passing(item, frame, strings)] if is_in_doubt and self._is_wary else parts
        passing = self._passing(item, frame, strings)
        empty = [] if texts else [text for text, _ in strings if self._is_paced(text)]
        if (
            passing.role is Role.BARRIER
            and empty
            and all(map(_says_nothing, self._parts(item, empty, frame)))
        ):
            passing.role = Role.BYSTANDER
        return [passing]

    def _passing(self, item: Any, frame: Any, strings: Iterable[tuple[Text, str]]) -> Passing:
        size = sum(len(value) for text, value in strings if not isinstance(text, Whole | ToolInput))
        return Passing(item, frame, role=self._memory.role(item), lane=self.lane(item), size=size)

    def _is_paced(self, text: Text) -> bool:
        if isinstance(text, ToolInput | Unpaced):
            return isinstance(text, ToolInput)
        return ("reasoning" if text.reasoning else "text") in self._kinds

    def _is_in_doubt(self, part: Part, *, is_alone: bool) -> bool:
        """Whether an unknown field would be lost with an empty delta, or repeated in its item's parts."""
        if isinstance(part, Passing):
            return False
        labels = part.template.run.labels
        if is_alone:
            return bool(labels) and not part.text
        is_new = bool(labels) and not are_equal(labels, self.habits.latest)
        return is_new or any(path in self.habits.joins for path in part.last)

    def _parts(self, item: Any, texts: Sequence[Text], frame: Any) -> Iterator[Part]:
        for part, text in self._separate(item, texts):
            if text is None or not self._is_paced(text):
                yield self._passing(part, frame, [(text, get(part, *text.path))] if text else [])
                continue
            delta = self._delta(part, text, frame)
            if any(path[-1] in self.format.closing for path in delta.last):
                ending, delta.last = delta.template.write("", delta.last).item, {}
                role = Role.URGENT if self._memory.role(ending) is Role.URGENT else Role.BARRIER
                yield delta
                yield Passing(ending, frame, role=role, lane=delta.template.run.lane)
            else:
                yield delta

    def _separate(self, node: Any, texts: Sequence[Text]) -> list[tuple[Any, Text | None]]:
        """Copies of `node` that have one text at most, each with the way to that text.

        So, where `id` is envelope and `role` is opening,

            {"id": 1, "role": "bot", "usage": 9, "parts": [{"text": "a"}, {"image": "x"}, {"text": "b"}]}

        becomes

            {"id": 1, "role": "bot", "parts": [{"text": "a"}]}    with its text at parts, 0, text
            {"id": 1, "parts": [{"image": "x"}]}                  with none
            {"id": 1, "usage": 9, "parts": [{"text": "b"}]}       with its text at parts, 0, text
        """
        if not texts or not texts[0].path:
            return [(node, texts[0] if texts else None)]
        below: dict[Step, list[Text]] = {}
        for text in texts:
            below.setdefault(text.path[0], []).append(text._replace(path=text.path[1:]))
        if isinstance(node, list) and not isinstance(texts[0].path[0], Slot):
            return [
                ([part], _under(0, found))
                for index, element in enumerate(node)
                for part, found in self._separate(element, below.get(index, ()))
            ]
        parts = [(step, *each) for step in below for each in self._separate(get(node, step), below[step])]
        if len(parts) == 1:
            return [(node, _under(parts[0][0], parts[0][2]))]
        strings = [found and get(part, *found.path) for _, part, found in parts]
        copies = []
        for index, (step, part, found) in enumerate(parts):
            copy = put(node, (step,), part)
            for name, value in fields(node).items():
                kind = self._kind_of((name,), value, strings)
                homes = {Kind.FIRST: 0, Kind.LAST: len(parts) - 1}
                home = strings.index(value) if kind is Kind.COPY else homes.get(kind, index)
                if name != step and (name in below or index != home):
                    copy = self._cleared(copy, name)
            copies.append((copy, _under(step, found)))
        return copies

    def _delta(self, item: Any, place: Text, frame: Any) -> Delta:
        """Sort the fields on the way to the item's one text, and take out the metadata."""
        text, bare = get(item, *place.path), item
        found: dict[Kind, Values] = {kind: {} for kind in Kind}
        for kind, path, value in self._sorted_fields(item, place.path, text):
            found[kind][path] = value
        if self.format.has_loose_shape:
            self.habits.note_blanks(found[Kind.ENVELOPE])
        for path in found[Kind.FIRST] | found[Kind.LAST]:
            bare = put(bare, path[:-1], self._cleared(get(bare, *path[:-1]), path[-1]))
        # Metadata moves between the deltas of a run, so they must all have one shape.
        run = Run(
            self.lane(item), place, type(item), frame, found[Kind.IDENTIFIER], copied(found[Kind.LABEL])
        )
        joins: dict[Any, Any] = {**self.format.joins, **self.habits.joins}
        template = Template(
            levels_of(bare, place.path), run, joins, self.format.has_loose_shape, list(found[Kind.COPY]), {}
        )
        return Delta(text, template, copied(found[Kind.FIRST]), copied(found[Kind.LAST]))

    def _sorted_fields(self, item: Any, path: Path, text: str) -> Iterator[tuple[Kind, Path, Any]]:
        bookmark = self.format.bookmark(item)
        for depth, step in enumerate(path):
            for name, value in fields(get(item, *path[:depth])).items():
                if name == step:
                    continue
                at = (*path[:depth], name)
                if self.format.calls in path[:depth]:
                    yield Kind.FIRST if value and name not in _OF_A_CALL else Kind.ENVELOPE, at, value
                elif (kind := self._kind_of(at, value, [text])) is not Kind.LABEL:
                    yield kind, at, value
                else:
                    for leaf, inner in _leaves(at, value):
                        if not (bookmark and leaf == bookmark.path):
                            yield self._kind_of_unknown(leaf), leaf, inner

    def _kind_of(self, path: Path, value: Any, texts: Sequence[object]) -> Kind:
        format, name = self.format, str(path[-1])
        is_empty = value is None if name in format.opening else is_blank(value)
        if is_empty or name in format.varying or format.repeats(name, value):
            return Kind.ENVELOPE
        if name in format.copies:
            return Kind.COPY if isinstance(value, str) and value in texts else Kind.LAST
        if name in format.opening:
            return Kind.FIRST
        return Kind.LAST if format.is_metadata(path) else Kind.LABEL

    def _kind_of_unknown(self, path: Path) -> Kind:
        if is_identifier(path[-1]):
            return Kind.IDENTIFIER
        return Kind.LAST if path in self.habits.joins else Kind.LABEL

    def _cleared(self, node: Any, name: Any) -> Any:
        """A copy of the node without one field of metadata."""
        blanks = {**self.habits.blanks, **self.format.blanks}
        return put(node, (name,), deepcopy(blanks[name])) if name in blanks else without(node, name)


def _leaves(path: Path, value: Any) -> Iterator[tuple[Path, Any]]:
    """Each value in an unknown dict is a field of its own. Blank ones say nothing."""
    if type(value) is dict and len(path) < _DEEPEST:
        for name, inner in value.items():
            yield from _leaves((*path, name), inner)
    elif not is_blank(value):
        yield path, value


def _under(step: Step, text: Text | None) -> Text | None:
    return text and text._replace(path=(step, *text.path))


def _says_nothing(part: Part) -> bool:
    """Of an empty delta. One that opens a tool call does say something."""
    if isinstance(part, Passing) or part.last or part.template.run.labels:
        return False
    return not (part.first and isinstance(part.template.run.text, ToolInput))
