"""`TextField`, with which a user names the one field that has the text, and the format that serves it."""

from collections.abc import Collection, Iterable, Mapping
from copy import copy
from enum import Enum
from numbers import Number
from typing import Any

from wordpace.dialects.base import Dialect, Text, is_named_a_failure
from wordpace.dialects.fields import (
    Key,
    Path,
    Slot,
    copy_containers,
    elements,
    fields,
    get,
    is_blank,
    is_identifier,
)
from wordpace.dialects.own import UsersFormat
from wordpace.dialects.places import Unpaced

_VALUE_MODULES = ("uuid", "datetime")  # their objects stand for strings


class TextField(Dialect):
    """Says where the text is in items of your own shape.

        smooth_stream(dialect=TextField("data.answer", when={"event": "message"}))

    Every piece repeats its item's strings, numbers and False. Lists, other dicts and True appear once,
    with the end of the item's text. If earlier items had such a field empty or False, the other pieces do.

    Args:
        path: The keys or attributes that lead to the text, with dots between them. A number
            indexes a list, as in "parts.0.text".
        when: Paths, and the value that each must have, or a set of alternatives. Other items pass whole.
        varying: Repeated fields that may change within a piece, such as a timestamp. The latest value
            wins. Items that differ in any other repeated field never share a piece.

    Raises:
        TypeError, ValueError: An argument is not one of the values it accepts.
    """

    def __init__(
        self, path: str, *, when: Mapping[str, object] | None = None, varying: Collection[str] = ()
    ) -> None:
        if not isinstance(when, Mapping | None):
            raise TypeError(f"TextField's when must be a dict such as {{'type': 'token'}}, not {when!r:.80}")
        if isinstance(varying, str) or not isinstance(varying, Collection):
            raise TypeError(f"TextField's varying must be a list such as ['created_at'], not {varying!r:.80}")
        self._path = _parse("path", path)
        self._when = {
            _parse("keys in when", key): _alternatives(value) for key, value in (when or {}).items()
        }
        self._varying = {_parse("names in varying", name) for name in varying}

    def claims(self, item: Any) -> bool:
        text = get(item, *_resolved(item, self._path))
        if not isinstance(text, str) or not text or not self._is_wanted(item):
            return False
        return not is_named_a_failure(item)  # then its text is the error's message

    def texts(self, item: Any) -> Iterable[Text]:
        path = _resolved(item, self._path)
        beside = [
            (depth, name, value)
            for depth, key in enumerate(path)
            for name, value in fields(get(item, *path[:depth])).items()
            if name != key and not self._varies((*path[:depth], name))
        ]
        repeated = {
            (depth, name): value
            for depth, name, value in beside
            if value is not False and self.repeats(name, value)
        }
        for depth, key in enumerate(path):
            for index, other in elements(item, *path[:depth]):
                if index != key:
                    if get(other, *path[depth + 1 :]):  # it has text too, which each piece would repeat
                        return [Unpaced(path)]
                    repeated[depth, str(index)] = copy_containers(other)
        # Such as `user.id`. Texts that differ in one may be two speakers', and so never share a piece.
        nested_identifiers = {
            (depth, name, field): value
            for depth, name, record in beside
            for field, value in fields(record).items()
            if is_identifier(field) and isinstance(value, str | int)
        }
        return [Text(path, run=repeated | nested_identifiers)]

    def repeats(self, name: str, value: Any) -> bool:
        is_value = isinstance(value, str | Number | Enum) or type(value).__module__ in _VALUE_MODULES
        return (is_value and value is not True) or any(name == path[-1] for path in self._varying)

    def _is_wanted(self, item: Any) -> bool:
        return all(get(item, *_resolved(item, at)) in ok for at, ok in self._when.items())

    def _varies(self, path: Path) -> bool:
        return tuple(map(str, path)) in self._varying or path[-1:] in self._varying


class TextFieldFormat(UsersFormat):
    """The format of a `TextField`. Its items are known to be alike, so it can take the fast path."""

    dialect: TextField
    latest_wins = True
    sees_every_string = False
    text_may_come_late = True

    def __init__(self, dialect: TextField) -> None:
        super().__init__(dialect)
        self.is_pure = type(dialect) is TextField
        self._seen_blank: dict[str, object] = {}

    def texts(self, item: Any) -> Iterable[Text]:
        """Also note the fields that are empty or False. Clients count on them, as in `event["done"]`."""
        texts = list(super().texts(item))
        for node in (get(item, *text.path[:depth]) for text in texts for depth in range(len(text.path))):
            for name, value in fields(node).items():
                if is_blank(value) and value != "":
                    self._seen_blank.setdefault(name, copy(value))
        self.blanks = {**self._seen_blank, **self.blanks}
        return texts

    def reads_every_item(self) -> bool:
        return True

    def path_in(self, item: Any) -> Path | None:
        """Return where the item would have its text, or None if it does not meet the `when`."""
        return _resolved(item, self.dialect._path) if self.dialect._is_wanted(item) else None

    def varies(self, path: Path) -> bool:
        return self.dialect._varies(path)

    def whole_answer(self, item: Any) -> Iterable[Text]:
        path = _resolved(item, self.dialect._path)
        return [Text(path)] if isinstance(get(item, *path), str) and self.dialect._is_wanted(item) else ()

    def explain_silence(self, names: str) -> str:
        path = self.dialect._path
        when = self.dialect._when
        wanted = " and ".join(f"{_dotted(at)} is {' or '.join(map(repr, ok))}" for at, ok in when.items())
        condition = f" where {wanted}" if wanted else ""
        return f"TextField found no text at {_dotted(path)!r}{condition}. The fields were: {names}"


def _parse(what: str, path: object) -> Path:
    message = (
        f"TextField's {what} must be field names joined by dots, such as 'data.answer', not {path!r:.80}"
    )
    if not isinstance(path, str):
        raise TypeError(message)
    if not all(name and name == name.strip() for name in path.split(".")):
        raise ValueError(message)
    return tuple(path.split("."))


def _resolved(item: Any, path: Path) -> Path:
    """Return the path for this item. Digits are an index where the item has a list, and a name elsewhere."""
    keys: list[Key] = []
    for key in path:
        is_index = str(key).isdecimal() and isinstance(get(item, *keys), list | tuple)
        keys.append(Slot(key) if is_index else key)
    return tuple(keys)


def _alternatives(value: object) -> tuple[object, ...]:
    found = tuple(value) if isinstance(value, set | frozenset | list | tuple) else (value,)
    if not found:
        raise ValueError("TextField's when must give each field a value, or a set of at least one")
    return found


def _dotted(path: Path) -> str:
    return ".".join(map(str, path))
