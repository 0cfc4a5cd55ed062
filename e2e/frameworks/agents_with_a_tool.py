"""An agent named "guide" in each real framework, which speaks, calls a tool and then answers."""

import json
from contextlib import contextmanager

from e2e.frameworks.sources import MESSAGES, SOURCES, Source, chat_model
from tests.kit import samples
from tests.kit.chunks import chat_chunk
from tests.kit.servers import Turns, serving
from tests.kit.wire import framed, point_sdks_at

BEFORE = "Let me look that up. "
HEIGHT = "6.1 metres"
ARGUMENTS = {"port": "Brest"}

AGENTS = {}


def agent(wire, dialect=None):
    def register(function):
        AGENTS[function.__name__] = Source(wire, function, dialect)
        return function

    return register


def tide(port: str) -> str:
    """Return the height of the tide."""
    return HEIGHT


def chat_call():
    start = {"index": 0, "id": "t1", "type": "function", "function": {"name": "tide", "arguments": ""}}
    rest = {"index": 0, "function": {"arguments": json.dumps(ARGUMENTS)}}
    chunks = [chat_chunk(role="assistant", content=BEFORE), chat_chunk(tool_calls=[start])]
    chunks += [chat_chunk(tool_calls=[rest]), chat_chunk("tool_calls")]
    return [chunk | {"id": "c0"} for chunk in chunks]


def gemini_call():
    parts = [{"text": BEFORE}, {"functionCall": {"name": "tide", "args": ARGUMENTS}}]
    chunks = [{"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts]
    chunks[-1]["candidates"][0]["finishReason"] = "STOP"
    return chunks


CALLS = {"openai-chat": chat_call, "gemini": gemini_call}


@contextmanager
def calling_and_answering(name, monkeypatch):
    wire = AGENTS[name].wire
    bodies = [framed(wire, events)[0] for events in (CALLS[wire](), samples.SAMPLES[wire]())]
    with serving(Turns(*bodies)) as endpoint:
        point_sdks_at(endpoint.url, monkeypatch)
        monkeypatch.setenv("OPENAI_API_BASE", endpoint.url)
        yield endpoint


@agent("openai-chat")
async def openai_agents(stack):
    from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool
    from openai import AsyncOpenAI

    model = OpenAIChatCompletionsModel("m", AsyncOpenAI())
    guide = Agent(name="guide", model=model, tools=[function_tool(tide)])
    return Runner.run_streamed(guide, "Hi").stream_events()


@agent("gemini")
async def google_adk(stack):
    from google.adk.agents import Agent, RunConfig
    from google.adk.agents.run_config import StreamingMode
    from google.adk.runners import InMemoryRunner
    from google.genai.types import UserContent

    runner = InMemoryRunner(Agent(name="guide", model="gemini-2.5-flash", tools=[tide]))
    session = await runner.session_service.create_session(app_name=runner.app_name, user_id="u")
    config = RunConfig(streaming_mode=StreamingMode.SSE)
    return runner.run_async(
        user_id="u", session_id=session.id, new_message=UserContent("Hi"), run_config=config
    )


@agent("gemini")
async def gemini(stack):
    from google.genai import Client

    client = await stack.enter_async_context(Client().aio)
    return await client.models.generate_content_stream(model="m", contents="Hi", config={"tools": [tide]})


@agent("openai-chat")
async def strands(stack):
    from strands import Agent, tool
    from strands.models.openai import OpenAIModel

    guide = Agent(OpenAIModel(model_id="m"), name="guide", tools=[tool(tide)], callback_handler=None)
    return guide.stream_async("Hi")


def graph():
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition

    async def guide(state):
        return {"messages": [await chat_model().bind_tools([tide]).ainvoke(state["messages"])]}

    graph = StateGraph(MessagesState).add_node(guide).add_node("tools", ToolNode([tide]))
    graph.add_edge(START, "guide").add_conditional_edges("guide", tools_condition)
    return graph.add_edge("tools", "guide").compile()


@agent("openai-chat")
async def langgraph(stack):
    return graph().astream({"messages": MESSAGES}, stream_mode="messages")


@agent("openai-chat")
async def langgraph_with_updates(stack):
    return graph().astream({"messages": MESSAGES}, stream_mode=["messages", "updates", "values"])


@agent("openai-chat")
async def langgraph_events(stack):
    return graph().astream_events({"messages": MESSAGES})


@agent("openai-chat")
async def langgraph_v3(stack):
    return await graph().astream_events({"messages": MESSAGES}, version="v3")


@agent("openai-chat")
async def pydantic_ai(stack):
    from pydantic_ai import Agent

    guide = Agent("openai-chat:m", name="guide", tools=[tide])
    return await stack.enter_async_context(guide.run_stream_events("Hi"))


@agent("openai-chat")
async def llama_index(stack):
    from llama_index.core.agent.workflow import FunctionAgent
    from llama_index.llms.openai import OpenAI

    return FunctionAgent(name="guide", llm=OpenAI(model="gpt-4.1"), tools=[tide]).run("Hi").stream_events()


@agent("openai-chat", SOURCES["agno"].dialect)
async def agno(stack):
    from agno.agent import Agent
    from agno.models.openai import OpenAIChat

    guide = Agent(name="guide", model=OpenAIChat(id="m"), tools=[tide], telemetry=False)
    return guide.arun("Hi", stream=True, stream_events=True)
