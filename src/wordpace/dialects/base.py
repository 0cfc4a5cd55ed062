"""How a user describes a format. All of this is public."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from enum import Enum, auto
from typing import Any, NamedTuple

from wordpace.dialects.fields import Path, get, given, stored, type_of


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


_KIND_FIELDS = ("type", "event", "object", "event_type", "kind")
_OF_THE_WHOLE = r"((team)?run|stream|response|message|model|agent|workflow)?[._-]?"
_FAILURE_KIND = re.compile(_OF_THE_WHOLE + "(error|failed)", re.IGNORECASE)
_ABORT_KIND = re.compile(_OF_THE_WHOLE + "(abort|aborted|cancell?ed)", re.IGNORECASE)
_TOOL_WORD = re.compile("tool|function", re.IGNORECASE)


def usual_role(item: Any) -> Role:
    """Return an item's role, going by how most formats name their errors and keep-alives."""
    if is_named_a_failure(item) or is_named_an_abort(item):
        return Role.URGENT
    status = get(item, "status_code")  # as DashScope has it
    has_error = get(item, "error") or (isinstance(status, int) and status >= 400)
    if has_error and not _is_about_a_tool(item):
        return Role.URGENT
    return Role.BYSTANDER if get(item, "type") in ("ping", "keepalive") else Role.BARRIER


def is_named_a_failure(item: Any) -> bool:
    return any(_FAILURE_KIND.fullmatch(kind) for kind in kinds_of(item))


def is_named_an_abort(item: Any) -> bool:
    return any(_ABORT_KIND.fullmatch(kind) for kind in kinds_of(item))


def kinds_of(item: Any) -> list[str]:
    """Return the words with which an item says what it is."""
    values = [stored(item, name) for name in _KIND_FIELDS] + [type_of(item)]
    return [value for value in values if isinstance(value, str)]


def _is_about_a_tool(item: Any) -> bool:
    """Return whether the item mentions a tool. A model is told of a tool's error, and goes on."""
    words = [*kinds_of(item), *map(str, given(item)), str(get(item, "role"))]
    return any(_TOOL_WORD.search(word) for word in words)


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
        """Return whether the item is in this format."""

    @abstractmethod
    def texts(self, item: Any) -> Iterable[Text]:
        """Return where a claimed item may have text, in reading order. Places with no string are skipped."""

    def lane(self, item: Any) -> Hashable:
        """Return the speaker that a claimed item belongs to, or None if it is for the whole stream.

        Tuples nest: an item of lane ("a",) is for all the lanes ("a", ...).
        """
        return None

    def role(self, item: Any) -> Role:
        """Return the role of a claimed item that has no text."""
        return usual_role(item)

    def repeats(self, name: str, value: Any) -> bool:
        """Return whether a field is envelope, where its name alone does not tell."""
        return name in self.envelope

    def incoming(self, item: Any) -> Iterable[Any]:
        """Return what to read in place of a claimed item."""
        return (item,)

    def outgoing(self, item: Any) -> Iterable[Any]:
        """Return what to give out in place of a claimed item or piece, to restore what splitting spoils."""
        return (item,)
