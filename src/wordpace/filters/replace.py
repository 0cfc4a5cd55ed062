"""`Replace`"""

from __future__ import annotations

import re
from collections.abc import Callable
from copy import copy
from typing import Any, Self, cast

from wordpace.chunking import CompiledPattern
from wordpace.filters.base import BuiltIn

_LONGEST_MATCH = 4096
_SAMPLES = ("", "a", " a 1.\n")  # in which a bare `\b` or lookahead would match nothing

# These look at the next character without asking for one. A backslash or a class may hide their signs.
_ASSERTION = re.compile(r"(\\[bBZzmM]|\$)|\\.|\[\^?\]?(?:\\.|[^\]])*\]", re.DOTALL)


class Replace(BuiltIn):
    """Gives what `re.sub` would give on the whole answer, and on its reasoning.

        Replace(re.compile(r"\\bsk-[\\w-]{20,}"), "[key]")

    It holds text only while a match may be under way. A match may have up to 4,096 characters.

    Args:
        pattern: A compiled pattern, or a literal string.
        replacement: A string, or a function of the match that returns one. With a compiled pattern, the
            string may refer to groups. A function is shared by all streams, and not copied.

    Raises:
        TypeError, ValueError: The pattern matches the empty string, or an argument is of another type.
    """

    def __init__(self, pattern: str | CompiledPattern, replacement: str | Callable[[Any], str]) -> None:
        from wordpace.chunking.custom import on_regex  # here, to keep `regex` out of `import wordpace`

        self._pattern = cast(
            "re.Pattern[str]", re.compile(re.escape(pattern)) if isinstance(pattern, str) else pattern
        )
        if not isinstance(getattr(self._pattern, "pattern", None), str):
            raise TypeError(f"Replace needs a string or a compiled pattern of str, not {pattern!r:.80}")
        if any(not match[0] for sample in _SAMPLES for match in self._pattern.finditer(sample)):
            raise ValueError(f"Replace cannot use {pattern!r:.80}, which matches the empty string")
        if not isinstance(replacement, str) and not callable(replacement):
            raise TypeError(f"Replace's replacement must be a string or a function, not {replacement!r:.80}")
        if isinstance(replacement, str):
            replacement = replacement.replace("\\", r"\\") if isinstance(pattern, str) else replacement
            self._pattern.sub(replacement, "")  # which raises if it refers to no group
        self._replacement = replacement
        # The probe never matches. So it has a partial match just where the pattern would read past the end.
        source = _ASSERTION.sub(_needing_more, self._pattern.pattern) + "\n" * bool(
            self._pattern.flags & re.VERBOSE
        )
        self._probe = on_regex(self._pattern, f"(?>{source})(?!)")
        self._context = ""  # what has been passed on, for a pattern that looks behind
        self._has_failed = False

    def __deepcopy__(self, memo: object) -> Self:
        return copy(self)

    def feed(self, text: str) -> str:
        return self._replaced(self._held + text, is_final=False)

    def end(self) -> str:
        return self._replaced(self._held, is_final=True)

    def _replaced(self, new: str, *, is_final: bool) -> str:
        if self._has_failed:  # what follows may be the rest of a secret
            return ""
        text, at = self._context + new, len(self._context)
        said: list[str] = []
        self._held, self._has_failed = "", True
        undecided = len(text) if is_final else self._undecided_from(text, at)
        while match := _first_match(self._pattern, text, range(at, undecided)):
            said += (
                text[at : match.start()],
                self._replacement_for(match),
                text[match.start()] * (not match[0]),
            )
            at = max(match.end(), match.start() + 1)
            if at > undecided:
                undecided = self._undecided_from(text, at)
        self._context, self._held = text[max(undecided - _LONGEST_MATCH, 0) : undecided], text[undecided:]
        self._has_failed = False
        return "".join(said) + text[at:undecided]

    def _undecided_from(self, text: str, start: int) -> int:
        """The first place at which more text could make a match, or change one."""
        # In steps, so that near-matches are not read again and again.
        if len(text) - start > 2 * _LONGEST_MATCH:
            start = len(text) - _LONGEST_MATCH
        partial = _first_match(self._probe, text, range(start, len(text)), partial=True)
        return partial.start() if partial else len(text)

    def _replacement_for(self, match: re.Match[str]) -> str:
        if isinstance(self._replacement, str):
            return match.expand(self._replacement)
        if not isinstance(result := self._replacement(match), str):
            raise TypeError(f"Replace's function must return a str, not {type(result).__name__}")
        return result


def _first_match(pattern: Any, text: str, starts: range, **options: bool) -> re.Match[str] | None:
    """A `search` would go on through the held text, and try all its near-matches again at each token."""
    return next(filter(None, (pattern.match(text, start, **options) for start in starts)), None)


def _needing_more(sign: re.Match[str]) -> str:
    """An assertion that first asks for the next character. `$` also matches before a last line break."""
    return sign[0] if not sign[1] else r"(?=\n?+[\s\S])$" if sign[1] == "$" else rf"(?=[\s\S]){sign[1]}"
