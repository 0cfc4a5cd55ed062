"""One recording, shown raw, with a fixed pause and smoothed, side by side."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from rich.console import Console
from rich.live import Live
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from wordpace import SmoothTransform, smooth_stream
from wordpace.cli.tables import WOBBLE_KEY, plain_console, print_scores
from wordpace.cli.terminal import inert
from wordpace.recordings.format import Arrival
from wordpace.recordings.playback import play
from wordpace.recordings.scores import score
from wordpace.recordings.virtual_time import run_virtually

_FRAME = 1 / 30
_ROWS_AROUND_PANELS = 12  # the caption, the borders and the table of scores
_MAX_ROWS = 24


@dataclass
class _Lane:
    title: str
    transform: SmoothTransform | None
    shown: list[Arrival] = field(default_factory=list)


def compare(recording: Sequence[Arrival], caption: str, title: str, transform: SmoothTransform) -> None:
    lanes = [
        _Lane("raw", None),
        _Lane("fixed 10 ms", smooth_stream(delay_in_ms=10, chunking="word")),
        _Lane(title, transform),
    ]
    console = plain_console()
    print(inert(caption), end="\n\n")
    if console.is_terminal:
        asyncio.run(_play_live(recording, lanes, console))
    else:
        run_virtually(_play(recording, lanes))
        print(_styled(lanes[-1].shown).plain, end="\n\n")
    scores = {lane.title: score(recording, lane.shown) for lane in lanes}
    print_scores(scores, ("wobble", "mean_lag", "max_lag"))
    print(WOBBLE_KEY)


async def _play(recording: Sequence[Arrival], lanes: list[_Lane]) -> None:
    await asyncio.gather(*(play(recording, lane.transform, lane.shown) for lane in lanes))


async def _play_live(recording: Sequence[Arrival], lanes: list[_Lane], console: Console) -> None:
    with Live(_panels(lanes, console), console=console, auto_refresh=False) as live:
        playing = asyncio.create_task(_play(recording, lanes))
        while not playing.done():
            await asyncio.wait([playing], timeout=_FRAME)
            live.update(_panels(lanes, console), refresh=True)
        await playing


def _panels(lanes: list[_Lane], console: Console) -> Table:
    rows = min(max(console.height - _ROWS_AROUND_PANELS, 3), _MAX_ROWS)
    width = max(console.width // len(lanes) - 4, 2)
    panels = []
    for lane in lanes:
        lines = _styled(_last_screenful(lane.shown, rows * width)).wrap(console, width)[-rows:]
        panels.append(Panel(Text("\n").join(lines), title=lane.title, width=width + 4, height=rows + 2))
    grid = Table.grid()
    grid.add_row(*panels)
    return grid


def _last_screenful(shown: list[Arrival], size: int) -> list[Arrival]:
    """Enough to fill a panel, from the start of a line so that the wrapping stays put."""
    tail: list[Arrival] = []
    length = 0
    for arrival in reversed(shown):
        text = arrival.text[-4 * size :]
        if length >= 4 * size or (length >= size and "\n" in text):
            tail.append(arrival._replace(text=text.rpartition("\n")[2]))
            break
        tail.append(arrival._replace(text=text))
        length += len(text)
    return tail[::-1]


def _styled(shown: list[Arrival]) -> Text:
    runs = [
        Text(inert("".join(arrival.text for arrival in run)), style="dim" if kind == "reasoning" else "")
        for kind, run in groupby(shown, lambda arrival: arrival.kind)
    ]
    return Text("\n\n").join(runs)
