"""Printing text that we did not write."""

import re
import sys
from typing import NoReturn

import typer

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")


def inert(text: str) -> str:
    """The text with control characters spelled out, and only what the terminal can encode."""
    text = _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text.replace("\r\n", "\n"))
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def fail(message: object) -> NoReturn:
    print(f"wordpace: {inert(str(message))}", file=sys.stderr)
    raise typer.Exit(1)
