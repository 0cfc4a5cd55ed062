"""LangChain, LangGraph, LiteLLM, pydantic-ai and the Agents SDK, against their own ways of adding up."""

import asyncio
import dataclasses
import json
import operator
import re
from collections import namedtuple
from functools import reduce

import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessageChunk
from langchain_core.output_parsers import StrOutputParser
from langchain_core.runnables import RunnableLambda, RunnablePassthrough
from langgraph.graph import START, MessagesState, StateGraph
from langgraph_sdk.schema import StreamPart
from pydantic_ai import Agent, PartDeltaEvent, ThinkingPartDelta

from tests.dialects.oracles import as_dict
from tests.kit import samples
from tests.kit.chunks import chat_chunk
from tests.kit.models import ScriptedModel
from tests.kit.runs import recut
from wordpace import smooth_stream
from wordpace.recordings.virtual_time import run_virtually

CALL = {"name": "tide", "args": '{"port": "Brest"}', "id": "call-1", "index": 0}
ENDING = {
    "usage_metadata": {"input_tokens": 3, "output_tokens": 9, "total_tokens": 12},
    "response_metadata": {"finish_reason": "stop", "model_provider": "anthropic"},
    "tool_call_chunks": [CALL],
    "chunk_position": "last",
}


def blocks(kind, **more):
    return lambda text: {"content": [{"type": kind, kind: text, "index": 0, **more}]}


@pytest.mark.parametrize("shape", ["sdk", "dict"])
@pytest.mark.parametrize(
    "carrying",
    [
        lambda text: {"content": text},
        lambda text: {"content": "", "additional_kwargs": {"reasoning_content": text}},
        blocks("text"),
        blocks("thinking"),
        blocks("reasoning", id="rs_1"),
        lambda text: {
            "content": [{"type": "reasoning", "index": 0, "summary": [{"index": 0, "text": text}]}]
        },
        lambda text: {
            "content": [{"type": "reasoning_content", "index": 0, "reasoning_content": {"text": text}}]
        },
    ],
)
def test_langchain_chunks_add_up_the_same(carrying, shape):
    provider = {"response_metadata": {"model_provider": "anthropic"}}
    chunks = [
        AIMessageChunk(**carrying("one t"), **provider, id="m1"),
        AIMessageChunk(**carrying("wo three four"), **ENDING, id="m1"),
    ]
    if shape == "dict":
        output = [AIMessageChunk(**item) for item in recut(chunk.model_dump() for chunk in chunks)]
    else:
        output = recut(chunks)
    assert reduce(operator.add, output) == reduce(operator.add, chunks)
    for piece, text in zip(output, ["one ", "two ", "three ", "four"], strict=False):
        assert piece.model_dump(include=carrying(text).keys()) == carrying(text)
    assert len(output) == 5
    assert output[1].response_metadata == provider["response_metadata"]


def test_langchain_chunks_without_ids_are_one_run():
    assert [chunk.text for chunk in recut([AIMessageChunk("hel"), AIMessageChunk("lo")])] == ["hello"]


Part = namedtuple("Part", "event data")


@pytest.mark.parametrize(
    "layout",
    [
        lambda pair: pair,
        lambda pair: ("messages", pair),
        lambda pair: (("outer:1",), pair),
        lambda pair: (("outer:1",), "messages", pair),
        lambda pair: {"type": "messages", "ns": (), "data": pair},
        lambda pair: [pair[0].model_dump(), pair[1]],
        lambda pair: Part("messages", [pair[0].model_dump(), pair[1]]),
    ],
)
def test_parallel_langgraph_nodes_do_not_mix(layout):
    def said(node, text):
        return layout((AIMessageChunk(text, id="same"), {"langgraph_node": node}))

    output = recut([said("a", "one t"), said("a", "w"), said("b", "ei"), said("a", "o")])
    assert output == [said("a", "one "), said("a", "tw"), said("b", "ei"), said("a", "o")]
    assert type(output[0]) is type(said("a", ""))


@pytest.mark.parametrize("mode", ["messages", ["messages", "updates"]])
@pytest.mark.parametrize("options", [{}, {"subgraphs": True}, {"version": "v2"}])
def test_a_real_graphs_layouts(mode, options):
    model = GenericFakeChatModel(messages=iter(["one two"]))
    builder = StateGraph(MessagesState).add_node("a", lambda state: {"messages": model.invoke("Hi")})
    items = builder.add_edge(START, "a").compile().stream({"messages": []}, stream_mode=mode, **options)
    assert "AIMessageChunk(content='one '" in repr(recut(items))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore", "error:wordpace")
def test_litellms_builder_gives_the_same_message():
    import litellm

    call = {"index": 0, "id": "call-1", "type": "function", "function": {"name": "tide", "arguments": "{}"}}
    events = [
        *samples.openai_chat()[:-2],
        chat_chunk(reasoning_content="a b", content="c d", tool_calls=[call]),
    ]
    chunks = [
        litellm.ModelResponseStream(**event) for event in [*events, chat_chunk("stop", usage=samples.USAGE)]
    ]
    output = recut(chunks)
    assert "inside " in [chunk.choices[0].delta.content for chunk in output]
    assert as_dict(litellm.stream_chunk_builder(output)) == as_dict(litellm.stream_chunk_builder(chunks))


@pytest.mark.parametrize("shape", ["sdk", "dict"])
def test_pydantic_ai_deltas_add_up_to_each_part(shape):
    async def native_events():
        thinking = {"type": "reasoning-delta", "delta": "one t"}
        signed = {
            "type": "reasoning-delta",
            "delta": "wo three",
            "providerMetadata": {"mock": {"signature": "s"}},
        }
        async with Agent(ScriptedModel([thinking, signed, *samples.DELTAS])).run_stream_events(
            "Hi"
        ) as events:
            return [event async for event in events][:-1]

    events = run_virtually(native_events())
    output = recut(events)
    if shape == "dict":
        as_json = [json.loads(json.dumps(dataclasses.asdict(event), default=str)) for event in events]
        texts = [event["delta"]["content_delta"] for event in recut(as_json) if "delta" in event]
    else:
        texts = [event.delta.content_delta for event in output if event.event_kind == "part_delta"]
    assert [text.strip() for text in texts] == ["one", "two", "three", *samples.TEXT.split()]
    for event in output:
        if event.event_kind == "part_start":
            part = event.part
        elif event.event_kind == "part_delta":
            part = event.delta.apply(part)
        elif event.event_kind == "part_end":
            assert part == event.part


@pytest.mark.parametrize("block", [lambda text: {"type": "text", "text": text}, str])
def test_langchain_blocks_without_an_index_add_up_as_they_came(block):
    chunks = [AIMessageChunk([block(text)], id="m1") for text in samples.DELTAS]
    assert reduce(operator.add, recut(chunks)) == reduce(operator.add, chunks)
    assert "".join(smooth_stream()(chunks).text()) == samples.TEXT


def test_a_signature_keeps_the_name_of_its_provider():
    signed = ThinkingPartDelta(content_delta="wo", signature_delta="s", provider_name="acme")
    deltas = [ThinkingPartDelta(content_delta="t"), signed]
    (event,) = recut(PartDeltaEvent(index=0, delta=delta) for delta in deltas)
    assert event.delta == dataclasses.replace(signed, content_delta="two")


def test_a_langgraph_servers_parts_give_an_id_with_the_last_of_their_text():
    def part(text, id):
        return StreamPart("messages|outer:1", [AIMessageChunk(text, id="m").model_dump(), {"n": 1}], id)

    output = recut([part("one t", "1"), part("wo three", "2")])
    assert output == [part("one ", None), part("two ", "1"), part("three", "2")]
    assert type(output[0]) is StreamPart


def test_realtimes_older_text_events():
    def event(text):
        return {"type": "response.text.delta", "event_id": "e", "response_id": "r", "delta": text}

    assert recut([event("a b")]) == [event("a "), event("b")]


def test_ag_ui_deltas_with_raw_events_leave_none_empty():
    events = [
        {"type": "TEXT_MESSAGE_CONTENT", "delta": text, "rawEvent": {"n": text}, "metadata": {text: 1}}
        for text in "ab"
    ]
    assert recut(events) == [events[1] | {"delta": "ab", "metadata": {"a": 1, "b": 1}}]


def chain_of(*answers):
    models = [GenericFakeChatModel(messages=iter([answer])) | StrOutputParser() for answer in answers]
    return RunnableLambda(str) | {str(number): model for number, model in enumerate(models)}


@pytest.mark.parametrize("parallel", [False, True])
def test_a_chains_own_events_cut_no_word_and_add_no_text(parallel):
    async def events():
        return [event async for event in chain_of(*answers).astream_events("Hi")]

    answers = ["Rain falls.", "The sun is low."][: 1 + parallel]
    source = asyncio.run(events())
    smooth = smooth_stream(chunking="word", delay_in_ms=None, parallel=parallel)
    words = sorted(re.findall(r"\S+ ?", "\n".join(answers)))
    shown = list(smooth(source).text(separator=""))
    if parallel:  # the models run in threads, and if they overlap, the one that waited shows words together
        shown = [word for update in shown for word in re.split(r"(?<= )(?=\S)", update)]
    assert sorted(shown) == words
    output = list(smooth(source))
    texts = [event["data"]["chunk"].content for event in output if event["event"] == "on_chat_model_stream"]
    assert sorted(filter(None, texts)) == words
    assert output[-1] is source[-1]
    assert {id(event) for event in source if event["event"] != "on_chat_model_stream"} <= set(map(id, output))


@pytest.mark.parametrize("ending", [RunnablePassthrough(), StrOutputParser()], ids=["message", "string"])
def test_the_transform_as_a_step_of_a_chain_says_what_to_write(ending):
    chain = GenericFakeChatModel(messages=iter(["one two"])) | ending | smooth_stream()
    with pytest.raises(TypeError, match=r"yield from smooth\(chunks\)"):
        list(chain.stream("Hi"))
