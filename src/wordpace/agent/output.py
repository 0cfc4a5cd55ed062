"""`ModelOutput` holds one run, and gives its streams and its results.

The run writes its chunks to a log at the model's own speed. The callbacks and each stream read that log at
theirs. Results are ready once the run has ended and its callbacks have returned.
"""

import asyncio
import inspect
import logging
from collections.abc import AsyncIterable, AsyncIterator, Callable, Coroutine, Sequence
from contextlib import aclosing
from typing import Any, NamedTuple, Self

import anyio
from pydantic_ai import AgentRunResult, RunUsage
from pydantic_ai.exceptions import RunCancelled
from pydantic_ai.messages import ModelMessage

from wordpace.agent.observer import Observer
from wordpace.agent.summary import RunSummary, summarise
from wordpace.agent.views import ChunkLog, ChunkStream, Transform
from wordpace.mastra import Chunk, ToolCallChunk, ToolResultChunk

logger = logging.getLogger("wordpace")

CLOSE_TIMEOUT = 5
"""The seconds that clean-up may take, so that a tool which ignores its cancellation holds no one up."""

_running: set[asyncio.Task[None]] = set()  # the loop holds tasks weakly, and nobody need hold a run


class Callbacks(NamedTuple):
    """The user's functions that are told of a run. Each may be sync or async."""

    on_chunk: Callable[[Chunk], object] | None
    on_finish: Callable[[RunSummary], object] | None
    on_error: Callable[[Exception], object] | None


class ModelOutput:
    """What `Agent.stream()` returns. Leaving its `async with` block aborts the run.

    A failed run raises nothing: its streams end with an error chunk, and `finish_reason` is "error".
    """

    def __init__(
        self,
        run: Callable[[Observer], Coroutine[Any, Any, AgentRunResult[Any]]],
        transforms: Sequence[Transform],
        callbacks: Callbacks,
    ) -> None:
        self._log = ChunkLog()
        self._observer = Observer(self._log.append)
        self._transforms = transforms
        # Two tasks, so that a slow callback cannot slow the model or its tools.
        self._call = asyncio.create_task(run(self._observer), name="wordpace run")
        self._call.add_done_callback(self._conclude)
        self._reporter = asyncio.create_task(self._report(callbacks), name="wordpace callbacks")
        _running.add(self._reporter)
        self._reporter.add_done_callback(_running.discard)

    @property
    def full_stream(self) -> ChunkStream[Chunk]:
        return ChunkStream(self._log, self._transforms)

    @property
    def text_stream(self) -> ChunkStream[str]:
        return self.full_stream.pipe_through(_text_of)

    @property
    async def text(self) -> str:
        """The text of the last step, as in Mastra."""
        return (await self._finished()).text

    @property
    async def reasoning_text(self) -> str:
        return (await self._finished()).reasoning_text

    @property
    async def tool_calls(self) -> list[ToolCallChunk]:
        return (await self._finished()).tool_calls

    @property
    async def tool_results(self) -> list[ToolResultChunk]:
        return (await self._finished()).tool_results

    @property
    async def usage(self) -> RunUsage:
        return (await self._finished()).usage

    @property
    async def finish_reason(self) -> str:
        return (await self._finished()).finish_reason

    @property
    async def messages(self) -> list[ModelMessage]:
        """The whole conversation, to go on from."""
        return (await self._finished()).messages

    def abort(self) -> None:
        """Stop the model call. Smoothed views get what they were holding, and end at once."""
        self._observer.abort()
        self._call.cancel()
        self._log.rush()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self.abort()
        with anyio.move_on_after(CLOSE_TIMEOUT, shield=True):
            await self._finished()

    def _conclude(self, call: asyncio.Task[AgentRunResult[Any]]) -> None:
        """Tell the observer how the run's task has ended."""
        error = None if call.cancelled() else call.exception()
        if call.cancelled() or isinstance(error, RunCancelled):
            self._observer.abort()
        elif error:
            self._observer.fail(error)
        else:
            self._observer.finish(call.result())

    async def _report(self, callbacks: Callbacks) -> None:
        """Call the callbacks as the run goes, and close the log after the last."""
        try:
            async with aclosing(self._log.replay()) as chunks:
                async for chunk in chunks:
                    await notify(callbacks.on_chunk, chunk)
                    if chunk.type == "error":
                        await notify(callbacks.on_error or _log_failure, chunk.payload.error)
                    elif chunk.type == "finish":
                        break
            await notify(callbacks.on_finish, await self._summarise())
        finally:
            self._log.close()  # only now, so that the callbacks have run when a loop over a view ends

    async def _summarise(self) -> RunSummary:
        await asyncio.wait([self._call])
        observer = self._observer
        return summarise(self._log.chunks, observer.reason, observer.usage, observer.messages)

    async def _finished(self) -> RunSummary:
        if asyncio.current_task() is not self._reporter:  # a callback may ask too
            await asyncio.wait([self._reporter])
        return await self._summarise()


async def _text_of(chunks: AsyncIterable[Chunk]) -> AsyncIterator[str]:
    async for chunk in chunks:
        if chunk.type == "text-delta" and chunk.payload.text:
            yield chunk.payload.text


async def notify(callback: Callable[[Any], object] | None, argument: object) -> None:
    """Call a sync or async callback, if there is one. What it raises is only logged."""
    if not callback:
        return
    try:
        result = callback(argument)
        if inspect.isawaitable(result):
            await result
    except Exception:
        logger.exception("A callback of an agent run failed")


def _log_failure(error: Exception) -> None:
    logger.error("An agent run failed", exc_info=error)
