"""Snapshots of unfinished Markdown that can be shown: what is open is closed, and the rest is hidden.

    Take **the ni           Take **the ni**
    Run `ls -               Run `ls -`
    See [the docs](htt      See the docs
    So $\\frac{a             So

The scanner says what is open, and only the text from there on is looked at.

Closing is a guess that the opener is markup. That is safe for `**`, and doubtful for a bracket or a single
`*`, as in `*args`. A doubtful guess is shown for as long as plain words follow it. From the first sign that
this may be code or maths, the rest is hidden until the opener closes or is given up. An opener that is
glued to a word, as in `1200*45`, is never guessed at.

Only fresh text may be hidden. Once it is overdue its opener is given up, and it shows as written. What
would show nothing even if it were finished stays hidden: a bare marker, and a link's target.
"""

import re
from itertools import pairwise
from math import inf
from typing import NamedTuple

from wordpace.markdown.addresses import LastAddress, with_mailbox
from wordpace.markdown.blocks import MAX_OPEN, SLICE, BlockScanner
from wordpace.markdown.code_spans import leading_ticks
from wordpace.markdown.emphasis import Delimiters, positions_of_twins
from wordpace.markdown.spans import NOWHERE, Spans
from wordpace.markdown.tables import with_rule

_LONGEST_DOUBT = 80  # characters that are hidden for an opener that may be plain text

_SYMBOLS = re.compile(r"(?P<delimiters>[*_~]+)|[`\[\]()!<>\\#|$]")  # the signs of code or maths
_NOT_A_LABEL = re.compile(r"!|\[[\^\d]")  # an image or a citation, whose text is nothing by itself
_ONLY_OPENERS = re.compile(r"[*_~`\s]*+\Z")
_NUMBER = re.compile(r"[^`~]*\d")  # at a line's start, where it may become a list's marker


class _Doubt(NamedTuple):
    """An opener that may be plain text, and the position from which the text is hidden for it."""

    opener: int
    hidden_from: float


_NO_DOUBT = _Doubt(0, NOWHERE)


class _Stop(NamedTuple):
    """Where a snapshot stops following the text, and the code, if any, that it has there instead."""

    end: int
    code: str = ""


class Closer:
    """Holds one growing text, and makes snapshots of it."""

    def __init__(self) -> None:
        self.text = ""
        self.hidden = 0
        """How many of the last characters the latest snapshot held back."""
        self._start_at(0)

    def add(self, piece: str) -> None:
        new = len(self.text)
        self.text += piece
        for start in range(new, len(self.text), SLICE):
            self._scanner.feed(self.text[start : start + SLICE])
            self._scanner.forget(start - MAX_OPEN)
            needed_from = start - 2 * MAX_OPEN  # a span may begin well before an opener that is in it
            self._spans.advance(max(needed_from - self._spans.start, 0))
        self._address.note(self.text, new)

    def take_back(self, size: int) -> None:
        """Remove the last `size` characters. The scanner cannot go back, so a new one reads their block."""
        kept = self.text[: max(len(self.text) - size, 0)]
        start = self._scanner.afresh_at if self._scanner.afresh_at < len(kept) else 0
        self.text = kept[:start]
        self._start_at(start)
        self.add(kept[start:])

    def snapshot(self, fresh: float = inf, *, is_finished: bool = False) -> str:
        """Return the text as it can be shown, now that all but its last `fresh` characters are overdue.

        The text `is_finished` if a tool call follows it.
        """
        overdue = len(self.text) - fresh
        header_at = self._scanner.header_at()
        # The order matters, since the third and the fourth give up openers.
        hidden_from = min(
            self._hidden_by_line_start(overdue),
            _unless_overdue(header_at, overdue),
            self._hidden_by_atom_or_bracket(overdue, is_finished),
            self._hidden_by_emphasis(overdue),
        )
        address_at = NOWHERE if is_finished else self._half_address_at()
        end = int(min(hidden_from, _unless_overdue(address_at, overdue), len(self.text)))

        self.hidden = len(self.text) - end
        if not self.hidden and self._inline.open_brackets():  # the bracket itself is left out
            self.hidden = 1
        if self._scanner.fence:
            return self._scanner.fence.closed(self.text[:end])
        shown = self._closed(self._stop_for(end, address_at))
        return with_rule(shown) if header_at < end else shown

    def with_fence_closed(self) -> str:
        """Return the text as written, with only an open code block closed. No more may be added."""
        self._scanner.end()
        if self._scanner.fence:
            return self._scanner.fence.closed(self.text)
        return self.text

    def _start_at(self, position: int) -> None:
        self._spans = Spans(position)
        self._scanner = BlockScanner(self._spans)
        self._inline = self._scanner.inline
        self._address = LastAddress()
        self._given_up: set[int] = set()  # openers of emphasis that show as written, and may still close

    # What is hidden. Each `_hidden_by` method returns from where, and `overdue` is where fresh text begins.

    def _hidden_by_line_start(self, overdue: float) -> float:
        line_at = self._scanner.undecided_at()
        if line_at < overdue and _NUMBER.match(self.text, int(line_at)):  # it may be the answer itself
            return NOWHERE
        return line_at

    def _hidden_by_atom_or_bracket(self, overdue: float, is_finished: bool) -> float:
        """Give up the atoms and brackets that may no longer hide text, and see what the others hide."""
        inline = self._inline
        while True:
            opener, hidden_from = self._doubtful_atom_or_bracket()
            brackets = inline.open_brackets()
            is_overdue = hidden_from < overdue
            is_in_target = bool(brackets) and inline.unread.startswith("](") and not is_finished
            if self._hides_too_much(hidden_from) and self._scanner.is_doubtful():
                inline.take_as_plain(opener)
            elif is_overdue and is_in_target:  # a link's label shows, and nothing of an image does
                is_image = self.text[brackets[-1]] == "!"
                return brackets[-1] if is_image else inline.unread_at
            elif is_overdue and not self._has_only_openers_from(hidden_from):
                inline.take_as_plain(opener)
            elif brackets and overdue >= len(self.text):
                inline.take_as_plain(brackets[0])
            elif is_overdue and self._ends_in_a_footnote_sign():
                return NOWHERE
            else:
                return hidden_from

    def _hidden_by_emphasis(self, overdue: float) -> float:
        """Give up the doubtful emphasis that hides overdue text, and see what the rest hides."""
        while True:
            opener, hidden_from = self._doubtful_emphasis()
            if self._hides_too_much(hidden_from):  # it is long italics
                return NOWHERE
            if hidden_from >= overdue or self._has_only_openers_from(hidden_from):
                return hidden_from
            self._given_up.add(opener)

    def _half_address_at(self) -> float:
        """Return the start of an unfinished address of which a renderer would make a link."""
        start = self._address.start
        if start is None or self._scanner.is_in_code():
            return NOWHERE
        is_in_closed_markup = self._spans.cover(start + 1)
        if is_in_closed_markup or self._is_code_span_open_before(start):
            return NOWHERE
        return start

    def _doubtful_atom_or_bracket(self) -> _Doubt:
        """Return the open bracket or the unread token that hides the most."""
        inline = self._inline
        brackets = inline.open_brackets()
        doubts = []
        if brackets:
            doubts.append(_Doubt(brackets[0], self._first_symbol(brackets[0] + 1)))
        for start in brackets:
            if _NOT_A_LABEL.match(self.text, start):
                doubts.append(_Doubt(start, start))
                break
        showable = _showable_length(inline.unread)
        if showable < len(inline.unread):
            doubts.append(_Doubt(inline.unread_at, inline.unread_at + showable))
        return min(doubts, key=lambda doubt: doubt.hidden_from, default=_NO_DOUBT)

    def _doubtful_emphasis(self) -> _Doubt:
        """Return the first opener of emphasis that may be plain text."""
        openers = self._guessed_openers()
        if not openers:
            return _NO_DOUBT
        twins = positions_of_twins(openers)
        for opener in openers:
            if _is_usual_opener(opener) and opener.start not in twins:
                continue
            if self.text[opener.end].isalnum():
                return _Doubt(opener.start, self._first_symbol(opener.end))
            return _Doubt(opener.start, opener.start)
        return _NO_DOUBT

    def _guessed_openers(self, before: float = NOWHERE) -> list[Delimiters]:
        """Return the openers of emphasis that are taken for markup, in order."""
        return [
            opener
            for opener in self._inline.open_emphasis(before)
            if opener.start < before and not opener.is_glued and opener.start not in self._given_up
        ]

    def _first_symbol(self, position: int) -> float:
        """Return the first symbol from here on that is not emphasis, or the start of the span it is in."""
        unpaired = self._inline.unpaired_positions()
        for symbol in _SYMBOLS.finditer(self.text, position):
            if symbol.start() in unpaired:
                continue
            if symbol["delimiters"] and self._is_paired(symbol):
                continue
            return self._spans.previous_outside(symbol.start())
        return NOWHERE

    def _is_paired(self, row: re.Match[str]) -> bool:
        """Return whether the row opens or closes a span. A lone one is tied only to the next character."""
        return self._spans.cover(row.start()) or self._spans.cover(row.end() + 1)

    def _hides_too_much(self, hidden_from: float) -> bool:
        if hidden_from == NOWHERE:
            return False
        return self._spans.count_outside(int(hidden_from), len(self.text)) > _LONGEST_DOUBT

    def _has_only_openers_from(self, position: float) -> bool:
        return bool(_ONLY_OPENERS.match(self.text, int(position)))

    def _ends_in_a_footnote_sign(self) -> bool:
        """Return whether the unread token follows a word and has nothing to close, as in "Terms apply*"."""
        if self._inline.unread.startswith("`"):
            return False
        start = self._inline.unread_at
        return self.text[start - 1 : start].isalnum() and not self._guessed_openers()

    def _is_code_span_open_before(self, position: int) -> bool:
        return self._inline.unread.startswith("`") and self._inline.unread_at < position

    # Closing what is shown

    def _stop_for(self, end: int, address_at: float) -> _Stop:
        """Close an open code span at `end`, or put half an address in backticks so that it is no link."""
        if self._is_code_span_open_before(end):
            start = self._inline.unread_at
            return _stop_in_code_span(self.text[start:end], start)
        if address_at < end:
            start = with_mailbox(self.text, int(address_at))
            return _Stop(start, f"`{self.text[start:end]}`")
        return _Stop(end)

    def _closed(self, stop: _Stop) -> str:
        """Return the text up to the stop, without its open brackets and with its emphasis closed."""
        end, code = stop
        brackets = [start for start in self._inline.open_brackets() if start < end]
        openers = self._guessed_openers(before=end)
        if end == len(self.text) and not (brackets or openers or code):
            return self.text
        if not code:
            end = self._before_bare_markup(end, brackets, openers)
        left_out = [start for start in brackets if start < end]
        shown = "".join(self.text[after + 1 : before] for after, before in pairwise([-1, *left_out, end]))
        return shown + code + "".join(opener.closer() for opener in reversed(openers))

    def _before_bare_markup(self, end: int, brackets: list[int], openers: list[Delimiters]) -> int:
        """Move the end back over markup that has nothing after it, and drop that from `openers`."""
        text = self.text
        earliest = max(end - MAX_OPEN, 0)  # so that a snapshot copies a bounded part of the text
        while True:
            while openers and openers[-1].start >= end:
                openers.pop()
            marker_at = self._scanner.bare_marker_at(end)
            if end - 1 in brackets:
                end -= 1
            elif marker_at < end:
                end = marker_at
            elif text.endswith(("\\\n", "\\\r\n"), earliest, end):  # a line break
                end = text.rindex("\\", earliest, end)
            elif not openers:
                return end
            elif openers[-1].end >= end:
                end = openers[-1].start
            elif loose := _loose_length(text[earliest:end]):
                end -= loose  # a closer must touch its text
            else:
                return end


def _unless_overdue(position: float, overdue: float) -> float:
    return NOWHERE if position < overdue else position


def _is_usual_opener(opener: Delimiters) -> bool:
    """Return whether it is a `**`, `***` or `~~` that cannot also close."""
    return opener.character != "_" and opener.length in (2, 3) and not opener.can_close


def _showable_length(unread: str) -> int:
    """Return how much can be shown of the text that the scanner could not yet read."""
    if unread == "!":  # it ends a sentence more often than it begins an image
        return 1
    ticks = len(leading_ticks(unread))
    is_padded = unread.startswith(" ", ticks)
    # One backtick before a space, or several before none, more often end spans than begin one.
    is_likely_span = (ticks == 1 and not is_padded) or (ticks > 1 and is_padded)
    if not is_likely_span:
        return 0
    next_tick = unread.find("`", ticks)
    return next_tick if next_tick >= 0 else len(unread)


def _stop_in_code_span(span: str, start: int) -> _Stop:
    """Close the open code span that begins at `start`, or leave it out if it is blank so far."""
    ticks = leading_ticks(span)
    code = span[len(ticks) :].rstrip()
    if not code:
        return _Stop(start)
    padding = " " if code.startswith(" ") else ""
    return _Stop(start + len(ticks) + len(code), padding + ticks)


def _loose_length(text: str) -> int:
    """Return the length of the white space at the end, with any lone delimiters after it."""
    rest = text.rstrip("*_~")
    if not rest[-1:].isspace():
        return 0
    return len(text) - len(rest.rstrip())
