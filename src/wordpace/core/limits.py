"""How much one stream may hold before reading pauses. It resumes at half as much.

Characters and items are counted. Bytes matter only for heavy items, such as images and audio, and
weighing costs more than smoothing does. So items are weighed now and then, and each one once some are heavy.
"""

import gc
import sys
from collections import deque
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import NamedTuple

MAX_CHARACTERS = 1024 * 1024
MAX_ITEMS = 10_000
MAX_BYTES = 32 * 1024 * 1024
MAX_OPEN_LANES = 10_000

_HEAVY = 16 * 1024
_FEW_ITEMS = 32  # not worth weighing
_WATCH = 128  # items that are all weighed after a heavy one
_SHORTEST_GAP = 32  # items between two weighings, otherwise
_GAP_SPREAD = 64
_SAMPLE = 100  # of an item's values at one depth, about this many are looked at
_DEPTH = 8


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
            self._check_at = self._count + _SHORTEST_GAP + hash((self._count,)) % _GAP_SPREAD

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
