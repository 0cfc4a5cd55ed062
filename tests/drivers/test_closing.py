"""Sources that are slow or awkward to close."""

import asyncio
import sys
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


@virtually
async def test_without_reading_ahead_break_closes_the_source():
    async for _ in smooth_stream(chunking="word", read_ahead=False)(source := tidy_words(log := [])):
        break
    await asyncio.sleep(2)
    assert (log, source.ag_frame) == (["tidied"], None)


@virtually
async def test_reading_on_is_an_error_after_a_cancelled_read_but_not_after_the_end():
    stream = smooth_stream(chunking="word")(tidy_words([]))
    await anext(stream)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(anext(stream), 1)
    with pytest.raises(RuntimeError, match="closed early"):
        await anext(stream)

    async def nothing():
        return
        yield

    stream = smooth_stream()(nothing())
    assert [await anext(stream, "end") for _ in range(2)] == ["end", "end"]


def test_reading_on_is_an_error_after_an_interrupt_but_not_after_the_end():
    def interrupted():
        raise KeyboardInterrupt
        yield

    stream = smooth_stream(read_ahead=False)(interrupted())
    with pytest.raises(KeyboardInterrupt):
        next(stream)
    with pytest.raises(RuntimeError, match="closed early"):
        next(stream)
    stream = smooth_stream()([])
    assert [next(stream, "end") for _ in range(2)] == ["end", "end"]


def test_a_closed_stream_does_not_raise_the_error_that_it_never_reached():
    def failing():
        yield "a b "
        raise OSError

    with virtual_threads(), smooth_stream(chunking="word")(failing()) as stream:
        next(stream)
    assert list(stream) == []


@pytest.mark.parametrize(("blocked_in", "waited"), [("read", 0.1), ("close", 2)])
def test_a_sync_close_waits_for_the_sources_close_but_not_for_its_read(blocked_in, waited):
    class Source:
        def __iter__(self):
            while True:
                yield "x" * 2000 + " "
                if blocked_in == "read":
                    clock.sleep(30)

        def close(self):
            clock.sleep(2)

    with virtual_threads() as clock:
        with smooth_stream(chunking="word")(Source()) as stream:
            next(stream)
        assert (clock.now, clock.threads[0].daemon) == (waited, True)
        clock.sleep(60)


def test_a_second_thread_cannot_read_at_the_same_time():
    def intrude():
        with pytest.raises(RuntimeError, match="already being read") as caught:
            next(stream)
        errors.append(caught.value)

    errors = []
    with virtual_threads() as clock, smooth_stream(delay_in_ms=1000, chunking="word")(["a b "]) as stream:
        next(stream)
        clock.thread(target=intrude).start()
        assert (next(stream), len(errors)) == ("b ", 1)


def test_a_source_that_is_its_own_iterator_is_closed_once():
    class Source:
        closes = 0

        def __iter__(self):
            return self

        def __next__(self):
            raise OSError("no thread is to blame")

        def close(self):
            self.closes += 1

    with pytest.raises(OSError, match=r"blame$"):
        list(smooth_stream()(source := Source()))
    assert source.closes == 1


def test_a_stream_that_is_dropped_after_its_loop_is_quiet(monkeypatch):
    async def read():
        return await anext(stream)

    class Words:
        def __aiter__(self):
            return self

        async def __anext__(self):
            return "one "

    monkeypatch.setattr(sys, "unraisablehook", (errors := []).append)
    stream = smooth_stream(chunking="word", read_ahead=False)(Words())
    asyncio.run(read())
    stream = None
    assert not errors


@virtually
async def test_closing_needs_no_anyio(monkeypatch):
    monkeypatch.delitem(sys.modules, "anyio")
    async with smooth_stream(chunking="word")(tidy_words(log := [])) as stream:
        await anext(stream)
    assert log == ["tidied"]
