"""Do views and snapshots cost time in proportion to the text, and what does a snapshot hold?"""

import asyncio
import tracemalloc
from collections.abc import AsyncIterator, Callable
from itertools import accumulate
from statistics import median
from typing import Any

from benchmarks.scaling import filled
from benchmarks.timing import cpu_seconds
from tests.kit.markdown import in_fours
from wordpace import TextField, smooth_stream
from wordpace.recordings.virtual_time import run_virtually

SAMPLE = "<think>Hm.</think> Take **the nine** or `ten`, and [go](http://a.b/c).\n\n```py\nx = 1\n```\n\n"
SIZES, ROUNDS = (10_000, 100_000), 5

CASES: dict[str, tuple[dict[str, Any], Callable[[Any], Any]]] = {
    "No view": ({}, lambda stream: stream),
    "`.messages()`, with no floor": ({}, lambda stream: stream.messages(min_interval_ms=0)),
    "`.text(so_far=True)`": ({}, lambda stream: stream.text(so_far=True)),
    "The same, `close_markdown=True`": ({}, lambda stream: stream.text(so_far=True, close_markdown=True)),
}


def view_cost(size: int, options: dict[str, Any], view: Callable[[Any], Any]) -> float:
    smooth = smooth_stream(delay_in_ms=None, **options)
    return cpu_seconds(in_fours(filled(SAMPLE, size)), lambda source: view(smooth(source)))


async def snapshots(size: int, gap: float) -> str:
    """An answer that grows by four characters in each item, on a virtual clock."""
    now, text, waits = asyncio.get_running_loop().time, filled("Light bends, and so on. ", size), 0

    async def source() -> AsyncIterator[dict[str, str]]:
        nonlocal waits
        for so_far in accumulate(deltas):
            await asyncio.sleep(gap)
            asked_at = now()
            yield {"answer": so_far}
            waits += now() > asked_at

    deltas = in_fours(text)
    tracemalloc.start()
    async for item in smooth_stream(dialect=TextField("answer"), cumulative=True)(source()):
        last = item["answer"]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert last == text
    return f"{len(deltas):,} | {len(deltas) * len(text) / 2e6:,.0f} MB | {peak / 1e6:.2f} MB | {waits}"


def main() -> None:
    print("| CPU time | 10 kB | 100 kB | Ratio |\n|---|---|---|---|")
    for name, case in CASES.items():
        small, large = (median(view_cost(size, *case) for _ in range(ROUNDS)) for size in SIZES)
        print(f"| {name} | {small * 1000:.0f} ms | {large * 1000:.0f} ms | {large / small:.0f} |", flush=True)
    print("\n| Answer | Items a second | Snapshots | Their sum | Peak memory | Pauses of the source |")
    print("|---" * 6 + "|")
    for size in SIZES:
        for rate in (80, 5000):
            print(
                f"| {size // 1000} kB | {rate:,} | {run_virtually(snapshots(size, 1 / rate))} |", flush=True
            )


if __name__ == "__main__":
    main()
