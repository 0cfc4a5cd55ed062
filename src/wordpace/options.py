"""Checking the options of `smooth_stream()` and of the views."""

import re
import sys
from collections.abc import Callable, Collection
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
    return partial(FixedPace, _number("delay_in_ms", delay_in_ms, accepted) / 1000, max_lag)


def chunker_factory(chunking: Chunking) -> Callable[[], Chunker]:
    """Check the `chunking` option, and return what makes each stream's chunker."""
    # Imported here to keep `regex` out of `import wordpace`.
    import regex

    from wordpace.chunking import custom, patterns, segments, sentences
    from wordpace.chunking.boundaries import Boundaries
    from wordpace.markdown.chunker import MarkdownChunker

    named: dict[str, Callable[[], Chunker]] = {
        "auto": segments.AutoChunker,
        "word": patterns.WordChunker,
        "line": patterns.LineChunker,
        "character": segments.CharacterChunker,
        "markdown": MarkdownChunker,
    }
    if isinstance(chunking, str) and chunking == "sentence":
        chunking = Sentences()
    if isinstance(chunking, Sentences):
        boundaries = Boundaries(chunking.language and language_code(chunking.language))
        return partial(
            sentences.SentenceChunker,
            boundaries,
            chunking.min_length,
            chunking.early_start,
            chunking.max_length,
        )
    if isinstance(chunking, str) and chunking in named:
        return named[chunking]
    if isinstance(chunking, re.Pattern | regex.Pattern):
        return partial(custom.PatternChunker, custom.checked_pattern(chunking))
    if isinstance(chunking, Segmenter):
        with needs_extra("icu", "chunking=Segmenter(...)"):
            from wordpace.chunking import icu
        return icu.chunker_factory(chunking.locale, chunking.granularity)
    if callable(chunking) and not isinstance(chunking, type):
        return partial(custom.DetectorChunker, custom.checked_detector(chunking))
    raise (ValueError if isinstance(chunking, str) else TypeError)(
        f"chunking must be {', '.join(map(repr, named))}, 'sentence', a compiled pattern, "
        f"Sentences, a Segmenter or a function, not {chunking!r}"
    )


def checked_seconds(option: str, milliseconds: object) -> float:
    return _number(option, milliseconds, "a finite number of milliseconds, 0 or more") / 1000


def checked_kinds(kinds: Collection[str]) -> frozenset[str]:
    message = f"kinds must be a set of some of {', '.join(map(repr, KINDS))}, not {kinds!r:.80}"
    if isinstance(kinds, str) or not isinstance(kinds, Collection):
        raise TypeError(message)
    if not all(kind in KINDS for kind in kinds):
        raise ValueError(message)
    return frozenset(kinds)


def checked_heartbeat(seconds: float | None) -> float | None:
    accepted = "None or a finite number of seconds above 0"
    return None if seconds is None else _number("heartbeat_s", seconds, accepted, allow_zero=False)


def checked_on_stats(on_stats: OnStats | None) -> OnStats | None:
    if on_stats is not None and (not callable(on_stats) or is_async_function(on_stats)):
        raise TypeError(f"on_stats must be a sync function that takes a Stats, or None, not {on_stats!r:.80}")
    return on_stats


def _number(option: str, value: object, accepted: str, *, allow_zero: bool = True) -> float:
    message = f"{option} must be {accepted}, not {value!r:.40}"
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(message)
    if value < 0 or not value <= sys.float_info.max or not (value or allow_zero):
        raise ValueError(message)
    return float(value)
