"""One class for each type of chunk."""

from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, replace
from inspect import get_annotations
from typing import Any, ClassVar, Literal, Self, TypeAlias, get_args

from wordpace.mastra import payloads
from wordpace.mastra.record import Record


@dataclass(frozen=True, kw_only=True)
class _Chunk(Record):
    type: ClassVar[str]
    payload: Record
    run_id: str
    from_: str
    metadata: Mapping[str, Any] | None = None

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        chunk = super().from_json(data)
        extra = dict(chunk.extra)
        if extra.pop("type", None) != cls.type:
            raise ValueError(f"{cls.__name__} needs the type {cls.type!r}, not {data.get('type')!r}")
        payload = _payload_type(cls).from_json(data["payload"])
        return replace(chunk, payload=payload, extra=extra)

    def to_json(self) -> dict[str, Any]:
        return {"type": self.type, **super().to_json()}


def _payload_type(chunk: type) -> Any:
    return ChainMap(*map(get_annotations, chunk.__mro__))["payload"]  # annotations are not inherited


@dataclass(frozen=True, kw_only=True)
class StartChunk(_Chunk):
    type: ClassVar[Literal["start"]] = "start"
    payload: payloads.StartPayload


@dataclass(frozen=True, kw_only=True)
class StepStartChunk(_Chunk):
    type: ClassVar[Literal["step-start"]] = "step-start"
    payload: payloads.StartPayload


@dataclass(frozen=True, kw_only=True)
class TextStartChunk(_Chunk):
    type: ClassVar[Literal["text-start"]] = "text-start"
    payload: payloads.BlockPayload


@dataclass(frozen=True, kw_only=True)
class TextDeltaChunk(_Chunk):
    type: ClassVar[Literal["text-delta"]] = "text-delta"
    payload: payloads.DeltaPayload


@dataclass(frozen=True, kw_only=True)
class TextEndChunk(_Chunk):
    type: ClassVar[Literal["text-end"]] = "text-end"
    payload: payloads.BlockPayload


@dataclass(frozen=True, kw_only=True)
class ReasoningStartChunk(_Chunk):
    type: ClassVar[Literal["reasoning-start"]] = "reasoning-start"
    payload: payloads.BlockPayload


@dataclass(frozen=True, kw_only=True)
class ReasoningDeltaChunk(_Chunk):
    type: ClassVar[Literal["reasoning-delta"]] = "reasoning-delta"
    payload: payloads.DeltaPayload


@dataclass(frozen=True, kw_only=True)
class ReasoningEndChunk(_Chunk):
    type: ClassVar[Literal["reasoning-end"]] = "reasoning-end"
    payload: payloads.BlockPayload


@dataclass(frozen=True, kw_only=True)
class ToolInputStartChunk(_Chunk):
    type: ClassVar[Literal["tool-call-input-streaming-start"]] = "tool-call-input-streaming-start"
    payload: payloads.ToolInputPayload


@dataclass(frozen=True, kw_only=True)
class ToolCallDeltaChunk(_Chunk):
    type: ClassVar[Literal["tool-call-delta"]] = "tool-call-delta"
    payload: payloads.ToolDeltaPayload


@dataclass(frozen=True, kw_only=True)
class ToolInputEndChunk(_Chunk):
    type: ClassVar[Literal["tool-call-input-streaming-end"]] = "tool-call-input-streaming-end"
    payload: payloads.ToolInputPayload


@dataclass(frozen=True, kw_only=True)
class ToolCallChunk(_Chunk):
    type: ClassVar[Literal["tool-call"]] = "tool-call"
    payload: payloads.ToolCallPayload


@dataclass(frozen=True, kw_only=True)
class ToolCallApprovalChunk(_Chunk):
    type: ClassVar[Literal["tool-call-approval"]] = "tool-call-approval"
    payload: payloads.ToolCallPayload


@dataclass(frozen=True, kw_only=True)
class ToolOutputDeniedChunk(_Chunk):
    type: ClassVar[Literal["tool-output-denied"]] = "tool-output-denied"
    payload: payloads.ToolCallPayload


@dataclass(frozen=True, kw_only=True)
class ToolResultChunk(_Chunk):
    type: ClassVar[Literal["tool-result"]] = "tool-result"
    payload: payloads.ToolResultPayload


@dataclass(frozen=True, kw_only=True)
class ToolErrorChunk(_Chunk):
    type: ClassVar[Literal["tool-error"]] = "tool-error"
    payload: payloads.ToolErrorPayload


@dataclass(frozen=True, kw_only=True)
class SourceChunk(_Chunk):
    type: ClassVar[Literal["source"]] = "source"
    payload: payloads.SourcePayload


@dataclass(frozen=True, kw_only=True)
class FileChunk(_Chunk):
    type: ClassVar[Literal["file"]] = "file"
    payload: payloads.FilePayload


@dataclass(frozen=True, kw_only=True)
class ErrorChunk(_Chunk):
    type: ClassVar[Literal["error"]] = "error"
    payload: payloads.ErrorPayload


@dataclass(frozen=True, kw_only=True)
class AbortChunk(_Chunk):
    type: ClassVar[Literal["abort"]] = "abort"
    payload: payloads.AbortPayload


@dataclass(frozen=True, kw_only=True)
class StepFinishChunk(_Chunk):
    type: ClassVar[Literal["step-finish"]] = "step-finish"
    payload: payloads.FinishPayload


@dataclass(frozen=True, kw_only=True)
class FinishChunk(_Chunk):
    type: ClassVar[Literal["finish"]] = "finish"
    payload: payloads.FinishPayload


@dataclass(frozen=True, kw_only=True)
class OtherChunk(Record):
    """A chunk of any other type, such as `data-*`. It is no `Chunk`, since it would spoil narrowing."""

    type: str
    payload: Any = None
    run_id: str | None = None
    from_: str | None = None
    metadata: Mapping[str, Any] | None = None


Chunk: TypeAlias = (
    StartChunk
    | StepStartChunk
    | TextStartChunk
    | TextDeltaChunk
    | TextEndChunk
    | ReasoningStartChunk
    | ReasoningDeltaChunk
    | ReasoningEndChunk
    | ToolInputStartChunk
    | ToolCallDeltaChunk
    | ToolInputEndChunk
    | ToolCallChunk
    | ToolCallApprovalChunk
    | ToolOutputDeniedChunk
    | ToolResultChunk
    | ToolErrorChunk
    | SourceChunk
    | FileChunk
    | ErrorChunk
    | AbortChunk
    | StepFinishChunk
    | FinishChunk
)

_BY_TYPE: dict[object, type[Chunk]] = {cls.type: cls for cls in get_args(Chunk)}


def chunk_from_json(data: Mapping[str, Any]) -> Chunk | OtherChunk:
    """Read one chunk of Mastra's JSON, already parsed."""
    other = OtherChunk.from_json(data)
    if other.type in _BY_TYPE:
        return _BY_TYPE[other.type].from_json(data)
    return other
