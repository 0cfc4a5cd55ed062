"""A slow word goes in steps, and a fast one whole."""

from itertools import accumulate, pairwise

import pytest
import regex

from tests.kit.runs import spaced
from tests.kit.smoothers import played

TEXT = "Extraordinary rainbows occasionally materialise overhead "


def tokens(text, size=3):
    return [text[at : at + size] for at in range(0, len(text), size)]


def pieces(deltas, gap, **options):
    return [text for _, text in played(spaced(deltas, gap), **options)]


@pytest.mark.parametrize("chunking", ["auto", "markdown"])
def test_a_slow_model_does_not_wait_for_a_word_and_then_jump(chunking):
    shown = played(spaced(tokens(TEXT), 0.3), chunking=chunking)
    assert max(len(text) for _, text in shown) <= 3
    assert max(later - t for (t, _), (later, _) in pairwise(shown[3:])) < 0.35
    assert not any(text.isspace() for _, text in shown)


@pytest.mark.parametrize("chunking", ["auto", "markdown"])
def test_a_fast_model_keeps_its_words(chunking):
    assert all(text.endswith(" ") for text in pieces(tokens(TEXT * 20), 0.01, chunking=chunking)[10:])


@pytest.mark.parametrize(
    "options", [{"chunking": "word"}, {"delay_in_ms": 10}, {"delay_in_ms": None}], ids=str
)
def test_other_settings_keep_a_slow_models_words(options):
    shown = pieces(tokens(TEXT), 0.1, **options)
    assert [text.strip() for text in shown] == TEXT.split()
    assert set(map(type, shown)) == {str}


def test_steps_are_whole_graphemes():
    text = "स्वास्थ्य महत्त्वपूर्ण है re\u0301sume\u0301 👩\u200d🚀🇫🇷🇩🇪 "
    shown = pieces(["So ", *tokens(text, 2)], 0.15)
    assert len(shown) > 12
    assert set(accumulate(map(len, shown))) <= {each.end() for each in regex.finditer(r"\X", "So " + text)}


@pytest.mark.parametrize(
    ("chunking", "whole"),
    [
        *[(chunking, "</think>") for chunking in ("auto", "markdown")],
        *[("markdown", markup) for markup in ("**materialise**", "`overhead`", "[far](http://a.b)")],
    ],
)
def test_markers_and_held_markup_stay_whole(chunking, whole):
    shown = pieces(
        [*tokens(TEXT), f"so{whole}" if "<" in whole else whole, " and", " on"], 0.3, chunking=chunking
    )
    assert any(whole in text for text in shown)


def test_steps_obey_max_fps():
    times = [t for t, _ in played(spaced(tokens(TEXT), 0.1), max_fps=4)]
    assert min(later - t for t, later in pairwise(times)) >= 0.25 - 1e-9


def test_each_lane_has_its_own_steps():
    def lane(index, deltas, gap):
        return spaced([{"choices": [{"index": index, "delta": {"content": text}}]} for text in deltas], gap)

    script = sorted(lane(0, tokens(TEXT), 0.3) + lane(1, tokens(TEXT * 20), 0.01), key=lambda each: each[0])
    choices = [item["choices"][0] for _, item in played(script, parallel=True)]
    slow, fast = ([each["delta"]["content"] for each in choices if each["index"] == n] for n in (0, 1))
    assert max(map(len, slow)) <= 3
    assert all(text.endswith(" ") for text in fast[10:-4])


def test_text_that_comes_all_at_once_keeps_its_words():
    assert pieces(["Light be", "nds."], 0.001) == ["Light ", "bends."]


@pytest.mark.parametrize("chunking", ["auto", "markdown", "character"])
@pytest.mark.parametrize("deltas", [["स्व", "ास्थ्य"], ["ব", "াংলা"], ["த", "மிழ்"], ["ท", "ี่นี่"], ["مَر", "ْحَبًا"]])
def test_the_first_text_waits_for_a_vowel_sign(deltas, chunking):
    shown = pieces(deltas, 0.04, chunking=chunking)
    assert [each for piece in shown for each in regex.findall(r"\X", piece)] == regex.findall(
        r"\X", "".join(deltas)
    )
