"""Where a message ends that has grown past its limit. Lengths are in UTF-16 units."""

from bisect import bisect_right
from collections.abc import Iterator

import regex

from wordpace.markdown.blocks import MAX_OPEN, BlockScanner, Fence
from wordpace.markdown.spans import Spans

_PARAGRAPH, _LINE, _SENTENCE, _WORD, _GRAPHEME, _ANYWHERE = map(
    regex.compile,
    [
        r"\n[ \t\r]*+\n",
        r"\n",
        r"""\p{Sentence_Terminal}["'”’»)*_]*+\s|[。！？][」』）]*+""",
        r"\s",
        r"\X",
        r"(?s).",
    ],
)
_BLANK_LINES = regex.compile(r"\s*\n|")
_INDENTED_FENCE = regex.compile(r" ++(?=```|~~~)")
_ROW = regex.compile(r"(?<=\n)[^\n]*\|")
_TABLE_AT_END = regex.compile(
    r"(?m)^([^\n]*\|[^\n]*+\n(?=[^\n]*\|)[ \t|:]*+-[ \t\r|:-]*+\n)(?:[^\n]*\|[^\n]*+\n)++\Z"
)
_LOOK_AHEAD = 200  # for the ends of spans that begin in the message


def fits(text: str, max_length: int) -> bool:
    if 2 * len(text) <= max_length:  # as is usual, and then it need not be encoded
        return True
    return len(text) <= max_length and len(text.encode("utf-16-le", "surrogatepass")) <= 2 * max_length


def first_message(text: str, max_length: int, *, is_markdown: bool) -> tuple[str, str, str]:
    """The most of the text that makes a good message, what must open the next one, and the rest.

    The message may be empty.
    """
    if text[: max_length // 2].isspace():
        return "", "", text.lstrip()
    markup = _Markup(text[: max_length + _LOOK_AHEAD] if is_markdown else "")
    window, last = text[: max_length + 2], len(text.rstrip())
    for end, fence in _cuts(window, markup):
        if end >= last and fence:
            continue
        message = text[:end].rstrip()
        message, opening = (fence.closed(message), _opening(fence, text[end - 1])) if fence else (message, "")
        if (
            is_markdown
            and not fence
            and _ROW.match(text, end)
            and (table := _TABLE_AT_END.search(text, 0, end))
        ):
            opening = table[1] if 2 * len(table[1]) < max_length else ""
        # Opening the block again must leave less to do than there was.
        if message and len(opening) < end <= last and fits(message, max_length):
            rest = _BLANK_LINES.sub("", text[end:], count=1)
            if is_markdown and not fence and not opening:
                indent = _INDENTED_FENCE.match(rest) if text[end - 1] == "\n" else None
                opening, rest = _at_margin(indent[0]) if indent else "", rest.lstrip()
            return message, opening, rest
    return "", "", text.lstrip()


def _cuts(window: str, markup: "_Markup") -> Iterator[tuple[int, Fence | None]]:
    """The best first, each with the code block that it is in."""

    def ends(pattern: regex.Pattern[str]) -> list[int]:
        return [match.end() for match in pattern.finditer(window)][::-1]

    for pattern in (_PARAGRAPH, _LINE, _SENTENCE, _WORD):
        yield from ((end, markup.fence_at(end)) for end in ends(pattern) if not markup.covers(end))
    for pattern in (_WORD, _GRAPHEME):
        yield from ((end, markup.fence_at(end)) for end in ends(pattern))
    for pattern in (_GRAPHEME, _ANYWHERE):  # there is no room for fences
        yield from ((end, None) for end in ends(pattern))


def _opening(fence: Fence, before: str) -> str:
    opening = _at_margin(fence.margin) + fence.marks + fence.info
    return opening if before == "\n" else opening + fence.margin


def _at_margin(margin: str) -> str:
    """Code keeps its margin, and a deep one is a margin only inside a list."""
    return "- " * (len(margin) // 2) if len(margin) > 3 and margin.isspace() else margin


class _Markup:
    def __init__(self, text: str) -> None:
        self._spans = Spans()
        scanner = BlockScanner(self._spans)
        self._line_ends = [0]
        self._fences: list[Fence | None] = [None]
        for line in regex.findall(r"[^\n]*\n|[^\n]+", text):
            scanner.feed(line)
            self._line_ends.append(self._line_ends[-1] + len(line))
            self._fences.append(scanner.fence)
            scanner.forget(self._line_ends[-1] - MAX_OPEN)
        self._open_at = scanner.open_at()

    def covers(self, position: int) -> bool:
        return position > self._open_at or self._spans.cover(position)

    def fence_at(self, position: int) -> Fence | None:
        return self._fences[bisect_right(self._line_ends, position) - 1]
