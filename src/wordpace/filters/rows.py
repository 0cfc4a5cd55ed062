"""A table's row as it is read aloud: its cells, with commas between them."""

from wordpace.filters.draft import Draft


class Row:
    def __init__(self, start: int, *, is_rule: bool) -> None:
        self._start = self._next = start
        self._is_rule = is_rule
        self._pipe: int | None = None  # the first in the gap
        self.gap_at = start
        """Where the spaces and pipes after the last cell begin. They wait for what follows."""

    def read(self, draft: Draft) -> None:
        if self._is_rule:
            draft.replace(self._next, draft.end)
        for position, character in enumerate(draft.between(self._next, draft.end), self._next):
            if character == "|" and draft.between(position - 1, position) != "\\":
                self._pipe = position if self._pipe is None else self._pipe
            elif character not in " \t":
                if self._pipe is not None:
                    is_edge = self.gap_at == self._start or character in "\r\n"
                    draft.replace(self.gap_at, self._pipe)
                    draft.replace(self._pipe, position, "" if is_edge else ", ")
                self.gap_at, self._pipe = position + 1, None
        self._next = draft.end
