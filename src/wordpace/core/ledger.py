"""Which delta each character came from, so that pieces become items with the right cargo."""

from collections import deque
from typing import Any, NamedTuple

from wordpace.dialects.deltas import Cargo, Delta, Form


class _Load(NamedTuple):
    position: int
    """The character that the cargo goes with."""
    delta_end: int
    cargo: Cargo


class Ledger:
    """The deltas whose text has not all gone out. Positions count from the start of the stream."""

    def __init__(self) -> None:
        self.received = self.written = 0
        self.deltas: deque[tuple[int, Form]] = deque()  # each with its end
        self._loads: deque[_Load] = deque()

    def add_text(self, size: int, form: Form) -> None:
        self.received += size
        self.deltas.append((self.received, form))

    def add_cargo(self, delta: Delta, *, mid_piece: bool) -> None:
        """Note the cargo of the delta whose text comes next."""
        first, end = self.received, self.received + len(delta.text)
        last = end - 1
        if not delta.text:
            # Its cargo goes with the unfinished piece, or else with the next one.
            first = last = end - 1 if mid_piece else end
            self.deltas.append((last + 1, delta.form))
            self._loads.append(_Load(first, end, delta.first | delta.last))
            return
        if delta.first:
            self._loads.append(_Load(first, end, delta.first))
        if delta.last:
            self._loads.append(_Load(last, end, delta.last))

    def write(self, pieces: list[str]) -> list[Any]:
        """The items for the next stretches of text."""
        deltas, loads, end, items = self.deltas, self._loads, self.written, []
        for text in pieces:
            form = deltas[0][1]
            end += len(text)
            while deltas and deltas[0][0] <= end:
                deltas.popleft()
            if loads and loads[0].position < end:
                items += self._write_loaded(text, form, end)
            else:
                items.append(form.write(text))
        self.written = end
        return items

    def take_loose(self) -> list[Any]:
        """Items for the cargo that was waiting for more text."""
        items = []
        while self.deltas and self.deltas[-1][0] > self.received:
            _, form = self.deltas.pop()
            items.append(form.write_with("", self._loads.pop().cargo))
        return items[::-1]

    def _write_loaded(self, text: str, form: Form, end: int) -> list[Any]:
        """The item for the text, then one for each cargo that had no room on it."""
        loads = self._loads
        cargoes: list[Cargo] = [{}]
        while loads and loads[0].position < end:
            load = loads[0]
            if not form.load(cargoes[-1], load.cargo):
                if load.delta_end > end:
                    break  # the rest of its own text will take it
                cargoes.append(dict(load.cargo))
            loads.popleft()
        return [form.write_with("" if index else text, cargo) for index, cargo in enumerate(cargoes)]
