"""Reading and copying dicts, sequences, pydantic models and other objects alike.

An item is a tree of nodes. A key leads from a node to a child, and a path from the item to a value.
Nothing here changes the node that it is given. Every way of copying an item or a node is in this module.
"""

import copy
import dataclasses
import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any

Key = str | int
Path = tuple[Key, ...]

_DEEPEST_COPY = 8
_IMMUTABLE = {str, int, float, bool, type(None)}
_IDENTIFIER = re.compile(r"(^|_)(id|uuid|name|index|author|agent|speaker)$|[a-z](Id|ID|Name|Index)$")


class Slot(int):
    """An index into a list that stands for a tuple, and whose elements therefore stay together."""


def get(node: Any, *path: Key) -> Any:
    """Return the value at the end of the path, or None if there is none."""
    for key in path:
        if isinstance(node, dict):
            node = node.get(key)
        elif isinstance(key, str):
            node = getattr(node, key, None)
        elif isinstance(node, (list, tuple)) and key < len(node):
            node = node[key]
        else:
            node = None
    return node


def starts_with(whole: tuple[Any, ...], start: tuple[Any, ...]) -> bool:
    """Return whether a path or a lane's name begins with another, or is equal to it."""
    return whole[: len(start)] == start


def stored(node: Any, name: str) -> Any:
    """Return a field that is often absent. This is faster than `get`, since pydantic is slow to say so."""
    if isinstance(node, dict):
        return node.get(name)
    extra = getattr(node, "__pydantic_extra__", None)
    if extra and name in extra:
        return extra[name]
    return getattr(node, "__dict__", {}).get(name)


def type_of(node: Any) -> str:
    """Return the node's `type` field, or "" if that is no string."""
    kind = node.get("type") if isinstance(node, dict) else getattr(node, "type", None)
    return kind if isinstance(kind, str) else ""


@cache
def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))


def in_both_cases(*names: str) -> set[str]:
    """Return these names as a Python SDK spells them, and as its JSON does."""
    return {*names, *map(camel_case, names)}


def either_case(node: Any, name: str) -> Any:
    """Return a field's value, whether the node spells it as a Python SDK does or as its JSON does."""
    return get(node, name) or stored(node, camel_case(name))


def spelling(node: Any, name: str) -> str:
    """Return the field's name as this node has it."""
    return name if get(node, name) is not None else camel_case(name)


def elements(node: Any, *path: Key) -> Iterable[tuple[int, Any]]:
    """Return the numbered elements of the list at the end of the path, if there is one."""
    found = get(node, *path)
    return enumerate(found if isinstance(found, list) else ())


def is_model(node: Any) -> bool:
    return hasattr(node, "__pydantic_fields_set__")


def is_record(node: Any) -> bool:
    """Return whether the node is an object that consists of its fields: a pydantic model or a dataclass."""
    return not isinstance(node, type) and (is_model(node) or dataclasses.is_dataclass(node))


def fields(node: Any) -> Mapping[str, Any]:
    """Return a node's named fields. Those of a pydantic model are left out while they have their default."""
    if isinstance(node, dict):
        return node
    if not is_record(node):
        return getattr(node, "__dict__", {})
    if not is_model(node):
        return {field.name: getattr(node, field.name, None) for field in dataclasses.fields(node)}
    defaults = _defaults(node.__class__)
    given_names = node.model_fields_set
    declared = {}
    for name, value in vars(node).items():
        default = defaults.get(name)
        if value is default:
            continue
        if name in given_names or not is_model(default):  # a default such as Mistral's UNSET gets copied
            declared[name] = value
    return declared | (node.model_extra or {})


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, (str, list, dict, set, bool)) and not value)


def given(*nodes: Any) -> set[str]:
    """Return the names of these nodes' fields that are not blank."""
    return {name for node in nodes for name, value in fields(node).items() if not is_blank(value)}


def is_identifier(name: Key) -> bool:
    """Return whether a field's name says that it tells whose text this is."""
    return bool(_IDENTIFIER.search(str(name)))


def are_equal(one: object, other: object) -> bool:
    try:
        return bool(one == other)
    except Exception:  # as numpy's arrays raise
        return False


# Copying


def copy_containers(node: Any) -> Any:
    """Return a copy of the dicts, lists and tuples. Any other object may be a whole agent, and is shared."""
    return _deep_copy(node, _DEEPEST_COPY, with_models=False)


def copy_item(item: Any) -> Any:
    """Return a copy of all that is mere data: the containers, pydantic models and simple namespaces.

    A dataclass is copied only if it is the item itself. One inside an item may be a whole agent.
    """
    if type(item) is not dict and is_record(item):
        return _copy_record(item, _DEEPEST_COPY)
    return _deep_copy(item, _DEEPEST_COPY, with_models=True)


def _deep_copy(node: Any, depth: int, with_models: bool) -> Any:
    if not depth:
        return node
    node_type = type(node)
    if node_type is dict:
        duplicate = node.copy()
        for name, value in node.items():
            if type(value) not in _IMMUTABLE:
                duplicate[name] = _deep_copy(value, depth - 1, with_models)
        return duplicate
    if node_type in (list, tuple):
        return node_type([_deep_copy(value, depth - 1, with_models) for value in node])
    if with_models and (node_type is SimpleNamespace or (is_model(node) and is_record(node))):
        return _copy_record(node, depth)
    return node


def _copy_record(record: Any, depth: int) -> Any:
    originals = dict(fields(record))
    copies = _deep_copy(originals, depth, with_models=True)
    return replaced(record, {name: value for name, value in copies.items() if value is not originals[name]})


def shallow_copy(node: Any) -> Any:
    """Return a copy that has the node's own children, and in which they can be set.

    A subclass of dict is kept, as LangChain's are added up. A mapping that may be frozen becomes a dict.
    """
    if isinstance(node, Mapping) and getattr(type(node), "__setitem__", None) is not dict.__setitem__:
        return dict(node)
    return copy.copy(node)


def with_elements(collection: Any, new_elements: list[Any]) -> Any:
    """Return a list, tuple, named tuple or set of the same type that has these elements."""
    make = getattr(collection, "_make", type(collection))
    return make(new_elements)


def replaced(node: Any, changes: Mapping[Any, Any]) -> Any:
    """Return a shallow copy of `node`, with these fields or elements changed."""
    if type(node) is dict:
        return {**node, **changes}
    if is_model(node):
        return node.model_copy(update=changes)
    if isinstance(node, (list, tuple)):
        new_elements = list(node)
        for index, value in changes.items():
            new_elements[index] = value
        return with_elements(node, new_elements)
    if isinstance(node, dict):
        duplicate = shallow_copy(node)
        for name, value in changes.items():  # DashScope's `update` takes only keywords
            duplicate[name] = value
        return duplicate
    duplicate = copy.copy(node)
    for name, value in changes.items():
        object.__setattr__(duplicate, name, value)  # also on frozen classes
    return duplicate


def put(node: Any, path: Path, value: object) -> Any:
    """Return a copy of `node` with `value` at the end of the path. Only the nodes on the path are copied."""
    if not path:
        return value
    key = path[0]
    if len(path) > 1:
        value = put(get(node, key), path[1:], value)
    return replaced(node, {key: value})


def appended(node: Any, path: Path, text: str) -> Any:
    """Return a copy of `node` with this text after whatever it has at the end of the path."""
    earlier = get(node, *path) or ""
    return put(node, path, earlier + text)


def one_for_each(node: Any, name: str) -> list[Any]:
    """Return a copy of `node` for each element of its list, with only that one. Return none if it has one."""
    all_elements = [element for _, element in elements(node, name)]
    if len(all_elements) < 2:
        return []
    return [put(node, (name,), [element]) for element in all_elements]


def without(node: Any, name: Any) -> Any:
    """Return a copy of `node` as if the field had never been set. One that must be set is left empty."""
    if isinstance(node, dict):
        duplicate = replaced(node, {})
        del duplicate[name]
        return duplicate
    value = get(node, name)
    empty = type(value)() if type(value) in (list, dict, str, bool) else None
    if not is_model(node):
        return replaced(node, {name: _dataclass_default(node, name, empty)})
    field = type(node).model_fields.get(name)
    if field and field.is_required():
        return replaced(node, {name: empty})
    # An extra field stays, as None: LiteLLM's `content` is one, and its consumers expect it.
    default = field.get_default(call_default_factory=True) if field else None
    duplicate = replaced(node, {name: default})
    duplicate.model_fields_set.discard(name)
    return duplicate


@lru_cache(maxsize=1024)  # not for ever, since a program may make classes as it goes
def _defaults(model: Any) -> dict[str, object]:
    return {name: field.default for name, field in model.model_fields.items()}


def _dataclass_default(node: Any, name: str, empty: object) -> object:
    field = getattr(node, "__dataclass_fields__", {}).get(name)
    if not field:
        return None
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return empty if field.default is dataclasses.MISSING else field.default


# Joins: ways for two values of one field to become one


def latest(earlier: Any, later: Any) -> Any:
    """Keep the later value, as for a running total or what every delta says again."""
    return later


def concatenated(earlier: Any, later: Any) -> Any:
    """Append the later value to the earlier. This takes strings, lists, and objects that consist of lists."""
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
