"""The CPU for smoothing Mastra's chunks into words, with the source and the reader."""

import asyncio
from collections.abc import AsyncIterator

from benchmarks.timing import CpuTimer
from wordpace import smooth_stream

SENTENCE = "Light bends when it enters each drop of falling rain. "
CASES = {  # streams, sentences in each, delay
    "No delay, 100,000 words": (1, 10_000, None),
    "1,000 streams of 100 words, 20 ms delay": (1000, 10, 20),
}

Cost = tuple[float, int]  # seconds of CPU, and pieces


async def cost(streams: int, repeats: int, delay_in_ms: int | None) -> Cost:
    text = SENTENCE * repeats
    envelope = {"type": "text-delta", "runId": "run", "from": "AGENT"}
    chunks = [
        envelope | {"payload": {"id": "text", "text": text[at : at + 4]}} for at in range(0, len(text), 4)
    ]
    smooth = smooth_stream(delay_in_ms=delay_in_ms, chunking="word")

    async def source() -> AsyncIterator[dict]:
        for chunk in chunks:
            yield chunk

    async def read() -> int:
        pieces = 0
        async for _ in smooth(source()):
            pieces += 1
        return pieces

    with CpuTimer() as cpu:
        counts = await asyncio.gather(*(read() for _ in range(streams)))
    return cpu.seconds, sum(counts)
