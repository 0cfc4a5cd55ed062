"""The items that have been written and not yet read. Any thread may add to it.

The writer puts items in, and the stream's source takes them out in the same order. `flush()` and `clear()`
travel among them as signals. Nothing here waits: the inbox calls `on_change`, and the writer wakes whoever
waits. Its size is bounded, so a writer that is too far ahead gets an error.
"""

from collections import deque
from collections.abc import Callable
from itertools import islice
from threading import Lock
from typing import Any, NamedTuple

from wordpace.core.smoother import Signal
from wordpace.dialects.base import Role
from wordpace.dialects.cumulative import Changes
from wordpace.dialects.fields import fields
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.saved import Saver

# At either of these, a write raises. Only a writer that never drains gets so far ahead.
MAX_ITEMS = 250_000
MAX_CHARACTERS = 16 * 1024 * 1024

# Below both of these there is room, so `drain()` returns.
_ROOM_ITEMS = 1000
_ROOM_CHARACTERS = 64 * 1024

_MOST_NODES = 1000  # of one item, that are looked at

EMPTY = object()

NewChanges = Callable[[], Changes] | None

_ENDED = "this writer's block has ended, so what is written now would never be delivered"
_FULL = (
    f"{MAX_ITEMS:,} items or {MAX_CHARACTERS >> 20} Mi characters are waiting for the callback. "
    "Call the writer's drain() between writes, which waits for room"
)


class BlockFailedError(Exception):
    """Ends the source when the user's block has raised. As any failure does, it flushes the held text."""


class _Entry(NamedTuple):
    item: Any
    characters: int


class Inbox:
    """The bounded queue between one writer and its stream."""

    def __init__(self, on_change: Callable[[], None], new_changes: NewChanges) -> None:
        """`on_change` is called, in any thread, when there may be an item, room or an end.

        `new_changes` is for cumulative items, of which only what is new may wait here.
        """
        self.callback_error: BaseException | None = None
        self._on_change = on_change
        self._lock = Lock()
        self._items: deque[_Entry] = deque()
        self._saver = Saver()
        self._new_changes = new_changes
        self._changes: Changes | None = None
        self._forget_snapshots()
        self._characters = 0
        self._clears = 0
        self._is_closed = False
        self._has_failed = False

    def put(self, item: object) -> None:
        with self._lock:
            self.check()
            if self._is_closed:
                raise RuntimeError(_ENDED)
            if len(self._items) >= MAX_ITEMS or self._characters >= MAX_CHARACTERS:
                raise BufferError(_FULL)
            was_empty = not self._items
            entry = self._entry_for(item)
            self._items.append(entry)
            self._characters += entry.characters
        if was_empty:
            self._on_change()

    def flush(self, *, continues: bool) -> None:
        """Queue the end of the piece in hand, and of the answer unless that `continues`."""
        if continues:
            signal = Signal(None, meanings={Meaning.TOOL_CALL, Meaning.HOSTED_TOOL})
        else:
            signal = Signal(None, meanings={Meaning.RESPONSE_END}, ending="finished")
        with self._lock:
            if not self._is_closed and not self._is_flushed(continues=continues):
                self._items.append(_Entry(signal, 0))
        self._on_change()

    def clear(self, drop_until: Callable[[Signal], None]) -> None:
        """Empty the inbox. What has already been read is for `drop_until` to deal with."""
        with self._lock:
            self._clears += 1
            signal = Signal(None, role=Role.URGENT, meanings={Meaning.RESPONSE_END}, ending="finished")
            signal.clear = self._clears
            drop_until(signal)
            self._items = deque([_Entry(signal, 0)])
            self._characters = 0
            self._forget_snapshots()
        self._on_change()

    def take(self) -> Any:
        """Remove and return the next item, or return `EMPTY`."""
        with self._lock:
            if not self._items:
                return EMPTY
            had_room = self.has_room()
            entry = self._items.popleft()
            self._characters -= entry.characters
        if not had_room and self.has_room():
            self._on_change()
        return entry.item

    def close(self, *, failed: bool = False) -> None:
        with self._lock:
            if failed:  # first, since `has_run_out` takes no lock
                self._has_failed = True
            self._is_closed = True
        self._on_change()

    def has_news(self) -> bool:
        return bool(self._items) or self._is_closed

    def has_room(self) -> bool:
        if self._is_closed:  # so that no one waits for ever
            return True
        return len(self._items) < _ROOM_ITEMS and self._characters < _ROOM_CHARACTERS

    def has_run_out(self) -> bool:
        """Return whether the inbox is closed and empty. If so, and the block failed, raise that instead."""
        is_over = self._is_closed and not self._items
        if is_over and self._has_failed:
            raise BlockFailedError
        return is_over

    def check(self) -> None:
        """Raise what the callback has raised, if anything."""
        if self.callback_error is not None:
            raise self.callback_error

    def _entry_for(self, item: object) -> _Entry:
        """Return what is kept of an item: what is new in it, or else a form that its writer cannot change."""
        if self._changes:
            change = self._changes.of(item)
            if change:
                return _Entry(change, _characters_in(change))
        characters = _characters_in(item)
        if isinstance(item, str):
            return _Entry(item, characters)
        return _Entry(self._saver.save(item), characters)

    def _is_flushed(self, *, continues: bool) -> bool:
        """Return whether the last entry is a signal that does all that this flush would."""
        if not self._items:
            return False
        last = self._items[-1].item
        return type(last) is Signal and (continues or last.ending is not None)

    def _forget_snapshots(self) -> None:
        """Make all of the next cumulative item count as new."""
        if self._new_changes:
            self._changes = self._new_changes()


def _characters_in(item: object) -> int:
    """Count the characters in an item of any shape, up to a limit: it may lead to an agent, or to itself."""
    size = 0
    nodes = [item]
    for node in islice(nodes, _MOST_NODES):  # the list grows during the loop
        if isinstance(node, str | bytes):
            size += len(node)
        elif isinstance(node, list | tuple):
            nodes += node
        else:
            nodes += fields(node).values()
    return size
