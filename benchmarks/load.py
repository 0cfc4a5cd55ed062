"""Thousands of adaptive streams at Claude's cadence, in real time, on one core."""

import asyncio
import os
import time
import tracemalloc
from collections.abc import AsyncIterator
from statistics import quantiles

from benchmarks.cadence import BURST, GAP
from wordpace import smooth_stream

COUNTS = (1000, 2000, 8000)
BURSTS = 30
WORDS = len(BURST.split()) * BURSTS


async def source(start: float, bursts: int, lateness: list[float]) -> AsyncIterator[dict]:
    """Its sleeps share the loop with the smoother's, so they show how late a wake-up is."""
    loop = asyncio.get_running_loop()
    for index in range(bursts):
        due = start + index * GAP
        await asyncio.sleep(due - loop.time())
        lateness.append(loop.time() - due)
        yield {"type": "text-delta", "runId": "run", "from": "AGENT", "payload": {"id": "text", "text": BURST}}


async def stalled() -> AsyncIterator[str]:
    yield BURST
    await asyncio.Event().wait()


async def read(stream: AsyncIterator[dict]) -> tuple[int, bool]:
    """How many items came, and whether they were the whole text."""
    items, text = 0, ""
    async for chunk in stream:
        items += 1
        text += chunk["payload"]["text"]
    return items, text == BURST * BURSTS


def start_streams(count: int, lateness: list[float]) -> asyncio.Future[list[tuple[int, bool]]]:
    smooth, start = smooth_stream(), asyncio.get_running_loop().time() + 1
    return asyncio.gather(
        *(read(smooth(source(start + GAP * index / count, BURSTS, lateness))) for index in range(count))
    )


async def row(count: int) -> str:
    lateness: list[float] = []
    streams = start_streams(count, lateness)
    await asyncio.sleep(1)
    cpu, wall = time.process_time(), time.monotonic()
    items, whole = map(sum, zip(*await streams, strict=True))
    busy = (time.process_time() - cpu) / (time.monotonic() - wall)
    p99 = quantiles(lateness, n=100)[-1]
    return f"| {count:,} | {whole:,} | {p99 * 1000:.1f} ms | {busy:.0%} | {WORDS * count / items:.2f} |"


async def memory_a_stream(count: int = 200) -> float:
    tracemalloc.start()
    await start_streams(count, [])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / count


async def idle_cpu(count: int, seconds: float) -> float:
    async def drain() -> None:
        async for _ in smooth_stream()(stalled()):
            pass

    readers = [asyncio.create_task(drain()) for _ in range(count)]
    await asyncio.sleep(3)
    start = time.process_time()
    await asyncio.sleep(seconds)
    used = time.process_time() - start
    for reader in readers:
        reader.cancel()
    return used


def main() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print("| Streams | Whole | p99 wake-up lateness | CPU | Words an item |")
    print("|---" * 5 + "|")
    for count in COUNTS:
        print(asyncio.run(row(count)), flush=True)
    print(f"\nA stream takes {asyncio.run(memory_a_stream()) / 1000:.0f} kB, with its source and reader.")
    print(f"2,000 idle streams use {asyncio.run(idle_cpu(2000, 5)) * 1000:.1f} ms of CPU in 5 s.")


if __name__ == "__main__":
    main()
