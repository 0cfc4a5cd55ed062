"""Telling the operator when a response has no known text, or when its deltas are in truth snapshots.

A warning names fields and never their values. Each is logged once for a middleware, however many responses
have the same trouble.
"""

import logging
from collections.abc import Sequence
from itertools import islice
from typing import Any

from wordpace.dialects.base import Role, usual_role
from wordpace.dialects.fields import Path
from wordpace.dialects.parts import Part
from wordpace.dialects.watchers import FieldNames

logger = logging.getLogger("wordpace")

_ENOUGH_EVENTS = 50  # an endless stream is judged by these

# Field names may be data, such as ids. These keep them from filling the log or the memory.
_MOST_WARNINGS = 10
_MOST_NAMES = 30
_LONGEST_NAME = 60

_NAME_THE_FIELD = (
    "Name the text's field with smooth_stream(dialect=TextField(...)), or the proxy's --text-field. "
    "If each event holds all the text so far, add cumulative=True, or --cumulative"
)
_ALLOW_PLAIN_TEXT = "If they are bare text or JSON strings, use plain_text=True, or the proxy's --plain-text"

Logged = set[frozenset[str]]
"""The warnings that a middleware has logged. Each is known by its field names, or else by its message."""


class UnknownEvents:
    """Counts the events of one response that no format claims, and warns if those are the majority."""

    def __init__(self, logged: Logged) -> None:
        self._logged = logged
        self._names = FieldNames()
        self._known = 0
        self._unknown = 0

    def note(self, item: Any, claimed_parts: Sequence[Part] | None) -> bool:
        """Count an event, and return True to be shown the next one too."""
        if claimed_parts is not None:
            self._known += 1  # a backend's own "start" or "finish" event may look like that of a known format
        elif usual_role(item) is Role.BARRIER:
            self._unknown += 1
            self._names.add(item)
            if self._unknown == _ENOUGH_EVENTS:
                self.report()
        return True

    def report(self) -> None:
        if self._unknown <= self._known:
            return
        key = frozenset(self._names.found)
        if key in self._logged or len(self._logged) >= _MOST_WARNINGS:
            return
        self._logged.add(key)
        logger.warning("A response's events have no known text, and pass unsmoothed. %s.", self._advice())

    def report_snapshots(self, path: Path) -> None:
        self._warn_once(
            "Each text of a response begins with the one before, so smoothing it as deltas repeats it. "
            "If each event holds all the text so far, use cumulative=True, or the proxy's --cumulative."
        )

    def report_no_snapshot(self, error: TypeError) -> None:
        self._warn_once(f"An event passes unsmoothed: {error}.")

    def _advice(self) -> str:
        names = [repr(name[:_LONGEST_NAME]) for name in islice(self._names.found, _MOST_NAMES)]
        if not names:
            return _ALLOW_PLAIN_TEXT
        return f"Their fields are {', '.join(names)}. {_NAME_THE_FIELD}"

    def _warn_once(self, message: str) -> None:
        key = frozenset({message})
        if key not in self._logged:
            self._logged.add(key)
            logger.warning("%s", message)
