"""Two nodes of a real graph, each streaming from a model of its own."""

import asyncio
import re
from itertools import groupby

import openai
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph

from wordpace import smooth_stream


def node(server, prompt):
    async def answer(_):
        async with openai.DefaultAsyncHttpxClient() as client:  # LangChain would keep its own open
            model = ChatOpenAI(
                model=server.name,
                base_url=server.base_url,
                api_key="none",
                temperature=0,
                extra_body={"max_tokens": 90},
                http_async_client=client,
            )
            return {"messages": await model.ainvoke(prompt)}

    return answer


def test_each_node_speaks_in_whole_sentences(local_model, second_model):
    builder = StateGraph(MessagesState)
    builder.add_node("rain", node(local_model, "Explain how rainbows form.")).add_edge(START, "rain")
    builder.add_node("tide", node(second_model, "Explain what causes the tides.")).add_edge(START, "tide")
    raw = []

    def said(items):
        return [(metadata["langgraph_node"], chunk.text) for chunk, metadata in items if chunk.text]

    async def source():
        async for item in builder.compile().astream({"messages": []}, stream_mode="messages"):
            raw.append(item)
            yield item

    async def main():
        return [item async for item in smooth_stream(parallel=True, chunking="sentence")(source())]

    smoothed = said(asyncio.run(main()))

    assert len(list(groupby(name for name, _ in said(raw)))) > 10, "the nodes did not take turns"
    for name in ("rain", "tide"):
        pieces = [text for speaker, text in smoothed if speaker == name]
        assert "".join(pieces) == "".join(text for speaker, text in said(raw) if speaker == name)
        assert len(pieces) > 1
        assert all(re.search(r"([.!?]\W*|\n)\s*$", piece) for piece in pieces[:-1]), pieces
