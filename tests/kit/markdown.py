"""Generated Markdown, and markdown-it-py's verdict on its prefixes."""

from bisect import bisect_left
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark").enable("strikethrough")
_DELIMITERS = "*_~`[]()!<>\\#"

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
        lambda: random.choice(["---", "* * *"]),
    ]
    return "\n\n".join(random.choice(blocks)() for _ in range(random.randint(1, 6)))


def cut_at_random(text, random):
    edges = [0]
    while edges[-1] < len(text):
        edges.append(edges[-1] + random.choice([1, 2, 4, 9, 60]))
    return [text[start:end] for start, end in pairwise(edges)]


def _shown_delimiters(markdown):
    """Those in the rendered text, in order."""

    def texts(tokens):
        for token in tokens:
            yield from texts(token.children or ()) if token.type in ("inline", "image") else [token.content]

    return "".join(
        character for text in texts(_PARSER.parse(markdown)) for character in text if character in _DELIMITERS
    )


def flashing_prefixes(pieces):
    """The prefixes that show a delimiter which the finished document hides."""
    text = "".join(pieces)
    edges = [*_section_starts(text), len(text)]
    finals = [_shown_delimiters(text[start:end]) for start, end in pairwise(edges)]
    flashing = []
    for end in accumulate(map(len, pieces)):
        section = bisect_left(edges, end) - 1
        if not finals[section].startswith(_shown_delimiters(text[edges[section] : end])):
            flashing.append(text[:end])
    return flashing


def _section_starts(text):
    """Where a top-level block follows a blank line. What comes before that need not be parsed again."""
    lines = text.split("\n")
    offsets = list(accumulate((len(line) + 1 for line in lines), initial=0))
    blocks = [token.map[0] for token in _PARSER.parse(text) if token.level == 0 and token.map]
    return [0, *(offsets[line] for line in blocks if line and not lines[line - 1])]
