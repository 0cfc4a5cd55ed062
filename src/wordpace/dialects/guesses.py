"""What can be told of an item without a format's tables, by the words that all frameworks use.

This is the safe answer for a shape of the user's own, and for an item that no format knows. Only here is a
tool call found by how a name is spelt.
"""

import re
from collections import deque
from collections.abc import Sequence, Set
from typing import Any

from wordpace.dialects.base import Role, is_named_an_abort, kinds_of, usual_role
from wordpace.dialects.fields import Path, fields, get, is_blank
from wordpace.dialects.meanings import Meaning
from wordpace.endings import is_a_reason

USUAL_FINISH_REASONS: Sequence[Path] = [
    (*at, name)
    for at in ((), ("delta",), ("data",))
    for name in ("finish_reason", "finishReason", "stop_reason")
]
"""Where an item of the user's own may have one."""

# How a call is named: by a field, or by the value of a field that says what kind of thing holds it.
_CALL_FIELD = re.compile(r"(tool|function)_?(call|use)", re.IGNORECASE)
_KIND_FIELD = re.compile(r"(type|event|kind|reason)$", re.IGNORECASE)
_CALL_KIND = re.compile(r"tool|function_?call", re.IGNORECASE)
_MOST_NODES = 200  # an item may hold the whole conversation, or the agent
_RESULT_KIND = re.compile(r"(result|output|response|completed|error|end)$", re.IGNORECASE)
_LATEST = 16  # of a longer list, only this many elements at its end are looked at

# How every format names a tool's input and result: in a field's name, or in the kind of what holds them.
_TOOL_FIELD = re.compile(
    r"(invalid_|current_)?(tool|function)_?(call|use|input|args|kwargs|result|response|output)", re.IGNORECASE
)
_TOOL_KIND = re.compile(r"tool|function_?call|_call(_|\.|$)|mcp_", re.IGNORECASE)
_KIND_FIELDS = ("type", "event", "event_kind", "part_kind", "block_type")
_OTHERS_ROLES = ("user", "human", "system", "developer", "tool")


def usual_meanings(item: Any, role: Role | None = None) -> set[Meaning]:
    """Guess what an item of the user's own means, by its role and by the words that all frameworks use."""
    role = role or usual_role(item)
    if role is Role.BYSTANDER:
        return {Meaning.KEEP_ALIVE}
    if role is Role.URGENT:
        return {Meaning.ABORT if is_named_an_abort(item) else Meaning.FAILURE}
    found = {Meaning.TOOL_CALL} if _names_a_tool_call(item) else set()
    if found and any(_RESULT_KIND.search(kind) for kind in kinds_of(item)):
        found.add(Meaning.TOOL_RESULT)
    if role is Role.PROGRESS:
        found.add(Meaning.PROGRESS)
    return found


def with_usual_ending(meanings: Set[Meaning], item: Any) -> Set[Meaning]:
    """Add that an item of the user's own has a finish reason, if it has one in a usual place."""
    if any(is_a_reason(get(item, *path)) for path in USUAL_FINISH_REASONS):
        return {*meanings, Meaning.FINISH_REASON}
    return meanings


def _names_a_tool_call(item: Any) -> bool:
    """Return whether a field's name or a kind tells of a call. The shallowest and latest nodes go first."""
    nodes = deque([item])
    for _ in range(_MOST_NODES):
        if not nodes:
            break
        node = nodes.popleft()
        if isinstance(node, list | tuple):
            nodes += reversed(node[-_LATEST:])
        for name, value in fields(node).items():
            if is_blank(value) or isinstance(value, int | float):
                continue
            if _CALL_FIELD.search(str(name)):
                return True
            if not isinstance(value, str):
                nodes.append(value)
            elif _KIND_FIELD.search(str(name)) and _CALL_KIND.search(value):
                return True
    return False


def is_not_the_models(name: str, value: Any) -> bool:
    """Return whether a field has a tool's input or result, or a message from someone other than the model."""
    if _TOOL_FIELD.match(name):
        return True
    if isinstance(value, str | list | tuple):
        return False
    own = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    kinds = [type(value).__name__, *(own.get(field) for field in _KIND_FIELDS)]
    if any(isinstance(kind, str) and _TOOL_KIND.search(kind) for kind in kinds):
        return True
    senders = [own.get("role"), own.get("type")]
    return any(isinstance(sender, str) and sender in _OTHERS_ROLES for sender in senders)
