"""The shared wrapper, for formats whose items hold an item of another format."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Set
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text, usual_role
from wordpace.dialects.fields import Path, get, put


class Enclosing(Dialect):
    """A subclass says where the inner item is, and classifies the fields around it."""

    def __init__(self, inner: Dialect) -> None:
        self._inner = inner
        self._adopt()

    @abstractmethod
    def locate(self, item: Any) -> Path | None:
        """Where the inner item is, if this is a wrapper."""

    def scope(self, item: Any) -> object:
        """What the wrapper adds to the identity of a run."""
        return None

    def claims(self, item: Any) -> bool:
        at = self.locate(item)
        return at is not None and self._inner.claims(get(item, *at))

    def texts(self, item: Any) -> Iterable[Text]:
        if (at := self.locate(item)) is None:
            return []
        scope = self.scope(item)
        return [
            type(text)(at + text.path, (scope, text.run), text.reasoning)
            for text in self._inner.texts(get(item, *at))
        ]

    def lane(self, item: Any) -> Hashable:
        at = self.locate(item)
        return None if at is None else self._inner.lane(get(item, *at))

    def role(self, item: Any) -> Role:
        if (at := self.locate(item)) is None:
            return Role.BARRIER
        inner = get(item, *at)
        return self._inner.role(inner) if self._inner.claims(inner) else usual_role(inner)

    def repeats(self, name: str, value: Any) -> bool:
        return name in type(self).envelope or self._inner.repeats(name, value)

    def incoming(self, item: Any) -> Iterable[Any]:
        return self._within(item, self._inner.incoming)

    def outgoing(self, item: Any) -> Iterable[Any]:
        return self._within(item, self._inner.outgoing)

    @property
    def _is_predictable(self) -> bool:  # type: ignore[override]
        return self._inner._is_predictable

    def _rewrites_output(self) -> bool:
        return type(self).outgoing is not Enclosing.outgoing or self._inner._rewrites_output()

    def _choose(self, kinds: Set[str]) -> None:
        super()._choose(kinds)
        self._inner._choose(kinds)
        self._adopt()

    def _adopt(self) -> None:
        """Add the inner dialect's tables to the wrapper's own."""
        own, inner = type(self), self._inner
        self.envelope, self._varying = {*inner.envelope, *own.envelope}, {*inner._varying, *own._varying}
        self.opening, self.closing, self.absorbs_empty = inner.opening, inner.closing, inner.absorbs_empty
        self.blanks, self.joins = {**inner.blanks, **own.blanks}, {**inner.joins, **own.joins}
        self._listens = inner._listens
        self._metadata, self._calls, self._latest_wins = inner._metadata, inner._calls, inner._latest_wins

    def _within(self, item: Any, rewrite: Callable[[Any], Iterable[Any]]) -> list[Any]:
        if (at := self.locate(item)) is None or not self._inner.claims(inner := get(item, *at)):
            return [item]
        return [item if part is inner else put(item, at, part) for part in rewrite(inner)]
