"""JSON may send the two UTF-16 halves of one character in two deltas."""


class Halves:
    """Keeps a first half until the text with its second half comes."""

    def __init__(self) -> None:
        self._half = ""

    def joined(self, text: str) -> str:
        """Return the text after any half that was kept, and without a first half at its end."""
        if self._half:
            pair = (self.take() + text[:1]).encode("utf-16-le", "surrogatepass")
            text = pair.decode("utf-16-le", "surrogatepass") + text[1:]
        if text.isascii() or not "\ud800" <= text[-1] <= "\udbff":
            return text
        self._half = text[-1]
        return text[:-1]

    def is_waiting(self) -> bool:
        return bool(self._half)

    def take(self) -> str:
        """Give up the half that is kept, if there is one."""
        half = self._half
        self._half = ""
        return half
