r"""Clues: short patterns that a text must contain if the user's pattern is to match it.

A search that fails tries every start, and a repeat such as `\S+` reads to the end from each of them. That
takes quadratic time, and a chunker searches again after every delta. So the pattern is split at each part
that has no longest match. What lies between those parts is quick to look for:

    \S+\s+         \S    \S\s    \s
    [^,]*,\s*      ,

A clue only ever spares a search. The user's own pattern still finds every match.

The splitting works on the tree of `re_trees.py`. Only a few kinds of node are looked into. Any other is
kept whole or left out, and both are safe.
"""

import re
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from wordpace.chunking.base import MAX_PIECE
from wordpace.chunking.re_trees import REPEATS, Node, compiled, has_group_reference, tree_of, without_groups


def clues_of(pattern: re.Pattern[str]) -> list[re.Pattern[str]]:
    """Return patterns that are all found in any text in which this one is found."""
    tree = tree_of(pattern)
    if has_group_reference(tree):  # a reference to a group means nothing apart from that group
        return []
    return [compiled(tree, stretch) for stretch in _stretches(tree)]


def _stretches(sequence: Any) -> list[list[Node]]:
    """Return the stretches of nodes that lie between the endless parts of a sequence."""
    stretches: list[list[Node]] = [[]]
    for node in without_groups(sequence):
        kind, arguments = node
        if not _is_endless(_parser.SubPattern(sequence.state, [node])):
            stretches[-1].append(node)
        elif kind in REPEATS and not _is_endless(arguments[-1]):
            # The rounds that a repeat must make touch what is before it, and also what is after it.
            fewest, _, body = arguments
            required = [(_parser.MAX_REPEAT, (fewest, fewest, body))]
            stretches[-1] += required
            stretches.append(required)
        elif kind is _parser.BRANCH:
            _, alternatives = arguments
            either = (_parser.BRANCH, (None, [_best_stretch(each) for each in alternatives]))
            stretches += [[either], []]
        else:
            stretches.append([])
    return [stretch for stretch in stretches if stretch]


def _best_stretch(sequence: Any) -> Any:
    """Return the stretch that needs the most characters. Of equals, take the one that arrives last."""
    stretches = [_parser.SubPattern(sequence.state, stretch) for stretch in [[], *_stretches(sequence)]]
    return max(reversed(stretches), key=lambda stretch: stretch.getwidth()[0])


def _is_endless(sequence: Any) -> bool:
    _, widest = sequence.getwidth()
    return bool(widest > MAX_PIECE)
