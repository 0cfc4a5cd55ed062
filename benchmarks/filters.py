"""What does each filter cost for a token, and does its time grow in proportion to the text?"""

import re
import tracemalloc
from collections import deque
from collections.abc import Callable, Iterable
from functools import cache
from itertools import accumulate
from typing import Any

from benchmarks.scaling import filled
from benchmarks.text import SAMPLE
from benchmarks.timing import cpu_seconds
from tests.kit.chunks import chat_chunk
from tests.kit.markdown import in_fours
from wordpace import smooth_stream
from wordpace.filters import ExtractReasoning, HideTags, Replace, StripEmoji, StripMarkdown

ROUNDS = 3
FILTERS = {  # each with text that is all near-matches
    "None": ([], "a "),
    "`HideTags`": ([HideTags("think")], "<thin `<think "),
    "`ExtractReasoning`": ([ExtractReasoning("think")], "<thin `<think "),
    "`Replace`": ([Replace(re.compile(r"sk-\w{20,}"), "[key]")], "sk-0123456789abcdefgh "),
    "`Replace`, e-mail addresses": (
        [Replace(re.compile(r"[\w.+-]+@[\w-]+\.\w+"), "[mail]")],
        "0123456789abcdef",
    ),
    "`StripMarkdown`": ([StripMarkdown()], "[1 $a <b *c "),
    "`StripEmoji`": ([StripEmoji()], "a\u200d👩\u200d"),
}


def hidden(size: int) -> list[str]:
    return ["<think>", *[filled("A thought, and so on. ", 1000)] * (size // 1000), "</think>Yes."]


def thoughts(size: int) -> list[dict[str, Any]]:
    """Short thoughts of 30 characters, each delta with a raw copy."""
    texts = (text for number in range(size // 30) for text in (f"<think>Thought {number:06}", "</think>a"))
    return [chat_chunk(content=text) | {"raw": {"text": text}} for text in texts]


def remembered_kb(count: int, filters: list[Any]) -> float:
    """The most memory that a stream of so many thoughts and keys takes."""
    texts = (f"<think>Thought {number:06}</think>sk-{number:020} " for number in range(count))
    smooth = smooth_stream(delay_in_ms=None, read_ahead=False, filters=filters)
    tracemalloc.start()
    deque(smooth(texts), maxlen=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1000


def snapshots(size: int) -> Iterable[str]:
    return (text + "▌" for text in accumulate(in_fours(filled(SAMPLE, size))))


def least_cost(items: Callable[[], Iterable[str]], **options: Any) -> float:
    smooth = smooth_stream(delay_in_ms=None, **options)
    return min(cpu_seconds(items(), smooth) for _ in range(ROUNDS))


def growth(make: Callable[[int], Iterable[str]], size: int, **options: Any) -> tuple[float, str]:
    """The time for this size, and as a multiple of that for a tenth of it."""
    small, large = (least_cost(lambda each=each: make(each), **options) for each in (size // 10, size))
    return large, f"×{large / small:.1f}"


def main() -> None:
    cases = "Markdown, 100 kB | Near-matches, 100 kB | Snapshots, 10 kB | Hidden, 10 MB | 10,000 thoughts"
    print(f"| Filter | A token | {cases} |")
    print("|---" * 7 + "|")
    for name, (filters, near) in FILTERS.items():
        seconds, usual = growth(lambda size: in_fours(filled(SAMPLE, size)), 100_000, filters=filters)
        _, nearly = growth(lambda size, near=near: in_fours(filled(near, size)), 100_000, filters=filters)
        _, rewritten = growth(snapshots, 10_000, filters=filters, cumulative=True)
        _, element = growth(hidden, 10_000_000, filters=filters, kinds=())
        _, many = growth(cache(thoughts), 300_000, filters=filters)
        growths = " | ".join([usual, nearly, rewritten, element, many])
        print(f"| {name} | {seconds / 25_000 * 1e6:.0f} µs | {growths} |", flush=True)
    both = [*FILTERS["`HideTags`"][0], *FILTERS["`Replace`"][0]]
    few, many = (remembered_kb(count, both) for count in (10_000, 100_000))
    print(f"\n10,000 thoughts and keys take {few:.0f} kB at most, and 100,000 take {many:.0f} kB.")


if __name__ == "__main__":
    main()
