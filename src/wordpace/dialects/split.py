"""Taking an item apart, and the rule for the fields beside its text.

A field that the format calls envelope is on every piece, and so is a blank one. A field that it calls
metadata appears once, with the delta's last character or, if it is opening, its first.

Any other field is unknown, and is on every piece of its delta. It may say whose text this is, so deltas
that differ in it never share a piece. Numbers are the exception, unless named like an id: they may differ,
and a piece has the latest. The field may also be a one-off, so a delta for which it `has_news` is not cut.
"""

from collections.abc import Iterable, Iterator, Sequence, Set
from copy import deepcopy
from enum import Enum, auto
from numbers import Number
from typing import Any

from wordpace.dialects.base import Role, Text
from wordpace.dialects.fields import (
    Path,
    Slot,
    Step,
    concatenated,
    copied,
    fields,
    get,
    is_blank,
    is_identifier,
    is_record,
    latest,
    put,
    without,
)
from wordpace.dialects.format import ENDS, Format, Meaning, ToolInput, Unpaced, Whole
from wordpace.dialects.parts import RECEIPTS, Delta, LaneName, Part, Passing
from wordpace.dialects.template import ANY_NUMBER, Run, Template, Values, has_news, levels_of

_OF_A_CALL = ("index", "type")  # what every piece of a tool call repeats
_ROLES = {  # the first that an item means decides, and without one it is a barrier
    Meaning.FAILURE: Role.URGENT,
    Meaning.ABORT: Role.URGENT,
    Meaning.KEEP_ALIVE: Role.BYSTANDER,
    Meaning.PROGRESS: Role.PROGRESS,
}


class Field(Enum):
    ENVELOPE = auto()
    FIRST = auto()
    LAST = auto()
    COPY = auto()
    UNKNOWN = auto()


def role_for(meanings: Set[Meaning]) -> Role:
    return next((role for meaning, role in _ROLES.items() if meaning in meanings), Role.BARRIER)


def note_ending(passing: Passing, format: Format) -> None:
    """Say on an item how it ends an answer, if it does."""
    meanings = passing.meanings
    if not meanings.isdisjoint(ENDS):
        passing.finish_reason = format.finish_reason(passing.item)
        passing.ending = format.ending_of(passing.item) or format.ending_without_reason(passing.item)
    if Meaning.ABORT in meanings:
        passing.ending = "stopped"
    elif Meaning.FAILURE in meanings:
        passing.ending = "failed"


def texts_in(format: Format, item: Any, places: Iterable[Text]) -> list[tuple[Text, str]]:
    """The places that have a string, each with it. A mere copy of an earlier one is left out."""
    found: dict[Path, tuple[Text, str]] = {}
    for place in places:
        if isinstance(value := get(item, *place.path), str):
            is_copy = place.path[-1:] and place.path[-1] in format.copies
            if not (is_copy and value and any(_is_copy_of(place, value, *each) for each in found.values())):
                found[place.path] = place, value
    return list(found.values())


def _is_copy_of(place: Text, value: str, earlier: Text, text: str) -> bool:
    return value == text and earlier.path[: len(place.path) - 1] == place.path[:-1]


class Splitter:
    """For one stream's items in one format."""

    def __init__(self, format: Format) -> None:
        self.format = format
        self.has_found_text = False
        self.latest_unknown: Values = {}
        """The unknown fields of the last delta."""

    def places(self, item: Any) -> list[Text]:
        is_wanted = "tool-input" in self.format.kinds
        return [place for place in self.format.texts(item) if is_wanted or not isinstance(place, ToolInput)]

    def lane(self, item: Any) -> LaneName:
        lane = self.format.lane(item)
        name = () if lane is None else lane if isinstance(lane, tuple) else (lane,)
        try:
            hash(name)
        except TypeError:  # a server may send anything as an id
            return tuple(map(repr, name))
        return name

    def split(self, item: Any, frame: Any) -> list[Part]:
        """The item's parts, in order."""
        strings = texts_in(self.format, item, self.places(item))
        self.has_found_text = self.has_found_text or any(value for _, value in strings)
        texts = [text for text, value in strings if value or self.format.absorbs_empty]
        if any(map(self._is_paced, texts)):
            parts = list(self._parts(item, texts, frame))
            return [self._passing(item, frame, strings)] if self._must_stay_whole(parts) else parts
        passing = self._passing(item, frame, strings)
        empty = [] if texts else [text for text, _ in strings if self._is_paced(text)]
        if empty and not passing.meanings:
            passing.meanings = _meanings_of_empty(list(self._parts(item, empty, frame)))
            passing.role = role_for(passing.meanings)
        return [passing]

    def _passing(self, item: Any, frame: Any, strings: Iterable[tuple[Text, str]]) -> Passing:
        meanings = self.format.meanings_of(item)
        is_from_sdk = not self.format.reuses_objects and is_record(item)
        texts = [(place, text) for place, text in strings if text and not isinstance(place, ToolInput)]
        passing = Passing(
            item, frame, role_for(meanings), self.lane(item), meanings, texts, is_from_sdk=is_from_sdk
        )
        note_ending(passing, self.format)
        if not texts:
            passing.choices = [self._passing(each, frame, []) for each in self.format.each_choice(item)]
        if any(choice.ending == "failed" for choice in passing.choices):
            passing.role = Role.URGENT
        return passing

    def _is_paced(self, text: Text) -> bool:
        """Whether it becomes a delta. Filters see a transcript too, and then pass it on at once."""
        if isinstance(text, ToolInput | Unpaced):
            return isinstance(text, ToolInput) or (self.format.is_filtered and not isinstance(text, Whole))
        return ("reasoning" if text.reasoning else "text") in self.format.kinds

    def _must_stay_whole(self, parts: list[Part]) -> bool:
        """Whether an unknown field would be lost with an empty delta, or repeated in the item's parts."""
        is_at_risk, before = False, self.latest_unknown
        for part in parts:
            if isinstance(part, Delta):
                self.latest_unknown = unknown = part.template.run.unknown
                is_at_risk |= has_news(unknown, before) if len(parts) > 1 else bool(unknown and not part.text)
        return is_at_risk and not self.format.is_filtered  # a filter must see all text

    def _parts(self, item: Any, texts: Sequence[Text], frame: Any) -> Iterator[Part]:
        for part, text in self._separate(item, texts):
            if text is None or not self._is_paced(text):
                yield self._passing(part, frame, [(text, get(part, *text.path))] if text else [])
                continue
            yield (delta := self.delta(part, text, frame))
            if self._is_closing(delta, part):
                ending = self._passing(delta.template.write("", delta.last), frame, [])
                ending.role = Role.URGENT if ending.role is Role.URGENT else Role.BARRIER
                ending.lane, delta.last = delta.template.run.lane, {}
                yield ending

    def _is_closing(self, delta: Delta, item: Any) -> bool:
        """Return whether the delta's metadata ends its text, and so must follow in an item of its own."""
        if any(path[-1] in self.format.closing for path in delta.last):
            return True
        return bool(delta.last) and self.format.has_endings() and self.format.reason_in(item) is not None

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
                field = self._field((name,), value, strings)
                homes = {Field.FIRST: 0, Field.LAST: len(parts) - 1}
                home = strings.index(value) if field is Field.COPY else homes.get(field, index)
                if name != step and (name in below or index != home):
                    copy = self._cleared(copy, name)
            copies.append((copy, _under(step, found)))
        return copies

    def delta(self, item: Any, place: Text, frame: Any) -> Delta:
        """Sort the fields on the way to the item's one text, and take out the metadata."""
        text, bare = get(item, *place.path), item
        found: dict[Field, Values] = {field: {} for field in Field}
        for field, path, value in self._sorted_fields(item, place.path, text):
            found[field][path] = value
        for path in found[Field.FIRST] | found[Field.LAST]:
            bare = put(bare, path[:-1], self._cleared(get(bare, *path[:-1]), path[-1]))
        # A number stays in the template, and is metadata too, so that a later one takes its place.
        numbers = {
            path: value
            for path, value in found[Field.UNKNOWN].items()
            if isinstance(value, Number) and not isinstance(value, bool) and not is_identifier(path[-1])
        }
        unknown = copied(found[Field.UNKNOWN]) | dict.fromkeys(numbers, ANY_NUMBER)
        # Metadata moves between the deltas of a run, so they must all have one shape.
        run = Run(self.lane(item), place, type(item), frame, unknown)
        joins: dict[Any, Any] = {
            **self.format.joins,
            **dict.fromkeys(numbers, latest),
            RECEIPTS: concatenated,
        }
        levels = levels_of(bare, place.path)
        template = Template(levels, run, joins, self.format.latest_wins, list(found[Field.COPY]), {})
        return Delta(text, template, copied(found[Field.FIRST]) | numbers, copied(found[Field.LAST]))

    def _sorted_fields(self, item: Any, path: Path, text: str) -> Iterator[tuple[Field, Path, Any]]:
        bookmark = found.path if (found := self.format.bookmark(item)) else ()
        for depth, step in enumerate(path):
            for name, value in fields(get(item, *path[:depth])).items():
                if name == step or (at := (*path[:depth], name)) == bookmark:
                    continue
                if self.format.calls in path[:depth]:
                    yield Field.FIRST if value and name not in _OF_A_CALL else Field.ENVELOPE, at, value
                else:
                    value = without(value, bookmark[-1]) if at == bookmark[:-1] else value
                    yield self._field(at, value, [text]), at, value

    def _field(self, path: Path, value: Any, texts: Sequence[object]) -> Field:
        format, name = self.format, str(path[-1])
        is_empty = value is None if name in format.opening else is_blank(value)
        if is_empty or name in format.varying or format.repeats(name, value):
            return Field.ENVELOPE
        if name in format.copies:
            return Field.COPY if isinstance(value, str) and value in texts else Field.LAST
        if name in format.opening:
            return Field.FIRST
        return Field.LAST if format.is_metadata(path) else Field.UNKNOWN

    def _cleared(self, node: Any, name: Any) -> Any:
        """A copy of the node without one field of metadata."""
        blanks = self.format.blanks
        return put(node, (name,), deepcopy(blanks[name])) if name in blanks else without(node, name)


def _under(step: Step, text: Text | None) -> Text | None:
    return text and text._replace(path=(step, *text.path))


def _meanings_of_empty(parts: list[Part]) -> set[Meaning]:
    """Of an item whose texts are all empty. It cuts no word unless it brings something of its own."""
    meanings = {Meaning.KEEP_ALIVE}
    for part in parts:
        if isinstance(part, Passing) or (part.first and isinstance(part.template.run.text, ToolInput)):
            return set()
        unknown, joins = part.template.run.unknown, part.template.joins
        if any(joins.get(path, joins.get(path[-1])) is not latest for path in [*part.last, *unknown]):
            return set()
        if part.last or unknown:
            meanings = {Meaning.TOTALS}
    return meanings
