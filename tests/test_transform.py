import re
import sys
import warnings

import pytest

from tests.kit.runs import at_once, both_drivers
from wordpace import Segmenter, TextField, smooth_stream
from wordpace.filters import HideTags, StripMarkdown


async def async_detector(buffer):
    return buffer


@pytest.mark.parametrize("option", ["delay_in_ms", "max_lag_ms", "max_fps"])
@pytest.mark.parametrize(
    "value", [-1, float("nan"), float("inf"), pytest.param(10**400, id="huge"), "10", True, [10]]
)
def test_a_bad_time_is_refused_at_once(option, value):
    with pytest.raises((TypeError, ValueError), match=f"{option} must be .*number"):
        smooth_stream(**{option: value})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_fps": 0}, "max_fps must be a finite number above 0"),
        ({"max_lag_ms": None}, "max_lag_ms must be"),
        ({"chunking": "words"}, "chunking must be 'auto', 'word', 'line', 'character'"),
        ({"chunking": r"\w+"}, "a compiled pattern"),
        ({"chunking": None}, "chunking must be"),
        ({"chunking": Segmenter}, "chunking must be"),
        ({"chunking": re.compile(r"\s*")}, "chunking .* matches the empty string"),
        ({"chunking": re.compile(b" ")}, "chunking must be a pattern of str"),
        ({"chunking": async_detector}, "chunking .* not an async one"),
        ({"chunking": Segmenter("japanese!")}, "chunking.* locale must be a BCP 47"),
        ({"chunking": Segmenter("xx")}, "chunking.* locale must be a BCP 47"),
        ({"chunking": Segmenter("ja", granularity="line")}, "'grapheme', 'word' or 'sentence'"),
        ({"dialect": "klingon"}, "dialect must be 'str', 'mastra'"),
        *(({"kinds": kinds}, "kinds must be .* 'tool-input'") for kinds in ("text", {"tools"}, None, [[]])),
        ({"dialect": TextField}, "such as TextField"),
        ({"cumulative": "yes"}, "cumulative must be True or False"),
        ({"cumulative": True, "dialect": "anthropic"}, "plain strings, or dialect=TextField.*'anthropic'"),
        *(
            ({"filters": bad}, "filters must be a list")
            for bad in (HideTags("a"), [StripMarkdown], [str.upper])
        ),
        *(({"on_stats": bad}, "on_stats must be a sync function") for bad in ([], async_detector)),
        ({"parallel": 1}, "parallel must be True or False"),
        ({"read_ahead": "no"}, "read_ahead must be True or False"),
    ],
)
def test_a_bad_option_is_named_with_what_it_accepts(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        smooth_stream(**options)


@pytest.mark.parametrize(("chunking", "error"), [("words", ValueError), (None, TypeError)])
def test_a_wrong_name_is_a_value_error_and_a_wrong_kind_a_type_error(chunking, error):
    with pytest.raises(error):
        smooth_stream(chunking=chunking)


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)
    monkeypatch.delitem(sys.modules, "wordpace.chunking.icu", raising=False)
    monkeypatch.delattr("wordpace.chunking.icu", raising=False)
    with pytest.raises(ModuleNotFoundError, match=r'pip install "wordpace\[icu\]"'):
        smooth_stream(chunking=Segmenter("ja"))


@both_drivers
@pytest.mark.parametrize(
    ("misbehave", "message"),
    [
        (lambda: "", "non-empty prefix"),
        (lambda: "elsewhere", "non-empty prefix"),
        (lambda: 3, "non-empty prefix"),
        (lambda: 1 / 0, "division by zero"),
        (lambda: next(iter([])), "chunking function raised StopIteration"),
    ],
)
def test_a_bad_detector_fails_the_stream_after_the_held_text(run, misbehave, message):
    def detect(buffer):
        return misbehave() if "!" in buffer else buffer[:4] if len(buffer) >= 4 else None

    result = run(at_once(["one tw", "o!", "never read"]), chunking=detect)
    assert "".join(result.items) == "one two!"
    assert message in str(result.error)
    assert result.closes == 1


def test_a_source_that_is_no_stream_is_explained():
    with pytest.raises(TypeError, match="a bare string"):
        smooth_stream()("some text")
    coroutine = async_detector("")
    with pytest.raises(TypeError, match="an un-awaited coroutine"):
        smooth_stream()(coroutine)
    coroutine.close()
    with pytest.raises(TypeError, match="Call it first"):
        smooth_stream()(async_detector)


@both_drivers
@pytest.mark.parametrize("count", [1, 100])
def test_unknown_items_pass_with_one_warning(run, count):
    items = [complex(number) for number in range(count)]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert run(at_once(items)).items == items
    assert len(caught) == 1
    assert "(complex)" in str(caught[0].message)
