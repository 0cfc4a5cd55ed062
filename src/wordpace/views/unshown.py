"""The outputs that a view has taken from the stream, and has not yet shown in full.

They are kept for `stream.unshown()`, which hands them back if the stream is stopped. A view shows its text
in order, so a count of the characters that are left tells which outputs those are.
"""

from collections import deque
from dataclasses import dataclass
from typing import Any

from wordpace.dialects.fields import get, put
from wordpace.dialects.outputs import Output, Passing

_MOST_WITHOUT_TEXT = 64


@dataclass(slots=True)
class _Taken:
    output: Output
    size: int
    """How many characters of the view's text are still to be shown for it."""


class Unshown:
    def __init__(self) -> None:
        self._taken: deque[_Taken] = deque()
        self.size = 0
        """How many characters are still to be shown."""
        self._withdrawn = ""  # shown once, and then cut from a message that was full

    def add(self, output: Output, size: int) -> None:
        """Take note that a view has taken this output, and has so much more text to show."""
        if size or self.size or isinstance(output, Passing):
            self._taken.append(_Taken(output, size))
            self.size += size
        if not self.size and len(self._taken) > _MOST_WITHOUT_TEXT:
            self._taken.popleft()

    def note_shown(self, left: int, carried_over: str) -> None:
        """Forget all the text but the last `left` characters. The items that follow that text stay."""
        self._withdrawn = carried_over[: max(left - self.size, 0)]
        taken = self._taken
        while self.size > left and self.size - taken[0].size >= left:
            self.size -= taken.popleft().size
        if self.size > left:
            taken[0].size -= self.size - left
            self.size = left

    def clear(self) -> None:
        self._taken.clear()
        self.size = 0

    def items(self) -> list[Any]:
        """Return the items. The first that has text may have been shown in part, and then has the rest."""
        items = [each.output.to_item() for each in self._taken]
        for number, each in enumerate(self._taken):
            if each.size:
                place, text = each.output.found_texts()[-1]
                if get(items[number], *place.path) == text:
                    items[number] = put(items[number], place.path, self._withdrawn + text[-each.size :])
                break
        return items
