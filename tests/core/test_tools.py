"""Reading ahead stops at a tool call, since an agent may run the tool when it is read on."""

import pytest
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from pydantic_ai import Agent, FunctionToolCallEvent

from tests.kit.chunks import chat_chunk
from tests.kit.models import ScriptedModel, calling
from tests.kit.runs import at_once, both_drivers
from tests.kit.tools import check_stopping_at_the_call

WORDS = chat_chunk(content="one two three four ")
CALL = chat_chunk(tool_calls=[{"index": 0, "id": "1", "function": {"name": "tide"}}])


@both_drivers
@pytest.mark.parametrize(
    "options", [{}, {"parallel": True}, {"read_ahead": False}, {"delay_in_ms": 10}], ids=str
)
def test_nothing_is_read_past_a_call_until_the_consumer_asks_for_more(run, options):
    script = at_once([WORDS, CALL, WORDS])
    whole = run(script, **options)
    stopped = run(script, break_after=whole.items.index(CALL) + 1, **options)
    assert (stopped.items[-1], stopped.read, whole.read) == (CALL, 2, 3)


@both_drivers
def test_text_that_was_ready_behind_a_call_keeps_its_lag_bound(run):
    assert run(at_once([WORDS, CALL] * 4)).times[-1] <= 1


def test_pydantic_ai():
    async def events(tool):
        agent = Agent(ScriptedModel(["Let me look it up. ", *calling("tide")], ["Done"]), tools=[tool.tide])
        async with agent.iter("Hi") as run:
            async for node in run:
                if agent.is_model_request_node(node) or agent.is_call_tools_node(node):
                    async with node.stream(run.ctx) as stream:
                        async for event in stream:
                            yield event

    check_stopping_at_the_call(events, lambda event: isinstance(event, FunctionToolCallEvent))


def test_langgraph():
    call = AIMessage("Let me look it up.", tool_calls=[{"name": "tide", "args": {"port": "x"}, "id": "1"}])

    def events(tool):
        graph = StateGraph(MessagesState).add_node("model", lambda _: {"messages": call})
        graph.add_node("tools", ToolNode([tool.tide])).add_edge(START, "model").add_edge("model", "tools")
        return graph.compile().astream({"messages": []}, stream_mode=["messages", "updates"])

    check_stopping_at_the_call(events, lambda event: event[0] == "updates" and "model" in event[1])
