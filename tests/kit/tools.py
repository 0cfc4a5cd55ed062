"""An agent that calls a tool, and a consumer that stops at the call."""

import asyncio
from contextlib import aclosing, contextmanager
from types import SimpleNamespace

from tests.kit.chunks import chat_chunk
from tests.kit.wire import serving_as
from wordpace import smooth_stream

_BEFORE = "Let me look that up in the table of tides. "


def check_stopping_at_the_call(events, is_call):
    """`events` makes an agent's stream, given something whose `tide` is its tool."""

    async def runs(smooth, *, stops):
        ports = []

        def tide(port: str) -> str:
            """The height of the tide."""
            ports.append(port)
            return "6.1"

        async with aclosing(smooth(events(SimpleNamespace(tide=tide)))) as stream:
            async for event in stream:
                if stops and is_call(event):
                    await asyncio.sleep(0.2)  # a person decides
                    return bool(ports)
                if ports and not stops:
                    return True
        raise AssertionError("the tool was never called")

    smooth = smooth_stream(max_lag_ms=300)
    assert not asyncio.run(runs(lambda stream: stream, stops=True)), "the framework itself runs ahead"
    assert not asyncio.run(runs(smooth, stops=True))
    assert asyncio.run(runs(smooth, stops=False))


@contextmanager
def gemini_calling():
    parts = [{"text": _BEFORE}, {"functionCall": {"name": "tide", "args": {"port": "Brest"}}}]
    chunks = [{"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts]
    chunks[-1]["candidates"][0]["finishReason"] = "STOP"
    with serving_as("gemini", chunks) as endpoint:
        yield endpoint.url


@contextmanager
def openai_calling():
    function = {"name": "tide", "arguments": '{"port": "Brest"}'}
    call = chat_chunk(tool_calls=[{"index": 0, "id": "1", "type": "function", "function": function}])
    chunks = [chat_chunk(role="assistant", content=_BEFORE), call, chat_chunk("tool_calls")]
    with serving_as("openai-chat", chunks) as endpoint:
        yield endpoint.url
