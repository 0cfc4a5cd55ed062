"""Formats that wrap the items of another."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text
from wordpace.dialects.fields import Path, get, put


class Enclosing(Dialect):
    def __init__(self, inner: Dialect) -> None:
        self._inner = inner
        self.opening, self.closing, self.absorbs_empty = inner.opening, inner.closing, inner.absorbs_empty
        self.blanks = {**inner.blanks, **self.blanks}
        self.joins = {**inner.joins, **self.joins}
        self._varying = {*inner._varying, *self._varying}

    @property
    def _is_predictable(self) -> bool:  # type: ignore[override]
        return self._inner._is_predictable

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
        at = self.locate(item)
        for path, run, reasoning in () if at is None else self._inner.texts(get(item, *at)):
            yield Text((*(at or ()), *path), (self.scope(item), run), reasoning)

    def lane(self, item: Any) -> Hashable:
        at = self.locate(item)
        return None if at is None else self._inner.lane(get(item, *at))

    def role(self, item: Any) -> Role:
        at = self.locate(item)
        return Role.BARRIER if at is None else self._inner.role(get(item, *at))

    def repeats(self, name: str, value: Any) -> bool:
        return name in self.envelope or self._inner.repeats(name, value)

    def incoming(self, item: Any) -> Iterable[Any]:
        return self._within(item, self._inner.incoming)

    def outgoing(self, item: Any) -> Iterable[Any]:
        return self._within(item, self._inner.outgoing)

    def _within(self, item: Any, rewrite: Callable[[Any], Iterable[Any]]) -> list[Any]:
        if (at := self.locate(item)) is None:
            return [item]
        inner = get(item, *at)
        return [item if part is inner else put(item, at, part) for part in rewrite(inner)]
