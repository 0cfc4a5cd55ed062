"""Playing a recording through a transform, on the running loop's clock."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Any

from wordpace import SmoothTransform
from wordpace.recordings.format import Arrival
from wordpace.recordings.virtual_time import run_virtually


async def play(recording: Sequence[Arrival], transform: SmoothTransform | None, shown: list[Arrival]) -> None:
    """Append to `shown` what a reader sees, as it appears. Times are on the recording's clock."""
    loop = asyncio.get_running_loop()
    start = loop.time() - recording[0].t

    async def chunks() -> AsyncIterator[dict[str, Any]]:
        for t, text, kind in recording:
            wait = start + t - loop.time()
            if wait > 0:
                await asyncio.sleep(wait)
            yield {"type": f"{kind}-delta", "payload": {"text": text}}

    stream = transform(chunks()) if transform else chunks()
    async for chunk in stream:
        kind = chunk["type"].removesuffix("-delta")
        shown.append(Arrival(loop.time() - start, chunk["payload"]["text"], kind))


def replayed(recording: Sequence[Arrival], transform: SmoothTransform | None) -> list[Arrival]:
    """Return what a reader would see, worked out on a virtual clock."""
    shown: list[Arrival] = []
    run_virtually(play(recording, transform, shown))
    return shown
