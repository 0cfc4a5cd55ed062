"""Writes what happens within a step as Mastra chunks: text, reasoning, sources, files and tool calls.

pydantic-ai streams the parts of a response, and Mastra has blocks, each with a start, deltas and an end. At
most one block of text and one of reasoning are open, and every delta is written inside its block.
"""

import json
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

from pydantic_ai import messages as ai

from wordpace import mastra

_AnyCall = ai.ToolCallPart | ai.NativeToolCallPart
_AnyChunk = Callable[..., mastra.Chunk]


class _Kind(NamedTuple):
    """The three types of chunk that make up one kind of block."""

    start: _AnyChunk
    delta: _AnyChunk
    end: _AnyChunk


_TEXT = _Kind(mastra.TextStartChunk, mastra.TextDeltaChunk, mastra.TextEndChunk)
_REASONING = _Kind(mastra.ReasoningStartChunk, mastra.ReasoningDeltaChunk, mastra.ReasoningEndChunk)


class PartWriter:
    """Takes the events of one run, and calls `write` with the type and payload of each chunk."""

    def __init__(self, write: Callable[..., None]) -> None:
        self.tool_errors: dict[str, Exception] = {}
        """What tools have raised, by the id of the call. pydantic-ai's result has only the message."""
        self._write = write
        self._block_numbers = count()
        self._blocks: dict[_Kind, str] = {}  # the ids of those that are open
        self._streaming: dict[int, _AnyCall] = {}  # the calls of this run, by their index in the response
        self._calls: dict[str, _AnyCall] = {}  # those that await a result, by their id
        self._cited_urls: set[str] = set()

    def handle(self, event: ai.AgentStreamEvent) -> None:
        match event:
            case ai.PartStartEvent():
                self._start(event.index, event.part)
            case ai.PartDeltaEvent():
                self._continue(event.index, event.delta)
            case ai.PartEndEvent():
                self._end(event.part, event.next_part_kind)
            case ai.ToolCallEvent(part=call) if self._streaming:
                self._call(mastra.ToolCallChunk, call)
            case ai.ToolCallEvent(part=call):  # an earlier run made it, and asked for approval
                self._calls[call.tool_call_id] = call
            case ai.ToolResultEvent(part=ai.ToolReturnPart() as result):
                self._result(result)

    def ask_approval(self, call: ai.ToolCallPart) -> None:
        self._call(mastra.ToolCallApprovalChunk, call)

    def end_blocks(self) -> None:
        for kind in list(self._blocks):
            self._end_block(kind, None)

    def drop_response(self) -> None:
        """Forget the response that is streaming, because another attempt takes its place."""
        self.end_blocks()
        self._streaming.clear()

    def _start(self, index: int, part: ai.ModelResponsePart) -> None:
        match part:
            case ai.TextPart():
                self._cite(part.citations)
                self._say(_TEXT, part.content)
            case ai.ThinkingPart():
                self._say(_REASONING, part.content)
            case ai.ToolCallPart() | ai.NativeToolCallPart():
                self._streaming[index] = part
                self._write_for(part, mastra.ToolInputStartChunk, mastra.ToolInputPayload)
                self._continue_call(part, part.args)
            case ai.NativeToolReturnPart():
                self._result(part)
            case ai.FilePart(content=file):
                self._write(mastra.FileChunk, mastra.FilePayload(data=file.base64, mime_type=file.media_type))

    def _continue(self, index: int, delta: object) -> None:
        match delta:
            case ai.TextPartDelta():
                if delta.content_delta:  # citations may come by themselves, after the block has ended
                    self._say(_TEXT, delta.content_delta)
                self._cite(delta.citations_delta)
            case ai.ThinkingPartDelta():
                metadata = _provider_metadata(signature=delta.signature_delta)
                self._say(_REASONING, delta.content_delta, metadata)
            case ai.ToolCallPartDelta() if index in self._streaming:
                self._continue_call(self._streaming[index], delta.args_delta)

    def _end(self, part: ai.ModelResponsePart, next_kind: str | None) -> None:
        match part:
            case ai.TextPart():
                if next_kind != "text":  # providers cut one text into parts at each citation
                    self._end_block(_TEXT, part)
                self._cite(part.citations)
            case ai.ThinkingPart():
                self._end_block(_REASONING, part)
            case ai.ToolCallPart() | ai.NativeToolCallPart():
                self._write_for(part, mastra.ToolInputEndChunk, mastra.ToolInputPayload)
                if isinstance(part, ai.NativeToolCallPart):
                    self._call(mastra.ToolCallChunk, part)

    def _say(self, kind: _Kind, text: str | None, metadata: dict[str, Any] | None = None) -> None:
        """Write a delta, and before it the start of its block if none is open."""
        if kind not in self._blocks:
            self._blocks[kind] = str(next(self._block_numbers))
            self._write(kind.start, mastra.BlockPayload(id=self._blocks[kind]))
        if text or metadata:
            payload = mastra.DeltaPayload(id=self._blocks[kind], text=text or "", provider_metadata=metadata)
            self._write(kind.delta, payload)

    def _end_block(self, kind: _Kind, part: ai.ModelResponsePart | None) -> None:
        block = self._blocks.pop(kind, None)
        if block:
            self._write(kind.end, mastra.BlockPayload(id=block, provider_metadata=_needed_back(part)))

    def _cite(self, citations: list[ai.Citation] | None) -> None:
        for citation in citations or ():
            for source in citation.sources:
                if isinstance(source, ai.WebCitationSource):
                    self._cite_page(source.url, source.title)

    def _cite_page(self, url: str, title: str | None) -> None:
        if url not in self._cited_urls:
            self._cited_urls.add(url)
            payload = mastra.SourcePayload(id=url, source_type="url", url=url, title=title)
            self._write(mastra.SourceChunk, payload)

    def _continue_call(self, call: _AnyCall, args: object) -> None:
        if args:
            text = args if isinstance(args, str) else json.dumps(args)
            self._write_for(call, mastra.ToolCallDeltaChunk, mastra.ToolDeltaPayload, args_text_delta=text)

    def _call(self, chunk_type: _AnyChunk, call: _AnyCall) -> None:
        self._calls[call.tool_call_id] = call
        fields = _call_fields(call) | {"provider_metadata": _needed_back(call)}
        self._write_for(call, chunk_type, mastra.ToolCallPayload, **fields)

    def _result(self, result: ai.BaseToolReturnPart) -> None:
        fields = _call_fields(self._calls.pop(result.tool_call_id, None))
        if result.outcome == "denied":
            self._write_for(result, mastra.ToolOutputDeniedChunk, mastra.ToolCallPayload, **fields)
        elif result.outcome in ("failed", "retried"):
            error = self.tool_errors.pop(result.tool_call_id, None) or RuntimeError(result.content)
            self._write_for(result, mastra.ToolErrorChunk, mastra.ToolErrorPayload, error=error, **fields)
        else:
            fields["result"] = result.content
            self._write_for(result, mastra.ToolResultChunk, mastra.ToolResultPayload, **fields)

    def _write_for(
        self,
        part: _AnyCall | ai.BaseToolReturnPart,
        chunk_type: _AnyChunk,
        payload_type: Callable[..., object],
        **fields: object,
    ) -> None:
        """Write a chunk about a tool's call or result."""
        payload = payload_type(tool_call_id=part.tool_call_id, tool_name=part.tool_name, **fields)
        metadata = None
        if part.ui_visibility not in (None, "public"):
            metadata = {"uiVisibility": part.ui_visibility}
        self._write(chunk_type, payload, metadata=metadata)


def _call_fields(call: _AnyCall | None) -> dict[str, Any]:
    if call is None:
        return {}
    provider_executed = True if isinstance(call, ai.NativeToolCallPart) else None  # None leaves it out
    return {"args": call.args_as_dict(), "provider_executed": provider_executed}


def _needed_back(part: object) -> dict[str, Any] | None:
    """Return what a provider wants to see again when the part comes back as history."""
    names = ("id", "signature", "provider_name", "provider_details")
    return _provider_metadata(**{name: getattr(part, name, None) for name in names})


def _provider_metadata(**fields: object) -> dict[str, Any] | None:
    """Return the fields that are given, in the shape that pydantic-ai reads from UI messages."""
    present = {name: value for name, value in fields.items() if value is not None}
    return {"pydantic_ai": present} if present else None
