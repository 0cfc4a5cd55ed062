"""Which delta each character came from, so that pieces become items with the right cargo."""

from collections import deque
from typing import Any, NamedTuple

from wordpace.dialects.deltas import Cargo, Delta


class _Load(NamedTuple):
    position: int
    """The character that the cargo goes with."""
    delta_end: int
    cargo: Cargo


class Ledger:
    """The deltas whose text has not all gone out. Positions count from the start of the stream."""

    def __init__(self) -> None:
        self.received = self.written = 0
        self._deltas: deque[tuple[int, Delta]] = deque()  # each with its end
        self._loads: deque[_Load] = deque()

    def __len__(self) -> int:
        return len(self._deltas)

    def add(self, delta: Delta, *, mid_piece: bool) -> None:
        first = self.received
        self.received = end = first + len(delta.text)
        last = end - 1
        if not delta.text:
            if not delta.first and not delta.last:
                return
            # Its cargo goes with the unfinished piece, or else with the next one.
            first = last = end - 1 if mid_piece else end
        self._deltas.append((max(end, last + 1), delta))
        if delta.first:
            self._loads.append(_Load(first, end, delta.first))
        if delta.last:
            self._loads.append(_Load(last, end, delta.last))

    def write(self, text: str) -> list[Any]:
        """The item for the next stretch of text, then one for each cargo that had no room on it."""
        deltas, loads = self._deltas, self._loads
        delta = deltas[0][1]
        self.written = end = self.written + len(text)
        while deltas and deltas[0][0] <= end:
            deltas.popleft()
        if not loads:
            return [delta.write(text, {})]
        cargoes: list[Cargo] = [{}]
        while loads and loads[0].position < end:
            load = loads[0]
            if not delta.load(cargoes[-1], load.cargo):
                if load.delta_end > end:
                    break  # the rest of its own text will take it
                cargoes.append(dict(load.cargo))
            loads.popleft()
        return [delta.write(text, cargoes[0]), *(delta.write("", cargo) for cargo in cargoes[1:])]

    def take_loose(self) -> list[Any]:
        """Items for the cargo that was waiting for more text."""
        items = []
        while self._deltas and self._deltas[-1][0] > self.received:
            _, delta = self._deltas.pop()
            items.append(delta.write("", delta.first | delta.last))
        while self._loads and self._loads[-1].position == self.received:
            self._loads.pop()
        return items[::-1]
