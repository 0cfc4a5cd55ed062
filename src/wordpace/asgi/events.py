"""One event of a response body, and the dialect through which the smoother sees into it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from wordpace.dialects.base import Dialect, Role, Text, usual_role
from wordpace.dialects.enclosed import Enclosing
from wordpace.dialects.fields import Path
from wordpace.dialects.joins import concatenated, latest


class EventId(NamedTuple):
    serial: int
    line: bytes


@dataclass(eq=False, slots=True)
class Origin:
    """An event as it came."""

    raw: bytes
    data: Any = None
    newline: bytes = b"\n"
    is_aside: bool = False
    """What dispatches no event, such as a comment or a blank line."""
    is_fragment: bool = False
    """Not a whole event, so nothing may be sent in the middle of it."""


@dataclass(slots=True)
class Event:
    origin: Origin
    data: Any = None
    """The event's JSON, if that is an object or array."""
    event_line: bytes = b""
    id_field: EventId | None = None
    other_lines: bytes | None = None

    def __copy__(self) -> "Event":  # each piece is a copy, and the generic way is ten times as slow
        return Event(self.origin, self.data, self.event_line, self.id_field, self.other_lines)

    @property
    def is_recut(self) -> bool:
        return self.data is not self.origin.data

    @property
    def is_keep_alive(self) -> bool:
        is_ping = self.event_line.partition(b":")[2].strip() == b"ping"
        return self.origin.is_aside or is_ping or usual_role(self.data) is Role.BYSTANDER


def parse_json(data: bytes) -> Any:
    if data.lstrip()[:1] not in (b"{", b"["):
        return None
    try:
        return json.loads(data.decode())
    except (ValueError, RecursionError):
        return None


def dump_json(data: Any) -> bytes:
    # In ASCII, because some clients split lines at U+2028 and the like.
    return _encode(data).encode()


_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class OnTheWire(Enclosing):
    """An event's id goes with the last of its text, so a client that resumes from it has all of that."""

    envelope = {"origin", "event_line"}
    joins = {"id_field": latest, "other_lines": concatenated}
    _varying = {"origin"}

    def __init__(self, inner: Dialect) -> None:
        super().__init__(inner)
        self._has_claimed_text = False

    def locate(self, item: Event) -> Path | None:
        return ("data",) if self._inner.claims(item.data) else None

    def scope(self, item: Event) -> object:
        return item.event_line

    def claims(self, item: Event) -> bool:
        return self._has_claimed_text or self._inner.claims(item.data)

    def texts(self, item: Event) -> Iterable[Text]:
        texts = list(super().texts(item))
        self._has_claimed_text = self._has_claimed_text or any(self.get(item, *text.path) for text in texts)
        return texts

    def role(self, item: Event) -> Role:
        if item.is_keep_alive:
            return Role.BYSTANDER
        return super().role(item) if self.locate(item) else usual_role(item.data)

    def incoming(self, item: Event) -> Iterable[Event]:
        parts = list(super().incoming(item))
        return [replace(part, id_field=None, other_lines=None) for part in parts[:-1]] + parts[-1:]
