"""The items that have been written and not yet read. Any thread may add to it."""

from collections import deque
from collections.abc import Callable
from itertools import islice
from threading import Lock
from typing import Any

from wordpace.core.smoother import Signal
from wordpace.dialects.base import Role
from wordpace.dialects.cumulative import Changes
from wordpace.dialects.fields import fields
from wordpace.dialects.format import Meaning
from wordpace.dialects.saved import Saver

MAX_ITEMS, MAX_CHARACTERS = 250_000, 16 * 1024 * 1024
_ROOM_ITEMS, _ROOM_CHARACTERS = 1000, 64 * 1024  # below both, there is room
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


class Inbox:
    def __init__(self, on_change: Callable[[], None], new_changes: NewChanges) -> None:
        """`on_change` is called, in any thread, when there may be an item, room or an end.

        `new_changes` is for cumulative items, of which only what is new may wait here.
        """
        self.callback_error: BaseException | None = None
        self._on_change = on_change
        self._lock = Lock()
        self._items: deque[tuple[Any, int]] = deque()  # each with its characters
        self._saver = Saver()
        self._new_changes = new_changes
        self._changes = new_changes() if new_changes else None
        self._characters = self._clears = 0
        self._is_closed = self._has_failed = False

    def put(self, item: object) -> None:
        with self._lock:
            self.check()
            if self._is_closed:
                raise RuntimeError(_ENDED)
            if len(self._items) >= MAX_ITEMS or self._characters >= MAX_CHARACTERS:
                raise BufferError(_FULL)
            was_empty = not self._items
            change = self._changes.of(item) if self._changes else None
            size = _characters_in(change or item)
            self._items.append((change or (item if isinstance(item, str) else self._saver.save(item)), size))
            self._characters += size
        if was_empty:
            self._on_change()

    def flush(self, *, continues: bool) -> None:
        signal = Signal(None, meanings={Meaning.TOOL_CALL, Meaning.HOSTED_TOOL})
        if not continues:
            signal = Signal(None, meanings={Meaning.RESPONSE_END}, ending="finished")
        with self._lock:
            last = self._items[-1][0] if self._items else None
            is_needless = type(last) is Signal and (continues or last.ending is not None)
            if not self._is_closed and not is_needless:
                self._items.append((signal, 0))
        self._on_change()

    def clear(self, drop_until: Callable[[Signal], None]) -> None:
        """Empty the inbox. What has already been read is for `drop_until` to deal with."""
        with self._lock:
            self._clears += 1
            signal = Signal(None, role=Role.URGENT, meanings={Meaning.RESPONSE_END}, ending="finished")
            signal.clear = self._clears
            drop_until(signal)
            self._items, self._characters = deque([(signal, 0)]), 0
            self._changes = self._new_changes() if self._new_changes else None
        self._on_change()

    def take(self) -> Any:
        """The next item, or `EMPTY`."""
        with self._lock:
            if not self._items:
                return EMPTY
            had_room, (item, size) = self.has_room(), self._items.popleft()
            self._characters -= size
        if not had_room and self.has_room():
            self._on_change()
        return item

    def close(self, *, failed: bool = False) -> None:
        with self._lock:
            self._is_closed, self._has_failed = True, self._has_failed or failed
        self._on_change()

    def has_news(self) -> bool:
        return bool(self._items) or self._is_closed

    def has_room(self) -> bool:
        return self._is_closed or (len(self._items) < _ROOM_ITEMS and self._characters < _ROOM_CHARACTERS)

    def has_run_out(self) -> bool:
        """Raises `BlockFailedError` in place of saying so, if that is how it ended."""
        is_over = self._is_closed and not self._items
        if is_over and self._has_failed:
            raise BlockFailedError
        return is_over

    def check(self) -> None:
        if self.callback_error is not None:
            raise self.callback_error


def _characters_in(item: object) -> int:
    """In a string, or in the strings of an item of any shape. It may lead to a whole agent, or to itself."""
    size, nodes = 0, [item]
    for node in islice(nodes, _MOST_NODES):
        if isinstance(node, str | bytes):
            size += len(node)
        else:
            nodes += node if isinstance(node, list | tuple) else fields(node).values()
    return size
