"""Does the pacing law hold on streams that it was not tuned on?

For each provider in turn, the constants are tuned on all the others and then scored on that one.
A recording's provider is the start of its name, as in `anthropic-01.jsonl`.
"""

import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from wordpace import smooth_stream
from wordpace.pacing import AdaptivePace, Law
from wordpace.recordings.format import read_recording
from wordpace.recordings.playback import replayed
from wordpace.recordings.scores import Score, score

# The search starts far from the shipped constants, which have seen every provider.
START = Law(reserve=0.5, easing=0.5, finish=0.5, rate_memory=0.5, gap_memory=0.5)
FACTORS = (2, 1.4, 1.15)
LAG_BUDGET = 0.3


@cache
def scored(path: Path, law: Law) -> Score:
    recording = read_recording(path)
    with patch.object(AdaptivePace, "law", law):
        return score(recording, replayed(recording, smooth_stream()))


def means(paths: list[Path], law: Law) -> tuple[float, float]:
    scores = [scored(path, law) for path in paths]
    return mean(each.wobble for each in scores), mean(each.mean_lag for each in scores)


def tuned(paths: list[Path]) -> Law:
    """Scale one constant at a time for as long as that helps, first in large steps."""

    def cost(law: Law) -> float:
        wobble, lag = means(paths, law)
        # Lag has a price within the budget too, or the first constant would spend it all.
        return round(wobble + 0.15 * lag + max(lag - LAG_BUDGET, 0), 4)

    law = START
    for factor in FACTORS:
        for name in Law._fields:
            for step in (factor, 1 / factor):
                while cost(trial := law._replace(**{name: round(getattr(law, name) * step, 3)})) < cost(law):
                    law = trial
    return law


def main(folder: Path) -> None:
    paths = sorted(folder.glob("*.jsonl"))
    providers = defaultdict(list)
    for path in paths:
        providers[path.stem.partition("-")[0]].append(path)
    if len(providers) < 2:
        print("The hold-out check needs recordings of two providers or more.")
        return
    print("| Held out | Streams | Tuned on the others | Shipped |")
    print("|---" * 4 + "|")
    unseen = []
    for provider, own in providers.items():
        law = tuned([path for path in paths if path not in own])
        unseen += [means([path], law) for path in own]
        print_row(provider, own, means(own, law))
    print_row("All", paths, (mean(wobble for wobble, _ in unseen), mean(lag for _, lag in unseen)))


def print_row(label: str, paths: list[Path], unseen: tuple[float, float]) -> None:
    cells = (f"{wobble:.3f} at {lag:.3f} s" for wobble, lag in (unseen, means(paths, Law())))
    print(f"| {label} | {len(paths)} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
