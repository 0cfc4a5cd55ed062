"""Which streams are smoothed under load, on a virtual clock."""

import asyncio
from contextlib import ExitStack, asynccontextmanager

import pytest

from tests.kit.runs import virtually
from wordpace import smooth_stream
from wordpace.proxy.admission import MAX_LATENESS, Admission


class Body:
    rate, is_smoothed = 80, True

    def __init__(self):
        self._since = asyncio.get_running_loop().time()

    @property
    def events_read(self):
        return self.rate * (asyncio.get_running_loop().time() - self._since)

    def stop_smoothing(self):
        self.is_smoothed = False


@asynccontextmanager
async def watched(admission):
    """Gives what begins so many streams, and what ends them all."""

    def begin(count):
        bodies = [Body() for _ in range(count)]
        for body in bodies:
            admission.begin(seats.enter_context(admission.seat()), body)
        return bodies

    watching = asyncio.create_task(admission.watch())
    with ExitStack() as seats:
        yield begin, seats.close
    watching.cancel()


def smoothed(bodies):
    return sum(body.is_smoothed for body in bodies)


@virtually
async def test_a_rush_is_counted_at_once_and_then_forgotten(caplog):
    async with watched(admission := Admission(lambda: 100)) as (begin, end_all):
        assert (smoothed(begin(120)), admission.refusal(), admission.passed) == (99, "full", 21)
        await asyncio.sleep(1)
        assert caplog.messages == ["21 streams pass unsmoothed: the process is full."]
        end_all()
        assert smoothed(begin(50)) == 50


@virtually
async def test_the_newest_streams_give_way_when_many_more_pass():
    async with watched(Admission(lambda: 100)) as (begin, _):
        first = begin(99)
        begin(200)
        await asyncio.sleep(0.1)
        assert [body.is_smoothed for body in first] == [True] * 50 + [False] * 49


@pytest.mark.parametrize(("rate", "room"), [(2, 69), (80, 0)])
@virtually
async def test_streams_with_few_events_soon_leave_room_for_more(rate, room):
    async with watched(Admission(lambda: 100)) as (begin, _):
        for body in begin(99):
            body.rate = rate
        await asyncio.sleep(1.5)
        assert smoothed(begin(100)) == pytest.approx(room, abs=2)


@pytest.mark.parametrize("may_pass", [True, False])
@virtually
async def test_a_process_that_stays_late_smooths_less_until_it_has_caught_up(may_pass):
    async def refusal_after(*turns):
        for seconds in turns:
            await asyncio.sleep(0.01)
            asyncio.get_running_loop()._clock.now += seconds
        await asyncio.sleep(0.01)
        return admission.refusal()

    async with watched(admission := Admission(may_pass=may_pass)) as (begin, _):
        bodies = begin(100)
        assert (await refusal_after(5), smoothed(bodies)) == (None, 100)
        assert await refusal_after(*[3 * MAX_LATENESS] * 5) == "late"
        assert await refusal_after(*[0] * 100) is None
        assert smoothed(bodies) in (range(10, 100) if may_pass else [100])


@virtually
async def test_with_a_filter_a_request_counts_in_full_before_its_answer_begins():
    admission = Admission(lambda: 2, may_pass=False)
    with admission.seat(), admission.seat():
        assert admission.refusal() == "full"


@virtually
async def test_with_a_filter_a_slow_start_frees_no_room_at_first():
    async with watched(admission := Admission(lambda: 10, may_pass=False)) as (begin, _):
        for body in begin(10):
            body.rate = 0
        await asyncio.sleep(4)
        assert admission.refusal() == "full"


@virtually
async def test_the_capacity_follows_the_speed_of_the_host():
    capacity = 100
    async with watched(Admission(lambda: capacity)) as (begin, end_all):
        for capacity in (50, 200):
            await asyncio.sleep(30)
            assert smoothed(begin(250)) == pytest.approx(capacity, abs=2)
            end_all()


@virtually
async def test_a_fuller_process_sends_fewer_updates_and_keeps_the_lag_bound():
    async def updates():
        async def tokens():
            for _ in range(240):
                await asyncio.sleep(1 / 80)
                yield "word "

        return len([piece async for piece in smooth_stream(on_stats=stats.append)(tokens())])

    stats = []
    async with watched(Admission(lambda: 100)) as (begin, _):
        alone = await updates()
        begin(99)
        assert 12 * 3 < await updates() < alone / 2
    assert max(each.worst_lag_ms for each in stats) <= 1000
