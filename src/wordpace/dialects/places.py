"""The kinds of place at which an item may have text, and a short way to name many places at once.

A plain `Text` is a delta's text or reasoning, and is smoothed. Each subclass is treated in some other way.
"""

from collections.abc import Iterable, Iterator, Set
from typing import Any, NamedTuple

from wordpace.dialects.base import Text
from wordpace.dialects.fields import Key, Path, elements, fields, get, type_of


class ToolInput(Text):
    """The arguments of a tool call. They count as text only if `kinds` has them."""


class Refusal(Text):
    """Text with which the model declines to answer."""


class Unpaced(Text):
    """Text that `.text()` gives, but that must pass as it came, such as an audio transcript."""


class Replayed(Unpaced):
    """Text that an earlier response has shown already. Filters see it, and views do not give it."""


class Whole(Unpaced):
    """A whole answer, which deltas may have said already. Later versions of it have the same `run`."""


class SoFar(Whole):
    """A whole answer that is not finished, so that it may end in half a tag."""


class FoundText(NamedTuple):
    """A string of an item, and where it is."""

    place: Text
    text: str


class _Match(NamedTuple):
    """A node that fits the start of a pattern."""

    path: Path
    node: Any
    is_thought: bool


def places_in(item: Any, patterns: Iterable[str], thoughts: Set[str] = frozenset()) -> list[Text]:
    """Return the places in what the model said that fit patterns such as "content.*.text|refusal".

    In a pattern, "*" is any element of a list, and "|" stands between names of which any will do.
    A place is reasoning if a field or a type on the way to it is one of `thoughts`.
    """
    places = []
    for pattern in patterns:
        matches = [_Match((), item, is_thought=False)]
        for wanted in pattern.split("."):
            matches = [child for match in matches for child in _children(match, wanted, thoughts)]
        places += [Text(match.path, reasoning=match.is_thought) for match in matches]
    return places


def under(at: Path, places: Iterable[Text]) -> list[Text]:
    """Return the places of a node as an item sees them that has the node at this path."""
    return [place._replace(path=at + place.path) for place in places]


def _children(parent: _Match, wanted: str, thoughts: Set[str]) -> Iterator[_Match]:
    """Yield the children that fit one key of a pattern."""
    node = parent.node
    if get(node, "role") in ("user", "system", "tool"):
        return
    children: Iterable[tuple[Key, Any]]
    if wanted == "*":
        children = elements(node)
    else:
        names = wanted.split("|")
        children = [(name, child) for name, child in fields(node).items() if name in names]
    for key, child in children:
        is_thought = parent.is_thought or key in thoughts or type_of(node) in thoughts
        yield _Match((*parent.path, key), child, is_thought)
