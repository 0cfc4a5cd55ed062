"""Taking an item apart, for every dialect.

An item becomes a list of parts. A `Delta` is one text, with the template for its pieces and the metadata
that must go out once. A `Passing` is something without text. Most items are just one or the other, but
an item may hold several texts, or a text and the finish reason that must follow it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from wordpace.dialects.base import Dialect, LaneName, Role, Text, ToolInput, Unpaced, lane_of
from wordpace.dialects.classify import cleared, identifying, metadata_names
from wordpace.dialects.fields import Slot, Step, fields, get, put
from wordpace.dialects.templates import Metadata, Run, Template, writer

_OF_A_CALL = ("index", "type")  # what every piece of a tool call repeats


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
    texts = [text for text, value in strings if value or dialect.absorbs_empty]
    if any(_is_paced(dialect, text) for text in texts):
        return list(_parts(dialect, item, texts))
    role = dialect.role(item)
    empty = [] if texts else [text for text, _ in strings if _is_paced(dialect, text)]
    if role is Role.BARRIER and empty and all(map(_says_nothing, _parts(dialect, item, empty))):
        role = Role.BYSTANDER
    return [Passing(item, role, lane_of(dialect, item))]


def _says_nothing(part: Delta | Passing) -> bool:
    """Of an empty delta. One that opens a tool call does say something."""
    return (
        isinstance(part, Delta)
        and not part.last
        and not (part.first and isinstance(part.template.run.text, ToolInput))
    )


def _is_paced(dialect: Dialect, text: Text) -> bool:
    if isinstance(text, ToolInput | Unpaced):
        return isinstance(text, ToolInput)
    return ("reasoning" if text.reasoning else "text") in dialect._kinds


def _parts(dialect: Dialect, item: Any, texts: Sequence[Text]) -> Iterator[Delta | Passing]:
    for part, text in _separate(dialect, item, texts):
        if text is None or not _is_paced(dialect, text):
            yield Passing(part, dialect.role(part), lane_of(dialect, part))
            continue
        delta = _delta(dialect, part, text)
        if any(path[-1] in dialect.closing for path in delta.last):
            ending, delta.last = delta.template.write_with("", delta.last), {}
            role = Role.URGENT if dialect.role(ending) is Role.URGENT else Role.BARRIER
            yield delta
            yield Passing(ending, role, delta.template.run.lane)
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
            for name in metadata_names(dialect, node, step):
                if name in below or index != (0 if name in dialect.opening else len(parts) - 1):
                    copy = cleared(dialect, copy, name)
        copies.append((copy, _under(step, found)))
    return copies


def _under(step: Step, text: Text | None) -> Text | None:
    return text and text._replace(path=(step, *text.path))


def _delta(dialect: Dialect, item: Any, text: Text) -> Delta:
    """Walk down to the item's one text, and take out the metadata at each step."""
    first: Metadata = {}
    last: Metadata = {}
    identity: Metadata = {}
    path, node, bare_item = text.path, item, item
    for depth, step in enumerate(path):
        at, bare = path[:depth], node
        if dialect._calls in at:
            names = opening = [
                name for name, value in fields(node).items() if value and name not in (step, *_OF_A_CALL)
            ]
        else:
            names, opening = metadata_names(dialect, node, step), list(dialect.opening)
            identity |= {(*at, name): value for name, value in identifying(dialect, node, step).items()}
        for name in names:
            (first if name in opening else last)[(*at, name)] = get(node, name)
            bare = cleared(dialect, bare, name)
        if names:
            bare_item = put(bare_item, at, bare)
        node = get(node, step)
    lane = lane_of(dialect, item)
    # Metadata moves between the deltas of a run, so they must all have one shape.
    run = Run(lane, text, type(item), identity)
    return Delta(
        node, Template(writer(bare_item, path), run, dialect.joins, dialect._latest_wins), first, last
    )
