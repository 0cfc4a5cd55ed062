"""`wordpace replay`"""

from pathlib import Path
from typing import Annotated

import typer

from wordpace import smooth_stream
from wordpace.cli import options
from wordpace.cli.compare import compare
from wordpace.cli.terminal import fail
from wordpace.recordings.format import RecordingError, read_recording


def replay(
    file: Annotated[Path, typer.Argument(help="A recording, as `wordpace record` saves it.")],
    delay_in_ms: options.Delay = "auto",
    chunking: options.Chunking = "auto",
    max_lag_ms: options.MaxLag = 1000,
    max_fps: options.MaxFps = 60,
) -> None:
    """Watch a recording raw, with a fixed 10 ms pause, and smoothed as the flags say."""
    transform = smooth_stream(**options.from_flags(delay_in_ms, chunking, max_lag_ms, max_fps))
    try:
        recording = read_recording(file)
    except RecordingError as error:
        fail(error)
    caption = f"{file.name}: {len(recording)} deltas over {recording[-1].t - recording[0].t:.1f} s."
    compare(recording, caption, "adaptive" if delay_in_ms == "auto" else "your options", transform)
