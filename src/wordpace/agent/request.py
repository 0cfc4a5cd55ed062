"""Checking what a `useChat` client sent, and keeping only what a client may say."""

import json
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_ai import DeferredToolResults, ToolDenied
from pydantic_ai.messages import ModelMessage, sanitize_messages
from pydantic_core import from_json

from wordpace.agent.history import is_tool, load_message, rename_reused_ids

MAX_BYTES = 32 * 1024 * 1024
MAX_PARTS = 10_000


class ChatRequestError(ValueError):
    """A chat request cannot be served. The message is safe to send to the client."""

    def __init__(self, message: str, status_code: int = 400) -> None:
        super().__init__(message)
        self.status_code = status_code
        """400 if it is malformed, 404 for an unknown agent, and 413 if it is too large."""


class ChatRequest(NamedTuple):
    history: list[ModelMessage]
    approvals: DeferredToolResults | None
    message_id: str | None
    """Of the assistant message that the answer continues or replaces."""


def parse_request(params: object) -> ChatRequest:
    body = _bounded_copy(params)
    messages = body.get("messages") if isinstance(body, dict) else None
    if not isinstance(messages, list) or not messages or not all(isinstance(each, dict) for each in messages):
        raise ChatRequestError('the request needs "messages", a list of one or more UI messages')
    if sum(max(_count_parts(each), 1) for each in messages) > MAX_PARTS:
        raise ChatRequestError(f"the messages may have {MAX_PARTS:,} parts in all", 413)

    message_id = None
    if messages[-1].get("role") == "assistant":
        message_id = str(messages[-1].get("id") or "") or None
        if body.get("trigger") == "regenerate-message":
            messages.pop()
    rename_reused_ids(messages)
    history = [loaded for index in range(len(messages)) for loaded in _load(messages, index)]
    if not history:
        raise ChatRequestError("the messages hold nothing to answer")
    approvals = _approvals(messages[-1])
    history = sanitize_messages(history, strip_provider_part_state=True, resolved_tool_call_ids=approvals)
    return ChatRequest(history, DeferredToolResults(approvals=approvals) if approvals else None, message_id)


def _bounded_copy(params: object) -> Any:
    try:
        # JavaScript allows half a surrogate pair in a string, which no provider could be sent.
        data = json.dumps(params, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        if len(data) <= MAX_BYTES:
            return from_json(data)
    except (TypeError, ValueError, RecursionError) as error:
        raise ChatRequestError("the request must be JSON, nested 200 deep at most") from error
    raise ChatRequestError(f"the request may be {MAX_BYTES >> 20} MiB at most", 413)


def _count_parts(node: object) -> int:
    """A part may have parts of its own, as a steering message does."""
    parts = node.get("parts") if isinstance(node, dict) else None
    return len(parts) + sum(map(_count_parts, parts)) if isinstance(parts, list) else 0


def _load(messages: list[dict[str, Any]], index: int) -> list[ModelMessage]:
    if messages[index].get("role") == "system":
        return []
    try:
        return load_message(messages[index], is_last=index == len(messages) - 1)
    except ValidationError as error:
        where = ".".join(map(str, error.errors(include_input=False)[0]["loc"][:2]))
        raise ChatRequestError(f"messages.{index}.{where} is not valid for a UI message") from error
    except (TypeError, ValueError) as error:
        raise ChatRequestError(f"messages.{index}: {error!s:.200}") from error


def _approvals(message: dict[str, Any]) -> dict[str, Any]:
    approvals: dict[str, Any] = {}
    for part in message.get("parts") or () if message.get("role") == "assistant" else ():
        if is_tool(part) and part.get("state") == "approval-responded":
            match part:
                case {"toolCallId": call_id, "approval": {"approved": False, "reason": str(why)}} if why:
                    approvals[call_id] = ToolDenied(why)
                case {"toolCallId": call_id, "approval": {"approved": bool(approved)}}:
                    approvals[call_id] = approved
                case _:
                    raise ChatRequestError('an answered approval needs "approved": true or false')
    return approvals
