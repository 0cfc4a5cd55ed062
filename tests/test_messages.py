"""`.messages()`"""

import re
from itertools import accumulate, pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.kit.chunks import chunk, delta
from tests.kit.markdown import cut_at_random, document
from tests.kit.runs import at_once, both_drivers, run_async, spaced
from wordpace import smooth_stream


def updates(script, run=run_async, *, smoothing=(), **options):
    return run(script, view=lambda stream: stream.messages(**options), **dict(smoothing))


def last_texts(text, max_length, **options):
    at_a_time, whole = (
        updates(each, max_length=max_length, **options) for each in (spaced(text, 0.3), [(0, text)])
    )
    assert [each.strip() for each in dict(at_a_time.items).values()] == [
        each.strip() for each in dict(whole.items).values()
    ]
    return [text.strip("\n") for text in dict(whole.items).values()]


@both_drivers
def test_a_message_grows_until_it_is_full(run):
    script = spaced(["One two. ", "Three ", "four five."], 2)
    result = updates(script, run, max_length=16, smoothing={"delay_in_ms": None, "chunking": "word"})
    assert result.items == [
        (0, "One "),
        (0, "One two. "),
        (0, "One two. Three "),
        (0, "One two."),
        (1, "Three four five."),
    ]
    assert (result.times, result.closes, result.left_running) == (pytest.approx([0, 1, 2, 4, 5]), 1, [])


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        ("A b.\n\nC d.\nE f. G h i j k", ["A b.", "C d.\nE f. G h i j k"]),
        ("A b.\nC d. E f g h i j k", ["A b.", "C d. E f g h i j k"]),
        ("A b. C d. E f g h i j k", ["A b. C d.", "E f g h i j k"]),
        ("a b c d e f g h i j k l", ["a b c d e f g h i j", "k l"]),
        ("下雨了。" * 4 + "我们回家吧好吗", ["下雨了。" * 4, "我们回家吧好吗"]),
        ("x" * 45, ["x" * 20, "x" * 20, "x" * 5]),
        ("a" + "👍🏽" * 6, ["a" + "👍🏽" * 4, "👍🏽" * 2]),
        ("a b c d e f **g h i j** k", ["a b c d e f", "**g h i j** k"]),
        ("```py\na = 1\n  b = 2\nc\n```", ["```py\na = 1\n```", "```py\n  b = 2\nc\n```"]),
        ("> ```\n> a\n> b\n> c\n> ```", ["> ```\n> a\n> b\n> ```", "> ```\n> c\n> ```"]),
        ("```py\nnever", ["```py\nnever\n```"]),
        (" \n" * 30 + "a", ["a"]),
        (" \n ", []),
    ],
)
def test_where_a_message_ends(text, messages):
    assert [
        each.strip() if text.isspace() or text[0] == " " else each for each in last_texts(text, 20)
    ] == messages


def test_without_closing_the_text_is_as_it_came():
    assert last_texts("```py\na = **1\n  b = 2\nc", 16, close_markdown=False) == [
        "```py\na = **1",
        "  b = 2\nc",
    ]


def test_a_deep_code_block_goes_on_as_one():
    code = "".join(f"     line {number}\n" for number in range(12))
    messages = last_texts(f"1. A\n   - B\n     ```py\n{code}     ```\n   - C", 90)
    blocks = [token for text in messages for token in MarkdownIt().parse(text) if token.type == "fence"]
    assert {block.info for block in blocks} == {"py"}
    assert "".join(block.content for block in blocks).split() == code.split()


@pytest.mark.parametrize("indent", ["   ", "    "])
def test_a_message_that_begins_with_a_list_s_code_keeps_it_code(indent):
    block = "".join(f"{indent}{line}\n" for line in ["```py", *["x = 1"] * 20, "```"])
    messages = last_texts(f"1. Do this:\n\n{block}\n2. Done", 90)
    blocks = [token for text in messages for token in MarkdownIt().parse(text) if token.type == "fence"]
    assert "".join(block.content for block in blocks) == "x = 1\n" * 20


def test_a_failure_shows_no_half_of_a_link_s_target():
    result = updates(at_once(["See [the docs](https://exa", OSError()]))
    assert result.items[-1] == (0, "See the docs")


@both_drivers
def test_a_failure_follows_the_last_update_which_is_closed(run):
    error = OSError()
    result = updates(at_once(["It is $5. Take **the", error]), run)
    assert (result.items[-1], result.error) == ((0, "It is $5. Take **the**"), error)


def test_nothing_is_hidden_through_a_stall_or_a_tool_call():
    result = updates(
        [(0, delta("It is $100.")), (9, delta(" See www.a.b")), (9, chunk("tool-call")), (30, delta("."))]
    )
    shown = dict(zip((text for _, text in result.items), result.times, strict=True))
    assert (shown["It is $100."] <= 2, shown["It is $100. See www.a.b"] <= 11) == (True, True)


def test_a_rewrite_changes_the_message_in_hand():
    result = updates(
        spaced(["One two. Three", "One two. Four"], 3), max_length=10, smoothing={"cumulative": True}
    )
    assert dict(result.items) == {0: "One two.", 1: "Four"}


def test_a_rewrite_of_a_finished_message_leaves_the_next_one_s_fence():
    script = spaced(["```py\na=1\nb=2\nc=3\nd=4\n", "```py\na=1\nB=2\nc=3\n"], 5)
    result = updates(script, max_length=20, smoothing={"cumulative": True})
    assert result.items[-1] == (1, "```py\nc=3\n```")


@pytest.mark.parametrize("first", ["Teh", "Theeee"])
def test_a_rewrite_of_a_finished_message_repeats_nothing(first):
    script = spaced([f"{first} ferry leaves at ten. It is", "The ferry leaves at ten. It is late."], 5)
    result = updates(script, max_length=28, smoothing={"cumulative": True})
    assert dict(result.items) == {0: f"{first} ferry leaves at ten.", 1: "It is late."}


@pytest.mark.parametrize("delay", ["auto", None, 10])
@pytest.mark.parametrize("end", ["now.", "now😊"])
def test_the_last_word_before_a_stall_is_in_the_next_update(delay, end):
    script = [(0, "Let me check "), (0.1, f"the timetable {end}"), (5, " Yes")]
    result = run_async(script, view=lambda stream: stream.messages(), delay_in_ms=delay)
    assert (result.times[1], result.items[1][1].endswith(end)) == (1, True)


def units(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


@given(
    seed=st.integers(),
    extra=st.text("a 👍🏽\n`*\u0301", max_size=60),
    max_length=st.sampled_from([2, 3, 7, 20, 60, 200]),
    floor=st.sampled_from([0, 0.1, 1]),
    closes=st.booleans(),
)
def test_the_last_texts_hold_the_whole_answer_within_the_limit_and_the_floor(
    seed, extra, max_length, floor, closes
):
    random = Random(seed)
    text = (extra + document(random))[: 30 * max_length]
    deltas = cut_at_random(text, random)
    times = accumulate(random.choice([0, 0, 0.05, 3]) for _ in deltas)
    options = {"max_length": max_length, "min_interval_ms": floor * 1000, "close_markdown": closes}
    result = updates(list(zip(times, deltas, strict=True)), **options)

    assert result.error is None
    assert all(each.strip() and units(each) <= max_length for _, each in result.items)
    assert all(later - time >= floor - 1e-9 for time, later in pairwise(result.times))
    for (number, each), (next_number, next_text) in pairwise([(-1, ""), *result.items]):
        assert next_number == number + 1 or (next_number == number and next_text.strip() != each.strip())
    whole = "".join(dict(result.items).values())
    if closes:  # marks, numbers and addresses may come again, and a link's bracket may move on
        remaining = iter(whole)
        assert all(character in remaining for character in re.sub(r"[\s\[]", "", text))
        if "](" not in text and "`" not in extra:  # a fence there may have any language
            added = r"[][`~>*_+.)\d-]|python"
            assert re.sub(added, "", "".join(whole.split())) == re.sub(added, "", "".join(text.split()))
    else:
        assert "".join(whole.split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("max_length", "error"), [(1, ValueError), (0, ValueError), (40.0, TypeError), (None, TypeError)]
)
def test_a_bad_limit_raises_at_once(max_length, error):
    with pytest.raises(error, match="max_length must be a whole number, 2 or more"):
        smooth_stream()(["a"]).messages(max_length=max_length)


def test_a_table_that_is_cut_has_its_header_again():
    header = "| Port | Tide |\n|:--|--:|\n"
    rows = [f"| Brest | {hour} |\n" for hour in range(4)]
    expected = [header + "".join(rows[:2]).strip(), header + "".join(rows[2:]).strip()]
    assert last_texts(header + "".join(rows), 60) == expected


def drawn(*messages):
    """Each letter that a reader sees, with the lists, spans and links around it."""
    letters = []
    for message in messages:
        around = []
        for block in MarkdownIt().enable("strikethrough").parse(message.strip()):
            for token in block.children or [block]:
                if token.nesting == 1:
                    around.append(token.attrGet("href") or token.tag)
                elif token.nesting == -1:
                    around.pop()
                letters += [
                    (letter, token.type, *sorted(around)) for letter in "".join(token.content.split())
                ]
    return letters


@pytest.mark.parametrize("max_length", [50, 64, 90])
@pytest.mark.parametrize(
    ("top", "line"),
    [
        ("- Ports", "  - Brest at six"),
        ("- Ports", "    - Brest at six"),
        ("9. Ports\n   - France", "     1. Brest at six"),
        ("> - Ports", ">   - Brest at six"),
        ("- Ports", "\t- Brest at six"),
        ("- Ports", "  - " + "Brest at six " * 9),
    ],
)
def test_a_nested_list_that_is_cut_keeps_its_depth(top, line, max_length):
    text = "\n".join([top, *[line] * 9, top])
    assert drawn(*last_texts(text, max_length)) == drawn(text)


@pytest.mark.parametrize(("words", "max_length"), [(12, 40), (12, 47), (500, 2000)])
@pytest.mark.parametrize("word", ["high water ", "highwater"])
@pytest.mark.parametrize(
    "shape", ["**{}**", "*{}*", "~~{}~~", "`{}`", "``a`{}``", "***{}* a**", "**a `{}`**"]
)
def test_a_span_that_is_longer_than_a_message_is_closed_and_opened_again(shape, word, words, max_length):
    text = "See " + shape.format((word * words).strip()) + " now."
    deltas = re.findall(f".{{1,{max_length // 20}}}", text)
    for script in (spaced(deltas, 0.3), [(0, text)]):
        messages = dict(updates(script, max_length=max_length).items).values()
        assert drawn(*messages) == drawn(text)


def test_each_part_of_a_long_label_is_a_link():
    text = "See [" + "high **water** " * 9 + "now](https://a.b) too."
    assert drawn(*dict(updates([(0, text)], max_length=50).items).values()) == drawn(text)


def test_a_label_that_is_cut_before_its_address_has_come_shows_no_bracket():
    script = [(0, "[" + "high water " * 5), (9, "now](https://a.b)")]
    messages = dict(updates(script, max_length=45).items)
    assert messages == {0: ("high water " * 4).strip(), 1: "[high water now](https://a.b)"}


def test_an_opener_that_never_closes_is_not_closed():
    text = "Pass *args " + "and more " * 9 + "\n\nDone."
    assert drawn(*dict(updates([(0, text)], max_length=40).items).values()) == drawn(text)


@pytest.mark.parametrize("start", ["Take 12*45 ", "Pass *a, *b "])
def test_marks_that_look_like_code_are_not_closed_on_a_guess(start):
    script = [(0, start + "and more " * 200), (9, "too.")]
    messages = dict(updates(script, max_length=1500).items).values()
    assert " ".join(messages) == start + "and more " * 200 + "too."


@pytest.mark.parametrize("text", ["**" + "tide " * 30 + "now**", "- Ports\n" + "  - tide\n" * 30])
def test_what_is_unshown_has_none_of_what_a_cut_added(text):
    with smooth_stream(delay_in_ms=None, read_ahead=False)([text]) as stream:
        view = stream.messages(max_length=40, min_interval_ms=0)
        shown = {}
        for number, message in view:
            shown[number] = message
            if number == 0 and message.count("tide") > 2:
                break
    unshown = "".join(stream.unshown())
    assert text.endswith(unshown)
    assert (shown[0] + unshown).count("tide") == 30
