"""How steady a displayed stream is, and how far it trails its source."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from wordpace.recordings.format import Arrival

_WINDOWS = (0.1, 0.2, 0.4)  # several, so that no burst period can hide in one of them
_FREEZE_AFTER = 0.2

_Steps = list[tuple[float, int]]  # when, and how many characters


class Score(NamedTuple):
    wobble: float
    """How much the text shown in one window differs from the next: 0 is even, 1 is lone lumps."""
    frozen: float
    """The share of the display's duration spent in pauses, past their first 200 ms."""
    mean_lag: float
    max_lag: float
    first_lag: float
    last_lag: float


def score(arrived: Sequence[Arrival], shown: Sequence[Arrival]) -> Score:
    """Compare two timings of one text. Lags are those of its characters, in seconds."""
    source, display = _steps(arrived), _steps(shown)
    lags = [out - at for at, out in zip(_times(source), _times(display), strict=True)]
    return Score(_wobble(display), _frozen(display), sum(lags) / len(lags), max(lags), lags[0], lags[-1])


def overall(scores: Sequence[Score]) -> Score:
    """Means, but the worst of the worst and first lags, since those are promised of every stream."""
    means = Score(*map(fmean, zip(*scores, strict=True)))
    return means._replace(max_lag=max(s.max_lag for s in scores), first_lag=max(s.first_lag for s in scores))


def _steps(arrivals: Sequence[Arrival]) -> _Steps:
    # A surrogate pair counts once, whether or not it has been joined.
    sizes = ((t, sum(not "\udc00" <= c <= "\udfff" for c in text)) for t, text, _ in arrivals)
    return [(t, size) for t, size in sizes if size] or [(arrivals[0].t, 1)]


def _times(steps: _Steps) -> Iterator[float]:
    return (t for t, size in steps for _ in range(size))


def _wobble(steps: _Steps) -> float:
    total = 0.0
    for window in _WINDOWS:
        edges = sorted(
            (t + shift * window, weight * size)
            for t, size in steps
            for shift, weight in enumerate((1, -2, 1))
        )
        difference = 0
        for (t, change), (following, _) in pairwise(edges):
            difference += change
            total += abs(difference) * (following - t) / (2 * window)
    return total / len(_WINDOWS) / sum(size for _, size in steps)


def _frozen(steps: _Steps) -> float:
    still = sum(max(0.0, later - t - _FREEZE_AFTER) for (t, _), (later, _) in pairwise(steps))
    return still / (steps[-1][0] - steps[0][0]) if still else 0.0
