"""What each kind of chunk carries."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from wordpace.mastra.record import Record


@dataclass(frozen=True, kw_only=True)
class BlockPayload(Record):
    """The start or end of a block of text or reasoning."""

    id: str
    provider_metadata: Mapping[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class DeltaPayload(Record):
    id: str
    text: str
    provider_metadata: Mapping[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class StartPayload(Record):
    """The start of a run, or of one of its steps."""

    message_id: str | None = None


@dataclass(frozen=True, kw_only=True)
class FinishPayload(Record):
    """The end of a run, or of one of its steps."""

    step_result: Mapping[str, Any]
    output: Mapping[str, Any] | None = None
    message_id: str | None = None


@dataclass(frozen=True, kw_only=True)
class ToolInputPayload(Record):
    """The start or end of a tool call's streamed arguments."""

    tool_call_id: str
    tool_name: str | None = None
    provider_metadata: Mapping[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class ToolDeltaPayload(Record):
    tool_call_id: str
    args_text_delta: str
    tool_name: str | None = None
    provider_metadata: Mapping[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class ToolCallPayload(Record):
    tool_call_id: str
    tool_name: str
    args: Any = None
    provider_executed: bool | None = None
    provider_metadata: Mapping[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class ToolResultPayload(ToolCallPayload):
    result: Any = None


@dataclass(frozen=True, kw_only=True)
class ToolErrorPayload(ToolCallPayload):
    error: Any


@dataclass(frozen=True, kw_only=True)
class SourcePayload(Record):
    id: str
    source_type: str
    title: str | None = None
    url: str | None = None
    provider_metadata: Mapping[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class FilePayload(Record):
    data: str | bytes
    mime_type: str
    filename: str | None = None
    provider_metadata: Mapping[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class ErrorPayload(Record):
    error: Any


@dataclass(frozen=True, kw_only=True)
class AbortPayload(Record):
    """Has no fields of its own."""
