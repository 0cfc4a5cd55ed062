"""Reading and writing recordings, as docs/recordings.md describes them."""

import json
from collections.abc import Mapping
from io import StringIO
from pathlib import Path
from typing import Any, Literal, NamedTuple

VERSION = 1
MAX_BYTES = 64 * 1024 * 1024
MAX_SECONDS = 1e10  # leaves room for Unix times


class Arrival(NamedTuple):
    """Some text, and the time in seconds at which it arrived or was shown."""

    t: float
    text: str
    kind: Literal["text", "reasoning"] = "text"


class RecordingError(Exception):
    """A recording cannot be read. The message names the file, the line and the cause."""


def header_line(about: Mapping[str, object]) -> str:
    return json.dumps({"version": VERSION, **about}) + "\n"


def arrival_line(arrival: Arrival) -> str:
    row: dict[str, object] = {"t": round(arrival.t, 4), "text": arrival.text}
    if arrival.kind != "text":
        row["kind"] = arrival.kind
    return json.dumps(row) + "\n"


def read_recording(path: Path) -> list[Arrival]:
    """Return the arrivals in a recording that have text. There is at least one."""
    text = StringIO(_read_text(path), newline=None)
    lines = [(number, line.rstrip()) for number, line in enumerate(text, 1) if line.strip()]
    arrivals: list[Arrival] = []
    for index, (number, line) in enumerate(lines):
        try:
            row = _parse_object(line)
            if index == 0:
                _check_header(row)
            else:
                earliest = arrivals[-1].t if arrivals else 0
                arrivals.append(_parse_arrival(row, earliest))
        except ValueError as error:
            raise RecordingError(f"{path}:{number}: {error}") from error
    if not any(arrival.text for arrival in arrivals):
        raise RecordingError(f"{path}: the recording has no text")
    return [arrival for arrival in arrivals if arrival.text]


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise RecordingError(f"{path}: a recording may be {MAX_BYTES >> 20} MiB at most")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise RecordingError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        raise RecordingError(f"{path}:{number}: this is not UTF-8; save the file as UTF-8") from error


def _parse_object(line: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"expected one JSON object a line ({error.msg}: column {error.colno})") from error
    except RecursionError as error:
        raise ValueError("this JSON is nested too deeply") from error
    if not isinstance(row, dict):
        raise ValueError(f"expected a JSON object, not {line.strip():.40}")
    return row


def _check_header(row: dict[str, Any]) -> None:
    if "t" in row:
        raise ValueError(f'the header is missing; add a first line of {{"version": {VERSION}}}')
    version = row.get("version", 1)
    if version != VERSION:
        raise ValueError(f"this wordpace reads recordings of version {VERSION}, not {version!r:.40}")


def _parse_arrival(row: dict[str, Any], earliest: float) -> Arrival:
    t: Any = row.get("t")
    text = row.get("text")
    kind = row.get("kind") or "text"
    is_a_number = isinstance(t, int | float) and not isinstance(t, bool)
    if not is_a_number or not 0 <= t <= MAX_SECONDS:
        raise ValueError(f'"t" must be a number of seconds from 0 to {MAX_SECONDS:g}, not {t!r:.40}')
    if t < earliest:
        raise ValueError(f'"t" goes back in time, from {earliest} to {t}')
    if not isinstance(text, str):
        raise ValueError(f'"text" must be a string, not {text!r:.40}')
    if kind not in ("text", "reasoning"):
        raise ValueError(f'"kind" must be "text" or "reasoning", not {kind!r:.40}')
    return Arrival(t, text, "reasoning" if kind == "reasoning" else "text")
