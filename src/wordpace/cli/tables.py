"""Scores as a table in the terminal."""

import sys
from collections.abc import Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from wordpace.recordings.scores import Score

WOBBLE_KEY = "Wobble: 0 is even, 1 is lone lumps."

_HEADINGS = {"mean_lag": "mean lag", "max_lag": "worst lag", "first_lag": "first lag", "last_lag": "last lag"}


def plain_console() -> Console:
    """Return a console that reads no markup into text, and writes no escapes into a pipe."""
    return Console(markup=False, emoji=False, highlight=False, force_terminal=sys.stdout.isatty())


def print_scores(scores: Mapping[str, Score], fields: Sequence[str] = Score._fields) -> None:
    console = plain_console()
    table = Table("", box=box.SIMPLE_HEAD if console.is_terminal else None, show_edge=False)
    for field in fields:
        table.add_column(_HEADINGS.get(field, field), justify="right")
    for title, score in scores.items():
        table.add_row(title, *(_cell(field, getattr(score, field)) for field in fields))
    console.print(table)


def _cell(field: str, value: float) -> str:
    if field == "frozen":
        return f"{value:.0%}"
    if field == "wobble":
        return f"{value:.3f}"
    return f"{max(value, 0) * 1000:.0f} ms"
