"""Whether `MarkdownPrinter` keeps up with a fast model, on one block of 50 kB.

The model writes 200 tokens a second, of four characters each, and the screen is drawn 20 times a second.
That would take a minute for each text, so the CPU is timed on the same updates with no waits between them.
For the lateness, all but the last two seconds of the text come at once, and the rest in real time.
"""

import os
import time
from collections.abc import Iterator
from random import Random
from typing import NamedTuple, TextIO

from rich.console import Console

from benchmarks.timing import CpuTimer
from wordpace import SmoothedStream, smooth_stream
from wordpace.terminal import MarkdownPrinter

SIZE = 50_000  # characters
TOKEN = 4  # characters
TOKENS_A_SECOND = 200
FRAMES_A_SECOND = 20
PER_SECOND = TOKEN * TOKENS_A_SECOND  # characters
WORDS = ["the", "ferry", "leaves", "at", "**nine**", "so", "perhaps", "we", "should", "check", "`tide`"]


class Case(NamedTuple):
    name: str
    text: str
    is_thought: bool


def cases() -> list[Case]:
    random = Random(0)
    sentences = [" ".join(random.choices(WORDS, k=12)) + ". " for _ in range(SIZE // 50)]
    paragraphs = ["".join(sentences[at : at + 6]) for at in range(0, len(sentences), 6)]
    code = [f"total_{number} = sum(each.price for each in basket)  # in cents\n" for number in range(1000)]
    return [
        Case("A thought", "\n\n".join(paragraphs), is_thought=True),
        Case("A thought in one paragraph", "".join(sentences), is_thought=True),
        Case("A code block", "```py\n" + "".join(code), is_thought=False),
    ]


def pieces(text: str, size: int) -> list[str]:
    return [text[at : at + size] for at in range(0, len(text), size)]


def show(stream: SmoothedStream[str], case: Case, screen: TextIO) -> float:
    """Print as the guide's recipe for thoughts does. Return the CPU time that the printer itself took."""
    cpu = CpuTimer()
    with MarkdownPrinter(Console(file=screen, force_terminal=True, width=80, height=24)) as printer:
        for event in stream.events(blocks=True):
            if event.block is None:
                continue
            with cpu:
                text = event.text
                if case.is_thought:
                    text = "> " + text.rstrip().replace("\n", "\n> ")
                printer.show(event.block, text)
    return cpu.seconds


class Cpu(NamedTuple):
    printer: float
    total: float
    """With the smoother and its blocks."""


def printing_cost(case: Case, size: int, screen: TextIO) -> Cpu:
    as_they_come = smooth_stream(delay_in_ms=None, chunking=lambda buffer: buffer)
    stream = as_they_come(pieces(case.text[:size], PER_SECOND // FRAMES_A_SECOND))
    with CpuTimer() as total:
        printer = show(stream, case, screen)
    return Cpu(printer, total.seconds)


def lateness(case: Case, screen: TextIO) -> float:
    """Return the seconds from the model's last token until all is printed."""
    ended = 0.0

    def model() -> Iterator[str]:
        nonlocal ended
        live_from = SIZE - 2 * PER_SECOND
        yield case.text[:live_from]
        time.sleep(2)  # for the printer to get there
        start = time.monotonic()
        for number, token in enumerate(pieces(case.text[live_from:SIZE], TOKEN)):
            ended = start + number / TOKENS_A_SECOND
            time.sleep(max(ended - time.monotonic(), 0))
            yield token

    show(smooth_stream(max_fps=FRAMES_A_SECOND)(model()), case, screen)
    return time.monotonic() - ended


def main() -> None:
    print("| Text | CPU, 5 kB | CPU, 50 kB | Ratio | Of it, `.events()` | Share of a core | Ends late by |")
    print("|---|---|---|---|---|---|---|")
    with open(os.devnull, "w") as screen:
        for case in cases():
            printing_cost(case, 500, screen)  # its imports do not count
            before = printing_cost(case, SIZE // 10, screen)
            long = printing_cost(case, SIZE, screen)
            after = printing_cost(case, SIZE // 10, screen)
            short = (before.total + after.total) / 2  # since the machine's speed drifts
            cells = [
                case.name,
                f"{short:.2f} s",
                f"{long.total:.2f} s",
                f"{long.total / short:.1f}",
                f"{long.total - long.printer:.2f} s",
                f"{long.total / (SIZE / PER_SECOND):.0%}",
                f"{lateness(case, screen):.2f} s",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
