"""What do lanes cost, and does a speaker flow beside others as it does alone?"""

import asyncio
import gc
import sys
from collections import defaultdict
from collections.abc import AsyncIterator
from pathlib import Path
from statistics import fmean, median
from typing import Any

from openai.types.chat import ChatCompletionChunk

from benchmarks.cpu import SENTENCE
from benchmarks.timing import CpuTimer
from tests.kit.chunks import chat_chunk, chunk, delta
from tests.kit.runs import run_async
from wordpace import smooth_stream
from wordpace.recordings.format import Arrival, read_recording
from wordpace.recordings.scores import Score, score
from wordpace.recordings.virtual_time import run_virtually

DELTAS = 100_000
ROUNDS = 3
FORMATS = {
    "Mastra dicts": lambda lane, text: delta(text, run=f"run {lane}"),
    "OpenAI chat objects": lambda lane, text: ChatCompletionChunk(**chat_chunk(index=lane, content=text)),
}


def taking_turns(format: str, lanes: int) -> list[Any]:
    text = SENTENCE * (4 * DELTAS // lanes // len(SENTENCE))
    return [
        FORMATS[format](lane, text[at : at + 4]) for at in range(0, len(text), 4) for lane in range(lanes)
    ]


async def microseconds_a_delta(items: list[Any], gap: float, *, parallel: bool) -> float:
    async def source() -> AsyncIterator[Any]:
        for item in items:
            if gap:
                await asyncio.sleep(gap)
            yield item

    with CpuTimer() as cpu:
        async for _ in smooth_stream(delay_in_ms="auto" if gap else None, parallel=parallel)(source()):
            pass
    return cpu.seconds / len(items) * 1e6


def print_costs() -> None:
    print("| Items | Cadence | One speaker | The same, `parallel=True` | 1,000 speakers |")
    print("|---" * 5 + "|")
    for format in FORMATS:
        one, many = taking_turns(format, 1), taking_turns(format, 1000)
        gc.freeze()  # a real stream's items do not all exist at once, for the collector to walk through
        for cadence, gap in {"20 a second each": 1 / 20, "All at once, no pause": 0}.items():
            cases = [(one, gap, False), (one, gap, True), (many, gap / 1000, True)]
            rounds = [
                [run_virtually(microseconds_a_delta(*case, parallel=parallel)) for *case, parallel in cases]
                for _ in range(ROUNDS)
            ]
            shared, single, crowd = map(median, zip(*rounds, strict=True))
            cells = f"{shared:.1f} µs | {single:.1f} µs | {crowd:.1f} µs, {crowd / single:.1f} times"
            print(f"| {format} | {cadence} | {cells} |", flush=True)


def scores(recordings: list[list[Arrival]], *, parallel: bool) -> list[Score]:
    """Of each recording, when all are on one stream."""
    script = []
    for lane, recording in enumerate(recordings):
        script += [(t, delta(text, kind, run=str(lane))) for t, text, kind in recording]
        script.append((recording[-1].t, chunk("finish", run=str(lane))))
    result = run_async(sorted(script, key=lambda step: step[0]), parallel=parallel)
    shown = defaultdict(list)
    for t, item in zip(result.times, result.items, strict=True):
        shown[int(item["runId"])].append(Arrival(t, item["payload"].get("text", ""), "text"))
    return [score(recording, shown[lane]) for lane, recording in enumerate(recordings)]


def print_wobble(folder: Path) -> None:
    providers = defaultdict(list)
    for path in sorted(folder.glob("*.jsonl")):
        providers[path.stem.partition("-")[0]].append(read_recording(path))
    print("| Provider | Alone | Together | Together, `parallel=True` | Its worst lag |")
    print("|---" * 5 + "|")
    for provider, recordings in providers.items():
        three = (recordings * 3)[:3]
        alone = [scores([recording], parallel=False)[0] for recording in three]
        shared, lanes = scores(three, parallel=False), scores(three, parallel=True)
        cells = [f"{fmean(each.wobble for each in case):.3f}" for case in (alone, shared, lanes)]
        print(f"| {provider} |", " | ".join(cells), f"| {max(each.max_lag for each in lanes):.2f} s |")


if __name__ == "__main__":
    print_wobble(Path(sys.argv[1]))
    print()
    print_costs()
