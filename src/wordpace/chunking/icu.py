"""`Segmenter`: ICU's graphemes, words and sentences."""

import re
from collections.abc import Callable
from functools import partial

from icu4py.breakers import BaseBreaker, CharacterBreaker, SentenceBreaker, WordBreaker
from icu4py.locale import Locale
from langcodes import tag_is_valid

from wordpace.chunking.base import Chunker, ends_of, last_cut, without_surrogates
from wordpace.chunking.segments import SegmentChunker

_THAI_LAO_KHMER_BURMESE = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")

_UNSETTLED_WORDS = 3  # "can" and "'" become one segment once "t" has come
# A dictionary cuts half a word into several, and may revise the words before it too.
_UNSETTLED_DICTIONARY_WORDS = 6


class _IcuChunker(SegmentChunker):
    _breaker: type[BaseBreaker]

    def __init__(self, locale: Locale) -> None:
        self._locale = locale

    def _ends(self, text: str) -> list[int]:
        return ends_of(self._breaker(without_surrogates(text), self._locale))


class _Graphemes(_IcuChunker):
    _breaker = CharacterBreaker


class _Words(_IcuChunker):
    _breaker = WordBreaker

    def _unsettled(self, text: str, ends: list[int]) -> int:
        if _THAI_LAO_KHMER_BURMESE.search(text):
            return _UNSETTLED_DICTIONARY_WORDS
        return _UNSETTLED_WORDS


class _Sentences(_IcuChunker):
    _breaker = SentenceBreaker
    is_cuttable = False

    def _unsettled(self, text: str, ends: list[int]) -> int:
        # "Fig. 2" looks like a new sentence until a lower-case word follows it.
        last_segment = text[last_cut(ends[:-1]) :]
        return 1 if any(map(str.isalpha, last_segment)) else 2


def chunker_factory(locale: str, granularity: str) -> Callable[[], Chunker]:
    """Check a `Segmenter`'s fields, and return what makes each stream's chunker."""
    chunkers: dict[str, Callable[[Locale], Chunker]] = {
        "grapheme": _Graphemes,
        "word": _Words,
        "sentence": _Sentences,
    }
    if granularity not in list(chunkers):  # a list, since the value may not be hashable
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
