"""A consumer that stops at a tool call has prevented it, with wordpace as without."""

from contextlib import aclosing

import pytest
import strands
from agno.agent import Agent as AgnoAgent
from agno.models.openai import OpenAIChat
from google.adk import Agent as AdkAgent
from google.adk.agents.run_config import RunConfig, StreamingMode
from google.adk.runners import InMemoryRunner
from google.genai.types import UserContent
from strands.models.openai import OpenAIModel

from tests.kit.tools import check_stopping_at_the_call, gemini_calling, openai_calling
from tests.kit.wire import point_sdks_at

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(autouse=True)
def _model(request, monkeypatch):
    with (gemini_calling if "adk" in request.node.name else openai_calling)() as url:
        point_sdks_at(url, monkeypatch)
        yield


def test_strands():
    def events(tool):
        agent = strands.Agent(
            OpenAIModel(model_id="m"), tools=[strands.tool(tool.tide)], callback_handler=None
        )
        return agent.stream_async("Hi")

    check_stopping_at_the_call(events, lambda event: "current_tool_use" in event)


def test_adk():
    async def events(tool):
        runner = InMemoryRunner(AdkAgent(name="guide", model="gemini-2.5-flash", tools=[tool.tide]))
        session = await runner.session_service.create_session(app_name=runner.app_name, user_id="u")
        options = {
            "new_message": UserContent("Hi"),
            "run_config": RunConfig(streaming_mode=StreamingMode.SSE),
        }
        async with aclosing(runner.run_async(user_id="u", session_id=session.id, **options)) as stream:
            async for event in stream:
                yield event

    check_stopping_at_the_call(events, lambda event: event.get_function_calls())


def test_agno():
    def events(tool):
        agent = AgnoAgent(model=OpenAIChat(id="m"), tools=[tool.tide], telemetry=False)
        return agent.arun("Hi", stream=True, stream_events=True)

    check_stopping_at_the_call(events, lambda event: event.event == "ToolCallStarted")
