"""Running a script through `smooth.into()`, with the results that `runs.py` gives for a source."""

import asyncio
from contextlib import contextmanager

import pytest

from tests.kit.runs import Result, run_async, run_sync
from tests.kit.virtual_threads import virtual_threads
from wordpace import smooth_stream
from wordpace.recordings.virtual_time import run_virtually


@contextmanager
def _noting_errors(result):
    try:
        yield
    except Exception as error:
        result.error = error


def push_async(script, *, pauses=None, **options):
    result = Result()

    async def show(item):
        result.show(item, asyncio.get_running_loop().time())
        await asyncio.sleep((pauses or {}).get(len(result.items), 0))

    async def main():
        with _noting_errors(result):
            async with smooth_stream(**options).into(show) as writer:
                for t, item in script:
                    if (wait := t - asyncio.get_running_loop().time()) > 0:
                        await asyncio.sleep(wait)
                    if isinstance(item, Exception):
                        raise item
                    writer.write(item)
                    result.read += 1
                    await writer.drain()
        result.left_running = list(asyncio.all_tasks() - {asyncio.current_task()})

    run_virtually(main())
    return result


def push_sync(script, *, pauses=None, **options):
    result = Result()

    def show(item):
        result.show(item, clock.now)
        if pauses and len(result.items) in pauses:
            clock.sleep(pauses[len(result.items)])

    with virtual_threads() as clock:
        with _noting_errors(result), smooth_stream(**options).into(show) as writer:
            for t, item in script:
                if t > clock.now:
                    clock.sleep(t - clock.now)
                if isinstance(item, Exception):
                    raise item
                writer.write(item)
                result.read += 1
                writer.drain()
        result.left_running = [thread for thread in clock.threads if not thread.finished]
    return result


both_writers = pytest.mark.parametrize("run", [push_async, push_sync], ids=["async", "sync"])
pulled_and_pushed = pytest.mark.parametrize(
    "run",
    [run_async, run_sync, *(pytest.param(run, marks=pytest.mark.slow) for run in (push_async, push_sync))],
    ids=["async", "sync", "into-async", "into-sync"],
)
