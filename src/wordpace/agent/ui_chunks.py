"""Converts Mastra chunks to the AI SDK's UI message chunks, leaving out what the browser must not see."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args
from uuid import uuid4

from pydantic_ai.ui.vercel_ai import response_types as ui
from pydantic_core import to_jsonable_python

from wordpace.mastra import Chunk

_FINISH_REASONS = get_args(get_args(ui.FinishReason)[0])  # its type is `Literal[...] | None`


@dataclass(frozen=True, kw_only=True)
class UIConverter:
    """Converts one chunk at a time. Its fields are the options of `handle_chat_stream`."""

    message_id: str | None
    send_start: bool
    send_finish: bool
    send_reasoning: bool
    send_sources: bool
    on_error: Callable[[Exception], str]
    message_metadata: Callable[[Chunk], object]

    def convert(self, chunk: Chunk) -> ui.BaseChunk | None:
        """Return the chunk for the browser, or None if nothing is sent for this one."""
        match chunk.type:
            case "start" if self.send_start:
                message_id = self.message_id or chunk.payload.message_id
                return ui.StartChunk(message_id=message_id, message_metadata=self._message_metadata(chunk))
            case "finish" if self.send_finish:
                reason: Any = chunk.payload.step_result.get("reason")
                if reason not in _FINISH_REASONS:
                    reason = "other"
                return ui.FinishChunk(finish_reason=reason, message_metadata=self._message_metadata(chunk))
            case "step-start":
                return ui.StartStepChunk()
            case "step-finish":
                return ui.FinishStepChunk()
            case "error":
                return ui.ErrorChunk(error_text=self.on_error(chunk.payload.error))
            case "abort":
                return ui.AbortChunk()
        return self._content(chunk) or self._tool(chunk)

    def _content(self, chunk: Chunk) -> ui.BaseChunk | None:
        if chunk.type.startswith("reasoning") and not self.send_reasoning:
            return None
        match chunk.type:
            case "text-start":
                return ui.TextStartChunk(id=chunk.payload.id)
            case "text-delta":
                return ui.TextDeltaChunk(id=chunk.payload.id, delta=chunk.payload.text)
            case "text-end":
                return ui.TextEndChunk(id=chunk.payload.id, provider_metadata=self._provider_metadata(chunk))
            case "reasoning-start":
                return ui.ReasoningStartChunk(id=chunk.payload.id)
            case "reasoning-delta":
                return ui.ReasoningDeltaChunk(id=chunk.payload.id, delta=chunk.payload.text)
            case "reasoning-end":
                metadata = self._provider_metadata(chunk)
                return ui.ReasoningEndChunk(id=chunk.payload.id, provider_metadata=metadata)
            case "source" if self.send_sources and chunk.payload.url:
                source = chunk.payload
                return ui.SourceUrlChunk(source_id=source.id, url=chunk.payload.url, title=source.title)
            case "file":
                file = chunk.payload
                data = file.data if isinstance(file.data, str) else base64.b64encode(file.data).decode()
                return ui.FileChunk(url=f"data:{file.mime_type};base64,{data}", media_type=file.mime_type)
        return None

    def _tool(self, chunk: Chunk) -> ui.BaseChunk | None:
        visibility = (chunk.metadata or {}).get("uiVisibility")
        call_id: Any = getattr(chunk.payload, "tool_call_id", None)
        if visibility == "private":
            return None
        match chunk.type:
            case "tool-call-input-streaming-start":
                return ui.ToolInputStartChunk(tool_call_id=call_id, tool_name=chunk.payload.tool_name or "")
            case "tool-call-delta":
                return ui.ToolInputDeltaChunk(
                    tool_call_id=call_id, input_text_delta=chunk.payload.args_text_delta
                )
            case "tool-call":
                return ui.ToolInputAvailableChunk(
                    tool_call_id=call_id,
                    tool_name=chunk.payload.tool_name,
                    input=_as_json(chunk.payload.args),
                    provider_executed=chunk.payload.provider_executed,
                    provider_metadata=self._provider_metadata(chunk),
                )
            case "tool-call-approval":
                # Some servers use a call's id again, and `useChat` answers the first approval with an id.
                return ui.ToolApprovalRequestChunk(approval_id=str(uuid4()), tool_call_id=call_id)
            case "tool-output-denied":
                return ui.ToolOutputDeniedChunk(tool_call_id=call_id)
            case "tool-result":
                output = "[redacted]" if visibility == "redacted" else _as_json(chunk.payload.result)
                return ui.ToolOutputAvailableChunk(tool_call_id=call_id, output=output)
            case "tool-error":
                return ui.ToolOutputErrorChunk(
                    tool_call_id=call_id, error_text=self.on_error(chunk.payload.error)
                )
        return None

    def _message_metadata(self, chunk: Chunk) -> Any:
        return _as_json(self.message_metadata(chunk))

    def _provider_metadata(self, chunk: Any) -> Any:
        metadata = _as_json(chunk.payload.provider_metadata)
        if metadata and not self.send_reasoning:
            # OpenAI refuses an item's id if the reasoning item before it does not come back too.
            metadata.get("pydantic_ai", {}).pop("id", None)
        return metadata


def _as_json(value: object) -> Any:
    return to_jsonable_python(value, bytes_mode="base64", inf_nan_mode="null", serialize_unknown=True)
