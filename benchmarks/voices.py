"""How soon could a voice start? The time from a recording's first text to its first piece."""

import asyncio
import sys
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from livekit.agents.tokenize.blingfire import SentenceTokenizer
from pipecat.utils.text.simple_text_aggregator import SimpleTextAggregator

from benchmarks.pacing import read_folder
from wordpace import Sentences, smooth_stream
from wordpace.filters import HideTags, StripMarkdown
from wordpace.recordings.format import Arrival
from wordpace.recordings.playback import replayed

Piece = tuple[float, str]


def by_wordpace(answer: list[Arrival], **options: object) -> Piece:
    first = replayed(answer, smooth_stream(delay_in_ms=None, **options))[0]
    return first.t, first.text


async def by_pipecat(answer: list[Arrival]) -> Piece:
    splitter = SimpleTextAggregator()
    for arrival in answer:
        async for sentence in splitter.aggregate(arrival.text):
            return arrival.t, sentence.text
    return answer[-1].t, "".join(arrival.text for arrival in answer)


async def by_livekit(answer: list[Arrival]) -> Piece:
    splitter = SentenceTokenizer(retain_format=True).stream()  # as its default `tts_node` has it
    first = asyncio.ensure_future(anext(splitter))
    for arrival in answer:
        splitter.push_text(arrival.text)
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        if first.done():
            return arrival.t, first.result().token
    splitter.end_input()
    return answer[-1].t, (await first).token


SPLITTERS = {
    "Pipecat's own": lambda answer: asyncio.run(by_pipecat(answer)),
    "LiveKit's own": lambda answer: asyncio.run(by_livekit(answer)),
    '`Sentences("en")`': partial(by_wordpace, chunking=Sentences("en")),
    "The voice guide's settings": partial(
        by_wordpace,
        chunking=Sentences("en", early_start=True, max_length=200),
        max_lag_ms=300,
        filters=[HideTags("think"), StripMarkdown()],
    ),
}


def main(folder: Path) -> None:
    answers = [[each for each in recording if each.kind == "text"] for recording in read_folder(folder)]
    print("| Splitter | Median | 90th percentile | Median characters |\n|---|---|---|---|")
    for name, first_piece in SPLITTERS.items():
        firsts = [(*first_piece(answer), answer[0].t) for answer in answers if answer]
        waits, sizes = [t - start for t, _, start in firsts], [len(text) for _, text, _ in firsts]
        print(
            f"| {name} | {median(waits):.2f} s | {quantiles(waits, n=10)[-1]:.2f} s | {median(sizes):.0f} |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
