"""`StripMarkdown` and `StripEmoji`, which leave what a person would read aloud."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING, Any

from wordpace.filters.base import BuiltIn

if TYPE_CHECKING:
    from wordpace.markdown.stripper import Stripper

_KEPT = re.compile(r"<[A-Za-z][\w:.-]*\s*/?>|\[[^\[\]\n]+\]")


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
        if not all(isinstance(each, str) and _KEPT.fullmatch(each) for each in keep):
            raise ValueError(message)
        self._keep = frozenset(keep)
        self._stripper: Stripper | None = None

    def feed(self, text: str) -> str:
        if not self._stripper:
            from wordpace.markdown.stripper import Stripper  # here, to keep `regex` out of `import wordpace`

            self._stripper = Stripper(self._keep)
        said, self._held = self._stripper.feed(text), self._stripper.held()
        return said

    def end(self) -> str:
        self._held = ""
        return self._stripper.end() if self._stripper else ""

    def _release(self) -> str:
        if not self._stripper:
            return ""
        said, self._held = self._stripper.release(), self._stripper.held()
        return said


class StripEmoji(BuiltIn):
    """Drops emoji, with their skin tones and joiners, and flags. It holds nothing back.

    Signs that are text stay, such as © and ™. So does the digit of a keycap. A space that an emoji would
    leave doubled goes too.
    """

    _is_after_emoji = False
    _is_after_space = True

    def feed(self, text: str) -> str:
        said = ""
        for number, part in enumerate(_emoji().split(text)):
            self._is_after_emoji |= number > 0
            if self._is_after_emoji:
                part = part.lstrip("\u200d " if self._is_after_space else "\u200d")
            if part:
                self._is_after_emoji, self._is_after_space = False, part[-1].isspace()
                said += part
        return said


@cache
def _emoji() -> Any:
    import regex  # here, to keep it out of `import wordpace`

    pictures = r"[\p{Extended_Pictographic}--[\0-\u22ff]]"  # those below are signs, such as © and the arrows
    parts = r"\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0e\ufe0f\u20e3\U000e0020-\U000e007f"
    return regex.compile(f"[{pictures}{parts}]+", regex.VERSION1)
