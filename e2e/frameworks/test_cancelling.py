"""A user's own cancel is no failure, and a real failure in a recipe's shape is one."""

import asyncio
import json
from contextlib import suppress
from functools import partial

import cohere
import pytest

from e2e.frameworks.sources import MESSAGES, SOURCES, answering, graph, read
from tests.kit import samples
from tests.kit.chunks import chat_chunk
from tests.kit.docs import execute, snippet_with
from tests.kit.servers import serving
from tests.kit.wire import framed, point_sdks_at, serving_as
from wordpace import StreamError, TextField, smooth_stream

pytestmark = pytest.mark.filterwarnings("ignore", "error:wordpace")

DELTAS = ["Sunlight bends in ", "each drop and ", "NEVER"]


def before_the_last_delta(events):
    return events[: next(n for n, event in enumerate(events) if DELTAS[-1] in json.dumps(event))]


# The first is given its lines, and the second blocks the event loop while it waits.
@pytest.mark.parametrize("name", [name for name in SOURCES if name not in ("claude_agent", "bedrock")])
def test_cancelling_the_task_stops_the_stream(name, monkeypatch):
    async def consume(source):
        stream = smooth_stream(delay_in_ms=None, dialect=SOURCES[name].dialect)(source)
        has_text = asyncio.Event()

        async def show():
            async for _ in stream.text():
                has_text.set()

        task = asyncio.create_task(show())
        await asyncio.wait_for(has_text.wait(), 20)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
        return stream.ending

    with answering(name, DELTAS, monkeypatch, events=before_the_last_delta, ending="linger") as url:
        assert read(name, url, consume) == "stopped"


async def openai_agents():
    from agents import Agent, OpenAIResponsesModel, Runner
    from openai import AsyncOpenAI

    result = Runner.run_streamed(Agent(name="guide", model=OpenAIResponsesModel("m", AsyncOpenAI())), "Hi")
    return result.stream_events(), result.cancel


async def strands():
    from strands import Agent
    from strands.models.openai import OpenAIModel

    agent = Agent(OpenAIModel(model_id="m"), callback_handler=None)
    return agent.stream_async("Hi"), agent.cancel


async def llama_index():
    from llama_index.core.agent.workflow import FunctionAgent
    from llama_index.llms.openai import OpenAI

    handler = FunctionAgent(llm=OpenAI(model="gpt-4.1")).run("Hi")
    return handler.stream_events(), handler.cancel_run


async def agno():
    from agno.agent import Agent
    from agno.models.openai import OpenAIChat

    agent = Agent(model=OpenAIChat(id="m"), telemetry=False)
    return agent.arun("Hi", stream=True, stream_events=True, run_id="r"), lambda: agent.cancel_run("r")


async def google_adk():
    from google.adk.agents import Agent, RunConfig
    from google.adk.agents.run_config import StreamingMode
    from google.adk.runners import InMemoryRunner
    from google.genai.types import UserContent

    runner = InMemoryRunner(Agent(name="guide", model="gemini-2.5-flash"))
    session = await runner.session_service.create_session(app_name=runner.app_name, user_id="u")
    abort = asyncio.Event()
    options = {"run_config": RunConfig(streaming_mode=StreamingMode.SSE), "abort_signal": abort}
    return runner.run_async(
        user_id="u", session_id=session.id, new_message=UserContent("Hi"), **options
    ), abort.set


async def pydantic_ai():
    from pydantic_ai import Agent

    events = await Agent("openai-chat:m").run_stream_events("Hi").__aenter__()
    return events, events.cancel


async def langchain_v3():
    run = await graph().astream_events({"messages": MESSAGES}, version="v3")
    return run, run.abort


async def openai_chat():
    from openai import AsyncOpenAI

    stream = await AsyncOpenAI().chat.completions.create(model="m", messages=MESSAGES, stream=True)
    return stream, stream.close


async def openai_responses():
    from openai import AsyncOpenAI

    stream = await AsyncOpenAI().responses.create(model="m", input="Hi", stream=True)
    return stream, stream.close


async def anthropic():
    from anthropic import AsyncAnthropic

    stream = await AsyncAnthropic().messages.create(model="m", max_tokens=9, messages=MESSAGES, stream=True)
    return stream, stream.close


@pytest.mark.parametrize(
    ("start", "wire", "ending"),
    [
        (openai_agents, "openai-responses", "unknown"),  # it ends in silence
        (strands, "openai-chat", "stopped"),
        (llama_index, "openai-chat", "stopped"),
        (agno, "openai-chat", "stopped"),
        (google_adk, "gemini", "stopped"),
        (langchain_v3, "openai-chat", "unknown"),
        # These raise an error of their own when they are read after the cancel.
        (pydantic_ai, "openai-chat", "failed"),
        (openai_chat, "openai-chat", "failed"),
        (openai_responses, "openai-responses", "failed"),
        (anthropic, "anthropic", "failed"),
    ],
)
def test_a_frameworks_own_cancel_raises_no_stream_error(start, wire, ending, monkeypatch):
    from anthropic import APIConnectionError as AnthropicError
    from openai import APIConnectionError as OpenAIError
    from pydantic_ai.exceptions import RunCancelled

    async def main():
        source, cancel = await start()
        dialect = SOURCES["agno"].dialect if start is agno else None
        stream = smooth_stream(delay_in_ms=None, dialect=dialect)(source)
        shown = []
        with suppress(AnthropicError, OpenAIError, RunCancelled):
            async for text in stream.text():
                shown.append(text)
                if len(shown) == 1 and asyncio.iscoroutine(cancelling := cancel()):
                    await cancelling
        return stream.ending

    monkeypatch.setattr(samples, "DELTAS", ["word "] * 100)
    events = samples.SAMPLES[wire]()
    if wire == "gemini":  # its sample has room for only three deltas
        events[-1:-1] = [events[-2]] * 100
    body, _ = framed(wire, events)
    with serving([part for event in body for part in (event, 0.03)]) as endpoint:
        point_sdks_at(endpoint.url, monkeypatch)
        monkeypatch.setenv("OPENAI_API_BASE", endpoint.url)
        assert asyncio.run(main()) == ending


def test_the_recipe_for_agno_raises_for_a_failure(monkeypatch):
    events = [chat_chunk(role="assistant", content="Sunlight "), {"error": {"message": "Overloaded"}}]
    recipe = snippet_with("docs/frameworks.md", '"RunContent"')
    with serving_as("openai-chat", events) as endpoint:
        point_sdks_at(endpoint.url, monkeypatch)
        with pytest.raises(StreamError) as raised:
            execute(recipe, {"smooth_stream": smooth_stream, "TextField": TextField})
    assert "Overloaded" in raised.value.item.content


@pytest.mark.parametrize("reason", ["ERROR", "TIMEOUT"])
def test_the_recipe_for_cohere_fails_with_its_model(reason, monkeypatch):
    events = [*samples.cohere()[:-1], {"type": "message-end", "delta": {"finish_reason": reason}}]
    streams = []

    def remembering(**options):
        def smooth(source):
            streams.append(smooth_stream(**options)(source))
            return streams[0]

        return smooth

    with serving_as("cohere", events) as endpoint:
        point_sdks_at(endpoint.url, monkeypatch)
        # Cohere reads its address from the environment only once, as it is imported.
        monkeypatch.setattr(cohere, "ClientV2", partial(cohere.ClientV2, "none", base_url=endpoint.url))
        recipe = snippet_with("docs/sdks.md", "class Cohere")
        execute(recipe, {"smooth_stream": remembering, "messages": MESSAGES})
    assert streams[0].ending == "failed"
