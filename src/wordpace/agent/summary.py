"""Sums up a finished run from its chunks."""

from dataclasses import dataclass

from pydantic_ai import RunUsage
from pydantic_ai.messages import ModelMessage

from wordpace.mastra import Chunk, ToolCallChunk, ToolResultChunk


@dataclass(frozen=True, kw_only=True)
class RunSummary:
    """The results of a run, as `on_finish` gets them."""

    text: str
    """The text of the last step, as in Mastra."""
    reasoning_text: str
    tool_calls: list[ToolCallChunk]
    tool_results: list[ToolResultChunk]
    usage: RunUsage
    finish_reason: str
    """"stop", "length", "content-filter", "tool-calls", "error", "aborted" or "other"."""
    messages: list[ModelMessage]
    """The whole conversation, to go on from."""


def summarise(chunks: list[Chunk], reason: str, usage: RunUsage, messages: list[ModelMessage]) -> RunSummary:
    step_starts = [position for position, chunk in enumerate(chunks) if chunk.type == "step-start"]
    last_step = chunks[max(step_starts, default=0) :]
    return RunSummary(
        text="".join(chunk.payload.text for chunk in last_step if chunk.type == "text-delta"),
        reasoning_text="".join(chunk.payload.text for chunk in chunks if chunk.type == "reasoning-delta"),
        tool_calls=[chunk for chunk in chunks if chunk.type == "tool-call"],
        tool_results=[chunk for chunk in chunks if chunk.type == "tool-result"],
        usage=usage,
        finish_reason=reason,
        messages=list(messages),
    )
