"""What a finished run amounts to."""

from dataclasses import dataclass, replace
from itertools import dropwhile

from pydantic_ai import RunUsage
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ThinkingPart

from wordpace.mastra import Chunk, ToolCallChunk, ToolResultChunk


@dataclass(frozen=True, kw_only=True)
class RunSummary:
    text: str
    """The text of the last step, as in Mastra."""
    reasoning_text: str
    tool_calls: list[ToolCallChunk]
    tool_results: list[ToolResultChunk]
    usage: RunUsage
    finish_reason: str
    """"stop", "length", "content-filter", "tool-calls", "error" or "aborted"."""
    messages: list[ModelMessage]
    """The whole conversation, to go on from."""


def summarise(chunks: list[Chunk], reason: str, usage: RunUsage, messages: list[ModelMessage]) -> RunSummary:
    last_step = max((at for at, chunk in enumerate(chunks) if chunk.type == "step-start"), default=0)
    return RunSummary(
        text="".join(chunk.payload.text for chunk in chunks[last_step:] if chunk.type == "text-delta"),
        reasoning_text="".join(chunk.payload.text for chunk in chunks if chunk.type == "reasoning-delta"),
        tool_calls=[chunk for chunk in chunks if chunk.type == "tool-call"],
        tool_results=[chunk for chunk in chunks if chunk.type == "tool-result"],
        usage=usage,
        finish_reason=reason,
        messages=list(messages),
    )


def as_sent(run: RunSummary, sent: list[Chunk]) -> RunSummary:
    """What a run amounts to for a reader who left after these chunks."""
    summary = summarise(sent, "aborted", run.usage, run.messages)
    run_id = run.messages[-1].run_id if run.messages else None
    responses = [
        at
        for at, each in enumerate(run.messages)
        if isinstance(each, ModelResponse) and each.run_id == run_id
    ]
    # Two kinds of step have no response in this run: a rejected one, and one that resumes after an approval.
    own = dropwhile(lambda each: each.type != "step-start", sent)
    ended = sum(each.type == "step-finish" and each.payload.step_result["reason"] != "retry" for each in own)
    in_step = next(
        (each.type == "step-start" for each in reversed(sent) if each.type.startswith("step-")), False
    )
    end = responses[ended] if ended < len(responses) else len(run.messages)
    messages = run.messages[:end]
    if in_step and _has_all_results(run.messages[end : end + 2], sent):
        messages = run.messages[: end + 2]
    elif in_step and summary.text:
        unfinished = run.messages[end] if end < len(run.messages) else None
        response = unfinished if isinstance(unfinished, ModelResponse) else ModelResponse([], run_id=run_id)
        thoughts = [part for part in response.parts if isinstance(part, ThinkingPart)]
        messages.append(replace(response, parts=[*thoughts, TextPart(summary.text)], finish_reason=None))
    return replace(summary, messages=messages)


def _has_all_results(step: list[ModelMessage], sent: list[Chunk]) -> bool:
    """Whether these are a response and its tools' results, all of which were sent."""
    calls = step[0].tool_calls if len(step) == 2 and isinstance(step[0], ModelResponse) else []
    answered = {each.payload.tool_call_id for each in sent if each.type in ("tool-result", "tool-error")}
    return bool(calls) and all(call.tool_call_id in answered for call in calls)
