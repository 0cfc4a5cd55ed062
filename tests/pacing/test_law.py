"""The pace by itself, against the law as docs/pacing.md gives it."""

from math import exp, inf, sqrt

import pytest

from wordpace.pacing import AdaptivePace

BOUND, INTERVAL = 2, 0.02
LONGEST_WAIT = BOUND - 0.004 - INTERVAL
RESERVE = 0.29 * (LONGEST_WAIT - 0.3)


def speed_of(pace):
    """A piece is due when the cursor reaches its middle, so two more characters take it one further."""
    return 1 / (pace.due_at(1, 4, inf) - pace.due_at(1, 2, inf))


def after(*arrivals):
    pace = AdaptivePace(BOUND, INTERVAL)
    position = 0
    for now, size in arrivals:
        pace.arrive(now, position := position + size)
    return pace


def test_the_speed_is_between_the_models_rate_and_the_draining_rate():
    pace, speed = after((5, 100)), sqrt(100 / BOUND * 100 / RESERVE)
    assert speed_of(pace) == pytest.approx(speed)
    assert pace.due_at(1, 6, inf) == pytest.approx(5 + 3 / speed)


@pytest.mark.parametrize(("size", "rises"), [(1000, True), (1, False)])
def test_it_rises_at_once_and_falls_gradually(size, rises):
    before, gap = speed_of(after((5, 100))), 0.2
    fade = exp(-gap / 1.5)
    model_rate = (100 * fade + size) / (BOUND * fade + gap)
    target = sqrt(model_rate * (100 + size - before * gap) / (gap + RESERVE))
    eased = target + (before - target) * exp(-gap / (1.25 * BOUND))
    assert speed_of(after((5, 100), (5 + gap, size))) == pytest.approx(target if rises else eased)


def test_what_waits_behind_the_text_brings_its_end_forward():
    pace = after((5, 100))
    pace._speed = 1
    pace.hurry(5)
    assert speed_of(pace) == pytest.approx(100 / (0.75 * BOUND))


def test_a_deadline_comes_before_the_cursor():
    assert after((5, 10)).due_at(1, 10**6, deadline=6) == 6
