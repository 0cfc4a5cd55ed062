"""`wordpace report`"""

import json
from pathlib import Path

import click

from wordpace import smooth_stream
from wordpace.cli import options
from wordpace.cli.tables import WOBBLE_KEY, print_scores
from wordpace.cli.terminal import fail, inert
from wordpace.extras import needs_extra
from wordpace.recordings.format import RecordingError, read_recording
from wordpace.recordings.playback import replayed
from wordpace.recordings.scores import Score, overall, score

MAX_PLOTTED = 100

_Scores = dict[str, Score]  # by pace


@click.command()
@click.argument("files", type=Path, nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with lags in seconds.")
@click.option("--plot", type=Path, help="Draw characters against time, to this image.")
@click.option("--delay-in-ms", type=float, default=10, help="Fixed pace: the pause after each word.")
@options.chunking
@options.max_lag
@options.max_fps
def report(
    files: tuple[Path, ...],
    as_json: bool,
    plot: Path | None,
    delay_in_ms: float,
    chunking: str,
    **limits: float,
) -> None:
    """Score recordings raw, with a fixed pause and adaptive, without waiting in real time."""
    paces = {
        "raw": None,
        "fixed": smooth_stream(**options.from_flags(str(delay_in_ms), "word", **limits)),
        "adaptive": smooth_stream(**options.from_flags("auto", chunking, **limits)),
    }
    if plot and len(files) > MAX_PLOTTED:
        fail(f"--plot draws {MAX_PLOTTED} recordings at most, not {len(files)}")
    scores = []
    panels = []
    try:
        if plot:
            with needs_extra("plot", "--plot"):
                from wordpace.recordings.plot import save_plot
        for file in files:
            recording = read_recording(file)
            shown = {pace: replayed(recording, transform) for pace, transform in paces.items()}
            scores.append({pace: score(recording, arrivals) for pace, arrivals in shown.items()})
            if plot:
                panels.append((inert(file.name), shown))
    except (ModuleNotFoundError, RecordingError) as error:
        fail(error)
    together = {pace: overall([each[pace] for each in scores]) for pace in paces}
    by_file = list(zip(files, scores, strict=True))
    if as_json:
        _print_json(by_file, together)
    else:
        _print_tables(by_file, together)
    if plot:
        try:
            save_plot(panels, plot)
        except (OSError, ValueError) as error:
            fail(f"cannot save {plot}: {error}")


def _print_tables(files: list[tuple[Path, _Scores]], together: _Scores) -> None:
    sections = [(str(file), scores) for file, scores in files]
    if len(files) > 1:
        sections.append((f"All {len(files)}: means, but the worst of the worst and first lags", together))
    for title, scores in sections:
        print(inert(title))
        print_scores(scores)
        print()
    print(WOBBLE_KEY, "Frozen: the share of time spent in long pauses.")


def _print_json(files: list[tuple[Path, _Scores]], together: _Scores) -> None:
    def plain(scores: _Scores) -> dict[str, object]:
        return {
            pace: {name: round(value, 6) + 0.0 for name, value in score._asdict().items()}  # never -0.0
            for pace, score in scores.items()
        }

    rows = [{"file": str(file), **plain(scores)} for file, scores in files]
    print(json.dumps({"files": rows, "overall": plain(together)}, indent=2))
