"""Sources that are slow or awkward to close."""

import asyncio
from contextlib import aclosing
from itertools import islice

import anyio
import pytest

from tests.kit.runs import virtually
from tests.kit.virtual_threads import virtual_threads
from wordpace import smooth_stream
from wordpace.drivers.base import CLOSE_TIMEOUT


def now():
    return asyncio.get_running_loop().time()


async def tidy_words(log, tidying=1):
    try:
        yield "one "
        await asyncio.sleep(1000)
    finally:
        await asyncio.sleep(tidying)
        log.append("tidied")


@virtually
async def test_a_close_that_hangs_is_given_up_and_logged(caplog):
    class Stuck:
        def __aiter__(self):
            return self

        async def aclose(self):
            await asyncio.sleep(1000)

    await smooth_stream()(Stuck()).aclose()
    assert now() == CLOSE_TIMEOUT
    assert "Could not close" in caplog.text


@virtually
async def test_a_source_that_hangs_when_it_is_cancelled_is_given_up():
    async with smooth_stream(chunking="word")(tidy_words(log := [], tidying=1000)) as stream:
        await anext(stream)
    assert (now(), log) == (CLOSE_TIMEOUT, [])
    await asyncio.sleep(0.001)
    assert asyncio.all_tasks() == {asyncio.current_task()}


@virtually
async def test_closing_twice_does_not_break_into_the_sources_clean_up():
    stream = smooth_stream(chunking="word")(tidy_words(log := []))
    await anext(stream)
    first = asyncio.create_task(stream.aclose())
    await asyncio.sleep(0.5)
    await stream.aclose()
    await first
    assert log == ["tidied"]


def test_a_generator_can_leave_its_own_cancel_scope_when_the_consumer_is_cancelled(caplog):
    async def source():
        with anyio.CancelScope():
            yield "one two "

    async def main():
        with anyio.CancelScope() as scope:
            async for _ in smooth_stream(chunking="word", delay_in_ms=1000, read_ahead=False)(source()):
                scope.cancel()

    anyio.run(main)
    assert not caplog.text


@virtually
async def test_in_nested_blocks_the_smoother_lets_go_before_the_generator_is_closed():
    async with aclosing(tidy_words(log := [])) as raw, smooth_stream(chunking="word")(raw) as stream:
        async for _ in stream:
            break
    assert log == ["tidied"]


def test_in_a_block_reading_goes_on_after_a_slice():
    with smooth_stream(chunking="word", delay_in_ms=None)(["a b c"]) as stream:
        assert (list(islice(stream, 2)), list(stream)) == (["a ", "b "], ["c"])


def test_stop_pacing_wakes_a_sync_consumer():
    def stop():
        clock.sleep(1)
        stream.stop_pacing()

    with virtual_threads() as clock, smooth_stream(delay_in_ms=60_000, chunking="word")(["a b "]) as stream:
        next(stream)
        clock.thread(target=stop).start()
        assert (next(stream), clock.now) == ("b ", 1)


@virtually
async def test_stop_pacing_wakes_an_async_consumer():
    async def words():
        yield "a b "

    async with smooth_stream(delay_in_ms=60_000, chunking="word")(words()) as stream:
        await anext(stream)
        asyncio.get_running_loop().call_later(1, stream.stop_pacing)
        assert (await anext(stream), now()) == ("b ", pytest.approx(1))
