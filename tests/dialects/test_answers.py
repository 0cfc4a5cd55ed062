"""`.text()` gives an answer once, whether it came in deltas, whole, or both."""

import asyncio

import pytest
from langchain_core.caches import InMemoryCache
from langchain_core.language_models import FakeListChatModel, FakeStreamingListLLM
from langchain_core.messages import AIMessage, AIMessageChunk
from langgraph.graph import START, MessagesState, StateGraph
from langgraph_sdk.schema import StreamPart

from wordpace import TextField, smooth_stream

ANSWER = "Light bends twice."
smooth = smooth_stream(delay_in_ms=None, chunking="word")


def graph_of(model):
    graph = StateGraph(MessagesState).add_node("answer", lambda state: {"messages": model.invoke("Hi")})
    return graph.add_edge(START, "answer").compile()


def text_of(source):
    async def read():
        return "".join([text async for text in smooth(source).text()])

    return asyncio.run(read())


@pytest.mark.parametrize("options", [{}, {"disable_streaming": True}, {"cache": InMemoryCache()}])
def test_a_langgraph_node(options):
    graph = graph_of(FakeListChatModel(responses=[ANSWER], **options))
    for _ in range(2):  # the second time from the cache
        assert text_of(graph.astream({"messages": []}, stream_mode="messages")) == ANSWER
        assert text_of(graph.astream_events({"messages": []})) == ANSWER


def test_the_events_of_a_model_that_is_no_chat_model():
    assert text_of(FakeStreamingListLLM(responses=[ANSWER]).astream_events("Hi")) == ANSWER
    about = {"event": "on_llm_stream", "run_id": "1"}
    assert list(smooth(about | {"data": {"chunk": text}} for text in ("Li", "ght")).text()) == ["Light"]


def test_a_langgraph_servers_snapshots():
    def part(mode, text):
        return StreamPart(mode, [{"type": "ai", "id": "m1", "content": text, "additional_kwargs": {}}])

    parts = [part("messages/partial", ANSWER[:end]) for end in (3, 9, None)]
    assert "".join(smooth([*parts, part("messages/complete", ANSWER)]).text()) == ANSWER


@pytest.mark.parametrize("streamed", [[], ["Light be"], ["Light be", "nds twice."]])
def test_an_adk_agent(streamed):
    def event(text, **more):
        return {"author": "a", "invocationId": "i", "content": {"parts": [{"text": text}]}, **more}

    events = [*(event(text, partial=True) for text in streamed), event(ANSWER)]
    assert "".join(smooth(events * 2).text()) == ANSWER * 2


def test_bare_strings_among_a_text_fields_items():
    items = ["Hi ", {"delta": {"content": "there"}}]
    assert "".join(smooth_stream(dialect=TextField("delta.content"))(items).text()) == "Hi there"


def test_a_whole_answer_that_another_node_has_mentioned():
    asked = AIMessageChunk("Paris or Rome? ", id="a"), {"langgraph_node": "ask"}
    answered = AIMessage("Paris", id="b"), {"langgraph_node": "answer"}
    assert "".join(smooth([asked, answered]).text()) == "Paris or Rome? \n\nParis"
