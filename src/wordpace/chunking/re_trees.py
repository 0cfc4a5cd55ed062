"""The tree that `re._parser` makes of a pattern. `clues.py` and the probes of `Replace` work on it.

That module is private and may gain new kinds of node, so whoever reads a tree must be safe with any kind.
"""

import re
from collections.abc import Iterator
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

Node = tuple[Any, Any]
"""A node of the tree: its kind, and arguments that depend on the kind."""

CHARACTERS = {_parser.LITERAL, _parser.NOT_LITERAL, _parser.IN, _parser.ANY, _parser.CATEGORY}
"""The kinds of node that match exactly one character."""
REPEATS = {_parser.MAX_REPEAT, _parser.MIN_REPEAT, _parser.POSSESSIVE_REPEAT}


def tree_of(pattern: re.Pattern[str]) -> Any:
    return _parser.parse(pattern.pattern, pattern.flags & ~re.DEBUG)  # that flag would print the tree


def compiled(tree: Any, nodes: list[Node]) -> re.Pattern[str]:
    """Compile the nodes with the flags and the groups of the tree."""
    pattern: re.Pattern[str] = _compiler.compile(_parser.SubPattern(tree.state, nodes))
    return pattern


def is_one_character(body: Any) -> bool:
    return len(body) == 1 and body[0][0] in CHARACTERS


def has_group_reference(tree: Any) -> bool:
    return any(kind in (_parser.GROUPREF, _parser.GROUPREF_EXISTS) for kind, _ in walk(tree))


def without_groups(nodes: Any) -> Iterator[Node]:
    """Yield the nodes, with the contents of each group in its place, unless the group sets flags."""
    for kind, arguments in nodes:
        if kind is _parser.SUBPATTERN:
            _, added_flags, removed_flags, body = arguments
            if not added_flags and not removed_flags:
                yield from without_groups(body)
                continue
        yield (kind, arguments)


def walk(value: Any) -> Iterator[Node]:
    """Yield every node of a tree, or of the trees among a node's arguments."""
    if isinstance(value, _parser.SubPattern):
        for kind, arguments in value:
            yield (kind, arguments)
            yield from walk(arguments)
    elif isinstance(value, tuple | list):
        for each in value:
            yield from walk(each)
