"""Shows one recording raw, with a fixed pause and smoothed, side by side."""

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

_REDRAW_EVERY = 1 / 30  # seconds
_ROWS_AROUND_PANELS = 12  # the caption, the borders and the table of scores
_MIN_ROWS = 3
_MAX_ROWS = 24
_MIN_WIDTH = 2  # one wide character
_BORDER_WIDTH = 4  # a line and a space on each side
_BORDER_HEIGHT = 2
_MOST_SCREENFULS = 4  # that are wrapped at each redraw, if no line begins sooner


@dataclass
class _Column:
    """One way to show the recording, and what it has shown so far."""

    title: str
    transform: SmoothTransform | None
    shown: list[Arrival] = field(default_factory=list)


def compare(recording: Sequence[Arrival], caption: str, title: str, transform: SmoothTransform) -> None:
    columns = [
        _Column("raw", None),
        _Column("fixed 10 ms", smooth_stream(delay_in_ms=10, chunking="word")),
        _Column(title, transform),
    ]
    console = plain_console()
    print(inert(caption), end="\n\n")
    if console.is_terminal:
        asyncio.run(_play_live(recording, columns, console))
    else:
        run_virtually(_play(recording, columns))
        print(_styled(columns[-1].shown).plain, end="\n\n")
    scores = {column.title: score(recording, column.shown) for column in columns}
    print_scores(scores, ("wobble", "mean_lag", "max_lag"))
    print(WOBBLE_KEY)


async def _play(recording: Sequence[Arrival], columns: list[_Column]) -> None:
    await asyncio.gather(*(play(recording, column.transform, column.shown) for column in columns))


async def _play_live(recording: Sequence[Arrival], columns: list[_Column], console: Console) -> None:
    with Live(_panels(columns, console), console=console, auto_refresh=False) as live:
        playing = asyncio.create_task(_play(recording, columns))
        while not playing.done():
            await asyncio.wait([playing], timeout=_REDRAW_EVERY)
            live.update(_panels(columns, console), refresh=True)
        await playing


def _panels(columns: list[_Column], console: Console) -> Table:
    rows = min(max(console.height - _ROWS_AROUND_PANELS, _MIN_ROWS), _MAX_ROWS)
    width = max(console.width // len(columns) - _BORDER_WIDTH, _MIN_WIDTH)
    panels = []
    for column in columns:
        text = _styled(_last_screenful(column.shown, rows * width))
        lines = text.wrap(console, width)[-rows:]
        content = Text("\n").join(lines)
        panel = Panel(content, title=column.title, width=width + _BORDER_WIDTH, height=rows + _BORDER_HEIGHT)
        panels.append(panel)
    grid = Table.grid()
    grid.add_row(*panels)
    return grid


def _last_screenful(shown: list[Arrival], size: int) -> list[Arrival]:
    """Return enough to fill a panel, from the start of a line so that the wrapping stays put."""
    most = _MOST_SCREENFULS * size
    tail: list[Arrival] = []
    length = 0
    for arrival in reversed(shown):
        text = arrival.text[-most:]
        is_full_from_a_line_start = length >= size and "\n" in text
        if is_full_from_a_line_start or length >= most:
            tail.append(arrival._replace(text=text.rpartition("\n")[2]))
            break
        tail.append(arrival._replace(text=text))
        length += len(text)
    return tail[::-1]


def _styled(shown: list[Arrival]) -> Text:
    runs = []
    for kind, arrivals in groupby(shown, lambda arrival: arrival.kind):
        text = "".join(arrival.text for arrival in arrivals)
        runs.append(Text(inert(text), style="dim" if kind == "reasoning" else ""))
    return Text("\n\n").join(runs)
