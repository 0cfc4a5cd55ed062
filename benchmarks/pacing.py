"""How steady is the text, and how late? Scores over a folder of recordings, on a virtual clock."""

import re
import sys
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

from wordpace import smooth_stream
from wordpace.recordings.format import Arrival, read_recording
from wordpace.recordings.playback import replayed
from wordpace.recordings.scores import Score, overall, score

WORSE = 0.01  # more wobble than the raw stream has

SETTINGS: list[dict[str, Any]] = [
    {},
    {"max_lag_ms": 500},
    {"max_lag_ms": 300},
    {"chunking": "word"},
    {"chunking": "character"},
    {"max_lag_ms": 500, "chunking": "character"},
    {"max_lag_ms": 370, "chunking": "character"},
]


def read_folder(folder: Path) -> list[list[Arrival]]:
    return [read_recording(path) for path in sorted(folder.glob("*.jsonl"))]


def words_cut(shown: list[Arrival]) -> tuple[int, int]:
    """How many words an update ends inside, and how many there are."""
    ends = set(accumulate(len(arrival.text) for arrival in shown))
    words = [each.span() for each in re.finditer(r"\S+", "".join(arrival.text for arrival in shown))]
    return sum(not ends.isdisjoint(range(start + 1, end)) for start, end in words), len(words)


def measure(recordings: list[list[Arrival]], **options: Any) -> tuple[Score, float, int]:
    """The overall score, the share of words that are cut, and how many recordings became less steady."""
    played = [replayed(recording, smooth_stream(**options)) for recording in recordings]
    scores = list(map(score, recordings, played))
    cut, words = map(sum, zip(*map(words_cut, played), strict=True))
    worse = [
        each.wobble > score(raw, raw).wobble + WORSE for each, raw in zip(scores, recordings, strict=True)
    ]
    return overall(scores), cut / words, sum(worse)


def main(folder: Path) -> None:
    recordings = read_folder(folder)
    print(
        "| Options | Wobble | Frozen | Mean lag | Worst lag | Worst first | Last | Words cut | Less steady |"
    )
    print("|---" * 9 + "|")
    for options in SETTINGS:
        label = ", ".join(f"`{name}={value!r}`" for name, value in options.items()) or "defaults"
        result, cut, worse = measure(recordings, **options)
        print(f"| {label} |", " | ".join(f"{value:.3f}" for value in result), f"| {cut:.0%} | {worse} |")
    print()
    for provider, paths in groupby(sorted(folder.glob("*.jsonl")), lambda path: path.stem.partition("-")[0]):
        print(
            f"{provider}: the defaults cut {measure(list(map(read_recording, paths)))[1]:.1%} of the words."
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
