"""What a filter is."""

from abc import abstractmethod
from typing import Protocol, runtime_checkable

from wordpace.endings import Ending
from wordpace.filters.hidden import Hidden

Segment = tuple[bool, str]
"""Whether a text is reasoning, and the text."""


@runtime_checkable
class Filter(Protocol):
    """Changes text as it streams. Subclass it, or just give a class these two methods.

    A filter may keep state, because it is cloned for each answer with `copy.deepcopy`. Its result must not
    depend on where the text was cut into deltas.
    """

    @abstractmethod
    def feed(self, text: str) -> str:
        """Take more text, and return what can be passed on now."""

    def end(self) -> str:
        """Return the text that is still held, as at a tool call. More of the same answer may follow."""
        return ""


class BuiltIn(Filter):
    """One of wordpace's own filters. It tells the stream what it holds and what it hides."""

    _held = ""
    """The text that it has been fed, and has neither passed on nor dropped."""

    _covers_reasoning = False
    """Whether the reasoning is filtered too, by a second instance."""

    _hidden: Hidden | None = None
    """Where it reports what it hides. A filter that is used outside a stream has none."""

    def _release(self) -> str:
        """Return the held text that may go out after all, now that it has waited for the lag bound."""
        return ""

    def _is_in_doubt(self) -> bool:
        """Return whether the answer's ending decides if the held text is shown or dropped."""
        return False

    def _break_off(self, ending: Ending) -> None:
        """Drop the held text that must not show if the answer ends in this way. A call of `end` follows."""
