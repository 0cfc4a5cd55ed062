"""Does a stream's memory grow with the number of its answers that have ended?"""

import tracemalloc
from collections import deque
from collections.abc import Iterator
from typing import Any

from tests.kit.chunks import chat_chunk
from wordpace import smooth_stream

COUNTS = (2_000, 20_000)


def answers(count: int) -> Iterator[dict[str, Any]]:
    for number in range(count):
        for item in (chat_chunk(content="It is so. "), chat_chunk("stop")):
            yield item | {"id": f"c{number}"}


def peak_kb(count: int, view: str, *, parallel: bool) -> float:
    stream = smooth_stream(delay_in_ms=None, read_ahead=False, parallel=parallel)(answers(count))
    tracemalloc.start()
    deque(getattr(stream, view)(), maxlen=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1000


def main() -> None:
    print(f"| View | {COUNTS[0]:,} answers | {COUNTS[1]:,} answers |\n|---|---|---|")
    for view, parallel in (("text", False), ("events", False), ("events", True)):
        peaks = " | ".join(f"{peak_kb(count, view, parallel=parallel):.0f} kB" for count in COUNTS)
        print(f"| `.{view}()`{', with `parallel=True`' * parallel} | {peaks} |", flush=True)


if __name__ == "__main__":
    main()
