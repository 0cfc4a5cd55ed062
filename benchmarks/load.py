"""Many adaptive streams in real time, on one core."""

import asyncio
import os
import time
import tracemalloc
from collections.abc import AsyncIterator, Callable
from statistics import quantiles
from typing import Any, NamedTuple

from benchmarks.cadence import BURST, GAP, TOKEN_GAP, TOKENS
from benchmarks.timing import CpuTimer
from tests.kit.objects import openai_chat
from wordpace import smooth_stream

SECONDS = 20
RAMP = 4  # seconds over which the streams start

smooth = smooth_stream()


class Model(NamedTuple):
    name: str
    gap: float
    item: Callable[[int], Any]
    text_of: Callable[[Any], str]
    counts: tuple[int, ...]


BURSTS = Model(
    "Mastra dicts in bursts",
    GAP,
    lambda _: {"type": "text-delta", "runId": "r", "from": "AGENT", "payload": {"id": "t", "text": BURST}},
    lambda chunk: chunk["payload"]["text"],
    (500, 1000, 2000, 3000),
)
OBJECTS = Model(
    "OpenAI objects by token",
    TOKEN_GAP,
    lambda number: openai_chat(number, TOKENS[number % len(TOKENS)])[0],
    lambda chunk: chunk.choices[0].delta.content,
    (50, 100, 200, 400),
)


class Crowd:
    def __init__(self, model: Model, seconds: float) -> None:
        self._model = model
        self._items = [model.item(number) for number in range(round(seconds / model.gap))]
        texts = list(map(model.text_of, self._items))
        self.text = "".join(texts)
        self._arrivals = [number * model.gap for number, text in enumerate(texts) for _ in text]
        self.lateness: list[float] = []
        self.items = self.whole = 0
        self.worst_lag = 0.0

    async def run(self, count: int) -> None:
        start = time.monotonic() + 1
        await asyncio.gather(*(self._read(start + RAMP * index / count) for index in range(count)))

    async def _source(self, start: float) -> AsyncIterator[Any]:
        """Its sleeps share the loop with the smoother's, so they show how late a wake-up is."""
        for index, item in enumerate(self._items):
            due = start + index * self._model.gap
            if (wait := due - time.monotonic()) > 0:  # a socket too gives at once what has arrived
                await asyncio.sleep(wait)
            self.lateness.append(time.monotonic() - due)
            yield item

    async def _read(self, start: float) -> None:
        text = ""
        async for chunk in smooth(self._source(start)):
            if (lag := time.monotonic() - start - self._arrivals[len(text)]) > self.worst_lag:
                self.worst_lag = lag
            text += self._model.text_of(chunk)
            self.items += 1
        self.whole += text == self.text


def row(model: Model, count: int) -> str:
    crowd = Crowd(model, SECONDS)
    with CpuTimer() as cpu:
        asyncio.run(crowd.run(count))
    busy = cpu.seconds / SECONDS
    cells = [f"{count:,}", f"{crowd.whole:,}", f"{quantiles(crowd.lateness, n=100)[-1] * 1000:.0f} ms"]
    cells += [f"{crowd.worst_lag:.2f} s", f"{len(crowd.text.split()) * count / crowd.items:.1f}"]
    return f"| {model.name} | {' | '.join(cells)} | {busy:.0%} |"


def bytes_a_stream(count: int) -> float:
    tracemalloc.start()
    asyncio.run(Crowd(BURSTS, seconds=12).run(count))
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
    with CpuTimer() as cpu:
        await asyncio.sleep(seconds)
    for reader in readers:
        reader.cancel()
    return cpu.seconds


def main() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print("| Items | Streams | Whole | p99 wake-up lateness | Worst lag | Words an item | CPU |")
    print("|---" * 7 + "|")
    for model in (BURSTS, OBJECTS):
        for count in model.counts:
            print(row(model, count), flush=True)
    print(f"\nA stream takes {bytes_a_stream(200) / 1000:.0f} kB, with its source and reader.")
    print(f"2,000 idle streams use {asyncio.run(idle_cpu(2000, 5)) * 1000:.1f} ms of CPU in 5 s.")


if __name__ == "__main__":
    main()
