"""The scanner's fences are those of CommonMark."""

import re
from random import Random

import pytest

from tests.kit.data import suite
from tests.kit.markdown import snapshots
from tests.kit.tags import fenced_lines
from wordpace.markdown.blocks import BlockScanner
from wordpace.markdown.spans import Spans

_MARGINS = ["", "", "", " ", "  ", "   ", "    ", "\t", "> ", ">", "- ", "-", "1. ", "2. "]
_CONTENTS = [
    *["```", "```", "~~~", "````", "``` a`", "~~~^~~", "a", "a", "", ""],
    *["<div>", "<x>", "<!--", "-->", "---", "===", "# h"],
]


def scanned_lines(text):
    scanner = BlockScanner(Spans(), has_html_blocks=True)
    lines = set()
    for number, line in enumerate(text.splitlines(keepends=True)):
        fence = scanner.fence
        for character in line:
            scanner.feed(character)
        if fence and scanner.fence is fence:
            lines.add(number)
    return lines


def test_generated_documents_have_the_fences_that_a_parser_finds():
    random = Random(0)
    for _ in range(3000):
        text = ""
        for _ in range(random.randint(2, 7)):
            text += (
                "".join(random.choices(_MARGINS, k=random.randint(0, 2))) + random.choice(_CONTENTS) + "\n"
            )
        # markdown-it lets a deeply indented ">" continue a quotation, and CommonMark does not.
        if not re.search(r"(    |\t) *>", text):
            assert scanned_lines(text) == fenced_lines(text), text


@pytest.mark.slow
def test_the_examples_of_commonmark_have_the_fences_that_a_parser_finds():
    for case in suite("commonmark"):
        for margin in ("", "  ", "    ", "> "):
            text = case["markdown"] + f"{margin}```\n{margin}a\n"
            assert scanned_lines(text) == fenced_lines(text), text


def test_a_traceback_gets_no_closing_fence():
    text = "It says:\n    a[0] / b\n    ~~~~~^~~\n\nand stops"
    assert snapshots([text])[0] == text


def test_a_fence_right_below_a_tag_is_closed():
    assert snapshots(["<answer>\n```py\nx = 1"])[0] == "<answer>\n```py\nx = 1\n```"


def test_markers_beyond_the_deepest_container_are_text():
    assert scanned_lines("> " * 33 + "```\n" + "> " * 33 + "a\n") == set()
