r"""Probes, which tell where more text could still make a match or change one.

A pattern only says whether it matches the text that it is given. `Replace` must also know whether the
pattern tried to read past the end, because the answer may then be another once more text has come.

`regex` reports that itself, as a partial match. `re` does not, and `regex` cannot stand in for it, since the
two differ on `\w`, `\b` and braces. So a pattern of `re` is rewritten to report it, in `rewriting.py`.
"""

import re
from typing import NamedTuple, Protocol

import regex

from wordpace.chunking.re_trees import tree_of
from wordpace.filters.rewriting import LONGEST_CONTEXT, SENTINEL, Rewriter
from wordpace.filters.searching import Searcher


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

    context_size = LONGEST_CONTEXT

    def __init__(self, pattern: re.Pattern[str]) -> None:
        self._pattern = pattern
        source = _ASSERTION.sub(_asking_for_more, pattern.pattern)
        if pattern.flags & re.VERBOSE:
            source += "\n"  # which ends a last comment
        # This never matches. So it has a partial match just where the pattern would read past the end.
        self._partial = _compiled_like(pattern, f"(?>{source})(?!)")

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


def _compiled_like(pattern: re.Pattern[str] | regex.Pattern[str], source: str) -> regex.Pattern[str]:
    """Compile the source for the `regex` library, with the flags of another pattern."""
    if isinstance(pattern, regex.Pattern):
        return regex.compile(source, pattern.flags, **pattern.named_lists)  # type: ignore[arg-type]
    flags = sum(regex.RegexFlag[flag.name] for flag in re.RegexFlag(pattern.flags) if flag.name)
    return regex.compile(source, flags | regex.VERSION0)


def _asking_for_more(sign: re.Match[str]) -> str:
    """Return an assertion that first asks for the next character. Other signs stay as they are."""
    assertion = sign[1]
    if not assertion:
        return sign[0]
    if assertion == "$":  # it also matches before a last line break
        return r"(?=\n?+[\s\S])$"
    return rf"(?=[\s\S]){assertion}"


# For `re`


class ReProbe:
    """Runs a rewritten pattern on the text and the sentinel."""

    def __init__(self, pattern: re.Pattern[str]) -> None:
        self._pattern = pattern
        tree = tree_of(pattern)
        rewriter = Rewriter(tree)
        self._real = Searcher(tree, transform=list)
        self._rewritten = Searcher(tree, transform=rewriter.rewrite)
        self.context_size = rewriter.context_size

    def scan(self, text: str, start: int) -> Findings:
        matches: list[re.Match[str]] = []
        with_sentinel = text + SENTINEL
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
