r"""Clues: short patterns that a text must contain if the user's pattern is to match it.

A search that fails tries every start, and a repeat such as `\S+` reads to the end from each of them. That
takes quadratic time, and a chunker searches again after every delta. So the pattern is split at each part
that has no longest match. What lies between those parts is quick to look for:

    \S+\s+         \S    \S\s    \s
    [^,]*,\s*      ,

A clue only ever spares a search. The user's own pattern still finds every match.

The splitting works on the tree from `re._parser`. That module is private, so only a few kinds of node
are looked into. Any other is kept whole or left out, and both are safe.
"""

import re
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from wordpace.chunking.base import MAX_PIECE

Node = tuple[Any, Any]
"""A node of the tree: its kind, and arguments that depend on the kind."""

_REPEATS = (_parser.MAX_REPEAT, _parser.MIN_REPEAT, _parser.POSSESSIVE_REPEAT)


def clues_of(pattern: re.Pattern[str]) -> list[re.Pattern[str]]:
    """Return patterns that are all found in any text in which this one is found."""
    tree = _parser.parse(pattern.pattern, pattern.flags & ~re.DEBUG)
    if "GROUPREF" in repr(tree):  # a reference to a group means nothing apart from that group
        return []
    return [_compiler.compile(_parser.SubPattern(tree.state, run)) for run in _runs(tree)]


def _runs(sequence: Any) -> list[list[Node]]:
    """Return the runs of nodes that lie between the endless parts of a sequence."""
    runs: list[list[Node]] = [[]]
    for node in _without_groups(sequence):
        kind, arguments = node
        if not _is_endless(_parser.SubPattern(sequence.state, [node])):
            runs[-1].append(node)
        elif kind in _REPEATS and not _is_endless(arguments[-1]):
            # The rounds that a repeat must make touch what is before it, and also what is after it.
            fewest, _, body = arguments
            required = [(_parser.MAX_REPEAT, (fewest, fewest, body))]
            runs[-1] += required
            runs.append(required)
        elif kind is _parser.BRANCH:
            _, alternatives = arguments
            either = (_parser.BRANCH, (None, [_best_run(each) for each in alternatives]))
            runs += [[either], []]
        else:
            runs.append([])
    return [run for run in runs if run]


def _without_groups(sequence: Any) -> list[Node]:
    """Return the nodes, with the contents of each group in its place, unless the group sets flags."""
    nodes: list[Node] = []
    for kind, arguments in sequence:
        if kind is _parser.SUBPATTERN:
            _, added_flags, removed_flags, body = arguments
            if not added_flags and not removed_flags:
                nodes += _without_groups(body)
                continue
        nodes.append((kind, arguments))
    return nodes


def _best_run(sequence: Any) -> Any:
    """Return the run that needs the most characters. Of equals the last is best, since it arrives last."""
    runs = [_parser.SubPattern(sequence.state, run) for run in [[], *_runs(sequence)]]
    return max(reversed(runs), key=lambda run: run.getwidth()[0])


def _is_endless(sequence: Any) -> bool:
    _, widest = sequence.getwidth()
    return bool(widest > MAX_PIECE)
