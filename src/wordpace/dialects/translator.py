"""Between a stream's items and the smoother's parts: finding the dialect, and calling its hooks."""

from collections.abc import Callable, Sequence, Set
from typing import Any

from wordpace.dialects.base import DEFAULT_KINDS, Dialect, ToolInput, usual_role
from wordpace.dialects.deltas import Delta, Passing
from wordpace.dialects.fields import get
from wordpace.dialects.shortcut import Shortcut
from wordpace.dialects.strangers import Strangers


class Translator:
    """For one stream. Its first text settles the dialect, because formats share their other events."""

    def __init__(
        self, candidates: Sequence[Callable[[], Dialect]], kinds: Set[str], strangers: Strangers | None = None
    ) -> None:
        self._kinds = kinds
        self._dialects: list[Dialect] = []
        self._unmade = list(reversed(candidates))  # most streams never get as far as asking these
        named = self._make_next() if len(candidates) == 1 else None
        self._strangers: Strangers | None = strangers or Strangers(named)
        self._shortcut = Shortcut()
        self._rewrites_output = False
        self.guess = self._shortcut.guess
        """May be tried before `read`: the item's one delta, if that is quickly told."""

    def read(self, item: object) -> Sequence[Delta | Passing]:
        """The parts of an item of the source."""
        dialect = self._dialect_of(item)
        if dialect is None:
            if self._strangers:
                self._strangers.note(item)
            return (Passing(item, usual_role(item)),)
        parts = self._shortcut.read(dialect, item)
        self._rewrites_output = self._rewrites_output or dialect._rewrites_output()
        if (self._unmade or len(self._dialects) > 1) and any(isinstance(part, Delta) for part in parts):
            self._dialects, self._unmade = [dialect], []
        if self._strangers and self._strangers.is_settled_by(parts):
            self._strangers = None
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
        """The text of an item that has come out of the smoother."""
        dialect, shown = self._dialect_of(item), ""
        for text in dialect.texts(item) if dialect else ():
            is_wanted = (reasoning or not text.reasoning) and not isinstance(text, ToolInput)
            if is_wanted and isinstance(value := get(item, *text.path), str):
                shown += "" if text.reasoning and value == shown else value  # some give it in two fields
        return shown

    def insist_on_text(self) -> None:
        """Make it an error if the stream turns out to be in no known format."""
        if strangers := self._strangers:
            strangers.is_an_error = True

    def end(self) -> None:
        strangers, self._strangers = self._strangers, None
        if strangers:
            strangers.report()

    def _dialect_of(self, item: object) -> Dialect | None:
        for dialect in self._dialects:
            if dialect.claims(item):
                return dialect
        while self._unmade:
            if (dialect := self._make_next()).claims(item):
                return dialect
        return None

    def _make_next(self) -> Dialect:
        self._dialects.append(dialect := self._unmade.pop()())
        if self._kinds != DEFAULT_KINDS:
            dialect._choose(self._kinds)
        return dialect
