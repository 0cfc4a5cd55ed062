"""Which delta each character came from, and when, so that pieces become items again.

A piece is written on the template of the delta in which it begins. Each delta's metadata is tied to one
of its characters, and goes out with the piece that has that character.
"""

from collections import deque
from dataclasses import dataclass

from wordpace.dialects.parts import Arrival, Delta, Output, Template, Values


@dataclass(slots=True)
class _Tied:
    position: int
    """The character that the metadata goes with."""
    delta_end: int
    metadata: Values


class Ledger:
    """The deltas whose text has not all gone out. Positions count characters from the lane's start."""

    def __init__(self) -> None:
        self.received = self.written = 0
        self.deltas: deque[tuple[int, Template]] = deque()  # each with its end
        self._metadata: deque[_Tied] = deque()
        self._arrivals: deque[Arrival] = deque()

    def add_text(self, size: int, template: Template, now: float) -> int:
        """Returns the position after it."""
        self.received = end = self.received + size
        self.deltas.append((end, template))
        self._arrivals.append((now, size))
        return end

    def add_metadata(self, delta: Delta, *, mid_piece: bool) -> None:
        """Note the metadata of the delta whose text comes next."""
        start, end = self.received, self.received + len(delta.text)
        if not delta.text:
            # It goes with the unfinished piece, or else with the next one.
            position = end - 1 if mid_piece else end
            self.deltas.append((position + 1, delta.template))
            self._metadata.append(_Tied(position, end, delta.first | delta.last))
            return
        if delta.first:
            self._metadata.append(_Tied(start, end, delta.first))
        if delta.last:
            self._metadata.append(_Tied(end - 1, end, delta.last))

    def write(self, pieces: list[str]) -> list[Output]:
        """The items for the next stretches of text."""
        deltas, metadata, end = self.deltas, self._metadata, self.written
        items: list[Output] = []
        for text in pieces:
            template = deltas[0][1]
            end += len(text)
            if template.latest_wins:
                template = next(each for delta_end, each in deltas if delta_end >= end)
            while deltas and deltas[0][0] <= end:
                deltas.popleft()
            first = len(items)
            if metadata and metadata[0].position < end:
                items += self._write_with_metadata(text, template, end)
            else:
                items.append(template.write(text))
            items[first].arrivals = self._take_arrivals(len(text))
        self.written = end
        return items

    def take_loose(self) -> list[Output]:
        """Items for the metadata that was waiting for more text."""
        items = []
        while self.deltas and self.deltas[-1][0] > self.received:
            _, template = self.deltas.pop()
            items.append(template.write("", self._metadata.pop().metadata))
        return items[::-1]

    def _take_arrivals(self, size: int) -> list[Arrival]:
        waiting, taken = self._arrivals, []
        while size and waiting[0][1] <= size:
            taken.append(arrival := waiting.popleft())
            size -= arrival[1]
        if size:
            time, whole = waiting[0]
            waiting[0] = time, whole - size
            taken.append((time, size))
        return taken

    def _write_with_metadata(self, text: str, template: Template, end: int) -> list[Output]:
        """The item for the text, then an empty one for each metadata that had no room on it."""
        waiting = self._metadata
        merged = [dict(waiting.popleft().metadata)]
        while waiting and (tied := waiting[0]).position < end:
            if not template.merge(merged[-1], tied.metadata):
                if tied.delta_end > end:
                    break  # the rest of its own text will take it
                merged.append(dict(tied.metadata))
            waiting.popleft()
        return [template.write("" if number else text, metadata) for number, metadata in enumerate(merged)]
