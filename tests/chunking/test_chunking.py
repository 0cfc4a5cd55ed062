import re

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.runs import recut, run_async
from wordpace import Segmenter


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
