"""Reading and copying dicts, sequences, pydantic models and other objects alike."""

import copy
import dataclasses
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache, partial
from typing import Any

Step = str | int
Path = tuple[Step, ...]

_NOTHING: Mapping[str, Any] = {}


class Slot(int):
    """An index into a list that stands for a tuple, and whose elements therefore stay together."""


def get(node: Any, *path: Step) -> Any:
    """The value at the end of the path, or None if there is none."""
    for step in path:
        if isinstance(node, dict):
            node = node.get(step)
        elif not isinstance(step, str):
            node = node[step] if isinstance(node, (list, tuple)) and step < len(node) else None
        elif (attributes := _class_attributes(node.__class__)) is None or step in attributes:
            node = getattr(node, step, None)
        else:  # pydantic is slow to say that a model has no such attribute
            node = node.__dict__[step] if step in node.__dict__ else (node.model_extra or _NOTHING).get(step)
    return node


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
    return get(node, name) or get(node, camel_case(name))


def spelling(node: Any, name: str) -> str:
    """The field's name as this node has it."""
    return name if get(node, name) is not None else camel_case(name)


def elements(node: Any, *path: Step) -> Iterable[tuple[int, Any]]:
    """The numbered elements of the list at the end of the path, if there is one."""
    found = get(node, *path)
    return enumerate(found if isinstance(found, list) else ())


def fields(node: Any) -> Mapping[str, Any]:
    """A node's named fields. Those of a pydantic model are left out while they have their default."""
    if isinstance(node, dict):
        return node
    if hasattr(node, "model_fields_set"):
        defaults, given = _defaults(node.__class__), node.model_fields_set
        declared = {
            name: value
            for name, value in vars(node).items()
            if value is not (default := defaults.get(name))
            and (name in given or not hasattr(default, "model_fields_set"))  # a default like Mistral's UNSET
        }
        return declared | (node.model_extra or {})
    if dataclasses.is_dataclass(node):
        return {field.name: getattr(node, field.name) for field in dataclasses.fields(node)}
    return getattr(node, "__dict__", {})


def values(node: Any) -> Mapping[str, Any]:
    """Like `fields`, with the defaults too. It is quicker than asking `get` for several."""
    if isinstance(node, dict):
        return node
    own, extra = getattr(node, "__dict__", None) or fields(node), getattr(node, "model_extra", None)
    return {**own, **extra} if extra else own


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, (str, list, dict, set, bool)) and not value)


def put(node: Any, path: Path, value: object) -> Any:
    """A copy of `node` with `value` at the end of the path. Only the path is copied."""
    if not path:
        return value
    step = path[0]
    if len(path) > 1:
        value = put(get(node, step), path[1:], value)
    if isinstance(step, int) and not isinstance(node, dict):
        return getattr(node, "_make", type(node))((*node[:step], value, *node[step + 1 :]))
    node = copier(node)()
    assign(node, step, value)
    return node


def copier(node: Any) -> Callable[[], Any]:
    """What makes shallow copies of a dict or an object."""
    if type(node) is dict:
        return node.copy
    if isinstance(node, dict):  # a subclass is kept, as LangChain's are added up, unless it may be frozen
        return partial(copy.copy if type(node).__setitem__ is dict.__setitem__ else dict, node)
    if hasattr(node, "__copy__"):
        return node.__copy__  # type: ignore[no-any-return]
    return partial(_copy_attributes if _is_only_attributes(node.__class__) else copy.copy, node)


def _copy_attributes(node: Any) -> Any:
    """What `copy.copy` comes down to for most objects, in a fifth of the time."""
    new = object.__new__(node.__class__)
    new.__dict__.update(node.__dict__)
    return new


@lru_cache(maxsize=1024)
def _is_only_attributes(kind: Any) -> bool:
    special = {"__slots__", "__new__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"}
    is_ordinary = all(special.isdisjoint(vars(each)) for each in kind.__mro__[:-1])
    return is_ordinary and dataclasses.is_dataclass(kind)


def assign(node: Any, name: Any, value: object) -> None:
    """Set a field in place. Only for a copy that no one else has seen."""
    if isinstance(node, dict):
        node[name] = value
    elif (given := getattr(node, "model_fields_set", None)) is None:
        object.__setattr__(node, name, value)  # also on frozen classes
    else:
        home = node.__dict__
        if (
            name not in home
            and (extra := node.model_extra) is not None
            and name not in _defaults(node.__class__)
        ):
            home = extra
        # A value that a factory or the SDK put there does not count as given, and nor does its successor.
        if name not in given and not is_blank(value) and _is_unset(node, name, home.get(name)):
            given.add(name)
        home[name] = value


def _is_unset(model: Any, name: str, value: object) -> bool:
    default = _defaults(model.__class__).get(name)
    return is_blank(value) or value is default or hasattr(default, "model_fields_set")


def without(node: Any, name: str) -> Any:
    """A copy of `node` as if the field had never been set. One that must be set is left empty."""
    value = get(node, name)
    empty = type(value)() if type(value) in (list, dict, str, bool) else None
    node = copier(node)()
    if isinstance(node, dict):
        del node[name]
    elif hasattr(node, "model_fields_set"):
        # An extra field stays, as None: LiteLLM's `content` is one, and its consumers expect it.
        field = type(node).model_fields.get(name)
        is_required = field and field.is_required()
        assign(node, name, empty if is_required else field and field.get_default(call_default_factory=True))
        if not is_required:
            node.model_fields_set.discard(name)
    else:
        assign(node, name, _default(node, name, empty))
    return node


@lru_cache(maxsize=1024)  # not for ever, since a program may make classes as it goes
def _class_attributes(kind: Any) -> frozenset[str] | None:
    """For a pydantic model that finds its attributes in the usual way, those that are not its fields."""
    is_usual = getattr(getattr(kind, "__getattr__", None), "__module__", None) == "pydantic.main"
    return frozenset(dir(kind)) if is_usual and hasattr(kind, "model_extra") else None


@cache
def _defaults(model: Any) -> dict[str, object]:
    return {name: field.default for name, field in model.model_fields.items()}


def _default(node: Any, name: str, empty: object) -> object:
    if not (field := getattr(node, "__dataclass_fields__", {}).get(name)):
        return None
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return empty if field.default is dataclasses.MISSING else field.default
