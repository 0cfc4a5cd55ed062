"""Turning Markdown into lines, without losing any of it.

The parser and Rich both drop text in silence: a list that is too deep, a cell that is too wide. So each
drawing is checked against its source, and one that lacks anything is replaced by the source as plain text.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from rich.console import Console, RenderableType
from rich.markdown import Markdown
from rich.segment import Segment
from rich.text import Text

from wordpace.terminal.ink import Line, ink_in, ink_of, letters_in, text_of

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")  # a terminal would act on these
_ENTITY = re.compile(r"&#?\w+;")
_DEFINITION = re.compile(r"\[[^\]]+\]:")
_MATHS_BLOCK = re.compile(r"\s*(\$\$|\\\[)[ \t]*\n")
_HTML_BLOCK = re.compile(r"\s*</?[A-Za-z][\w-]*(?=[\s/>]).*>[ \t]*\n")
_MATHS = re.compile(  # the lengths are bounded, so that many openers do not take quadratic time
    r"""
      \\\( [^`]{1,500}? \\\)
    | \\\[ [^`]{1,500}? \\\]
    | \$\$ [^`]{1,500}? \$\$
    | \$ (?!\s) [^`$]{1,500} (?<!\s) \$ (?!\d)  # but not the prices in "$5 and $10"
    """,
    re.VERBOSE,
)
_COLUMNS_PER_LEVEL = 2  # about what Rich indents by, for each level of the parser's tokens
_NARROWEST_TEXT = 10  # columns


class Drawing(NamedTuple):
    lines: list[Line]
    has_table: bool


def draw(text: str, console: Console) -> Drawing:
    """Draw the Markdown at the console's width, or else give it as plain text."""
    text = _CONTROL.sub("", text)
    tokens = _parse(text)
    has_table = any(token.type == "table_open" for token in tokens)
    is_markdown = not _MATHS_BLOCK.match(text) and not _HTML_BLOCK.match(text)
    if is_markdown and _has_room(tokens, console.width):
        markdown = Markdown("", hyperlinks=False)
        markdown.parsed = tokens
        lines = _lines_of(markdown, console)
        if Counter(ink_of(lines)) >= _must_be_shown(text, tokens):
            return Drawing(lines, has_table)
    return Drawing(_lines_of(Text(text.rstrip(), overflow="fold"), console), has_table)


def _has_room(tokens: list[Token], width: int) -> bool:
    depth = max((token.level for token in tokens), default=0)
    return width - depth * _COLUMNS_PER_LEVEL >= _NARROWEST_TEXT


def _must_be_shown(text: str, tokens: list[Token]) -> Counter[str]:
    """Count the source's letters and digits, and every character that the parser took for text."""
    letters = Counter(letters_in(_ENTITY.sub("", text)))
    content: Counter[str] = Counter()
    for token in tokens:
        letters -= Counter(token.info)  # a fence's language or an item's number, which is markup
        for leaf in token.children or [token]:
            content.update(ink_in(_CONTROL.sub("", leaf.content)))
    return letters | content


def _lines_of(renderable: RenderableType, console: Console) -> list[Line]:
    lines = [_cleaned(line) for line in console.render_lines(renderable, pad=False)]
    while lines and not text_of(lines[0]):
        del lines[0]
    return lines


def _cleaned(line: Line) -> Line:
    # An entity may spell a control character too.
    line = [Segment(_CONTROL.sub("", segment.text), segment.style) for segment in line]
    # Spaces at the end of a line would wrap when the window is narrowed. Those of code have a colour.
    while line and not _has_background(line[-1]):
        last = line.pop()
        if last.text.strip():
            return [*line, Segment(last.text.rstrip(), last.style)]
    return line


def _has_background(segment: Segment) -> bool:
    return segment.style is not None and segment.style.bgcolor is not None


def _maths_as_written(state: StateInline, silent: bool) -> bool:
    """Take maths for text, so that its stars and backslashes stay. This is a rule for the parser."""
    maths = _MATHS.match(state.src, state.pos, state.posMax)
    if not maths:
        return False
    if not silent:
        state.pending += maths[0]
    state.pos = maths.end()
    return True


class _Parser(MarkdownIt):
    """Leaves HTML, maths, addresses and link references as the model wrote them."""

    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False})  # Rich would drop the tag in List<String>
        self.enable(["table", "strikethrough"])
        self.disable("reference")  # its address may come long after the link is printed
        self.inline.ruler.before("escape", "maths", _maths_as_written)

    def normalizeLink(self, url: str) -> str:  # noqa: N802
        return url

    def normalizeLinkText(self, link: str) -> str:  # noqa: N802
        return link


_PARSER = _Parser()


def _parse(text: str) -> list[Token]:
    tokens = _PARSER.parse(text)
    for token in tokens:
        if not token.children:
            continue
        token.children = list(_with_addresses(token.children))
        if _DEFINITION.match(token.content):  # a list of sources reads best with one to a line
            for child in token.children:
                if child.type == "softbreak":
                    child.type = "hardbreak"
    return tokens


def _with_addresses(tokens: list[Token]) -> Iterator[Token]:
    """Spell out each link and image as its label and then its address."""
    links: list[Token] = []
    for token in tokens:
        if token.type == "image":
            yield _text("🌆 ")
            yield from _with_addresses(token.children or [])
            yield _address(token)
        elif token.type == "link_open":
            links.append(token)
        elif token.type == "link_close":
            link = links.pop()
            if link.markup != "autolink":  # whose label is its address
                yield _address(link)
        elif token.type == "text_special":  # an escape in an image's label, which Rich does not know
            yield _text(token.content)
        else:
            yield token


def _address(token: Token) -> Token:
    """Return the address of a link or an image, with its title, in brackets."""
    parts = [str(token.attrs[name]) for name in ("href", "src", "title") if name in token.attrs]
    return _text(f" ({' '.join(parts)})")


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)
