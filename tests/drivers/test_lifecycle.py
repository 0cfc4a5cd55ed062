"""Starting, stopping and sharing streams, on real event loops and threads."""

import asyncio
import contextvars
import logging
import threading
from collections.abc import AsyncIterable, Iterable
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest

from tests.kit.runs import at_once, both_drivers
from tests.kit.servers import PATIENCE
from tests.kit.virtual_threads import virtual_threads
from wordpace import smooth_stream
from wordpace.recordings.virtual_time import run_virtually

WORDS = ["one ", "two ", "three "]
by_word = smooth_stream(delay_in_ms=None, chunking="word")
either_reading = pytest.mark.parametrize("read_ahead", [True, False])


class Connection:
    """A stream that stalls after its words, and whose closing takes a moment."""

    def __init__(self):
        self.words = iter(WORDS)
        self.closed = False

    def __aiter__(self):
        return self

    async def __anext__(self):
        return next(self.words, None) or await asyncio.sleep(1000)

    async def close(self):
        await asyncio.sleep(0.01)
        self.closed = True


async def async_words():
    for word in WORDS:
        yield word


def other_tasks():
    return asyncio.all_tasks() - {asyncio.current_task()}


@either_reading
def test_leaving_async_with_closes_the_source(read_ahead):
    async def main():
        async with smooth_stream(read_ahead=read_ahead)(source := Connection()) as stream:
            await anext(stream)
        assert source.closed
        assert not other_tasks()
        assert [item async for item in stream] == []

    run_virtually(main())


def test_a_stream_that_was_never_read_still_closes_its_source():
    async def main():
        await by_word(source := Connection()).aclose()
        assert source.closed

    run_virtually(main())


@either_reading
def test_cancelling_the_consumer_closes_the_source(read_ahead):
    async def main():
        source = Connection()
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(5):
                _ = [item async for item in smooth_stream(read_ahead=read_ahead)(source)]
        assert source.closed
        assert not other_tasks()

    run_virtually(main())


@either_reading
@pytest.mark.parametrize("use_uvloop", [False, True])
def test_a_cancelled_anyio_scope_does_not_break_the_clean_up(read_ahead, use_uvloop):
    async def main():
        source, seen = Connection(), ""
        with anyio.CancelScope() as scope:
            async for item in smooth_stream(chunking="word", read_ahead=read_ahead)(source):
                seen += item
                if seen == "one ":
                    scope.cancel()
        assert source.closed
        assert not other_tasks()

    anyio.run(main, backend_options={"use_uvloop": use_uvloop})


def test_a_source_may_hold_a_cancel_scope_and_a_context_variable():
    variable = contextvars.ContextVar("variable")
    finished = []

    async def source():
        token = variable.set("inside")
        try:
            with anyio.CancelScope():
                while True:
                    yield "word "
                    await asyncio.sleep(0.1)
        finally:
            variable.reset(token)
            finished.append(True)

    async def main():
        async with smooth_stream()(source()) as stream:
            await anext(stream)

    run_virtually(main())
    assert finished == [True]


def test_closing_from_another_task_ends_a_waiting_consumer():
    async def main():
        stream = by_word(Connection())

        async def consume():
            return [item async for item in stream]

        consumer = asyncio.create_task(consume())
        await asyncio.sleep(1)
        with pytest.raises(RuntimeError, match="already being read"):
            await anext(stream)
        await stream.aclose()
        assert await consumer == WORDS

    run_virtually(main())


def test_break_closes_the_source_even_if_a_variable_holds_the_stream():
    async def main():
        stream = by_word(source := Connection())
        async for _ in stream:
            break
        await asyncio.sleep(0.1)
        assert source.closed
        with pytest.raises(RuntimeError, match="`with` or `async with` block"):
            await anext(stream)

    run_virtually(main())


def test_in_a_with_block_a_second_loop_goes_on_where_the_first_stopped():
    with by_word(WORDS) as stream:
        for _ in stream:
            break
        assert list(stream) == WORDS[1:]


def test_a_failure_to_close_is_logged_and_hides_nothing(caplog):
    class Broken(list):
        def close(self):
            raise OSError("already gone")

    with caplog.at_level(logging.ERROR, "wordpace"):
        assert list(by_word(Broken(WORDS))) == WORDS
    assert "already gone" in caplog.text


def test_a_blocked_sync_source_is_closed_when_its_read_returns():
    release, closed = threading.Event(), threading.Event()

    def source():
        try:
            yield "one "
            release.wait(PATIENCE)
            yield "two "
        finally:
            closed.set()

    with by_word(source()) as stream:
        assert next(stream) == "one "
    release.set()
    assert closed.wait(PATIENCE)


def test_without_reading_ahead_a_sync_source_may_be_closed_during_a_read(caplog):
    def source():
        yield "one "
        with ThreadPoolExecutor() as pool:
            pool.submit(stream.close)
        yield "two "

    stream = smooth_stream(chunking="word", read_ahead=False)(generator := source())
    assert list(stream) == ["one "]
    assert generator.gi_frame is None
    assert not caplog.text


def test_without_reading_ahead_an_async_source_may_be_closed_during_a_read(caplog):
    async def source():
        yield "one "
        await asyncio.create_task(stream.aclose())
        yield "two "

    async def main():
        assert [item async for item in stream] == ["one "]
        assert generator.ag_frame is None

    stream = smooth_stream(chunking="word", read_ahead=False)(generator := source())
    run_virtually(main())
    assert not caplog.text


@either_reading
def test_a_stream_does_not_outlive_its_event_loop(read_ahead):
    stream = smooth_stream(read_ahead=read_ahead)(Connection())

    async def read():
        return await anext(stream)

    assert run_virtually(read()) == "one "
    with pytest.raises(RuntimeError, match="ended with its event loop"):
        run_virtually(read())


@either_reading
def test_a_sync_source_sees_the_consumers_context(read_ahead):
    variable = contextvars.ContextVar("variable")
    variable.set("mine")
    consumer = threading.current_thread()

    def source():
        yield f"{variable.get()} {threading.current_thread() is consumer}"

    assert "".join(smooth_stream(read_ahead=read_ahead)(source())) == f"mine {not read_ahead}"


def test_one_transform_serves_many_threads_and_loops():
    smooth = smooth_stream(max_lag_ms=20)

    def both_ways(number):
        async def source():
            for _ in range(20):
                yield f"{number} "

        async def consume():
            return "".join([item async for item in smooth(source())])

        return asyncio.run(consume()) + "".join(smooth([f"{number} "] * 20))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(both_ways, range(16))) == [f"{number} " * 40 for number in range(16)]


def test_a_source_that_never_awaits_leaves_time_for_other_tasks():
    async def endless():
        while True:
            yield ""

    async def main():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(by_word(endless())), 0.01)

    asyncio.run(main())


def test_the_two_kinds_of_stream_are_kept_apart():
    assert not isinstance(by_word(WORDS), AsyncIterable)
    assert not isinstance(by_word(Connection()), Iterable)


def test_a_source_of_both_kinds_follows_its_caller():
    class Either(list):
        def __aiter__(self):
            return async_words()

    async def consume():
        return [item async for item in by_word(Either())]

    assert list(by_word(Either(["sync "]))) == ["sync "]
    assert run_virtually(consume()) == WORDS


@both_drivers
@either_reading
def test_a_failed_source_is_closed_though_its_error_is_never_reached(run, read_ahead):
    result = run(at_once(["one two", OSError()]), break_after=2, delay_in_ms=None, read_ahead=read_ahead)
    assert (result.closes, result.error) == (1, None)


def test_stop_pacing_gives_out_the_backlog():
    with virtual_threads() as clock, smooth_stream(delay_in_ms=1000)(WORDS) as stream:
        first = next(stream)
        stream.stop_pacing()
        assert ([first, *stream], clock.now) == (WORDS, 0)


def test_without_a_reader_an_interrupt_does_not_wait_behind_held_text():
    def source():
        yield "one tw"
        raise KeyboardInterrupt

    stream = smooth_stream(delay_in_ms=None, chunking="word", read_ahead=False)(source())
    assert next(stream) == "one "
    with pytest.raises(KeyboardInterrupt):
        next(stream)
