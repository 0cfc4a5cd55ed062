"""Finding out which dialect a stream is in, and reading its items."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from wordpace.dialects.base import Dialect, usual_role
from wordpace.dialects.deltas import Delta, Form, Passing, take_apart
from wordpace.dialects.fields import get

_STRANGERS_BEFORE_WARNING = 20


class Reader:
    """Reads one stream. Its first text settles the dialect: formats share their other events."""

    def __init__(self, candidates: Sequence[Callable[[], Dialect]], *, warns: bool) -> None:
        self._dialects = [new_dialect() for new_dialect in candidates]
        self._strangers: list[str] | None = [] if warns else None  # their types, while no item is claimed
        self._latest: Form | None = None  # of the last part read, if that was text without cargo
        self.reads_as_is = False
        """Whether `more_text` may be tried in place of `read`."""
        self.rewrites_output = False

    def more_text(self, item: Any) -> str | None:
        """The item's text, if it differs in nothing else from the delta before it, as most do."""
        if not (form := self._latest):
            return None
        text = item
        for step in form.path:
            text = text.get(step) if text.__class__ is dict else get(text, step)
        return text if text.__class__ is str and form.write(text) == item else None

    def read(self, item: object) -> list[Delta | Passing]:
        dialect = next((dialect for dialect in self._dialects if dialect.claims(item)), None)
        if dialect is None:
            self._note_stranger(item)
            self._latest = None
            return [Passing(item, usual_role(item))]
        self._strangers = None
        return [part for each in dialect.incoming(item) for part in self._parts(dialect, each)]

    def outgoing(self, items: list[Any]) -> list[Any]:
        dialect = self._dialects[0]
        return [out for item in items for out in (dialect.outgoing(item) if dialect.claims(item) else [item])]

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

    def _parts(self, dialect: Dialect, item: object) -> Iterable[Delta | Passing]:
        if self._latest and (text := self.more_text(item)):
            return [Delta(text, self._latest, {}, {})]
        parts = take_apart(dialect, item)
        last = parts[-1]
        self._latest = last.form if isinstance(last, Delta) and not last.first and not last.last else None
        if any(isinstance(part, Delta) for part in parts):
            self._dialects = [dialect]
            self.reads_as_is = type(dialect).incoming is Dialect.incoming
            self.rewrites_output = type(dialect).outgoing is not Dialect.outgoing
        return parts

    def _note_stranger(self, item: object) -> None:
        if self._strangers is not None:
            self._strangers.append(f"{type(item).__module__}.{type(item).__qualname__}")
            if len(self._strangers) == _STRANGERS_BEFORE_WARNING:
                self.warn_if_unknown()
