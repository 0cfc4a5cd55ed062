"""Generated Markdown."""

import re
import sys
from itertools import pairwise

from wordpace.views.displays import ClosedSnapshots, Flow

_WORDS = ["light", "bends", "in", "a", "drop", "雨后", "彩虹。", "again,", "(twice)", "don't", "wow!"]
_LOOKALIKES = ["3 * 4", "snake_case", "a[i]", r"\*", "2*3", "x < y", "~5", "AT&T", "&amp;", "[1]", "_x", "`"]
_URL = "https://example.com/a_long_path/to_(some)/page?x=1"


def _inline(random, depth=0):
    def inner():
        return _inline(random, depth + 1)

    markup = [
        lambda: (mark := random.choice(["*", "**", "***", "_", "__", "~~"])) + inner() + mark,
        lambda: f"`{random.choice(['a * b', 'x[0] = *p', 'snake_case name'])}`",
        lambda: "`` a ` b ``",
        lambda: f"{random.choice(['', '!'])}[{inner()}]({_URL}{random.choice(['', ' (a title)'])})",
        lambda: f"<{_URL}>",
        lambda: random.choice([" $a + b$ ", r"\( x * y \)", '<recipe id="7" />', "[^1]", "$5 and $6 "]),
        lambda: random.choice(_LOOKALIKES),
    ]
    parts = [
        random.choice(markup)() if depth < 2 and random.random() < 0.35 else random.choice(_WORDS)
        for _ in range(random.randint(1, 7 - 2 * depth))
    ]
    return random.choice([" ", " ", " ", ""]).join(parts)


def document(random):
    def line():
        return _inline(random)

    blocks = [
        line,
        lambda: line() + random.choice(["\n", "\\\n"]) + line(),
        lambda: f"{'#' * random.randint(1, 3)} {line()}",
        lambda: f"- {line()}\n  * {line()}\n    {line()}\n- {line()}",
        lambda: f"1. {line()}\n2. {line()}",
        lambda: f"> {line()}\n> {line()}",
        lambda: f"```python\nx = a * b ** 2  # `{line()}\n\n*rest, = y\n```",
        lambda: f"- {line()}\n\n  ~~~\n  [{line()}\n  ~~~",
        lambda: f"| {line()} | b |\n|:--|---:|\n| {line()} | {line()} |",
        lambda: random.choice(["$$\na * b\n- c_1\n$$", "\\[ a_1 + b_2 \\]"]),
        lambda: random.choice(["---", "* * *"]),
    ]
    return "\n\n".join(random.choice(blocks)() for _ in range(random.randint(1, 6)))


def cut_at_random(text, random):
    edges = [0]
    while edges[-1] < len(text):
        edges.append(edges[-1] + random.choice([1, 2, 4, 9, 60]))
    return [text[start:end] for start, end in pairwise(edges)]


def has_markup(text):
    return bool(re.search(r"\*\*|`|\]\(|^\|", text, re.MULTILINE))


def snapshots(pieces):
    """What `.text(so_far=True, close_markdown=True)` gives for these pieces."""
    display, shown = ClosedSnapshots(), []
    for piece in pieces:
        display.add(0, piece)
        shown.append(display.update(sys.maxsize, Flow.NOTHING))
    return list(filter(None, [*shown, display.update(0, Flow.END)]))


def in_fours(text):
    return [text[at : at + 4] for at in range(0, len(text), 4)]


def is_among(part, whole):
    """Whether `whole` has all of `part`, in order."""
    rest = iter(whole)
    return all(each in rest for each in part)
