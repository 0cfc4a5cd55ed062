"""How an answer ends on the chat route: failure, the length limit and Stop."""

import asyncio
from contextlib import aclosing

import pytest
from openai import AsyncOpenAI
from pydantic_ai.messages import ModelResponse, TextPart
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.providers.openai import OpenAIProvider

from tests.kit.chunks import chat_chunk
from tests.kit.models import TOOLS, ScriptedModel, calling
from tests.kit.runs import virtually
from tests.kit.servers import serving
from tests.kit.wire import chat_answer, point_sdks_at, serving_as
from wordpace import smooth_stream
from wordpace.agent import Agent, handle_chat_stream
from wordpace.agent.reasons import reason_for

QUESTION = {"id": "1", "role": "user", "parts": [{"type": "text", "text": "When is the tide?"}]}
TEXT = "High water is at six and low water is at noon."

MESSAGE = {"id": "1", "type": "message", "role": "assistant", "content": []}
RESPONSE = {
    "id": "1",
    "object": "response",
    "created_at": 1,
    "model": "m",
    "status": "in_progress",
    "output": [],
}
USAGE = {"input_tokens": 1, "output_tokens": 1}
HALF_ANSWERS = {
    "openai-chat": [chat_chunk(role="assistant", content="The dose is 1")],
    "openai-responses": [
        {"type": "response.created", "response": RESPONSE},
        {"type": "response.output_item.added", "output_index": 0, "item": MESSAGE},
        {
            "type": "response.output_text.delta",
            "item_id": "1",
            "output_index": 0,
            "content_index": 0,
            "delta": "The dose is 1",
        },
    ],
    "anthropic": [
        {"type": "message_start", "message": MESSAGE | {"model": "m", "usage": USAGE}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "The dose is 1"}},
    ],
    "bedrock": [
        {"messageStart": {"role": "assistant"}},
        {"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": "The dose is 1"}}},
    ],
}


async def chat(model, *earlier, leave_at=None):
    """The chunks that were sent, up to the first that `leave_at` accepts, and what `on_finish` got."""
    finished, sent = [], []
    stream = await handle_chat_stream(
        agents={"a": Agent(model, instructions="Be brief.", tools=TOOLS)},
        agent_id="a",
        params={"messages": [QUESTION, *earlier]},
        experimental_transform=smooth_stream(delay_in_ms=10, chunking="word"),
        default_options={"on_finish": finished.append},
    )
    async with aclosing(stream):
        async for chunk in stream:
            sent.append(chunk)
            if leave_at and leave_at(chunk):
                break
    (summary,) = finished
    return sent, summary


def word(text):
    return lambda chunk: getattr(chunk, "delta", None) == text


def text_of(sent):
    return "".join(chunk.delta for chunk in sent if chunk.type == "text-delta")


def history(summary):
    """After the question: the text of each text part, and the kind of any other."""
    return [
        [part.content if part.part_kind == "text" else part.part_kind for part in message.parts]
        for message in summary.messages[1:]
    ]


def ending_with(reason):
    async def ask(url):
        async with AsyncOpenAI(base_url=url, api_key="none") as client:
            return await chat(OpenAIChatModel("m", provider=OpenAIProvider(openai_client=client)))

    with serving(chat_answer("The dose is 1", finish=reason)) as endpoint:
        return asyncio.run(ask(endpoint.url))


@pytest.mark.parametrize(
    "reason", ["error", "abort", "aborted", "insufficient_system_resource", "ERROR", "timeout"]
)
def test_a_failure_by_finish_reason_is_an_error_part(reason):
    sent, summary = ending_with(reason)
    kinds = [chunk.type for chunk in sent]
    assert kinds.count("error") == 1
    assert text_of(sent[: kinds.index("error")]) == "The dose is 1"
    assert summary.finish_reason == "error"


@pytest.mark.parametrize(
    ("own", "reason"),
    [
        ("model_length", "length"),
        ("length", "length"),
        ("stop", "stop"),
        ("END_TURN", "stop"),
        ("sensitive", "content-filter"),
        ("a_new_word", "other"),
        (None, "other"),
    ],
)
def test_other_endings_are_no_errors(own, reason):
    sent, summary = ending_with(own)
    assert "error" not in [chunk.type for chunk in sent]
    assert sent[-1].finish_reason == summary.finish_reason == reason


def served(model_name, format, events, monkeypatch, wrap=lambda name: name):
    with serving_as(format, events) as endpoint:
        point_sdks_at(endpoint.url, monkeypatch)
        return asyncio.run(chat(wrap(model_name)))


@pytest.mark.parametrize("wrap", [str, WrapperModel, FallbackModel])
@pytest.mark.parametrize(
    ("model_name", "format", "reason"),
    [
        ("openai-chat:m", "openai-chat", "other"),
        ("openai-responses:m", "openai-responses", "error"),
        ("anthropic:m", "anthropic", "error"),
        ("bedrock:m", "bedrock", "error"),
    ],
)
def test_a_stream_that_closes_in_the_middle_of_the_text(model_name, format, reason, wrap, monkeypatch):
    events = HALF_ANSWERS[format]
    sent, summary = served(model_name, format, events, monkeypatch, wrap)
    assert text_of(sent) == "The dose is 1"
    assert sent[-1].finish_reason == summary.finish_reason == reason


def test_a_call_in_a_response_that_failed_is_not_run(monkeypatch):
    call = {"index": 0, "id": "1", "type": "function"}
    call["function"] = {"name": "tide", "arguments": '{"port": "Brest"}'}
    events = [
        chat_chunk(role="assistant", content="I will look."),
        chat_chunk(tool_calls=[call]),
        chat_chunk("error"),
    ]
    sent, summary = served("openai-chat:m", "openai-chat", events, monkeypatch)
    assert (summary.tool_calls, summary.tool_results, summary.finish_reason) == ([], [], "error")
    assert text_of(sent) == "I will look."


@pytest.mark.parametrize(
    ("translated", "own", "reason"),
    [
        ("error", "stop", "error"),
        ("stop", "a_new_word", "stop"),
        ("stop", None, "stop"),
        (None, None, "other"),
    ],
)
def test_pydantic_ais_word_counts_where_the_providers_says_less(translated, own, reason):
    response = ModelResponse(
        [TextPart("Hi")],
        finish_reason=translated,
        provider_details={"finish_reason": own},
        provider_url="a server",
    )
    assert reason_for(response, ScriptedModel()) == reason


@pytest.mark.parametrize("rest", [[], ["HANG"]], ids=["finished", "still writing"])
@virtually
async def test_after_stop_the_answer_is_as_it_was_sent(rest):
    sent, summary = await chat(ScriptedModel([TEXT, *rest]), leave_at=word("is "))
    assert summary.text == text_of(sent) == "High water is "
    assert history(summary) == [["High water is "]]
    assert summary.finish_reason == "aborted"
    assert rest or summary.usage.output_tokens == 9


@pytest.mark.parametrize("rest", [[], ["HANG"]], ids=["finished", "still writing"])
@pytest.mark.parametrize(
    ("last", "messages"),
    [
        ("will ", [["I will "]]),
        ("is ", [["I will look. ", "tool-call"], ["tool-return"], ["High water is "]]),
    ],
    ids=["first step", "second step"],
)
@virtually
async def test_stop_in_a_run_with_a_tool_call(last, messages, rest):
    model = ScriptedModel(["I will look. ", *calling("tide")], [TEXT, *rest])
    _, summary = await chat(model, leave_at=word(last))
    assert history(summary) == messages
    assert [summary.text] == messages[-1]
    assert len(summary.tool_calls) == len(summary.tool_results) == (len(messages) > 1)


@virtually
async def test_a_tool_whose_result_was_sent_stays_in_the_messages():
    model = ScriptedModel(["I will look. ", *calling("tide")], [TEXT])
    _, summary = await chat(model, leave_at=lambda chunk: chunk.type == "tool-output-available")
    assert len(summary.tool_results) == 1
    assert history(summary) == [["I will look. ", "tool-call"], ["tool-return"]]


@pytest.mark.parametrize("rest", [[], ["HANG"]], ids=["finished", "still writing"])
@virtually
async def test_stop_in_a_run_that_resumes_after_an_approval(rest):
    call = {"type": "tool-gated", "toolCallId": "call-1", "input": {"port": "Brest"}}
    call |= {"state": "approval-responded", "approval": {"id": "1", "approved": True}}
    approval = {"id": "2", "role": "assistant", "parts": [call]}
    _, summary = await chat(ScriptedModel([TEXT, *rest]), approval, leave_at=word("is "))
    assert history(summary) == [["tool-call"], ["tool-return"], ["High water is "]]


@virtually
async def test_a_reader_who_stays_gets_the_whole_run():
    _, summary = await chat(ScriptedModel([TEXT]))
    assert (summary.text, history(summary), summary.finish_reason) == (TEXT, [[TEXT]], "stop")
