"""Checking the options of `smooth_stream()`, of the views and of the middleware.

A value of the wrong type raises `TypeError`, and any other wrong value `ValueError`. Both name the option and
what it accepts. An option that needs state becomes a factory, so that streams share none.
"""

import re
import sys
from collections.abc import Callable, Collection, Iterable
from functools import partial
from numbers import Real
from typing import Literal

from wordpace.checks import is_async_function
from wordpace.chunking import Chunking, Segmenter, Sentences
from wordpace.chunking.base import Chunker
from wordpace.chunking.languages import language_code
from wordpace.dialects.format import KINDS
from wordpace.extras import needs_extra
from wordpace.pacing import AdaptivePace, FixedPace, Pace
from wordpace.stats import OnStats


def pace_factory(
    delay_in_ms: float | Literal["auto"] | None, max_lag_ms: float, max_fps: float
) -> Callable[[], Pace]:
    """Check the timing options, and return what makes each lane's pace."""
    max_lag = checked_seconds("max_lag_ms", max_lag_ms)
    fps = _number("max_fps", max_fps, "a finite number above 0", allow_zero=False)
    if delay_in_ms == "auto":
        return partial(AdaptivePace, max_lag, 1 / fps)
    if delay_in_ms is None:
        return partial(FixedPace, 0.0, max_lag)
    accepted = "'auto', None or a finite number of milliseconds, 0 or more"
    pause = _number("delay_in_ms", delay_in_ms, accepted) / 1000
    return partial(FixedPace, pause, max_lag)


def chunker_factory(chunking: Chunking) -> Callable[[], Chunker]:
    """Check the `chunking` option, and return what makes each stream's chunker."""
    # Imported here to keep `regex` out of `import wordpace`.
    import regex

    from wordpace.chunking import custom, patterns, segments
    from wordpace.markdown.chunker import MarkdownChunker

    named: dict[str, Callable[[], Chunker]] = {
        "auto": segments.AutoChunker,
        "word": patterns.WordChunker,
        "line": patterns.LineChunker,
        "character": segments.CharacterChunker,
        "markdown": MarkdownChunker,
    }
    if isinstance(chunking, str):
        if chunking in named:
            return named[chunking]
        if chunking == "sentence":
            return _sentence_chunker_factory(Sentences())
    if isinstance(chunking, Sentences):
        return _sentence_chunker_factory(chunking)
    if isinstance(chunking, re.Pattern | regex.Pattern):
        return partial(custom.PatternChunker, custom.checked_pattern(chunking))
    if isinstance(chunking, Segmenter):
        with needs_extra("icu", "chunking=Segmenter(...)"):
            from wordpace.chunking import icu
        return icu.chunker_factory(chunking.locale, chunking.granularity)
    if callable(chunking) and not isinstance(chunking, type):
        return partial(custom.DetectorChunker, custom.checked_detector(chunking))

    message = (
        f"chunking must be {_listed(named)}, 'sentence', a compiled pattern, "
        f"Sentences, a Segmenter or a function, not {chunking!r}"
    )
    if isinstance(chunking, str):
        raise ValueError(message)
    raise TypeError(message)


def _sentence_chunker_factory(options: Sentences) -> Callable[[], Chunker]:
    from wordpace.chunking.boundaries import Boundaries
    from wordpace.chunking.sentences import SentenceChunker

    boundaries = Boundaries(options.language and language_code(options.language))
    return partial(SentenceChunker, boundaries, options.min_length, options.early_start, options.max_length)


def checked_seconds(option: str, milliseconds: object) -> float:
    """Check an option that is given in milliseconds, and return it in seconds."""
    return _number(option, milliseconds, "a finite number of milliseconds, 0 or more") / 1000


def checked_kinds(kinds: Collection[str]) -> frozenset[str]:
    message = f"kinds must be a set of some of {_listed(KINDS)}, not {kinds!r:.80}"
    if isinstance(kinds, str) or not isinstance(kinds, Collection):
        raise TypeError(message)
    if not all(kind in KINDS for kind in kinds):
        raise ValueError(message)
    return frozenset(kinds)


def checked_heartbeat(seconds: float | None) -> float | None:
    if seconds is None:
        return None
    return _number("heartbeat_s", seconds, "None or a finite number of seconds above 0", allow_zero=False)


def checked_on_stats(on_stats: OnStats | None) -> OnStats | None:
    if on_stats is None:
        return None
    if not callable(on_stats) or is_async_function(on_stats):
        raise TypeError(f"on_stats must be a sync function that takes a Stats, or None, not {on_stats!r:.80}")
    return on_stats


def _number(option: str, value: object, accepted: str, *, allow_zero: bool = True) -> float:
    """Return the value as a float, if it is a finite number and not negative."""
    message = f"{option} must be {accepted}, not {value!r:.40}"
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(message)
    is_finite = value <= sys.float_info.max  # false for NaN too, and for an int that no float can hold
    if value < 0 or not is_finite:
        raise ValueError(message)
    if value == 0 and not allow_zero:
        raise ValueError(message)
    return float(value)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names))
