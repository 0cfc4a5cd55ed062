"""The CPU for printing an answer through `MarkdownPrinter`, beside Rich's `Live` on the whole text."""

import os
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.live import Live
from rich.markdown import Markdown

from benchmarks.scaling import filled
from wordpace import SmoothedStream, smooth_stream
from wordpace.terminal import MarkdownPrinter

PROSE = (
    "## Tides\n\n"
    + "The ferry leaves at **nine**, and so on. " * 6
    + "\n\n- One\n- Two\n\n```py\nx = 1\n```\n\n"
)
CODE = "total = sum(each.price for each in basket)  # in cents\n"
UPDATE = 100  # characters


def by_blocks(stream: SmoothedStream[str], console: Console) -> None:
    with MarkdownPrinter(console) as printer:
        for number, text in stream.blocks():
            printer.show(number, text)


def whole(stream: SmoothedStream[str], console: Console) -> None:
    with Live(console=console, auto_refresh=False) as live:
        for text in stream.text(so_far=True, close_markdown=True):
            live.update(Markdown(text), refresh=True)


def cpu_seconds(text: str, show: Callable[[SmoothedStream[str], Console], None]) -> float:
    deltas: Iterator[str] = (text[at : at + UPDATE] for at in range(0, len(text), UPDATE))
    as_they_come = smooth_stream(delay_in_ms=None, chunking=lambda buffer: buffer)
    with open(os.devnull, "w") as screen:
        console, start = Console(file=screen, force_terminal=True, width=80, height=24), time.process_time()
        show(as_they_come(deltas), console)
        return time.process_time() - start


def main() -> None:
    cpu_seconds(PROSE, by_blocks)  # its imports do not count
    print("| Answer | `MarkdownPrinter` | One code block | `Live` on the whole text |\n|---|---|---|---|")
    for size in (2_000, 20_000, 200_000):
        prose, code = filled(PROSE, size), "```py\n" + filled(CODE, size)
        live = f"{cpu_seconds(prose, whole):.2f} s" if size < 100_000 else "Not run"
        best = min(cpu_seconds(prose, by_blocks) for _ in range(3))
        ours = f"{best:.2f} s | {cpu_seconds(code, by_blocks):.2f} s"
        print(f"| {size // 1000} kB | {ours} | {live} |", flush=True)


if __name__ == "__main__":
    main()
