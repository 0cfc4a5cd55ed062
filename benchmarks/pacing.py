"""How steady is the text, and how late? Scores over a folder of recordings, on a virtual clock."""

import sys
from itertools import accumulate
from pathlib import Path
from typing import Any

from wordpace import smooth_stream
from wordpace.recordings.format import Arrival, read_recording
from wordpace.recordings.playback import replayed
from wordpace.recordings.scores import Score, overall, score

SETTINGS: list[dict[str, Any]] = [
    {},
    {"max_lag_ms": 500},
    {"max_lag_ms": 300},
    {"chunking": "character"},
    {"max_lag_ms": 500, "chunking": "character"},
    {"max_lag_ms": 370, "chunking": "character"},
]


def read_folder(folder: Path) -> list[list[Arrival]]:
    return [read_recording(path) for path in sorted(folder.glob("*.jsonl"))]


def measure(recordings: list[list[Arrival]], **options: Any) -> tuple[Score, float]:
    """The overall score, and how many updates end inside a word, as a share of the words."""
    scores, cuts, words = [], 0, 0
    for recording in recordings:
        shown = replayed(recording, smooth_stream(**options))
        scores.append(score(recording, shown))
        text = "".join(arrival.text for arrival in shown)
        ends = accumulate(len(arrival.text) for arrival in shown[:-1])
        cuts += sum(text[end - 1 : end + 1].isalnum() for end in ends)
        words += len(text.split())
    return overall(scores), cuts / words


def main(folder: Path) -> None:
    recordings = read_folder(folder)
    print("| Options | Wobble | Frozen | Mean lag | Worst lag | Worst first | Last | Cut words |")
    print("|---" * 8 + "|")
    for options in SETTINGS:
        label = ", ".join(f"`{name}={value!r}`" for name, value in options.items()) or "defaults"
        result, cut = measure(recordings, **options)
        cells = [*(f"{value:.3f}" for value in result), "" if "chunking" in options else f"{cut:.0%}"]
        print(f"| {label} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
