"""What one stream has shown about the fields that its format does not name."""

from collections.abc import Callable
from copy import copy
from typing import Any

from wordpace.dialects.fields import Path, are_equal, is_blank
from wordpace.dialects.joins import concatenated, grown
from wordpace.dialects.parts import RECEIPTS, Values

_EVIDENCE = 4  # deltas in a row


class Habits:
    def __init__(self) -> None:
        self.latest: Values = {}
        """The labels of the last delta."""
        self.joins: dict[Path, Callable[[Any, Any], object]] = {RECEIPTS: concatenated}
        """Has the labels that have become metadata."""
        self.blanks: dict[Any, object] = {}
        self.lessons = 0
        """Goes up when the same item would now be split differently."""
        self._streaks: dict[Path, list[Any]] = {}  # of values that each moved on from the one before

    def note_labels(self, labels: Values) -> None:
        self.latest = labels
        self._streaks = {path: _continued(self._streaks.get(path, []), each) for path, each in labels.items()}
        for path, streak in self._streaks.items():
            if len(streak) == _EVIDENCE:
                self.joins[path] = concatenated if isinstance(streak[0], list) else grown
                self.lessons += 1

    def note_blanks(self, envelope: Values) -> None:
        """Clients count on a field that they have seen empty or False, as in `event["done"]`."""
        for path, value in envelope.items():
            if is_blank(value) and value != "" and path[-1] not in self.blanks:
                self.blanks[path[-1]] = copy(value)
                self.lessons += 1


def _continued(streak: list[Any], value: Any) -> list[Any]:
    if isinstance(value, list):  # speakers who take turns would bring an earlier list again
        moves_on = all(isinstance(each, list) and not are_equal(each, value) for each in streak)
    else:
        moves_on = all(type(each) in (int, float) for each in (value, *streak)) and streak[-1:] < [value]
    return [*streak, value] if moves_on else [value]
