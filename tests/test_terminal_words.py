"""Every word that a reference renderer shows is on the screen, once, at any width."""

import html
import io
import re
from collections import Counter
from functools import cache
from itertools import count
from random import Random

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from tests.kit.data import suite
from tests.kit.markdown import cut_at_random, document
from tests.test_terminal import Terminal
from wordpace import smooth_stream
from wordpace.terminal import MarkdownPrinter

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("width", [12, 40, 100])]

REFERENCE = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def words_in(text):
    return re.findall(r"[^\W_]+", text)


def reference_words(markdown):
    return words_in(html.unescape(re.sub(r"<[^>]*>", " ", REFERENCE.render(markdown))))


@cache  # for all widths
def updates_of(*pieces):
    as_they_come = smooth_stream(delay_in_ms=None, chunking=lambda buffer: buffer)
    return list(as_they_come(pieces).blocks())


def show(pieces, console):
    with MarkdownPrinter(console) as printer:
        for update in updates_of(*pieces):
            printer.show(*update)


@pytest.mark.parametrize("name", ["commonmark", "gfm"])
def test_the_examples_of_the_specification(name, width):
    wrong = []
    for case in suite(name):
        markdown = case["markdown"]
        pipe = io.StringIO()
        show([markdown], Console(file=pipe, width=width, _environ={}))
        # A long word may be folded over two lines, and plain text keeps its entities.
        shown = "".join(words_in(pipe.getvalue()))
        decoded = "".join(words_in(html.unescape(pipe.getvalue().replace("\n", ""))))
        written = "".join(words_in(markdown + html.unescape(markdown) * ("&" in markdown)))
        for word, times in Counter(reference_words(markdown)).items():
            if not times <= max(shown.count(word), decoded.count(word)) <= written.count(word):
                wrong.append((case["example"], word))
    assert wrong == []


@pytest.mark.parametrize("seed", range(4))
def test_random_markdown_as_it_streams(seed, width):
    random = Random(seed)
    numbers = count()
    deep_list = "".join("  " * depth + "- some words\n" for depth in range(random.randint(2, 12)))
    wide_table = "| cell " * 9 + "|\n" + "|---" * 9 + "|\n" + "| cell " * 9 + "|\n"
    markdown = "\n\n".join([document(random), deep_list, document(random), wide_table])
    # Each word gets a number, so that one that is lost or doubled cannot hide behind another.
    markdown = re.sub(r"\b(?!https?|python)[a-z]{3,}\b", lambda _: f"q{next(numbers)}z", markdown)

    terminal = Terminal(width)
    show(cut_at_random(markdown, random), terminal.console)
    shown = Counter(re.findall(r"q\d+z", "".join(words_in("".join(terminal.all_lines())))))
    assert shown == Counter(re.findall(r"q\d+z", markdown))
