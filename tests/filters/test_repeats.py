"""Filters cover the items that repeat an answer, and a thought goes where its format has reasoning."""

import asyncio
import copy
from itertools import accumulate

import anthropic
import openai
import pytest
from langchain_core.language_models import GenericFakeChatModel
from langgraph.graph import START, MessagesState, StateGraph
from pydantic_ai import Agent

from tests.kit import formats, objects, samples
from tests.kit.chunks import chat_chunk, chunk, delta
from tests.kit.formats import FORMATS
from tests.kit.models import ScriptedModel
from tests.kit.runs import at_once, recut, run_async
from tests.kit.wire import serving_as
from wordpace import smooth_stream
from wordpace.filters import ExtractReasoning, HideTags, Replace
from wordpace.recordings.virtual_time import run_virtually

SECRET = "Ж"  # one letter, so that no cut can disguise it
THOUGHT = f"Say {SECRET} now."
DELTAS = ["It is <th", f"ink>Say {SECRET}", " now.</thi", "nk>four", " today."]
WRITTEN, SHOWN = "".join(DELTAS), "It is four today."
BLOCKS = ["It is <think>Say", f" {SECRET} now.</think>four today."]
MESSAGES = [{"role": "user", "content": "Two and two?"}]

any_kinds = pytest.mark.parametrize("kinds", [{}, {"kinds": ()}], ids=["paced", "unpaced"])


def hidden(source, kinds):
    """What comes out, of which nothing has the secret."""
    output = list(smooth_stream(delay_in_ms=None, filters=[HideTags("think")], **kinds)(source))
    assert not [item for item in output if SECRET in repr(item)]
    return output


def hidden_in_copies(items, kinds):
    before = repr(items)
    output = hidden(items, kinds)
    assert repr(items) == before
    return output


def of_type(kind, events):
    return [event for event in events if event.type == kind]


def spelled(text):
    return [{"token": text, "logprob": -1.0, "bytes": None, "top_logprobs": []}]


def chat_with_logprobs():
    deltas = (chat_chunk(content=text, logprobs={"content": spelled(text)}) for text in DELTAS)
    return [chat_chunk(role="assistant", content=""), *deltas, chat_chunk("stop")]


@any_kinds
def test_openais_chat_helper(kinds):
    with (
        serving_as("openai-chat", chat_with_logprobs()) as endpoint,
        openai.OpenAI(base_url=endpoint.url, api_key="-") as client,
        client.chat.completions.stream(model="m", messages=MESSAGES) as stream,
    ):
        output, final = hidden(stream, kinds), stream.get_final_completion()
    assert "".join(event.delta for event in of_type("content.delta", output)) == SHOWN
    assert of_type("chunk", output)[-1].snapshot.choices[0].message.content == SHOWN
    assert [event.content for event in of_type("content.done", output)] == [SHOWN]
    assert final.choices[0].message.content == WRITTEN
    assert [each.token for each in final.choices[0].logprobs.content] == DELTAS


@any_kinds
def test_only_an_untouched_delta_keeps_its_logprobs(kinds):
    logprobs = [item["choices"][0]["logprobs"] for item in hidden_in_copies(chat_with_logprobs(), kinds)]
    assert [each["token"] for some in logprobs if some for each in some["content"]] == [" today."]


@any_kinds
def test_openais_responses_helper(kinds, monkeypatch):
    monkeypatch.setattr(samples, "DELTAS", DELTAS)
    monkeypatch.setattr(samples, "TEXT", WRITTEN)
    events = samples.openai_responses()
    for event in events:
        if "logprobs" in event:
            event["logprobs"] = spelled(event.get("delta") or event["text"])
    with (
        serving_as("openai-responses", events) as endpoint,
        openai.OpenAI(base_url=endpoint.url, api_key="-") as client,
        client.responses.stream(model="m", input="Hi") as stream,
    ):
        output, final = hidden(stream, kinds), stream.get_final_response()
    *_, last, text_done, item_done, completed = output
    assert last.snapshot == text_done.text == item_done.item.content[0].text == SHOWN
    assert completed.response.output_text == SHOWN
    assert final.output_text == WRITTEN


def anthropic_events(*blocks):
    start, *_, message_delta, stop = samples.anthropic()
    events = [start]
    for index, deltas in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": {"type": "text", "text": ""}},
            *(objects.anthropic_json(text) | {"index": index} for text in deltas),
            {"type": "content_block_stop", "index": index},
        ]
    return [*events, message_delta, stop]


@any_kinds
@pytest.mark.parametrize(
    ("blocks", "shown"),
    [([DELTAS], [SHOWN]), ([BLOCKS[:1], BLOCKS[1:]], ["It is ", "four today."])],
    ids=["one block", "a block that begins inside"],
)
def test_anthropics_helper(blocks, shown, kinds):
    with (
        serving_as("anthropic", anthropic_events(*blocks)) as endpoint,
        anthropic.Anthropic(base_url=endpoint.url, api_key="-") as client,
        client.messages.stream(model="m", max_tokens=9, messages=MESSAGES) as stream,
    ):
        output, final = hidden(stream, kinds), stream.get_final_message()
    assert "".join(event.text for event in of_type("text", output)) == SHOWN
    assert [event.content_block.text for event in of_type("content_block_stop", output)] == shown
    assert [block.text for block in output[-1].message.content] == shown
    assert [block.text for block in final.content] == list(map("".join, blocks))


@any_kinds
def test_a_block_with_a_tool_call_in_it_is_repeated_as_it_was_streamed(kinds):
    record = FORMATS["openai-responses"]

    def said(text, index):
        return formats.response_event("output_text.delta", output_index=index, delta=text)

    first = [said(BLOCKS[0], 0), record.block_end | {"text": BLOCKS[0]}]
    second = [said(BLOCKS[1][:4], 1), record.tool_call, said(BLOCKS[1][4:], 1)]
    output = hidden_in_copies([*first, *second, record.block_end | {"text": BLOCKS[1]}], kinds)
    assert output[-1]["text"] == "four today."


@any_kinds
@pytest.mark.parametrize("deltas", [DELTAS, [WRITTEN]], ids=["in deltas", "all in the part's start"])
def test_pydantic_ais_events(deltas, kinds):
    async def native_events():
        async with Agent(ScriptedModel(deltas)).run_stream_events("Hi") as events:
            return [event async for event in events]

    *events, result = run_virtually(native_events())  # a run's result is the app's
    assert hidden_in_copies(events, kinds)[-1].part.content == SHOWN
    assert result.result.output == WRITTEN


@any_kinds
def test_langchains_events(kinds):
    async def native_events():
        return [event async for event in GenericFakeChatModel(messages=iter([WRITTEN])).astream_events("Hi")]

    _, *streamed, end = hidden_in_copies(asyncio.run(native_events()), kinds)  # it uses a thread
    assert "".join(event["data"]["chunk"].content for event in streamed) == SHOWN
    assert end["data"]["output"].content == SHOWN


@any_kinds
@pytest.mark.parametrize("is_whole", [False, True], ids=["streamed", "whole"])
def test_a_graphs_messages_are_filtered_and_its_state_is_not(is_whole, kinds):
    model = GenericFakeChatModel(messages=iter([WRITTEN]), disable_streaming=is_whole)
    builder = StateGraph(MessagesState).add_node("a", lambda state: {"messages": model.invoke("Hi")})
    items = (
        builder.add_edge(START, "a").compile().stream({"messages": []}, stream_mode=["messages", "values"])
    )
    output = recut(items, filters=[HideTags("think")], **kinds)
    assert "".join(data[0].content for mode, data in output if mode == "messages") == SHOWN
    assert output[-1][1]["messages"][0].content == WRITTEN


def tokens(name, deltas=DELTAS):
    return [item for number, text in enumerate(deltas) for item in FORMATS[name].token(number, text)]


def mastra(text):
    said = [{"role": "assistant", "content": [{"type": "text", "text": text}]}]
    step = {"text": text, "content": said[0]["content"], "response": {"messages": said}}
    return chunk("finish", output={"text": text, "steps": [step]}, messages={"all": said, "nonUser": said})


def strands(text):
    return {"message": {"role": "assistant", "content": [{"text": text}]}}


def adk(text):
    return formats.adk_event({"text": text})


def claude(text):
    message = {"model": "m", "role": "assistant", "content": [{"type": "text", "text": text}]}
    return {"type": "assistant", "session_id": "s1", "parent_tool_use_id": None, "message": message}


@any_kinds
@pytest.mark.parametrize(
    ("deltas", "repeat"),
    [
        (list(map(delta, DELTAS)), mastra),
        ([*tokens("strands"), FORMATS["strands"].end], strands),
        (tokens("google-adk"), adk),
        (tokens("claude-agent"), claude),
        ([], adk),
        ([], claude),
    ],
    ids=["mastra", "strands", "adk", "claude", "adk, not streamed", "claude, not streamed"],
)
def test_a_last_item_that_has_the_whole_answer(deltas, repeat, kinds):
    assert hidden_in_copies([*deltas, repeat(WRITTEN)], kinds)[-1] == repeat(SHOWN)


@any_kinds
@pytest.mark.parametrize("is_early", [False, True], ids=["after the block's end", "before it"])
def test_claudes_message_for_a_block_that_begins_inside(is_early, kinds):
    items = []
    for index, text in enumerate([BLOCKS[0], BLOCKS[1] + " 1 <"]):
        ending = [formats.claude_event({"type": "content_block_stop", "index": index}), claude(text)]
        items += [formats.claude_event(objects.anthropic_json(text) | {"index": index})]
        items += reversed(ending) if is_early else ending
    wholes = [item for item in hidden_in_copies(items, kinds) if item["type"] == "assistant"]
    assert wholes == [claude("It is "), claude("four today. 1 <")]


@any_kinds
def test_llama_indexs_text_so_far(kinds):
    items = tokens("llama-index")
    for item, so_far in zip(items, accumulate(DELTAS), strict=True):
        item["message"]["blocks"][0]["text"] = so_far
    end = copy.deepcopy(FORMATS["llama-index"].end) | {"message": items[-1]["message"]}
    output = hidden_in_copies([*items, end], kinds)
    so_far = [item["message"]["blocks"][0]["text"] for item in output]
    assert so_far == list(accumulate(item["delta"] for item in output))
    assert so_far[-1] == SHOWN


def gemini_parts(item):
    return [(bool(part.thought), part.text) for part in item.candidates[0].content.parts]


def chat_parts(item):
    said = item["choices"][0]["delta"]
    return [(True, said.get("reasoning_content")), (False, said.get("content"))]


@any_kinds
@pytest.mark.parametrize(
    ("make", "read"),
    [
        (objects.openai_chat, lambda item: chat_parts(item.model_dump())),
        (lambda number, text: [objects.chat_json(number, text)], chat_parts),
        (objects.ollama, lambda item: [(True, item.message.thinking), (False, item.message.content)]),
        (
            objects.langchain,
            lambda item: [(True, item.additional_kwargs.get("reasoning_content")), (False, item.content)],
        ),
        (objects.gemini, gemini_parts),
    ],
    ids=["openai-chat", "openai-chat dicts", "ollama", "langchain", "gemini"],
)
def test_a_thought_goes_where_the_format_has_its_reasoning(make, read, kinds):
    items = [item for number, text in enumerate(DELTAS) for item in make(number, text)]
    before = repr(items)
    output = recut(items, filters=[ExtractReasoning("think"), Replace(SECRET, "it")], **kinds)
    letters = [
        (is_thought, each) for item in output for is_thought, text in read(item) for each in text or ""
    ]
    expected = [(False, "It is "), (True, "Say it now."), (False, "four today.")]
    assert letters == [(is_thought, each) for is_thought, text in expected for each in text]
    assert {type(item) for item in output} == {type(items[0])}
    assert repr(items) == before


WITH_A_PLACE = ("openai-chat", "ollama", "lang", "gemini", "google-adk")


@any_kinds
@pytest.mark.parametrize("name", FORMATS)
def test_the_views_have_the_thought_in_every_format(name, kinds):
    def shown(*more, **view):
        options = {"filters": [ExtractReasoning("think"), *more], **kinds, **view}
        return run_async(at_once(tokens(name)), **options).items

    parts = shown(view=lambda stream: stream.parts())
    assert "".join(text for kind, text in parts if kind == "reasoning") == THOUGHT
    assert "".join(text for kind, text in parts if kind == "text") == SHOWN
    assert THOUGHT in "".join(shown(text={"reasoning": True}))
    assert "Say it now." in "".join(shown(Replace(SECRET, "it"), text={"reasoning": True}))
    has_a_place = name.startswith(WITH_A_PLACE) and name not in ("gemini-interactions", "langchain-v3")
    assert (SECRET in repr(shown())) == has_a_place
