"""Finding the tags of the elements that a filter hides, in text that may end in the middle of one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    import regex

_NAME = re.compile(r"[^\W\d][\w:.-]*")
# An attribute needs a value, so that prose such as "a <think about it" is let go at once.
_ATTRIBUTES = r"""(?:\s++[\w:.-]++=(?:"[^"]*+"|'[^']*+'|[^\s"'<>/]++))*+\s*+"""
_LONGEST_TAG = 1000  # characters, so that an attribute whose quote never closes does not hold text for ever


class Kind(Enum):
    OPENING = auto()
    CLOSING = auto()
    EMPTY = auto()  # such as <think/>
    UNFINISHED = auto()  # the text ends in what may become a tag, or a longer one


class Tag(NamedTuple):
    """A tag that has been found in a text."""

    kind: Kind
    element: int
    """Its position among the filter's arguments."""
    start: int
    end: int


class _Delimiter(NamedTuple):
    """One of an element's tags, as it is looked for."""

    kind: Kind
    element: int
    first: str
    """The character that it begins with."""
    pattern: regex.Pattern[str]


class TagFinder:
    """Finds any of some delimiters. It never changes, so the copies of a filter share it."""

    def __init__(self, delimiters: Sequence[_Delimiter]) -> None:
        self._delimiters = delimiters
        self.first_character = re.compile("|".join(re.escape(each.first) for each in delimiters))

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def find(self, text: str, at: int, *, is_final: bool) -> Tag | None:
        """Return the first tag from this position on."""
        while first := self.first_character.search(text, at):
            tag = self.match(text, first.start(), is_final=is_final)
            if tag:
                return tag
            at = first.end()
        return None

    def match(self, text: str, start: int, *, is_final: bool) -> Tag | None:
        """Return the longest tag that begins at this position."""
        stop = start + _LONGEST_TAG
        may_grow = not is_final and len(text) < stop
        longest = None
        for delimiter in self._delimiters:
            match = delimiter.pattern.match(text, start, stop, partial=may_grow)
            if not match:
                continue
            if match.partial:
                return Tag(Kind.UNFINISHED, delimiter.element, start, len(text))
            if not longest or match.end() > longest.end:
                longest = Tag(delimiter.kind, delimiter.element, start, match.end())
        return longest


class Elements:
    """The finders for one filter's elements. The copies of the filter share them."""

    def __init__(self, elements: Sequence[object], filter_name: str) -> None:
        delimiters = []
        for number, element in enumerate(elements or [""]):  # having none raises as an empty name does
            delimiters += _delimiters_of(element, number, filter_name)
        closing = [each for each in delimiters if each.kind is Kind.CLOSING]
        self.any_tag = TagFinder(delimiters)
        self.any_closer = TagFinder(closing)
        self.closers = [TagFinder([each]) for each in closing]
        """The finder for each element's own closing tag."""

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def is_tag_or_pair(self, text: str, element: int) -> bool:
        """Return whether the text is just an opening tag, or runs from one to the element's closing tag."""
        opening = self.any_tag.match(text, 0, is_final=True)
        if not opening or opening.kind is not Kind.OPENING:
            return False
        closing = self.closers[element].find(text, opening.end, is_final=True)
        last = closing or opening
        return last.end == len(text)


def _delimiters_of(element: object, number: int, filter_name: str) -> list[_Delimiter]:
    """Return the tags of an element that is given as a name or as a pair, or raise."""
    import regex  # here, to keep it out of `import wordpace`

    match element:
        case str() if _NAME.fullmatch(element):
            name = re.escape(element) + _ATTRIBUTES
            patterns = {Kind.OPENING: f"<{name}>", Kind.EMPTY: f"<{name}/>", Kind.CLOSING: f"</{name}/?>"}
            return [
                _Delimiter(kind, number, "<", regex.compile(pattern, regex.IGNORECASE))
                for kind, pattern in patterns.items()
            ]
        case (str(opening), str(closing)) if opening and closing:
            return [
                _Delimiter(Kind.OPENING, number, opening[0], regex.compile(re.escape(opening))),
                _Delimiter(Kind.CLOSING, number, closing[0], regex.compile(re.escape(closing))),
            ]
        case (str(), str()):
            raise ValueError(f"{filter_name} cannot find an empty delimiter, as in {element!r:.80}")
    message = (
        f"{filter_name} needs names of tags, as in {filter_name}('think'), or pairs of delimiters, "
        f"not {element!r:.80}"
    )
    if isinstance(element, str):
        raise ValueError(message)
    raise TypeError(message)
