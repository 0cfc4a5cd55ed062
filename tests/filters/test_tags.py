import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.filters import filtered
from wordpace.filters import HideTags


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<think>Hm.</think>\n\nYes.", "Yes."),
        ("A <think>b</think> c <plan>d</plan>e", "A c e"),
        ('<THINK depth="a > b" n=2>Hm</Think >Yes', "Yes"),
        ("<think>Use <think> or </plan>.</think> Yes", "Yes"),
        ("Hm.</think> Yes", "Hm.Yes"),
        ("A<think/> b", "Ab"),
        ("Yes <think>never closed </thi", "Yes "),
        *(
            (text, text)
            for text in ["a < b <thinker> <b>c</b>", "Yes <thi", "<think about it", '<think a="' + "b" * 2000]
        ),
    ],
    ids=lambda text: repr(text[:30]),
)
def test_elements_go_with_the_whitespace_after_them(text, shown):
    assert filtered(HideTags("think", "plan"), [text]) == filtered(HideTags("think", "plan"), text) == shown


@given(
    st.lists(
        st.sampled_from(["<", "think", ">", "/", " ", "a", "<think>", "</think>", '="', '"', "\n"]),
        max_size=30,
    )
)
def test_the_result_does_not_depend_on_the_deltas(deltas):
    text = "".join(deltas)
    assert len({filtered(HideTags("think"), each) for each in (deltas, text, [text])}) == 1


def test_only_what_may_be_a_tag_is_held():
    hide = HideTags("think")
    assert [hide.feed(each) for each in ("So a ", "< b ", "<th", "at is <think so it")] == [
        *["So a ", "< b ", "", "<that is <think so it"]
    ]


def test_an_element_that_never_closes_takes_no_memory():
    hide = HideTags("think")
    hide.feed("<think>")
    tracemalloc.start()
    assert not any(hide.feed(f"a thought < {number} " * 10) for number in range(2000))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (peak < 20_000, hide.end(), hide.feed(" Next")) == (True, "", "")


@pytest.mark.parametrize("names", [(), ("",), ("<think>",), (["think"],)])
def test_a_bad_name_raises_at_once(names):
    with pytest.raises((TypeError, ValueError), match=r"as in HideTags\('think'\)"):
        HideTags(*names)
