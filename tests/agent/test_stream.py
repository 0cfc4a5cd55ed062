import asyncio

import pydantic_ai
import pytest
from pydantic_ai import BinaryImage, DeferredToolResults
from pydantic_ai.capabilities import AbstractCapability, ModelFallback
from pydantic_ai.messages import FilePart, ModelResponse, NativeToolCallPart, NativeToolReturnPart

from tests.kit.data import mastra_cases
from tests.kit.models import TOOLS, ScriptedModel, calling
from tests.kit.runs import virtually
from wordpace import smooth_stream
from wordpace.agent import Agent
from wordpace.mastra import chunk_from_json

by_word = smooth_stream(delay_in_ms=None, chunking="word")
slowly = smooth_stream(delay_in_ms=1000, chunking="word")


def now():
    return asyncio.get_running_loop().time()


async def collect(stream):
    return [item async for item in stream]


def outline(chunks):
    return [(chunk.type, getattr(chunk.payload, "text", None)) for chunk in chunks]


@pytest.mark.parametrize(
    "case", mastra_cases("agent-fullstream"), ids=lambda case: f"{case['name']}-{case['smoothed']}"
)
@virtually
async def test_the_same_chunks_as_mastra(case):
    result = await Agent(ScriptedModel(*case["modelSteps"]), tools=TOOLS).stream("When is the tide?")
    asyncio.get_running_loop().call_later(5, result.abort)
    chunks = await collect(
        result.full_stream.pipe_through(by_word) if case["smoothed"] else result.full_stream
    )
    assert outline(chunks) == outline(map(chunk_from_json, case["chunks"]))
    assert await result.text == case["text"]["value"]
    assert await result.finish_reason == case["finishReason"]["value"]


def test_mastras_own_chunks_convert_without_loss():
    items = [item for case in mastra_cases("agent-fullstream") for item in case["chunks"]]
    assert [chunk_from_json(item).to_json() for item in items] == items


@virtually
async def test_the_results():
    thinking = {"type": "reasoning-delta", "delta": "Look it up."}
    result = await Agent(ScriptedModel([thinking, *calling("tide")], ["At six."]), tools=TOOLS).stream(
        "When?"
    )
    assert await collect(result.text_stream) == ["At six."]
    assert await result.reasoning_text == "Look it up."
    assert [call.payload.args for call in await result.tool_calls] == [{"port": "Brest"}]
    assert [each.payload.result["metres"] for each in await result.tool_results] == [6.1]
    assert (await result.usage).total_tokens == 32
    assert len(await result.messages) == 4


@virtually
async def test_sources_files_and_the_providers_own_tools():
    script = [
        NativeToolCallPart("search", {"q": "tide"}, "s1"),
        NativeToolReturnPart("search", "found", "s1"),
        "At six.",
        {"type": "source", "url": "https://example.com/tides", "title": "Tides"},
        " Or so.",
        FilePart(BinaryImage(b"png", media_type="image/png")),
    ]
    result = await Agent(ScriptedModel(script)).stream("When?")
    payloads = {chunk.type: chunk.payload async for chunk in result.full_stream}
    assert payloads["tool-call"].provider_executed
    assert payloads["tool-result"].result == "found"
    assert payloads["source"].url == "https://example.com/tides"
    assert (payloads["file"].data, payloads["file"].mime_type) == ("cG5n", "image/png")


@virtually
async def test_text_that_resumes_after_another_part_gets_a_block_of_its_own():
    script = ["One.", {"type": "reasoning-delta", "delta": "Hm."}, " Two."]
    result = await Agent(ScriptedModel(script)).stream("Go")
    blocks = [(c.type, c.payload.id) async for c in result.full_stream if c.type.startswith("text")]
    assert blocks == [(f"text-{phase}", id) for id in "02" for phase in ("start", "delta", "end")]


@virtually
async def test_an_approval_is_asked_for_and_acted_on():
    agent = Agent(ScriptedModel(calling("gated"), ["Done."]), tools=TOOLS)
    first = await agent.stream("Open it")
    assert [chunk.type async for chunk in first.full_stream][-3:] == [
        "tool-call-approval",
        "step-finish",
        "finish",
    ]
    assert await first.finish_reason == "tool-calls"
    answer = DeferredToolResults(approvals={"call-1": True})
    second = await agent.stream(await first.messages, deferred_tool_results=answer)
    assert [each.payload.result for each in await second.tool_results] == [{"ok": True}]


@virtually
async def test_the_stream_can_be_read_at_the_same_time_and_later():
    result = await Agent(ScriptedModel(["one t", 1, "wo"])).stream("Go")
    stream = result.full_stream
    first, second = await asyncio.gather(collect(stream), collect(stream))
    assert first == second == await collect(stream)
    assert first[-1].type == "finish"


@pytest.mark.parametrize("reading", [True, False])
@virtually
async def test_a_transform_slows_nothing_but_its_own_stream(reading):
    times = {}

    async def tide(port: str):
        times["tool"] = now()

    async def on_finish(summary):
        times["finish"] = now()

    model = ScriptedModel(["word " * 50, 1, *calling("tide")], [1, "At six."])
    result = await Agent(model, tools=[tide]).stream(
        "When?",
        experimental_transform=slowly,
        on_chunk=lambda chunk: times.setdefault(chunk.type, now()),
        on_finish=on_finish,
    )
    reader = asyncio.create_task(collect(result.text_stream) if reading else asyncio.sleep(60))
    assert await result.text == "At six."
    assert (times["tool"], times["tool-result"], times["finish"], now()) == (1, 1, 2, 2)
    await reader
    assert now() > 50


@virtually
async def test_a_slow_or_failing_callback_does_not_hold_up_the_model(caplog):
    async def on_chunk(chunk):
        await asyncio.sleep(10)
        raise ValueError("my own bug")

    result = await Agent(ScriptedModel(["one ", 1, "two"])).stream("Go", on_chunk=on_chunk)
    assert [now() async for _ in result.text_stream] == [0, 1]
    assert await result.finish_reason == "stop"
    assert "my own bug" in caplog.text


@virtually
async def test_a_failure_goes_to_on_error_or_else_to_the_log(caplog):
    agent, errors = Agent(ScriptedModel(["Half", "THROW"])), []
    await (await agent.stream("Go", on_error=errors.append)).text
    assert [type(error) for error in errors] == [ConnectionError]
    assert not caplog.text
    await (await agent.stream("Go")).text
    assert "model overloaded" in caplog.text


@virtually
async def test_transforms_chain_and_may_be_the_users_own():
    async def without_steps(chunks):
        async for chunk in chunks:
            if not chunk.type.startswith("step"):
                yield chunk

    agent = Agent(ScriptedModel(["one two"]))
    listed = (await agent.stream("Go", experimental_transform=[by_word, without_steps])).full_stream
    piped = (await agent.stream("Go")).full_stream.pipe_through(by_word).pipe_through(without_steps)
    assert outline(await collect(listed)) == outline(await collect(piped))
    assert [text for _, text in outline(await collect(piped))] == [None, None, "one ", "two", None, None]
    with pytest.raises(TypeError, match="a transform must be a function"):
        await agent.stream("Go", experimental_transform="word")


@pytest.mark.parametrize(("ending", "reason"), [(["HANG"], "aborted"), ([], "stop")])
@virtually
async def test_abort_stops_the_model_and_ends_smoothed_readers_at_once(ending, reason):
    model = ScriptedModel(["word " * 50, *ending])
    async with await Agent(model).stream("Go", experimental_transform=slowly) as result:
        reader = asyncio.create_task(collect(result.text_stream))
        await asyncio.sleep(3)
    assert model.open_calls == 0
    assert "".join(await reader) == "word " * 50
    assert (await result.finish_reason, now()) == (reason, 3)
    assert asyncio.all_tasks() == {asyncio.current_task()}


@virtually
async def test_abort_before_the_run_has_begun():
    result = await Agent(model := ScriptedModel(["never"])).stream("Go")
    result.abort()
    assert [chunk.type async for chunk in result.full_stream] == ["start", "abort", "finish"]
    assert await result.text == ""
    assert not model.prompts


@virtually
async def test_closing_one_reader_leaves_the_run_and_the_others_alone():
    result = await Agent(ScriptedModel(["one ", 5, "two"])).stream("Go", experimental_transform=by_word)
    other = asyncio.create_task(collect(result.text_stream))
    reader = aiter(result.text_stream)
    await anext(reader)
    await reader.aclose()
    assert await other == ["one ", "two"]


@virtually
async def test_a_conversation_that_ends_with_an_answer_is_continued():
    conversation = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    assert await (await Agent(ScriptedModel([" again"])).stream(conversation)).text == " again"


@virtually
async def test_an_existing_agent_keeps_its_prompt_tools_hooks_and_validators():
    class Recovery(AbstractCapability):
        async def on_tool_execute_error(self, ctx, **details):
            return "recovered"

    model = ScriptedModel(calling("broken"), ["Fine."])
    own = pydantic_ai.Agent(model, system_prompt="Be brief.", tools=TOOLS[:2], capabilities=[Recovery()])

    @own.output_validator
    async def accept(output):
        return output

    conversation = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    result = await Agent(own, instructions="Be kind.").stream([*conversation, conversation[0]])
    assert [each.payload.result for each in await result.tool_results] == ["recovered"]
    contents = [part.content for message in model.prompts[0] for part in message.parts]
    assert contents == ["Be brief.", "Hi", "Hello", "Hi"]
    assert model.prompts[0][-1].instructions == "Be kind."


@virtually
async def test_the_response_of_a_fallback_model_is_a_step_of_its_own():
    def is_bad(response: ModelResponse) -> bool:
        return "bad" in response.text

    fallback = ModelFallback(ScriptedModel(["A good one"]), fallback_on=is_bad)
    result = await Agent(pydantic_ai.Agent(ScriptedModel(["A bad one"]), capabilities=[fallback])).stream(
        "Hi"
    )
    step = ["step-start", "text-start", "text-end", "step-finish"]
    chunks = await collect(result.full_stream)
    assert [chunk.type for chunk in chunks if chunk.type != "text-delta"] == ["start", *step, *step, "finish"]
    assert await result.text == "A good one"


@virtually
async def test_a_citation_that_comes_after_its_text_has_ended_is_a_source():
    late = {"type": "citations", "url": "https://example.com/a"}
    result = await Agent(ScriptedModel(["Cited.", {"type": "reasoning-delta", "delta": "hm"}, late])).stream(
        "Hi"
    )
    chunks = await collect(result.full_stream)
    assert [chunk.payload.url for chunk in chunks if chunk.type == "source"] == [late["url"]]
    assert [chunk.type for chunk in chunks].count("text-start") == 1


@pytest.mark.parametrize(("option", "advice"), [("max_steps", "request_limit"), ("temprature", "Agent.run")])
@virtually
async def test_an_option_that_a_run_does_not_take_raises_at_the_call(option, advice):
    with pytest.raises(TypeError, match=f"'{option}'.*{advice}"):
        await Agent(ScriptedModel(["Hi"])).stream("Hello", **{option: 3})
