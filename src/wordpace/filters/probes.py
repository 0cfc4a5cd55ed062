r"""Probes, which tell where more text could still make a match or change one.

A pattern only says whether it matches the text that it is given. `Replace` must also know whether the
pattern tried to read past the end, because the answer may then be another once more text has come.

`regex` reports that itself, as a partial match. `re` does not, and `regex` cannot stand in for it, since the
two differ on `\w`, `\b` and braces. So for `re` the pattern is rewritten, and run on the text with one
extra character, the sentinel, which stands for all that is still to come. Each part of the rewritten pattern
does what it did before, except that it takes the sentinel where it would have looked at it. From there on
every part succeeds. So an attempt needs more text just if its match includes the sentinel. The order of the
alternatives is kept, so a lazy `BEGIN.*?END` is decided as soon as `END` has come.

The rewriting works on the tree from `re._parser`. That module is private and may gain new kinds of node,
so a node that is not known here always needs more text.
"""

import re
from collections.abc import Callable, Iterator
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple, Protocol

from wordpace.chunking.custom import on_regex

_LONGEST_CONTEXT = 4096  # for a pattern of which it is not known how far back it looks


class Findings(NamedTuple):
    matches: list[re.Match[str]]
    """The matches that no further text can change."""
    undecided_at: int
    """The first position after them at which an attempt needs more text, or else the text's length."""


class Probe(Protocol):
    context_size: int
    """How many characters before a match the pattern may look at."""

    def scan(self, text: str, start: int) -> Findings:
        """Return what is certain about the text from `start` on, however it continues."""

    def search(self, text: str, start: int) -> re.Match[str] | None:
        """Return the first match from `start` on, as if the text were complete."""


def probe_for(pattern: re.Pattern[str]) -> Probe:
    """Return a probe for a pattern of `re` or of `regex`."""
    if type(pattern) is re.Pattern:
        return ReProbe(pattern)
    return RegexProbe(pattern)


def position_after(match: re.Match[str]) -> int:
    """Return where the search for the next match begins."""
    return max(match.end(), match.start() + 1)


# For `regex`

# These look at the next character without asking for one. A backslash or a class may hide their signs.
_ASSERTION = re.compile(r"(\\[bBZzmM]|\$)|\\.|\[\^?\]?(?:\\.|[^\]])*\]", re.DOTALL)


class RegexProbe:
    """Asks `regex` for a partial match."""

    context_size = _LONGEST_CONTEXT

    def __init__(self, pattern: re.Pattern[str]) -> None:
        self._pattern = pattern
        source = _ASSERTION.sub(_asking_for_more, pattern.pattern)
        if pattern.flags & re.VERBOSE:
            source += "\n"  # which ends a last comment
        # This never matches. So it has a partial match just where the pattern would read past the end.
        self._partial = on_regex(pattern, f"(?>{source})(?!)")

    def scan(self, text: str, start: int) -> Findings:
        # A `search` would go on through the undecided text, and try all its near-matches at each token.
        matches = []
        while start < len(text) and not self._partial.match(text, start, partial=True):
            match = self._pattern.match(text, start)
            if match:
                matches.append(match)
                start = position_after(match)
            else:
                start += 1
        return Findings(matches, start)

    def search(self, text: str, start: int) -> re.Match[str] | None:
        return self._pattern.search(text, start)


def _asking_for_more(sign: re.Match[str]) -> str:
    """Return an assertion that first asks for the next character. Other signs stay as they are."""
    assertion = sign[1]
    if not assertion:
        return sign[0]
    if assertion == "$":  # it also matches before a last line break
        return r"(?=\n?+[\s\S])$"
    return rf"(?=[\s\S]){assertion}"


# For `re`

_SENTINEL = "\0"

Node = tuple[Any, Any]
"""A node of `re._parser`'s tree: its kind, and arguments that depend on the kind."""

_CHARACTERS = {_parser.LITERAL, _parser.NOT_LITERAL, _parser.IN, _parser.ANY, _parser.CATEGORY}
_REPEATS = {_parser.MAX_REPEAT, _parser.MIN_REPEAT, _parser.POSSESSIVE_REPEAT}
_LOOKAROUNDS = {_parser.ASSERT, _parser.ASSERT_NOT}
_AHEAD, _BEHIND = 1, -1

_ANY_CHARACTER: Node = _parser.parse(r"(?s:.)")[0]
_END: Node = _parser.parse(r"\Z")[0]
_TAKE_SENTINEL: list[Node] = list(_parser.parse(r"(?s:.)?\Z"))
_TAKE_LINE_BREAK_AND_SENTINEL: list[Node] = list(_parser.parse(r"\n?(?s:.)?\Z"))
_TAKE_ALL: list[Node] = list(_parser.parse(r"(?s:.)*"))


class ReProbe:
    """Runs a rewritten pattern on the text and the sentinel."""

    def __init__(self, pattern: re.Pattern[str]) -> None:
        self._pattern = pattern
        tree = _parser.parse(pattern.pattern, pattern.flags & ~re.DEBUG)
        rewriter = _Rewriter(tree)
        self._real = _Searcher(tree, transform=list)
        self._rewritten = _Searcher(tree, transform=rewriter.rewrite)
        self.context_size = rewriter.context_size

    def scan(self, text: str, start: int) -> Findings:
        matches: list[re.Match[str]] = []
        with_sentinel = text + _SENTINEL
        while start < len(text):
            attempt = self._rewritten.search(with_sentinel, start)
            if attempt is None:
                break
            if attempt.end() > len(text):
                return Findings(matches, attempt.start())
            # The user's function gets a match of the user's own pattern, in text that has no sentinel.
            match = self._pattern.match(text, attempt.start())
            if match:
                matches.append(match)
            start = position_after(match or attempt)
        return Findings(matches, len(text))

    def search(self, text: str, start: int) -> re.Match[str] | None:
        found = self._real.search(text, start)
        if found is None:
            return None
        return self._pattern.match(text, found.start())


class _Opening(NamedTuple):
    """The start of a pattern: a part of fixed width, and then an unbounded repeat of one character."""

    width: int
    """Of the fixed part."""
    shortest: list[Node]
    """The fixed part, and as little of the run as the repeat needs."""
    longest: list[Node]
    """The fixed part, and all of the run."""


class _Searcher:
    """Searches as `re` does, but does not try one run of characters again and again.

    If `<[^>]*>` fails at the start of `<a<a<a`, it has tried every place at which the run could end. The
    later starts within the run have no other place to try, and would only make the search quadratic.
    """

    def __init__(self, tree: Any, transform: Callable[[Any], list[Node]]) -> None:
        self._whole = _compiled(tree, transform(tree))
        self._opening = _opening_of(tree)
        if self._opening:
            self._shortest_opening = _compiled(tree, transform(self._opening.shortest))
            self._longest_opening = _compiled(tree, self._opening.longest)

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
            run = self._longest_opening.match(text, candidate.start())
            run_end = run.end() if run else 0
            start = max(candidate.start(), run_end - self._opening.width) + 1
        return None


def _opening_of(tree: Any) -> _Opening | None:
    """Return the pattern's opening, if it has one and the rest does not depend on where that began."""
    if any(kind in (_parser.GROUPREF, _parser.GROUPREF_EXISTS) for kind, _ in _walk(tree)):
        return None
    fixed: list[Node] = []
    width = 0
    for node in _without_groups(tree):
        kind, arguments = node
        if kind in _REPEATS:
            fewest, most, body = arguments
            if most == _parser.MAXREPEAT and _is_one_character(body):
                shortest = [*fixed, (_parser.MAX_REPEAT, (fewest, fewest, body))]
                longest = [*fixed, (_parser.MAX_REPEAT, (fewest, most, body))]
                return _Opening(width, shortest, longest)
        narrowest, widest = _parser.SubPattern(tree.state, [node]).getwidth()
        if narrowest != widest:
            return None
        fixed.append(node)
        width += narrowest
    return None


def _without_groups(nodes: Any) -> Iterator[Node]:
    """Yield the nodes, with the contents of each group in its place, unless the group sets flags."""
    for kind, arguments in nodes:
        if kind is _parser.SUBPATTERN:
            _, added_flags, removed_flags, body = arguments
            if not added_flags and not removed_flags:
                yield from _without_groups(body)
                continue
        yield (kind, arguments)


def _compiled(tree: Any, nodes: list[Node]) -> re.Pattern[str]:
    """Compile the nodes with the flags and the groups of the tree."""
    pattern: re.Pattern[str] = _compiler.compile(_parser.SubPattern(tree.state, nodes))
    return pattern


class _Rewriter:
    """Rewrites one pattern's tree. In the comments, `TAKE` is a step that succeeds only at the sentinel."""

    def __init__(self, tree: Any) -> None:
        self._tree = tree
        groups = [arguments for kind, arguments in _walk(tree) if kind is _parser.SUBPATTERN]
        self._group_bodies = {number: body for number, _, _, body in groups}
        self._has_local_flags = any(added or removed for _, added, removed, _ in groups)
        self.context_size = 1  # `\b` and `^` look one character back. Rewriting a lookbehind adds to it.

    def rewrite(self, nodes: Any) -> list[Node]:
        """Return the nodes, each changed to take the sentinel where it would look at it."""
        return [self._rewrite_node(node) for node in nodes]

    def _rewrite_node(self, node: Node) -> Node:
        kind, arguments = node
        if kind in _CHARACTERS or kind is _parser.FAILURE:
            return self._either([node], _TAKE_SENTINEL)
        if kind in _REPEATS:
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
        self.context_size += _LONGEST_CONTEXT
        return (_parser.ATOMIC_GROUP, self._sequence(_TAKE_ALL))

    def _rewrite_repeat(self, node: Node) -> Node:
        kind, (fewest, most, body) = node
        if not _is_one_character(body):
            return (kind, (fewest, most, self._rewrite_body(body)))
        # `re` is far quicker at a repeat of one character, so `a{2,5}` becomes `a{0,4}+TAKE|a{2,5}`.
        wanted = fewest if kind is _parser.MIN_REPEAT else most
        if wanted == 0:
            return node
        return self._either(self._short_run(body, wanted), [node])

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
        characters = [[each] for each in _walk(group) if each[0] in _CHARACTERS]
        has_backreference = any(kind is _parser.GROUPREF for kind, _ in _walk(group))
        if self._has_local_flags or has_backreference or not characters:
            characters = [[_ANY_CHARACTER]]
        _, longest = group.getwidth()
        character = self._sequence([self._either(*characters)])
        return self._either([node], self._short_run(character, max(longest, 1)))

    def _short_run(self, character: Any, wanted: int) -> list[Node]:
        """Return nodes that take the sentinel if it comes after fewer than `wanted` of these characters."""
        most = wanted - 1 if wanted < _parser.MAXREPEAT else _parser.MAXREPEAT
        run = self._sequence([(_parser.MAX_REPEAT, (0, most, character))])
        return [(_parser.ATOMIC_GROUP, run), *_TAKE_SENTINEL]

    def _rewrite_body(self, body: Any) -> Any:
        return self._sequence(self.rewrite(body))

    def _either(self, *alternatives: list[Node]) -> Node:
        return (_parser.BRANCH, (None, [self._sequence(each) for each in alternatives]))

    def _sequence(self, nodes: list[Node]) -> Any:
        return _parser.SubPattern(self._tree.state, nodes)


def _is_one_character(body: Any) -> bool:
    return len(body) == 1 and body[0][0] in _CHARACTERS


def _walk(value: Any) -> Iterator[Node]:
    """Yield every node of a tree, or of the trees among a node's arguments."""
    if isinstance(value, _parser.SubPattern):
        for kind, arguments in value:
            yield (kind, arguments)
            yield from _walk(arguments)
    elif isinstance(value, tuple | list):
        for each in value:
            yield from _walk(each)
