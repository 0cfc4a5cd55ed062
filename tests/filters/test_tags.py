import re
import tracemalloc
from copy import deepcopy
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit import tags as rule
from tests.kit.data import shared_files, suite
from tests.kit.filters import filtered
from tests.kit.markdown import cut_at_random
from tests.kit.runs import recut
from wordpace import smooth_stream
from wordpace.filters import ExtractReasoning, HideTags, Replace, StripMarkdown
from wordpace.filters.hidden import Hidden
from wordpace.recordings.format import read_recording


def short(value):
    return repr(value)[:40]


def check(text, shown, ending="finished"):
    """The rule and the filter both give this, whether the text comes whole or by the character."""
    assert rule.shown(text, ending) == shown
    for deltas in ([text], text):
        hide = HideTags("think")
        result = "".join(map(hide.feed, deltas))
        hide._break_off(ending)
        assert result + hide.end() == shown


def reasoning_of(extract, deltas):
    segments = [segment for delta in deltas for segment in extract._split(delta, is_final=False)]
    segments += extract._split("", is_final=True)
    return "".join(text for is_inside, text in segments if is_inside)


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


@pytest.mark.parametrize(
    "before",
    [
        "Traceback:\n\n    x = a[0] / b\n    ~~~~~^~~\n",
        "    x = a[0] / b\n        ~~~~~^~~\n",
        "> ```\n> code\n",
        "> ```\n> code\n> ```\n",
        "> > ```\n> ",
        "- ```\n  code\n",
        "1. Run:\n   ```\n   code\n",
        "-\n\n    ```\n    ",
        "Text\n2. ```\n   ",
        "<div>\n```\n",
        "<!--\n\n```\n-->\n",
        "```\ncode\n```",
        "```",
        "```" + "a" * 3000 + "`" + "a" * 7000 + "\n",
        "Code:\n\n    ",
        "It`s\n\n",
        "A `b\n- ",
        "~~~ `",
        "It is $x \\`",
        "A \\`",
    ],
    ids=short,
)
def test_what_only_looks_like_open_code_shields_no_thought(before):
    check(before + "<think>SECRET`</think>Yes", before + "Yes")


@pytest.mark.parametrize(
    "text",
    [
        "> ```\n> <think>a</think>",
        "1. Run:\n\n    ```\n    <think>a</think>",
        "````\n```\n<think>a</think>",
        "```\n    ```\n<think>a</think>",
        "```\n> ```\n<think>a</think>",
        "~~~" + "a" * 9000 + "\n<think>a</think>",
        "```\n```" + " " * 3000 + "a" + " " * 7000 + "\n<think>a</think>",
        "```\n" + "code\n" * 1000 + "<think>a</think>",
        'Call `a.split("<think>")` or `b("</think>")`',
        "a`<think>`s and b` <think>c</think> `d",
        "```<think>a</think>```",
        "1. It`s\n\n    Use `<think>a</think>`",
        "```\na\n\n<think>b</think>",
        "Call `f(a,\n<think>b</think>)`",
        "It is $x or `<think>a</think>`",
        "It`s </think> or <think/>`s",
        "`<think>" + "a" * 993 + "`",
        "`" + "a" * 1001 + " `<think>a</think>`",
    ],
    ids=short,
)
def test_a_tag_in_code_is_text_however_the_answer_ends(text):
    check(text, text)
    check(text, text, "length")


@pytest.mark.parametrize(
    "text",
    [
        "Use a <think> tag, then answer.",
        'Done. "<think>" opens it',
        "It ends with <think>.",
        "1. <think> tags are special",
        "- <think> opens it",
        "Some, e.g. <think> tags",
        "用<think>标签",
        "1. <think>标签",
        "モデルは<think>タグを",
        "모델은 <think>를 쓴다",
        "ใช้<think>แท็ก",
        "It`s <think>Hm, use `x`",
        "A ` <think>Hm ` b",
        "A`b <think>Hm` c",
    ],
)
def test_a_doubtful_tag_is_prose_unless_it_closes_or_the_answer_breaks_off(text):
    before = text.partition("<think>")[0]
    for ending in ("finished", "tool_call", "refused", "unknown"):
        check(text, text, ending)
    for ending in ("length", "failed", "stopped"):
        check(text, before, ending)
    check(text + "</think>Yes", before + "Yes")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", " Hm"),
        ("\ufeff", " Hm"),
        ("One\n  ", " Hm"),
        ("Done.", " Hm"),
        ('He said "no." ', " Hm"),
        ("It is 42. ", " Hm"),
        ("好。", "嗯"),
        ("Yes ", "Hm"),
        ("Yes ", "嗯"),
        ("Yes", " Hm"),
        ("Yes ", "  \r\nHm"),
        ("A `", "\nHm`"),
    ],
)
def test_any_other_tag_begins_a_thought(before, after):
    check(before + "<think>" + after, before)


def test_a_tag_that_ends_its_block_is_prose_only_if_the_answer_ends_there():
    check("It ends with <think>", "It ends with <think>")
    check("It ends with <think>", "It ends with ", "tool_call")
    hide = HideTags("think")
    assert filtered(hide, "So <think>") + filtered(hide, "SECRET</think>yes") == "So yes"


def test_a_doubt_becomes_a_thought_at_its_length():
    text = "A <think> " + "b" * 16_382
    check(text, text)
    check(text + "b", "A ")
    hide = HideTags("think")
    assert "".join(map(hide.feed, text + "b")) == "A "
    assert (hide._held, hide._is_in_doubt()) == ("", False)


def test_the_text_after_a_tag_that_was_prose_is_read_again():
    check("A <think> tag.\n<think>SECRET", "A <think> tag.\n")
    text = "A <think> tag <plan> SECRET</plan>here"
    assert filtered(HideTags("think", "plan"), text) == "A <think> tag here"


def test_the_filter_says_when_it_is_in_doubt():
    hide = HideTags("think")
    deltas = ["A <thi", "nk>", " tag</thi", "nk>", "`<think>", "`", " b"]
    states = [(hide.feed(delta), hide._is_in_doubt()) for delta in deltas]
    assert states == [
        *[("A ", False), ("", True), ("", True), ("", False)],
        *[("`", True), ("", True), ("<think>` b", False)],
    ]


def test_breaking_off_makes_reasoning_of_a_doubt():
    extract = ExtractReasoning("think")
    extract.feed("A <think> tag")
    extract._break_off("length")
    assert reasoning_of(extract, []) == " tag"


def test_breaking_off_applies_to_one_end():
    hide = HideTags("think")
    hide._break_off("failed")
    hide.end()
    assert filtered(hide, "A <think> tag") == "A <think> tag"


@pytest.mark.parametrize("block", ["```\ncode\n```", "```\n" + "code\n" * 1000, "Use `", "Use a "], ids=short)
def test_each_block_begins_outside_code_and_on_a_new_line(block):
    hide = HideTags("think")
    assert filtered(hide, block) == block
    assert filtered(hide, "<think> SECRET`") == ""
    assert filtered(hide, "SECRET</think>Yes") == "Yes"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("One.<think>Hm</think>\n\n## Two", "One.\n\n## Two"),
        ("One.\n<think>x</think>\n\nTwo", "One.\n\nTwo"),
        ("One.\r\n<think>x</think>\r\n\r\nTwo", "One.\r\n\r\nTwo"),
        ("One.\n<think>x</think>  Two", "One.\nTwo"),
        ("One.\n<think>x</think>\n<think>y</think>\nTwo", "One.\nTwo"),
        ("Yes<think>x</think> no", "Yes no"),
        ("A <think>x</think>\n\nB", "A \n\nB"),
        ("- a<think>x</think>\n  - b", "- a\n  - b"),
        ("- a\n<think>x</think>\n  - b", "- a\n  - b"),
        ("- a\n  <think>x</think>\n  b", "- a\n  b"),
        ("Hm</think> \n\nYes", "Hm\n\nYes"),
        ("\ufeff<think>x</think>\n\n Yes", "\ufeffYes"),
    ],
)
def test_whitespace_goes_only_as_far_as_it_would_be_doubled(text, shown):
    check(text, shown)


def test_the_rule_for_whitespace_lasts_across_blocks():
    hide = HideTags("think")
    blocks = ["<think>x</think>", "\n\nOne.\n", "<think>y</think>", "\n\nTwo"]
    assert [filtered(hide, block) for block in blocks] == ["", "One.\n", "", "\nTwo"]


@pytest.mark.parametrize(
    ("first", "second", "reasoning"),
    [("a", "b", "a\n\nb"), ("a\n", "b", "a\nb"), ("a", "\nb", "a\nb"), ("", "bc", "bc"), ("a", "", "a")],
)
def test_a_break_parts_two_thoughts(first, second, reasoning):
    text = f"<think>{first}</think>Yes.<think>{second}</think>"
    assert reasoning_of(ExtractReasoning("think"), text) == reasoning
    assert reasoning_of(ExtractReasoning("think"), [text]) == reasoning


@pytest.mark.parametrize("order", [1, -1])
def test_the_longer_of_two_delimiters_wins(order):
    pairs = [("[[", "]"), ("[[[", "]]]")][::order]
    text = "a[[[b]SECRET]]]c[[d]e"
    assert filtered(HideTags(*pairs), text) == filtered(HideTags(*pairs), [text]) == "ace"
    assert filtered(HideTags(*pairs, starts_inside=True), "a]]]b") == "b"


@pytest.mark.parametrize("opening", ["\nThought:", "<go/>"])
def test_a_literal_delimiter_opens_whatever_it_looks_like(opening):
    assert filtered(HideTags((opening, "END")), f"Yes:{opening}SECRET") == "Yes:"
    assert filtered(HideTags(("\nThought:", "END")), "Yes:\nThought: SECRET") == "Yes:"


@pytest.mark.parametrize(("fed", "shown"), [("", "Yes"), ("\n ", "Yes"), ("Hm", ""), ("<", "")])
def test_an_answer_can_begin_outside_until_it_has_text(fed, shown):
    hide = HideTags("think", starts_inside=True)
    hide.feed(fed)
    hide._begin_outside()
    assert filtered(hide, "Yes") == shown


def test_each_thought_is_reported():
    hide = HideTags("think", starts_inside=True)
    hide._hidden = hidden = Hidden()
    filtered(
        hide, "The first one</think>Use `<think>no thought</think>`. <think>Hm</think>A <think> tag here"
    )
    assert hidden.findings == len("The first one" + "Hm")
    assert hidden.is_in("Raw: The first one.")
    assert hidden.is_in("Raw: <think>Hm")
    assert not hidden.is_in("no thought, tag here")


def test_a_copy_goes_on_by_itself():
    hide = HideTags("think")
    hide.feed("```\n<think>\n")
    copy = deepcopy(hide)
    assert filtered(hide, "```\n<think>a</think>") == "```\n"
    assert filtered(copy, "<think>a</think>") == "<think>a</think>"


def test_the_recipe_for_raw_channels():
    filters = [
        Replace(re.compile(r"<\|start\|>assistant|<\|channel\|>final<\|message\|>|<\|return\|>"), ""),
        HideTags(("<|channel|>analysis<|message|>", "<|end|>")),
    ]
    thought = "<|channel|>analysis<|message|>SECRET<|end|><|start|>assistant"
    text = 2 * thought + "<|channel|>final<|message|>It is 4.<|return|>"
    for deltas in ([text], list(text)):
        assert "".join(recut(deltas, filters=filters)) == "It is 4."


_PIECES = [
    *["<think>", "</think>", "<think/>", "`", "``", "```", "~~~", "\n", "\n\n", "\r\n", " ", "    "],
    *["a", "b.", "用", '"', "\\", "- ", "> ", "1. ", "# ", "<div>"],
]


@given(st.lists(st.sampled_from(_PIECES), max_size=20), st.sampled_from(["finished", "tool_call", "length"]))
def test_the_filter_follows_the_rule(pieces, ending):
    text = "".join(pieces)
    if not re.search("    >", text):  # markdown-it lets that continue a quotation, and CommonMark does not
        check(text, rule.shown(text, ending), ending)


@given(st.lists(st.sampled_from([*_PIECES, "<", "think", ">", "/", '="', "$", "|", "[", "]("]), max_size=30))
def test_the_result_does_not_depend_on_the_deltas(deltas):
    text = "".join(deltas)
    assert len({filtered(HideTags("think"), each) for each in (deltas, text, [text])}) == 1


def planted(text, random):
    at = random.randint(0, len(text))
    tag = random.choice(["<think>SECRET</think>", "<think>SECRET", " <think> ", "`<think>`", "</think>"])
    return text[:at] + tag + text[at:]


@pytest.mark.slow
def test_the_filter_follows_the_rule_in_the_examples_of_commonmark():
    random = Random(0)
    for case in suite("commonmark"):
        text = planted(case["markdown"], random)
        check(text, rule.shown(text))


@pytest.mark.slow
def test_the_filter_follows_the_rule_in_real_answers():
    random = Random(0)
    for path in shared_files("traces"):
        answer = "".join(arrival.text for arrival in read_recording(path))
        for text in (answer, planted(answer, random), planted(answer, random)):
            shown = filtered(HideTags("think"), cut_at_random(text, random))
            assert shown == rule.shown(text, "tool_call"), path.name


@pytest.mark.parametrize("delta", ["word and `code` ", "*a [b $c `", "> " * 8, "```a"])
def test_a_long_line_takes_bounded_memory(delta):
    hide = HideTags("think")
    hide.feed(delta * 1000)
    tracemalloc.start()
    for _ in range(200_000 // len(delta) // 10):
        hide.feed(delta * 10)
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size < 150_000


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
