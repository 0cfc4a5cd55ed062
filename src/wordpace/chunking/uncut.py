"""For a delta that must not be cut, unless a later one shows that it may."""

from wordpace.chunking.base import Chunker


class UncutChunker(Chunker):
    """Holds its text as one piece. Its lag counts as it would for the `cutter`, which may take over."""

    expires = True

    def __init__(self, cutter: Chunker) -> None:
        super().__init__()
        self.cutter, self.cuttable = cutter, cutter.cuttable

    def feed(self, text: str) -> list[str]:
        self.held += text
        return []

    def may_hurry(self) -> bool:
        return self.cuttable

    def holds_plain_word(self) -> bool:
        return self.cuttable

    def expire(self, overdue: int) -> list[str]:
        return self.flush()
