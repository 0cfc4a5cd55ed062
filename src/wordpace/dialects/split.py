"""Taking an item apart into parts, and the rule for the fields beside its text.

An item with no text to smooth becomes one `Passing`. Any other item is first separated into copies that have
one text each, and each of those becomes a `Delta`: the text, its metadata, and a template of the rest.
The item itself is never changed, and its parts are in reading order.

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
from typing import Any, NamedTuple

from wordpace.dialects.base import Role, Text, usual_role
from wordpace.dialects.fields import (
    Key,
    Path,
    Slot,
    concatenated,
    copy_containers,
    fields,
    get,
    is_blank,
    is_identifier,
    is_record,
    latest,
    put,
    starts_with,
    without,
)
from wordpace.dialects.format import CALL_ENVELOPE, Format
from wordpace.dialects.guesses import usual_meanings, with_usual_ending
from wordpace.dialects.meanings import ENDS, Meaning
from wordpace.dialects.outputs import NO_ITEM, RECEIPTS, LaneName, Passing, Values
from wordpace.dialects.parts import Delta, Part
from wordpace.dialects.places import FoundText, ToolInput, Unpaced, Whole
from wordpace.dialects.template import ANY_NUMBER, Run, Template, has_news, levels_of

_ROLES = {  # the first that an item means decides, and without one it is a barrier
    Meaning.FAILURE: Role.URGENT,
    Meaning.ABORT: Role.URGENT,
    Meaning.KEEP_ALIVE: Role.BYSTANDER,
    Meaning.PROGRESS: Role.PROGRESS,
}


class Placement(Enum):
    """Which pieces of a delta get a field that stands beside its text."""

    ENVELOPE = auto()
    """Every piece gets it."""
    FIRST = auto()
    """The piece with the first character gets it."""
    LAST = auto()
    """The piece with the last character gets it."""
    COPY = auto()
    """It has the text a second time, so every piece has its own text there."""
    UNKNOWN = auto()
    """Every piece gets it, and deltas that differ in it share no piece."""


class _Separated(NamedTuple):
    """An item, or a node of one, that has one text at most."""

    node: Any
    place: Text | None

    def text(self) -> str | None:
        if self.place is None:
            return None
        text: str = get(self.node, *self.place.path)
        return text


class _Branch(NamedTuple):
    """A separated child, and the key under which its parent has it."""

    key: Key
    child: _Separated


def role_for(meanings: Set[Meaning]) -> Role:
    """Return what an item with these meanings does to the text before it."""
    for meaning, role in _ROLES.items():
        if meaning in meanings:
            return role
    return Role.BARRIER


def note_ending(passing: Passing, format: Format) -> None:
    """Set the item's `ending` and `finish_reason`, if it ends an answer."""
    meanings = passing.meanings
    if not meanings.isdisjoint(ENDS):
        passing.finish_reason = format.finish_reason(passing.item)
        passing.ending = format.ending_of(passing.item) or format.ending_without_reason(passing.item)
    if Meaning.ABORT in meanings:
        passing.ending = "stopped"
    elif Meaning.FAILURE in meanings:
        passing.ending = "failed"


def ending_beside_text(format: Format, item: Any, lane: LaneName) -> list[Passing]:
    """Return a part without an item, if an item of the user's own has an ending as well as text."""
    # The dialect's own `role` is not asked, since that is only for items without text.
    has_failed = usual_role(item) is Role.URGENT
    meanings = with_usual_ending(usual_meanings(item) if has_failed else set(), item)
    if not meanings:
        return []
    passing = Passing(item, role=role_for(meanings), lane=lane, meanings=meanings, told_by=item)
    note_ending(passing, format)
    passing.item = NO_ITEM  # the pieces have its fields
    return [] if passing.ending == "unknown" else [passing]


def texts_in(format: Format, item: Any, places: Iterable[Text]) -> list[FoundText]:
    """Return the strings that the item has in these places. A mere copy of an earlier one is left out."""
    by_path: dict[Path, FoundText] = {}
    for place in places:
        text = get(item, *place.path)
        if not isinstance(text, str):
            continue
        found = FoundText(place, text)
        may_be_copy = text and place.path and place.path[-1] in format.copies
        if may_be_copy and any(_is_copy_of(found, earlier) for earlier in by_path.values()):
            continue
        by_path[place.path] = found
    return list(by_path.values())


def _is_copy_of(found: FoundText, earlier: FoundText) -> bool:
    """Return whether the two texts are equal, and the earlier one is within the later one's parent."""
    parent = found.place.path[:-1]
    return found.text == earlier.text and starts_with(earlier.place.path, parent)


class Splitter:
    """Takes apart the items that one stream has in one format."""

    def __init__(self, format: Format) -> None:
        self.format = format
        self.has_found_text = False
        self.latest_unknown: Values = {}
        """The unknown fields of the last delta."""

    def places(self, item: Any) -> list[Text]:
        """Return where the item may have text. A tool's input counts only if the stream smooths it."""
        places = self.format.texts(item)
        if "tool-input" in self.format.kinds:
            return list(places)
        return [place for place in places if not isinstance(place, ToolInput)]

    def lane(self, item: Any) -> LaneName:
        """Return the name of the item's lane, as a tuple that can be hashed."""
        lane = self.format.lane(item)
        if lane is None:
            return ()
        if not isinstance(lane, tuple):
            lane = (lane,)
        try:
            hash(lane)
        except TypeError:  # a server may send anything as an id
            return tuple(map(repr, lane))
        return lane

    def split(self, item: Any, frame: Any) -> list[Part]:
        """Return the item's parts, in order."""
        found = texts_in(self.format, item, self.places(item))
        if any(each.text for each in found):
            self.has_found_text = True
        places = [each.place for each in found if each.text or self.format.absorbs_empty]
        if any(map(self._is_paced, places)):
            parts = list(self._parts(item, places, frame))
            is_at_risk = self._note_unknown_fields(parts)
            if is_at_risk and not self.format.is_filtered:  # a filter must see all text
                return [self._passing(item, frame, found)]
            if self.format.guesses_meanings and isinstance(parts[-1], Delta):
                parts += ending_beside_text(self.format, item, self.lane(item))
            return parts

        passing = self._passing(item, frame, found)
        if places or passing.meanings:
            return [passing]
        empty_places = [each.place for each in found if self._is_paced(each.place)]
        if empty_places:
            passing.meanings = _meanings_of_empty(list(self._parts(item, empty_places, frame)))
            passing.role = role_for(passing.meanings)
        return [passing]

    def delta(self, item: Any, place: Text, frame: Any) -> Delta:
        """Make a delta of an item that has one text, by sorting the fields on the way to that text."""
        text = get(item, *place.path)
        placed = self._placed_fields(item, place.path, text)
        first = placed[Placement.FIRST]
        last = placed[Placement.LAST]
        unknown = placed[Placement.UNKNOWN]

        bare_item = item
        for path in first | last:
            parent = get(bare_item, *path[:-1])
            bare_item = put(bare_item, path[:-1], self._cleared(parent, path[-1]))

        # A number stays in the template, and is metadata too, so that a later one takes its place.
        numbers = {path: value for path, value in unknown.items() if _is_changing_number(path, value)}
        joins: dict[Any, Any] = dict(self.format.joins)
        joins |= dict.fromkeys(numbers, latest)
        joins[RECEIPTS] = concatenated

        # Metadata moves between the deltas of a run, so they must all have one shape.
        unknown_in_run = copy_containers(unknown) | dict.fromkeys(numbers, ANY_NUMBER)
        run = Run(self.lane(item), place, type(item), frame, unknown_in_run)
        template = Template(
            levels=levels_of(bare_item, place.path),
            run=run,
            joins=joins,
            latest_wins=self.format.latest_wins,
            copies=list(placed[Placement.COPY]),
            varying={},
        )
        return Delta(text, template, first=copy_containers(first) | numbers, last=copy_containers(last))

    # Making the parts

    def _passing(self, item: Any, frame: Any, found: Iterable[FoundText] = ()) -> Passing:
        """Make the part for an item that goes out as it is."""
        meanings = self.format.meanings_of(item)
        is_from_sdk = not self.format.reuses_objects and is_record(item)
        texts = [each for each in found if each.text and not isinstance(each.place, ToolInput)]
        passing = Passing(
            item, frame, role_for(meanings), self.lane(item), meanings, texts, is_from_sdk=is_from_sdk
        )
        note_ending(passing, self.format)
        if not texts:
            passing.choices = [self._passing(choice, frame) for choice in self.format.each_choice(item)]
        if any(choice.ending == "failed" for choice in passing.choices):
            passing.role = Role.URGENT
        return passing

    def _is_paced(self, place: Text) -> bool:
        """Return whether the text in this place becomes a delta."""
        if isinstance(place, ToolInput):
            return True
        if isinstance(place, Whole):
            return False
        if isinstance(place, Unpaced):
            return self.format.is_filtered  # filters see a transcript too, and then pass it on at once
        if place.reasoning:
            return "reasoning" in self.format.kinds
        return "text" in self.format.kinds

    def _note_unknown_fields(self, parts: list[Part]) -> bool:
        """Remember the last delta's unknown fields, and return whether splitting puts any at risk.

        A one-off field would be in each of several parts, and any field would be lost with an empty delta.
        """
        before = self.latest_unknown
        is_at_risk = False
        for part in parts:
            if not isinstance(part, Delta):
                continue
            unknown = part.template.run.unknown
            self.latest_unknown = unknown
            if len(parts) > 1:
                is_at_risk |= has_news(unknown, before)
            elif unknown and not part.text:
                is_at_risk = True
        return is_at_risk

    def _parts(self, item: Any, places: Sequence[Text], frame: Any) -> Iterator[Part]:
        for node, place in self._separate(item, places):
            if place is None:
                yield self._passing(node, frame)
            elif not self._is_paced(place):
                yield self._passing(node, frame, [FoundText(place, get(node, *place.path))])
            else:
                delta = self.delta(node, place, frame)
                yield delta
                if self._is_closing(delta, node):
                    yield self._take_closing(delta, frame)

    def _is_closing(self, delta: Delta, item: Any) -> bool:
        """Return whether the delta's metadata ends its text, and so must follow in an item of its own."""
        if not delta.last:
            return False
        if any(path[-1] in self.format.closing for path in delta.last):
            return True
        return self.format.has_endings() and self.format.reason_in(item) is not None

    def _take_closing(self, delta: Delta, frame: Any) -> Passing:
        """Move the delta's last metadata to an item with empty text, and return that."""
        closing = self._passing(delta.template.write("", delta.last), frame)
        if closing.role is not Role.URGENT:
            closing.role = Role.BARRIER
        closing.lane = delta.template.run.lane
        delta.last = {}
        return closing

    # Separating an item's texts

    def _separate(self, node: Any, places: Sequence[Text]) -> list[_Separated]:
        """Return copies of `node` that have one text at most.

        So, where `id` is envelope and `role` is opening,

            {"id": 1, "role": "bot", "usage": 9, "blocks": [{"text": "a"}, {"image": "x"}, {"text": "b"}]}

        becomes

            {"id": 1, "role": "bot", "blocks": [{"text": "a"}]}    with its text at blocks, 0, text
            {"id": 1, "blocks": [{"image": "x"}]}                  with none
            {"id": 1, "usage": 9, "blocks": [{"text": "b"}]}       with its text at blocks, 0, text
        """
        if not places:
            return [_Separated(node, None)]
        if not places[0].path:  # the node is the text
            return [_Separated(node, places[0])]
        places_under: dict[Key, list[Text]] = {}
        for place in places:
            places_under.setdefault(place.path[0], []).append(place._replace(path=place.path[1:]))
        if isinstance(node, list) and not isinstance(places[0].path[0], Slot):
            return self._separate_elements(node, places_under)
        return self._separate_fields(node, places_under)

    def _separate_elements(self, node: list[Any], places_under: dict[Key, list[Text]]) -> list[_Separated]:
        """Return lists of one element each."""
        separated = []
        for index, element in enumerate(node):
            for child in self._separate(element, places_under.get(index, ())):
                separated.append(_Separated([child.node], _under(0, child.place)))
        return separated

    def _separate_fields(self, node: Any, places_under: dict[Key, list[Text]]) -> list[_Separated]:
        """Return a copy of the node for each branch. Only one of the copies keeps a field of metadata."""
        branches = []
        for key, places in places_under.items():
            for child in self._separate(get(node, key), places):
                branches.append(_Branch(key, child))
        if len(branches) == 1:
            only = branches[0]
            return [_Separated(node, _under(only.key, only.child.place))]

        texts = [branch.child.text() for branch in branches]
        separated = []
        for index, branch in enumerate(branches):
            copy = put(node, (branch.key,), branch.child.node)
            for name, value in fields(node).items():
                if name == branch.key:
                    continue
                if name in places_under or not self._belongs_with(index, texts, name, value):
                    copy = self._cleared(copy, name)
            separated.append(_Separated(copy, _under(branch.key, branch.child.place)))
        return separated

    def _belongs_with(self, index: int, texts: Sequence[str | None], name: str, value: Any) -> bool:
        """Return whether a field stays beside the text with this index, when the texts are separated."""
        placement = self._placement((name,), value, texts)
        if placement is Placement.FIRST:
            return index == 0
        if placement is Placement.LAST:
            return index == len(texts) - 1
        if placement is Placement.COPY:
            return index == texts.index(value)
        return True

    # Sorting the fields beside a text

    def _placed_fields(self, item: Any, text_path: Path, text: str) -> dict[Placement, Values]:
        """Sort the fields on the way to the text. The bookmark is left out, since `resume.py` sets it."""
        bookmark = self.format.bookmark(item)
        bookmark_path = bookmark.path if bookmark else ()
        placed: dict[Placement, Values] = {placement: {} for placement in Placement}
        for depth, key in enumerate(text_path):
            parent_path = text_path[:depth]
            is_in_call = self.format.calls in parent_path
            for name, value in fields(get(item, *parent_path)).items():
                path = (*parent_path, name)
                if name == key or path == bookmark_path:
                    continue
                if is_in_call:
                    placed[_placement_in_call(name, value)][path] = value
                    continue
                if path == bookmark_path[:-1]:
                    value = without(value, bookmark_path[-1])
                placed[self._placement(path, value, [text])][path] = value
        return placed

    def _placement(self, path: Path, value: Any, texts: Sequence[str | None]) -> Placement:
        """Return which pieces get a field that stands beside these texts."""
        format = self.format
        name = str(path[-1])
        is_empty = value is None if name in format.opening else is_blank(value)
        if is_empty or name in format.varying or format.repeats(name, value):
            return Placement.ENVELOPE
        if name in format.copies:
            if isinstance(value, str) and value in texts:
                return Placement.COPY
            return Placement.LAST
        if name in format.opening:
            return Placement.FIRST
        if format.is_metadata(path):
            return Placement.LAST
        return Placement.UNKNOWN

    def _cleared(self, node: Any, name: Any) -> Any:
        """Return a copy of the node without one field, or with the format's blank value for it."""
        if name in self.format.blanks:
            return put(node, (name,), deepcopy(self.format.blanks[name]))
        return without(node, name)


def _placement_in_call(name: str, value: Any) -> Placement:
    """Return which pieces get a field of a tool call. Its id and its name go with the first."""
    if value and name not in CALL_ENVELOPE:
        return Placement.FIRST
    return Placement.ENVELOPE


def _is_changing_number(path: Path, value: Any) -> bool:
    """Return whether an unknown field is a number that may change within a piece."""
    return isinstance(value, Number) and not isinstance(value, bool) and not is_identifier(path[-1])


def _under(key: Key, place: Text | None) -> Text | None:
    """Return a place in a child, as its parent sees it."""
    if place is None:
        return None
    return place._replace(path=(key, *place.path))


def _meanings_of_empty(parts: list[Part]) -> set[Meaning]:
    """Return what an item means whose texts are all empty.

    If it brings nothing, or only running totals, it cuts no word. Otherwise it is a barrier.
    """
    meanings = {Meaning.KEEP_ALIVE}
    for part in parts:
        if isinstance(part, Passing):
            return set()
        run = part.template.run
        begins_call = part.first and isinstance(run.text, ToolInput)
        if begins_call:
            return set()
        joins = part.template.joins
        for path in [*part.last, *run.unknown]:
            if joins.get(path, joins.get(path[-1])) is not latest:
                return set()
            meanings = {Meaning.TOTALS}
    return meanings
