"""Between a stream's items and the smoother's parts: finding the dialect, and calling its hooks."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

from wordpace.dialects.base import Dialect, usual_role
from wordpace.dialects.deltas import Delta, Passing
from wordpace.dialects.fields import get
from wordpace.dialects.shortcut import Shortcut

_STRANGERS_BEFORE_WARNING = 20


class Translator:
    """For one stream. Its first text settles the dialect, because formats share their other events."""

    def __init__(self, candidates: Sequence[Callable[[], Dialect]], *, warns: bool) -> None:
        self._dialects = [new_dialect() for new_dialect in candidates]
        self._strangers: list[str] | None = [] if warns else None  # their types, while no item is claimed
        self._shortcut = Shortcut()
        self._rewrites_output = False
        self.guess = self._shortcut.guess
        """May be tried before `read`: the item's one delta, if that is quickly told."""

    def read(self, item: object) -> Sequence[Delta | Passing]:
        """The parts of an item of the source."""
        dialect = self._dialect_of(item)
        if dialect is None:
            self._note_stranger(item)
            return (Passing(item, usual_role(item)),)
        self._strangers = None
        self._rewrites_output = self._rewrites_output or type(dialect).outgoing is not Dialect.outgoing
        parts = self._shortcut.read(dialect, item)
        if len(self._dialects) > 1 and any(isinstance(part, Delta) for part in parts):
            self._dialects = [dialect]
        return parts

    def outgoing(self, items: list[Any]) -> list[Any]:
        """What to give the consumer in place of these items."""
        if not self._rewrites_output:
            return items
        rewritten: list[Any] = []
        for item in items:
            dialect = self._dialect_of(item)
            rewritten += dialect.outgoing(item) if dialect else (item,)
        return rewritten

    def text_of(self, item: Any, *, reasoning: bool) -> str:
        """The text of an item that has come out of the smoother, which has one at most."""
        dialect = self._dialects[0]
        for text in dialect.texts(item) if dialect.claims(item) else ():
            if isinstance(value := get(item, *text.path), str) and value:
                return value if reasoning or not text.reasoning else ""
        return ""

    def warn_if_unknown(self) -> None:
        strangers, self._strangers = self._strangers, None
        if strangers:
            types = ", ".join(name.removeprefix("builtins.") for name in dict.fromkeys(strangers))
            warnings.warn(
                f"wordpace has no dialect for this stream's items ({types}), so they pass unsmoothed",
                stacklevel=1,
            )

    def _dialect_of(self, item: object) -> Dialect | None:
        for dialect in self._dialects:
            if dialect.claims(item):
                return dialect
        return None

    def _note_stranger(self, item: object) -> None:
        if self._strangers is not None:
            self._strangers.append(f"{type(item).__module__}.{type(item).__qualname__}")
            if len(self._strangers) == _STRANGERS_BEFORE_WARNING:
                self.warn_if_unknown()
