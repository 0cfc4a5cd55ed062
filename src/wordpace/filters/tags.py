"""`HideTags` and `ExtractReasoning`"""

import re

from wordpace.checks import checked_switch
from wordpace.filters.base import BuiltIn, Segment

_NAME = re.compile(r"[^\W\d][\w:.-]*")
# An attribute needs a value, so that prose such as "a <think about it" is let go at once.
_ATTRIBUTES = r"""(?:\s++[\w:.-]++=(?:"[^"]*+"|'[^']*+'|[^\s"'<>/]++))*+\s*+"""
_LONGEST_TAG = _LONGEST_SPAN = 1000

_FENCE = re.compile(r"(?:[ \t>]|[-+*] |\d{1,9}[.)] )*+(`{3,}+(?!.*`)|~{3,}+)(.*)")
_SPAN = re.compile(rf"(`++)(?:.{{1,{_LONGEST_SPAN}}}?(?<!`)(\1)(?!`))?")


class HideTags(BuiltIn):
    """Drops these elements, their content, and the whitespace after them.

        HideTags("think")  # "<think>Hm.</think> Yes." becomes "Yes."

    An element ends at its first closing tag. One that never closes hides the rest of the answer. A closing
    tag that closes nothing is dropped too. A tag in a code block or a code span is text.

    Args:
        *elements: Each is a tag's name, or a pair of literal delimiters such as ("[THINK]", "[/THINK]").
        starts_inside: The answer begins inside an element, since the chat template wrote its opening tag.

    Raises:
        TypeError, ValueError: There is no element, or one is neither a name nor two delimiters.
    """

    def __init__(self, *elements: str | tuple[str, str], starts_inside: bool = False) -> None:
        import regex  # here, to keep it out of `import wordpace`

        checked_switch("starts_inside", starts_inside)
        pairs = [_patterns(each, type(self).__name__) for each in elements or [""]]
        # A match's `lastgroup` says which element it opens or closes.
        tags = [
            f"(?P<open{n}>{opening})|(?P<close{n}>{closing})" for n, (opening, closing) in enumerate(pairs)
        ]
        self._any_tag = regex.compile("|".join(tags))
        self._closers = {f"open{n}": regex.compile(closing) for n, (_, closing) in enumerate(pairs)}
        self._closers["start"] = regex.compile("|".join(closing for _, closing in pairs))
        firsts = {"<"} | {half[0] for each in elements if not isinstance(each, str) for half in each}
        self._may_begin = re.compile("|".join(map(re.escape, firsts)))
        self._inside = "start" if starts_inside else ""  # the key of the open element's closer
        self._is_at_start, self._is_after_element = starts_inside, False
        self._code = _Code()

    def feed(self, text: str) -> str:
        return "".join(text for is_inside, text in self._split(text, is_final=False) if not is_inside)

    def end(self) -> str:
        return "".join(text for is_inside, text in self._split("", is_final=True) if not is_inside)

    def _split(self, text: str, *, is_final: bool) -> list[Segment]:
        """The text inside the elements and outside them. What may be a tag is held."""
        text, self._held = self._held + text, ""
        segments: list[Segment] = []
        taken = at = 0
        while first := self._may_begin.search(text, at):
            start, at = first.span()
            # The model may write the opening tag though the template has.
            may_reopen = self._is_at_start and not text[:start].strip()
            pattern = self._closers[self._inside] if self._inside and not may_reopen else self._any_tag
            tag = pattern.match(text, start, start + _LONGEST_TAG, partial=not is_final)
            if not tag or (tag.partial and len(text) >= start + _LONGEST_TAG):
                continue
            segments.append(self._segment(text[taken:start]))
            taken = start
            is_code = (
                not self._inside and not tag.partial and self._code.covers(text, start, is_final=is_final)
            )
            if tag.partial or is_code is None:
                self._held = text[start:]
                return segments
            if not is_code and self._note(tag[0], tag.lastgroup if pattern is self._any_tag else None):
                taken = at = tag.end()
        return [*segments, self._segment(text[taken:])]

    def _note(self, tag: str, group: str | None) -> bool:
        """Go into an element or out of it. Returns False for a closer that may be plain text, such as `)`."""
        if group in self._closers and not tag.endswith("/>"):
            self._inside = str(group)
        elif self._inside or any(map(str.isalpha, tag)):
            self._inside = ""
        else:
            return False
        self._is_at_start, self._is_after_element = False, True
        return True

    def _segment(self, text: str) -> Segment:
        """Of text that has no tag in it."""
        if self._inside:
            self._is_at_start = self._is_at_start and not text.strip()
            return True, text
        text = text.lstrip() if self._is_after_element else text
        self._is_after_element = self._is_after_element and not text
        self._code.add(text)
        return False, text


class ExtractReasoning(HideTags):
    """Turns the content of these elements into reasoning. It takes the arguments of `HideTags`.

        ExtractReasoning("think")  # "<think>Hm.</think> Yes." becomes the reasoning "Hm." and the text "Yes."

    In a format that has no place for reasoning, only `.parts()` and `.text(reasoning=True)` have it.
    """


def _patterns(element: object, filter: str) -> tuple[str, str]:
    """For an element's opening tag and its closing one."""
    if isinstance(element, str) and _NAME.fullmatch(element):
        name = re.escape(element)
        return rf"(?i:<{name}{_ATTRIBUTES}/?>)", rf"(?i:</{name}{_ATTRIBUTES}/?>)"
    match element:
        case (str(opening), str(closing)) if opening and closing:
            return re.escape(opening), re.escape(closing)
        case (str(), str()):
            raise ValueError(f"{filter} cannot find an empty delimiter, as in {element!r:.80}")
    raise (ValueError if isinstance(element, str) else TypeError)(
        f"{filter} needs names of tags, as in {filter}('think'), or pairs of delimiters, not {element!r:.80}"
    )


class _Code:
    """Follows the text outside the elements, to tell whether a tag is in a fenced block or a code span."""

    def __init__(self) -> None:
        self._fence = self._line = ""

    def add(self, text: str) -> None:
        *lines, self._line = (self._line + text).split("\n")
        for fence in filter(None, map(_FENCE.match, lines)):
            if not self._fence:
                self._fence = fence[1]
            elif fence[1].startswith(self._fence) and not fence[2].strip():
                self._fence = ""
        recent = len(self._line) - 2 * _LONGEST_SPAN  # what began before has been settled
        if recent > _LONGEST_SPAN:
            spans = (
                span.start() for span in _SPAN.finditer(self._line) if span.start() < recent < span.end()
            )
            self._line = "…" + self._line[next(spans, recent) :]

    def covers(self, text: str, start: int, *, is_final: bool) -> bool | None:
        """Whether the text from `start` on begins in code, or None if that depends on text to come."""
        if self._fence:
            return True
        rest, newline, _ = text[start : start + 2 * _LONGEST_SPAN].partition("\n")
        line, position = self._line + rest, len(self._line)
        for span in _SPAN.finditer(line):
            if span.start() >= position:
                break
            may_close_later = not span[2] and len(line) - span.end() <= _LONGEST_SPAN + len(span[1])
            if (may_close_later or span.end() == len(line)) and not (newline or is_final):
                return None
            if span.end() > position:
                return True
        return False
