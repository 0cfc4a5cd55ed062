"""Reading and copying dicts, sequences, pydantic models and other objects alike."""

import copy
import dataclasses
import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

Step = str | int
Path = tuple[Step, ...]

_IDENTIFIER = re.compile(r"(^|_)(id|uuid|name|index|author|agent|speaker)$|[a-z](Id|ID|Name|Index)$")


class Slot(int):
    """An index into a list that stands for a tuple, and whose elements therefore stay together."""


def get(node: Any, *path: Step) -> Any:
    """The value at the end of the path, or None if there is none."""
    for step in path:
        if isinstance(node, dict):
            node = node.get(step)
        elif isinstance(step, str):
            node = getattr(node, step, None)
        else:
            node = node[step] if isinstance(node, (list, tuple)) and step < len(node) else None
    return node


def stored(node: Any, name: str) -> Any:
    """Like `get`, for a field that is often absent, which pydantic is slow to say."""
    if isinstance(node, dict):
        return node.get(name)
    extra = getattr(node, "__pydantic_extra__", None)
    return extra[name] if extra and name in extra else getattr(node, "__dict__", {}).get(name)


def type_of(node: Any) -> str:
    kind = node.get("type") if isinstance(node, dict) else getattr(node, "type", None)
    return kind if isinstance(kind, str) else ""


@cache
def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))


def in_both_cases(*names: str) -> set[str]:
    """Fields as a Python SDK spells them, and as its JSON does."""
    return {*names, *map(camel_case, names)}


def either_case(node: Any, name: str) -> Any:
    return get(node, name) or stored(node, camel_case(name))


def spelling(node: Any, name: str) -> str:
    """The field's name as this node has it."""
    return name if get(node, name) is not None else camel_case(name)


def elements(node: Any, *path: Step) -> Iterable[tuple[int, Any]]:
    """The numbered elements of the list at the end of the path, if there is one."""
    found = get(node, *path)
    return enumerate(found if isinstance(found, list) else ())


def is_model(node: Any) -> bool:
    return hasattr(node, "__pydantic_fields_set__")


def is_record(node: Any) -> bool:
    """Whether it is an object that consists of its fields: a pydantic model or a dataclass."""
    return not isinstance(node, type) and (is_model(node) or dataclasses.is_dataclass(node))


def fields(node: Any) -> Mapping[str, Any]:
    """A node's named fields. Those of a pydantic model are left out while they have their default."""
    if isinstance(node, dict):
        return node
    if not is_record(node):
        return getattr(node, "__dict__", {})
    if not is_model(node):
        return {field.name: getattr(node, field.name, None) for field in dataclasses.fields(node)}
    defaults, given = _defaults(node.__class__), node.model_fields_set
    declared = {
        name: value
        for name, value in vars(node).items()
        if value is not (default := defaults.get(name))
        and (name in given or not is_model(default))  # a default like Mistral's UNSET
    }
    return declared | (node.model_extra or {})


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, (str, list, dict, set, bool)) and not value)


def given(*nodes: Any) -> set[str]:
    """The names of these nodes' fields that are not blank."""
    return {name for node in nodes for name, value in fields(node).items() if not is_blank(value)}


def is_identifier(name: Step) -> bool:
    """Whether a field's name says that it tells whose text this is."""
    return bool(_IDENTIFIER.search(str(name)))


def are_equal(one: object, other: object) -> bool:
    try:
        return bool(one == other)
    except Exception:  # as numpy's arrays raise
        return False


def copied(node: Any, depth: int = 8) -> Any:
    """A copy of the dicts and lists. Any other object may be a whole agent or client, and is shared."""
    if depth and type(node) is dict:
        return {name: copied(value, depth - 1) for name, value in node.items()}
    if depth and type(node) in (list, tuple):
        return type(node)([copied(value, depth - 1) for value in node])
    return node


def replaced(node: Any, changes: Mapping[Any, Any]) -> Any:
    """A shallow copy of `node`, with these fields or elements changed."""
    if type(node) is dict:
        return {**node, **changes}
    if hasattr(node, "__pydantic_fields_set__"):
        return node.model_copy(update=changes)
    if isinstance(node, (list, tuple)):
        elements = list(node)
        for index, value in changes.items():
            elements[index] = value
        return getattr(node, "_make", type(node))(elements)
    if isinstance(node, dict):  # a subclass is kept, as LangChain's are added up, unless it may be frozen
        node = copy.copy(node) if type(node).__setitem__ is dict.__setitem__ else dict(node)
        for name, value in changes.items():  # DashScope's `update` takes only keywords
            node[name] = value
        return node
    node = copy.copy(node)
    for name, value in changes.items():
        object.__setattr__(node, name, value)  # also on frozen classes
    return node


def put(node: Any, path: Path, value: object) -> Any:
    """A copy of `node` with `value` at the end of the path. Only the path is copied."""
    if not path:
        return value
    return replaced(node, {path[0]: put(get(node, path[0]), path[1:], value) if path[1:] else value})


def without(node: Any, name: Any) -> Any:
    """A copy of `node` as if the field had never been set. One that must be set is left empty."""
    value = get(node, name)
    empty = type(value)() if type(value) in (list, dict, str, bool) else None
    if isinstance(node, dict):
        del (node := replaced(node, {}))[name]
        return node
    if not is_model(node):
        return replaced(node, {name: _dataclass_default(node, name, empty)})
    if (field := type(node).model_fields.get(name)) and field.is_required():
        return replaced(node, {name: empty})
    # An extra field stays, as None: LiteLLM's `content` is one, and its consumers expect it.
    node = replaced(node, {name: field and field.get_default(call_default_factory=True)})
    node.model_fields_set.discard(name)
    return node


@lru_cache(maxsize=1024)  # not for ever, since a program may make classes as it goes
def _defaults(model: Any) -> dict[str, object]:
    return {name: field.default for name, field in model.model_fields.items()}


def _dataclass_default(node: Any, name: str, empty: object) -> object:
    if not (field := getattr(node, "__dataclass_fields__", {}).get(name)):
        return None
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return empty if field.default is dataclasses.MISSING else field.default


# Joins: ways for two values of one field to become one


def latest(earlier: Any, later: Any) -> Any:
    """For a running total, or what every delta says again."""
    return later


def concatenated(earlier: Any, later: Any) -> Any:
    """For strings, lists, and objects that consist of lists."""
    if isinstance(earlier, str | bytes | list):
        return earlier + later
    if not fields(earlier) or not fields(later):
        raise TypeError("these cannot be concatenated")
    for name, value in fields(later).items():
        if isinstance(value, list):
            earlier = put(earlier, (name,), (get(earlier, name) or []) + value)
        elif not is_blank(value) and not are_equal(value, get(earlier, name)):
            raise TypeError("one of these values would be lost")
    return earlier
