"""A record of each built-in format: how to make and read its deltas, and samples of its other items.

The samples are in JSON shape, so they need no SDK. They are shared: copy one before you stream it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from tests.kit import objects
from tests.kit.chunks import chat_chunk, chunk


@dataclass(frozen=True)
class Record:
    """A sample is None where the format has no such item."""

    token: Callable[[int, str], list]
    """The items for one token, given its number and text: the delta, and then any echo."""

    text_at: tuple
    keep_alive: object = None
    """Leaves a word open, so it may pass text."""

    running_total: object = None
    """Leaves a word open too, so it may change places with text."""

    usage: object = None
    tool_call: object = None
    block_end: object = None
    end: object = None
    reason: str | None = None
    """The finish reason of `end`."""

    failure: object = None

    def text_of(self, item):
        """Empty for an echo and for an item without text. It uses nothing of the library under test."""
        for step in self.text_at:
            if isinstance(step, int):
                item = item[step] if isinstance(item, list | tuple) and step < len(item) else None
            else:
                item = item.get(step) if isinstance(item, dict) else getattr(item, step, None)
        return item if isinstance(item, str) else ""

    def samples(self):
        names = ("keep_alive", "running_total", "usage", "tool_call", "block_end", "end", "failure")
        return {name: sample for name in names if (sample := getattr(self, name)) is not None}


def _wrapped(inner, wrap, at, token=None, **own):
    """The record of a format that holds the items of another."""
    samples = {name: wrap(sample) for name, sample in inner.samples().items()}
    return replace(inner, token=token, text_at=at + inner.text_at, **samples | own)


USAGE = {"prompt_tokens": 1, "completion_tokens": 2, "total_tokens": 3}
CALL = {"index": 0, "id": "call1", "type": "function", "function": {"name": "look", "arguments": "{}"}}


def completion(finish_reason):
    choice = {"index": 0, "text": "", "finish_reason": finish_reason, "logprobs": None}
    return {"id": "c", "object": "text_completion", "created": 1, "model": "m", "choices": [choice]}


def chat_event(held):
    return {"type": "chunk", "chunk": held, "snapshot": {"id": "c1", "choices": []}}


def response_event(name, **more):
    return {"type": f"response.{name}", **more}


def session_event(name, **more):
    return {"type": f"agent.session.turn.{name}", "session_id": "s1", "turn_id": "t1", **more}


def gemini_chunk(*parts, **more):
    candidate = {"index": 0, "content": {"role": "model", "parts": list(parts)}, **more}
    return {"candidates": [candidate], "responseId": "r1", "modelVersion": "m"}


def adk_event(*parts, **more):
    content = {"content": {"role": "model", "parts": list(parts)}} if parts else {}
    return {"author": "guide", "invocationId": "i1", **content, **more}


def ollama_chunk(done=False, done_reason=None, **message):
    message = {"role": "assistant", "content": "", **message}
    return {"model": "m", "created_at": "t", "done": done, "done_reason": done_reason, "message": message}


def langchain_chunk(**more):
    return {"type": "AIMessageChunk", "id": "lc_run--1", "content": "", "additional_kwargs": {}, **more}


def langchain_event(held):
    return {"event": "on_chat_model_stream", "run_id": "1", "name": "ChatOpenAI", "data": {"chunk": held}}


def claude_event(held, uuid="u"):
    about = {"uuid": uuid, "session_id": "s1", "parent_tool_use_id": None}
    return {"type": "stream_event", **about, "event": held}


def claude_result(**more):
    return {"type": "result", "subtype": "success", "session_id": "s1", "num_turns": 1, **more}


def llama_response(raw, delta=""):
    message = {"role": "assistant", "blocks": [{"block_type": "text", "text": delta}]}
    return {"message": message, "delta": delta, "raw": raw, "additional_kwargs": {}}


def _chat_events(number, text):
    echo = {"type": "content.delta", "delta": text, "snapshot": text, "parsed": None}
    return [chat_event(objects.chat_json(number, text)), echo]


def _strands(number, text):
    echo = {"data": text, "delta": {"text": text}, "request_state": {}}
    return [{"event": {"contentBlockDelta": {"delta": {"text": text}}}}, echo]


_CHAT = Record(
    objects.openai_chat,
    ("choices", 0, "delta", "content"),
    keep_alive=chat_chunk(),
    running_total=chat_chunk(usage=USAGE),
    usage=chat_chunk(usage=USAGE) | {"choices": []},
    tool_call=chat_chunk(tool_calls=[CALL]),
    end=chat_chunk("stop"),
    reason="stop",
    failure=chat_chunk("error"),
)
_RESPONSES = Record(
    objects.openai_responses,
    ("delta",),
    keep_alive={"type": "keepalive"},
    tool_call=response_event("output_item.added", item={"type": "function_call", "name": "look"}),
    block_end=response_event("output_text.done", item_id="m1", output_index=0, content_index=0, text=""),
    end=response_event("completed", response={"id": "r1", "status": "completed"}),
    reason="completed",
    failure=response_event("failed", response={"id": "r1", "status": "failed", "error": {"code": "x"}}),
)
_ANTHROPIC = Record(
    objects.anthropic,
    ("delta", "text"),
    keep_alive={"type": "ping"},
    tool_call={"type": "content_block_start", "index": 1, "content_block": {"type": "tool_use", "id": "c"}},
    block_end={"type": "content_block_stop", "index": 0},
    end={"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 2}},
    reason="end_turn",
    failure={"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}},
)
_BEDROCK = Record(
    objects.bedrock,
    ("contentBlockDelta", "delta", "text"),
    usage={"metadata": {"usage": {"totalTokens": 3}}},
    tool_call={"contentBlockStart": {"contentBlockIndex": 1, "start": {"toolUse": {"name": "look"}}}},
    block_end={"contentBlockStop": {"contentBlockIndex": 0}},
    end={"messageStop": {"stopReason": "end_turn"}},
    reason="end_turn",
    failure={"modelStreamErrorException": {"message": "Failed"}},
)
_LANGCHAIN = Record(
    objects.langchain,
    ("content",),
    usage=langchain_chunk(usage_metadata={"total_tokens": 3}),
    tool_call=langchain_chunk(tool_call_chunks=[{"name": "look", "args": "{}", "id": "call1", "index": 0}]),
    end=langchain_chunk(response_metadata={"finish_reason": "stop"}),
    reason="stop",
    failure=langchain_chunk(response_metadata={"finish_reason": "error"}),
)

FORMATS = {
    "str": Record(lambda number, text: [text], ()),
    "mastra": Record(
        objects.mastra,
        ("payload", "text"),
        tool_call=chunk("tool-call", toolCallId="call1", toolName="look"),
        block_end=chunk("text-end", id="t1"),
        end=chunk("finish", stepResult={"reason": "stop"}),
        reason="stop",
        failure=chunk("error", error="Failed"),
    ),
    "openai-chat": _CHAT,
    "openai-chat-events": _wrapped(
        _CHAT, chat_event, ("chunk",), _chat_events, block_end={"type": "content.done", "content": ""}
    ),
    "openai-completions": Record(
        objects.openai_completions,
        ("choices", 0, "text"),
        usage=completion(None) | {"choices": [], "usage": USAGE},
        end=completion("stop"),
        reason="stop",
        failure=completion("error"),
    ),
    "openai-responses": _RESPONSES,
    "openai-agents": _wrapped(
        _RESPONSES,
        lambda held: {"type": "raw_response_event", "data": held},
        ("data",),
        objects.openai_agents,
    ),
    "openai-sessions": Record(
        objects.openai_sessions,
        ("delta",),
        tool_call=session_event("item.added", item={"type": "function_call", "name": "look"}),
        block_end=session_event("output_text.done", item_id="m1", text=""),
        end=session_event("completed", turn={"status": "completed"}),
        reason="completed",
        failure=session_event("failed", turn={"status": "failed", "error": {"code": "server_error"}}),
    ),
    "mistral": _wrapped(
        _CHAT,
        lambda held: {"data": held},
        ("data",),
        lambda number, text: [{"data": chat_chunk(content=text)}],
    ),
    "anthropic": _ANTHROPIC,
    "claude-agent": _wrapped(
        _ANTHROPIC,
        claude_event,
        ("event",),
        lambda number, text: [claude_event(objects.anthropic_json(text), f"u{number}")],
        failure=claude_result(is_error=True, api_error_status=529),
    ),
    "gemini": Record(
        objects.gemini,
        ("candidates", 0, "content", "parts", 0, "text"),
        running_total=gemini_chunk({"text": ""}) | {"usageMetadata": {"totalTokenCount": 3}},
        usage=gemini_chunk() | {"usageMetadata": {"totalTokenCount": 3}},
        tool_call=gemini_chunk({"functionCall": {"name": "look", "args": {}}}),
        end=gemini_chunk(finishReason="STOP"),
        reason="STOP",
        failure=gemini_chunk(finishReason="MALFORMED_FUNCTION_CALL"),
    ),
    "gemini-interactions": Record(
        objects.gemini_interactions,
        ("delta", "text"),
        tool_call={"event_type": "step.start", "index": 1, "step": {"type": "function_call", "name": "look"}},
        block_end={"event_type": "step.stop", "index": 0},
        end={"event_type": "interaction.completed", "interaction": {"status": "completed"}},
        reason="completed",
        failure={"event_type": "error", "error": {"code": "internal", "message": "Failed"}},
    ),
    "google-adk": Record(
        lambda number, text: [adk_event({"text": text}, partial=True, id=f"e{number}")],
        ("content", "parts", 0, "text"),
        usage=adk_event(partial=True, usageMetadata={"totalTokenCount": 3}),
        tool_call=adk_event({"functionCall": {"name": "look", "args": {}}}),
        end=adk_event(finishReason="STOP"),
        reason="STOP",
        failure=adk_event(errorCode="PERMISSION_DENIED", errorMessage="Failed"),
    ),
    "ollama": Record(
        objects.ollama,
        ("message", "content"),
        tool_call=ollama_chunk(tool_calls=[{"function": {"name": "look", "arguments": {}}}]),
        end=ollama_chunk(done=True, done_reason="stop"),
        reason="stop",
        failure={"error": "Failed"},
    ),
    "bedrock": _BEDROCK,
    "strands": _wrapped(
        _BEDROCK,
        lambda held: {"event": held},
        ("event",),
        _strands,
        failure={"force_stop": True, "force_stop_reason": "Failed"},
    ),
    "langchain": _LANGCHAIN,
    "langgraph": _wrapped(_LANGCHAIN, lambda held: (held, objects.NODE), (0,), objects.langgraph),
    "langchain-events": _wrapped(_LANGCHAIN, langchain_event, ("data", "chunk"), objects.langchain_events),
    "langchain-v3": Record(
        lambda number, text: [
            {"event": "content-block-delta", "index": 0, "delta": {"type": "text-delta", "text": text}}
        ],
        ("delta", "text"),
        tool_call={"event": "content-block-start", "index": 1, "content": {"type": "tool_call_chunk"}},
        block_end={"event": "content-block-finish", "index": 0, "content": {"type": "text", "text": ""}},
        end={"event": "message-finish", "finish_reason": "stop"},
        reason="stop",
        failure={"event": "error", "message": "Failed"},
    ),
    "pydantic-ai": Record(
        objects.pydantic_ai,
        ("delta", "content_delta"),
        keep_alive={"event_kind": "final_result", "tool_name": None, "tool_call_id": None},
        tool_call={"event_kind": "function_tool_call", "part": {"part_kind": "tool-call", "args": "{}"}},
        block_end={"event_kind": "part_end", "part": {"part_kind": "text"}, "next_part_kind": "tool-call"},
        end={"event_kind": "agent_run_result", "result": {"response": {"finish_reason": "stop"}}},
        reason="stop",
        failure={"event_kind": "agent_run_result", "result": {"response": {"finish_reason": "error"}}},
    ),
    "ag-ui": Record(
        objects.ag_ui,
        ("delta",),
        tool_call={"type": "TOOL_CALL_START", "toolCallId": "call1", "toolCallName": "look"},
        block_end={"type": "TEXT_MESSAGE_END", "messageId": "m1"},
        end={"type": "RUN_FINISHED", "threadId": "t1", "runId": "r1", "outcome": {"type": "success"}},
        reason="success",
        failure={"type": "RUN_ERROR", "message": "Failed"},
    ),
    "ai-sdk": Record(
        objects.ai_sdk,
        ("delta",),
        tool_call={"type": "tool-input-available", "toolCallId": "call1", "toolName": "look", "input": {}},
        block_end={"type": "text-end", "id": "t1"},
        end={"type": "finish", "finishReason": "stop"},
        reason="stop",
        failure={"type": "error", "errorText": "Failed"},
    ),
    "llama-index": Record(
        lambda number, text: [llama_response(objects.chat_json(number, text), text)],
        ("delta",),
        running_total=llama_response(_CHAT.usage),
        tool_call={"tool_name": "look", "tool_kwargs": {"city": "Oslo"}, "tool_id": "call1"},
        end=llama_response(_CHAT.end),
        reason="stop",
        failure=llama_response(_RESPONSES.failure),
    ),
}
