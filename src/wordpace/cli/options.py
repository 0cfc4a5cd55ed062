"""The smoothing options as flags and environment variables."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from wordpace import smooth_stream
from wordpace.cli.terminal import fail

MAX_MS = 3_600_000  # an hour; the virtual clock would take ages to pass an absurd pause

_Command = TypeVar("_Command", bound=Callable[..., None])


def flag(name: str, default: object, help: str, **more: Any) -> Callable[[_Command], _Command]:
    """Declare an option with its environment variable, as `--max-fps` has `WORDPACE_MAX_FPS`."""
    names = f"--{name}/--no-{name}" if default is False else f"--{name}"
    variable = f"WORDPACE_{name.upper().replace('-', '_')}"
    if default is not None:
        more["default"] = default
    return click.option(names, envvar=variable, show_envvar=True, help=help, **more)


delay = flag("delay-in-ms", "auto", "auto follows the model; else none, or a pause after each piece.")
chunking = flag("chunking", "auto", "Where pieces end: auto, word, line, character, sentence or markdown.")
max_lag = flag("max-lag-ms", 1000, "Adaptive pace: the longest that anything is held.", type=float)
max_fps = flag("max-fps", 60, "Adaptive pace: the most text updates a second.", type=float)


def from_flags(delay_in_ms: str, chunking: str, max_lag_ms: float, max_fps: float) -> dict[str, Any]:
    """Return the arguments for `smooth_stream()`, or exit with a message if it does not accept them."""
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
