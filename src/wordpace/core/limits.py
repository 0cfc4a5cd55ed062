"""How much one stream may hold before reading pauses. It resumes at half as much.

Characters and items are counted. Bytes matter only for heavy items, such as images and audio, and
weighing costs more than smoothing does. So items are weighed now and then, and each one once some are heavy.
"""

import gc
import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType, ModuleType
from typing import NamedTuple

from wordpace.chunking.base import outside_markers
from wordpace.dialects.parts import Delta, Part

MAX_CHARACTERS = 1024 * 1024
MAX_ITEMS = 10_000
MAX_BYTES = 32 * 1024 * 1024
MAX_OPEN_LANES = 10_000

_HEAVY = 16 * 1024
_FEW_ITEMS = 32  # not worth weighing
_WATCH = 128  # items that are all weighed after a heavy one
_SAMPLE, _DEPTH = 100, 8  # how much of an item is looked at


class Size(NamedTuple):
    characters: int
    items: int


class _HeavyItem(NamedTuple):
    number: int
    """How many items had been read by then."""
    weight: int


class Limits:
    def __init__(self, size: Callable[[], Size], held: Callable[[object], object]) -> None:
        """`size` returns how much the stream holds, and `held` what it holds of one item."""
        self._size = size
        self._held = held
        self._count = 0  # of the items that have been read
        self._check_at = 0  # the count at which the next one is weighed
        self._watch_until = 0  # the count up to which each one is
        self._heavy: deque[_HeavyItem] = deque()
        self._bytes = 0

    def is_reached(self, item: object, *, is_small: bool) -> bool:
        """Return whether reading must pause after this item. A small one waits for the next weighing."""
        self._count += 1
        if is_small and self._count < self._check_at:
            return False
        characters, items = self._size()
        if self._count >= self._check_at:
            if items >= _FEW_ITEMS:
                self._weigh(self._held(item))
            else:
                self._check_at = self._count + _FEW_ITEMS - items
        return characters >= MAX_CHARACTERS or items >= MAX_ITEMS or self._held_bytes(items) >= MAX_BYTES

    def has_room(self) -> bool:
        characters, items = self._size()
        is_light = self._held_bytes(items) < MAX_BYTES // 2
        return is_light and characters < MAX_CHARACTERS // 2 and items < MAX_ITEMS // 2

    def _weigh(self, item: object) -> None:
        weight = _weight(item)
        if weight >= _HEAVY:
            self._heavy.append(_HeavyItem(self._count, weight))
            self._bytes += weight
            self._watch_until = self._count + _WATCH
        if self._count >= self._watch_until:
            # The gap varies, so that it cannot keep step with a stream's own pattern.
            self._check_at = self._count + 32 + hash((self._count,)) % 64

    def _held_bytes(self, items: int) -> int:
        """Return the weight of the held items, taking them to be the latest that were read."""
        while self._heavy and self._heavy[0].number <= self._count - items:
            self._bytes -= self._heavy.popleft().weight
        return self._bytes


def _weight(item: object) -> int:
    """Return about how many bytes the item keeps alive. Of many values, a sample stands for the rest."""
    weight = 0
    scale = 1
    level = [item]
    seen: set[int] = set()
    for _ in range(_DEPTH):
        step = len(level) // _SAMPLE + 1
        scale *= step
        found = {
            id(each): each
            for each in level[::step]
            if id(each) not in seen and not isinstance(each, type | ModuleType | FunctionType)
        }
        seen.update(found)
        weight += scale * sum(map(sys.getsizeof, found.values()))
        level = gc.get_referents(*found.values())
    return weight


SLICE = 64 * 1024
"""A slice has between one and two times as many characters."""

_WORD_START = re.compile(r"\s\S")
_LONGEST_GRAPHEME = 256


def is_huge(part: Part) -> bool:
    """Return whether the part must go to its lane a slice at a time, so that cutting it holds up nothing."""
    return isinstance(part, Delta) and len(part.text) > 2 * SLICE and not part.template.run.unknown


def sliced(parts: Iterable[Part]) -> Iterator[Part]:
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
    near = outside_markers(text, word.start() + 1 if word else start + SLICE + 1) - 1
    return near + grapheme_end(text[near : near + _LONGEST_GRAPHEME], 1)
