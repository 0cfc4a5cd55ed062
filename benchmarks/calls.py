"""Function calls for each OpenAI chat chunk, by cProfile. Unlike CPU time, they do not vary."""

import asyncio
import cProfile
from collections.abc import AsyncIterator, Callable
from typing import Any

from benchmarks.cadence import TOKEN_GAP, TOKENS
from tests.kit.objects import openai_chat
from wordpace import smooth_stream
from wordpace.recordings.virtual_time import run_virtually

LENGTH = 2000


async def read(chunks: list[Any], transform: Callable[[Any], Any]) -> None:
    async def source() -> AsyncIterator[Any]:
        for chunk in chunks:
            await asyncio.sleep(TOKEN_GAP)
            yield chunk

    async for _ in transform(source()):
        pass


def profiled(chunks: list[Any], transform: Callable[[Any], Any]) -> cProfile.Profile:
    with cProfile.Profile() as profile:
        run_virtually(read(chunks, transform))
    return profile


def calls_a_chunk(**options: Any) -> float:
    """Less those of the source and the loop, when they run alone."""
    chunks = [openai_chat(number, TOKENS[number % len(TOKENS)])[0] for number in range(LENGTH)]
    run_virtually(read(chunks[:20], smooth := smooth_stream(**options)))  # its imports do not count
    raw, smoothed = (
        sum(entry.callcount for entry in profiled(chunks, transform).getstats())
        for transform in (lambda source: source, smooth)
    )
    return (smoothed - raw) / LENGTH


def main() -> None:
    print("| Options | Calls for each chunk |")
    print("|---|---|")
    print(f"| defaults | {calls_a_chunk():.0f} |")
    print(f"| `kinds=()` | {calls_a_chunk(kinds=()):.0f} |")


if __name__ == "__main__":
    main()
