"""The stretches of held text in which no piece may end."""


class Spans:
    def __init__(self, start: int = 0) -> None:
        self.start = start
        """The position of the first held character."""
        self._inside = bytearray()  # one flag for each position from there

    def add(self, start: int, end: int) -> None:
        """A piece may end at `start` or at `end`, but not between them."""
        first, stop = max(start + 1 - self.start, 0), end - self.start
        if first < stop:
            self._inside += bytes(max(stop - len(self._inside), 0))
            self._inside[first:stop] = b"\1" * (stop - first)

    def cover(self, position: int) -> bool:
        index = position - self.start
        return 0 <= index < len(self._inside) and bool(self._inside[index])

    def next_outside(self, position: int) -> int:
        return (
            self.start + (self._inside + b"\0").find(0, position - self.start)
            if self.cover(position)
            else position
        )

    def previous_outside(self, position: int) -> int:
        if not self.cover(position):
            return position
        return self.start + max(self._inside.rfind(0, 0, position - self.start), 0)

    def count_outside(self, start: int, end: int) -> int:
        return end - start - self._inside.count(1, max(start - self.start, 0), end - self.start)

    def advance(self, size: int) -> None:
        self.start += size
        del self._inside[:size]
