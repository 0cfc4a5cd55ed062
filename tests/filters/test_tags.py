import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.filters import filtered
from tests.kit.runs import recut
from wordpace import smooth_stream
from wordpace.filters import ExtractReasoning, HideTags, StripMarkdown


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<think>Hm.</think>\n\nYes.", "Yes."),
        ("A <think>b</think> c <plan>d</plan>e", "A c e"),
        ('<THINK depth="a > b" n=2>Hm</Think >Yes', "Yes"),
        ("<think>Use <think> or </plan>.</think> Yes", "Yes"),
        ("Hm.</think> Yes", "Hm.Yes"),
        ("A<think/> b", "Ab"),
        ("It's ` odd <think>a</think>b", "It's ` odd b"),
        ("` <think>a\n`</think>b", "` b"),
        ("`a` <think>`</think>b `c`", "`a` b `c`"),
        ("<think>```\n</think>a <think>b</think>c", "a c"),
        ("```\na\n```\n<think>b</think>c", "```\na\n```\nc"),
        ("`<think>" + "a" * 1000 + "`</think>b", "`b"),
        *(
            (text, text)
            for text in [
                "Put notes in a `<think>` tag. Then answer.",
                "Use ``a ` <think>`` or `</think>`",
                "`` a `<think>` b",
                "```xml\n<think>a</think>\n```\n",
                "- ~~~\n  <think>\n  ~~~",
                "`a` " * 2000 + "`<think>`",
            ]
        ),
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
        st.sampled_from(
            ["<", "think", ">", "/", " ", "a", "<think>", "</think>", '="', '"', "\n", "`", "```"]
        ),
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


@pytest.mark.parametrize(
    ("hide", "text", "shown"),
    [
        (lambda: HideTags(("[THINK]", "[/THINK]")), "a [THINK]b[/THINK] c [think]", "a c [think]"),
        (lambda: HideTags(("|||", "|||"), "think"), "a|||b|||c<think>|||</think>d", "acd"),
        (lambda: HideTags(("(", ")")), "a (b) c :)", "a c :)"),
        (lambda: HideTags("think", starts_inside=True), "Hm.</think> Yes <think>b</think>c", "Yes c"),
        (lambda: HideTags("think", starts_inside=True), "\n<think>Hm.</think> Yes", "Yes"),
    ],
)
def test_delimiters_and_an_answer_that_starts_inside(hide, text, shown):
    assert filtered(hide(), [text]) == filtered(hide(), text) == shown


@pytest.mark.parametrize(
    "deltas", [["<think>Hm so</think> Yes"], ["Hm so</think> Yes"], "<think>Hm so</think> Yes"]
)
def test_a_thought_becomes_reasoning(deltas):
    options = {"filters": [ExtractReasoning("think", starts_inside=True)]}
    assert recut(deltas, **options) == ["Yes"]
    parts = recut(deltas, view=lambda stream: stream.parts(), **options)
    assert parts == [("reasoning", "Hm "), ("reasoning", "so"), ("text", "Yes")]


def test_an_empty_delimiter_is_refused():
    with pytest.raises(ValueError, match="empty delimiter"):
        HideTags(("[THINK]", ""))


@pytest.mark.parametrize("kind", [HideTags, ExtractReasoning])
def test_markdown_may_not_be_stripped_first(kind):
    with pytest.raises(ValueError, match=f"{kind.__name__} must come before StripMarkdown"):
        smooth_stream(filters=[StripMarkdown(), kind("think")])


@pytest.mark.parametrize("names", [(), ("",), ("<think>",), (["think"],)])
def test_a_bad_name_raises_at_once(names):
    with pytest.raises((TypeError, ValueError), match=r"as in HideTags\('think'\)"):
        HideTags(*names)
