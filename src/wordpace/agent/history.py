"""Converts the AI SDK's UI messages to pydantic-ai's messages.

A UI message also has what only the page needs, and calls that never got a result. Only the parts that a model
can take are kept, and pydantic-ai's own adapter converts those.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse
from pydantic_ai.ui.vercel_ai import VercelAIAdapter
from pydantic_ai.ui.vercel_ai.request_types import UIMessage

_UI_MESSAGE = TypeAdapter(UIMessage)
_ANSWERED = ("output-available", "output-error", "output-denied")


class _Said(NamedTuple):
    """Consecutive parts of a message that one role said."""

    role: object
    parts: list[Any]


def trusted_history(messages: Sequence[ModelMessage | Mapping[str, Any]]) -> list[ModelMessage]:
    """Convert messages from the server's own code, in any of the shapes that `Agent.stream()` takes."""
    history: list[ModelMessage] = []
    for message in messages:
        if isinstance(message, Mapping):
            history += load_message(message)
        else:
            history.append(message)
    last = history[-1] if history else None
    if isinstance(last, ModelResponse) and not last.tool_calls:
        history.append(ModelRequest([]))  # or pydantic-ai would take that answer as this run's
    return history


def load_message(message: Mapping[str, Any], *, is_last: bool = False) -> list[ModelMessage]:
    """Convert one UI message, or raise `ValueError`. Only the last may have approvals to act on."""
    parts = message.get("parts")
    if parts is None and isinstance(message.get("content"), str):
        parts = [{"type": "text", "text": message["content"]}]
    if not isinstance(parts, list) or not all(map(_is_part, parts)):
        raise ValueError('a message needs "parts", a list of objects that each have a "type"')
    messages = [
        # The AI SDK has fields that pydantic-ai does not know.
        _UI_MESSAGE.validate_python({"id": "", "role": said.role, "parts": said.parts}, extra="ignore")
        for said in _split_by_role(message.get("role"), parts, is_last)
    ]
    # The metadata holds only the blank id, which pydantic-ai would warn about.
    return [replace(loaded, metadata=None) for loaded in VercelAIAdapter.load_messages(messages)]


def rename_reused_ids(messages: list[dict[str, Any]]) -> None:
    """Give an answered call a new id if a later call has the same one. Some servers start each at 0.

    pydantic-ai would take the old result for the later call's, and refuse the approval of that call.
    """
    calls: list[dict[str, Any]] = []
    for message in messages:
        if isinstance(message.get("parts"), list):
            calls += filter(_is_call_with_id, message["parts"])
    latest = {call["toolCallId"]: call for call in calls}
    for number, call in enumerate(calls):
        if call.get("state") in _ANSWERED and call is not latest[call["toolCallId"]]:
            call["toolCallId"] += f"_{number}"


def is_tool(part: Mapping[str, Any]) -> bool:
    return bool(part["type"].startswith("tool-") or part["type"] == "dynamic-tool")


def _is_part(part: object) -> bool:
    return isinstance(part, Mapping) and isinstance(part.get("type"), str)


def _is_call_with_id(part: Any) -> bool:
    return _is_part(part) and is_tool(part) and isinstance(part.get("toolCallId"), str)


def _split_by_role(role: object, parts: list[Any], is_last: bool) -> Iterator[_Said]:
    """Yield the parts that are meant for the model, under the role that said them."""
    if role != "assistant":
        yield _Said(role, _said_by_user(parts))
        return
    kept: list[Any] = []
    for part in parts:
        if part["type"] == "steering-message" and isinstance(part.get("parts"), list):
            # The user broke in while the assistant was answering.
            steering = list(filter(_is_part, part["parts"]))
            yield _Said(role, kept)
            yield _Said("user", _said_by_user(steering))
            kept = []
        elif is_tool(part):
            # A call that was stopped or never approved has no result, and providers refuse such a call.
            will_be_answered = is_last and part.get("state") == "approval-responded"
            if part.get("state") in _ANSWERED or will_be_answered:
                kept.append({**part, "input": _arguments(part.get("input"))})
        elif part["type"] in ("text", "reasoning", "step-start") or _is_inline_file(part):
            kept.append(part)
    yield _Said(role, kept)


def _arguments(value: object) -> object:
    """Return a tool's input as an object or a string, which pydantic-ai needs. A model may write any JSON."""
    if value is None or isinstance(value, Mapping | str):
        return value
    return json.dumps(value)


def _said_by_user(parts: list[Any]) -> list[Any]:
    return [{**part, "providerMetadata": None} for part in parts if part["type"] in ("text", "file")]


def _is_inline_file(part: Mapping[str, Any]) -> bool:
    return part["type"] == "file" and str(part.get("url")).startswith("data:")
