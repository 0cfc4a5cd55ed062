"""Is the cost linear? CPU time and peak memory for 100 kB and 1 MB of awkward text."""

import asyncio
import base64
import re
import tracemalloc
from collections.abc import AsyncIterator
from random import Random
from statistics import mean, median

from benchmarks.timing import CpuTimer
from tests.kit.markdown import in_fours
from wordpace import Segmenter, smooth_stream

SMALL, LARGE = 100_000, 1_000_000  # bytes of UTF-8
ROUNDS = 3

CHUNKINGS = {name: name for name in ("auto", "word", "line", "character", "sentence", "markdown")} | {
    r"[^,]*,\s*": re.compile(r"[^,]*,\s*"),
    "Segmenter": Segmenter("zh", granularity="word"),
}


def filled(sample: str, size: int) -> str:
    return sample * (size // len(sample.encode()))


def inputs(size: int) -> dict[str, list[str]]:
    return {
        "base64": in_fours(base64.b64encode(Random(0).randbytes(size * 3 // 4)).decode()),
        "Chinese": in_fours(filled("雨后的天空出现了一道彩虹", size)),
        "spaces only": in_fours(" " * size),
        "one huge delta": [filled("Light bends, and so on. ", size)],
    }


def chunking_cost(deltas: list[str], chunking: object) -> float:
    async def source() -> AsyncIterator[str]:
        for delta in deltas:
            yield delta

    async def consume() -> int:
        size = 0
        async for piece in smooth_stream(delay_in_ms=None, chunking=chunking)(source()):
            size += len(piece)
        return size

    with CpuTimer() as cpu:
        size = asyncio.run(consume())
    assert size == sum(map(len, deltas))
    return cpu.seconds


def median_seconds(small: list[str], large: list[str], chunking: object) -> tuple[float, float]:
    """Both sizes do the same work in a round, since a short run alone more often escapes the host's noise."""
    tenths, wholes = [], []
    for _ in range(ROUNDS):
        tenths.append(mean(chunking_cost(small, chunking) for _ in range(LARGE // SMALL)))
        wholes.append(chunking_cost(large, chunking))
    return median(tenths), median(wholes)


def peak_bytes(deltas: list[str], chunking: object) -> int:
    tracemalloc.start()
    chunking_cost(deltas, chunking)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def main() -> None:
    small, large = inputs(SMALL), inputs(LARGE)
    print("CPU for 1 MB, then the time and peak memory of 1 MB as multiples of those of 100 kB\n")
    print("| Chunking |", " | ".join(large), "|")
    print("|---" * (len(large) + 1) + "|")
    for label, chunking in CHUNKINGS.items():
        cells = []
        for name in large:
            tenth, whole = median_seconds(small[name], large[name], chunking)
            memory = peak_bytes(large[name], chunking) / peak_bytes(small[name], chunking)
            cells.append(f"{whole:.2f} s, ×{whole / tenth:.0f}, ×{memory:.0f}")
        print(f"| `{label}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
