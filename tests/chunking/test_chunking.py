import re

import pytest
import regex
from hypothesis import example, given
from hypothesis import strategies as st

from tests.kit.runs import at_once, recut, run_async, spaced
from wordpace import Segmenter
from wordpace.chunking.clues import clues_of
from wordpace.chunking.custom import checked_pattern
from wordpace.core.slices import SLICE


@pytest.mark.parametrize(
    "pieces",
    [
        ["Light ", "bends,\n\n", "twice."],
        ["  indented ", "text"],
        ["虹", "は", "き", "れ", "い", "。", "OK ", "で", "す"],
        ["한국어는 ", "띄어 ", "씁니다"],
        ["กิ", "น"],
        ["a ", "👩\u200d🚀 ", "b"],
        ["x" * 24, "x" * 6 + " ", "y"],
    ],
)
def test_auto_gives_words_or_graphemes_by_script(pieces):
    text = "".join(pieces)
    assert recut([text], "auto") == pieces
    assert recut(list(text), "auto") == pieces


@given(
    st.lists(st.text(st.characters(max_codepoint=127)) | st.sampled_from([" ", "\r\n", "x" * 30, "x" * 300]))
)
def test_auto_cuts_ascii_the_same_beside_other_scripts(parts):
    text = "".join(parts)[:900] + "."
    assert [*recut([text], "auto"), "虹"] == recut([text + "虹"], "auto")


def test_word_uses_javascripts_whitespace():
    assert recut(["a\ufeffb\x1cc\x85d e"]) == ["a\ufeff", "b\x1cc\x85d ", "e"]


@pytest.mark.parametrize("module", [re, regex])
def test_a_patterns_flags_count(module):
    pattern = module.compile(r"stop . # a comment", module.IGNORECASE | module.VERBOSE | module.DOTALL)
    assert recut(["a STOP\nb"], pattern) == ["a STOP\n", "b"]
    assert recut(["é1"], module.compile(r"\w", module.ASCII)) == ["é1"]


def test_a_match_late_in_long_text_is_not_held_back():
    deltas = ["four"] * 1000 + [", ", "tail"]
    assert recut(deltas, re.compile(r"[^,]*,\s*")) == ["four" * 1000 + ", ", "tail"]


@pytest.mark.parametrize(
    ("locale", "text"),
    [
        ("ja", "明日は図書館で新しい本を読んでから、友達と一緒に晩ご飯を食べます。"),
        ("zh", "雨后的天空出现了一道美丽的彩虹，孩子们都跑到外面去看。"),
        ("th", "วันนี้อากาศดีมากเราจึงออกไปเดินเล่นที่สวนสาธารณะด้วยกัน"),
        ("en", "It isn't 3.14, it's 3,141.59 or so."),
    ],
)
def test_a_segmenters_words_do_not_depend_on_where_the_deltas_end(locale, text):
    segmenter = Segmenter(locale, granularity="word")
    whole = recut([text], segmenter)
    assert 5 < len(whole) < len(text)
    assert recut(list(text), segmenter) == whole


@pytest.mark.parametrize("chunking", ["auto", "character", "word", Segmenter("ja", granularity="word")])
def test_lone_surrogates_are_kept(chunking):
    deltas = ["a \udf0a b \ud83c", "c \ud83c"]
    assert "".join(recut(deltas, chunking)) == "".join(deltas)


by_grapheme = pytest.mark.parametrize("chunking", ["auto", "markdown", "character", Segmenter("en")])


@by_grapheme
@pytest.mark.parametrize("rest", [["🇷🇩🇪🇮🇹"], ["🇷", "🇩", "🇪🇮🇹"]])
def test_the_flags_after_one_that_was_cut_are_whole(chunking, rest):
    items = run_async([(0, "🇫"), *((5, text) for text in rest)], chunking=chunking, delay_in_ms=None).items
    assert items[:2] == ["🇫", "🇷"]
    assert items[2:] in (["🇩🇪", "🇮🇹"], ["🇩🇪🇮🇹"])


@by_grapheme
@pytest.mark.parametrize(
    ("start", "rest"),
    [("👩\u200d", "🍳"), ("क्", "ष"), ("🇫", "🇷"), ("👩\u200d\ud83c", "\udf73"), ("👍\ud83c", "\udffd")],
)
def test_the_first_text_waits_for_the_rest_of_an_unfinished_grapheme(chunking, start, rest):
    whole = (start + rest).encode("utf-16", "surrogatepass").decode("utf-16")
    assert run_async([(0, start), (0.04, rest), (5, " ")], chunking=chunking).items[0] == whole


MARKERS = ["</think>", "</tool_call>", "<|file-" + "0a" * 16 + "|>", "【4:0†source】", '<recipe id="7" />']


@pytest.mark.parametrize("chunking", ["auto", "markdown"])
@pytest.mark.parametrize("marker", [*MARKERS, "[TOOL_CALLS]", "<" + "x " * 127 + ">"])
@pytest.mark.parametrize("delay", ["auto", None])
class TestAMarkerThatArrivedWhole:
    def test_alone_is_an_item_of_its_own(self, chunking, marker, delay):
        script = [(0, "Some "), (0, "responsibilities."), (0, marker), (0, "Fine")]
        items = run_async(script, chunking=chunking, delay_in_ms=delay).items
        assert marker in items
        assert set(map(type, items)) == {str}

    @pytest.mark.parametrize("before", [[], ["Hi "]])
    def test_may_end_the_stream(self, chunking, marker, delay, before):
        result = run_async(at_once([*before, marker]), chunking=chunking, delay_in_ms=delay)
        assert (result.items, result.error) == ([*before, marker], None)

    @pytest.mark.parametrize("before", ["responsibilities.", "虹", "word " * 24, "word " * 204])
    def test_among_text_is_not_cut(self, chunking, marker, delay, before):
        script = [(0, "My "), (0, f"{before}{marker}Fine"), (5, ".")]
        assert any(marker in item for item in run_async(script, chunking=chunking, delay_in_ms=delay).items)


def test_a_marker_in_a_huge_delta_is_not_cut():
    marker = '<recipe id="7" />'
    assert any(marker in piece for piece in recut(["x" * (SLICE - 3) + marker + "y" * 2 * SLICE], "auto"))


def test_many_markers_keep_to_max_fps_and_the_bound():
    script = spaced(["<td>", "x", "</td>"] * 100, 0.005)
    result = run_async(script, max_fps=5)
    assert len(result.items) <= 5 * result.times[-1] + 1.01
    assert result.times[-1] <= script[-1][0] + 1


@pytest.mark.parametrize(("source", "text"), [(r"\w\b", "e\u0301a b"), (r"a{e<=1}", "b a{e<=1} c")])
def test_a_pattern_of_re_means_what_it_does_in_re(source, text):
    end = re.search(source, text).end()
    assert recut([text], re.compile(source))[0] == text[:end]


@pytest.mark.parametrize(
    "source", [r"\S+\s+", r"[^,]*,\s*", r".*?[.!?]\s", r"(\w+)\W", r"\S+\s+|\n", r"x[^.]*\.", r"(?:\w\w)++\s"]
)
def test_no_search_is_made_that_must_fail(source):
    pattern = checked_pattern(re.compile(source))._replace(compiled=None)
    assert pattern.first_end("x" * 1000) is None


def grown(parts):
    repeats = st.sampled_from(["*", "+", "?", "*?", "++", "{2,}", "{1,2}"])
    return st.one_of(
        st.builds("{}{}".format, parts, parts),
        st.builds("(?:{}|{})".format, parts, parts),
        st.builds("(?:{}){}".format, parts, repeats),
        st.builds("({}{})".format, st.sampled_from(["", "?i:", "?>", "?=", "?!"]), parts),
    )


ATOMS = st.sampled_from(["a", "b", " ", ".", r"\S", r"\b", "^", "$", "(?<=a)", r"(a|b)\1", "a+"])


@given(st.recursive(ATOMS, grown), st.sampled_from([0, re.IGNORECASE]), st.text("abA \n", max_size=8))
@example(r"(a|b) +\1", 0, "a a")
@example(r"(?i:a+)b", 0, "Ab")
@example(r"a+b", re.IGNORECASE, "AB")
@example(r"a+b|b*", 0, "")
def test_a_text_with_a_match_has_every_clue(source, flags, text):
    try:
        pattern = re.compile(source, flags)
    except re.error:  # it refers to a group that is still open
        return
    if pattern.search(text):
        assert all(clue.search(text) for clue in clues_of(pattern))
