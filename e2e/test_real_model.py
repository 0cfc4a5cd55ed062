"""The official openai clients, a real model and the smoother between them."""

import asyncio
import subprocess
import sys

import openai
import pytest
from openai.types.chat import ChatCompletionChunk
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from tests.kit.processes import proxy, wait_until
from wordpace import smooth_stream
from wordpace.agent import Agent
from wordpace.recordings.format import read_recording

PROMPT = "Explain how rainbows form."


@pytest.fixture(scope="module")
def connection(local_model):
    return {"base_url": local_model.base_url, "api_key": "none"}


@pytest.fixture(scope="module")
def question(local_model):
    messages = [{"role": "user", "content": PROMPT}]
    return {
        "model": local_model.name,
        "messages": messages,
        "temperature": 0,
        "max_tokens": 40,
        "stream": True,
    }


@pytest.fixture(scope="module")
def raw(connection, question):
    with openai.OpenAI(**connection) as client:
        return pieces(client.chat.completions.create(**question))


def pieces(chunks):
    return [choice.delta.content for chunk in chunks for choice in chunk.choices if choice.delta.content]


def check_smoothed(chunks, raw):
    assert len(raw) > 20
    assert "".join(pieces(chunks)) == "".join(raw)
    assert pieces(chunks) != raw
    assert all(type(chunk) is ChatCompletionChunk for chunk in chunks)
    assert [choice.finish_reason for chunk in chunks for choice in chunk.choices if choice.finish_reason]


def socket_of(stream):
    return stream.response.extensions["network_stream"].get_extra_info("socket")


def test_sync_client(connection, question, raw):
    with openai.OpenAI(**connection) as client:
        check_smoothed(list(smooth_stream()(client.chat.completions.create(**question))), raw)


def test_async_client(connection, question, raw):
    async def ask():
        async with openai.AsyncOpenAI(**connection) as client:
            return [
                chunk async for chunk in smooth_stream()(await client.chat.completions.create(**question))
            ]

    check_smoothed(asyncio.run(ask()), raw)


def test_proxy(local_model, question, raw):
    with (
        proxy(local_model.origin) as process,
        openai.OpenAI(base_url=f"{process.url}/v1", api_key="none") as client,
    ):
        # On a busy machine the proxy passes a stream as it came, so it may take several tries.
        for _ in range(10):
            chunks = list(client.chat.completions.create(**question))
            if pieces(chunks) != raw:
                break
        check_smoothed(chunks, raw)


def test_agent(local_model, connection, raw):
    async def ask():
        async with openai.AsyncOpenAI(**connection) as client:
            agent = Agent(OpenAIChatModel(local_model.name, provider=OpenAIProvider(openai_client=client)))
            result = await agent.stream(
                PROMPT,
                experimental_transform=smooth_stream(chunking="word", delay_in_ms=10),
                model_settings={"temperature": 0, "extra_body": {"max_tokens": 40}},
            )
            return [piece async for piece in result.text_stream], await result.text

    words, text = asyncio.run(ask())
    assert "".join(words) == text == "".join(raw)
    assert [word.strip() for word in words] == text.split()


def test_record(local_model, tmp_path):
    flags = ["--model", local_model.name, "--base-url", local_model.base_url, "--max-tokens", "20"]
    subprocess.run([sys.executable, "-m", "wordpace", "record", PROMPT, *flags], cwd=tmp_path, check=True)
    recording = read_recording(tmp_path / "recording.jsonl")
    assert len(recording) > 5
    assert recording[-1].t > recording[0].t


def test_sync_break_closes_the_connection(connection, question):
    with openai.OpenAI(**connection) as client:
        stream = client.chat.completions.create(**question | {"max_tokens": 200})
        socket = socket_of(stream)
        for chunk in smooth_stream()(stream):
            if pieces([chunk]):
                break
        # A response that was read to its end would leave the socket open, in the client's pool.
        wait_until(lambda: socket.fileno() == -1, "the socket is closed", seconds=20)


def test_async_break_closes_the_connection(connection, question):
    async def ask():
        async with openai.AsyncOpenAI(**connection) as client:
            stream = await client.chat.completions.create(**question | {"max_tokens": 200})
            socket = socket_of(stream)
            async for chunk in smooth_stream()(stream):
                if pieces([chunk]):
                    break
            await asyncio.to_thread(wait_until, lambda: socket.fileno() == -1, "the socket is closed", 20)

    asyncio.run(ask())
