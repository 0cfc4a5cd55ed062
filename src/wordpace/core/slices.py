"""A huge delta goes to its lane a slice at a time, so that cutting it holds up nothing else."""

import re
from collections.abc import Iterable, Iterator

from wordpace.chunking.base import outside_markers
from wordpace.dialects.parts import Delta, Part

SLICE = 64 * 1024
"""A slice has between one and two times as many characters."""

_WORD_START = re.compile(r"\s\S")
_LONGEST_GRAPHEME = 256


def is_huge(part: Part) -> bool:
    """Return whether the part is to be sliced. One with unknown fields is not, as they may be one-offs."""
    return isinstance(part, Delta) and len(part.text) > 2 * SLICE and not part.template.run.unknown


def sliced(parts: Iterable[Part]) -> Iterator[Part]:
    """Yield the parts, with the slices of each huge one in its place."""
    for part in parts:
        if not isinstance(part, Delta) or not is_huge(part):
            yield part
            continue
        text = part.text
        start = 0
        while start < len(text):
            end = _slice_end(text, start)
            first = part.first if start == 0 else {}
            last = part.last if end == len(text) else {}
            yield Delta(text[start:end], part.template, first, last, part.answer)
            start = end


def _slice_end(text: str, start: int) -> int:
    """Return where a slice ends: before a word if it can, so that the pieces are those of the whole text."""
    from wordpace.chunking.segments import grapheme_end  # here, to keep `regex` out of `import wordpace`

    if len(text) - start <= 2 * SLICE:
        return len(text)
    word = _WORD_START.search(text, start + SLICE, start + 2 * SLICE)
    last = word.start() if word else start + SLICE  # the slice's last character
    last = outside_markers(text, last + 1) - 1
    return last + grapheme_end(text[last : last + _LONGEST_GRAPHEME], 1)
