"""`wordpace replay`"""

from pathlib import Path
from typing import Any

import click

from wordpace import smooth_stream
from wordpace.cli import options
from wordpace.cli.compare import compare
from wordpace.cli.terminal import fail
from wordpace.recordings.format import RecordingError, read_recording


@click.command()
@click.argument("file", type=Path)
@options.delay
@options.chunking
@options.max_lag
@options.max_fps
def replay(file: Path, **flags: Any) -> None:
    """Watch a recording raw, with a fixed 10 ms pause, and smoothed as the flags say."""
    transform = smooth_stream(**options.from_flags(**flags))
    try:
        recording = read_recording(file)
    except RecordingError as error:
        fail(error)
    caption = f"{file.name}: {len(recording)} deltas over {recording[-1].t - recording[0].t:.1f} s."
    compare(recording, caption, "adaptive" if flags["delay_in_ms"] == "auto" else "your options", transform)
