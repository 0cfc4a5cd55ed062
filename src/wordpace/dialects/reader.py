"""Finding out which dialect a stream is in, and reading its items."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

from wordpace.dialects.base import Dialect
from wordpace.dialects.deltas import Delta, Form, Passing, take_apart
from wordpace.dialects.fields import get

_STRANGERS_BEFORE_WARNING = 20


class Reader:
    """Reads one stream. Its first text settles the dialect: formats share their other events."""

    def __init__(self, candidates: Sequence[type[Dialect]]) -> None:
        self._dialects = [dialect() for dialect in candidates]
        self._strangers: list[str] | None = []  # the items' types, while none has been claimed
        self._latest: Form | None = None

    def more_text(self, item: Any) -> str | None:
        """The item's text, if it is just like the delta before it, as most are. This saves a `read`."""
        if not (form := self._latest):
            return None
        text = item
        for step in form.path:
            text = text.get(step) if text.__class__ is dict else get(text, step)
        return text if text.__class__ is str and form.write(text) == item else None

    def read(self, item: object) -> list[Delta | Passing]:
        parts = list(self._parts(item))
        last = parts[-1]
        self._latest = last.form if isinstance(last, Delta) and not last.first and not last.last else None
        return parts

    def _parts(self, item: object) -> Iterable[Delta | Passing]:
        claimant = None
        for dialect in self._dialects:
            if not dialect.claims(item):
                continue
            self._strangers = None
            claimant = claimant or dialect
            if texts := [text for text in dialect.texts(item) if isinstance(get(item, *text.path), str)]:
                self._dialects = [dialect]
                return take_apart(dialect, item, texts)
        if claimant:
            return [Passing(item, claimant.role(item))]
        if self._strangers is not None:
            self._strangers.append(f"{type(item).__module__}.{type(item).__qualname__}")
            if len(self._strangers) == _STRANGERS_BEFORE_WARNING:
                self.warn_if_unknown()
        return [Passing(item)]

    def warn_if_unknown(self) -> None:
        strangers, self._strangers = self._strangers, None
        if strangers:
            types = ", ".join(name.removeprefix("builtins.") for name in dict.fromkeys(strangers))
            warnings.warn(
                f"wordpace has no dialect for this stream's items ({types}), so they pass unsmoothed",
                stacklevel=1,
            )
