"""The reader's wait at a tool call.

Many agents are generators: they yield the call, and run the tool when the next item is asked for. So a
consumer that stops at the call has prevented it, unless the smoother has read ahead. The reader therefore
waits until the consumer has taken the call and asked for more.
"""

from enum import Enum, auto

from wordpace.dialects.outputs import Output, Passing

_READY = 0.005  # seconds; a read that took no longer found its item ready


class _State(Enum):
    QUEUED = auto()
    """The call is behind text that has not gone out."""
    GIVEN = auto()
    """The consumer has the call, and its next request ends the wait."""
    OVER = auto()
    """The reader is catching up with the items that the source had ready meanwhile."""


class ToolWait:
    def __init__(self, call: Passing, now: float) -> None:
        self._call = call
        self._state = _State.QUEUED
        self._began_at = now
        self._read_at = now

    def holds_reader(self) -> bool:
        return self._state is not _State.OVER

    def ends_at_next_pull(self) -> bool:
        return self._state is _State.GIVEN

    def note_pull(self, output: Output | None, now: float) -> None:
        if self._state is _State.GIVEN:
            self._state = _State.OVER
            self._read_at = now
        elif self._state is _State.QUEUED and output is self._call:
            self._state = _State.GIVEN

    def ready_since(self, now: float) -> float | None:
        """Return from when an item that is read now should lag, or None if it was not ready."""
        seconds = now - self._read_at
        self._read_at = now
        return self._began_at if seconds <= _READY else None
