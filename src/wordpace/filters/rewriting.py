"""Rewriting a pattern of `re`, so that its match shows whether it needs more text.

The rewritten pattern is run on the text with one extra character, the sentinel, which stands for all that is
still to come. Each part of it does what it did before, except that it takes the sentinel where it would have
looked at it. From there on every part succeeds. So an attempt needs more text just if its match includes the
sentinel. The order of the alternatives is kept, so a lazy `BEGIN.*?END` is decided as soon as `END` has come.

A kind of node that is not known here always needs more text.
"""

import re
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from wordpace.chunking.re_trees import CHARACTERS, REPEATS, Node, is_one_character, walk

SENTINEL = "\0"
"""Any character would do, since it is known by being the last."""

LONGEST_CONTEXT = 4096
"""The characters that are kept before a match, if it is not known how far back the pattern looks."""

_LOOKAROUNDS = {_parser.ASSERT, _parser.ASSERT_NOT}
_AHEAD = 1  # the directions of a lookaround, as `re._parser` writes them
_BEHIND = -1

_ANY_CHARACTER: Node = _parser.parse(r"(?s:.)")[0]
_END: Node = _parser.parse(r"\Z")[0]
_TAKE_SENTINEL: list[Node] = list(_parser.parse(r"(?s:.)?\Z"))
_TAKE_LINE_BREAK_AND_SENTINEL: list[Node] = list(_parser.parse(r"\n?(?s:.)?\Z"))
_TAKE_ALL: list[Node] = list(_parser.parse(r"(?s:.)*"))


class Rewriter:
    """Rewrites one pattern's tree. In the comments, `TAKE` is a step that succeeds only at the sentinel."""

    def __init__(self, tree: Any) -> None:
        self._tree = tree
        groups = [arguments for kind, arguments in walk(tree) if kind is _parser.SUBPATTERN]
        self._group_bodies = {number: body for number, _, _, body in groups}
        self._has_local_flags = any(added or removed for _, added, removed, _ in groups)
        self.context_size = 1  # `\b` and `^` look one character back. Rewriting a lookbehind adds to it.

    def rewrite(self, nodes: Any) -> list[Node]:
        """Return the nodes, each changed to take the sentinel where it would look at it."""
        return [self._rewrite_node(node) for node in nodes]

    def _rewrite_node(self, node: Node) -> Node:
        kind, arguments = node
        if kind in CHARACTERS or kind is _parser.FAILURE:
            return self._either([node], _TAKE_SENTINEL)
        if kind in REPEATS:
            return self._rewrite_repeat(node)
        if kind in _LOOKAROUNDS:
            return self._rewrite_lookaround(node)
        if kind is _parser.AT:
            return self._rewrite_anchor(node)
        if kind is _parser.GROUPREF:
            return self._rewrite_backreference(node)
        if kind is _parser.BRANCH:
            _, alternatives = arguments
            return self._either(*map(self.rewrite, alternatives))
        if kind is _parser.SUBPATTERN:
            number, added_flags, removed_flags, body = arguments
            return (kind, (number, added_flags, removed_flags, self._rewrite_body(body)))
        if kind is _parser.ATOMIC_GROUP:
            return (kind, self._rewrite_body(arguments))
        if kind is _parser.GROUPREF_EXISTS:
            number, if_set, if_unset = arguments
            return (kind, (number, self._rewrite_body(if_set), self._rewrite_body(if_unset or [])))
        self.context_size += LONGEST_CONTEXT
        return (_parser.ATOMIC_GROUP, self._sequence(_TAKE_ALL))

    def _rewrite_repeat(self, node: Node) -> Node:
        kind, (fewest, most, body) = node
        if not is_one_character(body):
            return (kind, (fewest, most, self._rewrite_body(body)))
        # `re` is far quicker at a repeat of one character, so `a{2,5}` becomes `a{0,4}+TAKE|a{2,5}`.
        wanted = fewest if kind is _parser.MIN_REPEAT else most
        if wanted == 0:
            return node
        return self._either(self._short_row(body, wanted), [node])

    def _rewrite_lookaround(self, node: Node) -> Node:
        _, (direction, body) = node
        body_needs_more = [(_parser.ATOMIC_GROUP, self._rewrite_body(body)), _END]
        if direction == _AHEAD:
            return self._either(body_needs_more, [node])
        # A lookbehind may hold a lookahead or a `$`. So step back, and see whether its body needs more.
        width, _ = body.getwidth()
        self.context_size += width
        look = (_parser.ASSERT, (_AHEAD, self._sequence(body_needs_more)))
        step = (_parser.MAX_REPEAT, (width, width, self._sequence([_ANY_CHARACTER])))
        look_from_behind = (_parser.ASSERT, (_BEHIND, self._sequence([look, step])))
        return self._either(_TAKE_SENTINEL, [look_from_behind, *_TAKE_ALL], [node])

    def _rewrite_anchor(self, node: Node) -> Node:
        _, anchor = node
        is_multiline = self._tree.state.flags & re.MULTILINE and not self._has_local_flags
        if anchor is _parser.AT_END and not is_multiline:  # `$` matches before a line break that is the last
            return self._either(_TAKE_LINE_BREAK_AND_SENTINEL, [node])
        return self._either(_TAKE_SENTINEL, [node])

    def _rewrite_backreference(self, node: Node) -> Node:
        """Make it wait while the rest of the text is shorter than its group can be, and of its characters."""
        _, number = node
        group = self._group_bodies[number]
        characters = [[each] for each in walk(group) if each[0] in CHARACTERS]
        has_backreference = any(kind is _parser.GROUPREF for kind, _ in walk(group))
        if self._has_local_flags or has_backreference or not characters:
            characters = [[_ANY_CHARACTER]]
        _, longest = group.getwidth()
        character = self._sequence([self._either(*characters)])
        return self._either([node], self._short_row(character, max(longest, 1)))

    def _short_row(self, character: Any, wanted: int) -> list[Node]:
        """Return nodes that take the sentinel if it comes after fewer than `wanted` of these characters."""
        most = wanted - 1 if wanted < _parser.MAXREPEAT else _parser.MAXREPEAT
        row = self._sequence([(_parser.MAX_REPEAT, (0, most, character))])
        return [(_parser.ATOMIC_GROUP, row), *_TAKE_SENTINEL]

    def _rewrite_body(self, body: Any) -> Any:
        return self._sequence(self.rewrite(body))

    def _either(self, *alternatives: list[Node]) -> Node:
        return (_parser.BRANCH, (None, [self._sequence(each) for each in alternatives]))

    def _sequence(self, nodes: list[Node]) -> Any:
        return _parser.SubPattern(self._tree.state, nodes)
