"""What a filter is."""

from abc import abstractmethod
from typing import Protocol, runtime_checkable

Segment = tuple[bool, str]
"""Whether a text is reasoning, and the text."""


@runtime_checkable
class Filter(Protocol):
    """Changes text as it streams. Subclass it, or just give a class these two methods.

    Each answer gets a deep copy, so a filter may keep state. Its result must not depend on where the text
    was cut into deltas.
    """

    @abstractmethod
    def feed(self, text: str) -> str:
        """Take more text, and return what can be passed on now."""

    def end(self) -> str:
        """Give up what is still held, as at a tool call. More of the same answer may follow."""
        return ""


class BuiltIn(Filter):
    """One of wordpace's own. It tells what it holds, so it need not be ended just in case."""

    _held = ""

    def _release(self) -> str:
        """What may go out after all, now that it has been held for too long."""
        return ""
