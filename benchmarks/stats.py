"""What does `on_stats` cost? OpenAI's chat objects at 80 tokens a second, as in `objects.py`."""

import asyncio
from statistics import median

from benchmarks.objects import LENGTH, STREAMS, live_cost, tokens_of
from tests.kit.objects import OF_SDKS
from wordpace import smooth_stream

ROUNDS = 9


def main() -> None:
    tokens, seen = tokens_of(OF_SDKS["openai-chat"]), []
    cases = [lambda source: source, smooth_stream(), smooth_stream(on_stats=seen.append)]
    rounds = [[asyncio.run(live_cost(tokens, case)) for case in cases] for _ in range(ROUNDS)]
    assert len(seen) == ROUNDS * STREAMS
    without, counted = (
        median(each[case] - each[0] for each in rounds) / (STREAMS * LENGTH) for case in (1, 2)
    )
    print(f"Smoothing adds {without * 1e6:.0f} µs to a token, and {counted * 1e6:.0f} µs with on_stats.")


if __name__ == "__main__":
    main()
