"""What a token costs now, beside an earlier commit.

The two run at the same time, because a shared machine's speed changes from one minute to the next.

python -m benchmarks.beside COMMIT RECORDINGS [FORMAT ...]
"""

import asyncio
import json
import re
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import calls, objects, pacing, words
from benchmarks.earlier import environment_for, source_at
from tests.kit.objects import OF_SDKS
from wordpace import smooth_stream
from wordpace.filters import HideTags, Replace

ROUNDS = 5
FORMATS = ("openai-chat", "openai-responses", "anthropic", "gemini", "ollama", "langgraph")
VIEWS = ("text", "events")
WITH_OPTIONS = (
    "openai-chat with text",
    "openai-chat with events",
    "openai-chat with HideTags",
    "openai-chat with Replace",
    "anthropic with HideTags",
)
FILTERS = {"HideTags": HideTags("think"), "Replace": Replace(re.compile(r"\bs[a-z]{7,}"), "[word]")}


def counted(folder: str) -> dict[str, float]:
    """The figures that are the same in each run."""
    score, _, worse = pacing.measure(pacing.read_folder(Path(folder)))
    return {
        "Calls for an OpenAI chunk": calls.calls_a_chunk(),
        "The same with `kinds=()`": calls.calls_a_chunk(kinds=()),
        "Wobble": score.wobble,
        "Mean lag, s": score.mean_lag,
        "Recordings less steady than raw": worse,
    }


def viewed(name: str, source: Any) -> Any:
    """A commit that does not have this view is measured with `.text()`."""
    stream = smooth_stream()(source)
    return getattr(stream, name, stream.text)()


def timed(case: str) -> dict[str, float]:
    if case in words.CASES:
        seconds, pieces = asyncio.run(words.cost(*words.CASES[case]))
        return {f"Mastra dicts: {case}, µs": seconds / pieces * 1e6}
    format, _, option = case.partition(" with ")
    make = OF_SDKS[format]
    tokens = objects.tokens_of(make)
    smooth: Callable[[Any], Any] = smooth_stream()
    if option in VIEWS:
        smooth = partial(viewed, option)
    if option in FILTERS:  # something has been hidden, so that every later item is searched for copies
        tokens[0] = make(0, "<think>It is a straightforward question.</think>")
        smooth = smooth_stream(filters=[FILTERS[option]])
    raw, smoothed = (asyncio.run(objects.live_cost(tokens, each)) for each in (aiter, smooth))
    return {f"`{case}`, µs": (smoothed - raw) / (objects.STREAMS * objects.LENGTH) * 1e6}


def measured(function: str, argument: str, source: Path) -> dict[str, float]:
    code = f"import json; from benchmarks import beside; print(json.dumps(beside.{function}({argument!r})))"
    return json.loads(subprocess.check_output([sys.executable, "-c", code], env=environment_for(source)))


def row(name: str, pairs: list[tuple[float, float]]) -> str:
    """Return the table's row for one figure. Its ratio is the median of each round's ratio."""
    earlier = median(then for then, _ in pairs)
    current = median(now for _, now in pairs)
    ratio = median(now / then if then else 1 for then, now in pairs)
    return f"| {name} | {earlier:.3g} | {current:.3g} | {ratio:.2f} |"


def main(commit: str, folder: str, *formats: str) -> None:
    with source_at(commit) as earlier, ThreadPoolExecutor() as pool:
        sources = earlier, Path("src")
        print(f"| Figure | {commit} | Now | Ratio |\n|---|---|---|---|")
        cases = [("timed", case, ROUNDS) for case in (*words.CASES, *(formats or FORMATS + WITH_OPTIONS))]
        for function, argument, rounds in [("counted", folder, 1), *cases]:
            measure = partial(measured, function, argument)
            runs = [list(pool.map(measure, sources)) for _ in range(rounds)]
            for name in runs[0][0]:
                print(row(name, [(then[name], now[name]) for then, now in runs]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
