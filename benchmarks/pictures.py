"""Draws the pictures in the docs: python -m benchmarks.pictures RECORDINGS FOLDER"""

import sys
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.animation import save_animation
from benchmarks.pacing import measure, read_folder
from wordpace import smooth_stream
from wordpace.cli.demo import ANSWER, simulated_bursts
from wordpace.recordings.format import Arrival
from wordpace.recordings.playback import replayed
from wordpace.recordings.plot import save_plot

BOUNDS = (200, 300, 370, 500, 700, 1000, 1500, 2000)

# Recorded mean lags and wobbles, not measured here. docs/benchmarks.md has their method.
PEERS = {
    "auto": {
        "no smoothing": (0, 0.449),
        "Mastra, 10 ms": (0.243, 0.398),
        "Mastra, 20 ms": (0.666, 0.335),
        "Mastra playground": (1.283, 0.263),
        "LibreChat": (0.083, 0.329),
        "Hugging Face chat-ui": (0.151, 0.325),
        "clairvoyant": (0.402, 0.223),
    },
    "character": {
        "no smoothing": (0, 0.449),
        "LobeHub": (0.492, 0.357),
        "Convex": (0.100, 0.247),
        "assistant-ui": (0.147, 0.246),
        "clairvoyant": (0.385, 0.079),
    },
}


def wobble_against_lag(recordings: list[list[Arrival]], path: Path) -> None:
    figure = Figure(figsize=(11, 4.6), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    for axes, title, (chunking, peers) in zip(
        panels, ("The default, beside peers that show words", "Characters"), PEERS.items(), strict=True
    ):
        ours = {bound: measure(recordings, max_lag_ms=bound, chunking=chunking)[0] for bound in BOUNDS}
        points = {bound: (result.mean_lag, result.wobble) for bound, result in ours.items()}
        axes.plot(*zip(*points.values(), strict=True), "o-", markersize=4, label="wordpace, by max_lag_ms")
        axes.scatter(
            *zip(*peers.values(), strict=True), c="tab:orange", marker="x", label="recorded", zorder=3
        )
        for bound in (300, 500, 1000):
            place = {"xytext": (-4, -9), "textcoords": "offset points", "ha": "right"}
            axes.annotate(str(bound), points[bound], color="tab:blue", fontsize=9, **place)
        for name, point in peers.items():
            rise = {"LibreChat": 9, "Convex": 9, "clairvoyant": -11}.get(name, -3)  # clear of a neighbour
            axes.annotate(name, point, xytext=(6, rise), textcoords="offset points", fontsize=9)
        axes.set(title=title, xlabel="mean lag in seconds", ylim=(0, 0.48))
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set(ylabel="wobble", xlim=(-0.06, 1.6))
    panels[0].legend(loc="lower left", frameon=False)
    figure.savefig(path)


def raw_against_smoothed(path: Path) -> None:
    bursts = simulated_bursts(ANSWER.partition("\n\n日本語")[0])
    paces = {"raw": bursts, "adaptive": replayed(bursts, smooth_stream())}
    save_plot([("Simulated bursts, raw and through smooth_stream()", paces)], path.with_suffix(".png"))
    save_animation({"raw": bursts, "smooth(stream)": paces["adaptive"]}, path.with_suffix(".gif"))


if __name__ == "__main__":
    recordings, folder = map(Path, sys.argv[1:])
    wobble_against_lag(read_folder(recordings), folder / "wobble-and-lag.png")
    raw_against_smoothed(folder / "raw-and-smoothed")
