"""Printing text that we did not write."""

import re
import sys
from typing import NoReturn

import click

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")


def inert(text: str) -> str:
    """Return the text with control characters spelled out, and only what the terminal can encode."""
    text = _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text.replace("\r\n", "\n"))
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def fail(message: object, status: int = 1) -> NoReturn:
    print(f"wordpace: {inert(str(message))}", file=sys.stderr)
    raise SystemExit(status)


class OneLineErrors(click.Command):
    """A command that reports a wrong flag in one line, since a server's errors are read in a log."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            fail(error.format_message(), status=2)
