"""An event of a response body, and what a codec does."""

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
    """What each piece of an event is sent with."""

    event_line: bytes = b""
    newline: bytes = b"\n"

    # Only plain text under a filter has these.
    is_quoted: bool = False
    signal: Signal | None = None
    earlier_signals: tuple[Signal, ...] = ()

    @property
    def name(self) -> bytes:
        return self.event_line.partition(b":")[2].strip()


@dataclass(eq=False, slots=True)
class Event:
    raw: bytes
    data: Any = None
    """The event's JSON, if that is an object or array, or its plain text, or an `UnreadableError`."""
    frame: Frame = Frame()  # noqa: RUF009 (it is a tuple)
    id_line: bytes = b""
    other_lines: bytes = b""
    is_aside: bool = False
    """What dispatches no event, such as a comment or a blank line."""
    is_fragment: bool = False
    """Not a whole event, so nothing may be sent in the middle of it."""
    is_done: bool = False
    """Whether it is exactly `[DONE]`. Only the codecs for filters look for that."""

    @property
    def is_keep_alive(self) -> bool:
        if self.is_aside or (self.frame.event_line and self.frame.name == b"ping"):
            return True
        return type(self.data) is dict and "type" in self.data and usual_role(self.data) is Role.BYSTANDER

    def without_id(self) -> bytes:
        lines = self.raw.splitlines(keepends=True) if self.id_line else [self.raw]
        return b"".join(line for line in lines if line.rstrip(b"\r\n").partition(b":")[0] != b"id")


class Codec(ABC):
    plain_text = True
    """Whether an event's data may be a bare string."""

    reads_all = False
    """Whether nothing may pass unread, since a filter must see it."""

    has_text: Callable[[Any], bool]
    """Says whether a format finds text in an event's JSON. `FilteredEvents` sets it."""

    @abstractmethod
    def feed(self, data: bytes) -> list[Event]:
        """The events that these bytes complete."""

    @abstractmethod
    def is_waiting(self) -> bool:
        """Whether it holds the beginning of an event."""

    @abstractmethod
    def give_up(self) -> list[Event]:
        """Stop waiting, and pass on what is held as it is."""

    def resume_after(self, last_bytes: bytes) -> bool:
        """Get ready to read again, and return True, if an event begins after the bytes that passed unread."""
        return False

    def end(self) -> list[Event]:
        return self.give_up()

    @abstractmethod
    def encode(self, data: Any, frame: Frame, lines: bytes) -> bytes:
        """An event with this data, and with these other lines if the format has any."""

    def unsent(self) -> bytes:
        """Return what `encode` has kept back, now that the text has ended."""
        return b""

    def refusal(self, error: UnreadableError) -> bytes | None:
        """Return an event that tells the client of this error, or None if the format has no such event."""
        return None
