"""Running a script through either driver, on a virtual clock.

A script is a list of (time, item). An exception in it is raised by the source.
"""

import asyncio
import functools
from dataclasses import dataclass, field

import pytest

from tests.kit.virtual_threads import virtual_threads
from wordpace import smooth_stream
from wordpace.recordings.virtual_time import run_virtually


@dataclass
class Result:
    items: list = field(default_factory=list)
    times: list = field(default_factory=list)
    error: Exception | None = None
    read: int = 0
    read_when_shown: list = field(default_factory=list)
    closes: int = 0
    left_running: list = field(default_factory=list)

    def show(self, item, now):
        self.items.append(item)
        self.times.append(now)
        self.read_when_shown.append(self.read)


class _Source:
    """Like an SDK's stream, it has an iterator of its own, and must itself be closed."""

    def __init__(self, script, result):
        self._script, self._result = script, result

    def _deliver(self, item):
        if isinstance(item, Exception):
            raise item
        self._result.read += 1
        return item

    def close(self):
        self._result.closes += 1


class _AsyncSource(_Source):
    async def __aiter__(self):
        for t, item in self._script:
            if (wait := t - asyncio.get_running_loop().time()) > 0:
                await asyncio.sleep(wait)
            yield self._deliver(item)


class _SyncSource(_Source):
    clock = None

    def __iter__(self):
        for t, item in self._script:
            if t > self.clock.now:
                self.clock.sleep(t - self.clock.now)
            yield self._deliver(item)


def _viewed(stream, text, view):
    return view(stream) if view else stream if text is None else stream.text(**text)


def run_async(script, *, pauses=None, break_after=None, text=None, view=None, **options):
    """`pauses` maps a count of items to the seconds that the consumer then rests. `text` is for `.text()`."""
    result = Result()

    async def consume():
        try:
            async for item in _viewed(smooth_stream(**options)(_AsyncSource(script, result)), text, view):
                result.show(item, asyncio.get_running_loop().time())
                if len(result.items) == break_after:
                    break
                if pauses and len(result.items) in pauses:
                    await asyncio.sleep(pauses[len(result.items)])
        except Exception as error:
            result.error = error
        await asyncio.sleep(0.001)  # `break` cannot await, so the source is closed just after it
        result.left_running = list(asyncio.all_tasks() - {asyncio.current_task()})

    run_virtually(consume())
    return result


def run_sync(script, *, pauses=None, break_after=None, text=None, view=None, **options):
    result = Result()
    with virtual_threads() as clock:
        source = _SyncSource(script, result)
        source.clock = clock
        try:
            for item in _viewed(smooth_stream(**options)(source), text, view):
                result.show(item, clock.now)
                if len(result.items) == break_after:
                    break
                if pauses and len(result.items) in pauses:
                    clock.sleep(pauses[len(result.items)])
        except Exception as error:
            result.error = error
        if result.read < len(script):  # a blocked read ends when it returns
            clock.sleep(max(script[result.read][0] - clock.now, 0) + 0.001)
        result.left_running = [thread for thread in clock.threads if not thread.finished]
    return result


def virtually(test):
    """Run an async test on a virtual clock."""
    return functools.wraps(test)(lambda **fixtures: run_virtually(test(**fixtures)))


both_drivers = pytest.mark.parametrize("run", [run_async, run_sync], ids=["async", "sync"])


def at_once(items):
    return [(0, item) for item in items]


def spaced(items, gap):
    return [(index * gap, item) for index, item in enumerate(items)]


def recut(items, chunking="word", run=run_async, **options):
    """The items that come out with no delay."""
    result = run(at_once(items), delay_in_ms=None, chunking=chunking, **options)
    if result.error:
        raise result.error
    return result.items
