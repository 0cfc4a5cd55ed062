"""`.text()` with `close_markdown` and `min_interval_ms`."""

import asyncio
from itertools import pairwise

import pytest

from tests.kit.chunks import delta
from tests.kit.runs import at_once, both_drivers, recut, spaced, virtually
from wordpace import Dialect, Text, smooth_stream
from wordpace.views.fresh import FreshText

CLOSED = {"so_far": True, "close_markdown": True}


@both_drivers
@pytest.mark.parametrize("ending", [[], [OSError()]])
def test_closed_snapshots_end_with_the_exact_text(run, ending):
    result = run(at_once(["Take **the ni", "ce** $a b", *ending]), text=CLOSED, delay_in_ms=None)
    assert result.items[:3] == ["Take ", "Take **the**", "Take **the nice** "]
    assert (result.items[3:], [result.error]) == (["Take **the nice** $a b"], ending or [None])


@both_drivers
@pytest.mark.parametrize("delay", ["auto", None, 10])
@pytest.mark.parametrize("so_far", [False, True])
def test_the_interval_holds_whatever_the_pace_and_the_items(run, delay, so_far):
    script = spaced([item for _ in range(24) for item in (delta("word "), {"type": "source"})], 0.1)
    result = run(script, text={"min_interval_ms": 1000, "so_far": so_far}, delay_in_ms=delay)
    assert [later - t for t, later in pairwise(result.times)] == pytest.approx([1] * 5)
    assert (result.items[-1] if so_far else "".join(result.items)) == "word " * 24
    assert (result.closes, result.left_running) == (1, [])


@both_drivers
def test_text_that_fell_due_does_not_wait_out_a_stall(run):
    result = run([(0, "one two three "), (60, "four")], text={"min_interval_ms": 1000}, chunking="word")
    assert result.items == ["one ", "two three ", "four"]
    assert result.times == pytest.approx([0, 1, 60], abs=0.8)


@both_drivers
def test_the_interval_begins_when_the_consumer_is_done(run):
    result = run(at_once(["a b c"]), text={"min_interval_ms": 1000}, pauses={1: 0.4}, delay_in_ms=1)
    assert result.times == pytest.approx([0, 1.4])


@both_drivers
def test_an_error_follows_the_last_text_which_keeps_the_interval(run):
    error = OSError()
    result = run([(0, "a b "), (0.1, error)], text={"min_interval_ms": 1000}, chunking="word")
    assert (result.items, result.times, result.error) == (["a ", "b "], pytest.approx([0, 1]), error)


def test_closing_a_stream_drops_what_its_view_still_owed():
    stream = smooth_stream(delay_in_ms=None)(["Take **the nice"])
    view = stream.text(**CLOSED)
    assert [next(view), next(view)] == ["Take ", "Take **the**"]
    stream.close()
    assert list(view) == []


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"close_markdown": True}, ValueError, "needs so_far=True"),
        ({"min_interval_ms": -1}, ValueError, "min_interval_ms must be .* 0 or more"),
        ({"separator": None}, TypeError, "separator must be a string"),
        ({"min_interval_ms": "1s"}, TypeError, "min_interval_ms must be"),
    ],
)
def test_a_bad_argument_raises_at_once(arguments, error, message):
    with pytest.raises(error, match=message):
        smooth_stream()(["a"]).text(**arguments)


@virtually
async def test_closing_a_stream_during_the_last_wait_drops_the_update():
    async def source():
        yield "one two"

    stream = smooth_stream(delay_in_ms=None)(source())
    view = stream.text(min_interval_ms=1000)
    assert await anext(view) == "one "
    last = asyncio.ensure_future(anext(view, None))
    await asyncio.sleep(0.5)
    await stream.aclose()
    assert await last is None


@both_drivers
def test_a_view_with_an_interval_shows_reasoning_and_asks_a_dialect_only_about_items(run):
    class Thoughts(Dialect):
        def claims(self, item):
            return "think" in item

        def texts(self, item):
            return [Text(("think",), reasoning=True)]

    script = [(0, {"think": "a b c "}), (5, {"think": "d"})]
    result = run(script, text={"min_interval_ms": 1000, "reasoning": True}, dialect=Thoughts, chunking="word")
    assert (result.items, result.error) == (["a ", "b c ", "d"], None)


@both_drivers
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["**Hm ", "so", "Yes ", "Or ", "no"]),
        ({"so_far": True}, ["**Hm ", "**Hm so", "Yes ", "**Hm soOr ", "Yes no"]),
        ({"min_interval_ms": 100}, ["**Hm ", "so", "Yes ", "Or ", "no"]),
    ],
)
def test_parts_have_their_kind(run, options, expected):
    items = [delta("**Hm so", "reasoning"), delta("Yes "), delta("Or ", "reasoning"), delta("no")]
    parts = recut(items, run=run, view=lambda stream: stream.parts(**options))
    assert parts == list(zip(["reasoning", "reasoning", "text", "reasoning", "text"], expected, strict=True))


def test_each_kind_has_its_markdown_closed():
    items = [delta("**Hm so", "reasoning"), delta("`a b")]
    parts = recut(items, view=lambda stream: stream.parts(so_far=True, close_markdown=True))
    assert (parts[0], dict(parts)) == (("reasoning", "**Hm**"), {"reasoning": "**Hm so", "text": "`a b"})


def test_no_deadline_for_hidden_markup_stays_in_the_past():
    fresh = FreshText(1, counts_from_arrival=True)
    fresh.add(4, [(0, 2)], now=0.5)  # with a separator, so that it counts from now
    fresh.add(3, [(0.1, 3)], now=0.6)
    assert (fresh.size_at(1.1), fresh.first_deadline(7)) == (0, float("inf"))
