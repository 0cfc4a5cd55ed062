from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.data import shared_files, suite
from tests.kit.markdown import cut_at_random, document, in_fours
from tests.kit.oracle import flashing_prefixes
from tests.kit.runs import both_drivers, recut, run_async, spaced
from wordpace.markdown.blocks import MAX_OPEN
from wordpace.recordings.format import read_recording


@pytest.mark.parametrize(
    "pieces",
    [
        ["Some ", "**bold words** ", "and ", "_slanted ones_, ", "~~struck out~~."],
        ["Run ", "`a * b` ", "or ", "`` a ` b ``"],
        ["See ", '[the docs](https://example.com/a_(b) "A title") ', "or ", "![a plot](x.png)"],
        ["<https://example.com/a/path/that/is/long> ", "too"],
        ["请", "看", "**这里**的", "图"],
        ["- one ", "two\n", "- **three four**\n\n", "## Five\n", "1. six"],
        ["```python\nx ", "= ", "*a, ", "`b\n", "```\n\n", "*c d*"],
        ["> *one\n> two* ", "three"],
        ["So ", "$a + b$ ", "or ", "$$ a + b $$ ", "or ", "\\( x \\) ", "or ", "$2x + 1$"],
        ["$$\na\n- b\n$$\n\n", "\\[ c \\]"],
        ["See ", '<recipe id="7" /> ', "and ", "[1, 2] ", "[^a b] ", "【4:0†a source】"],
        ["| a | b |\n| --- | :-: ", "|\n", "| ", "*c ", "| ", "d* ", "|"],
        ["- **保存方法：**茶", "叶"],
    ],
)
def test_markup_goes_whole(pieces):
    text = "".join(pieces)
    assert recut([text], "markdown") == recut(list(text), "markdown") == pieces


@pytest.mark.parametrize(
    "text",
    [
        "3 * 4 is ",
        "use snake_case here ",
        "take a[i] now ",
        r"a \* is ",
        "* a bullet ",
        "x < y ",
        "it is $5 and $6 or US$7, ",
        "- $5 - basic plan ",
        "    indented = *code ",
        "| no table\nbut prose ",
        "```\n*rest, [a ",
    ],
)
def test_what_only_looks_like_markup_is_not_held(text):
    result = run_async([(0, text + "next"), (60, " word")], chunking="markdown", delay_in_ms=None)
    assert "".join(piece for t, piece in zip(result.times, result.items, strict=True) if t == 0) == text


@pytest.mark.parametrize("opener", ["**", "`", "[", "[a](b '"])
class TestMarkupThatNeverCloses:
    def shown_early(self, text):
        result = run_async([(0, text), (0.1, " end")], chunking="markdown", delay_in_ms=None)
        return "".join(piece for t, piece in zip(result.times, result.items, strict=True) if t == 0)

    def test_is_held(self, opener):
        assert self.shown_early(f"Say {opener}one two three") == "Say "

    def test_is_let_go_at_the_end_of_its_paragraph(self, opener):
        assert self.shown_early(f"Say {opener}one two\n\nthree") == f"Say {opener}one two\n\n"

    def test_is_let_go_at_its_length(self, opener):
        text = f"Say {opener}" + "word " * (MAX_OPEN // 5)
        assert self.shown_early(text + "more") == text

    @both_drivers
    def test_is_let_go_at_the_lag_bound_and_then_flows(self, opener, run):
        script = spaced([f"{opener}one ", *["word "] * 20], 0.2)
        result = run(script, chunking="markdown")
        assert 0.9 < result.times[0] <= 1
        assert result.times[-1] - script[-1][0] < 0.6


@pytest.mark.parametrize(
    "stray",
    ["*args", "_id", "[0, 1)", "**kw", "`x", "$HOME", "<y", "x<y and n=3", "$n = 0", "*a, **b", "\n| a"],
)
@pytest.mark.parametrize("before", ["", "Light bends in each drop of rain, and then "])
def test_a_stray_opener_in_quick_prose_is_a_short_wait_and_then_the_pace(stray, before):
    text = f"{before}{stray} " + "is passed on to the next function as it is and " * 8
    result = run_async(spaced(in_fours(text), 4 / 130), chunking="markdown")
    assert max(later - t for t, later in pairwise([0, *result.times])) <= 0.6
    assert max(map(len, result.items)) <= 20


@pytest.mark.parametrize("start", ["[a](https://example.com/", '<img alt="', "| a | ", "$$ x = "])
def test_what_is_surely_markup_gets_the_whole_bound(start):
    script = spaced([start, *["long" * 5] * 8, ') " /> $$ |\n|-|-|\n'], 0.1)
    assert run_async(script, chunking="markdown").times[0] >= 0.9


def test_the_first_text_waits_for_its_markup_to_close():
    result = run_async([(0, "**Bo"), (0.3, "ld one** an"), (5, "d")], chunking="markdown")
    assert (result.items[0], result.times[0]) == ("**Bold one** ", pytest.approx(0.3))


@pytest.mark.parametrize("marker", ["- ", "1. ", "## ", "```py\n", "> - "])
def test_a_bare_marker_waits_for_what_follows_it(marker):
    assert run_async([(0, marker), (0.5, "one two")], chunking="markdown").items[0] == f"{marker}one "


@given(seed=st.integers())
def test_no_prefix_of_a_generated_document_shows_hidden_markup(seed):
    text = document(random := Random(seed))
    pieces = recut(cut_at_random(text, random), "markdown")
    assert "".join(pieces) == text
    assert flashing_prefixes(pieces) == []


def test_the_oracle_catches_what_word_chunking_shows():
    assert flashing_prefixes(recut(["3 * 4 **is twelve** or *"])) == ["3 * 4 **is "]
    assert flashing_prefixes(["| a |\n", "|-|\n", "| $x ", "y$ \\(z", "\\) |"]) == [
        "| a |\n",
        "| a |\n|-|\n| $x ",
        "| a |\n|-|\n| $x y$ \\(z",
    ]


@pytest.mark.slow
def test_no_example_of_the_specs_flashes():
    for case in suite("commonmark") + suite("gfm"):
        pieces = recut(list(text := case["markdown"]), "markdown")
        assert "".join(pieces) == text
        assert "]:" in text or not flashing_prefixes(pieces)  # a reference's definition comes after its use


@pytest.mark.slow
def test_no_prefix_of_a_real_answer_shows_hidden_markup():
    for path in shared_files("traces"):
        text = "".join(arrival.text for arrival in read_recording(path))
        assert flashing_prefixes(recut(cut_at_random(text, Random(0)), "markdown")) == [], path.name


@given(
    deltas=st.lists(st.text("*_~`[]()!<>\\#-1.&$|【 \n\ra虹", max_size=6), max_size=30),
    gap=st.sampled_from([0, 0.4]),
)
def test_no_character_is_added_or_changed(deltas, gap):
    result = run_async(spaced(deltas, gap), chunking="markdown")
    assert ("".join(result.items), result.error) == ("".join(deltas), None)


@pytest.mark.slow
@pytest.mark.parametrize("mark", "*[`$|<【")
def test_a_flood_of_markup_keeps_flowing(mark):
    pieces = recut([mark * 40] * 2_500, "markdown")
    assert "".join(pieces) == mark * 100_000
    assert max(map(len, pieces)) <= 2**16 + 40


def test_a_long_span_is_waited_for_while_earlier_text_still_flows():
    span = "**a span that is long enough to be in doubt, and then some"
    script = [(0, "So "), (0.4, "word " * 12 + span), (1.2, "** end")]
    assert any(span + "**" in piece for piece in run_async(script, chunking="markdown").items)
