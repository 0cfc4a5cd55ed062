"""How soon could a voice start? The time from a recording's first text to its first piece."""

import sys
from pathlib import Path
from statistics import median, quantiles

from benchmarks.pacing import read_folder
from wordpace import Sentences, smooth_stream
from wordpace.recordings.playback import replayed


def main(folder: Path) -> None:
    answers = [[each for each in recording if each.kind == "text"] for recording in read_folder(folder)]
    print("| Chunking | Median | 90th percentile | Median characters |\n|---|---|---|---|")
    for early_start in (False, True):
        smooth = smooth_stream(chunking=Sentences(early_start=early_start), delay_in_ms=None)
        firsts = [(replayed(answer, smooth)[0], answer[0].t) for answer in answers if answer]
        waits, sizes = [first.t - start for first, start in firsts], [len(first.text) for first, _ in firsts]
        cells = f"{median(waits):.2f} s | {quantiles(waits, n=10)[-1]:.2f} s | {median(sizes):.0f}"
        print(f"| `Sentences({'early_start=True' * early_start})` | {cells} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
