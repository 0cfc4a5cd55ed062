"""CPU per word beside Mastra's `smoothStream`, on the same chunks. Both include the source and the reader."""

import asyncio
import json
import subprocess
import sys
import time
from collections.abc import AsyncIterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import uvloop

from wordpace import smooth_stream

SENTENCE = "Light bends when it enters each drop of falling rain. "
ROUNDS = 5
CASES = {  # streams, sentences in each, delay
    "No delay, 100,000 words": (1, 10_000, None),
    "1,000 streams of 100 words, 20 ms delay": (1000, 10, 20),
}

Cost = tuple[float, int]  # seconds of CPU, and pieces


def mastra(*case: int | None) -> Cost:
    script = Path(__file__).parent / "peers" / "mastra.js"
    return json.loads(subprocess.check_output(["node", script, *map(json.dumps, (*case, SENTENCE))]))


async def wordpace(streams: int, repeats: int, delay_in_ms: int | None) -> Cost:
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

    start = time.process_time()
    counts = await asyncio.gather(*(read() for _ in range(streams)))
    return time.process_time() - start, sum(counts)


def microseconds_a_piece(costs: tuple[Cost, ...], pieces: int) -> float:
    if any(count != pieces for _, count in costs):
        sys.exit(f"expected {pieces} pieces in each of {costs}")
    return median(seconds for seconds, _ in costs) / pieces * 1e6


def import_seconds() -> float:
    """With bytecode cached, as it is after `pip install`."""
    code = "from time import perf_counter as now; start = now(); import wordpace; print(now() - start)"
    with TemporaryDirectory() as cache:
        command = [sys.executable, "-I", "-X", f"pycache_prefix={cache}", "-c", code]
        return median([float(subprocess.check_output(command)) for _ in range(1 + ROUNDS)][1:])


def main() -> None:
    print("| Case | Mastra | wordpace | wordpace on uvloop |")
    print("|---" * 4 + "|")
    for label, case in CASES.items():
        rounds = [
            (mastra(*case), asyncio.run(wordpace(*case)), uvloop.run(wordpace(*case))) for _ in range(ROUNDS)
        ]
        words = case[0] * case[1] * len(SENTENCE.split())
        theirs, *ours = (microseconds_a_piece(costs, words) for costs in zip(*rounds, strict=True))
        cells = (f"{cost:.1f} µs, {cost / theirs:.1f} times" for cost in ours)
        print(f"| {label} | {theirs:.1f} µs |", " | ".join(cells), "|")
    print(f"\n`import wordpace` takes {import_seconds() * 1000:.0f} ms.")


if __name__ == "__main__":
    main()
