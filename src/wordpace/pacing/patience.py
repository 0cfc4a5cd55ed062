"""How long a lane waits for the end of an unfinished piece."""

from typing import NamedTuple

LONGEST_FREEZE = 0.54
"""The seconds for which the display stands still for markup that may well be plain text."""


class Patience(NamedTuple):
    """In seconds from the arrival of the text."""

    first: float
    """While nothing has been shown yet."""
    word: float
    """For a plain word, once the display has nothing else to show."""
    other: float
    """For anything else, such as an emoji or open markup."""
    behind_backlog: float
    """While finished pieces are still waiting their turn."""
