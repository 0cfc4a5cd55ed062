"""How the benchmarks time the CPU."""

import asyncio
import time
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable
from typing import Any, Self


class CpuTimer:
    """Adds up the CPU time that this process spends inside its `with` blocks."""

    seconds = 0.0

    def __enter__(self) -> Self:
        self._start = time.process_time()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds += time.process_time() - self._start


def cpu_seconds(items: Iterable[Any], transform: Callable[[Any], AsyncIterable[Any]]) -> float:
    """Return the CPU time that it takes to read these items through a transform, if they come at once."""

    async def source() -> AsyncIterator[Any]:
        for item in items:
            yield item

    async def read() -> float:
        with CpuTimer() as cpu:
            async for _ in transform(source()):
                pass
        return cpu.seconds

    return asyncio.run(read())
