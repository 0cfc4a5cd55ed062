"""What `.text()` makes of a stream's pieces. Nothing here reads or waits."""

from math import inf

from wordpace.options import checked_seconds, checked_switch


class TextView:
    """Gathers pieces until the next update may go out."""

    def __init__(self, *, so_far: bool, close_markdown: bool = False, min_interval_ms: float = 0) -> None:
        if checked_switch("close_markdown", close_markdown) and not so_far:
            raise ValueError("close_markdown works on snapshots, so it needs so_far=True")
        self._so_far = so_far
        self._interval = checked_seconds("min_interval_ms", min_interval_ms)
        self._not_before = -inf
        self._gathered = self._text = self._shown = ""
        self._is_over = False
        self._closer = None
        if close_markdown:
            from wordpace.chunking.markdown.closing import Closer  # keeps `regex` out of `import wordpace`

            self._closer = Closer()

    def add(self, piece: str) -> None:
        self._gathered += piece

    def end(self) -> None:
        self._is_over = True

    def due_at(self) -> float:
        """When there will be an update to take, unless more is added."""
        owes_exact_text = self._is_over and self._shown != self._text
        return self._not_before if self._gathered or owes_exact_text else inf

    def take(self) -> str:
        """The update. It is empty if all that is new is hidden."""
        piece, self._gathered = self._gathered, ""
        if not self._so_far:
            return piece
        if self._closer:
            snapshot, self._text = self._closer.feed(piece), self._closer.text
        else:
            snapshot = self._text = self._text + piece
        earlier, self._shown = self._shown, self._text if self._is_over else snapshot
        return "" if self._shown == earlier else self._shown

    def rest(self, now: float) -> None:
        """The consumer has dealt with an update. A server that it called has seen the call by now."""
        if self._interval:
            self._not_before = now + self._interval
