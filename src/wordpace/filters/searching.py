"""Searching for a pattern of `re` without the quadratic time that an opening such as `<[^>]*` would take."""

import re
from collections.abc import Callable
from re import _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

from wordpace.chunking.re_trees import (
    REPEATS,
    Node,
    compiled,
    has_group_reference,
    is_one_character,
    without_groups,
)


class _Opening(NamedTuple):
    """The start of a pattern: a part of fixed width, and then an unbounded repeat of one character."""

    width: int
    """Of the fixed part."""
    shortest: list[Node]
    """The fixed part, and as few characters as the repeat needs."""
    longest: list[Node]
    """The fixed part, and as many characters as the repeat can take."""


class Searcher:
    """Searches as `re` does, but does not try one row of characters again and again.

    If `<[^>]*>` fails at the start of `<a<a<a`, it has tried every place at which the row could end. The
    later starts within the row have no other place to try, and would only make the search quadratic.
    """

    def __init__(self, tree: Any, transform: Callable[[Any], list[Node]]) -> None:
        """Search for what `transform` makes of the tree's nodes."""
        self._whole = compiled(tree, transform(tree))
        self._opening = _opening_of(tree)
        if self._opening:
            self._shortest_opening = compiled(tree, transform(self._opening.shortest))
            self._longest_opening = compiled(tree, self._opening.longest)

    def search(self, text: str, start: int) -> re.Match[str] | None:
        if self._opening is None:
            return self._whole.search(text, start)
        while start <= len(text):
            candidate = self._shortest_opening.search(text, start)
            if candidate is None:
                break
            match = self._whole.match(text, candidate.start())
            if match:
                return match
            row = self._longest_opening.match(text, candidate.start())
            row_end = row.end() if row else 0
            start = max(candidate.start(), row_end - self._opening.width) + 1
        return None


def _opening_of(tree: Any) -> _Opening | None:
    """Return the pattern's opening, if it has one and the rest does not depend on where that began."""
    if has_group_reference(tree):
        return None
    fixed: list[Node] = []
    width = 0
    for node in without_groups(tree):
        kind, arguments = node
        if kind in REPEATS:
            fewest, most, body = arguments
            if most == _parser.MAXREPEAT and is_one_character(body):
                shortest = [*fixed, (_parser.MAX_REPEAT, (fewest, fewest, body))]
                longest = [*fixed, (_parser.MAX_REPEAT, (fewest, most, body))]
                return _Opening(width, shortest, longest)
        narrowest, widest = _parser.SubPattern(tree.state, [node]).getwidth()
        if narrowest != widest:
            return None
        fixed.append(node)
        width += narrowest
    return None
