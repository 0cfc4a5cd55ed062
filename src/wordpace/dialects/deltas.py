"""Taking items apart into text and cargo, and putting pieces back, for every dialect."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text
from wordpace.dialects.fields import Path, Slot, Step, fields, get, is_blank, put, without, writer

Cargo = dict[Path, Any]


@dataclass(slots=True)
class Passing:
    """An item that goes out as it is."""

    item: Any
    role: Role = Role.BARRIER


@dataclass(slots=True)
class Form:
    """A delta without its text and cargo, from which the items for its pieces are made."""

    run: object
    dialect: Dialect
    path: Path
    write: Callable[[str], Any]

    def write_with(self, text: str, cargo: Cargo) -> Any:
        item = self.write(text)
        for path, value in cargo.items():
            item = put(item, path, value)
        return item

    def load(self, cargo: Cargo, more: Cargo) -> bool:
        """Add `more` to `cargo`, unless they have a field in common that cannot be joined."""
        joins = self.dialect.joins
        if any(path in cargo and path[-1] not in joins for path in more):
            return False
        for path, value in more.items():
            cargo[path] = joins[str(path[-1])](cargo[path], value) if path in cargo else value
        return True


@dataclass(slots=True)
class Delta:
    text: str
    form: Form
    first: Cargo
    """What goes with the first character."""
    last: Cargo


def take_apart(dialect: Dialect, item: Any) -> list[Delta | Passing]:
    """The item's deltas, and the parts of it that have no text, in order."""
    strings = [
        (text, value) for text in dialect.texts(item) if isinstance(value := get(item, *text.path), str)
    ]
    if texts := [text for text, value in strings if value or dialect.absorbs_empty]:
        return list(_parts(dialect, item, texts))
    role = dialect.role(item)
    if role is Role.BARRIER and strings:
        parts = _parts(dialect, item, [text for text, _ in strings])
        if all(isinstance(part, Delta) and not part.last for part in parts):
            role = Role.BYSTANDER  # an empty delta that says nothing else
    return [Passing(item, role)]


def _parts(dialect: Dialect, item: Any, texts: Sequence[Text]) -> Iterator[Delta | Passing]:
    for part, text in _separate(dialect, item, texts):
        if text is None:
            yield Passing(part, dialect.role(part))
            continue
        delta = _unload(dialect, part, text)
        if any(path[-1] in dialect.closing for path in delta.last):
            ending, delta.last = delta.form.write_with("", delta.last), {}
            yield delta
            yield Passing(ending, Role.URGENT if dialect.role(ending) is Role.URGENT else Role.BARRIER)
        else:
            yield delta


def _separate(dialect: Dialect, node: Any, texts: Sequence[Text]) -> list[tuple[Any, Text | None]]:
    """Copies of `node` that have one text at most, and each bit of its cargo once among them."""
    if not texts or not texts[0].path:
        return [(node, texts[0] if texts else None)]
    below: dict[Step, list[Text]] = {}
    for text in texts:
        below.setdefault(text.path[0], []).append(Text(text.path[1:], text.run, text.reasoning))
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
            for name in _cargo_names(dialect, node, step):
                if name in below or index != (0 if name in dialect.opening else len(parts) - 1):
                    copy = _clear(dialect, copy, name)
        copies.append((copy, _under(step, found)))
    return copies


def _under(step: Step, text: Text | None) -> Text | None:
    return text and Text((step, *text.path), text.run, text.reasoning)


def _unload(dialect: Dialect, item: Any, text: Text) -> Delta:
    first: Cargo = {}
    last: Cargo = {}
    path, node, template = text.path, item, item
    for depth, step in enumerate(path):
        if names := _cargo_names(dialect, node, step):
            bare = node
            for name in names:
                (first if name in dialect.opening else last)[(*path[:depth], name)] = get(node, name)
                bare = _clear(dialect, bare, name)
            template = put(template, path[:depth], bare)
        node = get(node, step)
    # Cargo moves between the deltas of a run, so they must all have one shape.
    run = (text.run, text.reasoning, path, type(item))
    return Delta(node, Form(run, dialect, path, writer(template, path)), first, last)


def _cargo_names(dialect: Dialect, node: Any, step: Step) -> list[str]:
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
