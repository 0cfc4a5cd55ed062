"""What a dialect says about its format."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from enum import Enum, auto
from typing import Any, NamedTuple

from wordpace.dialects.fields import Path, get

KINDS = ("text", "reasoning", "tool-input")
DEFAULT_KINDS = frozenset({"text", "reasoning"})

LaneName = tuple[Hashable, ...]


class Text(NamedTuple):
    """Where an item may have a string."""

    path: Path
    """The keys, attributes and indexes that lead to it."""

    run: object = None
    """Equal for the texts that continue one another."""

    reasoning: bool = False


class ToolInput(Text):
    """The arguments of a tool call. A dialect names these only if `kinds` has them."""


class Unpaced(Text):
    """Text that `.text()` gives, but that must pass as it came, such as an audio transcript."""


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
    if kind in ("error", "abort") or get(item, "error"):
        return Role.URGENT
    return Role.BYSTANDER if kind in ("ping", "keepalive") else Role.BARRIER


class Dialect(ABC):
    """A description of one stream format. Each stream gets its own instance.

    The fields beside the path to a text are its envelope, which every piece repeats, or its metadata,
    which appears once. Metadata goes with the text's last character unless it is named below.
    """

    envelope: Set[str] = frozenset()

    opening: Set[str] = frozenset()
    """Metadata that goes with the text's first character."""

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

    # The rest is for the built-in dialects, and may change.

    _kinds: Set[str] = DEFAULT_KINDS

    _metadata: Set[str] | None = None
    """The known fields that are not named above. With it, `classify.py` is wary of all others."""

    _calls: str | None = None
    """The list of tool calls. A call's id and name go with its first character, whatever `envelope` says."""

    _varying: Set[str] = frozenset()
    """Envelope fields that change from delta to delta, and say nothing of the run."""

    _latest_wins = False
    """Whether a piece has the envelope of the last delta in it, and not of the first."""

    _is_predictable = False
    """Lets the fast path skip every hook for a delta like an earlier one. See `shortcut.py`."""

    _listens = False
    """Whether `incoming` learns from each delta, so that the fast path must still call it."""

    def _choose(self, kinds: Set[str]) -> None:
        object.__setattr__(self, "_kinds", kinds)  # a user's dialect may be frozen

    def _rewrites_output(self) -> bool:
        return type(self).outgoing is not Dialect.outgoing

    def _learn_from(self, item: Any, delta: Any) -> None:
        """Called when an item of a new shape turns out to be just this delta."""
        return

    def _explain_silence(self, names: str) -> str | None:
        """Why no item was claimed, given the names of the fields that they had."""
        return None


def lane_of(dialect: Dialect, item: Any) -> LaneName:
    lane = dialect.lane(item)
    name = () if lane is None else lane if isinstance(lane, tuple) else (lane,)
    try:
        hash(name)
    except TypeError:  # a server may send anything as an id
        return tuple(map(repr, name))
    return name
