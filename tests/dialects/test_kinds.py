"""`kinds`: tool input flows if it is asked for, and reasoning passes if it is not."""

import json
import operator
import re
from functools import reduce
from itertools import accumulate

import anthropic
import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessageChunk
from pydantic_ai import PartDeltaEvent, PartStartEvent, ToolCallPart, ToolCallPartDelta

from tests.dialects.oracles import ACCUMULATORS, TO_SDK, fold
from tests.kit import samples
from tests.kit.chunks import chat_chunk, chunk, delta
from tests.kit.runs import at_once, recut, run_async, spaced
from tests.kit.wire import serving_as, streams
from wordpace import smooth_stream
from wordpace.mastra import chunk_from_json

ALL = {"text", "reasoning", "tool-input"}
ARGUMENTS = [json.dumps({"title": f'Caf\u00e9 "{n}" 🌈\nand a longer line'}) for n in range(2)]
MESSAGES = [{"role": "user", "content": "Hi"}]


def chat_call(n, text, first):
    head = {"id": f"call-{n}", "type": "function"} if first else {}
    function = {"arguments": text} | ({"name": "write"} if first else {})
    return {"index": n, **head, "function": function}


def chat_chunks():
    both = [chat_call(n, arguments[:13], True) for n, arguments in enumerate(ARGUMENTS)]
    rest = [
        chat_chunk(tool_calls=[chat_call(n, arguments[13:], False)]) for n, arguments in enumerate(ARGUMENTS)
    ]
    return [chat_chunk(role="assistant", content="On it.", tool_calls=both), *rest, chat_chunk("tool_calls")]


def anthropic_events():
    start, *_, stop_reason, stop = samples.anthropic()
    events = [start]
    for n, arguments in enumerate(ARGUMENTS):
        block = {"type": "tool_use", "id": f"call-{n}", "name": "write", "input": {}}
        deltas = [
            {"type": "input_json_delta", "partial_json": text}
            for text in ("", arguments[:13], arguments[13:])
        ]
        events += [
            {"type": "content_block_start", "index": n, "content_block": block},
            *({"type": "content_block_delta", "index": n, "delta": each} for each in deltas),
            {"type": "content_block_stop", "index": n},
        ]
    return [*events, stop_reason, stop]


@pytest.mark.parametrize("shape", ["dict", "sdk"])
@pytest.mark.parametrize(("format", "load"), [("openai-chat", chat_chunks), ("anthropic", anthropic_events)])
def test_the_sdks_accumulator_gives_the_same_calls(format, load, shape):
    items = load() if shape == "dict" else list(map(TO_SDK[format], load()))
    output = recut(items, "line", kinds=ALL)
    assert len(output) > len(items) + 6
    assert ACCUMULATORS[format](output) == ACCUMULATORS[format](items)


@pytest.mark.parametrize(
    ("format", "load"), streams("openai-chat", "openai-responses", "anthropic", "bedrock")
)
@pytest.mark.parametrize("kinds", [ALL, {"tool-input"}, {"text"}], ids=["all", "tool-input", "text"])
def test_whole_streams_add_up_the_same(format, load, kinds):
    output = run_async(spaced(load(), 0.02), kinds=kinds).items
    if accumulate := ACCUMULATORS.get(format):
        assert accumulate(output) == accumulate(load())
    theirs, ours = fold(load()), fold(output)
    for path in theirs.keys() | ours.keys():
        join = "".join if path[-1] in ("arguments", "partial_json", "input") else list
        assert join(ours[path]) == join(theirs[path])


def test_anthropics_helper_echoes_each_piece():
    with (
        serving_as("anthropic", anthropic_events()) as endpoint,
        anthropic.Anthropic(base_url=endpoint.url, api_key="-") as client,
        client.messages.stream(model="m", max_tokens=9, messages=MESSAGES) as stream,
    ):
        output = recut(stream, kinds=ALL)
    pieces = [
        e.delta.partial_json for e in output if e.type == "content_block_delta" and e.delta.partial_json
    ]
    echoes = [event for event in output if event.type == "input_json"]
    assert [echo.partial_json for echo in echoes] == pieces
    assert (echoes[0].snapshot, echoes[-1].snapshot) == ({}, json.loads(ARGUMENTS[1]))


def test_openais_helper_echoes_each_piece():
    with (
        serving_as("openai-chat", chat_chunks()) as endpoint,
        openai.OpenAI(base_url=endpoint.url, api_key="-") as client,
        client.chat.completions.stream(model="m", messages=MESSAGES) as stream,
    ):
        echoes = [e for e in recut(stream, kinds=ALL) if e.type == "tool_calls.function.arguments.delta"]
    for n, arguments in enumerate(ARGUMENTS):
        own = [echo for echo in echoes if echo.index == n]
        assert [echo.arguments for echo in own] == list(accumulate(echo.arguments_delta for echo in own))
        assert (own[-1].name, own[-1].arguments, len(own) > 4) == ("write", arguments, True)


def test_langchain_chunks_add_up_to_the_same_calls():
    chunks = [
        AIMessageChunk(
            "", id="m", tool_call_chunks=[{"index": n, "args": text, "id": id, "name": id and "write"}]
        )
        for n, arguments in enumerate(ARGUMENTS)
        for text, id in [(arguments[:13], f"call-{n}"), (arguments[13:], None)]
    ]
    output = recut(chunks, kinds=ALL)
    assert len(output) > 10
    assert reduce(operator.add, output) == reduce(operator.add, chunks)


def test_pydantic_ai_deltas_add_up_to_the_part():
    start = PartStartEvent(index=0, part=ToolCallPart("write", ARGUMENTS[0][:13], "call-0"))
    rest = PartDeltaEvent(
        index=0, delta=ToolCallPartDelta(args_delta=ARGUMENTS[0][13:], tool_call_id="call-0")
    )
    first, *deltas = recut([start, rest], kinds=ALL)
    assert len(deltas) > 4
    part = reduce(lambda part, event: event.delta.apply(part), deltas, first.part)
    assert part == ToolCallPart("write", ARGUMENTS[0], "call-0")


def mastra_call(n, text, **more):
    return chunk("tool-call-delta", toolCallId=f"c{n}", toolName="write", argsTextDelta=text, **more)


CALLS = {
    "responses": lambda n, text: {
        "type": "response.function_call_arguments.delta",
        "output_index": n,
        "delta": text,
    },
    "bedrock": lambda n, text: {
        "contentBlockDelta": {"contentBlockIndex": n, "delta": {"toolUse": {"input": text}}}
    },
    "ag-ui": lambda n, text: {"type": "TOOL_CALL_ARGS", "toolCallId": f"c{n}", "delta": text},
    "ai-sdk": lambda n, text: {"type": "tool-input-delta", "toolCallId": f"c{n}", "inputTextDelta": text},
    "mastra": mastra_call,
    "mastra objects": lambda n, text: chunk_from_json(mastra_call(n, text)),
    "a private tool": lambda n, text: mastra_call(n, text, metadata={"uiVisibility": "private"}),
}


@pytest.mark.parametrize("format", CALLS)
def test_each_piece_is_its_own_calls_and_is_not_text(format):
    call = CALLS[format]
    items = [call(0, "0123456789\\"), call(0, "n\\"), call(1, "ab")]
    assert recut(items) == items
    assert recut(items, "sentence", kinds=ALL) == [
        call(*each) for each in [(0, "01234567"), (0, "89"), (0, "\\n"), (0, "\\"), (1, "ab")]
    ]
    assert list(smooth_stream(kinds=ALL, delay_in_ms=None)(items).text(reasoning=True)) == []


@given(value=st.text(st.sampled_from('a"\\\né🌈u'), max_size=30), size=st.integers(1, 9))
def test_no_escape_is_cut(value, size):
    text = json.dumps(value)
    items = [CALLS["ag-ui"](0, text[at : at + size]) for at in range(0, len(text), size)]
    pieces = [item["delta"] for item in run_async(spaced(items, 2), kinds=ALL).items]
    assert "".join(pieces) == text
    assert all(value.startswith(json.loads(prefix + '"')) for prefix in accumulate(pieces[:-1]))


def test_what_is_not_json_keeps_flowing():
    text = r"C:\users\ud83d and \uZZ on"
    output = run_async([(0, CALLS["ag-ui"](0, text)), (60, {"type": "RUN_FINISHED"})], kinds=ALL)
    assert "".join(item["delta"] for item in output.items[:-1]) == text
    assert output.times[-2] <= 1


def test_a_long_reasoning_never_delays_the_answer():
    thoughts = [delta("hm " * 200, "reasoning") for _ in range(5)]
    result = run_async(at_once([*thoughts, delta("It is so.")]), kinds={"text"}, delay_in_ms=100)
    assert list(map(id, result.items[:5])) == list(map(id, thoughts))
    assert result.times == pytest.approx([0] * 6 + [0.1, 0.2])


@pytest.mark.parametrize("format", ["gemini", "ollama", "openai-chat", "anthropic"])
def test_reasoning_that_passes_keeps_its_place_in_the_text(format):
    smooth = smooth_stream(kinds={"text"}, chunking="word", delay_in_ms=None)
    pieces = list(smooth(samples.SAMPLES[format]()).text(reasoning=True))
    assert pieces == [*samples.THOUGHTS, *re.findall(r"\S+ ?", samples.TEXT)]
