"""Telling the operator when a response has no known text, or when its deltas are in truth snapshots."""

import logging
from collections.abc import Sequence
from itertools import islice
from typing import Any

from wordpace.dialects.base import Role, usual_role
from wordpace.dialects.fields import Path
from wordpace.dialects.parts import Part
from wordpace.dialects.watchers import FieldNames

_ENOUGH_EVENTS = 50  # an endless stream is judged by these
_MOST_SHAPES = 10
_LONGEST_NAME = 60

_NAME_THE_FIELD = (
    "Name the text's field with smooth_stream(dialect=TextField(...)), or the proxy's --text-field. "
    "If each event holds all the text so far, add cumulative=True, or --cumulative"
)
_ALLOW_PLAIN_TEXT = "If they are bare text or JSON strings, use plain_text=True, or the proxy's --plain-text"


class UnknownEvents:
    """Watches one response. It logs names and never values, once for each set of names."""

    def __init__(self, logged: set[frozenset[str]]) -> None:
        self._logged, self._names = logged, FieldNames()
        self._known = self._unknown = 0

    def note(self, item: Any, claimed_parts: Sequence[Part] | None) -> bool:
        if claimed_parts is not None:
            self._known += 1  # a backend's own "start" or "finish" event may look like that of a known format
        elif usual_role(item) is Role.BARRIER:
            self._unknown += 1
            self._names.add(item)
            if self._unknown == _ENOUGH_EVENTS:
                self.report()
        return True

    def report(self) -> None:
        shape = frozenset(self._names.found)
        if self._unknown <= self._known or shape in self._logged or len(self._logged) >= _MOST_SHAPES:
            return
        self._logged.add(shape)
        names = ", ".join(repr(name[:_LONGEST_NAME]) for name in islice(self._names.found, 30))
        advice = f"Their fields are {names}. {_NAME_THE_FIELD}" if names else _ALLOW_PLAIN_TEXT
        logging.getLogger("wordpace").warning(
            "A response's events have no known text, and pass unsmoothed. %s.", advice
        )

    def report_snapshots(self, path: Path) -> None:
        self._warn_once(
            "Each text of a response begins with the one before, so smoothing it as deltas repeats it. "
            "If each event holds all the text so far, use cumulative=True, or the proxy's --cumulative."
        )

    def report_no_snapshot(self, error: TypeError) -> None:
        self._warn_once(f"An event passes unsmoothed: {error}.")

    def _warn_once(self, message: str) -> None:
        if (key := frozenset({message})) not in self._logged:
            self._logged.add(key)
            logging.getLogger("wordpace").warning("%s", message)
