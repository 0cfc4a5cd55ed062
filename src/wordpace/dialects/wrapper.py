"""A format whose items hold the items of another, as a framework's events hold a provider's.

A wrapper says only where the inner item is. Each question about that item then goes to the inner format,
and each path in the answer is made to start at the outer item.
"""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Set
from typing import Any, Self

from wordpace.dialects.base import Text
from wordpace.dialects.fields import Path, get, put
from wordpace.dialects.format import Format
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.places import under
from wordpace.endings import Ending

_ADDED_UP = (  # the tables that a wrapper adds to those of its inner format
    *("envelope", "varying", "metadata", "opening", "closing", "copies", "blanks", "joins"),
    *("thoughts", "spellings", "app_fields"),
)


class Wrapper(Format):
    """A subclass gives `inner` and `locate`. Its own `meanings` are for the items that hold no inner one."""

    inner: Format

    @abstractmethod
    def locate(self, item: Any) -> Path | None:
        """Return where the inner item is, if there is one."""

    def unwrap(self, item: Any) -> Any:
        """Return the inner item, or None if there is none."""
        at = self.locate(item)
        return None if at is None else get(item, *at)

    def for_stream(self, kinds: Set[str], parallel: bool, is_filtered: bool = False) -> Self:
        own = super().for_stream(kinds, parallel, is_filtered)
        inner = self.inner.for_stream(kinds, parallel, is_filtered)
        own.inner = inner
        for table in _ADDED_UP:
            setattr(own, table, getattr(inner, table) | getattr(own, table))
        own.calls = inner.calls
        own.hosts_tools = inner.hosts_tools
        return own

    def claims(self, item: Any) -> bool:
        return self.inner.claims(self.unwrap(item))

    def texts(self, item: Any) -> Iterable[Text]:
        at = self.locate(item) or ()
        return under(at, self.inner.texts(self.unwrap(item)))

    def lane(self, item: Any) -> Hashable:
        inner = self.unwrap(item)
        return None if inner is None else self.inner.lane(inner)

    def meanings_of(self, item: Any) -> Set[Meaning]:
        inner = self.unwrap(item)
        return super().meanings_of(item) if inner is None else self.inner.meanings_of(inner)

    def note(self, item: Any) -> None:
        inner = self.unwrap(item)
        if inner is not None:
            self.inner.note(inner)

    def needs_every_note(self) -> bool:
        return self.inner.needs_every_note()

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        return self.inner.speaker_of(lane)

    def reason_in(self, item: Any) -> object:
        inner = self.unwrap(item)
        return super().reason_in(item) if inner is None else self.inner.reason_in(inner)

    def ending_of(self, item: Any) -> Ending | None:
        inner = self.unwrap(item)
        return super().ending_of(item) if inner is None else self.inner.ending_of(inner)

    def speaker_name(self, item: Any) -> object:
        return self.inner.speaker_name(self.unwrap(item))

    def each_choice(self, item: Any) -> Iterable[Any]:
        at = self.locate(item)
        if at is None:
            return ()
        return [put(item, at, each) for each in self.inner.each_choice(get(item, *at))]

    def ending_without_reason(self, item: Any) -> Ending | None:
        return self.inner.ending_without_reason(self.unwrap(item))

    def has_endings(self) -> bool:
        return True

    def restated(self, item: Any) -> Iterable[Text]:
        at = self.locate(item)
        if at is None:
            return super().restated(item)
        return under(at, self.inner.restated(get(item, *at)))

    def with_thought(self, item: Any, path: Path, thought: str) -> Any:
        at = self.locate(item)
        if not at:
            return None
        inner = self.inner.with_thought(get(item, *at), path[len(at) :], thought)
        return None if inner is None else put(item, at, inner)

    def repeats(self, name: str, value: Any) -> bool:
        return name in self.envelope or self.inner.repeats(name, value)
