"""`Segmenter`: ICU's graphemes, words and sentences."""

import re
from collections.abc import Callable
from functools import partial
from itertools import accumulate, pairwise

from icu4py.breakers import BaseBreaker, CharacterBreaker, SentenceBreaker, WordBreaker
from icu4py.locale import Locale
from langcodes import tag_is_valid

from wordpace.chunking.base import SURROGATE, Chunker
from wordpace.chunking.segmented import SegmentChunker

_THAI_LAO_KHMER_BURMESE = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")


class _IcuChunker(SegmentChunker):
    _breaker: type[BaseBreaker]

    def __init__(self, locale: Locale) -> None:
        super().__init__()
        self._locale = locale

    def _segments(self, text: str) -> list[str]:
        if not SURROGATE.search(text):
            return list(self._breaker(text, self._locale))
        lengths = map(len, self._segments(SURROGATE.sub("\ufffd", text)))
        return [text[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]


class _Graphemes(_IcuChunker):
    _breaker = CharacterBreaker


class _Words(_IcuChunker):
    _breaker = WordBreaker

    def _unsettled(self, segments: list[str]) -> int:
        # A dictionary cuts half a word into several, and may revise the words before it too.
        return 6 if _THAI_LAO_KHMER_BURMESE.search(self.held) else 3


class _Sentences(_IcuChunker):
    _breaker = SentenceBreaker
    cuttable = False

    def _unsettled(self, segments: list[str]) -> int:
        # "Fig. 2" looks like a new sentence until a lower-case word follows it.
        return 1 if any(map(str.isalpha, segments[-1])) else 2


def chunker_factory(locale: str, granularity: str) -> Callable[[], Chunker]:
    chunkers: dict[str, Callable[[Locale], Chunker]] = {
        "grapheme": _Graphemes,
        "word": _Words,
        "sentence": _Sentences,
    }
    if granularity not in list(chunkers):
        raise ValueError(
            "chunking: a Segmenter's granularity must be 'grapheme', 'word' or 'sentence', "
            f"not {granularity!r}"
        )
    # ICU itself takes any name, and silently falls back to its root locale.
    if not isinstance(locale, str) or not tag_is_valid(locale):
        raise ValueError(
            "chunking: a Segmenter's locale must be a BCP 47 language tag such as 'ja' or 'en-GB', "
            f"not {locale!r}"
        )
    return partial(chunkers[granularity], Locale(locale))
