"""Makes a run's summary agree with what the chat route's client was sent.

The client may have got something other than what the model wrote, since a transform can change the text and
the client can leave early. The app stores the summary's messages as history, so they must say what was sent.
"""

from dataclasses import replace
from itertools import dropwhile, groupby

from pydantic_ai.messages import ModelMessage, ModelResponse, ModelResponsePart, TextPart, ThinkingPart

from wordpace.agent.summary import RunSummary, summarise
from wordpace.mastra import Chunk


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
    run_id = _latest_run_id(messages)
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
        elif _ends_a_rejected_step(chunk):
            steps.pop()
    return [["".join(deltas) for deltas in step.values()] for step in steps]


def _with_texts(response: ModelResponse, texts: list[str]) -> ModelResponse:
    """Return the response with these texts, one for each row of text parts, which streams as one block."""
    rows = [list(row) for _, row in groupby(response.parts, key=type)]
    blocks = sum(isinstance(row[0], TextPart) for row in rows)
    if blocks != len(texts):
        texts = ["".join(texts)]  # a transform has changed the blocks, so the first row gets it all
    remaining = iter(texts)
    parts: list[ModelResponsePart] = []
    for row in rows:
        if not isinstance(row[0], TextPart):
            parts += row
            continue
        text = next(remaining, "")
        if text:  # providers refuse an empty part
            parts.append(replace(row[0], content=text, citations=None))  # they point into the old text
    return replace(response, parts=parts)


def cut_short(run: RunSummary, sent: list[Chunk]) -> RunSummary:
    """Return the summary for a client that left after these chunks."""
    summary = summarise(sent, "aborted", run.usage, run.messages)
    responses = _own_responses(run.messages)
    finished = _count_finished_steps(sent)
    end = responses[finished] if finished < len(responses) else len(run.messages)
    messages = run.messages[:end]
    if not _ends_inside_a_step(sent):
        return replace(summary, messages=messages)

    step = run.messages[end : end + 2]  # its response and its tools' results, as far as the run got
    if _has_all_results(step, sent):
        messages += step
    elif summary.text:
        response = ModelResponse([], run_id=_latest_run_id(run.messages))
        if step and isinstance(step[0], ModelResponse):
            response = step[0]
        messages.append(_unfinished(response, summary.text))
    return replace(summary, messages=messages)


def _count_finished_steps(sent: list[Chunk]) -> int:
    """Count the finished steps that have a response in this run.

    Two kinds of step have none: a rejected one, and one that resumes after an approval, which has no start.
    """
    from_first_start = dropwhile(lambda chunk: chunk.type != "step-start", sent)
    return sum(chunk.type == "step-finish" and not _ends_a_rejected_step(chunk) for chunk in from_first_start)


def _ends_a_rejected_step(chunk: Chunk) -> bool:
    return chunk.type == "step-finish" and chunk.payload.step_result["reason"] == "retry"


def _ends_inside_a_step(sent: list[Chunk]) -> bool:
    for chunk in reversed(sent):
        if chunk.type.startswith("step-"):
            return chunk.type == "step-start"
    return False


def _has_all_results(step: list[ModelMessage], sent: list[Chunk]) -> bool:
    """Return whether these are a response and its tools' results, all of which were sent."""
    if len(step) < 2 or not isinstance(step[0], ModelResponse):
        return False
    calls = step[0].tool_calls
    answered = {each.payload.tool_call_id for each in sent if each.type in ("tool-result", "tool-error")}
    return bool(calls) and all(call.tool_call_id in answered for call in calls)


def _unfinished(response: ModelResponse, text: str) -> ModelResponse:
    """Return the response with only its thoughts and this text."""
    thoughts = [part for part in response.parts if isinstance(part, ThinkingPart)]
    return replace(response, parts=[*thoughts, TextPart(text)], finish_reason=None)


def _latest_run_id(messages: list[ModelMessage]) -> str | None:
    return messages[-1].run_id if messages else None
