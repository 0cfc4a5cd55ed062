"""The "markdown" chunking: the pieces of "auto", joined wherever one would end inside markup."""

from collections import deque

from wordpace.chunking.base import MAX_PIECE, Chunker, in_slices
from wordpace.chunking.graphemes import AutoChunker
from wordpace.chunking.markers import LoneMarker
from wordpace.chunking.segmented import grapheme_end
from wordpace.markdown.blocks import MAX_OPEN, BlockScanner
from wordpace.markdown.spans import Spans

_SLICE = 128
_LONG_SPAN = 48  # characters; few spans are longer, so an opener this far back is in doubt


class MarkdownChunker(Chunker):
    """Positions count from the start of the run."""

    expires = cuttable = holds_many_pieces = True

    def __init__(self) -> None:
        super().__init__()
        self._words = AutoChunker()
        self._reset()

    def begin_word(self) -> list[str]:
        self._note(self._words.begin_word())
        return self._release()

    def may_hurry(self) -> bool:
        received = self._spans.start + len(self.held)
        is_closed = self._scanner.open_at() >= received and not self._spans.cover(received)
        return is_closed and self._words.may_hurry()

    def holds_plain_word(self) -> bool:
        return self._words.holds_plain_word() and self.may_hurry()

    def holds_doubtful_markup(self) -> bool:
        received = self._spans.start + len(self.held)
        return self._scanner.open_at() < received - _LONG_SPAN and self._scanner.is_doubtful()

    def feed(self, text: str) -> list[str]:
        return in_slices(text, _SLICE, self._feed)

    def _feed(self, text: str) -> list[str]:
        self.held += text
        self._note(self._words.feed(text))
        self._scanner.feed(text)
        self._scanner.forget(self._spans.start + len(self.held) - MAX_OPEN)
        pieces = self._release() if self._word_ends else []
        return pieces if len(self.held) < MAX_PIECE else pieces + self.flush()

    def expire(self, overdue: int) -> list[str]:
        start = self._spans.start
        stop = min(self._spans.next_outside(start + overdue), start + len(self.held))
        doubted = start + len(self.held) - _LONG_SPAN if self.holds_doubtful_markup() else 0
        self._scanner.let_go(max(stop, doubted))
        self._note(self._words.expire(stop - self._noted))
        pieces = self._release()
        if self._spans.start < stop:
            pieces.append(self._take(grapheme_end(self.held, stop - self._spans.start)))
        return pieces

    def flush(self) -> list[str]:
        self._note(self._words.flush())
        self._scanner.end()
        pieces = self._release() + super().flush()
        self._reset()
        return pieces

    def _reset(self) -> None:
        self._spans = Spans()
        self._scanner = BlockScanner(self._spans)
        self._word_ends: deque[tuple[int, str]] = deque()  # each with its word
        self._noted = 0

    def _note(self, words: list[str]) -> None:
        for word in words:
            self._noted += len(word)
            self._word_ends.append((self._noted, word))

    def _release(self) -> list[str]:
        ends, spans, open_at, pieces = self._word_ends, self._spans, self._scanner.open_at(), []
        while ends and ends[0][0] <= open_at:
            end, word = ends.popleft()
            if end > spans.start and not spans.cover(end):
                size = end - spans.start
                keeps_its_type = type(word) is LoneMarker or spans.count_outside(spans.start, end) == size
                piece = self._take(size)
                pieces.append(word if keeps_its_type and word == piece else piece)
        return pieces

    def _take(self, size: int) -> str:
        piece, self.held = self.held[:size], self.held[size:]
        self._spans.advance(size)
        return piece
