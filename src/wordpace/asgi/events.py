"""The transport's side of smoothing: an event's data goes to the translator, and its other lines stay here.

A piece gets the name of the event that it came from. An event's id, and any other line, goes with the
last of its text, as `dialects/resume.py` explains. An event that was not cut keeps its very bytes.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from wordpace.asgi.codecs.base import Codec, Event
from wordpace.asgi.no_text import UnknownEvents
from wordpace.asgi.together import joined
from wordpace.dialects.base import Role
from wordpace.dialects.cumulative import Cumulative, NoSnapshotError
from wordpace.dialects.parts import Output, Part, Passing
from wordpace.dialects.resume import Receipts
from wordpace.dialects.template import NO_ITEM
from wordpace.dialects.translator import Translator


class Outgoing(NamedTuple):
    data: bytes
    event: Event | None
    """The source's event, if this is it and not a piece."""


class Events:
    """The smoother's adapter for one response."""

    def __init__(self, codec: Codec, translator: Translator | Cumulative, unknown: UnknownEvents) -> None:
        self._codec, self.translator, self._unknown = codec, translator, unknown
        self._receipts = Receipts()
        self._has_ids = False

    def read_as(self, codec: Codec) -> None:
        self._codec = codec

    def read(self, events: list[Event]) -> Sequence[Part]:
        """Of events that arrived together."""
        parts = [part for event in events for part in self._parts_of(event)]
        return parts if len(events) == 1 or self._has_ids else joined(parts)

    def _parts_of(self, event: Event) -> Sequence[Part]:
        if event.data is None and event.is_keep_alive:
            parts: Sequence[Part] = [Passing(None)]
        elif not (parts := self._translated(event)):
            return parts
        last = parts[-1]
        if isinstance(last, Passing) and event.is_keep_alive:
            last.role = Role.BYSTANDER
        self._has_ids = self._has_ids or bool(event.id_line)
        if isinstance(last, Passing):
            self._receipts.issue(last, event)
        elif self._has_ids or event.other_lines:  # only its lines are needed, and its data may be large
            self._receipts.issue(last, Event(b"", id_line=event.id_line, other_lines=event.other_lines))
        return parts

    def _translated(self, event: Event) -> Sequence[Part]:
        try:
            return self.translator.read(event.data, event.frame)
        except NoSnapshotError as error:  # one middleware may stand before routes of several formats
            self._unknown.report_no_snapshot(error)
            return [Passing(None, event.frame)]

    def write(self, output: Output) -> list[Any]:
        frame, receipts = output.framing()
        events, is_in_turn = self._receipts.collect(receipts)
        whole = events[-1] if events and isinstance(output, Passing) else None
        items = (
            [whole and whole.data]
            if output.item is None
            else [each.to_item() for each in self.translator.write(output)]
        )
        written = []
        items = [item for item in items if item is not NO_ITEM]
        for number, item in enumerate(items, 1):
            if whole and item is whole.data and whole.raw:
                written.append(Outgoing(whole.raw if is_in_turn else whole.without_id(), whole))
            else:
                lines = _lines_of(events, with_id=is_in_turn) if events and number == len(items) else b""
                written.append(Outgoing(self._codec.encode(item, frame, lines), None))
        return written


def _lines_of(events: list[Event], *, with_id: bool) -> bytes:
    ids = [event.id_line for event in events if event.id_line and with_id]
    return b"".join([*(event.other_lines for event in events), *ids[-1:]])
