"""Snapshots of unfinished Markdown that can be shown: what is open is closed, and the rest is hidden.

    Take **the ni           Take **the ni**
    Run `ls -               Run `ls -`
    See [the docs](htt      See the docs
    So $\\frac{a             So

The scanner says what is open, and only the text from there on is looked at.

Closing is a guess that the opener is markup. That is safe for `**`, and doubtful for a bracket or a single
`*`, as in `*args`. A doubtful guess is shown for as long as plain words follow it. From the first sign that
this may be code or maths, the rest is hidden until the opener closes or is given up.
"""

import re
from collections import Counter
from itertools import pairwise
from math import inf

from wordpace.chunking.markdown.blocks import MAX_OPEN, BlockScanner
from wordpace.chunking.markdown.emphasis import Delimiters
from wordpace.chunking.markdown.spans import Spans

_LONGEST_DOUBT = 80  # characters that are hidden for an opener that may be plain text
_SLICE = 128

_ADDRESS = re.compile(r"https?:(?://|/?\Z)|www\.|(?<=\w)@", re.IGNORECASE)
_ADDRESS_START = len("https://")
_LAST_WORD = re.compile(r"[\s，。、；：！？）][^\s，。、；：！？）]*+\Z")
_SYMBOLS = re.compile(r"[*_~]+|[`\[\]()!<>\\#|$]")
_NOT_A_LABEL = re.compile(r"!|\[[\^\d]")  # an image or a citation, whose text is nothing by itself


class Closer:
    def __init__(self) -> None:
        self.text = ""
        self._spans = Spans()
        self._scanner = BlockScanner(self._spans)
        self._inline = self._scanner.inline
        self._address_at: int | None = None  # of a web or mail address that the text ends in

    def feed(self, piece: str) -> str:
        """Add a piece, and return the snapshot."""
        position = len(self.text)
        self.text += piece
        for start in range(position, len(self.text), _SLICE):
            self._scanner.feed(self.text[start : start + _SLICE])
            self._scanner.forget(start - MAX_OPEN)
            self._spans.advance(max(start - 2 * MAX_OPEN - self._spans.start, 0))
        self._note_address(position)
        opener, hidden_from = self._unsure_atom_or_bracket()
        while self._is_too_long(hidden_from) and self._scanner.is_doubtful():
            self._inline.take_as_plain(opener)
            opener, hidden_from = self._unsure_atom_or_bracket()
        if not self._is_too_long(emphasis_hides := self._unsure_emphasis()):  # or else it is long italics
            hidden_from = min(hidden_from, emphasis_hides)
        return self._snapshot(min(hidden_from, self._scanner.undecided_at(), self._half_address_at()))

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

    def _unsure_emphasis(self) -> float:
        openers = self._inline.open_emphasis(before=inf)
        counts = Counter((each.mark, each.length) for each in openers)
        for each in openers:
            after = each.start + each.length
            is_odd = each.can_close or each.length > 3 or counts[each.mark, each.length] > 1
            if is_odd or each.mark == "_" or each.length == 1:
                return self._first_symbol(after) if self.text[after].isalnum() else each.start
        return inf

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

    def _snapshot(self, hidden_from: float) -> str:
        text, end = self.text, int(min(hidden_from, len(self.text)))
        start, unread = self._inline.unread()
        code_closer = ""
        if unread.startswith("`") and start < end:
            code_closer, end = _closed_code(text[start:end], start)
        brackets = [at for at in self._inline.open_brackets() if at < end]
        openers = [each for each in self._inline.open_emphasis(before=end) if each.start < end]
        if end == len(text) and not (brackets or openers or code_closer):
            return text
        if not code_closer:
            end = self._without_bare_markers(end, brackets, openers)
        edges = [-1, *(at for at in brackets if at < end), end]
        shown = "".join(text[after + 1 : before] for after, before in pairwise(edges))
        return shown + code_closer + "".join(each.mark * each.unused for each in reversed(openers))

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

    def _note_address(self, position: int) -> None:
        if word := _LAST_WORD.search(self.text, position):
            self._address_at, position = None, word.start() + _ADDRESS_START
        for address in _ADDRESS.finditer(self.text, max(position - _ADDRESS_START, 0)):
            if not self.text.endswith("//", 0, address.start()):
                self._address_at = address.start()

    def _half_address_at(self) -> float:
        """A renderer would make a link of it, unless it is in code or in markup that has closed."""
        at, (start, unread) = self._address_at, self._inline.unread()
        if at is None or self._scanner.is_in_code() or self._spans.cover(at + 1):
            return inf
        return inf if unread.startswith("`") and start < at else at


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
