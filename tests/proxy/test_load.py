"""Which streams are smoothed under load, on a virtual clock and with a CPU that is only counted."""

import asyncio
from contextlib import ExitStack, asynccontextmanager

import pytest

from tests.kit.runs import virtually
from wordpace.drivers.alarms import alarms_of
from wordpace.proxy.load import Load


def now():
    return asyncio.get_running_loop().time()


class Body:
    is_smoothed = True
    changes = 0

    def stop_smoothing(self):
        self.is_smoothed = False
        self.changes += 1

    def resume_smoothing(self):
        self.is_smoothed = True
        self.changes += 1
        return True


class Cpu:
    """A smoothed stream takes 1% of it, and a passed one 0.2%."""

    def __init__(self):
        self.bodies, self.others = [], 0
        self._used = self._counted_at = 0

    def time(self):
        share = self.others + sum(0.01 if body.is_smoothed else 0.002 for body in self.bodies)
        self._used += share * (now() - self._counted_at)
        self._counted_at = now()
        return self._used


class Proxy:
    def __init__(self, has_filter):
        self.cpu, self.seats = Cpu(), ExitStack()
        self.load = Load(has_filter=has_filter, cpu_time=self.cpu.time)

    def begin(self, count, pause=0.05):
        bodies = [Body() for _ in range(count)]
        for body in bodies:
            seat = self.seats.enter_context(self.load.seat())
            self.load.begin(seat, body)
            seat.note_read(now() - pause)
            seat.note_read(now())
        self.cpu.bodies += bodies
        return bodies

    def end_all(self):
        self.seats.close()
        self.cpu.bodies = []


@asynccontextmanager
async def running(has_filter=False):
    proxy = Proxy(has_filter)
    watching = asyncio.create_task(proxy.load.watch())
    with proxy.seats:
        yield proxy
    watching.cancel()


async def be_late(seconds, turns):
    for _ in range(turns):
        await asyncio.sleep(0.09)
        asyncio.get_running_loop()._clock.now += seconds
    await asyncio.sleep(0.001)


def smoothed(bodies):
    return sum(body.is_smoothed for body in bodies)


@virtually
async def test_all_that_fit_are_smoothed():
    async with running() as proxy:
        bodies = proxy.begin(70)
        await asyncio.sleep(5)
        assert (smoothed(bodies), proxy.load.passed, proxy.load.has_room()) == (70, 0, True)


@virtually
async def test_it_smooths_as_many_as_it_can_and_takes_none_back_and_forth(caplog):
    async with running() as proxy:
        bodies = proxy.begin(150)
        await asyncio.sleep(9)
        assert smoothed(bodies) in range(56, 76)
        assert (max(body.changes for body in bodies), proxy.load.batch) == (1, 0.05)
        assert not proxy.load.has_room()
        assert smoothed(proxy.begin(1)) == 0
        assert "pass unsmoothed" in caplog.text
        proxy.end_all()
        await asyncio.sleep(0.2)
        assert smoothed(proxy.begin(50)) == 50


@pytest.mark.parametrize("is_bursty_first", [True, False])
@virtually
async def test_the_streams_that_gain_most_are_smoothed(is_bursty_first):
    async with running() as proxy:
        bursty = proxy.begin(40, pause=0.45) if is_bursty_first else []
        even = proxy.begin(150)
        await asyncio.sleep(5)
        bursty = bursty or proxy.begin(40, pause=0.45)
        await asyncio.sleep(9)
        assert smoothed(bursty) == 40
        assert smoothed(even) < 30


@virtually
async def test_streams_are_smoothed_again_when_there_is_time():
    async with running() as proxy:
        bodies = proxy.begin(40)
        proxy.cpu.others = 1
        await asyncio.sleep(9)
        assert smoothed(bodies) == 0
        proxy.cpu.others = 0
        await asyncio.sleep(3)
        assert (smoothed(bodies), proxy.load.passed) == (40, 40)


@virtually
async def test_one_hiccup_changes_nothing():
    async with running() as proxy:
        bodies = proxy.begin(50)
        await be_late(5, turns=1)
        await asyncio.sleep(1)
        assert {body.changes for body in bodies} == {0}


@virtually
async def test_batches_grow_only_when_all_streams_pass_and_the_loop_is_still_late():
    async with running() as proxy:
        bodies = proxy.begin(50)
        await be_late(0.06, turns=4)
        assert (0 < smoothed(bodies) < 50, proxy.load.batch) == (True, 0.05)
        await be_late(0.06, turns=30)
        assert (smoothed(bodies), proxy.load.batch) == (0, 0.2)
        await be_late(0.3, turns=2)
        assert (smoothed(bodies), proxy.load.batch) == (0, 0.4)
        await asyncio.sleep(5)
        assert (smoothed(bodies), proxy.load.batch) == (50, 0.05)


@pytest.mark.parametrize(("has_filter", "longest"), [(False, 0.4), (True, 0.1)])
@virtually
async def test_batches_stop_growing_however_late_the_loop_is(has_filter, longest):
    async with running(has_filter) as proxy:
        proxy.begin(50)
        await be_late(2, turns=10)
        assert proxy.load.batch == longest


@virtually
async def test_a_long_silence_counts_as_a_pause_of_one_second():
    async with running() as proxy:
        with proxy.load.seat() as seat:
            seat.note_read(0)
            seat.note_read(60)
            assert seat.pause == 1


@virtually
async def test_updates_are_put_off_only_while_the_loop_is_late():
    alarms = alarms_of(asyncio.get_running_loop())
    async with running():
        await be_late(0.3, turns=3)
        alarms.slack = 0.2
        await be_late(0.3, turns=2)
        assert alarms.slack == 0.2
        await asyncio.sleep(0.3)
        assert alarms.slack == 0


@pytest.mark.parametrize("has_filter", [False, True])
@virtually
async def test_only_a_filter_refuses_and_only_once_no_stream_is_paced(has_filter):
    async with running(has_filter) as proxy:
        bodies = proxy.begin(50)
        proxy.cpu.others = 1
        while smoothed(bodies):
            assert not proxy.load.is_refusing()
            await asyncio.sleep(0.1)
        assert proxy.load.is_refusing() == has_filter


@virtually
async def test_with_a_filter_only_so_many_requests_may_be_of_unknown_cost():
    async with running(has_filter=True) as proxy:
        for _ in range(100):
            assert not proxy.load.is_refusing()
            proxy.seats.enter_context(proxy.load.seat())
        assert proxy.load.is_refusing()
        await asyncio.sleep(6)
        assert not proxy.load.is_refusing()
