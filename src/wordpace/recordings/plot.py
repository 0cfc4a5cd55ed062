"""Characters shown against time. Needs the `plot` extra."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import ceil
from pathlib import Path

from matplotlib.figure import Figure

from wordpace.recordings.format import Arrival

Panel = tuple[str, Mapping[str, Sequence[Arrival]]]
"""A title, and what was shown at each pace."""

_COLOURS = {"raw": "0.6", "fixed": "tab:orange", "adaptive": "tab:blue"}
_COLUMNS = 3


def save_plot(panels: Sequence[Panel], path: Path) -> None:
    columns = min(len(panels), _COLUMNS)
    rows = ceil(len(panels) / columns)
    figure = Figure(figsize=(max(6 * columns, 9), 4 * rows), layout="constrained")
    for number, (title, paces) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, number, xlabel="seconds", ylabel="characters shown")
        axes.set_title(title, parse_math=False)
        start = min(shown[0].t for shown in paces.values())
        for pace, shown in paces.items():
            times = [0, *(arrival.t - start for arrival in shown)]
            counts = [0, *accumulate(len(arrival.text) for arrival in shown)]
            axes.step(times, counts, where="post", label=pace, color=_COLOURS[pace])
        axes.legend(loc="upper left", frameon=False)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, format=path.suffix[1:])  # or a name without a suffix would be given one
