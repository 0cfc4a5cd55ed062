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
from collections import Counter
from itertools import pairwise
from math import inf

from wordpace.markdown.blocks import MAX_OPEN, BlockScanner, count_columns, margin_of
from wordpace.markdown.emphasis import Delimiters
from wordpace.markdown.spans import Spans

_SIGN = re.compile(r"https?:(?://|/?\Z)|www\.|(?<=\w)@", re.IGNORECASE)
_LONGEST_SIGN = len("https://")
_LAST_WORD = re.compile(r"[\s，。、；：！？）][^\s，。、；：！？）]*+\Z")
_MAILBOX = re.compile(r"[A-Za-z0-9][\w.+-]*+\Z", re.ASCII)
_LONGEST_MAILBOX = 64


class LastAddress:
    """Finds the bare web or mail address that a growing text ends in. A renderer makes a link of it."""

    def __init__(self) -> None:
        self.start: int | None = None
        """Of the address that the text ends in. For a mail address, that is its @."""

    def note(self, text: str, position: int) -> None:
        """The text is new from this position on."""
        if word := _LAST_WORD.search(text, position):
            self.start, position = None, word.start() + _LONGEST_SIGN
        for sign in _SIGN.finditer(text, max(position - _LONGEST_SIGN, 0)):
            if not text.endswith("//", 0, sign.start()):
                self.start = sign.start()


def with_mailbox(text: str, start: int) -> int:
    """Where the address begins, with what stands before any @."""
    mailbox = text[start] == "@" and _MAILBOX.search(text, max(start - _LONGEST_MAILBOX, 0), start)
    return mailbox.start() if mailbox else start


_LONGEST_DOUBT = 80  # characters that are hidden for an opener that may be plain text
_SLICE = 128

_SYMBOLS = re.compile(r"[*_~]+|[`\[\]()!<>\\#|$]")
_NOT_A_LABEL = re.compile(r"!|\[[\^\d]")  # an image or a citation, whose text is nothing by itself
_BARE_MARKS = re.compile(r"[*_~`\s]*+\Z")
_NUMBER = re.compile(r"[^`~]*\d")  # at a line's start, where it may become a list's marker


class Closer:
    def __init__(self) -> None:
        self.text = ""
        self.hidden = 0
        """How many of the last characters the latest snapshot held back."""
        self._start_at(0)

    def add(self, piece: str) -> None:
        position = len(self.text)
        self.text += piece
        for start in range(position, len(self.text), _SLICE):
            self._scanner.feed(self.text[start : start + _SLICE])
            self._scanner.forget(start - MAX_OPEN)
            self._spans.advance(max(start - 2 * MAX_OPEN - self._spans.start, 0))
        self._address.note(self.text, position)

    def take_back(self, size: int) -> None:
        kept = self.text[: max(len(self.text) - size, 0)]
        start = self._scanner.afresh_at if self._scanner.afresh_at < len(kept) else 0
        self.text = kept[:start]
        self._start_at(start)
        self.add(kept[start:])

    def snapshot(self, fresh: float = inf, *, is_finished: bool = False) -> str:
        """All but the last `fresh` characters are overdue. Text `is_finished` if a tool call follows it."""
        text, scanner = self.text, self._scanner
        overdue = len(text) - fresh
        line_at, header_at = scanner.undecided_at(), scanner.header_at()
        if line_at < overdue and _NUMBER.match(text, int(line_at)):
            line_at = inf
        hidden_from = min(
            line_at,
            inf if header_at < overdue else header_at,
            self._hidden_by_atom_or_bracket(overdue, is_finished),
            self._hidden_by_emphasis(overdue),
        )
        address_at = inf if is_finished else self._half_address_at()
        end = int(min(hidden_from, len(text), inf if address_at < overdue else address_at))
        self.hidden = max(len(text) - end, bool(self._inline.open_brackets()))
        if scanner.fence:
            return scanner.fence.closed(text[:end])
        shown = self._closed(end, int(min(address_at, end)))
        return _with_rule(shown) if header_at < end else shown

    def with_fence_closed(self) -> str:
        """The text as it is, if no more will come."""
        self._scanner.end()
        return self._scanner.fence.closed(self.text) if self._scanner.fence else self.text

    def _start_at(self, position: int) -> None:
        self._spans = Spans(position)
        self._scanner = BlockScanner(self._spans)
        self._inline = self._scanner.inline
        self._address = LastAddress()
        self._given_up: set[int] = set()  # emphasis, which may still close

    def _hidden_by_atom_or_bracket(self, overdue: float, is_finished: bool) -> float:
        while True:
            opener, hidden_from = self._unsure_atom_or_bracket()
            brackets, (start, unread) = self._inline.open_brackets(), self._inline.unread()
            if self._is_too_long(hidden_from) and self._scanner.is_doubtful():
                self._inline.take_as_plain(opener)
            elif hidden_from < overdue and brackets and unread.startswith("](") and not is_finished:
                return brackets[-1] if self.text[brackets[-1]] == "!" else start
            elif hidden_from < overdue and not _BARE_MARKS.match(self.text, int(hidden_from)):
                self._inline.take_as_plain(opener)
            elif brackets and overdue >= len(self.text):
                self._inline.take_as_plain(brackets[0])
            elif hidden_from < overdue and self._ends_in_a_footnote_mark():
                return inf
            else:
                return hidden_from

    def _ends_in_a_footnote_mark(self) -> bool:
        """As in "Terms apply*", where it has nothing to close."""
        start, unread = self._inline.unread()
        return unread[:1] != "`" and self.text[start - 1 : start].isalnum() and not self._openers(before=inf)

    def _hidden_by_emphasis(self, overdue: float) -> float:
        while True:
            opener, hidden_from = self._unsure_emphasis()
            if self._is_too_long(hidden_from):  # it is long italics
                return inf
            if hidden_from >= overdue or _BARE_MARKS.match(self.text, int(hidden_from)):
                return hidden_from
            self._given_up.add(opener)

    def _openers(self, before: float) -> list[Delimiters]:
        """The emphasis that is guessed at."""
        openers = self._inline.open_emphasis(before)
        return [
            each
            for each in openers
            if each.start < before and not (each.is_glued or each.start in self._given_up)
        ]

    def _is_too_long(self, hidden_from: float) -> bool:
        return (
            hidden_from < inf and self._spans.count_outside(int(hidden_from), len(self.text)) > _LONGEST_DOUBT
        )

    def _unsure_atom_or_bracket(self) -> tuple[int, float]:
        """The one that hides the most, and from where it does."""
        brackets, (start, unread) = self._inline.open_brackets(), self._inline.unread()
        found: list[tuple[int, float]] = [(at, self._first_symbol(at + 1)) for at in brackets[:1]]
        found += [(at, at) for at in brackets if _NOT_A_LABEL.match(self.text, at)][:1]
        if (sure := _sure_length(unread)) < len(unread):
            found.append((start, start + sure))
        return min(found, key=lambda each: each[1], default=(0, inf))

    def _unsure_emphasis(self) -> tuple[int, float]:
        """The first doubtful opener, and from where it hides the text."""
        openers = self._openers(before=inf)
        counts = Counter((each.mark, each.length) for each in openers)
        for each in openers:
            after = each.start + each.length
            is_odd = each.can_close or each.length > 3 or counts[each.mark, each.length] > 1
            if is_odd or each.mark == "_" or each.length == 1:
                return each.start, self._first_symbol(after) if self.text[after].isalnum() else each.start
        return 0, inf

    def _first_symbol(self, position: int) -> float:
        """The first that is not emphasis, or the start of the span that it is in."""
        waiting = self._inline.waiting_marks()
        for symbol in _SYMBOLS.finditer(self.text, position):
            if symbol.start() not in waiting and not (symbol[0][0] in "*_~" and self._is_paired(symbol)):
                return self._spans.previous_outside(symbol.start())
        return inf

    def _is_paired(self, marks: re.Match[str]) -> bool:
        """Whether these open or close a span. A lone mark is tied to just the one character after it."""
        return self._spans.cover(marks.start()) or self._spans.cover(marks.end() + 1)

    def _closed(self, end: int, address_at: int) -> str:
        """The text up to `end`. From `address_at` on it is put in backticks, so that it is no link."""
        text, (start, unread) = self.text, self._inline.unread()
        code = ""  # what goes before the other closers
        if unread.startswith("`") and start < end:
            code, end = _closed_code(text[start:end], start)
        elif address_at < end:
            start = with_mailbox(text, address_at)
            code, end = f"`{text[start:end]}`", start
        brackets, openers = [at for at in self._inline.open_brackets() if at < end], self._openers(before=end)
        if end == len(text) and not (brackets or openers or code):
            return text
        if not code:
            end = self._without_bare_markers(end, brackets, openers)
        edges = [-1, *(at for at in brackets if at < end), end]
        shown = "".join(text[after + 1 : before] for after, before in pairwise(edges))
        return shown + code + "".join(each.mark * each.unused for each in reversed(openers))

    def _without_bare_markers(self, end: int, brackets: list[int], openers: list[Delimiters]) -> int:
        """Move the end back over markers that have nothing after them, and drop those from `openers`."""
        text, floor = self.text, max(end - MAX_OPEN, 0)
        while True:
            while openers and openers[-1].start >= end:
                openers.pop()
            if end - 1 in brackets:
                end -= 1
            elif (marker := self._scanner.bare_marker_at(end)) < end:
                end = marker
            elif text.endswith(("\\\n", "\\\r\n"), floor, end):  # a line break
                end = text.rindex("\\", floor, end)
            elif openers and openers[-1].start + openers[-1].length >= end:
                end = openers[-1].start
            elif openers and (size := _loose_end(text[floor:end])):
                end -= size  # a closer must touch its text
            else:
                return end

    def _half_address_at(self) -> float:
        """A renderer would make a link of it, unless it is in code or in markup that has closed."""
        at, (start, unread) = self._address.start, self._inline.unread()
        if at is None or self._scanner.is_in_code() or self._spans.cover(at + 1):
            return inf
        return inf if unread.startswith("`") and start < at else at


def _with_rule(shown: str) -> str:
    """Make a table of the last line, if it has the cells for one."""
    text = shown.rstrip()
    header = text[text.rfind("\n") + 1 :]
    if (columns := count_columns(header)) < 2:
        return shown
    return f"{text}\n{margin_of(header[: header.index('|')])}|{'-|' * columns}"


def _sure_length(unread: str) -> int:
    """How much can be shown of the text that the scanner could not yet read."""
    if not unread.startswith("`") or unread.startswith("` "):
        return len(unread) if unread == "!" else 0
    ticks = len(unread) - len(unread.lstrip("`"))
    if ticks > 1 and unread[ticks : ticks + 1] != " ":  # more often the ends of two spans than one's start
        return 0
    return unread.index("`", ticks) if "`" in unread[ticks:] else len(unread)


def _closed_code(span: str, start: int) -> tuple[str, int]:
    """What closes an open code span, and where it goes."""
    code = span.lstrip("`")
    ticks, code = span[: len(span) - len(code)], code.rstrip()
    return (" " * code.startswith(" ") + ticks, start + len(ticks) + len(code)) if code else ("", start)


def _loose_end(text: str) -> int:
    """The size of the white space at the end, or of lone marks that a closer would run into."""
    rest = text.rstrip("*_~")
    return len(text) - len(rest.rstrip()) if rest[-1:].isspace() else 0
