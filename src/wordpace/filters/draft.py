"""Text that is held while it is edited. Positions count from the start of all the text."""

_CONTEXT = 2  # characters that can still be read after they have been taken


class Draft:
    """Each character has a slot for what will be said in its place.

    A slot that has been emptied stays so. The order of the edits therefore changes nothing.
    """

    def __init__(self) -> None:
        self.start = self.end = 0
        self.text = " " * _CONTEXT
        self._slots: list[str] = []

    def add(self, text: str) -> None:
        self.text += text
        self._slots += text
        self.end += len(text)

    def index(self, position: int) -> int:
        """Where a position is in `text`."""
        return position - self.start + _CONTEXT

    def between(self, start: int, end: int) -> str:
        return self.text[max(self.index(start), 0) : max(self.index(end), 0)]

    def is_dropped(self, position: int) -> bool:
        return not self._slots[position - self.start]

    def replace(self, start: int, end: int, said: str = "") -> None:
        first, stop = max(start - self.start, 0), end - self.start
        if first < stop:
            self._slots[first:stop] = [self._slots[first] and said] + [""] * (stop - first - 1)

    def take(self, end: int) -> str:
        """What is said for the text up to there."""
        size = max(end - self.start, 0)
        said = "".join(self._slots[:size])
        del self._slots[:size]
        self.start, self.text = self.start + size, self.text[size:]
        return said
