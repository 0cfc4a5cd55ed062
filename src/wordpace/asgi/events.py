"""One event of a response body, and the dialect through which the smoother sees into it."""

from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from wordpace.asgi.batches import Batches
from wordpace.dialects.base import Dialect, Role, Text, usual_role
from wordpace.dialects.deltas import Delta
from wordpace.dialects.enclosed import Enclosing
from wordpace.dialects.fields import Path
from wordpace.dialects.joins import concatenated, latest


@dataclass(eq=False, slots=True)
class Origin:
    """An event as it came."""

    raw: bytes
    data: Any = None
    newline: bytes = b"\n"
    has_id: bool = False
    is_aside: bool = False
    """What dispatches no event, such as a comment or a blank line."""
    is_fragment: bool = False
    """Not a whole event, so nothing may be sent in the middle of it."""


@dataclass(slots=True)
class Event:
    origin: Origin
    data: Any = None
    """The event's JSON, if that is an object or array, or its plain text."""
    event_line: bytes = b""
    id_line: bytes | None = None
    other_lines: bytes | None = None
    completes: list[int] | None = None
    """The source's events that have gone out whole once this one has, by arrival."""

    def __copy__(self) -> "Event":  # each piece is a copy, and the generic way is ten times as slow
        return Event(self.origin, self.data, self.event_line, self.id_line, self.other_lines, self.completes)

    @property
    def is_recut(self) -> bool:
        return self.data is not self.origin.data

    @property
    def name(self) -> bytes:
        return self.event_line.partition(b":")[2].strip()

    @property
    def is_keep_alive(self) -> bool:
        return self.origin.is_aside or self.name == b"ping" or usual_role(self.data) is Role.BYSTANDER


class OnTheWire(Enclosing):
    """A client resumes from the last id that it saw, and must have all that came before that.

    So an id goes with the last of its event's text, and is dropped if that overtakes an earlier event.
    """

    envelope = {"origin", "event_line"}
    joins = {"id_line": latest, "other_lines": concatenated, "completes": concatenated}
    _varying = {"origin"}

    def __init__(self, batches: Batches, inner: Dialect) -> None:
        super().__init__(inner)
        self._batches = batches
        self._has_claimed_text = self._has_ids = False
        self._unsent: OrderedDict[int, None] = OrderedDict()
        self._arrivals = count()

    @property
    def _is_predictable(self) -> bool:  # type: ignore[override]
        return not self._has_ids and super()._is_predictable

    def locate(self, item: Event) -> Path | None:
        return ("data",) if self._inner.claims(item.data) else None

    def scope(self, item: Event) -> object:
        return item.event_line

    def claims(self, item: Event) -> bool:
        return self._has_claimed_text or self._inner.claims(item.data)

    def texts(self, item: Event) -> Iterable[Text]:
        texts = list(super().texts(item))
        self.blanks = self._inner.blanks  # a `TextField` learns them as it goes
        self._has_claimed_text = self._has_claimed_text or any(self.get(item, *text.path) for text in texts)
        return texts

    def role(self, item: Event) -> Role:
        if item.is_keep_alive:
            return Role.BYSTANDER
        return super().role(item) if self.locate(item) else usual_role(item.data)

    def incoming(self, item: Event) -> Iterable[Event]:
        parts = list(super().incoming(item))
        self._has_ids = self._has_ids or item.origin.has_id
        if self._has_ids and parts:
            self._unsent[arrival := next(self._arrivals)] = None
            parts[-1].completes = [arrival]
        return _with_one_id(parts)

    def outgoing(self, item: Event) -> Iterable[Event]:
        for arrival in item.completes or ():
            del self._unsent[arrival]
        if item.completes and self._unsent and next(iter(self._unsent)) < item.completes[-1]:
            item.id_line = None
        return _with_one_id(list(super().outgoing(item)))

    def _learn_from(self, item: Event, delta: Delta) -> None:
        if not (item.is_recut or item.id_line or item.other_lines or isinstance(item.data, str)):
            self._batches.learn(self._inner, item.origin.raw, delta)


def _with_one_id(parts: list[Event]) -> list[Event]:
    """Of the events that one has become, only the last keeps what must not be repeated."""
    return [replace(part, id_line=None, other_lines=None) for part in parts[:-1]] + parts[-1:]
