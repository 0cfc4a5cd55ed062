"""The smoothing options as flags."""

from typing import Annotated, Any

import typer

from wordpace import SmoothTransform, smooth_stream
from wordpace.cli.terminal import fail

Delay = Annotated[
    str,
    typer.Option(metavar="auto|none|MS", help="Follow the model, never pause, or pause after each piece."),
]
Chunking = Annotated[str, typer.Option(metavar="auto|word|line|character", help="Where pieces end.")]
MaxLag = Annotated[float, typer.Option(help="Adaptive pace: the longest that anything is held.")]
MaxFps = Annotated[float, typer.Option(help="Adaptive pace: the most text updates a second.")]


def transform_from_flags(
    delay_in_ms: str, chunking: Any, max_lag_ms: float, max_fps: float
) -> SmoothTransform:
    try:
        return smooth_stream(
            delay_in_ms=_delay(delay_in_ms), chunking=chunking, max_lag_ms=max_lag_ms, max_fps=max_fps
        )
    except (TypeError, ValueError) as error:
        fail(error)


def _delay(flag: str) -> Any:
    try:
        return float(flag)
    except ValueError:
        return None if flag.lower() == "none" else flag
