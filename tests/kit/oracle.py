"""markdown-it-py's verdict on whether a snapshot shows markup that the finished text hides."""

import re
import unicodedata
from bisect import bisect_left
from functools import cache
from itertools import accumulate
from unittest.mock import patch

from markdown_it import MarkdownIt
from markdown_it.rules_inline.state_inline import StateInline
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.texmath import texmath_plugin

_PARSER = (
    MarkdownIt("commonmark")
    .enable(["strikethrough", "table"])
    .use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True, allow_labels=False)
    .use(texmath_plugin, delimiters="brackets")
)
_DELIMITERS = "*_~`[]()!<>\\#|$"
_WHOLE_TAG = re.compile(r"<[^<>]*>")
_scan_delimiters = StateInline.scanDelims


def _scan_beside_cjk(state, start, can_split_word):
    """As the renderers of Chinese and Japanese products do: beside their text, any row of marks counts."""
    found = _scan_delimiters(state, start, can_split_word)
    before, after = state.src[start - 1 : start] or " ", state.src[start + found.length :][:1] or " "
    if can_split_word and any(unicodedata.east_asian_width(each) in "WF" for each in before + after):
        return found._replace(can_open=not after.isspace(), can_close=not before.isspace())
    return found


def _texts(tokens):
    for token in tokens:
        if token.type in ("inline", "image"):
            yield from _texts(token.children or ())
        elif token.type == "html_block":
            yield _WHOLE_TAG.sub("", token.content)
        elif not token.type.startswith(("math_", "html_")):
            yield token.content


def _shown_delimiters(markdown):
    """Those in the rendered text, in order."""
    return "".join(each for text in _texts(_PARSER.parse(markdown)) for each in text if each in _DELIMITERS)


def flashing(text, snapshots):
    """The snapshots whose delimiters are not the first of those that the finished text shows."""
    starts, found = _section_starts(text), []
    ends = [*starts[1:], len(text)]
    final = cache(lambda first, last: _shown_delimiters(text[starts[first] : ends[last]]))
    with patch.object(StateInline, "scanDelims", _scan_beside_cjk):
        for snapshot in snapshots:
            first = last = max(bisect_left(starts, len(snapshot)) - 1, 0)
            while not snapshot.startswith(text[: starts[first]]):  # a closer may reach past a section's end
                first -= 1
            if not final(first, last).startswith(_shown_delimiters(snapshot[starts[first] :])):
                found.append(snapshot)
    return found


def flashing_prefixes(pieces):
    return flashing("".join(pieces), accumulate(pieces))


def _section_starts(text):
    """Where a top-level block follows a blank line. What comes before that need not be parsed again."""
    lines = text.split("\n")
    offsets = list(accumulate((len(line) + 1 for line in lines), initial=0))
    blocks = [token.map[0] for token in _PARSER.parse(text) if token.level == 0 and token.map]
    return [0, *(offsets[line] for line in blocks if line and not lines[line - 1])]
