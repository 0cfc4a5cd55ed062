"""Inline markup in one paragraph: code spans, links, images, citations, atoms and emphasis."""

import re
from collections import deque
from itertools import dropwhile
from math import inf
from typing import NamedTuple

import regex

from wordpace.markdown.emphasis import Delimiters, Openers, delimiters_at
from wordpace.markdown.listener import Listener
from wordpace.markdown.spans import Spans

# An atom is markup that is read as one unit, with no other markup inside: a tag, a formula or an escape.
# Each pattern is matched partially, so that text which may yet become an atom is told from text that cannot.
_NAME = r"[A-Za-z][\w:.-]*+"
_ATTRIBUTE = r"""[A-Za-z_:][\w:.-]*+(?:\s*+=\s*+(?:[^\s"'=<>`]++|'[^']*+'|"[^"]*+"))?"""
_ANGLED = "|".join(
    [
        r"<[\w/|｜][^\s<>]*+>",  # an autolink, a marker or a simple tag
        rf"</?{_NAME}(?:\s++{_ATTRIBUTE})*\s*+/?>",
        r"<!(?=--).*?-->|<\?.*?\?>|<!\[CDATA\[.*?\]\]>|<![A-Za-z][^>]*+>",
    ]
)
# Between single dollars, no space is next to either, and no digit follows.
_DOLLARS = r"\$\$.+?\$\$|\$[^\s$](?:\\.|[^$\n\\])*+(?<=\S)\$(?=\D)"
_BACKSLASHED = r"\\\(.+?\\\)|\\\[.+?\\\]|\\[!-'\)-/:-@\\-`{-~]|\\\r?\n[ \t]*+(?=\S)"

ATOMS = {
    mark: regex.compile(pattern, regex.DOTALL)
    for mark, pattern in {
        "<": _ANGLED,
        "&": r"&#?[[:alnum:]]{1,31};",
        "\\": _BACKSLASHED,
        "$": _DOLLARS,
        "【": r"【[^【】\n]{0,64}】",
    }.items()
}

DISPLAY_MATHS = ("$$", "\\[")

PLAIN_TEXT = re.compile(
    r"""
    \$\d[!-#%-\[\]_-~]*+(?:[^\0-\x7f]|\s++(?:[^-+*/=<>\\]|-\ [A-Za-z]{3}))  # a price, and then prose
  | <\w++(?:\ [a-z]++){2}\ [a-z]                                          # "x<y and so on"
  | <\w++(?:\ \w++)*+[.,;!?]\s                                           # "x<y we stop. "
    """,
    re.VERBOSE,
)
"""What begins as an atom does, and goes on as prose."""

SURELY_MARKUP = re.compile(
    r"""
    \]\(                                # a link's address
  | <(?:!--|!\[|\?|.*=\s*["'])          # a comment, or a tag with a quoted value
  | (?:\$\$|\\[(\[]).*[=\\^{]           # a formula
  | \$.*(?:\\[A-Za-z]{2}|[_^]\{)
    """,
    re.VERBOSE | re.DOTALL,
)


_TOKEN = re.compile(r"`++|\*++|_++|~++|!?\[|!\Z|[\]<&\\$【]")
_TICKS = re.compile("`++")
_TICKS_OR_ESCAPE = re.compile(r"`++|\\.")
LONGEST_SPAN = 1000  # characters between the backticks of a code span
_LONGEST_CITATION = 32  # such as [1, 2] or [^note]

_PLAIN = r"[^\s()\\]|\\."
_NESTED = rf"\((?:{_PLAIN}|\((?:{_PLAIN})*+\))*+\)"
_TITLE = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\((?:[^()\\]|\\.)*+\)"""
_TARGET = regex.compile(
    rf"\]\(\s*+(?:<[^<>\n]*+>|(?:{_PLAIN}|{_NESTED})*+)(?:\s++(?:{_TITLE}))?\s*+\)", regex.DOTALL
)


class _Bracket(NamedTuple):
    start: int
    is_image: bool
    holds_a_link: bool = False


class OpenSpan(NamedTuple):
    """Backticks that begin a code span if as many follow."""

    before: str
    """The character in front of them."""
    ticks: str
    code: str
    """The text after them, so far."""


def closing_ticks(ticks: str, text: str, start: int, last: int) -> re.Match[str] | None:
    """Return the first row of exactly these backticks that begins between `start` and `last`."""
    for row in _TICKS.finditer(text, start, last + len(ticks) + 1):
        if row[0] == ticks and row.start() <= last:
            return row
    return None


def open_spans(before: str, text: str) -> list[OpenSpan]:
    """Return the backticks in the text that may yet close. The first that does is the code span."""
    spans = []
    at = 0
    while token := _TICKS_OR_ESCAPE.search(text, at):
        start, at = token.span()
        if token[0].startswith("\\"):
            continue
        if closer := closing_ticks(token[0], text, at, at + LONGEST_SPAN):
            at = closer.end()
        else:
            spans.append(OpenSpan((before + text)[start], token[0], text[at:]))
    return spans


class InlineScanner:
    """Each token is read once. One that cannot be told yet, such as an opening backtick, stops the scan."""

    def __init__(self, spans: Spans, listener: Listener) -> None:
        self._spans, self._listener = spans, listener
        self._openers = Openers(spans)
        self._brackets: deque[_Bracket] = deque()
        self._bracketed: deque[Delimiters] = deque()  # they count only if their brackets are no link
        self._text = ""  # from the token that stopped the scan
        self._offset = 0
        self._before = " "

    def feed(self, text: str, position: int) -> None:
        if not self._text:
            self._offset = position
        self._text += text
        self._scan()

    def open_at(self, position: int) -> float:
        """The first markup from `position` on that more text may yet close."""
        first = self._openers.first_from(position)
        if self._brackets:
            first = min(first, self._brackets[0].start)
        return min(first, self._offset) if self._text and self._offset >= position else first

    def unread(self) -> tuple[int, str]:
        """The text from the token that stopped the scan, with its position."""
        return self._offset, self._text

    def unread_with_context(self) -> tuple[str, str]:
        """Return the character before the token that stopped the scan, and the text from that token on."""
        return self._before, self._text

    def open_brackets(self) -> list[int]:
        return [bracket.start for bracket in self._brackets]

    def open_emphasis(self, before: float) -> list[Delimiters]:
        """What is open if the brackets are no link, and their text ends at this position."""
        return self._openers.after([each for each in self._bracketed if each.start < before])

    def waiting_marks(self) -> set[int]:
        """The positions of the emphasis marks that have not paired, and still may."""
        return {each.start for each in (*self._openers.after([]), *self._bracketed)}

    def is_doubtful(self) -> bool:
        """Whether all that is open may well be plain text."""
        return not SURELY_MARKUP.match(self._text)

    def take_as_plain(self, position: int) -> None:
        """Give up on the bracket, or the token that stopped the scan, at this position."""
        if self._text and self._offset == position:
            self._scan(plain_before=position + 1)
        self._brackets = deque(each for each in self._brackets if each.start != position)
        self._pair_unbracketed()

    def forget(self, position: float) -> None:
        """Take all that is still open before this position as plain text."""
        if self._text and self._offset < position:
            self._scan(plain_before=position)
        if self._brackets:
            self.forget_brackets(position)
        self._openers.forget(position)

    def forget_brackets(self, position: float) -> None:
        while self._brackets and self._brackets[0].start < position:
            self._brackets.popleft()
        self._pair_unbracketed()

    def end_paragraph(self) -> None:
        if self._text:
            self._text += " "
        self.forget(inf)
        self._before = " "
        self._listener.paragraph_end()

    def _scan(self, plain_before: float = -inf) -> None:
        text, at = self._text, 0
        while token := _TOKEN.search(text, at):
            end = self._read(token)
            if end is None and self._offset + token.start() >= plain_before:
                at = token.start()
                break
            at = end or token.end() + (token[0] == "\\" and text[token.end() : token.end() + 1] in ("(", "["))
        else:
            at = len(text)
        if at:
            self._text, self._offset, self._before = text[at:], self._offset + at, text[at - 1]

    def _read(self, token: re.Match[str]) -> int | None:
        """Where the scan goes on, or None if that depends on text to come."""
        text, (start, end), mark = self._text, token.span(), token[0][0]
        if token[0].endswith("["):
            self._brackets.append(_Bracket(self._offset + start, is_image=mark == "!"))
            self._listener.bracket(self._offset + start, is_image=mark == "!")
            return end
        if end == len(text):
            return None
        if mark == "`":
            closer = closing_ticks(token[0], text, end, end + LONGEST_SPAN)
            if not closer or closer.end() == len(text):
                return None
            self._listener.code_span(self._offset + start, self._offset + closer.end())
            return self._span(start, closer.end())
        if mark == "]":
            return self._close_bracket(start) if self._brackets else end
        before = text[start - 1] if start else self._before
        if (mark == "$" and before.isascii() and before.isalnum()) or PLAIN_TEXT.match(text, start):
            return end
        if mark in ATOMS:
            return self._read_atom(ATOMS[mark], start)
        if not text[end].isspace():  # at the end of a prefix, they could close what they do not
            self._span(start, end + 1)
        if marks := delimiters_at(token[0], self._offset + start, before, text[end]):
            self._listener.delimiters(marks)
            self._bracketed.append(marks)
            self._pair_unbracketed()
        return end

    def _read_atom(self, pattern: regex.Pattern[str], start: int) -> int | None:
        atom = pattern.match(self._text, start, partial=True)
        if not atom or atom.partial:
            return None if atom else start + 1
        self._listener.atom(self._offset + start, self._offset + atom.end())
        # A backslash that breaks the line shows until something follows the break.
        self._span(start, atom.end() + atom[0].startswith(("\\\n", "\\\r")))
        return atom.end()

    def _close_bracket(self, start: int) -> int | None:
        target = None if self._brackets[-1].holds_a_link else _TARGET.match(self._text, start, partial=True)
        if target and target.partial:
            return None
        bracket, end = self._brackets.pop(), target.end() if target else start + 1
        self._listener.closing_bracket(bracket.start, self._offset + start, self._offset + end)
        if not target and self._offset + start - bracket.start < _LONGEST_CITATION:
            self._spans.add(bracket.start, self._offset + start + 1)
        if target:
            self._spans.add(bracket.start, self._offset + target.end())
            while self._bracketed and self._bracketed[-1].start > bracket.start:
                self._bracketed.pop()
            if not bracket.is_image:  # a link cannot hold a link, so only an image is still worth holding for
                outer = (each._replace(holds_a_link=not each.is_image) for each in self._brackets)
                self._brackets = deque(dropwhile(lambda each: each.holds_a_link, outer))
        self._pair_unbracketed()
        return end

    def _pair_unbracketed(self) -> None:
        while self._bracketed and (not self._brackets or self._bracketed[0].start < self._brackets[0].start):
            self._openers.add(self._bracketed.popleft())

    def _span(self, start: int, end: int) -> int:
        self._spans.add(self._offset + start, self._offset + end)
        return end
