"""Each built-in dialect's speakers: two that take turns four characters at a time."""

import asyncio
import operator
from itertools import chain, zip_longest
from typing import Annotated, TypedDict

import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessageChunk
from langgraph.config import get_stream_writer
from langgraph.graph import START, StateGraph
from langgraph.types import Send
from pydantic_ai import PartDeltaEvent, PartEndEvent, TextPart, TextPartDelta
from pydantic_ai.messages import ModelResponseOrigin

from tests.dialects.oracles import TO_SDK
from tests.kit.chunks import chat_chunk, chunk, delta
from tests.kit.markdown import in_fours
from tests.kit.runs import at_once, both_drivers, recut, run_async

SAID = [["Hi ", "👩\u200d🚀"], ["Rainbows ", "form ", "in ", "falling ", "drops."]]


def responses(kind, **fields):
    return {"type": f"response.{kind}", "output_index": 0, "content_index": 0, **fields}


def gemini(index, text, **more):
    return {"candidates": [{"index": index, "content": {"parts": [{"text": text}]}, **more}]}


def node(number, **fields):
    metadata = {"langgraph_node": "writer", "langgraph_checkpoint_ns": f"writer:{number}"}
    return "messages", (AIMessageChunk(**fields, id="same"), metadata)


def origin(number):
    return ModelResponseOrigin(run_id=f"run {number}", run_step=1)


# How speaker `n` says a text, and how it ends.
SPEAKERS = {
    "chat choices": (lambda n, text: chat_chunk(index=n, content=text), lambda n: chat_chunk("stop", n)),
    "chat objects": (
        lambda n, text: TO_SDK["openai-chat"](chat_chunk(index=n, content=text)),
        lambda n: TO_SDK["openai-chat"](chat_chunk("stop", n)),
    ),
    "chat completions": (
        lambda n, text: chat_chunk(content=text) | {"id": f"c{n}"},
        lambda n: chat_chunk(usage={"total_tokens": 1}) | {"id": f"c{n}", "choices": []},
    ),
    "chat helper": (
        lambda n, text: {"type": "chunk", "chunk": chat_chunk(index=n, content=text)},
        lambda n: {"type": "chunk", "chunk": chat_chunk("stop", n)},
    ),
    "legacy choices": (
        lambda n, text: {"choices": [{"index": n, "text": text}]},
        lambda n: {"choices": [{"index": n, "text": "", "finish_reason": "stop"}]},
    ),
    "responses streams": (
        lambda n, text: responses("output_text.delta", stream_id=f"s{n}", delta=text),
        lambda n: responses("completed", stream_id=f"s{n}", response={"id": "r"}),
    ),
    "realtime responses": (
        lambda n, text: responses("output_text.delta", response_id=f"r{n}", delta=text),
        lambda n: responses("done", response={"id": f"r{n}"}),
    ),
    "responses agents": (
        lambda n, text: responses("output_text.delta", agent={"agent_name": f"a{n}"}, delta=text),
        lambda n: responses("output_text.done", agent={"agent_name": f"a{n}"}),
    ),
    "gemini": (gemini, lambda n: gemini(n, "", finishReason="STOP")),
    "langchain": (
        lambda n, text: AIMessageChunk(text, id=f"m{n}"),
        lambda n: AIMessageChunk("", id=f"m{n}", chunk_position="last"),
    ),
    "langgraph calls": (
        lambda n, text: node(n, content=text),
        lambda n: node(n, content="", chunk_position="last"),
    ),
    "langgraph updates": (
        lambda n, text: ("messages", (AIMessageChunk(text, id="same"), {"langgraph_node": f"n{n}"})),
        lambda n: ("updates", {f"n{n}": {}}),
    ),
    "mastra": (lambda n, text: delta(text, run=f"r{n}"), lambda n: chunk("finish", run=f"r{n}")),
    "pydantic-ai": (
        lambda n, text: PartDeltaEvent(index=0, delta=TextPartDelta(text), origin=origin(n)),
        lambda n: PartEndEvent(index=0, part=TextPart(""), origin=origin(n)),
    ),
    "ag-ui messages": (
        lambda n, text: {"type": "TEXT_MESSAGE_CONTENT", "messageId": f"m{n}", "delta": text},
        lambda n: {"type": "TOOL_CALL_START", "toolCallId": f"t{n}", "parentMessageId": f"m{n}"},
    ),
    "ag-ui sub-agents": (
        lambda n, text: {"type": "TEXT_MESSAGE_CHUNK", "subagentRunId": f"s{n}", "delta": text},
        lambda n: {"type": "SUBAGENT_FINISHED", "subagentRunId": f"s{n}"},
    ),
    "ai-sdk": (
        lambda n, text: {"type": "text-delta", "id": f"t{n}", "delta": text},
        lambda n: {"type": "text-end", "id": f"t{n}"},
    ),
}
PROGRESS = {
    "chat helper": {"type": "content.done"},
    "langgraph calls": ("custom", {"percent": 50}),
    "ag-ui messages": {"type": "STATE_DELTA", "delta": []},
    "ai-sdk": {"type": "data-status", "transient": True},
}


def taking_turns(*streams):
    return [item for item in chain(*zip_longest(*streams)) if item is not None]


@both_drivers
@pytest.mark.parametrize("format", SPEAKERS)
def test_each_speaker_keeps_its_words_and_its_ending(format, run):
    say, end = SPEAKERS[format]
    streams = [
        [*(say(n, text) for text in in_fours("".join(pieces))), end(n)] for n, pieces in enumerate(SAID)
    ]
    output = list(
        map(repr, run(at_once(taking_turns(*streams)), chunking="word", delay_in_ms=10, parallel=True).items)
    )
    expected = [[*(repr(say(n, piece)) for piece in pieces), repr(end(n))] for n, pieces in enumerate(SAID)]
    assert sorted(output) == sorted(chain(*expected))
    if format != "pydantic-ai":  # whose `repr` leaves out the speaker
        assert [[item for item in output if item in own] for own in expected] == expected
    assert output.index(expected[0][-1]) < output.index(expected[1][3])


@pytest.mark.parametrize("format", SPEAKERS)
def test_without_the_option_no_text_changes_speaker(format):
    say, _ = SPEAKERS[format]
    items = [say(0, "Your"), say(1, "Dear"), say(0, "s"), say(1, "est")]
    if format == "chat completions":  # a new id alone begins no response
        items[:0] = [chat_chunk(role="assistant") | {"id": f"c{n}"} for n in range(2)]
    assert list(map(repr, recut(items))) == list(map(repr, items))


@pytest.mark.parametrize("format", PROGRESS)
def test_progress_cuts_a_word_only_without_the_option(format):
    say, _ = SPEAKERS[format]
    items = [say(0, "rain"), PROGRESS[format], say(0, "bow")]
    assert recut(items) == items
    assert recut(items, parallel=True) == [PROGRESS[format], say(0, "rainbow")]


def test_a_responses_client_that_resumes_loses_no_agents_text():
    say, end = SPEAKERS["responses agents"]
    streams = [
        [*(say(n, text) for text in in_fours("".join(pieces))), end(n)] for n, pieces in enumerate(SAID)
    ]
    events = [*taking_turns(*reversed(streams)), responses("completed", response={"id": "r"})]
    events = [event | {"sequence_number": number} for number, event in enumerate(events)]
    output = run_async(at_once(events), chunking="word", delay_in_ms=10, parallel=True).items

    def said(events, n):
        return "".join(e.get("delta", "|") for e in events if e.get("agent") == {"agent_name": f"a{n}"})

    numbers = [event["sequence_number"] for event in output]
    assert numbers == sorted(numbers)
    assert output[-1] is events[-1]
    for count, number in enumerate(numbers, 1):
        for n in range(2):
            assert said(output[:count], n).startswith(said(events[: number + 1], n))


def test_each_responses_stream_has_numbers_of_its_own():
    say, _ = SPEAKERS["responses streams"]
    events = [say(0, "a b") | {"sequence_number": 70}, say(1, "c d") | {"sequence_number": 5}]
    numbers = {event["delta"]: event["sequence_number"] for event in recut(events, parallel=True)}
    assert numbers == {"a ": 69, "b": 70, "c ": 4, "d": 5}


def test_a_real_graph_that_fans_out():
    class State(TypedDict):
        answers: Annotated[list, operator.add]

    async def write(text):
        async for _ in GenericFakeChatModel(messages=iter([text])).astream("Hi"):
            get_stream_writer()("working")
        return {"answers": [text]}

    async def stream():
        return [item async for item in graph.astream({}, stream_mode=["messages", "updates", "custom"])]

    texts = ["Rain falls. Light bends.", "The sun is low behind you. Each drop is a prism. Look up."]
    builder = StateGraph(State).add_node(write)
    graph = builder.add_conditional_edges(START, lambda _: [Send("write", text) for text in texts]).compile()
    items = asyncio.run(stream())
    output = recut(items, "sentence", parallel=True)
    sentences = {}
    for mode, data in output:
        if mode == "messages" and data[0].text:
            sentences.setdefault(data[1]["langgraph_checkpoint_ns"], []).append(data[0].text.strip())
    assert sorted(map(len, sentences.values())) == [2, 3]
    assert sorted(map(" ".join, sentences.values())) == texts
    assert [item for item in output if item[0] != "messages"] == [
        item for item in items if item[0] != "messages"
    ]


def test_two_calls_in_one_langgraph_node_have_a_lane_each():
    said = [("a", "Rain"), ("b", "Sun"), ("a", "bows"), ("b", "light")]
    items = [(AIMessageChunk(text, id=call), {"langgraph_node": "both"}) for call, text in said]
    assert [chunk.text for chunk, _ in recut(items, parallel=True)] == ["Rainbows", "Sunlight"]
