"""Comparing a text with the one before it."""

from bisect import bisect_left

_IN_A_ROW = 3
_FEWEST_DISTINCT = 4  # characters; tokens such as "*", "**" and "**So" extend each other by chance
_FIRST_DELTAS = 64


def common_length(earlier: str, text: str) -> int:
    if text.startswith(earlier):
        return len(earlier)
    return bisect_left(range(1, len(earlier)), True, key=lambda size: not text.startswith(earlier[:size]))


class Growth:
    """Notices when the first deltas of a stream are in truth snapshots."""

    def __init__(self) -> None:
        self.left = _FIRST_DELTAS
        """How many more deltas are worth a look."""
        self._latest, self._in_a_row = "", 0

    def shows_snapshots(self, text: str) -> bool:
        """True once at most."""
        if not self.left or not text or text == self._latest:
            self.left = max(self.left - 1, 0)
            return False
        self._in_a_row = self._in_a_row + 1 if text.startswith(self._latest) else 1
        is_certain = self._in_a_row >= _IN_A_ROW and len(set(self._latest)) >= _FEWEST_DISTINCT
        self.left = 0 if is_certain else self.left - 1
        self._latest = text if self.left else ""
        return is_certain
