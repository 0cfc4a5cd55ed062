"""`StripMarkdown` and `StripEmoji`, which leave what a person would read aloud."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING, Any

from wordpace.filters.base import BuiltIn

if TYPE_CHECKING:
    from wordpace.markdown.stripper import Stripper

_JOINER = "\u200d"  # it joins emoji into one, and has other uses in some scripts
_TAG_OR_CUE = re.compile(r"<[A-Za-z][\w:.-]*\s*/?>|\[[^\[\]\n]+\]")


class StripMarkdown(BuiltIn):
    """Leaves what a person would read aloud.

    Markers, web addresses, images, HTML tags, citation marks and code blocks go. A link's label and inline
    code stay. A heading, list item or table row ends in a line break, and a row's cells are parted by
    commas. What only looks like markup stays, such as `5*3*2`, `snake_case` and `$5`.

    Args:
        keep: A speech engine's tags and cues, such as ["<break>", "[laughs]"]. A tag stays with any
            attributes, and so does its closing tag.

    Raises:
        TypeError, ValueError: `keep` is not a list of tags and cues.
    """

    def __init__(self, *, keep: Collection[str] = ()) -> None:
        message = f"StripMarkdown's keep must be a list such as ['<break>', '[laughs]'], not {keep!r:.80}"
        if isinstance(keep, str) or not isinstance(keep, Collection):
            raise TypeError(message)
        if not all(isinstance(each, str) and _TAG_OR_CUE.fullmatch(each) for each in keep):
            raise ValueError(message)
        self._keep = frozenset(keep)
        self._stripper: Stripper | None = None

    def feed(self, text: str) -> str:
        if not self._stripper:
            from wordpace.markdown.stripper import Stripper  # here, to keep `regex` out of `import wordpace`

            self._stripper = Stripper(self._keep)
        said = self._stripper.feed(text)
        self._held = self._stripper.held()
        return said

    def end(self) -> str:
        self._held = ""
        return self._stripper.end() if self._stripper else ""

    def _release(self) -> str:
        if not self._stripper:
            return ""
        said = self._stripper.release()
        self._held = self._stripper.held()
        return said


class StripEmoji(BuiltIn):
    """Drops emoji, with their skin tones and joiners, and flags. It holds nothing back.

    Signs that are text stay, such as © and ™. So does the digit of a keycap. A space that an emoji would
    leave doubled goes too.
    """

    _is_after_emoji = False  # whether nothing has been said since the last emoji
    _is_after_space = True  # whether what has been said ends in white space, or is empty

    def feed(self, text: str) -> str:
        said = ""
        for number, between_emoji in enumerate(_emoji().split(text)):
            if number > 0:
                self._is_after_emoji = True
            kept = self._without_leftovers(between_emoji)
            if kept:
                self._is_after_emoji = False
                self._is_after_space = kept[-1].isspace()
                said += kept
        return said

    def _without_leftovers(self, text: str) -> str:
        """Return the text without the joiners and the doubled space that an emoji before it has left."""
        if not self._is_after_emoji:
            return text
        if self._is_after_space:
            return text.lstrip(_JOINER + " ")
        return text.lstrip(_JOINER)


@cache
def _emoji() -> Any:
    """Return the pattern for a row of emoji."""
    import regex  # here, to keep it out of `import wordpace`

    pictures = r"[\p{Extended_Pictographic}--[\0-\u22ff]]"  # those below are signs, such as © and the arrows
    parts = r"\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0e\ufe0f\u20e3\U000e0020-\U000e007f"
    return regex.compile(f"[{pictures}{parts}]+", regex.VERSION1)
