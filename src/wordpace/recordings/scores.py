"""Measures how steady a displayed stream is, and how far it trails its source."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, repeat
from statistics import fmean
from typing import NamedTuple

from wordpace.recordings.format import Arrival

_WINDOWS = (0.1, 0.2, 0.4)  # several, so that no burst period can hide in one of them
_FREEZE_AFTER = 0.2  # seconds; a reader takes a shorter pause for part of the flow


class _Lump(NamedTuple):
    """So many characters that appear at one time."""

    t: float
    size: int


class Score(NamedTuple):
    """The measures of one displayed stream. Lower is better in each, and lags are in seconds."""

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
    source = _lumps(arrived)
    display = _lumps(shown)
    times = zip(_character_times(source), _character_times(display), strict=True)
    lags = [shown_at - arrived_at for arrived_at, shown_at in times]
    return Score(
        wobble=_wobble(display),
        frozen=_frozen(display),
        mean_lag=sum(lags) / len(lags),
        max_lag=max(lags),
        first_lag=lags[0],
        last_lag=lags[-1],
    )


def overall(scores: Sequence[Score]) -> Score:
    """Return the means, but the worst `max_lag` and `first_lag`, since those are promised of every stream."""
    means = Score(*(fmean(values) for values in zip(*scores, strict=True)))
    max_lag = max(each.max_lag for each in scores)
    first_lag = max(each.first_lag for each in scores)
    return means._replace(max_lag=max_lag, first_lag=first_lag)


def _lumps(arrivals: Sequence[Arrival]) -> list[_Lump]:
    """Return the arrivals that have characters. There is always one, so that every measure is defined."""
    lumps = []
    for arrival in arrivals:
        # Low surrogates do not count, so a pair counts once whether or not it has been joined.
        size = sum(not "\udc00" <= character <= "\udfff" for character in arrival.text)
        if size:
            lumps.append(_Lump(arrival.t, size))
    return lumps or [_Lump(arrivals[0].t, 1)]


def _character_times(lumps: list[_Lump]) -> Iterator[float]:
    for lump in lumps:
        yield from repeat(lump.t, lump.size)


def _wobble(lumps: list[_Lump]) -> float:
    """Slide two adjacent windows over the display, and add up by how much their text differs."""
    total = 0.0
    for window in _WINDOWS:
        changes = []  # of that difference, each with its time
        for t, size in lumps:
            changes.append((t, size))  # the lump enters the later window,
            changes.append((t + window, -2 * size))  # moves to the earlier one,
            changes.append((t + 2 * window, size))  # and leaves
        difference = 0
        for (t, change), (next_t, _) in pairwise(sorted(changes)):
            difference += change
            total += abs(difference) * (next_t - t) / (2 * window)
    characters = sum(lump.size for lump in lumps)
    return total / len(_WINDOWS) / characters


def _frozen(lumps: list[_Lump]) -> float:
    still = sum(max(0.0, later.t - earlier.t - _FREEZE_AFTER) for earlier, later in pairwise(lumps))
    if not still:
        return 0.0
    return still / (lumps[-1].t - lumps[0].t)
