"""A format as wordpace itself reads it. Nothing here is public.

A built-in `Format` is shared by all streams, and answers from the item alone. Most need no more. Where
an item can be understood or rebuilt only by earlier ones, it names a `Memory`, and each stream gets one.
"""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Set
from typing import Any, NamedTuple

from wordpace.dialects.base import Description, Dialect, Role, Text, usual_role
from wordpace.dialects.fields import Path, get

KINDS = ("text", "reasoning", "tool-input")


class ToolInput(Text):
    """The arguments of a tool call. They count as text only if `kinds` has them."""


class Unpaced(Text):
    """Text that `.text()` gives, but that must pass as it came, such as an audio transcript."""


class Whole(Unpaced):
    """A whole answer, which deltas may have said already. Later versions of it have the same `run`."""


class Bookmark(NamedTuple):
    """Where an item has the number or id that a client resumes from."""

    path: Path
    sequence: str = ""
    """Which of the stream's numberings it is in."""


class Memory:
    """What one stream remembers for its format. The hooks are those of a `Dialect`."""

    def __init__(self, format: Any, kinds: Set[str], parallel: bool) -> None:
        self.format, self.kinds, self.parallel = format, kinds, parallel
        self.start()

    def start(self) -> None:
        """Set up what is to be remembered."""

    def incoming(self, item: Any) -> Iterable[Any]:
        return (item,)

    def outgoing(self, item: Any) -> Iterable[Any]:
        return (item,)

    def lane(self, item: Any) -> Any:
        return self.format.lane(item)

    def role(self, item: Any) -> Any:
        return self.format.role(item)


class Format(Description):
    name: str
    """As the `dialect` option and `Stats` have it."""

    metadata: Set[str] = frozenset()
    """The rest of the metadata. A field that no table names is unknown, and `split.py` is wary of it."""

    varying: Set[str] = frozenset()
    """The rest of the envelope: fields that change from delta to delta, such as a timestamp."""

    copies: Set[str] = frozenset()
    """Fields that may have the text a second time. They then have each piece's."""

    calls: str | None = None
    """The list of tool calls. A call's id and name go with its first character, whatever `envelope` says."""

    memory: type[Memory] = Memory

    has_whole_answers = False
    """Whether `texts` ever gives a `Whole`, so that `.text()` must remember what it has given."""

    waits_at_tools = True
    """False if the source goes on whether it is read or not. See `core/tools.py`."""

    is_pure = True
    """Whether its answers stay the same when a delta's text, metadata or varying fields change."""

    has_loose_shape = False
    """For a `TextField`: a piece has the envelope of its last delta, and blanks are learnt from items."""

    def bookmark(self, item: Any) -> Bookmark | None:
        return None

    def varies(self, path: Path) -> bool:
        return path[-1] in self.varying

    def is_metadata(self, path: Path) -> bool:
        """Whether a table names this field as metadata."""
        return any(path[-1] in table for table in (self.metadata, self.opening, self.closing, self.joins))


class Wrapper(Format):
    """A format whose items hold an item of another. Its tables add to those of the inner one."""

    inner: Format

    def __init__(self) -> None:
        for table in ("envelope", "varying", "metadata", "opening", "closing", "copies", "blanks", "joins"):
            setattr(self, table, getattr(self.inner, table) | getattr(self, table))
        self.calls = self.inner.calls

    @abstractmethod
    def locate(self, item: Any) -> Path | None:
        """Where the inner item is, if there is one."""

    def unwrap(self, item: Any) -> Any:
        return None if (at := self.locate(item)) is None else get(item, *at)

    def claims(self, item: Any) -> bool:
        return self.inner.claims(self.unwrap(item))

    def texts(self, item: Any) -> Iterable[Text]:
        at = self.locate(item) or ()
        return [text._replace(path=at + text.path) for text in self.inner.texts(self.unwrap(item))]

    def lane(self, item: Any) -> Hashable:
        return None if (inner := self.unwrap(item)) is None else self.inner.lane(inner)

    def role(self, item: Any) -> Role:
        return self.inner.role(inner) if self.inner.claims(inner := self.unwrap(item)) else usual_role(inner)

    def repeats(self, name: str, value: Any) -> bool:
        return name in self.envelope or self.inner.repeats(name, value)


class UsersMemory(Memory):
    def incoming(self, item: Any) -> Any:
        return self.format.dialect.incoming(item)

    def outgoing(self, item: Any) -> Any:
        return self.format.dialect.outgoing(item)


class UsersFormat(Format):
    """Stands between one stream's `Dialect` and the rest, so that only its public names are ever read."""

    is_pure = False

    def __init__(self, dialect: Dialect) -> None:
        self.dialect, self.name = dialect, type(dialect).__name__
        if (type(dialect).incoming, type(dialect).outgoing) != (Dialect.incoming, Dialect.outgoing):
            self.memory = UsersMemory

    def claims(self, item: Any) -> bool:
        return self.dialect.claims(item)

    def texts(self, item: Any) -> Iterable[Text]:
        texts = list(self.dialect.texts(item))
        for table in ("opening", "closing", "blanks", "joins", "absorbs_empty"):  # its hooks may change them
            setattr(self, table, getattr(self.dialect, table))
        return texts

    def lane(self, item: Any) -> Hashable:
        return self.dialect.lane(item)

    def role(self, item: Any) -> Role:
        return self.dialect.role(item)

    def repeats(self, name: str, value: Any) -> bool:
        return self.dialect.repeats(name, value)

    def is_metadata(self, path: Path) -> bool:
        return True

    def explain_silence(self, names: str) -> str:
        return f"{self.name} found no text. The fields were: {names}"
