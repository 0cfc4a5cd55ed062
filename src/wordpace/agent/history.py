"""AI SDK UI messages as pydantic-ai messages."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse
from pydantic_ai.ui.vercel_ai import VercelAIAdapter
from pydantic_ai.ui.vercel_ai.request_types import UIMessage

_UI_MESSAGE = TypeAdapter(UIMessage)
_ANSWERED = ("output-available", "output-error", "output-denied")


def trusted_history(messages: Sequence[ModelMessage | Mapping[str, Any]]) -> list[ModelMessage]:
    """Messages from the server's own code, in any of the shapes that `Agent.stream()` takes."""
    history: list[ModelMessage] = []
    for message in messages:
        history += load_message(message) if isinstance(message, Mapping) else [message]
    if history and isinstance(last := history[-1], ModelResponse) and not last.tool_calls:
        history.append(ModelRequest([]))  # or pydantic-ai would take that answer as this run's
    return history


def load_message(message: Mapping[str, Any], *, is_last: bool = False) -> list[ModelMessage]:
    """Raises `ValueError` if it is malformed. Only the last message may have approvals to act on."""
    parts = message.get("parts")
    if parts is None and isinstance(message.get("content"), str):
        parts = [{"type": "text", "text": message["content"]}]
    if not isinstance(parts, list) or not all(map(_is_part, parts)):
        raise ValueError('a message needs "parts", a list of objects that each have a "type"')
    turns = [
        # The AI SDK has fields that pydantic-ai does not know.
        _UI_MESSAGE.validate_python({"id": "", "role": role, "parts": kept}, extra="ignore")
        for role, kept in _turns(message.get("role"), parts, is_last)
    ]
    # The metadata holds only the blank id, which pydantic-ai would warn about.
    return [replace(loaded, metadata=None) for loaded in VercelAIAdapter.load_messages(turns)]


def rename_reused_ids(messages: list[dict[str, Any]]) -> None:
    """Give an answered call a new id if a later call has the same one. Some servers start each at 0.

    pydantic-ai would take the old result for the later call's, and refuse the approval of that call.
    """
    lists = [message["parts"] for message in messages if isinstance(message.get("parts"), list)]
    calls = [part for parts in lists for part in parts if _is_part(part) and is_tool(part)]
    calls = [call for call in calls if isinstance(call.get("toolCallId"), str)]
    latest = {call["toolCallId"]: call for call in calls}
    for number, call in enumerate(calls):
        if call.get("state") in _ANSWERED and call is not latest[call["toolCallId"]]:
            call["toolCallId"] += f"_{number}"


def is_tool(part: Mapping[str, Any]) -> bool:
    return bool(part["type"].startswith("tool-") or part["type"] == "dynamic-tool")


def _is_part(part: object) -> bool:
    return isinstance(part, Mapping) and isinstance(part.get("type"), str)


def _turns(role: object, parts: list[Any], is_last: bool) -> Iterator[tuple[object, list[Any]]]:
    """The parts that are meant for the model, under the role that said them."""
    if role != "assistant":
        yield role, _said_by_user(parts)
        return
    kept: list[Any] = []
    for part in parts:
        if part["type"] == "steering-message" and isinstance(part.get("parts"), list):
            yield role, kept
            yield "user", _said_by_user(list(filter(_is_part, part["parts"])))
            kept = []
        elif is_tool(part):
            # A call that was stopped or never approved has no result, and providers refuse such a call.
            if part.get("state") in _ANSWERED or (is_last and part.get("state") == "approval-responded"):
                kept.append({**part, "input": _arguments(part.get("input"))})
        elif part["type"] in ("text", "reasoning", "step-start") or _is_inline_file(part):
            kept.append(part)
    yield role, kept


def _arguments(value: object) -> object:
    """A model may write any JSON as a tool's input, but pydantic-ai takes only an object or a string."""
    return value if value is None or isinstance(value, Mapping | str) else json.dumps(value)


def _said_by_user(parts: list[Any]) -> list[Any]:
    return [{**part, "providerMetadata": None} for part in parts if part["type"] in ("text", "file")]


def _is_inline_file(part: Mapping[str, Any]) -> bool:
    return part["type"] == "file" and str(part.get("url")).startswith("data:")
