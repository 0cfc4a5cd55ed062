"""`smooth.into(callback)`. `test_promises.py` runs its random streams through it too."""

import asyncio
import threading
from contextlib import suppress
from contextvars import ContextVar
from functools import partial

import pytest

from tests.kit.pushed import both_writers
from tests.kit.runs import at_once, run_async, spaced, virtually
from tests.kit.virtual_threads import virtual_threads
from wordpace import smooth_stream
from wordpace.filters import Replace
from wordpace.pushing import inbox

slowly = smooth_stream(delay_in_ms=1000, chunking="word")
at_full_speed = smooth_stream(delay_in_ms=None, chunking="word")


def now():
    return asyncio.get_running_loop().time()


def failing(piece):
    raise OSError("the socket has closed")


@both_writers
@pytest.mark.parametrize("read_ahead", [True, False])
def test_the_pace_is_that_of_a_source(run, read_ahead):
    script = spaced(["Light bends in each dr", "op of rain, and th", "en again."], 0.4)
    pushed, pulled = run(script, read_ahead=read_ahead), run_async(script)
    assert (pushed.items, pushed.times) == (pulled.items, pytest.approx(pulled.times))
    assert not pushed.left_running


@both_writers
def test_an_exception_in_the_block_flushes_the_held_text_first(run):
    error = KeyError()
    result = run([(0, "one two three fo"), (0.5, error)], delay_in_ms=1000, chunking="word")
    assert (result.items, result.times) == (["one ", "two ", "three ", "fo"], [0, 0.5, 0.5, 0.5])
    assert (result.error, result.left_running) == (error, [])


@both_writers
def test_an_exception_in_the_block_fails_the_answer_and_drops_half_a_match(run):
    stats = []
    result = run(at_once(["It is sk-1", KeyError()]), filters=[Replace("sk-12", "")], on_stats=stats.append)
    assert ("".join(result.items), stats[0].outcome) == ("It is ", "failed")


@pytest.mark.slow
@both_writers
@pytest.mark.parametrize(("size", "count"), [(1, 25_000), (5000, 500)])
def test_drain_waits_for_a_callback_that_is_behind(run, size, count):
    result = run(
        at_once(["x" * (size - 1) + "\n"] * count), chunking="line", delay_in_ms=None, pauses={1: 60}
    )
    assert result.read_when_shown[1] < count / 2 + 1000
    assert len("".join(result.items)) == size * count


@pytest.mark.parametrize("while_leaving", [False, True])
@virtually
async def test_cancellation_stops_at_once(while_leaving):
    shown = []
    with suppress(TimeoutError):
        async with asyncio.timeout(1.5), slowly.into(shown.append) as writer:
            writer.write("one two three four")
            await asyncio.sleep(0 if while_leaving else 60)
    await asyncio.sleep(0)
    assert (shown, now(), len(asyncio.all_tasks())) == (["one ", "two "], 1.5, 1)


def test_an_interrupt_stops_at_once():
    shown = []
    with virtual_threads() as clock:
        with suppress(KeyboardInterrupt), slowly.into(shown.append) as writer:
            writer.write("one two three four")
            clock.sleep(1.5)
            raise KeyboardInterrupt
        assert clock.now == 1.5
        clock.sleep(0.001)
        assert (shown, [thread.finished for thread in clock.threads]) == (["one ", "two "], [True, True])


@virtually
async def test_an_async_callbacks_error_is_raised_by_the_next_write_and_on_leaving():
    writer = await (block := slowly.into(failing)).__aenter__()
    writer.write("one ")
    await asyncio.sleep(1)
    with pytest.raises(OSError, match="has closed"):
        writer.write("two ")
    with pytest.raises(OSError, match="has closed"):
        await writer.drain()
    with pytest.raises(OSError, match="has closed"):  # frameworks swallow what their handlers raise
        await block.__aexit__(None, None, None)
    assert len(asyncio.all_tasks()) == 1


def test_a_sync_callbacks_error_is_raised_by_the_next_write_and_on_leaving():
    with virtual_threads() as clock:
        writer = (block := slowly.into(failing)).__enter__()
        writer.write("one ")
        clock.sleep(1)
        for call in (partial(writer.write, "two "), writer.drain, partial(block.__exit__, None, None, None)):
            with pytest.raises(OSError, match="has closed"):
                call()
        assert all(thread.finished for thread in clock.threads)


def test_the_blocks_own_exception_wins_over_the_callbacks():
    def block():
        with slowly.into(failing) as writer:
            writer.write("on")
            raise KeyError

    with pytest.raises(KeyError):
        block()


def test_many_threads_may_write():
    shown, words = [], [[f"{thread}:{number} " for number in range(500)] for thread in range(4)]

    async def main():
        async with at_full_speed.into(shown.append) as writer:
            await asyncio.gather(*(asyncio.to_thread(list, map(writer.write, each)) for each in words))

    asyncio.run(main())
    assert [[word for word in shown if word.startswith(f"{thread}:")] for thread in range(4)] == words


def test_a_sync_callback_runs_in_another_thread_with_the_blocks_context():
    user, seen = ContextVar("user"), []
    user.set("ada")
    with at_full_speed.into(lambda _: seen.append((user.get(), threading.current_thread()))) as writer:
        writer.write("one")
    assert [(name, thread is threading.current_thread()) for name, thread in seen] == [("ada", False)]


@pytest.mark.parametrize("limit", ["MAX_ITEMS", "MAX_CHARACTERS"])
@virtually
async def test_writing_past_the_limit_raises_and_loses_nothing_before_it(limit, monkeypatch):
    monkeypatch.setattr(inbox, limit, 10)
    shown, written = [], 0

    async def flood():
        nonlocal written
        async with slowly.into(shown.append) as writer:
            for _ in range(100):
                writer.write("a ")
                written += 1

    with pytest.raises(BufferError, match=r"drain\(\)"):
        await flood()
    assert (shown, written) == (["a "] * written, 10 if limit == "MAX_ITEMS" else 5)


async def send(piece):
    pass


def test_bad_use_raises_at_once_and_says_why():
    with pytest.raises(TypeError, match="needs a function"):
        slowly.into("print")
    for callback in (send, partial(send)):
        with pytest.raises(TypeError, match="needs `async with"):
            slowly.into(callback).__enter__()
    with (
        pytest.raises(TypeError, match="needs `async with"),
        slowly.into(lambda piece: send(piece)) as writer,
    ):
        writer.write("one")
    with (block := slowly.into(print)) as writer:
        pass
    with pytest.raises(RuntimeError, match="block has ended"):
        writer.write("late")
    with pytest.raises(RuntimeError, match="entered before"):
        block.__enter__()


@virtually
async def test_a_cancelled_block_is_left_only_when_its_callback_has_cleaned_up():
    async def send(piece):
        try:
            await asyncio.sleep(60)
        finally:
            await asyncio.sleep(1)

    with suppress(TimeoutError):
        async with asyncio.timeout(1), slowly.into(send) as writer:
            writer.write("one ")
            await asyncio.sleep(60)
    assert (now(), len(asyncio.all_tasks())) == (2, 1)
