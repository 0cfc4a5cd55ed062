"""A huge delta is fed to its lane a slice at a time, so that cutting it holds up nothing else."""

import re
from collections.abc import Iterable, Iterator

from wordpace.chunking.markers import outside_markers
from wordpace.dialects.parts import Delta, Part

SLICE = 64 * 1024
"""A slice has between one and two times as many characters."""

_WORD_START = re.compile(r"\s\S")
_LONGEST_GRAPHEME = 256


def is_huge(part: Part) -> bool:
    return isinstance(part, Delta) and len(part.text) > 2 * SLICE


def sliced(parts: Iterable[Part]) -> Iterator[Part]:
    for part in parts:
        if not isinstance(part, Delta) or not part.text:
            yield part
            continue
        start, text = 0, part.text
        while start < len(text):
            end = _slice_end(text, start)
            first, last = {} if start else part.first, part.last if end == len(text) else {}
            yield Delta(text[start:end], part.template, first, last)
            start = end


def _slice_end(text: str, start: int) -> int:
    """Before a word if there is one, so that the pieces are those of the whole text."""
    from wordpace.chunking.segmented import grapheme_end  # here, to keep `regex` out of `import wordpace`

    if len(text) - start <= 2 * SLICE:
        return len(text)
    word = _WORD_START.search(text, start + SLICE, start + 2 * SLICE)
    near = outside_markers(text, word.start() + 1 if word else start + SLICE + 1) - 1
    return near + grapheme_end(text[near : near + _LONGEST_GRAPHEME], 1)
