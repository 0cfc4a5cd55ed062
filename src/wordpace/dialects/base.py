"""What a dialect says about its format."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple

from wordpace.dialects.fields import Path


class Text(NamedTuple):
    """One string in an item."""

    path: Path
    """The keys, attributes and indexes that lead to it."""

    run: Hashable = None
    """Equal for the texts that continue one another."""


class Role(Enum):
    """What an item without text does to the text before it."""

    BARRIER = auto()
    """Ends it, and goes out after it."""

    URGENT = auto()
    """Ends it, and flushes it at once: an error or an abort."""

    BYSTANDER = auto()
    """Leaves it open, and so cuts no word: a keep-alive."""


class Dialect(ABC):
    """A description of one stream format. Each stream gets its own instance.

    The fields beside the path to a text are its envelope, which every piece repeats, or its cargo,
    which appears once. Cargo goes with the text's last character unless it is named below.
    """

    envelope: ClassVar[Set[str]] = frozenset()

    opening: ClassVar[Set[str]] = frozenset()
    """Cargo that goes with the text's first character."""

    closing: ClassVar[Set[str]] = frozenset()
    """Cargo that ends the text, and follows it in an item of its own."""

    blanks: ClassVar[Mapping[str, object]] = {}
    """What stands in for cargo that readers expect on every item. Other cargo is just left out."""

    joins: ClassVar[Mapping[str, Callable[[Any, Any], object]]] = {}
    """How two values of a field share a piece. Otherwise the second gets an item with empty text."""

    @abstractmethod
    def claims(self, item: Any) -> bool:
        """Whether the item is in this format."""

    @abstractmethod
    def texts(self, item: Any) -> Iterable[Text]:
        """Where a claimed item may have text, in reading order."""

    def role(self, item: Any) -> Role:
        """The role of a claimed item that has no text."""
        return Role.BARRIER
