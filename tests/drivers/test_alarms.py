"""Many streams on one loop, where showing an item takes time on the virtual clock."""

import asyncio
import contextvars
import gc
import weakref
from itertools import pairwise
from statistics import quantiles

import pytest

from tests.kit.runs import virtually
from wordpace import smooth_stream
from wordpace.drivers.alarms import alarms_of

BURST, GAP, BURSTS = "some more words here " * 3, 0.45, 20


async def crowd(streams, cost, **options):
    """Each stream's items with their lags, and how late each source woke."""
    loop, lateness = asyncio.get_running_loop(), []

    async def source(start):
        for index in range(BURSTS):
            await asyncio.sleep(start + index * GAP - loop.time())
            lateness.append(loop.time() - start - index * GAP)
            yield BURST

    async def read(start):
        shown, size = [], 0
        async for text in smooth_stream(**options)(source(start)):
            shown.append((text, loop.time() - start - size // len(BURST) * GAP))
            size += len(text)
            loop._clock.now += cost
        return shown

    return await asyncio.gather(
        *(read(loop.time() + GAP * index / streams) for index in range(streams))
    ), lateness


@virtually
async def test_a_crowded_loop_merges_pieces_and_stays_responsive():
    streams, lateness = await crowd(500, cost=120e-6)  # word by word, this would need 1.6 cores
    assert all("".join(text for text, _ in shown) == BURST * BURSTS for shown in streams)
    assert max(lag for shown in streams for _, lag in shown) <= 1
    assert quantiles(lateness)[1] < 0.005


@virtually
async def test_however_late_the_loop_is_nothing_is_put_off_by_more_than_half_a_second():
    loop = asyncio.get_running_loop()
    alarms = alarms_of(loop)
    for _ in range(50):
        wakeups = [loop.create_future() for _ in range(100)]
        for wakeup in wakeups:
            alarms.set(loop.time(), wakeup)
        loop._clock.now += 1
        await asyncio.gather(*wakeups)
    assert alarms.slack == 0.5


@virtually
async def test_streams_with_time_to_spare_do_not_affect_each_other():
    (alone,), _ = await crowd(1, cost=0)
    streams, _ = await crowd(150, cost=0)
    for shown in streams:
        assert shown == [(text, pytest.approx(lag, abs=1e-4)) for text, lag in alone]


@virtually
async def test_each_stream_keeps_its_own_pause():
    async def words():
        yield "word " * 10

    async def pauses(delay_in_ms):
        now = asyncio.get_running_loop().time
        times = [now() async for _ in smooth_stream(delay_in_ms=delay_in_ms, chunking="word")(words())]
        return [(later - t) * 1000 for t, later in pairwise(times)]

    delays = [500, 7, 20]
    assert await asyncio.gather(*map(pauses, delays)) == [pytest.approx([delay] * 9) for delay in delays]


def test_a_closed_stream_leaves_no_timer_and_keeps_no_loop_alive():
    async def words():
        yield "word " * 10

    async def main():
        loop = asyncio.get_running_loop()
        stream = smooth_stream(delay_in_ms=1e6)(words())
        await anext(stream)
        reading = asyncio.ensure_future(anext(stream, None))
        await asyncio.sleep(0)
        await stream.aclose()
        await reading
        assert all(timer.cancelled() for timer in loop._scheduled)
        return weakref.ref(loop)

    loop = asyncio.run(main())
    gc.collect()
    assert loop() is None


@virtually
async def test_a_loop_that_is_no_longer_crowded_stops_merging():
    loop = asyncio.get_running_loop()
    alarms = alarms_of(loop)
    alarms.slack = 0.1
    alarms.set(5, wakeup := loop.create_future())
    await wakeup
    assert alarms.slack == pytest.approx(0.05)
    alarms.set(60, wakeup := loop.create_future())
    await wakeup
    assert alarms.slack == 0


@virtually
async def test_the_shared_timer_keeps_no_streams_context_alive():
    class Request:
        pass

    loop, variable = asyncio.get_running_loop(), contextvars.ContextVar("request")
    alarms = alarms_of(loop)

    async def handle():
        variable.set(request := Request())
        alarms.set(60, loop.create_future())
        return weakref.ref(request)

    request = await asyncio.create_task(handle())
    await asyncio.sleep(1)
    assert request() is None


@pytest.mark.parametrize(("count", "late", "grows"), [(80, 0.01, True), (79, 0.01, False), (80, 0, False)])
@virtually
async def test_only_many_alarms_that_are_late_together_make_a_crowd(count, late, grows):
    loop = asyncio.get_running_loop()
    alarms = alarms_of(loop)
    wakeups = [loop.create_future() for _ in range(count)]
    for wakeup in wakeups:
        alarms.set(1, wakeup)
    alarms.set(60, loop.create_future())
    loop._clock.now = 1 + late
    await asyncio.wait(wakeups)
    assert bool(alarms.slack) is grows


@virtually
async def test_no_slack_puts_text_off_past_its_bound():
    loop = asyncio.get_running_loop()
    alarms = alarms_of(loop)
    alarms.slack = 60
    (shown,), _ = await crowd(1, cost=0)
    assert 0.8 < max(lag for _, lag in shown) < 0.95
