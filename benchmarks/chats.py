"""200 chats at once through uvicorn on loopback: is each text whole, and is anything left afterwards?"""

import asyncio
import gc
import json
import sys
import time
from collections.abc import AsyncIterator

import aiohttp
from fastapi import FastAPI, Response
from pydantic_ai.messages import ModelMessage
from pydantic_ai.models.function import FunctionModel

from benchmarks.cadence import BURST, GAP
from tests.kit.processes import free_port, running
from wordpace import smooth_stream
from wordpace.agent import Agent, ModelOutput, create_ui_message_stream_response, handle_chat_stream

CHATS, WAVES, BURSTS = 200, 4, 10


async def answer(messages: list[ModelMessage], info: object) -> AsyncIterator[str]:
    for _ in range(BURSTS):
        yield messages[-1].parts[-1].content + BURST
        await asyncio.sleep(GAP)


app = FastAPI()
agents = {"a": Agent(FunctionModel(stream_function=answer))}
smooth = smooth_stream()


@app.post("/chat")
async def chat(params: dict) -> Response:
    stream = await handle_chat_stream(
        agents=agents, agent_id="a", params=params, experimental_transform=smooth
    )
    return create_ui_message_stream_response(stream=stream)


@app.get("/left")
async def left() -> tuple[int, int, int]:
    gc.collect()
    runs = sum(type(each) is ModelOutput for each in gc.get_objects())
    return len(asyncio.all_tasks()), runs, sys.getallocatedblocks()


async def is_whole(session: aiohttp.ClientSession, number: int) -> bool:
    async with session.post(
        "/chat", json={"messages": [{"role": "user", "content": f"{number} "}]}
    ) as response:
        events = [json.loads(line[6:]) async for line in response.content if line.startswith(b"data: {")]
    return "".join(event.get("delta", "") for event in events) == f"{number} {BURST}" * BURSTS


async def load(url: str) -> None:
    print("| After | Whole | Seconds | Tasks | Runs in memory | Allocated blocks |")
    print("|---" * 6 + "|")
    async with aiohttp.ClientSession(
        url, connector=aiohttp.TCPConnector(limit=0, force_close=True)
    ) as session:
        for wave in range(WAVES + 1):
            start, chats = time.monotonic(), CHATS if wave else 1
            whole = sum(await asyncio.gather(*(is_whole(session, number) for number in range(chats))))
            seconds = time.monotonic() - start
            await asyncio.sleep(0.5)
            tasks, runs, blocks = await (await session.get("/left")).json()
            label = f"Wave {wave}" if wave else "One chat"
            print(f"| {label} | {whole} of {chats} | {seconds:.1f} | {tasks} | {runs} | {blocks:,} |")


if __name__ == "__main__":
    port = free_port()
    with running([sys.executable, "-m", "uvicorn", "benchmarks.chats:app", "--port", port], port):
        asyncio.run(load(f"http://127.0.0.1:{port}"))
