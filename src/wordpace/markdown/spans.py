"""The stretches of held text in which no piece may end.

A position is a place between two characters, counted from the start of all the text.
"""

from math import inf

NOWHERE = inf
"""The position of something that is not in the text. It is after all others, so `min` passes over it."""


class Spans:
    def __init__(self, start: int = 0) -> None:
        self.start = start
        """The position of the first held character."""
        self._inside = bytearray()  # 1 or 0 for each position from there on, and 0 beyond its end

    def add(self, start: int, end: int) -> None:
        """Let a piece end at `start` or at `end`, but not between them."""
        first = max(start + 1 - self.start, 0)
        stop = end - self.start
        if first < stop:
            self._inside += bytes(max(stop - len(self._inside), 0))
            self._inside[first:stop] = b"\1" * (stop - first)

    def cover(self, position: int) -> bool:
        """Return whether the position is inside a span."""
        index = position - self.start
        return 0 <= index < len(self._inside) and bool(self._inside[index])

    def next_outside(self, position: int) -> int:
        """Return the position, or the end of the span that it is in."""
        if not self.cover(position):
            return position
        index = self._inside.find(0, position - self.start)
        if index < 0:
            index = len(self._inside)
        return self.start + index

    def previous_outside(self, position: int) -> int:
        """Return the position, or the start of the span that it is in, as far back as text is held."""
        if not self.cover(position):
            return position
        index = self._inside.rfind(0, 0, position - self.start)
        return self.start + max(index, 0)

    def count_outside(self, start: int, end: int) -> int:
        """Return how many positions from `start` up to `end` are in no span."""
        inside = self._inside.count(1, max(start - self.start, 0), end - self.start)
        return end - start - inside

    def advance(self, size: int) -> None:
        """Forget the first `size` positions, whose text is no longer held."""
        self.start += size
        del self._inside[:size]
