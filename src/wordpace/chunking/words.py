"""A word, which a slow pace shows in steps."""

from wordpace.chunking.markers import MARKER

_LONGEST = 255  # anything longer is base64 or the like, which is not read


class Word(str):
    """A piece that may be cut between any two graphemes."""

    __slots__ = ()

    def cuts(self) -> list[int]:
        """Where a step may end. A word with a marker in it stays whole."""
        from wordpace.chunking.segmented import GRAPHEME  # here, to keep `regex` out of `import wordpace`

        if len(self) > _LONGEST or MARKER.search(self):
            return []
        # White space shows nothing, so it is no step by itself.
        first, last = len(self) - len(self.lstrip()), len(self.rstrip())
        return [each.end() for each in GRAPHEME.finditer(self) if first < each.end() < last]

    def first_step(self, size: float) -> int:
        """The end of the step that is nearest to this size."""
        return min([*self.cuts(), len(self)], key=lambda end: abs(end - size))
