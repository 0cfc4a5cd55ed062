"""Taking an item apart, for every dialect.

An item becomes a list of parts. A `Delta` is one text, with the template for its pieces and the metadata
that must go out once. A `Passing` is something without text. Most items are just one or the other, but
an item may hold several texts, or a text and the finish reason that must follow it.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from wordpace.dialects.base import Dialect, LaneName, Role, Text, lane_of
from wordpace.dialects.fields import Slot, Step, fields, get, is_blank, put, without
from wordpace.dialects.templates import Metadata, Template, writer


@dataclass(slots=True)
class Delta:
    text: str
    template: Template
    first: Metadata
    """What goes with the first character."""
    last: Metadata


@dataclass(slots=True)
class Passing:
    """An item that goes out as it is."""

    item: Any
    role: Role = Role.BARRIER
    lane: LaneName = ()


def take_apart(dialect: Dialect, item: Any, places: Sequence[Text]) -> list[Delta | Passing]:
    """The item's parts, in order. `places` are where the dialect says that it may have text."""
    strings = [(text, value) for text in places if isinstance(value := get(item, *text.path), str)]
    if texts := [text for text, value in strings if value or dialect.absorbs_empty]:
        return list(_parts(dialect, item, texts))
    role = dialect.role(item)
    if role is Role.BARRIER and strings:
        parts = _parts(dialect, item, [text for text, _ in strings])
        if all(isinstance(part, Delta) and not part.last for part in parts):
            role = Role.BYSTANDER  # an empty delta that says nothing else
    return [Passing(item, role, lane_of(dialect, item))]


def _parts(dialect: Dialect, item: Any, texts: Sequence[Text]) -> Iterator[Delta | Passing]:
    for part, text in _separate(dialect, item, texts):
        if text is None:
            yield Passing(part, dialect.role(part), lane_of(dialect, part))
            continue
        delta = _delta(dialect, part, text)
        if any(path[-1] in dialect.closing for path in delta.last):
            ending, delta.last = delta.template.write_with("", delta.last), {}
            role = Role.URGENT if dialect.role(ending) is Role.URGENT else Role.BARRIER
            yield delta
            yield Passing(ending, role, delta.template.lane)
        else:
            yield delta


def _separate(dialect: Dialect, node: Any, texts: Sequence[Text]) -> list[tuple[Any, Text | None]]:
    """Copies of `node` that have one text at most, each with the way to that text.

    Every copy keeps the envelope. Opening metadata stays in the first, and other metadata in the last.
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
            for part, found in _separate(dialect, element, below.get(index, ()))
        ]
    parts = [(step, *each) for step in below for each in _separate(dialect, get(node, step), below[step])]
    copies = []
    for index, (step, part, found) in enumerate(parts):
        copy = node
        if len(parts) > 1:
            copy = put(node, (step,), part)
            for name in _metadata_names(dialect, node, step):
                if name in below or index != (0 if name in dialect.opening else len(parts) - 1):
                    copy = _clear(dialect, copy, name)
        copies.append((copy, _under(step, found)))
    return copies


def _under(step: Step, text: Text | None) -> Text | None:
    return text and text._replace(path=(step, *text.path))


def _delta(dialect: Dialect, item: Any, text: Text) -> Delta:
    """Walk down to the item's one text, and take out the metadata at each step."""
    first: Metadata = {}
    last: Metadata = {}
    path, node, bare_item = text.path, item, item
    for depth, step in enumerate(path):
        if names := _metadata_names(dialect, node, step):
            bare = node
            for name in names:
                (first if name in dialect.opening else last)[(*path[:depth], name)] = get(node, name)
                bare = _clear(dialect, bare, name)
            bare_item = put(bare_item, path[:depth], bare)
        node = get(node, step)
    lane = lane_of(dialect, item)
    # Metadata moves between the deltas of a run, so they must all have one shape.
    run = (lane, text.run, text.reasoning, path, type(item))
    return Delta(node, Template(writer(bare_item, path), lane, run, dialect.joins), first, last)


def _metadata_names(dialect: Dialect, node: Any, step: Step) -> list[str]:
    return [
        name
        for name, value in fields(node).items()
        if name != step
        and (value is not None if name in dialect.opening else not is_blank(value))
        and not dialect.repeats(name, value)
    ]


def _clear(dialect: Dialect, node: Any, name: str) -> Any:
    return (
        put(node, (name,), deepcopy(dialect.blanks[name])) if name in dialect.blanks else without(node, name)
    )
