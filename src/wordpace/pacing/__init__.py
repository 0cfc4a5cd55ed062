"""How much text is due now? Nothing here knows of text, items or event loops: only sizes and times."""

import sys
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Literal

from wordpace.pacing.adaptive import AdaptivePace
from wordpace.pacing.base import Pace
from wordpace.pacing.fixed import FixedPace


def pace_factory(
    delay_in_ms: float | Literal["auto"] | None, max_lag_ms: float, max_fps: float
) -> Callable[[], Pace]:
    """Check the timing options, and return what makes each stream's pace."""
    max_lag = _number("max_lag_ms", max_lag_ms, "a finite number of milliseconds, 0 or more") / 1000
    fps = _number("max_fps", max_fps, "a finite number above 0", allow_zero=False)
    if delay_in_ms == "auto":
        return partial(AdaptivePace, max_lag, 1 / fps)
    if delay_in_ms is None:
        return partial(FixedPace, 0.0)
    accepted = "'auto', None or a finite number of milliseconds, 0 or more"
    return partial(FixedPace, _number("delay_in_ms", delay_in_ms, accepted) / 1000)


def _number(option: str, value: object, accepted: str, *, allow_zero: bool = True) -> float:
    message = f"{option} must be {accepted}, not {value!r:.40}"
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(message)
    if value < 0 or not value <= sys.float_info.max or not (value or allow_zero):
        raise ValueError(message)
    return float(value)
