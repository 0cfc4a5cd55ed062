"""`Replace`, which is `re.sub` for text that comes in pieces.

A probe (see `probes.py`) finds the matches that are certain, and the first place at which the pattern needs
more text. The text before that place goes out, and the rest is held. Two rules keep this cheap. Long held
text is scanned again only when it has grown by a fraction. And an attempt that has stayed open for too long
is judged by the text so far.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from copy import copy
from typing import Any, Self, cast

from wordpace.chunking import CompiledPattern
from wordpace.endings import Ending
from wordpace.filters.base import BuiltIn

_LONGEST_MATCH = 16_384
_LONGEST_WAIT = 2 * _LONGEST_MATCH  # characters after which an open attempt is judged
_STILL_OPEN = _LONGEST_MATCH + 1024  # the last characters, which are spared then, with room for a lookahead
_MOST_KEPT = 2**20  # characters of a growing match, above which its middle is cut out
_CUTS_TRIED = 128  # lengths of that middle, which is enough for a repeated unit of so many characters

_SHORT = 256  # held text up to this length is scanned at every delta

_SAMPLES = ("", "a", " a 1.\n")  # in which a bare `\b` or lookahead would match nothing


class Replace(BuiltIn):
    """Gives what `re.sub` would give on the whole answer, and on its reasoning.

        Replace(re.compile(r"sk-[A-Za-z0-9_-]{20,}"), "[key]")

    It holds text only while a match may be under way, and drops that text if the answer fails or is stopped.
    It finds every match of up to 16,384 characters. What is a match by then is replaced to its end, however
    long it grows.

    Args:
        pattern: A compiled pattern, or a literal string.
        replacement: A string, or a function of the match that returns one. With a compiled pattern, the
            string may refer to groups. A function is shared by all streams, and not copied.

    Raises:
        TypeError, ValueError: The pattern matches the empty string, or an argument is of another type.
    """

    _covers_reasoning = True

    def __init__(self, pattern: str | CompiledPattern, replacement: str | Callable[[Any], str]) -> None:
        from wordpace.filters.probes import probe_for  # here, to keep `regex` out of `import wordpace`

        compiled = _checked_pattern(pattern)
        if isinstance(replacement, str):
            if isinstance(pattern, str):
                replacement = replacement.replace("\\", r"\\")
            compiled.sub(replacement, "")  # which raises if it refers to no group
        elif not callable(replacement):
            raise TypeError(f"Replace's replacement must be a string or a function, not {replacement!r:.80}")
        self._replacement = replacement
        self._probe = probe_for(compiled)
        self._context = ""  # the last of the text that is no longer held, for a pattern that looks behind
        self._next_scan_at = 0  # the length that the held text must reach
        self._has_broken_off = False  # if so, the held text has been through the pattern already
        self._has_failed = False

    def __deepcopy__(self, memo: object) -> Self:
        return copy(self)

    def feed(self, text: str) -> str:
        # Python extends a string without copying it only if one local name is all that refers to it.
        held = self._held
        self._held = ""
        held += text
        self._held = held
        if len(held) < self._next_scan_at:
            return ""
        return self._scan(is_final=False)

    def end(self) -> str:
        if not self._has_broken_off:
            return self._scan(is_final=True)
        said = self._held
        self._held = ""
        self._has_broken_off = False
        return said

    def _release(self) -> str:
        return self._scan(is_final=False)

    def _break_off(self, ending: Ending) -> None:
        if ending not in ("failed", "stopped") or self._has_broken_off:
            return
        said = self._scan(is_final=False)
        if self._hidden:
            self._hidden.note_match(self._held, "")
        self._held = said
        self._next_scan_at = 0
        self._has_broken_off = True

    def _scan(self, *, is_final: bool) -> str:
        """Return the held text as far as it is decided, with its matches replaced, and hold the rest."""
        text = self._context + self._held
        position = len(self._context)
        self._held = ""
        if self._has_failed:  # what follows may be the rest of a secret
            return ""
        if is_final:
            matches = self._matches_before(len(text), text, position)
            undecided_at = len(text)
        else:
            matches, undecided_at = self._probe.scan(text, position)
            if len(text) - undecided_at > _LONGEST_WAIT:
                undecided_at = self._judge_long_attempts(text, undecided_at, matches)

        said = []
        for match in matches:
            said.append(text[position : match.start()])
            said.append(self._replacement_for(match))
            position = match.end()
        said.append(text[position:undecided_at])

        self._context = text[:undecided_at][-self._probe.context_size :]
        self._held = text[undecided_at:]
        if len(self._held) > _MOST_KEPT:
            self._cut_out_middle()
        self._next_scan_at = _worth_scanning_at(len(self._held))
        return "".join(said)

    def _matches_before(self, limit: int, text: str, start: int) -> list[re.Match[str]]:
        """Return the matches that begin between `start` and `limit`, as if the text were complete."""
        matches = []
        while start < limit:
            match = self._probe.search(text, start)
            if match is None or match.start() >= limit:
                break
            matches.append(match)
            start = max(match.end(), match.start() + 1)  # an empty match must not be found again
        return matches

    def _judge_long_attempts(self, text: str, start: int, matches: list[re.Match[str]]) -> int:
        """Add the matches from `start` on that have stopped growing, and return where to hold from."""
        horizon = len(text) - _STILL_OPEN
        resume_at = horizon
        for match in self._matches_before(horizon, text, start):
            if match.end() > horizon:  # it may still be growing
                resume_at = match.start()
            else:
                matches.append(match)
        if resume_at == start:  # the probe has just said that this attempt is open
            return start
        findings = self._probe.scan(text, resume_at)
        matches += findings.matches
        return findings.undecided_at

    def _cut_out_middle(self) -> None:
        """Shorten the growing match that is held, if the pattern reads the rest as it did before."""
        head = self._held[:_LONGEST_WAIT]
        overhang = self._text_after_open_match(self._held)
        # The pattern may repeat a unit of several characters, and then only some cuts fit.
        for extra in range(_CUTS_TRIED):
            shortened = head + self._held[-(_LONGEST_WAIT + extra) :]
            if overhang is not None and self._text_after_open_match(shortened) == overhang:
                self._held = shortened
                return

    def _text_after_open_match(self, held: str) -> str | None:
        """Return what follows the match that this text begins with, or None if no such match can grow."""
        text = self._context + held
        start = len(self._context)
        if self._probe.scan(text, start).undecided_at != start:
            return None
        match = self._probe.search(text, start)
        if match is None or match.start() != start:
            return None
        return text[match.end() :]

    def _replacement_for(self, match: re.Match[str]) -> str:
        self._has_failed = True  # until the user's function has returned a string
        if isinstance(self._replacement, str):
            replacement = match.expand(self._replacement)
        else:
            replacement = self._replacement(match)
        if not isinstance(replacement, str):
            raise TypeError(f"Replace's function must return a str, not {type(replacement).__name__}")
        self._has_failed = False
        if self._hidden:
            self._hidden.note_match(match[0], replacement)
        return replacement


def _worth_scanning_at(size: int) -> int:
    """Return the length that held text of this size must reach before it is scanned again."""
    if size <= _SHORT:
        return 0
    if size <= _LONGEST_MATCH:
        return size + size // 8
    return size + size // 2  # it is unlikely to be decided soon


def _checked_pattern(pattern: str | CompiledPattern) -> re.Pattern[str]:
    """Return the pattern in compiled form, or raise if `Replace` cannot use it."""
    if isinstance(pattern, str):
        compiled = re.compile(re.escape(pattern))
    else:
        compiled = cast("re.Pattern[str]", pattern)
    if not isinstance(getattr(compiled, "pattern", None), str):
        raise TypeError(f"Replace needs a string or a compiled pattern of str, not {pattern!r:.80}")
    if any(not match[0] for sample in _SAMPLES for match in compiled.finditer(sample)):
        raise ValueError(f"Replace cannot use {pattern!r:.80}, which matches the empty string")
    return compiled
