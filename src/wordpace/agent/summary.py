"""What a finished run amounts to.

`summarise` reads that from the run's own chunks. The chat route's reader may have got something else, since
a transform can change the text and the reader can leave early. `with_sent_text` and `as_sent` allow for that.
"""

from dataclasses import dataclass, replace
from itertools import dropwhile, groupby

from pydantic_ai import RunUsage
from pydantic_ai.messages import ModelMessage, ModelResponse, ModelResponsePart, TextPart, ThinkingPart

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
    """"stop", "length", "content-filter", "tool-calls", "error", "aborted" or "other"."""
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


def with_sent_text(run: RunSummary, written: list[Chunk], sent: list[Chunk]) -> RunSummary:
    """Return the summary with the text of the chunks that were sent, in place of what the model wrote."""
    messages = list(run.messages)
    steps = zip(_own_responses(messages), _texts_by_step(written), _texts_by_step(sent), strict=False)
    for position, written_texts, sent_texts in steps:
        response = messages[position]
        if isinstance(response, ModelResponse) and "".join(sent_texts) != "".join(written_texts):
            messages[position] = _with_texts(response, sent_texts)
    summary = summarise(sent, run.finish_reason, run.usage, messages)
    return replace(run, text=summary.text, reasoning_text=summary.reasoning_text, messages=messages)


def _own_responses(messages: list[ModelMessage]) -> list[int]:
    """Return the positions of the latest run's responses."""
    run_id = messages[-1].run_id if messages else None
    return [
        position
        for position, message in enumerate(messages)
        if isinstance(message, ModelResponse) and message.run_id == run_id
    ]


def _texts_by_step(chunks: list[Chunk]) -> list[list[str]]:
    """Return the text of each block, for each step that has a response."""
    steps: list[dict[str, list[str]]] = []  # the deltas, by the id of their block
    for chunk in chunks:
        if chunk.type == "step-start":
            steps.append({})
        elif not steps:  # a run that resumes after an approval begins in the middle of a step
            continue
        elif chunk.type == "text-start":
            steps[-1].setdefault(chunk.payload.id, [])
        elif chunk.type == "text-delta":
            steps[-1].setdefault(chunk.payload.id, []).append(chunk.payload.text)
        elif chunk.type == "step-finish" and chunk.payload.step_result["reason"] == "retry":
            steps.pop()
    return [["".join(deltas) for deltas in step.values()] for step in steps]


def _with_texts(response: ModelResponse, texts: list[str]) -> ModelResponse:
    """Return the response with these texts, one for each run of text parts, which streams as one block."""
    runs = [list(run) for _, run in groupby(response.parts, key=type)]
    if sum(isinstance(run[0], TextPart) for run in runs) != len(texts):
        texts = ["".join(texts)]  # a transform has changed the blocks, so the first run gets it all
    remaining = iter(texts)
    parts: list[ModelResponsePart] = []
    for run in runs:
        if not isinstance(run[0], TextPart):
            parts += run
            continue
        text = next(remaining, "")
        if text:  # providers refuse an empty part
            parts.append(replace(run[0], content=text, citations=None))  # they point into the old text
    return replace(response, parts=parts)


def as_sent(run: RunSummary, sent: list[Chunk]) -> RunSummary:
    """What a run amounts to for a reader who left after these chunks."""
    summary = summarise(sent, "aborted", run.usage, run.messages)
    run_id = run.messages[-1].run_id if run.messages else None
    responses = _own_responses(run.messages)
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
