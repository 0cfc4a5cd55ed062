"""Changing values at any depth of an item, without changing the item itself.

An item may be very deep, or refer to itself, so nothing here recurses. First every node is visited once.
Then the nodes from which a changed value can be reached are copied, and the copies are linked up.

An object that is not mere data may be a client or an agent, and lead to the whole program. Each one that the
item or its data holds is looked into. Of the objects behind those, only the nearest few are.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from types import FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from wordpace.dialects.fields import is_model, is_record, shallow_copy, with_elements
from wordpace.errors import UnreadableError

LEAVE: Any = object()
"""What an edit returns for a value whose content is of no interest."""

Edit = Callable[[str, Any], Any]
"""Gets a field's name and its value, and returns that value, another one or `LEAVE`."""

_LEAVES = (str, bytes, int, float, Enum, type, ModuleType, FunctionType, MethodType)
_FROZEN = (tuple, frozenset, set)  # they are built anew from their elements
_MOST_OBJECTS_BEHIND = 64


@dataclass(eq=False, slots=True)
class _Node:
    value: Any
    name: str
    """The name of the field that holds it. An element of a list has the list's."""
    is_behind_object: bool = False
    """Whether the way from the item to its children leads through an object that is not mere data."""
    parents: list[tuple["_Node", Any]] = field(default_factory=list)
    """The nodes that hold this one, each with the key under which it does."""
    changes: dict[Any, Any] = field(default_factory=dict)
    """By key, the new values and the nodes that are copied."""
    copy: Any = None


def edited(item: Any, edit: Edit) -> Any:
    """Return the item as `edit` would have it, which is the very item if nothing changes."""
    root = _Node([item], "")
    changed = [node for node in _visit_all(root, edit) if node.changes]
    if not changed:
        return item
    to_copy = _with_ancestors(changed)
    try:
        _copy_all(to_copy)
    except Exception as error:
        raise UnreadableError(
            f"a {type(item).__name__} holds text that a filter hides, and cannot be copied without that text "
            f"({type(error).__name__}). Give wordpace the item as a dict, or just its text"
        ) from None
    return root.copy[0]


def _visit_all(root: _Node, edit: Edit) -> list[_Node]:
    nodes = [root]
    seen: dict[int, _Node] = {}
    objects_behind = 0
    for node in nodes:  # the list grows meanwhile
        for key, value in _children(node.value):
            if value is None:
                continue
            name = key if isinstance(key, str) else node.name
            result = edit(name, value)
            if result is LEAVE:
                continue
            if result is not value:
                node.changes[key] = result
            elif id(value) in seen:
                seen[id(value)].parents.append((node, key))
            elif not isinstance(value, _LEAVES):
                is_data = _is_data(value)
                if node.is_behind_object and not is_data:
                    objects_behind += 1
                    if objects_behind > _MOST_OBJECTS_BEHIND:
                        continue
                is_the_item = node is root
                is_behind_object = node.is_behind_object or not (is_data or is_the_item)
                child = _Node(value, name, is_behind_object, parents=[(node, key)])
                seen[id(value)] = child
                nodes.append(child)
    return nodes


def _is_data(value: Any) -> bool:
    return isinstance(value, (Mapping, list, SimpleNamespace, *_FROZEN)) or is_record(value)


def _children(value: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, (list, *_FROZEN)):
        return list(enumerate(value))
    attributes = dict(getattr(value, "__dict__", {}))
    if is_model(value):
        return (attributes | (value.model_extra or {}) | (value.__pydantic_private__ or {})).items()
    for its_class in type(value).__mro__:
        for name in its_class.__dict__.get("__slots__", ()):
            if not name.startswith("__"):
                attributes[name] = getattr(value, name, None)
    return attributes.items()


def _with_ancestors(changed: list[_Node]) -> list[_Node]:
    nodes = list(changed)
    seen = set(changed)
    for node in nodes:  # the list grows meanwhile
        for parent, key in node.parents:
            parent.changes[key] = node
            if parent not in seen:
                seen.add(parent)
                nodes.append(parent)
    return nodes


def _copy_all(nodes: list[_Node]) -> None:
    mutable = [node for node in nodes if not isinstance(node.value, _FROZEN)]
    for node in mutable:
        node.copy = shallow_copy(node.value)
        if node.copy is node.value:
            raise TypeError("the object is its own copy")
    # A tuple needs its elements first. No tuple holds itself, other than through a mutable node.
    unbuilt = [node for node in reversed(nodes) if isinstance(node.value, _FROZEN)]
    while unbuilt:
        node = unbuilt.pop()
        missing = [each for each in node.changes.values() if type(each) is _Node and each.copy is None]
        if missing:
            unbuilt += [node, *missing]
        elif node.copy is None:
            elements = [_resolved(node.changes.get(key, each)) for key, each in enumerate(node.value)]
            node.copy = with_elements(node.value, elements)
    for node in mutable:
        for key, change in node.changes.items():
            _set(node.copy, key, _resolved(change))


def _resolved(change: Any) -> Any:
    return change.copy if type(change) is _Node else change


def _set(node: Any, key: Any, value: Any) -> None:
    if isinstance(node, dict | list):
        node[key] = value
    elif is_model(node) and key in (node.__pydantic_private__ or ()):
        node.__pydantic_private__[key] = value
    elif is_model(node) and key not in vars(node):
        node.model_extra[key] = value
    else:
        object.__setattr__(node, key, value)  # also on frozen classes
