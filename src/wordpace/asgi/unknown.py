"""Telling the operator when a response has events but no known text, so that smoothing does nothing."""

import logging
from collections.abc import Sequence
from itertools import islice

from wordpace.asgi.events import Event
from wordpace.dialects.base import Role, usual_role
from wordpace.dialects.deltas import Delta, Passing
from wordpace.dialects.strangers import Strangers

_ENOUGH_EVENTS = 50  # an endless stream is judged by these
_MOST_SHAPES = 10
_LONGEST_NAME = 60

_NAME_THE_FIELD = (
    "Name the text's field with smooth_stream(dialect=TextField(...)), or the proxy's --text-field"
)
_ALLOW_PLAIN_TEXT = "If they are bare text or JSON strings, use plain_text=True, or the proxy's --plain-text"


class UnknownEvents(Strangers):
    """For one response. It logs names and never values, once for each set of names."""

    def __init__(self, logged: set[frozenset[str]]) -> None:
        super().__init__(None)
        self._logged = logged
        self._known = 0

    def note(self, item: object) -> None:
        if isinstance(item, Event) and not item.is_keep_alive and usual_role(item.data) is not Role.URGENT:
            self._count += 1
            self._note_names(item.data)
            if self._count == _ENOUGH_EVENTS:
                self.report()

    def is_settled_by(self, parts: Sequence[Delta | Passing]) -> bool:
        # A backend's own "start" or "finish" event may look like that of a known format.
        self._known += 1
        return any(isinstance(part, Delta) for part in parts)

    def report(self) -> None:
        shape = frozenset(self._names)
        if self._count <= self._known or shape in self._logged or len(self._logged) >= _MOST_SHAPES:
            return
        self._logged.add(shape)
        names = ", ".join(repr(name[:_LONGEST_NAME]) for name in islice(self._names, 30))
        advice = f"Their fields are {names}. {_NAME_THE_FIELD}" if names else _ALLOW_PLAIN_TEXT
        logging.getLogger("wordpace").warning(
            "A response's events have no known text, and pass unsmoothed. %s.", advice
        )
