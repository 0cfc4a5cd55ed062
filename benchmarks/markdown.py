"""How often does half-open markup flash by, and what does hiding it cost?"""

import json
import re
import subprocess
import sys
from bisect import bisect_left
from itertools import accumulate, groupby
from pathlib import Path
from random import Random
from statistics import fmean

from benchmarks.pacing import read_folder
from benchmarks.scaling import chunking_cost, filled
from tests.kit.markdown import cut_at_random, document, has_markup, in_fours
from tests.kit.oracle import flashing
from tests.kit.runs import recut, run_async
from wordpace import smooth_stream
from wordpace.markdown.closing import Closer
from wordpace.recordings.format import Arrival
from wordpace.recordings.playback import replayed
from wordpace.recordings.scores import overall, score

HOSTILE = ["*", "[", "*a b_ ", "[a](", "`` ` ", "$", "|", "<", "【"]

_NEVER_SHOWN = re.compile(r"!\[[^)\n]*\)?|\]\([^)\n]*\)?|```.*")  # images, targets and a fence's language

Pieces = list[str]


def remend(texts: list[Pieces]) -> list[list[str]]:
    script = Path(__file__).parent / "peers" / "remend.js"
    return json.loads(subprocess.check_output(["node", script], input=json.dumps(texts), text=True))


def closed(pieces: Pieces) -> list[str]:
    closer, shown = Closer(), []
    for piece in pieces[:-1]:
        closer.add(piece)
        shown.append(closer.snapshot())
    return [*shown, "".join(pieces)]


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


def as_viewed(recordings: list[list[Arrival]]) -> None:
    """Through the real view, which shows what has been hidden for too long."""
    texts, shown, longest = [], [], 0.0
    for recording in recordings:
        result = run_async(
            [(each.t, each.text) for each in recording], text={"so_far": True, "close_markdown": True}
        )
        texts.append([each.text for each in recording])
        shown.append(result.items)
        longest = max(longest, longest_hidden(recording, list(zip(result.times, result.items, strict=True))))
    print(f"\nWith its lag bound, close_markdown flashes in {share(texts, shown)} updates.")
    print(f"The longest that a letter was hidden after it arrived is {longest:.3f} s.")


def longest_hidden(recording: list[Arrival], snapshots: list[tuple[float, str]]) -> float:
    def letters(text: str) -> int:
        return sum(map(str.isalpha, _NEVER_SHOWN.sub("", text)))

    times, counts = [t for t, _ in snapshots], list(accumulate((letters(text) for _, text in snapshots), max))
    arrived = list(map(letters, accumulate(each.text for each in recording)))
    arrived = list(accumulate(reversed(arrived), min))[::-1]  # what became a target was never text
    return max(
        times[bisect_left(counts, count)] - each.t
        for each, count in zip(recording, arrived, strict=True)
        if count
    )


def examples(folder: Path) -> None:
    """The public suites, fed by character."""
    if not folder.is_dir():
        print(
            "\nThe CommonMark and GFM examples are left out, since there is no suites/ beside the recordings."
        )
        return
    cases = [
        case
        for name in ("commonmark", "gfm")
        for case in json.loads((folder / f"{name}.json").read_text("utf-8"))["cases"]
    ]
    texts = [recut(list(case["markdown"]), "auto") for case in cases if "]:" not in case["markdown"]]
    ours, theirs = share(texts, list(map(closed, texts))), share(texts, remend(texts))
    print(f"\nOn the CommonMark and GFM examples, close_markdown flashes in {ours}, and remend in {theirs}.")


def main(folder: Path) -> None:
    recordings = [
        each for each in read_folder(folder) if has_markup("".join(arrival.text for arrival in each))
    ]
    flashes(recordings)
    as_viewed(recordings)
    examples(Path(folder).parent / "suites")
    print("\n| Repeated, in fours | 100,000 characters | 1,000,000 |\n|---|---|---|")
    for sample in HOSTILE:
        seconds = [chunking_cost(in_fours(filled(sample, size)), "markdown") for size in (100_000, 1_000_000)]
        print(f"| ``` {sample!r} ``` | {seconds[0]:.2f} s | {seconds[1]:.1f} s |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
