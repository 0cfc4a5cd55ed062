"""An answer's Markdown as the text that a person would read aloud.

The Markdown scanner tells this listener what the markup is, and it edits a draft of the text. All of the
draft that no later finding can touch is passed on.

Words never wait for their markup to close. So an opener at the start of a word goes at once, whether or not
it ever closes. One that is glued to a word goes only if it closes within that word, and is no product.

An aside is a bracket that is not read as words: a citation, a task list's box, or a cue for the speech
engine. A cue stays as it is, and the others go whole. Any other bracket loses only its markup.
"""

import html
import re
from collections.abc import Set
from dataclasses import replace

import regex

from wordpace.markdown.addresses import AFTER_ADDRESS, LONGEST_WEB_ADDRESS, WEB_ADDRESS
from wordpace.markdown.blocks import MAX_OPEN, SLICE, BlockScanner
from wordpace.markdown.draft import Draft, Heading, Row
from wordpace.markdown.emphasis import Delimiters, Openers, glues
from wordpace.markdown.listener import Listener
from wordpace.markdown.spans import NOWHERE, Spans
from wordpace.markdown.syntax import FENCE_START, MARGIN_CHARACTERS

_LONGEST_WORD = 64  # characters within which a glued opener must close
_LONGEST_EMPHASIS = 3 * MAX_OPEN  # it holds no text here, so its closer may come later than others

_MAY_BE_MARKUP = re.compile(r"[`*_~\[\]<&\\$【!]|\Z")
_TAG = re.compile(r"<(?:[A-Za-z][\w-]*[\s/>]|/[\w-]+\s*>|[!?|｜]|[A-Za-z][\w+.-]+:)")  # or an autolink
_TAG_NAME = re.compile(r"</?([\w:.-]*)")
_COMPARISON = re.compile(r"<\w+(?:\s+\w+)+\s*>")  # as in a<b and c>d, since attributes would have values
_CITATION = regex.compile(r"\[(?:\^[\w-]{1,32}|[1-9]\d{0,2}(?:[-–]\d{1,3})?)\]")  # or a footnote
_BOX = regex.compile(r"\[[ xX]\]")  # of a task list
_NO_FORMULA = re.compile(r"\$(?:\d\S*|[A-Za-z]{2,})\s")  # a price or a word
_SAYS_NOTHING = re.compile(rf"\]\(|!\[|https?://|www\.|\s*{FENCE_START}|\W*\Z")
_MAIL = re.compile(r"<[\w.+-]+@[\w.-]+>")
_LINE_BREAK_TAG = re.compile(r"<br\b", re.IGNORECASE)
_LONE_NUMBER = re.compile(r"\s*\d+[.)]\s*\n")  # an answer such as "42.", and no empty list
_SPACE = re.compile(r"\s")


class Stripper(Listener):
    def __init__(self, keep: Set[str]) -> None:
        self._kept_tags = {each.strip("</> ").lower() for each in keep if each[0] == "<"}
        self._cues = {each.lower() for each in keep if each[0] == "["}
        self._draft = Draft()
        self._spans = Spans()
        self._scanner = BlockScanner(self._spans, self)

        # The current line
        self._row: Row | None = None
        self._heading: Heading | None = None
        self._item_at: int | None = None  # where the latest list item's text begins
        self._needs_line_break = False  # even if it is the last line, and has none

        # The current paragraph. The scanner pairs no delimiters in an open bracket, so its openers won't do.
        self._openers = Openers()
        self._glued: list[Delimiters] = []  # the openers whose words have not ended
        self._code_spans: list[range] = []
        self._possible_asides: list[int] = []
        self._dropped_brackets: set[int] = set()  # the open ones, whose `]` must go too
        self._images: dict[int, int] = {}  # the open ones, each with where it would be dropped from

    def feed(self, text: str) -> str:
        said = []
        start = 0
        while start < len(text):
            # What stays open too long is given up at fixed positions, however the text was split into deltas.
            stop = start + SLICE - self._draft.end % SLICE
            line_break = text.find("\n", start, stop)
            if line_break >= 0:
                stop = line_break + 1
            self._scan(text[start:stop])
            said.append(self._pass_on())
            if line_break >= 0:
                self._needs_line_break = False
            start = stop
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
        if self._scanner.is_in_code() or self._images or _SAYS_NOTHING.match(self.held()):
            return ""
        return self._draft.take(self._draft.end)

    # What the scanner finds

    def markers(self, start: int, end: int) -> None:
        markers = self._draft.between(start, end)
        has_item_marker = bool(markers.strip(MARGIN_CHARACTERS + "#"))
        self._item_at = end if has_item_marker else None
        if "#" in markers:
            self._heading = Heading(end)
        was_released = start < self._draft.start
        if was_released or markers.isspace() or _LONE_NUMBER.fullmatch(markers):
            return
        if markers.endswith("\n"):
            self._draft.replace(start, end - 1)
            self._needs_line_break = False
        else:
            self._draft.replace(start, end)
            self._needs_line_break = bool(markers.strip(MARGIN_CHARACTERS))

    def code(self, start: int, end: int) -> None:
        self._draft.replace(start, end)

    def row(self, start: int, *, is_rule: bool) -> None:
        self._row = Row(start, is_rule=is_rule)
        self._needs_line_break = True

    def paragraph_end(self) -> None:
        self._settle_glued(NOWHERE)
        self._openers = Openers()
        for start in self._possible_asides:
            self._drop_opening_bracket(start)
        self._possible_asides = []
        self._dropped_brackets = set()
        self._images = {}

    def delimiters(self, delimiters: Delimiters) -> None:
        self._settle_glued(delimiters.start)
        own = replace(delimiters)  # a copy, since the scanner pairs them too
        if self._is_product(own):
            own.can_open = False
        self._openers.add(own)
        has_closed = own.unused < delimiters.unused
        if has_closed or (own.can_open and not own.is_glued):
            self._draft.replace(own.start, own.end)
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
        if start < draft.start:  # its start has been said as written, so the rest is too
            return
        atom = draft.between(start, end)
        is_citation = atom[0] == "【" and "†" in atom
        if _MAIL.fullmatch(atom):
            draft.replace(start, end, atom[1:-1])
        elif is_citation or self._is_dropped_tag(atom, start):
            draft.replace(start, end, " " if _LINE_BREAK_TAG.match(atom) else "")
        elif atom[0] == "&":
            draft.replace(start, end, html.unescape(atom))
        elif atom.startswith(("\\(", "\\[")):
            self._drop_edges(start, end, size=2)
        elif atom[0] == "\\":
            draft.replace(start, start + 1)
        elif atom[0] == "$" and not _NO_FORMULA.match(atom):
            self._drop_edges(start, end, size=2 if atom.endswith("$$") else 1)

    def bracket(self, start: int, *, is_image: bool) -> None:
        if not is_image:
            self._possible_asides.append(start)
        elif self._ends_a_sentence(start):
            self._images[start] = start + 1
        else:
            self._images[start] = start

    def closing_bracket(self, opener: int, start: int, end: int) -> None:
        has_target = end > start + 1
        aside = self._settle_aside(opener, start + 1)
        if aside:
            self._edit_aside(aside, opener, end)
        elif opener in self._images and has_target:
            self._draft.replace(self._images[opener], end)
        elif opener in self._dropped_brackets:
            self._draft.replace(start, end)
        else:  # the `[` stays, and so does the `]`
            self._draft.replace(start + 1, end)
        self._images.pop(opener, None)
        self._dropped_brackets.discard(opener)

    # Emphasis and atoms

    def _is_product(self, delimiters: Delimiters) -> bool:
        """Return whether the delimiters multiply, as in `5*3*2` or `x*y*z`, unlike those in `un*usual*`."""
        before = self._draft.between(delimiters.start - 2, delimiters.start)
        after = self._draft.between(delimiters.end, delimiters.end + 1)
        is_in_a_word = before.isalpha() and after.isalpha()
        follows_a_factor = before[-1:].isalnum() or before.endswith(")")
        return delimiters.is_glued and follows_a_factor and not is_in_a_word

    def _settle_glued(self, scanned: float) -> None:
        """Decide on the glued openers whose words end before the position `scanned`."""
        while self._glued:
            opener = self._glued[0]
            space = _SPACE.search(self._draft.between(opener.start, opener.start + _LONGEST_WORD))
            word_length = space.start() if space else _LONGEST_WORD
            if opener.start + word_length >= scanned:
                return
            del self._glued[0]
            if opener.unused < opener.length:
                self._draft.replace(opener.start, opener.end)

    def _is_dropped_tag(self, atom: str, start: int) -> bool:
        if not _TAG.match(atom) or _COMPARISON.fullmatch(atom):
            return False
        name = _TAG_NAME.match(atom)
        if name and name[1].lower() in self._kept_tags:
            return False
        is_type_argument = atom[1].isupper() and self._character_before(start).isalnum()  # as in List<String>
        return not is_type_argument

    def _drop_edges(self, start: int, end: int, size: int) -> None:
        self._draft.replace(start, start + size)
        self._draft.replace(end - size, end)

    # Brackets

    def _settle_aside(self, start: int, end: int) -> str | None:
        """Decide on a bracket that has closed at `end`, and return its text if it is an aside."""
        if start not in self._possible_asides:
            return None
        self._possible_asides.remove(start)
        text = self._draft.between(start, end)
        if start >= self._draft.start and self._is_aside(start, text, partial=False):
            return text
        self._drop_opening_bracket(start)
        return None

    def _edit_aside(self, aside: str, start: int, end: int) -> None:
        """Drop the aside, or keep it if it is a cue. Any link's target after it, up to `end`, goes too."""
        if aside.lower() in self._cues:
            start += len(aside)
        elif start == self._item_at and self._draft.between(end, end + 1) == " ":
            end += 1  # or the item would begin with a space
        self._draft.replace(start, end)

    def _rule_out_asides(self) -> None:
        """Stop holding the open brackets whose text shows that they are no asides."""
        for start in self._possible_asides.copy():
            text, bracket, _ = self._draft.between(start, self._draft.end).partition("]")
            if not self._is_aside(start, text + bracket, partial=True):
                self._possible_asides.remove(start)
                self._drop_opening_bracket(start)

    def _is_aside(self, start: int, text: str, *, partial: bool) -> bool:
        """Return whether the text from a bracket on is an aside. With `partial`, it need only begin one."""
        before = self._character_before(start)
        is_index = text[1:2].isdigit() and before.isascii() and before.isalnum()  # as in a[1]
        if not is_index and _CITATION.fullmatch(text, partial=partial):
            return True
        if start == self._item_at and _BOX.fullmatch(text, partial=partial):
            return True
        cues = [cue for cue in self._cues if cue.startswith(text.lower())]
        return any(partial or len(cue) == len(text) for cue in cues)

    def _drop_opening_bracket(self, start: int) -> None:
        """Drop a `[` that may begin a link. One that is glued to a word stays, as in `a[i]`."""
        if not glues(self._character_before(start)):
            self._draft.replace(start, start + 1)
            self._dropped_brackets.add(start)

    def _ends_a_sentence(self, position: int) -> bool:
        """Return whether the `!` here follows a word. It is then said even if an image follows."""
        before = self._character_before(position)
        return not before.isspace() and before not in "[(|"

    def _character_before(self, position: int) -> str:
        return self._draft.between(position - 1, position)

    # What can be passed on

    def _scan(self, text: str) -> None:
        """Add text from one line to the draft, and make the edits that it calls for."""
        self._draft.add(text)
        self._scanner.feed(text)
        end = self._draft.end
        if end % SLICE == 0:
            self._scanner.forget(end - MAX_OPEN)
            self._openers.forget(end - _LONGEST_EMPHASIS)
            self._spans.advance(end - self._spans.start)  # nobody asks where this text may be cut
        if self._row:
            self._row.read(self._draft)
        if self._heading:
            self._heading.read(self._draft)
        if text.endswith("\n"):
            self._row = None
            self._heading = None

    def _pass_on(self) -> str:
        """Take the text that no later finding can touch out of the draft, and return what is said for it."""
        draft = self._draft
        inline = self._scanner.inline
        undecided_at = int(min(self._scanner.undecided_at(), draft.end))
        scanned = inline.unread_at if inline.unread else undecided_at
        self._settle_glued(scanned)
        if self._images:  # the scanner may have given some up
            self._images = {at: self._images[at] for at in inline.open_brackets() if at in self._images}
        self._rule_out_asides()
        end = self._drop_addresses(self._first_unsettled(undecided_at), scanned)
        said = draft.take(end)
        self._code_spans = [span for span in self._code_spans if span.stop > draft.start]
        return said

    def _first_unsettled(self, undecided_at: int) -> int:
        """Return the first position that a later finding may edit, unless that finding is an address."""
        positions = [undecided_at, *self._possible_asides, *self._images.values()]
        inline = self._scanner.inline
        if inline.unread:
            positions.append(inline.unread_at + self._sure_length(inline.unread_at, inline.unread))
        if self._glued:
            positions.append(self._glued[0].start)
        if self._row:
            positions.append(self._row.gap_at)
        if self._heading and self._heading.closer_at is not None:
            positions.append(self._heading.closer_at)
        return min(positions)

    def _sure_length(self, start: int, unread: str) -> int:
        """Return how much of what the scanner could not yet read is said the same however it ends."""
        sign = unread[0]
        if sign == "$" and not _NO_FORMULA.match(unread):  # a formula's signs will go
            return 0
        if sign in "`$":
            opener_length = len(unread) - len(unread.lstrip(sign))
            markup = _MAY_BE_MARKUP.search(unread, opener_length)
            assert markup  # the pattern matches at the end
            return markup.start()
        if unread == "!" and self._ends_a_sentence(start):
            return 1
        return 0

    def _drop_addresses(self, end: int, scanned: int) -> int:
        """Drop the addresses that begin before `end`. Return the start of one that must wait, or `end`."""
        draft = self._draft
        position = draft.start
        limit = draft.index(end + LONGEST_WEB_ADDRESS + 1)
        while address := WEB_ADDRESS.search(draft.text, draft.index(position), limit):
            start = address.start() - draft.index(0)
            if start >= end:
                break
            position = start + 1
            if draft.is_dropped(start) or any(start in span for span in self._code_spans):
                continue
            may_grow = address.end() == len(draft.text)
            if may_grow or start >= scanned:  # unscanned text may turn out to be code
                return start
            draft.replace(start, start + len(address[0].rstrip(AFTER_ADDRESS)))
        return end
