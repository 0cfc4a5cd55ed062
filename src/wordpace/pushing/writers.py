"""What a `with smooth.into(callback)` block gets. A thread or task calls the callback with each piece.

A writer puts items into an `Inbox`, and smooths an ordinary stream whose source empties that inbox. Leaving
the block waits until all has been delivered: at its pace, or at once if the block has raised. Only an
interrupt or a cancellation drops what is left. `Writer` and `AsyncWriter` differ in how they wait.
"""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from contextvars import copy_context
from threading import Condition, Thread
from typing import Any, Generic, TypeVar

from wordpace.assembly import Assembly
from wordpace.checks import checked_switch, is_async_function
from wordpace.drivers.base import CLOSE_TIMEOUT
from wordpace.drivers.tasks import running_loop
from wordpace.pushing.inbox import EMPTY, BlockFailedError, Inbox, NewChanges
from wordpace.streams import AsyncSmoothedStream, SmoothedStream

T = TypeVar("T")

_NEEDS_ASYNC = "the callback is async, so it needs `async with smooth.into(callback)`, not plain `with`"


class Delivery(Generic[T]):
    """What `smooth.into()` returns. It serves one `with` or `async with` block."""

    def __init__(
        self, smooth: Callable[[Any], Any], assembly: Assembly, callback: Callable[[T], object]
    ) -> None:
        if not callable(callback):
            raise TypeError(f"into() needs a function to call with each piece, not {callback!r:.80}")
        self._smooth = smooth
        self._callback = callback
        self._new_changes: NewChanges = None
        if assembly.cumulative and "text" in assembly.kinds_read():
            self._new_changes = assembly.changes
        self._writer: Any = None

    def __enter__(self) -> "Writer[T]":
        if is_async_function(self._callback):
            raise TypeError(_NEEDS_ASYNC)
        self._check_unused()
        writer = Writer(self._smooth, self._callback, self._new_changes)
        self._writer = writer
        return writer

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._writer._leave(error)

    async def __aenter__(self) -> "AsyncWriter[T]":
        self._check_unused()
        writer = AsyncWriter(self._smooth, self._callback, self._new_changes)
        self._writer = writer
        return writer

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        await self._writer._leave(error)

    def _check_unused(self) -> None:
        if self._writer:
            raise RuntimeError("this has been entered before; call smooth.into() again for each block")


class _Writing(Generic[T]):
    """The methods that never wait, and so are the same for both writers."""

    _inbox: Inbox
    _stream: SmoothedStream[T] | AsyncSmoothedStream[T]

    def write(self, item: T, /) -> None:
        """Add an item, from any thread. It never waits, and raises what the callback has raised."""
        self._inbox.put(item)

    def flush(self, *, continues: bool = False) -> None:
        """End the piece in hand, and the answer. It never waits, and the writer stays open.

        Args:
            continues: The answer goes on, as it does after a tool call. So a hidden element stays open.
        """
        self._inbox.flush(continues=checked_switch("continues", continues))

    def clear(self) -> None:
        """Drop all that the callback has not had yet. It never waits, and the writer stays open."""
        self._inbox.clear(self._stream._driver.drop_until)


class Writer(_Writing[T]):
    """What `with smooth.into(callback)` gives."""

    _stream: SmoothedStream[T]

    def __init__(
        self, smooth: Callable[[Any], Any], callback: Callable[[T], object], new_changes: NewChanges
    ) -> None:
        self._changed = Condition()
        self._has_left = False
        self._inbox = Inbox(self._notify, new_changes)
        self._stream = smooth(self._source())
        self._deliverer = Thread(
            target=copy_context().run, args=[self._deliver, callback], name="wordpace callback", daemon=True
        )
        self._deliverer.start()

    def drain(self) -> None:
        """Wait until there is room for more."""
        self._wait_until(self._inbox.has_room)
        self._inbox.check()

    def _source(self) -> Iterator[T]:
        while not self._inbox.has_run_out():
            item = self._inbox.take()
            if item is EMPTY:
                self._wait_until(self._inbox.has_news)
            else:
                yield item

    def _deliver(self, callback: Callable[[T], object]) -> None:
        try:
            for item in self._stream.__enter__():  # it is closed below, once its source has been woken
                if self._has_left:
                    break
                result = callback(item)
                if inspect.iscoroutine(result):
                    result.close()
                    raise TypeError(_NEEDS_ASYNC)
        except BlockFailedError:
            pass
        except BaseException as error:
            self._inbox.callback_error = error
        self._inbox.close()
        self._stream.close()

    def _leave(self, error: BaseException | None) -> None:
        try:
            if error is None or isinstance(error, Exception):
                if error is not None:
                    self._stream.stop_pacing()
                self._inbox.close(failed=error is not None)
                self._deliverer.join()
        finally:  # at once, if it was interrupted
            self._has_left = True
            self._inbox.close()
            self._stream.close()
        if error is None:
            self._inbox.check()

    def _notify(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _wait_until(self, condition: Callable[[], bool]) -> None:
        with self._changed:
            while not condition():
                self._changed.wait()


class AsyncWriter(_Writing[T]):
    """What `async with smooth.into(callback)` gives."""

    _stream: AsyncSmoothedStream[T]

    def __init__(
        self, smooth: Callable[[Any], Any], callback: Callable[[T], object], new_changes: NewChanges
    ) -> None:
        self._loop = running_loop()
        self._changed = asyncio.Event()
        self._inbox = Inbox(self._notify, new_changes)
        self._stream = smooth(self._source())
        self._deliverer = self._loop.create_task(self._deliver(callback), name="wordpace callback")

    async def drain(self) -> None:
        """Wait until there is room for more."""
        await self._wait_until(self._inbox.has_room)
        self._inbox.check()

    async def _source(self) -> AsyncIterator[T]:
        while not self._inbox.has_run_out():
            item = self._inbox.take()
            if item is EMPTY:
                await self._wait_until(self._inbox.has_news)
            else:
                yield item

    async def _deliver(self, callback: Callable[[T], object]) -> None:
        try:
            async with self._stream as stream:
                async for item in stream:
                    result = callback(item)
                    if inspect.isawaitable(result):
                        await result
        except BlockFailedError:
            pass
        except Exception as error:
            self._inbox.callback_error = error
        finally:
            self._inbox.close()

    async def _leave(self, error: BaseException | None) -> None:
        try:
            if error is None or isinstance(error, Exception):
                if error is not None:
                    self._stream.stop_pacing()
                self._inbox.close(failed=error is not None)
                await self._deliverer
        finally:  # at once, if it was cancelled
            self._deliverer.cancel()
            await self._stream.aclose()
            self._inbox.close()
            if not self._deliverer.done():  # the callback may be cleaning up
                await asyncio.wait([self._deliverer], timeout=CLOSE_TIMEOUT)
        if error is None:
            self._inbox.check()

    def _notify(self) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._changed.set)

    async def _wait_until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._changed.clear()
            await self._changed.wait()
