"""Thousands of adaptive streams at Claude's cadence, in real time, on one core."""

import asyncio
import os
import time
import tracemalloc
from collections.abc import AsyncIterator
from statistics import quantiles

from benchmarks.cadence import BURST, GAP
from wordpace import smooth_stream

COUNTS = (1000, 1500, 2000, 3000, 6000)
BURSTS = 90  # 40 s
RAMP = 4  # seconds over which the streams start

smooth = smooth_stream()


class Crowd:
    def __init__(self, bursts: int) -> None:
        self.bursts = bursts
        self.lateness: list[float] = []
        self.items = self.whole = 0
        self.worst_lag = 0.0

    async def run(self, count: int) -> None:
        start = time.monotonic() + 1
        await asyncio.gather(*(self._read(start + RAMP * index / count) for index in range(count)))

    async def _source(self, start: float) -> AsyncIterator[dict]:
        """Its sleeps share the loop with the smoother's, so they show how late a wake-up is."""
        for index in range(self.bursts):
            due = start + index * GAP
            await asyncio.sleep(due - time.monotonic())
            self.lateness.append(time.monotonic() - due)
            yield {"type": "text-delta", "runId": "r", "from": "AGENT", "payload": {"id": "t", "text": BURST}}

    async def _read(self, start: float) -> None:
        text = ""
        async for chunk in smooth(self._source(start)):
            if (lag := time.monotonic() - start - len(text) // len(BURST) * GAP) > self.worst_lag:
                self.worst_lag = lag
            text += chunk["payload"]["text"]
            self.items += 1
        self.whole += text == BURST * self.bursts


def row(count: int) -> str:
    crowd, cpu = Crowd(BURSTS), time.process_time()
    asyncio.run(crowd.run(count))
    busy = (time.process_time() - cpu) / (BURSTS * GAP)
    cells = [f"{count:,}", f"{crowd.whole:,}", f"{quantiles(crowd.lateness, n=100)[-1] * 1000:.0f} ms"]
    cells += [f"{crowd.worst_lag:.2f} s", f"{len(BURST.split()) * BURSTS * count / crowd.items:.1f}"]
    return f"| {' | '.join(cells)} | {busy:.0%} |"


def bytes_a_stream(count: int) -> float:
    tracemalloc.start()
    asyncio.run(Crowd(bursts=30).run(count))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / count


async def idle_cpu(count: int, seconds: float) -> float:
    async def stalled() -> AsyncIterator[str]:
        yield BURST
        await asyncio.Event().wait()

    async def read() -> None:
        async for _ in smooth(stalled()):
            pass

    readers = [asyncio.create_task(read()) for _ in range(count)]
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
    print("| Streams | Whole | p99 wake-up lateness | Worst lag | Words an item | CPU |")
    print("|---" * 6 + "|")
    for count in COUNTS:
        print(row(count), flush=True)
    print(f"\nA stream takes {bytes_a_stream(200) / 1000:.0f} kB, with its source and reader.")
    print(f"2,000 idle streams use {asyncio.run(idle_cpu(2000, 5)) * 1000:.1f} ms of CPU in 5 s.")


if __name__ == "__main__":
    main()
