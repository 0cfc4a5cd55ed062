"""A run's chunks, kept so that any number of views can each go through them at their own pace."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack
from typing import Any, Generic, TypeAlias, TypeVar

from wordpace import AsyncSmoothedStream
from wordpace.mastra import Chunk

T_co = TypeVar("T_co", covariant=True)
U = TypeVar("U")

Transform: TypeAlias = Callable[[AsyncIterable[Chunk]], AsyncIterable[Chunk]]
Transforms: TypeAlias = Transform | Sequence[Transform] | None


def listed(transforms: Transforms) -> list[Transform]:
    """Check what was given as one transform, several or none, and return it as a list."""
    found: list[Transform] = []
    if isinstance(transforms, Sequence):
        found += transforms
    elif transforms:
        found.append(transforms)
    if not all(map(callable, found)):
        raise TypeError(
            "a transform must be a function from one async iterable to another, "
            f"such as smooth_stream(), not {transforms!r:.80}"
        )
    return found


class ChunkLog:
    """Keeps all the chunks of one run."""

    def __init__(self) -> None:
        self.chunks: list[Chunk] = []
        self.smoothers: set[AsyncSmoothedStream[Any]] = set()
        """The smoothed streams that are reading the log now."""
        self.rushed = False
        self._closed = False
        self._changed = asyncio.Event()

    def append(self, chunk: Chunk) -> None:
        self.chunks.append(chunk)
        self._changed.set()

    def close(self) -> None:
        self._closed = True
        self._changed.set()

    def rush(self) -> None:
        """End every view at once, even one that has the whole run in its backlog."""
        self.rushed = True
        self.close()
        for smoother in self.smoothers:
            smoother.stop_pacing()

    async def replay(self) -> AsyncGenerator[Chunk, None]:
        """Yield every chunk from the first, and wait for more until the log is closed."""
        position = 0
        while position < len(self.chunks) or not self._closed:
            if position < len(self.chunks):
                yield self.chunks[position]
                position += 1
            else:
                self._changed.clear()
                await self._changed.wait()


class ChunkStream(Generic[T_co]):
    """A view of a run. Each loop over it starts from the run's first chunk, with transforms of its own."""

    def __init__(self, log: ChunkLog, transforms: Sequence[Callable[[Any], Any]]) -> None:
        self._log = log
        self._transforms = transforms

    def pipe_through(self, transform: Callable[[AsyncIterator[T_co]], AsyncIterable[U]]) -> "ChunkStream[U]":
        """Return a new view, with one more transform. This one is unchanged."""
        untyped: Any = transform
        return ChunkStream(self._log, [*self._transforms, *listed([untyped])])

    async def __aiter__(self) -> AsyncGenerator[T_co, None]:
        async with AsyncExitStack() as stages:
            stream: Any = self._log.replay()
            stages.push_async_callback(stream.aclose)
            for transform in self._transforms:
                stream = transform(stream)
                if hasattr(stream, "aclose"):
                    stages.push_async_callback(stream.aclose)
                if isinstance(stream, AsyncSmoothedStream):
                    self._log.smoothers.add(stream)
                    stages.callback(self._log.smoothers.discard, stream)
                    if self._log.rushed:
                        stream.stop_pacing()
            async for item in stream:
                yield item
