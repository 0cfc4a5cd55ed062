"""How steady is the text, and how late? Scores over a folder of recordings, on a virtual clock."""

import sys
from pathlib import Path
from statistics import mean
from typing import Any

from wordpace import smooth_stream
from wordpace.recordings.format import Arrival, read_recording
from wordpace.recordings.playback import replayed
from wordpace.recordings.scores import Score, score

SETTINGS: list[dict[str, Any]] = [
    {},
    {"chunking": "character"},
    {"max_lag_ms": 500},
    {"max_lag_ms": 500, "chunking": "character"},
]


def overall(recordings: list[list[Arrival]], options: dict[str, Any]) -> Score:
    """Means over the recordings, but the worst of their worst and first lags."""
    scores = [score(recording, replayed(recording, smooth_stream(**options))) for recording in recordings]
    means = Score(*map(mean, zip(*scores, strict=True)))
    return means._replace(max_lag=max(s.max_lag for s in scores), first_lag=max(s.first_lag for s in scores))


def main(folder: Path) -> None:
    recordings = [read_recording(path) for path in sorted(folder.glob("*.jsonl"))]
    print("| Options | Wobble | Frozen | Mean lag | Worst lag | Worst first | Last |")
    print("|---" * 7 + "|")
    for options in SETTINGS:
        label = ", ".join(f"`{name}={value!r}`" for name, value in options.items()) or "defaults"
        print(f"| {label} |", " | ".join(f"{value:.3f}" for value in overall(recordings, options)), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
