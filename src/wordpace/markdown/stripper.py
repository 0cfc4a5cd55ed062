"""An answer's Markdown as the text that a person would read aloud.

The Markdown scanner tells this listener what the markup is, and it edits a draft of the text. All of the
draft that no later finding can touch is passed on.

Words never wait for their markup to close. So an opener at the start of a word goes at once, whether or not
it ever closes. One that is glued to a word goes only if it closes within that word, and is no product.
"""

import html
import re
import sys
from collections.abc import Set
from dataclasses import replace
from math import inf

import regex

from wordpace.markdown.blocks import MAX_OPEN, BlockScanner
from wordpace.markdown.emphasis import Delimiters, Openers, glues
from wordpace.markdown.listener import Listener
from wordpace.markdown.spans import Spans

_CONTEXT = 2  # characters that can still be read after they have been taken


class Draft:
    """Text that is held while it is edited. Positions count from the start of all the text.

    Each character has a slot for what will be said in its place. A slot that has been emptied stays so.
    The order of the edits therefore changes nothing.
    """

    def __init__(self) -> None:
        self.start = self.end = 0
        self.text = " " * _CONTEXT
        self._slots: list[str] = []
        self._kept_backticks: set[int] = set()

    def add(self, text: str) -> None:
        self.text += text
        self._slots += text
        self.end += len(text)

    def index(self, position: int) -> int:
        """Where a position is in `text`."""
        return position - self.start + _CONTEXT

    def between(self, start: int, end: int) -> str:
        return self.text[max(self.index(start), 0) : max(self.index(end), 0)]

    def is_dropped(self, position: int) -> bool:
        return not self._slots[position - self.start]

    def replace(self, start: int, end: int, said: str = "") -> None:
        first, stop = max(start - self.start, 0), end - self.start
        if first < stop:
            self._slots[first:stop] = [self._slots[first] and said] + [""] * (stop - first - 1)

    def keep_backticks(self, start: int, end: int) -> None:
        """Let the backticks in this range be said. All others are markup."""
        for position in range(max(start, self.start), end):
            if self._slots[position - self.start] == "`":
                self._kept_backticks.add(position)

    def take(self, end: int) -> str:
        """Remove the text up to `end`, and return what is said for it."""
        size = max(end - self.start, 0)
        said = "".join(self._slots[:size])
        if "`" in said:
            said = ""
            for position, slot in enumerate(self._slots[:size], self.start):
                said += slot if position in self._kept_backticks else slot.replace("`", "")
        if self._kept_backticks:
            self._kept_backticks = {position for position in self._kept_backticks if position >= end}
        del self._slots[:size]
        self.start, self.text = self.start + size, self.text[size:]
        return said


class Row:
    """A table's row as it is read aloud: its cells, with commas between them."""

    def __init__(self, start: int, *, is_rule: bool) -> None:
        self._start = self._next = start
        self._is_rule = is_rule
        self._pipe: int | None = None  # the first in the gap
        self.gap_at = start
        """Where the spaces and pipes after the last cell begin. They wait for what follows."""

    def read(self, draft: Draft) -> None:
        if self._is_rule:
            draft.replace(self._next, draft.end)
        for position, character in enumerate(draft.between(self._next, draft.end), self._next):
            if character == "|" and draft.between(position - 1, position) != "\\":
                self._pipe = position if self._pipe is None else self._pipe
            elif character not in " \t":
                if self._pipe is not None:
                    is_edge = self.gap_at == self._start or character in "\r\n"
                    draft.replace(self.gap_at, self._pipe)
                    draft.replace(self._pipe, position, "" if is_edge else ", ")
                self.gap_at, self._pipe = position + 1, None
        self._next = draft.end


class Heading:
    """A heading's text, which may end in a closing run of `#`, as in `## Plan ##`."""

    def __init__(self, start: int) -> None:
        self._next = start
        self._spaces_at: int | None = start  # where the spaces just before `_next` begin
        self._has_hashes = False
        self.closer_at: int | None = start
        """Where the spaces and hashes that may close the heading begin. They wait for what follows."""

    def read(self, draft: Draft) -> None:
        """Read the draft's new text, and drop the closing run once the line has ended."""
        start = max(self._next, draft.start)
        for position, character in enumerate(draft.between(start, draft.end), start):
            if character in " \t":
                if self._spaces_at is None:
                    self._spaces_at = position
                if self.closer_at is None:
                    self.closer_at = position
                continue
            if character != "#":
                if character in "\r\n" and self._has_hashes and self.closer_at is not None:
                    draft.replace(self.closer_at, position)
                self.closer_at = None
            elif self._spaces_at is not None:  # only the last run closes
                self.closer_at = self._spaces_at
            self._has_hashes = character == "#" and self.closer_at is not None
            self._spaces_at = None
        self._next = draft.end


_SLICE = 128
_LONGEST_WORD = 64
_LONGEST_ADDRESS = 2000

_ADDRESS = re.compile(
    rf"""(?<![A-Za-z0-9]) (?:
        (?:https?://|www\.(?=\w)) [^\s<>\[\]`|"，。、；：！？）]{{0,{_LONGEST_ADDRESS}}}
      | (?:h|ht|htt|https?(?::/?)?|w|ww|www\.?) \Z  # it may become one
    )""",
    re.VERBOSE,
)
_AFTER_ADDRESS = ".,;:!?)*_~'"
_MAY_BE_MARKUP = re.compile(r"[`*_~\[\]<&\\$【!]|\Z")
_TAG = re.compile(r"<(?:[A-Za-z][\w-]*[\s/>]|/[\w-]+\s*>|[!?|｜]|[A-Za-z][\w+.-]+:)")  # or an autolink
_TAG_NAME = re.compile(r"</?([\w:.-]*)")
_COMPARISON = re.compile(r"<\w+(?:\s+\w+)+\s*>")  # as in a<b and c>d, since attributes would have values
_NOTE = regex.compile(r"\[(?:\^[\w-]{1,32}|[1-9]\d{0,2}(?:[-–]\d{1,3})?)\]")  # a footnote or a citation
_BOX = regex.compile(r"\[[ xX]\]")  # of a task list
_NO_FORMULA = re.compile(r"\$(?:\d\S*|[A-Za-z]{2,})\s")  # a price or a word
_SAYS_NOTHING = re.compile(r"\]\(|!\[|https?://|www\.|\s*(?:```|~~~)|\W*\Z")
_MAIL = re.compile(r"<[\w.+-]+@[\w.-]+>")
_LINE_BREAK_TAG = re.compile(r"<br\b", re.IGNORECASE)
_LONE_NUMBER = re.compile(r"\s*\d+[.)]\s*\n")  # an answer such as "42.", and no empty list
_SPACE = re.compile(r"\s")


class Stripper(Listener):
    def __init__(self, keep: Set[str]) -> None:
        self._kept_tags = {each.strip("</> ").lower() for each in keep if each[0] == "<"}
        self._cues = {each.lower() for each in keep if each[0] == "["}
        self._item_at = -1  # where the latest list item's text begins
        self._draft, self._spans = Draft(), Spans()
        self._scanner = BlockScanner(self._spans, self)
        self._glued: list[Delimiters] = []  # whose words have not ended
        self._code_spans: list[range] = []
        self._row: Row | None = None
        self._heading: Heading | None = None
        self._may_be_marks: list[int] = []  # the brackets that may yet be a citation, a box or a cue
        self._needs_line_break = False
        self.paragraph_end()

    def feed(self, text: str) -> str:
        said, at = [], 0
        while at < len(text):
            # What stays open too long is given up at fixed positions, wherever the text was cut.
            stop = at + _SLICE - self._draft.end % _SLICE
            part = text[at : text.find("\n", at, stop) + 1 or stop]
            self._scan(part)
            said.append(self._pass_on())
            self._needs_line_break &= not part.endswith("\n")
            at += len(part)
        return "".join(said)

    def end(self) -> str:
        if not self._draft.text.endswith("\n"):
            self._scan("\n")  # which tells a rule or a fence from text
            if not self._needs_line_break:
                self._draft.replace(self._draft.end - 1, self._draft.end)
        self._scanner.end()
        self._needs_line_break = False
        return self._pass_on()

    def held(self) -> str:
        return self._draft.between(self._draft.start, self._draft.end)

    def release(self) -> str:
        """Give up what is held as it stands, unless it would say nothing however it went on."""
        is_silent = self._scanner.is_in_code() or self._images or _SAYS_NOTHING.match(self.held())
        return "" if is_silent else self._draft.take(self._draft.end)

    # What the scanner finds

    def markers(self, start: int, end: int) -> None:
        markers = self._draft.between(start, end)
        self._item_at = end if markers.strip("># \t") else -1
        if "#" in markers:
            self._heading = Heading(end)
        if not markers.isspace() and not _LONE_NUMBER.fullmatch(markers) and start >= self._draft.start:
            self._draft.replace(start, end - markers.endswith("\n"))
            self._needs_line_break = bool(markers.strip("> \t")) and not markers.endswith("\n")

    def code(self, start: int, end: int) -> None:
        self._draft.replace(start, end)

    def row(self, start: int, *, is_rule: bool) -> None:
        self._row, self._needs_line_break = Row(start, is_rule=is_rule), True

    def paragraph_end(self) -> None:
        self._settle_glued(inf)
        # The scanner pairs no delimiters while a bracket is open, so this has openers of its own.
        self._openers = Openers(Spans(start=sys.maxsize))
        for start in self._may_be_marks:
            self._open_bracket(start)
        self._may_be_marks = []
        self._dropped_brackets: set[int] = set()
        self._images: dict[int, int] = {}  # the open ones, each with where it would be dropped from

    def delimiters(self, marks: Delimiters) -> None:
        self._settle_glued(marks.start)
        own = replace(marks)
        before = self._draft.between(marks.start - 2, marks.start)
        after = self._draft.between(marks.start + marks.length, marks.start + marks.length + 1)
        is_in_a_word = before.isalpha() and after.isalpha()
        if own.is_glued and not is_in_a_word and (before[-1:].isalnum() or before[-1:] == ")"):
            own.can_open = False  # a product, as in 5*3*2 or x*y*z
        self._openers.add(own)
        if own.unused < marks.unused or (own.can_open and not own.is_glued):
            self._draft.replace(own.start, own.start + own.length)
        elif own.can_open:
            self._glued.append(own)

    def code_span(self, start: int, end: int) -> None:
        self._code_spans.append(range(start, end))
        # The opener may have been passed on already, but it is as long as the closer.
        held = self._draft.between(start, end)
        closer_size = len(held) - len(held.rstrip("`"))
        self._draft.keep_backticks(start + closer_size, end - closer_size)

    def atom(self, start: int, end: int) -> None:
        draft = self._draft
        atom = draft.between(start, end) if start >= draft.start else "$"  # nothing else is passed on early
        if _MAIL.fullmatch(atom):
            draft.replace(start, end, atom[1:-1])
        elif self._is_a_tag(atom, start) or (atom[0] == "【" and "†" in atom):
            draft.replace(start, end, " " if _LINE_BREAK_TAG.match(atom) else "")
        elif atom[0] == "&":
            draft.replace(start, end, html.unescape(atom))
        elif atom.startswith(("\\(", "\\[")):
            draft.replace(start, start + 2)
            draft.replace(end - 2, end)
        elif atom[0] == "\\":
            draft.replace(start, start + 1)
        elif atom[0] == "$" and start >= draft.start and not _NO_FORMULA.match(atom):
            size = 1 + (draft.between(end - 2, end) == "$$")
            draft.replace(start, start + size)
            draft.replace(end - size, end)

    def bracket(self, start: int, *, is_image: bool) -> None:
        if is_image:
            self._images[start] = start + self._ends_a_sentence(start)
        else:
            self._may_be_marks.append(start)

    def closing_bracket(self, opener: int, start: int, end: int) -> None:
        mark = self._draft.between(opener, start + 1) if opener >= self._draft.start else ""
        is_mark = opener in self._may_be_marks and bool(mark) and self._is_a_mark(opener, mark, partial=False)
        if opener in self._may_be_marks:
            self._may_be_marks.remove(opener)
            if not is_mark:
                self._open_bracket(opener)
        if is_mark and mark.lower() in self._cues:
            self._draft.replace(start + 1, end)
        elif is_mark:
            self._draft.replace(
                opener, end + (opener == self._item_at and self._draft.between(end, end + 1) == " ")
            )
        elif opener in self._images and end > start + 1:
            self._draft.replace(self._images[opener], end)
        else:
            self._draft.replace(start + (opener not in self._dropped_brackets), end)
        self._images.pop(opener, None)
        self._dropped_brackets.discard(opener)

    def _open_bracket(self, start: int) -> None:
        """It is a link's, or plain text."""
        if not glues(self._draft.between(start - 1, start)):
            self._draft.replace(start, start + 1)
            self._dropped_brackets.add(start)

    def _is_a_mark(self, start: int, text: str, *, partial: bool) -> bool:
        """Whether the text from a bracket on is a citation, a box or a cue, or may become one."""
        before = self._draft.between(start - 1, start)
        is_index = text[1:2].isdigit() and before.isascii() and before.isalnum()
        return bool(
            (not is_index and _NOTE.fullmatch(text, partial=partial))
            or (start == self._item_at and _BOX.fullmatch(text, partial=partial))
            or any(cue.startswith(text.lower()) and (partial or len(cue) == len(text)) for cue in self._cues)
        )

    def _is_a_tag(self, atom: str, start: int) -> bool:
        name = found[1].lower() if (found := _TAG_NAME.match(atom)) else ""
        if not _TAG.match(atom) or name in self._kept_tags or _COMPARISON.fullmatch(atom):
            return False
        return not (atom[1].isupper() and self._draft.between(start - 1, start).isalnum())  # as List<String>

    # What can be passed on

    def _scan(self, part: str) -> None:
        self._draft.add(part)
        self._scanner.feed(part)
        if (end := self._draft.end) % _SLICE == 0:
            self._scanner.forget(end - MAX_OPEN)
            self._openers.forget(end - 3 * MAX_OPEN)
            self._spans.advance(end - self._spans.start)
        if self._row:
            self._row.read(self._draft)
            self._row = None if part.endswith("\n") else self._row
        if self._heading:
            self._heading.read(self._draft)
            if part.endswith("\n"):
                self._heading = None

    def _pass_on(self) -> str:
        draft, inline = self._draft, self._scanner.inline
        start, unread = inline.unread()
        undecided_at = int(min(self._scanner.undecided_at(), draft.end))
        scanned = start if unread else undecided_at
        self._settle_glued(scanned)
        if self._images:
            self._images = {at: self._images[at] for at in inline.open_brackets() if at in self._images}
        for at in [at for at in self._may_be_marks if not self._may_be_a_mark(at)]:
            self._may_be_marks.remove(at)
            self._open_bracket(at)
        end = min(
            *self._may_be_marks,
            undecided_at,
            start + self._sure_length(start, unread) if unread else draft.end,
            self._row.gap_at if self._row else draft.end,
            *(each.start for each in self._glued),
            *self._images.values(),
        )
        if self._heading and self._heading.closer_at is not None:
            end = min(end, self._heading.closer_at)
        said = draft.take(self._drop_addresses(end, scanned))
        self._code_spans = [span for span in self._code_spans if span.stop > draft.start]
        return said

    def _sure_length(self, start: int, unread: str) -> int:
        """How much of what the scanner could not yet read is said the same however it ends."""
        if unread[0] == "$" and not _NO_FORMULA.match(unread):  # a formula's signs will go
            return 0
        if unread[0] in "`$":
            markup = _MAY_BE_MARKUP.search(unread, len(unread) - len(unread.lstrip(unread[0])))
            return markup.start() if markup else 0
        return unread == "!" and self._ends_a_sentence(start)

    def _may_be_a_mark(self, start: int) -> bool:
        text, bracket, _ = self._draft.between(start, self._draft.end).partition("]")
        return self._is_a_mark(start, text + bracket, partial=True)

    def _ends_a_sentence(self, position: int) -> bool:
        """Of a `!`, which then does not wait to see whether it opens an image."""
        before = self._draft.between(position - 1, position)
        return not before.isspace() and before not in "[(|"

    def _settle_glued(self, scanned: float) -> None:
        """Decide on the glued openers whose words have been scanned."""
        while self._glued:
            marks = self._glued[0]
            word = self._draft.between(marks.start, marks.start + _LONGEST_WORD)
            space = _SPACE.search(word)
            if marks.start + (space.start() if space else _LONGEST_WORD) >= scanned:
                return
            if self._glued.pop(0).unused < marks.length:
                self._draft.replace(marks.start, marks.start + marks.length)

    def _drop_addresses(self, end: int, scanned: int) -> int:
        """Drop those that begin before `end`. Returns the start of one that must wait, or else `end`."""
        draft, position = self._draft, self._draft.start
        limit = draft.index(end + _LONGEST_ADDRESS + len("https://") + 1)
        while address := _ADDRESS.search(draft.text, draft.index(position), limit):
            if (start := address.start() - draft.index(0)) >= end:
                break
            position = start + 1
            if draft.is_dropped(start) or any(start in span for span in self._code_spans):
                continue
            if address.end() == len(draft.text) or start >= scanned:
                return start
            draft.replace(start, start + len(address[0].rstrip(_AFTER_ADDRESS)))
        return end
