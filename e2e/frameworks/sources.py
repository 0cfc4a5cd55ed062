"""A stream from each real SDK and framework, whose model is a stand-in on loopback."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass

from tests.kit import samples
from tests.kit.wire import point_sdks_at, serving_as
from wordpace import TextField

MESSAGES = [{"role": "user", "content": "Hi"}]


@dataclass
class Source:
    wire: str
    """The format that the stand-in speaks."""
    open: Callable
    """Is given the stand-in's URL and an exit stack, and returns an async stream."""
    dialect: object = None


SOURCES = {}


def source(wire, dialect=None):
    def register(function):
        SOURCES[function.__name__] = Source(wire, function, dialect)
        return function

    return register


@contextmanager
def answering(name, deltas, monkeypatch, *, events=lambda all: all, ending="end"):
    """Serve an answer with these deltas, in the format that this source needs."""
    monkeypatch.setattr(samples, "DELTAS", deltas)
    monkeypatch.setattr(samples, "TEXT", "".join(deltas))
    wire = SOURCES[name].wire
    with serving_as(wire, events(samples.SAMPLES[wire]()), ending) as endpoint:
        point_sdks_at(endpoint.url, monkeypatch)
        monkeypatch.setenv("OPENAI_API_BASE", endpoint.url)
        yield endpoint.url


def read(name, url, consume):
    """Return what the async function `consume` makes of the source's stream."""

    async def main():
        async with AsyncExitStack() as stack:
            return await consume(await SOURCES[name].open(url, stack))

    return asyncio.run(main())


async def in_a_task(items):
    for item in items:
        yield item


@source("openai-chat")
async def openai_chat_helper(url, stack):
    from openai import AsyncOpenAI

    return await stack.enter_async_context(
        AsyncOpenAI().chat.completions.stream(model="m", messages=MESSAGES)
    )


@source("openai-responses")
async def openai_responses_helper(url, stack):
    from openai import AsyncOpenAI

    return await stack.enter_async_context(AsyncOpenAI().responses.stream(model="m", input="Hi"))


@source("openai-responses")
async def openai_agents(url, stack):
    from agents import Agent, OpenAIResponsesModel, Runner
    from openai import AsyncOpenAI

    agent = Agent(name="guide", model=OpenAIResponsesModel("m", AsyncOpenAI()))
    return Runner.run_streamed(agent, "Hi").stream_events()


@source("openai-chat")
async def openai_agents_on_chat(url, stack):
    from agents import Agent, OpenAIChatCompletionsModel, Runner
    from openai import AsyncOpenAI

    agent = Agent(name="guide", model=OpenAIChatCompletionsModel("m", AsyncOpenAI()))
    return Runner.run_streamed(agent, "Hi").stream_events()


@source("anthropic")
async def anthropic_helper(url, stack):
    from anthropic import AsyncAnthropic

    helper = AsyncAnthropic().beta.messages.stream(model="m", max_tokens=9, messages=MESSAGES)
    return await stack.enter_async_context(helper)


@source("anthropic")
async def claude_agent(url, stack):
    """Its command-line tool cannot run here, so its own parser is given the lines that the tool writes."""
    from claude_agent_sdk._internal.message_parser import parse_message

    about = {"uuid": "u", "session_id": "s", "parent_tool_use_id": None}
    lines = [{"type": "stream_event", "event": event, **about} for event in samples.anthropic()]
    message = {"model": "m", "content": [{"type": "text", "text": samples.TEXT}]}
    lines.insert(-3, {"type": "assistant", "message": message, **about})
    times = {"duration_ms": 1, "duration_api_ms": 1, "is_error": False, "num_turns": 1}
    lines.append({"type": "result", "subtype": "success", "result": samples.TEXT, **times, **about})
    return in_a_task(map(parse_message, lines))


@source("gemini")
async def gemini(url, stack):
    from google.genai import Client

    client = await stack.enter_async_context(Client().aio)
    return await client.models.generate_content_stream(model="m", contents="Hi")


@source("gemini")
async def google_adk(url, stack):
    from google.adk.agents import Agent, RunConfig
    from google.adk.agents.run_config import StreamingMode
    from google.adk.runners import InMemoryRunner
    from google.genai.types import UserContent

    runner = InMemoryRunner(Agent(name="guide", model="gemini-2.5-flash"))
    session = await runner.session_service.create_session(app_name=runner.app_name, user_id="u")
    config = RunConfig(streaming_mode=StreamingMode.SSE)
    return runner.run_async(
        user_id="u", session_id=session.id, new_message=UserContent("Hi"), run_config=config
    )


@source("ollama")
async def ollama(url, stack):
    from ollama import AsyncClient

    return await AsyncClient(url).chat("m", MESSAGES, stream=True)


@source("bedrock")
async def bedrock(url, stack):
    import boto3

    messages = [{"role": "user", "content": [{"text": "Hi"}]}]
    return in_a_task(
        boto3.client("bedrock-runtime").converse_stream(modelId="m", messages=messages)["stream"]
    )


@source("openai-chat")
async def strands(url, stack):
    from strands import Agent
    from strands.models.openai import OpenAIModel

    return Agent(OpenAIModel(model_id="m"), callback_handler=None).stream_async("Hi")


@source("openai-chat")
async def litellm_on_chat(url, stack):
    import litellm

    return await litellm.acompletion("openai/m", MESSAGES, stream=True, api_base=url)


@source("anthropic")
async def litellm_on_anthropic(url, stack):
    import litellm

    return await litellm.acompletion("anthropic/m", MESSAGES, stream=True, api_base=url, max_tokens=9)


@source("openai-chat")
async def mistral(url, stack):
    from mistralai.client import Mistral

    return await Mistral(server_url=url, api_key="none").chat.stream_async(model="m", messages=MESSAGES)


def chat_model(**options):
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(model="m", **options)


def graph():
    from langgraph.graph import START, MessagesState, StateGraph

    async def guide(state):
        return {"messages": [await chat_model().ainvoke(state["messages"])]}

    return StateGraph(MessagesState).add_node(guide).add_edge(START, "guide").compile()


@source("openai-chat")
async def langchain(url, stack):
    return chat_model().astream("Hi")


@source("openai-responses")
async def langchain_on_responses(url, stack):
    return chat_model(use_responses_api=True).astream("Hi")


@source("openai-chat")
async def langchain_events(url, stack):
    return chat_model().astream_events("Hi")


@source("openai-chat")
async def langchain_v3(url, stack):
    return await chat_model().astream_events("Hi", version="v3")


@source("openai-chat")
async def langgraph(url, stack):
    return graph().astream({"messages": MESSAGES}, stream_mode="messages")


@source("openai-chat")
async def pydantic_ai(url, stack):
    from pydantic_ai import Agent

    return await stack.enter_async_context(Agent("openai-chat:m").run_stream_events("Hi"))


@source("openai-chat")
async def llama_index(url, stack):
    from llama_index.core.llms import ChatMessage
    from llama_index.llms.openai import OpenAI

    return await OpenAI(model="gpt-4.1").astream_chat([ChatMessage("Hi")])


@source("openai-responses")
async def llama_index_on_responses(url, stack):
    from llama_index.core.llms import ChatMessage
    from llama_index.llms.openai import OpenAIResponses

    return await OpenAIResponses(model="gpt-4.1", api_base=url).astream_chat([ChatMessage("Hi")])


@source("openai-chat")
async def llama_index_agent(url, stack):
    from llama_index.core.agent.workflow import FunctionAgent
    from llama_index.llms.openai import OpenAI

    return FunctionAgent(llm=OpenAI(model="gpt-4.1")).run("Hi").stream_events()


@source("openai-chat", TextField("content", when={"event": "RunContent"}, varying=["created_at"]))
async def agno(url, stack):
    from agno.agent import Agent
    from agno.models.openai import OpenAIChat

    return Agent(model=OpenAIChat(id="m"), telemetry=False).arun("Hi", stream=True, stream_events=True)


@source("openai-chat", TextField("delta.content"))
async def livekit(url, stack):
    from livekit.agents import ChatContext
    from livekit.plugins.openai import LLM

    return await stack.enter_async_context(LLM(model="m").chat(chat_ctx=ChatContext()))
