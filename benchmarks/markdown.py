"""How often does half-open markup flash by, and what does hiding it cost?"""

import json
import subprocess
import sys
import time
from itertools import accumulate, groupby
from pathlib import Path
from random import Random
from statistics import fmean

from benchmarks.pacing import read_folder
from benchmarks.scaling import cpu_seconds, filled
from tests.kit.markdown import cut_at_random, document, has_markup, in_fours
from tests.kit.oracle import flashing
from tests.kit.runs import recut
from wordpace import smooth_stream
from wordpace.chunking.markdown.closing import Closer
from wordpace.recordings.format import Arrival
from wordpace.recordings.playback import replayed
from wordpace.recordings.scores import overall, score

HOSTILE = ["*", "[", "*a b_ ", "[a](", "`` ` ", "$", "|", "<", "【"]

Pieces = list[str]


def remend(texts: list[Pieces]) -> list[list[str]]:
    script = Path(__file__).parent / "peers" / "remend.js"
    return json.loads(subprocess.check_output(["node", script], input=json.dumps(texts), text=True))


def closed(pieces: Pieces) -> list[str]:
    return [*map(Closer().feed, pieces[:-1]), "".join(pieces)]


WAYS = {  # the chunking, and what makes snapshots of its pieces
    "Defaults": ("auto", lambda texts: [list(accumulate(pieces)) for pieces in texts]),
    "Defaults, closed by `remend`": ("auto", remend),
    "`close_markdown=True`": ("auto", lambda texts: list(map(closed, texts))),
    '`chunking="markdown"`': ("markdown", lambda texts: [list(accumulate(pieces)) for pieces in texts]),
}


def share(texts: list[Pieces], shown: list[list[str]]) -> str:
    """A snapshot like the one before it is no update."""
    updates = [[snapshot for snapshot, _ in groupby(each)] for each in shown]
    count = sum(len(flashing("".join(pieces), each)) for pieces, each in zip(texts, updates, strict=True))
    total = sum(map(len, updates))
    return f"{count:,} of {total:,} ({count / total:.2%})"


def seen_wobble(played: list[Arrival], shown: list[str]) -> float:
    """A piece that changes nothing on the screen counts when the next one does."""
    seen, waiting = [], ""
    for arrival, before, snapshot in zip(played, ["", *shown], shown, strict=False):
        waiting += arrival.text
        if snapshot.rstrip() != before.rstrip() or waiting.isspace():
            seen.append(arrival._replace(text=waiting))
            waiting = ""
    return score(seen, seen).wobble


def flashes(recordings: list[list[Arrival]]) -> None:
    print(f"| Way | {len(recordings)} recordings | Wobble | Wobble as seen | 1,000 generated documents |")
    print("|---" * 5 + "|")
    documents = [cut_at_random(document(Random(seed)), Random(seed)) for seed in range(1000)]
    for name, (chunking, close) in WAYS.items():
        played = [replayed(each, smooth_stream(chunking=chunking)) for each in recordings]
        timed = [[arrival.text for arrival in each] for each in played]
        generated, shown = [recut(deltas, chunking) for deltas in documents], close(timed)
        wobbles = overall(list(map(score, recordings, played))).wobble, fmean(map(seen_wobble, played, shown))
        cells = share(timed, shown), *(f"{each:.3f}" for each in wobbles), share(generated, close(generated))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def microseconds_an_update(size: int) -> float:
    pieces = recut([filled("Take **the nine** or `ten` and [go](http://a.b/c).\n\n", size)], "auto")
    start = time.process_time()
    for _ in smooth_stream(delay_in_ms=None)(pieces).text(so_far=True, close_markdown=True):
        pass
    return (time.process_time() - start) / len(pieces) * 1e6


def main(folder: Path) -> None:
    flashes([each for each in read_folder(folder) if has_markup("".join(arrival.text for arrival in each))])
    costs = ", ".join(f"{microseconds_an_update(size):.0f} µs in {size:,}" for size in (10_000, 100_000))
    print(f"\nWith close_markdown, an update takes {costs} characters.")
    print("\n| Repeated, in fours | 100,000 characters | 1,000,000 |\n|---|---|---|")
    for sample in HOSTILE:
        seconds = [cpu_seconds(in_fours(filled(sample, size)), "markdown") for size in (100_000, 1_000_000)]
        print(f"| ``` {sample!r} ``` | {seconds[0]:.2f} s | {seconds[1]:.1f} s |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
