"""The events of a response's body, and the interface of the codecs that read and write them.

An event keeps the bytes that it came as, so one that is not cut goes out exactly as it came. Its data is what
the smoother reads, and its frame is what a codec needs to write a piece of it as an event of its own.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from wordpace.dialects.base import Role, usual_role
from wordpace.errors import UnreadableError


@dataclass(eq=False, slots=True)
class Signal:
    """An event of plain text that may be the server's own message. `signals.py` has the idea."""

    text: str
    raw: bytes
    frame_before: "Frame"
    """The frame of the ordinary text before it."""
    next_character: str = ""
    """The first character of the text after it, once that has come."""
    is_settled: bool = False
    """Whether it has been sent, or is known to have been changed."""


class Frame(NamedTuple):
    """How the wire sent an event. Each piece of the event is sent in the same way."""

    event_line: bytes = b""
    """The line that names the event, with its line break."""
    newline: bytes = b"\n"

    # Only plain text under a filter has these.
    is_quoted: bool = False
    """Whether the text came as a JSON string."""
    signal: Signal | None = None
    """The signal that this event is."""
    earlier_signals: tuple[Signal, ...] = ()

    @property
    def name(self) -> bytes:
        return self.event_line.partition(b":")[2].strip()

    @property
    def is_named(self) -> bool:
        """Whether the event has a name other than the default one."""
        return self.name not in (b"", b"message")


@dataclass(eq=False, slots=True)
class Event:
    """One stretch of a body: an event, what stands between two events, or a fragment of one."""

    raw: bytes
    data: Any = None
    """The event's JSON object or array, its plain text, an `UnreadableError`, or None if it only passes."""
    frame: Frame = Frame()  # noqa: RUF009 (it is a tuple)
    id_line: bytes = b""
    other_lines: bytes = b""
    """Its lines other than its name, id and data, such as `retry`."""
    is_aside: bool = False
    """Whether a client dispatches no event for it, as for a comment or a blank line."""
    is_fragment: bool = False
    """Whether it is only some of an event, so that nothing else may be sent before the rest."""
    is_done: bool = False
    """Whether it is exactly `[DONE]`. Only the codecs for filters look for that."""

    @property
    def is_keep_alive(self) -> bool:
        if self.is_aside:
            return True
        if self.frame.event_line and self.frame.name == b"ping":
            return True
        has_a_type = type(self.data) is dict and "type" in self.data
        return has_a_type and usual_role(self.data) is Role.BYSTANDER

    def without_id(self) -> bytes:
        """Return the event's bytes without its `id` lines."""
        lines = self.raw.splitlines(keepends=True) if self.id_line else [self.raw]
        return b"".join(line for line in lines if not _is_id_line(line))


def _is_id_line(line: bytes) -> bool:
    field, _, _ = line.rstrip(b"\r\n").partition(b":")
    return field == b"id"


class Codec(ABC):
    """Reads the events of one body as its bytes arrive, and writes new events in the same format."""

    plain_text = True
    """Whether an event's data may be a bare string."""

    reads_all = False
    """Whether nothing may pass unread, since a filter must see it."""

    has_text: Callable[[Any], bool]
    """Says whether a format finds text in an event's JSON. `FilteredEventAdapter` sets it."""

    @abstractmethod
    def feed(self, data: bytes) -> list[Event]:
        """Return the events that these bytes complete."""

    @abstractmethod
    def is_waiting(self) -> bool:
        """Return whether the codec holds the start of an event, which `give_up` may pass on."""

    @abstractmethod
    def give_up(self) -> list[Event]:
        """Stop waiting for the rest of an event, and return what is held as it is."""

    def resume_after(self, last_bytes: bytes) -> bool:
        """Get ready to read again, and return True, if an event begins after the bytes that passed unread."""
        return False

    def end(self) -> list[Event]:
        """Return the events that are left, now that the body has ended."""
        return self.give_up()

    @abstractmethod
    def encode(self, data: Any, frame: Frame, lines: bytes) -> bytes:
        """Return an event with this data, and with these other lines if the format has any."""

    def unsent(self) -> bytes:
        """Return what `encode` has kept back, now that the text has ended."""
        return b""

    def refusal(self, error: UnreadableError) -> bytes | None:
        """Return an event that tells the client of this error, or None if the format has no such event."""
        return None
