"""`HideTags`"""

import re

from wordpace.filters.base import Filter

_NAME = re.compile(r"[^\W\d][\w:.-]*")
_LONGEST_TAG = 1000


class HideTags(Filter):
    """Drops the elements with these names, their content, and the whitespace after them.

        HideTags("think")  # "<think>Hm.</think> Yes." becomes "Yes."

    An element ends at the first closing tag of its name. One that never closes hides the rest of its run.
    A closing tag that closes nothing is dropped too.

    Raises:
        TypeError, ValueError: There is no name, or one is not a tag's name.
    """

    def __init__(self, *names: str) -> None:
        import regex  # here, to keep it out of `import wordpace`

        if not names or not all(isinstance(name, str) and _NAME.fullmatch(name) for name in names):
            raise (ValueError if all(isinstance(name, str) for name in names) else TypeError)(
                f"HideTags needs one or more names of tags, as in HideTags('think'), not {names!r:.80}"
            )
        # An attribute needs a value, so that prose such as "a <think about it" is let go at once.
        attribute = r"""\s++[\w:.-]++=(?:"[^"]*+"|'[^']*+'|[^\s"'<>/]++)"""
        name = "|".join(map(regex.escape, names))
        self._tag = regex.compile(rf"<(/?)({name})(?:{attribute})*+\s*+(/?)>", regex.IGNORECASE)
        self._held = ""  # what may be the beginning of a tag
        self._inside = ""  # the name of the open element
        self._is_after_element = False

    def feed(self, text: str) -> str:
        text, shown, at = self._held + text, [], 0
        self._held = ""
        start = text.find("<")
        while start >= 0:
            tag = self._tag.match(text, start, start + _LONGEST_TAG, partial=True)
            if tag and not tag.partial:
                shown.append(self._outside(text[at:start]))
                self._note(tag[2].lower(), closes=bool(tag[1]), is_empty=bool(tag[3]))
                at = tag.end()
            elif tag and len(text) < start + _LONGEST_TAG:
                text, self._held = text[:start], text[start:]
            start = text.find("<", max(at, start + 1))
        return "".join(shown) + self._outside(text[at:])

    def end(self) -> str:
        rest = self._outside(self._held)
        self._held, self._inside, self._is_after_element = "", "", False
        return rest

    def _note(self, name: str, *, closes: bool, is_empty: bool) -> None:
        if not self._inside:
            self._inside = "" if closes or is_empty else name
        elif closes and name == self._inside:
            self._inside = ""
        self._is_after_element = True

    def _outside(self, text: str) -> str:
        """What shows of text that has no tag in it."""
        if self._inside:
            return ""
        text = text.lstrip() if self._is_after_element else text
        self._is_after_element = self._is_after_element and not text
        return text
