"""What one stream has shown about the fields that its format does not name."""

from collections.abc import Callable
from copy import copy
from typing import Any

from wordpace.dialects.fields import Path, are_equal, is_blank
from wordpace.dialects.joins import concatenated, grown
from wordpace.dialects.parts import RECEIPTS, Values

_EVIDENCE = 6  # values; random numbers would rise that often in one stream of 720


class Habits:
    def __init__(self) -> None:
        self.latest: Values = {}
        """The labels of the last delta."""
        self.joins: dict[Path, Callable[[Any, Any], object]] = {RECEIPTS: concatenated}
        """Has the labels that have become metadata."""
        self.blanks: dict[Any, object] = {}
        self.lessons = 0
        """Goes up when the same item would now be split differently."""
        self._rows: dict[Path, list[Any] | None] = {}  # of values that each moved on from the one before

    def note_labels(self, labels: Values) -> None:
        self.latest = labels
        self._rows = {path: _continued(self._rows.get(path, []), value) for path, value in labels.items()}
        for path, row in self._rows.items():
            if row and len(row) == _EVIDENCE:
                self.joins[path] = concatenated if isinstance(row[0], list) else grown
                self.lessons += 1

    def note_blanks(self, envelope: Values) -> None:
        """Clients count on a field that they have seen empty or False, as in `event["done"]`."""
        for path, value in envelope.items():
            if is_blank(value) and value != "" and path[-1] not in self.blanks:
                self.blanks[path[-1]] = copy(value)
                self.lessons += 1


def _continued(row: list[Any] | None, value: Any) -> list[Any] | None:
    """None, for good, once the field has shown that it is neither a counter nor a list that is ever new."""
    if row is None or (row and are_equal(row[-1], value)):
        return row
    if isinstance(value, list):  # speakers who take turns would bring an earlier list again
        moves_on = all(isinstance(each, list) and not are_equal(each, value) for each in row)
    else:
        moves_on = all(type(each) in (int, float) for each in (value, *row)) and row[-1:] < [value]
    return [*row, value] if moves_on else None
