"""Checking what a `useChat` client sent, and keeping only what a client may say."""

import json
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_ai import DeferredToolResults, ToolDenied
from pydantic_ai.messages import ModelMessage, sanitize_messages
from pydantic_core import from_json

from wordpace.agent.history import is_tool, load_message, rename_reused_ids

# A request is parsed on the event loop, so these bound how long one client can hold up the others.
MAX_BYTES = 32 * 1024 * 1024
MAX_PARTS = 10_000


class ChatRequestError(ValueError):
    """A chat request cannot be served. The message is safe to send to the client."""

    def __init__(self, message: str, status_code: int = 400) -> None:
        super().__init__(message)
        self.status_code = status_code
        """400 if it is malformed, 404 for an unknown agent, and 413 if it is too large."""


class ChatRequest(NamedTuple):
    """What a run needs of a request that has been checked."""

    history: list[ModelMessage]
    approvals: DeferredToolResults | None
    message_id: str | None
    """The id of the assistant message that the answer continues or replaces."""


def parse_request(params: object) -> ChatRequest:
    """Check a request's JSON body, and raise `ChatRequestError` if it cannot be served."""
    body = _bounded_copy(params)
    messages = _checked_messages(body)
    message_id = None
    if messages[-1].get("role") == "assistant":
        message_id = str(messages[-1].get("id") or "") or None
        if body.get("trigger") == "regenerate-message":
            messages.pop()
    rename_reused_ids(messages)
    history: list[ModelMessage] = []
    for index in range(len(messages)):
        history += _load(messages, index)
    if not history:
        raise ChatRequestError("the messages hold nothing to answer")
    approvals = _approvals(messages[-1])
    history = sanitize_messages(history, strip_provider_part_state=True, resolved_tool_call_ids=approvals)
    results = DeferredToolResults(approvals=approvals) if approvals else None
    return ChatRequest(history, results, message_id)


def _checked_messages(body: object) -> list[dict[str, Any]]:
    messages: Any = body.get("messages") if isinstance(body, dict) else None
    are_objects = isinstance(messages, list) and all(isinstance(each, dict) for each in messages)
    if not are_objects or not messages:
        raise ChatRequestError('the request needs "messages", a list of one or more UI messages')
    parts = sum(max(_count_parts(each), 1) for each in messages)  # an empty message costs time too
    if parts > MAX_PARTS:
        raise ChatRequestError(f"the messages may have {MAX_PARTS:,} parts in all", 413)
    return list(messages)


def _bounded_copy(params: object) -> Any:
    """Return a copy of the params that is plain JSON, and within the limits on size and depth."""
    try:
        # JavaScript allows half a surrogate pair in a string, which no provider could be sent.
        data = json.dumps(params, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        if len(data) <= MAX_BYTES:
            return from_json(data)
    except (TypeError, ValueError, RecursionError) as error:
        raise ChatRequestError("the request must be JSON, nested 200 deep at most") from error
    raise ChatRequestError(f"the request may be {MAX_BYTES >> 20} MiB at most", 413)


def _count_parts(node: object) -> int:
    """Count the parts of a message, and any parts of theirs, such as a steering message has."""
    parts = node.get("parts") if isinstance(node, dict) else None
    if not isinstance(parts, list):
        return 0
    return len(parts) + sum(map(_count_parts, parts))


def _load(messages: list[dict[str, Any]], index: int) -> list[ModelMessage]:
    if messages[index].get("role") == "system":  # a client may not instruct the model
        return []
    try:
        return load_message(messages[index], is_last=index == len(messages) - 1)
    except ValidationError as error:
        path = error.errors(include_input=False)[0]["loc"]
        where = ".".join(map(str, path[:2]))  # such as "parts.3"; the rest names pydantic-ai's own classes
        raise ChatRequestError(f"messages.{index}.{where} is not valid for a UI message") from error
    except (TypeError, ValueError) as error:
        raise ChatRequestError(f"messages.{index}: {error!s:.200}") from error


def _approvals(message: dict[str, Any]) -> dict[str, Any]:
    """Return the user's decisions on the message's tool calls, by the id of the call."""
    if message.get("role") != "assistant":
        return {}
    approvals: dict[str, Any] = {}
    for part in message.get("parts") or ():
        if is_tool(part) and part.get("state") == "approval-responded":
            match part:
                case {"toolCallId": call_id, "approval": {"approved": False, "reason": str(why)}} if why:
                    approvals[call_id] = ToolDenied(why)
                case {"toolCallId": call_id, "approval": {"approved": bool(approved)}}:
                    approvals[call_id] = approved
                case _:
                    raise ChatRequestError('an answered approval needs "approved": true or false')
    return approvals
