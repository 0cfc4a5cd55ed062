"""Does a change that should alter no behaviour give the same items at the same virtual times?

python -m benchmarks.same COMMIT [COUNT]
"""

import logging
import random
import re
import subprocess
import sys
import warnings
from itertools import accumulate
from pathlib import Path
from typing import Any
from zlib import crc32

from benchmarks.earlier import environment_for, source_at
from tests.filters.test_secrets import RECORDS, planted
from tests.kit.markdown import cut_at_random, document
from tests.kit.runs import run_async, run_sync
from tests.test_events import conversation
from wordpace import TextField
from wordpace.filters import ExtractReasoning, HideTags, Replace, StripEmoji, StripMarkdown

CHOICES: dict[str, list[Any]] = {
    "delay_in_ms": ["auto", "auto", "auto", None, 20],
    "chunking": ["auto", "auto", "word", "character", "line", "markdown", "sentence"],
    "max_lag_ms": [1000, 1000, 300],
    "parallel": [False, False, True],
    "read_ahead": [True] * 7 + [False],
    "kinds": [("text", "reasoning")] * 4 + [(), ("text", "tool-input")],
    "filters": [
        *[[]] * 4,
        [HideTags("think")],
        [ExtractReasoning("think"), Replace(re.compile(r"sk-\w{6,}"), "[key]")],
        [StripMarkdown(), StripEmoji()],
    ],
}
VIEWS: list[Any] = [
    *[lambda stream: stream] * 4,
    lambda stream: stream.text(reasoning=True),
    lambda stream: stream.text(so_far=True, close_markdown=True, min_interval_ms=70),
    lambda stream: stream.parts(),
    lambda stream: stream.blocks(),
    lambda stream: stream.messages(max_length=90, min_interval_ms=200),
    lambda stream: stream.events(),
    lambda stream: stream.events(blocks=True),
]


def items_for(name: str, chance: random.Random) -> list[Any]:
    kind = chance.randrange(3)
    if kind == 0 and name not in ("str", "text-field"):
        return conversation(name, chance)[0]
    if kind == 1:
        return planted(name, chance.choice(["element", "pattern"]), chance.random())[0]
    texts = cut_at_random(document(chance)[:300] + " <|end|> 👩\u200d🚀\ud83d\ude00", chance)
    items = [item for number, text in enumerate(texts) for item in RECORDS[name].token(number, text)]
    for sample in RECORDS[name].samples().values():
        if chance.random() < 0.3:
            items.insert(chance.randrange(len(items) + 1), sample)
    return items


def course_of(seed: int) -> str:
    """Return all that can be seen of one seeded stream."""
    chance = random.Random(seed)
    random.seed(seed)  # for the padding in OpenAI's chunks
    name = list(RECORDS)[seed % len(RECORDS)]
    items = items_for(name, chance) + [OSError("gone")] * (chance.random() < 0.1)
    times = accumulate(chance.choice([0, 0, 0.013, 0.013, 0.11, 0.45, 1.5]) for _ in items)
    options = {option: chance.choice(values) for option, values in CHOICES.items()}
    if name == "text-field":
        options["dialect"] = TextField("answer")
    view, streams, stats = chance.choice(VIEWS), [], []
    result = chance.choice([run_async, run_async, run_sync])(
        list(zip(times, items, strict=True)),
        view=lambda stream: streams.append(stream) or view(stream),
        break_after=chance.choice([None, None, None, 5]),
        pauses={3: chance.choice([0.01, 2])},
        on_stats=stats.append,
        **options,
    )
    stream = streams[0]
    seen = (
        result.items,
        result.times,
        result.error,
        stream.ending,
        stream.finish_reason,
        stream.unshown(),
        stats,
    )
    return re.sub(r" at 0x\w+", "", ascii(seen))


def print_checksums(count: int) -> None:
    warnings.simplefilter("ignore")
    logging.disable()
    for seed in range(count):
        print(crc32(course_of(seed).encode()))


def main(commit: str, count: str = "3000") -> None:
    command = [sys.executable, "-c", f"from benchmarks import same; same.print_checksums({int(count)})"]
    with source_at(commit) as earlier:
        runs = [
            subprocess.Popen(
                command, env=environment_for(source), stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
            for source in (earlier, Path("src"))
        ]
        outputs = [run.communicate() for run in runs]
    for run, (_, errors) in zip(runs, outputs, strict=True):
        if run.returncode:
            sys.exit(errors.decode()[-2000:])
    pairs = enumerate(zip(outputs[0][0].split(), outputs[1][0].split(), strict=True))
    differing = [seed for seed, (then, now) in pairs if then != now]
    print(f"{len(differing)} of {count} streams differ from {commit}.")
    if differing:
        sys.exit(f"See course_of() for the seeds {differing[:20]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
