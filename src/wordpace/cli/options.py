"""The smoothing options as flags and environment variables."""

from typing import Annotated, Any

import typer

from wordpace import smooth_stream
from wordpace.cli.terminal import fail

MAX_MS = 3_600_000  # an hour; the virtual clock would take ages to pass an absurd pause


def flag(name: str, help: str, **more: Any) -> Any:
    return typer.Option(envvar=f"WORDPACE_{name}", help=help, **more)


Delay = Annotated[str, flag("DELAY_IN_MS", "auto follows the model; else none, or a pause after each piece.")]
Chunking = Annotated[
    str, flag("CHUNKING", "Where pieces end: auto, word, line, character, sentence or markdown.")
]
MaxLag = Annotated[float, flag("MAX_LAG_MS", "Adaptive pace: the longest that anything is held.")]
MaxFps = Annotated[float, flag("MAX_FPS", "Adaptive pace: the most text updates a second.")]


def from_flags(delay_in_ms: str, chunking: str, max_lag_ms: float, max_fps: float) -> dict[str, Any]:
    """The arguments for `smooth_stream()`, checked."""
    options: dict[str, Any] = {"chunking": chunking, "max_lag_ms": max_lag_ms, "max_fps": max_fps}
    options["delay_in_ms"] = _delay(delay_in_ms)
    try:
        smooth_stream(**options)
    except (TypeError, ValueError, ModuleNotFoundError) as error:
        fail(error)
    for name in ("delay_in_ms", "max_lag_ms"):
        if isinstance(options[name], float) and options[name] > MAX_MS:
            fail(f"{name} must be {MAX_MS:,} at most, which is an hour")
    return options


def _delay(text: str) -> float | str | None:
    try:
        return float(text)
    except ValueError:
        return None if text.lower() == "none" else text
