"""The "markdown" chunking: the pieces of "auto", joined wherever one would end inside markup."""

from collections import deque

import regex

from wordpace.chunking.base import Chunker, Tail
from wordpace.chunking.segments import AutoChunker, grapheme_end
from wordpace.markdown.blocks import MAX_OPEN, BlockScanner
from wordpace.markdown.spans import Spans

_LONG_SPAN = 48  # characters; few spans are longer, so an opener this far back is in doubt
_PLAIN_WORD = regex.compile(r" *+[\p{L}\p{M}][\p{L}\p{M}'’.,;:!?…-]*+\s*+")


class MarkdownChunker(Chunker):
    """Positions count from the start of the run. The unfinished text begins at `_spans.start`."""

    is_cuttable = holds_many_pieces = True
    reach = 128

    def __init__(self) -> None:
        self._words = AutoChunker()
        self._reset()

    def cut(self, text: str, new: int) -> list[int]:
        word = self._word_start - self._spans.start
        self._note(self._words.cut(text[word:], new - word))
        self._scanner.feed(text[new:])
        self._scanner.forget(self._spans.start + len(text) - MAX_OPEN)
        return self._release() if self._word_ends else []

    def cut_all(self, text: str) -> list[int]:
        self._note(self._words.cut_all(text[self._word_start - self._spans.start :]))
        self._scanner.end()
        cuts = sorted({*self._release(), *super().cut_all(text)})
        self._reset()
        return cuts

    def cut_overdue(self, text: str, overdue: int) -> list[int]:
        start, word_start = self._spans.start, self._word_start
        stop = min(self._spans.next_outside(start + overdue), start + len(text))
        doubted = start + len(text) - _LONG_SPAN if self.tail(text) is Tail.DOUBTFUL else 0
        self._scanner.let_go(max(stop, doubted))
        self._note(self._words.cut_overdue(text[word_start - start :], stop - word_start))
        cuts = self._release()
        if self._spans.start < stop:
            cuts.append(grapheme_end(text, stop - start))
            self._spans.advance(start + cuts[-1] - self._spans.start)
        return cuts

    def tail(self, text: str) -> Tail:
        end, open_at = self._spans.start + len(text), self._scanner.open_at()
        if open_at >= end and not self._spans.cover(end):
            return self._words.tail(text)
        return Tail.DOUBTFUL if open_at < end - _LONG_SPAN and self._scanner.is_doubtful() else Tail.FRAGILE

    def steps(self, word: str) -> list[int]:
        return self._words.steps(word) if _PLAIN_WORD.fullmatch(word) else []

    def _reset(self) -> None:
        self._spans = Spans()
        self._scanner = BlockScanner(self._spans)
        self._word_ends: deque[int] = deque()  # that are not yet known to be outside markup
        self._word_start = 0  # of the unfinished word

    def _note(self, word_cuts: list[int]) -> None:
        self._word_ends += [self._word_start + cut for cut in word_cuts]
        self._word_start += max(word_cuts, default=0)

    def _release(self) -> list[int]:
        """The ends of words that have turned out to be outside markup."""
        spans, open_at, cuts = self._spans, self._scanner.open_at(), []
        while self._word_ends and self._word_ends[0] <= open_at:
            if (end := self._word_ends.popleft()) > spans.start and not spans.cover(end):
                cuts.append(end - spans.start)
        spans.advance(max(cuts, default=0))
        return cuts
