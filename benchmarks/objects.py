"""The CPU that smoothing adds to each token, with the defaults, on each SDK's own objects."""

import asyncio
import gc
import json
import sys
from collections.abc import AsyncIterator, Callable
from statistics import median
from typing import Any

import openai
from openai.types.chat import ChatCompletionChunk

from benchmarks.cadence import TOKEN_GAP, TOKENS
from benchmarks.timing import CpuTimer
from tests.kit.objects import OF_FRAMEWORKS, OF_SDKS, chat_json, constructed
from wordpace import smooth_stream

STREAMS, LENGTH, ROUNDS = 40, 240, 3  # 3 s of real time for each

Token = list[Any]  # its items


def tokens_of(maker: Callable[[int, str], Token]) -> list[Token]:
    tokens = [maker(number, TOKENS[number % len(TOKENS)]) for number in range(LENGTH)]
    gc.freeze()
    return tokens


async def live_cost(tokens: list[Any], transform: Callable[[Any], Any]) -> float:
    """Return the CPU seconds for `STREAMS` streams of these tokens, which come at a model's pace."""

    async def source(start: float) -> AsyncIterator[Any]:
        for number, items in enumerate(tokens):
            await asyncio.sleep(start + number * TOKEN_GAP - now())
            for item in items:
                yield item

    async def read(start: float) -> None:
        async for _ in transform(source(start)):
            pass

    now = asyncio.get_running_loop().time
    with CpuTimer() as cpu:
        await asyncio.gather(*(read(now() + TOKEN_GAP * stream / STREAMS) for stream in range(STREAMS)))
    return cpu.seconds


async def decoded(lines: AsyncIterator[str]) -> AsyncIterator[Any]:
    async for line in lines:
        yield constructed(openai, ChatCompletionChunk, json.loads(line))


def main(names: list[str]) -> None:
    makers = {"str": lambda _, text: [text], **OF_SDKS, **OF_FRAMEWORKS}
    lines = tokens_of(lambda number, text: [json.dumps(chat_json(number, text))])
    cases = {"raw": (lines, lambda source: source), "decoding": (lines, decoded)}
    cases |= {name: (tokens_of(makers[name]), smooth_stream()) for name in names or makers}
    rounds = [{name: asyncio.run(live_cost(*case)) for name, case in cases.items()} for _ in range(ROUNDS)]
    cost = {name: median(each[name] - each["raw"] for each in rounds) / (STREAMS * LENGTH) for name in cases}
    print(f"The `openai` SDK decodes a chat chunk in {cost['decoding'] * 1e6:.0f} µs.\n")
    print("| Items | Added to each token | Of that decoding |")
    print("|---|---|---|")
    for name in sorted(names or makers, key=cost.get):
        print(f"| `{name}` | {cost[name] * 1e6:.0f} µs | {cost[name] / cost['decoding']:.1f} |")


if __name__ == "__main__":
    main(sys.argv[1:])
