"""Joining a batch of deltas into one event before parsing, which is most of what a token costs.

One read often brings several events that are the same byte for byte, apart from a few values:

    data: {"id":"c1","text":"Sun","padding":"xy"}
    data: {"id":"c1","text":"light","padding":"z"}

The bytes around those values are the skeleton of an event that the dialect has already taken apart. So the
batch is a run of deltas, and may be read as the one that a slower server would have sent:

    data: {"id":"c1","text":"Sunlight","padding":"xyz"}

Values are joined by the rules that hold when deltas share a piece.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from wordpace.dialects.base import Dialect
from wordpace.dialects.deltas import Delta
from wordpace.dialects.joins import concatenated, latest

Join = Callable[[list[bytes]], bytes | None]

_VALUE = rb'"(?:[^"\\\0-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"|-?\d[\d.eE+-]*+'
_LONGEST = 128 * 1024  # bytes; more is not a batch of tokens


class Batches:
    """For one response."""

    def __init__(self) -> None:
        self._dialect: Dialect | None = None
        self._pattern = _pattern(())
        self._skeleton: list[bytes] = []  # the learnt event, as the pattern splits it
        self._joins: list[Join] = []

    def learn(self, dialect: Dialect, raw: bytes, delta: Delta) -> None:
        """Take this event's skeleton, if all its metadata can be joined."""
        for path, value in (delta.first | delta.last).items():
            join = dialect.joins.get(str(path[-1]))
            if not (join is latest or (join is concatenated and isinstance(value, str))):
                return
        joins: dict[str, Join] = dict.fromkeys(dialect._varying, _last if dialect._latest_wins else _first)
        joins |= {name: _last for name, join in dialect.joins.items() if join is latest}
        joins |= {name: _strings for name, join in dialect.joins.items() if join is concatenated}
        joins[str(delta.template.run.text.path[-1])] = _texts
        pattern = _pattern(tuple(sorted(joins)))
        parts = pattern.split(raw)
        found = [joins[key.split(b'"')[1].decode()] for key in parts[1::3]]
        if found.count(_texts) == 1 and raw.endswith(b"\n"):
            self._dialect, self._pattern, self._skeleton, self._joins = dialect, pattern, parts, found

    def join(self, buffer: bytearray) -> tuple[int, bytes] | None:
        """If the whole events at the start of the buffer are a batch: their size, and the one event."""
        if not self._dialect or not self._dialect._is_predictable or len(buffer) > _LONGEST:
            return None
        skeleton, step = self._skeleton, len(self._skeleton) - 1
        start, end = skeleton[0], skeleton[-1]
        if not buffer.startswith(start):
            return None
        size = buffer.rfind(end) + len(end)
        parts = self._pattern.split(bytes(buffer[:size]))
        count, rest = divmod(len(parts) - 1, step)
        if count < 2 or rest or parts[::step] != [start, *[end + start] * (count - 1), end]:
            return None
        joined = skeleton.copy()
        for place in range(1, step):
            column = parts[place::step]
            if place % 3 != 2:
                if column.count(skeleton[place]) != count:
                    return None
            elif value := self._joins[place // 3](column):
                joined[place] = value
            else:
                return None
        return size, b"".join(joined)


@lru_cache(maxsize=64)
def _pattern(names: tuple[str, ...]) -> re.Pattern[bytes]:
    """It splits an event into: other bytes, one of these keys, its value, other bytes, and so on."""
    keys = "|".join(map(re.escape, names)).encode()
    return re.compile(rb'("(?:%s)": ?)(%s)' % (keys, _VALUE))


def _first(values: list[bytes]) -> bytes:
    return values[0]


def _last(values: list[bytes]) -> bytes:
    return values[-1]


def _strings(values: list[bytes]) -> bytes | None:
    insides = [value[1:-1] for value in values if value.endswith(b'"')]
    return b'"%s"' % b"".join(insides) if len(insides) == len(values) else None


def _texts(values: list[bytes]) -> bytes | None:
    return None if b'""' in values else _strings(values)  # an event without text is no delta
