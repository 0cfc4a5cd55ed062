"""Closed snapshots hide nothing for long."""

import re
from itertools import accumulate
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.chunks import chunk, delta
from tests.kit.markdown import cut_at_random, document, is_among
from tests.kit.runs import both_drivers, run_async, spaced

CLOSED = {"so_far": True, "close_markdown": True}
AS_WRITTEN = [
    "That comes to $100.",
    "Start with <?php and",
    "Dear [Client Name]",
    "Dear [Client",
    "In [0, 1) it",
    "Pass *args to f(x)",
    "Terms apply*",
    "The answer:\n42",
    "So $$x = 1",
    "Ask AT&T",
    "Wow![sic",
    "|x is its size",
]
CLOSED_ANOTHER_WAY = [
    ("| Port | Tide", "| Port | Tide\n|-|-|"),
    ("> | a | **b** |\n> |--", "> | a | **b** |\n> |-|-|"),
    ("Take **the nine", "Take **the nine**"),
    ("Next:\n- **", "Next:\n"),
]


def shown_by(result, time):
    return next(
        (text for t, text in zip(result.times[::-1], result.items[::-1], strict=True) if t <= time), ""
    )


@both_drivers
@pytest.mark.parametrize(
    ("text", "shown"),
    [
        *zip(AS_WRITTEN, AS_WRITTEN, strict=True),
        *CLOSED_ANOTHER_WAY,
        ("See https://example.com/a_b", "See `https://example.com/a_b`"),
        ("See **www.exam", "See **`www.exam`**"),
        ("Mail ann.lee@example.co", "Mail `ann.lee@example.co`"),
        ("See [the (new) docs](https://exa", "See the (new) docs"),
        ("A ![plot](https://exa", "A "),
    ],
)
def test_in_a_stall_the_text_shows_by_the_lag_bound(run, text, shown):
    result = run([(0, text), (20, " more")], text=CLOSED)
    assert (shown_by(result, 1), result.items[-1]) == (shown, text + " more")


@both_drivers
@pytest.mark.parametrize(
    ("text", "shown"),
    [
        *((each, each) for each in [*AS_WRITTEN, "See https://example.com/a", "See [it](a"]),
        *CLOSED_ANOTHER_WAY,
    ],
)
def test_a_tool_call_shows_it_at_once(run, text, shown):
    script = [(0, delta(text)), (0, chunk("tool-call")), (20, delta(" more"))]
    assert shown_by(run(script, text=CLOSED, delay_in_ms=None), 0) == shown


def test_another_item_shows_nothing_early():
    script = [(0, delta("See [a](http://b")), (0, chunk("source")), (0.5, delta(".c)"))]
    assert run_async(script, text=CLOSED, delay_in_ms=None).items == ["See ", "See a", "See [a](http://b.c)"]


def test_with_a_fixed_pause_the_bound_counts_from_a_piece_s_turn():
    result = run_async([(0, "word " * 20 + "$a + b$ end")], text=CLOSED, delay_in_ms=100)
    assert not any(snapshot.count("$") == 1 for snapshot in result.items)


def test_the_last_snapshot_is_exact_under_a_floor():
    result = run_async(spaced(["**Yes", "**"], 0.1), text=CLOSED | {"min_interval_ms": 1000})
    assert result.items[-1] == "**Yes**"


def words(markdown):
    """Without what never shows as text: targets, images, a list's numbers and a language."""
    unseen = r"!\[.*|\]\(.*|^\W*\d+(?:[.)]|$)|```\w*"
    return re.findall(r"[^\W_]", re.sub(unseen, "", markdown, flags=re.MULTILINE))


@given(seed=st.integers(), floor=st.sampled_from([0, 0, 0.3, 2]), bound=st.sampled_from([0.3, 1]))
def test_no_word_is_hidden_past_the_bound_or_a_tool_call_and_the_end_is_exact(seed, floor, bound):
    random = Random(seed)
    deltas = cut_at_random(document(random)[:300], random)
    times = list(accumulate(random.choice([0, 0.02, 0.02, 0.2, 5]) for _ in deltas))
    options = {"text": CLOSED | {"min_interval_ms": floor * 1000}, "max_lag_ms": bound * 1000}
    result = run_async(
        [*zip(times, map(delta, deltas), strict=True), (times[-1] + 9, chunk("finish"))], **options
    )
    assert result.items[-1] == "".join(deltas)
    for time, arrived in zip(times, accumulate(deltas), strict=True):
        assert is_among(words(arrived), shown_by(result, time + bound + floor + 1e-6))

    before = deltas[: random.randint(1, len(deltas))]
    script = [*((0, delta(each)) for each in before), (0, chunk("tool-call")), (9, delta("."))]
    result = run_async(script, delay_in_ms=None, **options | {"max_lag_ms": 60_000})
    assert is_among(words("".join(before)), shown_by(result, floor + 1e-6))


@pytest.mark.parametrize("halves", [("👍", "🏽"), ("❤", "\ufe0f"), ("👩🏽", "\u200d🚀")])
def test_an_opening_emoji_waits_for_the_rest_of_it(halves):
    assert run_async([(0, halves[0]), (0.06, halves[1])]).items == ["".join(halves)]
