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
from wordpace.dialects.outputs import NO_ITEM, Output, Passing
from wordpace.dialects.parts import Part
from wordpace.dialects.resume import Receipts
from wordpace.dialects.translator import Translator


class Outgoing(NamedTuple):
    """Bytes that are due to be sent."""

    data: bytes
    event: Event | None
    """The app's event, if it goes out as it came. None for anything written anew, such as a piece."""


class EventAdapter:
    """The smoother's adapter for one response. It turns events into parts, and outputs into bytes."""

    def __init__(self, codec: Codec, translator: Translator | Cumulative, unknown: UnknownEvents) -> None:
        self.translator = translator
        self._codec = codec
        self._unknown = unknown
        self._receipts = Receipts()
        self._has_ids = False

    def read_as(self, codec: Codec) -> None:
        self._codec = codec

    def read(self, events: list[Event]) -> Sequence[Part]:
        """Return the parts of events that arrived together."""
        parts = [part for event in events for part in self._parts_of(event)]
        if len(events) == 1 or self._has_ids:  # an id must go out where its own event's text ends
            return parts
        return joined(parts)

    def _parts_of(self, event: Event) -> Sequence[Part]:
        if event.data is None and event.is_keep_alive:
            parts: Sequence[Part] = [Passing(None)]
        else:
            parts = self._translated(event)
        if not parts:
            return parts
        last = parts[-1]  # it carries the receipt, by which `write` finds the event again
        if isinstance(last, Passing) and event.is_keep_alive:
            last.role = Role.BYSTANDER
        if event.id_line:
            self._has_ids = True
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
        """Return the output as `Outgoing` bytes, with the other lines of the events that it completes."""
        frame, receipts = output.framing()
        events, is_in_turn = self._receipts.collect(receipts)
        original = None  # the event that the output is, if it was not cut
        if events and isinstance(output, Passing):
            original = events[-1]
        items = self._items_of(output, original)
        written = []
        for number, item in enumerate(items, 1):
            if original and item is original.data and original.raw:
                data = original.raw if is_in_turn else original.without_id()
                written.append(Outgoing(data, original))
                continue
            lines = b""
            if events and number == len(items):  # only the last item completes the events
                lines = _lines_of(events, with_id=is_in_turn)
            written.append(Outgoing(self._codec.encode(item, frame, lines), None))
        return written

    def _items_of(self, output: Output, original: Event | None) -> list[Any]:
        """Return the data of each event that must be sent for the output."""
        if output.item is not None:
            items = [each.to_item() for each in self.translator.write(output)]
        elif original:
            items = [original.data]
        else:
            items = [None]
        return [item for item in items if item is not NO_ITEM]


def _lines_of(events: list[Event], *, with_id: bool) -> bytes:
    """Return the events' other lines, followed by the last of their ids if that is wanted."""
    lines = [event.other_lines for event in events]
    ids = [event.id_line for event in events if event.id_line]
    if with_id and ids:
        lines.append(ids[-1])
    return b"".join(lines)
