"""CPU per word beside Mastra's `smoothStream`, on the same chunks. Both include the source and the reader."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import uvloop

from benchmarks.words import CASES, SENTENCE, Cost, cost

ROUNDS = 5


def mastra(*case: int | None) -> Cost:
    script = Path(__file__).parent / "peers" / "mastra.js"
    return json.loads(subprocess.check_output(["node", script, *map(json.dumps, (*case, SENTENCE))]))


def microseconds_a_piece(costs: tuple[Cost, ...], pieces: int) -> float:
    if any(count != pieces for _, count in costs):
        sys.exit(f"expected {pieces} pieces in each of {costs}")
    return median(seconds for seconds, _ in costs) / pieces * 1e6


def import_seconds() -> float:
    """With bytecode cached, as it is after `pip install`."""
    code = "from time import perf_counter as now; start = now(); import wordpace; print(now() - start)"
    with TemporaryDirectory() as cache:
        command = [sys.executable, "-I", "-X", f"pycache_prefix={cache}", "-c", code]
        return median([float(subprocess.check_output(command)) for _ in range(1 + ROUNDS)][1:])


def main() -> None:
    print("| Case | Mastra | wordpace | wordpace on uvloop |")
    print("|---" * 4 + "|")
    for label, case in CASES.items():
        rounds = [(mastra(*case), asyncio.run(cost(*case)), uvloop.run(cost(*case))) for _ in range(ROUNDS)]
        words = case[0] * case[1] * len(SENTENCE.split())
        theirs, *ours = (microseconds_a_piece(costs, words) for costs in zip(*rounds, strict=True))
        cells = (f"{each:.1f} µs, {each / theirs:.1f} times" for each in ours)
        print(f"| {label} | {theirs:.1f} µs |", " | ".join(cells), "|")
    print(f"\n`import wordpace` takes {import_seconds() * 1000:.0f} ms.")


if __name__ == "__main__":
    main()
