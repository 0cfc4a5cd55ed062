"""`.blocks()`"""

from itertools import groupby
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.kit.data import suite
from tests.kit.markdown import cut_at_random, document
from tests.kit.runs import both_drivers, run_async, spaced
from wordpace import smooth_stream
from wordpace.filters import ExtractReasoning
from wordpace.markdown import top_level

PARSER = MarkdownIt("commonmark").enable("table")


def updates(deltas, run=run_async, **options):
    return run(spaced(deltas, 0.1), view=lambda stream: stream.blocks(**options), delay_in_ms=None).items


def check(text, deltas):
    """A block never changes once the next has begun, and the blocks are those that a parser finds."""
    shown = updates(deltas, close_markdown=False)
    numbers = [number for number, _ in groupby(number for number, _ in shown)]
    assert numbers == list(range(len(numbers)))
    lines = text.split("\n")
    starts = [token.map[0] for token in PARSER.parse(text) if token.level == 0 and token.map][1:]
    expected = [
        "\n".join(lines[start:end]).strip() for start, end in zip([0, *starts], [*starts, None], strict=True)
    ]
    assert [block.strip() for block in dict(shown).values()] == [block for block in expected if block]
    closed = list(dict(updates(deltas)).values())
    assert [block.strip() for block in closed[:-1]] == expected[:-1]
    assert "".join(closed[-1:]).strip().startswith(expected[-1])  # an open fence is closed


@both_drivers
def test_only_the_last_block_grows(run):
    assert updates(["# Ferries\nThey **sail ", "at ten**.\n\n- a\n\n", "- b\n\nBye"], run) == [
        (0, "# Ferries\n"),
        (1, "They "),
        (1, "They **sail**"),
        (1, "They **sail at**"),
        (1, "They **sail at ten**.\n\n"),
        (2, "- a\n\n"),
        (2, "- a\n\n- b\n\n"),
        (3, "Bye"),
    ]


@given(seed=st.integers())
def test_generated_documents(seed):
    text = document(random := Random(seed))
    check(text, cut_at_random(text, random))


@pytest.mark.slow
@pytest.mark.parametrize("most_lines", [1, 12])
def test_the_commonmark_and_gfm_suites(most_lines, monkeypatch):
    monkeypatch.setattr(top_level, "_MOST_LINES", most_lines)
    for case in suite("commonmark") + suite("gfm"):
        if (
            most_lines > 1 or "]:" not in case["markdown"]
        ):  # a link's definition is no block, and is forgotten
            check(case["markdown"], cut_at_random(case["markdown"], Random(0)))


@pytest.mark.parametrize(
    "block",
    [
        "```\n" + "# a\n\n" * 40 + "```",
        "1. a\n\n   ```\n" + "   # b\n" * 40 + "   ```",
        "a|b\n-|-" + "\n1|2" * 40,
        "- a\n\n" * 40 + "- b",
    ],
    ids=["code", "code in a list", "table", "list"],
)
def test_a_long_block_is_not_parsed_again_and_again(block, monkeypatch):
    parse, sizes = top_level._PARSER.parse, []
    monkeypatch.setattr(
        top_level._PARSER, "parse", lambda text: sizes.append(text.count("\n")) or parse(text)
    )
    check(text := block + "\n\nAfter", text.splitlines(keepends=True))
    assert max(sizes) < 15


def test_reasoning_and_the_answer_share_no_block():
    smooth = smooth_stream(filters=[ExtractReasoning("think")], delay_in_ms=None)
    assert dict(smooth(["<think>Hm so.</think># Hi"]).blocks(reasoning=True)) == {0: "Hm so.", 1: "# Hi"}
