"""How often does half-open markup flash by? And is the scan linear on text that is all markup?"""

import sys
from pathlib import Path
from random import Random

from benchmarks.scaling import cpu_seconds, filled, in_fours
from tests.kit.markdown import cut_at_random, document, flashing_prefixes
from tests.kit.runs import recut
from wordpace.recordings.format import read_recording

HOSTILE = ["*", "[", "*a ", "[a](", "`` ` ", "*a b_ ", "**a*b", "> ", "<a"]


def share(texts: list[str], chunking: str) -> str:
    random = Random(0)
    results = [recut(cut_at_random(text, random), chunking) for text in texts]
    flashing, total = sum(len(flashing_prefixes(pieces)) for pieces in results), sum(map(len, results))
    return f"{flashing:,} of {total:,} ({flashing / total:.1%})"


def main(folder: Path) -> None:
    recordings = map(read_recording, sorted(folder.glob("*.jsonl")))
    recorded = ["".join(arrival.text for arrival in recording) for recording in recordings]
    generated = [document(Random(seed)) for seed in range(2000)]
    print('| Texts | `"word"` | `"markdown"` |\n|---|---|---|')
    for name, texts in [("recorded", recorded), ("generated", generated)]:
        print(f"| {len(texts):,} {name} | {share(texts, 'word')} | {share(texts, 'markdown')} |")

    print("\n| Repeated, in fours | 100,000 characters | 1,000,000 |\n|---|---|---|")
    for sample in HOSTILE:
        seconds = [cpu_seconds(in_fours(filled(sample, size)), "markdown") for size in (100_000, 1_000_000)]
        print(f"| ``` {sample!r} ``` | {seconds[0]:.2f} s | {seconds[1]:.1f} s |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
