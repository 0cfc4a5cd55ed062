"""Inline markup in one paragraph: code spans, links, images, citations, atoms and emphasis.

The scan goes from token to token, where a token is a sign that may be markup. It stops at one whose meaning
depends on text to come, such as an opening backtick. The text from there on is unread until more arrives, or
until the token is given up and taken as plain text.

A bracket or an opener of emphasis does not stop the scan. It is remembered until it closes or is given up.
Emphasis cannot reach out of a link, so delimiters after an open bracket are not paired while that is open.
"""

import re
from collections import deque
from itertools import dropwhile
from typing import NamedTuple

import regex

from wordpace.markdown.atoms import ATOMS, PLAIN_TEXT
from wordpace.markdown.code_spans import LONGEST_SPAN, closing_ticks
from wordpace.markdown.emphasis import Delimiters, Openers, delimiters_at
from wordpace.markdown.listener import Listener
from wordpace.markdown.spans import NOWHERE, Spans

_TOKEN = re.compile(r"`++|\*++|_++|~++|!?\[|!\Z|[\]<&\\$【]")
_SURELY_MARKUP = re.compile(
    r"""
    \]\(                                # a link's address
  | <(?:!--|!\[|\?|.*=\s*["'])          # a comment, or a tag with a quoted value
  | (?:\$\$|\\[(\[]).*[=\\^{]           # a formula
  | \$.*(?:\\[A-Za-z]{2}|[_^]\{)
    """,
    re.VERBOSE | re.DOTALL,
)
_LONGEST_CITATION = 32  # such as [1, 2] or [^note]

# A link's target is `](address "title")`. The address may have two levels of parentheses in it.
_IN_ADDRESS = r"[^\s()\\]|\\."
_PARENTHESES = rf"\((?:{_IN_ADDRESS}|\((?:{_IN_ADDRESS})*+\))*+\)"
_ADDRESS = rf"<[^<>\n]*+>|(?:{_IN_ADDRESS}|{_PARENTHESES})*+"
_TITLE = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\((?:[^()\\]|\\.)*+\)"""
_TARGET = regex.compile(rf"\]\(\s*+(?:{_ADDRESS})(?:\s++(?:{_TITLE}))?\s*+\)", regex.DOTALL)


class _Bracket(NamedTuple):
    start: int
    is_image: bool
    holds_a_link: bool = False
    """If so, it cannot become a link itself."""


class InlineScanner:
    """Reads paragraphs. A `position` counts in all the text, and an `index` in the unread text."""

    def __init__(self, spans: Spans, listener: Listener) -> None:
        self._spans = spans
        self._listener = listener
        self._openers = Openers(spans)
        self._brackets: deque[_Bracket] = deque()  # the open ones
        self._bracketed: deque[Delimiters] = deque()  # they count only if their brackets are no link
        self.unread = ""
        """The text from the token that stopped the scan."""
        self.unread_at = 0
        self.before_unread = " "
        """The character before that text. The start of a paragraph counts as a space."""

    def feed(self, text: str, position: int) -> None:
        if not self.unread:
            self.unread_at = position
        self.unread += text
        self._scan()

    def end_paragraph(self) -> None:
        if self.unread:
            self.unread += " "  # a last token is read only once something follows it
        self.forget(NOWHERE)
        self.before_unread = " "
        self._listener.paragraph_end()

    # What is open

    def open_at(self, position: int) -> float:
        """Return the position of the first markup from this one on that more text may yet close."""
        first = self._openers.first_from(position)
        if self._brackets:
            first = min(first, self._brackets[0].start)
        if self.unread and self.unread_at >= position:
            first = min(first, self.unread_at)
        return first

    def open_brackets(self) -> list[int]:
        return [bracket.start for bracket in self._brackets]

    def open_emphasis(self, before: float) -> list[Delimiters]:
        """Return the openers that are open if the brackets are no link, and their text ends at `before`."""
        return self._openers.open_after([each for each in self._bracketed if each.start < before])

    def unpaired_positions(self) -> set[int]:
        """Return where the delimiters begin that have not paired, and still may."""
        return {each.start for each in (*self._openers.in_order(), *self._bracketed)}

    def is_doubtful(self) -> bool:
        """Return whether all that is open may well be plain text."""
        return not _SURELY_MARKUP.match(self.unread)

    # Giving up

    def take_as_plain(self, position: int) -> None:
        """Give up on the bracket, or the token that stopped the scan, at this position."""
        if self.unread and self.unread_at == position:
            self._scan(plain_before=position + 1)
        self._brackets = deque(each for each in self._brackets if each.start != position)
        self._pair_unbracketed()

    def forget(self, position: float) -> None:
        """Take all that is still open before this position as plain text."""
        if self.unread and self.unread_at < position:
            self._scan(plain_before=position)
        if self._brackets:
            self.forget_brackets(position)
        self._openers.forget(position)

    def forget_brackets(self, position: float) -> None:
        while self._brackets and self._brackets[0].start < position:
            self._brackets.popleft()
        self._pair_unbracketed()

    # Reading

    def _scan(self, plain_before: float = 0) -> None:
        """Read as far as can be told. A token before the position `plain_before` does not stop the scan."""
        text = self.unread
        index = 0
        while token := _TOKEN.search(text, index):
            end = self._read_token(token)
            if end is not None:
                index = end
            elif self.unread_at + token.start() >= plain_before:
                self._take_as_read(token.start())
                return
            elif text.startswith(("\\(", "\\["), token.start()):  # if it opens no formula, it is an escape
                index = token.end() + 1
            else:
                index = token.end()
        self._take_as_read(len(text))

    def _take_as_read(self, size: int) -> None:
        if size:
            self.before_unread = self.unread[size - 1]
            self.unread = self.unread[size:]
            self.unread_at += size

    def _read_token(self, token: re.Match[str]) -> int | None:
        """Return the index at which the scan goes on, or None if that depends on text to come."""
        sign = token[0][0]
        start, end = token.span()
        if token[0].endswith("["):
            self._open_bracket(self.unread_at + start, is_image=sign == "!")
            return end
        if end == len(self.unread):
            return None
        if sign == "`":
            return self._read_code_span(token)
        if sign == "]":
            return self._close_bracket(start) if self._brackets else end
        if sign in ATOMS:
            return self._read_atom(sign, start)
        self._read_delimiters(token)
        return end

    def _read_code_span(self, opener: re.Match[str]) -> int | None:
        closer = closing_ticks(opener[0], self.unread, opener.end(), opener.end() + LONGEST_SPAN)
        if not closer or closer.end() == len(self.unread):  # one more backtick would spoil the closer
            return None
        self._listener.code_span(self.unread_at + opener.start(), self.unread_at + closer.end())
        self._add_span(opener.start(), closer.end())
        return closer.end()

    def _read_atom(self, sign: str, index: int) -> int | None:
        before = self._character_before(index)
        is_currency = sign == "$" and before.isascii() and before.isalnum()  # as in US$7
        if is_currency or PLAIN_TEXT.match(self.unread, index):
            return index + 1
        atom = ATOMS[sign].match(self.unread, index, partial=True)
        if not atom:
            return index + 1
        if atom.partial:
            return None
        self._listener.atom(self.unread_at + index, self.unread_at + atom.end())
        if atom[0].startswith(("\\\n", "\\\r")):  # the backslash shows until something follows the break
            self._add_span(index, atom.end() + 1)
        else:
            self._add_span(index, atom.end())
        return atom.end()

    def _read_delimiters(self, token: re.Match[str]) -> None:
        start, end = token.span()
        after = self.unread[end]
        if not after.isspace():  # at the end of a piece, they could close what they do not
            self._add_span(start, end + 1)
        delimiters = delimiters_at(token[0], self.unread_at + start, self._character_before(start), after)
        if delimiters:
            self._listener.delimiters(delimiters)
            self._bracketed.append(delimiters)
            self._pair_unbracketed()

    def _open_bracket(self, position: int, *, is_image: bool) -> None:
        self._brackets.append(_Bracket(position, is_image))
        self._listener.bracket(position, is_image=is_image)

    def _close_bracket(self, index: int) -> int | None:
        target = None
        if not self._brackets[-1].holds_a_link:
            target = _TARGET.match(self.unread, index, partial=True)
        if target and target.partial:
            return None
        bracket = self._brackets.pop()
        position = self.unread_at + index
        end = target.end() if target else index + 1
        self._listener.closing_bracket(bracket.start, position, self.unread_at + end)
        if target:
            self._close_link(bracket, self.unread_at + end)
        elif position - bracket.start < _LONGEST_CITATION:
            self._spans.add(bracket.start, position + 1)
        self._pair_unbracketed()
        return end

    def _close_link(self, bracket: _Bracket, end_position: int) -> None:
        """Make one span of a link or an image. The delimiters in it pair with none outside."""
        self._spans.add(bracket.start, end_position)
        while self._bracketed and self._bracketed[-1].start > bracket.start:
            self._bracketed.pop()
        if not bracket.is_image:  # a link cannot hold a link, so only an image is still worth holding for
            outer = (each._replace(holds_a_link=not each.is_image) for each in self._brackets)
            self._brackets = deque(dropwhile(lambda each: each.holds_a_link, outer))

    def _pair_unbracketed(self) -> None:
        """Pair the waiting delimiters that are before the first open bracket."""
        first_bracket = self._brackets[0].start if self._brackets else NOWHERE
        while self._bracketed and self._bracketed[0].start < first_bracket:
            self._openers.add(self._bracketed.popleft())

    def _character_before(self, index: int) -> str:
        return self.unread[index - 1] if index else self.before_unread

    def _add_span(self, start_index: int, end_index: int) -> None:
        self._spans.add(self.unread_at + start_index, self.unread_at + end_index)
