"""The text that `stripper.py` edits, and the two kinds of line that it edits as they grow."""

_CONTEXT = 2  # characters that can still be read after they have been taken


class Draft:
    """Text that is held while it is edited. Positions count from the start of all the text.

    Each character has a slot for what will be said in its place. A slot that has been emptied stays so.
    The order of the edits therefore changes nothing.
    """

    def __init__(self) -> None:
        self.start = 0
        self.end = 0
        self.text = " " * _CONTEXT
        """The held text as it was written, after the last few characters that have been taken."""
        self._slots: list[str] = []
        self._kept_backticks: set[int] = set()

    def add(self, text: str) -> None:
        self.text += text
        self._slots += text
        self.end += len(text)

    def index(self, position: int) -> int:
        """Return where a position is in `text`."""
        return position - self.start + _CONTEXT

    def between(self, start: int, end: int) -> str:
        return self.text[max(self.index(start), 0) : max(self.index(end), 0)]

    def is_dropped(self, position: int) -> bool:
        return not self._slots[position - self.start]

    def replace(self, start: int, end: int, said: str = "") -> None:
        """Say this in place of what is still held of the range. By default, drop the range."""
        first = max(start - self.start, 0)
        stop = end - self.start
        if first >= stop:
            return
        if self._slots[first]:
            self._slots[first] = said
        self._slots[first + 1 : stop] = [""] * (stop - first - 1)

    def keep_backticks(self, start: int, end: int) -> None:
        """Let the backticks in this range be said. All others are markup."""
        for position in range(max(start, self.start), end):
            if self._slots[position - self.start] == "`":
                self._kept_backticks.add(position)

    def take(self, end: int) -> str:
        """Remove the text up to `end`, and return what is said for it."""
        size = max(end - self.start, 0)
        said = "".join(self._slots[:size])
        if "`" in said:
            said = ""
            for position, slot in enumerate(self._slots[:size], self.start):
                said += slot if position in self._kept_backticks else slot.replace("`", "")
        if self._kept_backticks:
            self._kept_backticks = {position for position in self._kept_backticks if position >= end}
        del self._slots[:size]
        self.start += size
        self.text = self.text[size:]
        return said


class Row:
    """A table's row as it is read aloud: its cells, with commas between them."""

    def __init__(self, start: int, *, is_rule: bool) -> None:
        self._start = start
        self._next = start  # the first position that has not been read
        self._is_rule = is_rule
        self._pipe: int | None = None  # the first in the gap
        self.gap_at = start
        """Where the spaces and pipes after the last cell begin. They wait for what follows."""

    def read(self, draft: Draft) -> None:
        """Read the draft's new text, and edit each gap between cells once it has ended."""
        if self._is_rule:
            draft.replace(self._next, draft.end)
        for position, character in enumerate(draft.between(self._next, draft.end), self._next):
            if character == "|" and draft.between(position - 1, position) != "\\":
                if self._pipe is None:
                    self._pipe = position
            elif character not in " \t":
                if self._pipe is not None:
                    is_edge = self.gap_at == self._start or character in "\r\n"
                    draft.replace(self.gap_at, self._pipe)
                    draft.replace(self._pipe, position, "" if is_edge else ", ")
                self.gap_at = position + 1
                self._pipe = None
        self._next = draft.end


class Heading:
    """A heading's text, which may end in a closing row of `#`, as in `## Plan ##`."""

    def __init__(self, start: int) -> None:
        self._next = start
        self._spaces_at: int | None = start  # where the spaces just before `_next` begin
        self._has_hashes = False
        self.closer_at: int | None = start
        """Where the spaces and hashes that may close the heading begin. They wait for what follows."""

    def read(self, draft: Draft) -> None:
        """Read the draft's new text, and drop the closing row once the line has ended."""
        start = max(self._next, draft.start)
        for position, character in enumerate(draft.between(start, draft.end), start):
            if character in " \t":
                if self._spaces_at is None:
                    self._spaces_at = position
                if self.closer_at is None:
                    self.closer_at = position
                continue
            if character != "#":
                if character in "\r\n" and self._has_hashes and self.closer_at is not None:
                    draft.replace(self.closer_at, position)
                self.closer_at = None
            elif self._spaces_at is not None:  # only the last row closes
                self.closer_at = self._spaces_at
            self._has_hashes = character == "#" and self.closer_at is not None
            self._spaces_at = None
        self._next = draft.end
