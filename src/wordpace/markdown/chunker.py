"""The "markdown" chunking: the pieces of "auto", joined wherever one would end inside markup.

The text goes both to an `AutoChunker`, which says where words end, and to the scanner. The end of a word
waits while any markup before it is open. It then becomes a cut, unless it has turned out to be in a span.
"""

from collections import deque

import regex

from wordpace.chunking.base import Chunker, Tail, last_cut
from wordpace.chunking.segments import AutoChunker, grapheme_end
from wordpace.markdown.blocks import MAX_OPEN, SLICE, BlockScanner
from wordpace.markdown.spans import Spans

_LONG_SPAN = 48  # characters; few spans are longer, so an opener this far back is in doubt
_PLAIN_WORD = regex.compile(r" *+[\p{L}\p{M}][\p{L}\p{M}'’.,;:!?…-]*+\s*+")


class MarkdownChunker(Chunker):
    """Positions count from the start of the run. The unfinished text begins at `_spans.start`."""

    is_cuttable = True
    holds_many_pieces = True
    reach = SLICE

    def __init__(self) -> None:
        self._words = AutoChunker()
        self._begin_run()

    def cut(self, text: str, new: int) -> list[int]:
        word_offset = self._word_start - self._spans.start
        self._note_words(self._words.cut(text[word_offset:], new - word_offset))
        self._scanner.feed(text[new:])
        self._scanner.forget(self._spans.start + len(text) - MAX_OPEN)
        if not self._word_ends:
            return []
        return self._take_cuts()

    def cut_all(self, text: str) -> list[int]:
        self._note_words(self._words.cut_all(self._unfinished_word(text)))
        self._scanner.end()
        cuts = sorted({*self._take_cuts(), *super().cut_all(text)})
        self._begin_run()
        return cuts

    def cut_overdue(self, text: str, overdue: int) -> list[int]:
        start = self._spans.start
        end = start + len(text)
        overdue_end = min(self._spans.next_outside(start + overdue), end)
        if self.tail(text) is Tail.DOUBTFUL:  # every doubtful opener goes, so that the text flows again
            self._scanner.let_go(max(overdue_end, end - _LONG_SPAN))
        else:
            self._scanner.let_go(overdue_end)
        word = self._unfinished_word(text)
        self._note_words(self._words.cut_overdue(word, overdue_end - self._word_start))
        cuts = self._take_cuts()
        if self._spans.start < overdue_end:  # no word ends late enough
            cut = grapheme_end(text, overdue_end - start)
            cuts.append(cut)
            self._spans.advance(start + cut - self._spans.start)
        return cuts

    def tail(self, text: str) -> Tail:
        end = self._spans.start + len(text)
        open_at = self._scanner.open_at()
        if open_at >= end and not self._spans.cover(end):
            return self._words.tail(text)
        if open_at < end - _LONG_SPAN and self._scanner.is_doubtful():
            return Tail.DOUBTFUL
        return Tail.FRAGILE

    def steps(self, word: str) -> list[int]:
        return self._words.steps(word) if _PLAIN_WORD.fullmatch(word) else []

    def _begin_run(self) -> None:
        self._spans = Spans()
        self._scanner = BlockScanner(self._spans)
        self._word_ends: deque[int] = deque()  # that are not yet known to be outside markup
        self._word_start = 0  # of the unfinished word

    def _unfinished_word(self, text: str) -> str:
        return text[self._word_start - self._spans.start :]

    def _note_words(self, word_cuts: list[int]) -> None:
        """Queue the cuts of the `AutoChunker`, which count from the start of its unfinished word."""
        self._word_ends += [self._word_start + cut for cut in word_cuts]
        self._word_start += last_cut(word_cuts)

    def _take_cuts(self) -> list[int]:
        """Return the ends of words that have turned out to be outside markup, and move on past them."""
        spans = self._spans
        open_at = self._scanner.open_at()
        cuts = []
        while self._word_ends and self._word_ends[0] <= open_at:
            end = self._word_ends.popleft()
            if end > spans.start and not spans.cover(end):
                cuts.append(end - spans.start)
        spans.advance(last_cut(cuts))
        return cuts
