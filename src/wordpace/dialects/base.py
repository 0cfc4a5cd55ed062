"""How a user describes a format. All of this is public."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from enum import Enum, auto
from typing import Any, NamedTuple

from wordpace.dialects.fields import Path, get


class Text(NamedTuple):
    """Where an item may have a string."""

    path: Path
    """The keys, attributes and indexes that lead to it."""

    run: object = None
    """Equal for the texts that continue one another."""

    reasoning: bool = False


class Role(Enum):
    """What an item without text does to the text before it."""

    BARRIER = auto()
    """Ends it, and goes out after it."""

    URGENT = auto()
    """Ends it, and flushes it at once: an error or an abort."""

    BYSTANDER = auto()
    """Leaves it open, and so cuts no word: a keep-alive."""

    PROGRESS = auto()
    """Tells of other work. It is a bystander with `parallel=True`, and a barrier without."""


def usual_role(item: Any) -> Role:
    """Most formats name their errors and keep-alives alike."""
    kind = get(item, "type")
    has_bad_status = isinstance(status := get(item, "status_code"), int) and status >= 400  # as DashScope's
    if kind in ("error", "abort") or get(item, "error") or has_bad_status:
        return Role.URGENT
    return Role.BYSTANDER if kind in ("ping", "keepalive") else Role.BARRIER


class Dialect(ABC):
    """A format of your own: where it has its text, and what the fields beside that are.

    A field's name counts at any depth. Each stream gets its own instance, so the hooks may keep state.
    """

    envelope: Set[str] = frozenset()
    """The fields that every piece repeats. The others are metadata, which appears once."""

    opening: Set[str] = frozenset()
    """Metadata that goes with the text's first character, and not with its last."""

    closing: Set[str] = frozenset()
    """Metadata that ends the text, and follows it in an item of its own."""

    blanks: Mapping[str, object] = {}
    """What stands in for metadata that consumers expect on every item. Other metadata is left out."""

    joins: Mapping[str, Callable[[Any, Any], object]] = {}
    """How two values of a field share a piece. Otherwise the second gets an item with empty text."""

    absorbs_empty = False
    """Whether a delta with empty text gives its metadata to a neighbouring piece, instead of passing."""

    get = staticmethod(get)
    """The value at the end of a path through dicts, lists and objects, or None."""

    @abstractmethod
    def claims(self, item: Any) -> bool:
        """Whether the item is in this format."""

    @abstractmethod
    def texts(self, item: Any) -> Iterable[Text]:
        """Where a claimed item may have text, in reading order. Places without a string are skipped."""

    def lane(self, item: Any) -> Hashable:
        """The speaker that a claimed item belongs to, or None if it is for the whole stream.

        Tuples nest: an item of lane ("a",) is for all the lanes ("a", ...).
        """
        return None

    def role(self, item: Any) -> Role:
        """The role of a claimed item that has no text."""
        return usual_role(item)

    def repeats(self, name: str, value: Any) -> bool:
        """Whether a field is envelope, where its name alone does not tell."""
        return name in self.envelope

    def incoming(self, item: Any) -> Iterable[Any]:
        """What to read in place of a claimed item."""
        return (item,)

    def outgoing(self, item: Any) -> Iterable[Any]:
        """What to give out in place of a claimed item or piece, to restore what splitting spoils."""
        return (item,)
