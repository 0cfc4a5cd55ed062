import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.kit.chunks import chat_chunk
from tests.kit.data import suite
from tests.kit.filters import filtered
from tests.kit.markdown import cut_at_random, document, is_among
from tests.kit.runs import both_drivers, recut
from wordpace.filters import StripMarkdown


def stripped(deltas):
    return filtered(StripMarkdown(), deltas)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Take **the nine** or _ten_, ~~not~~ `ls *.py`.", "Take the nine or ten, not ls *.py."),
        ("**W**ord un*believ*able", "Word unbelievable"),
        ("See [the **docs**](https://a.b/c_(d) 'e'), now", "See the docs, now"),
        ("A ![a plot](x.png)b [![c](d)](e)", "A b "),
        ("Go to https://a.b/c?d=1&e_f, or <http://g.h> (www.i.j).", "Go to , or  ()."),
        ("Run `curl http://a.b` now", "Run curl http://a.b now"),
        ("## Plan\nWe sail.\n\n1. Pack\n2. Go\n   - fast", "Plan\nWe sail.\n\nPack\nGo\nfast\n"),
        ("## Plan ##", "Plan\n"),
        ("# A # b #  \r\n> ## C# ## #\n## ##\n# F#\nd #", "A # b\r\nC# ##\n\nF#\nd #"),
        ("Type ``a`b`` or ```c``d```, not `e` or `f", "Type a`b or c``d, not e or f"),
        ("> A\n> b\n\n---\nC", "A\nb\n\n\nC"),
        ("| Port | Tide |\n|:--|--:|\n| **Brest** | -6 \\| 7 |", "Port, Tide\nBrest, -6 | 7\n"),
        ("Run:\n```py\nx = 1\n```\nDone.\n\n    code\n", "Run:\nDone.\n\n"),
        ("Run:\n```py\nnever closed", "Run:\n"),
        ("> ```\n> code\n\nIt was\n1984. Then", "\nIt was\n1984. Then"),
        ("a<br>b <b>c</b> &amp; \\*d【4:0†source】", "a b c & *d"),
        ("**保存方法：**茶叶【重要】", "保存方法：茶叶【重要】"),
        ("Write to <ann@a.b> now", "Write to ann@a.b now"),
        ("| a |\n| -5 |\n", "a\n-5\n"),
        ("It opened in 1932 [1]. Or so[^note], [2-4][5].", "It opened in 1932 . Or so, ."),
        ("The list [1, 2] and [0]", "The list 1, 2 and 0"),
        ("- [x] Milk\n- [ ] Tea [x]", "Milk\nTea x\n"),
        ("So $r^2$, $a*b*c$, $2^n$ and $$x + y$$ cost $5.", "So r^2, a*b*c, 2^n and x + y cost $5."),
        ("Pass *args in [0, 1)", "Pass args in 0, 1)"),
        *(
            (text, text)
            for text in [
                "2 * 3, 2*3, snake_case, a[i], $5 and $6",
                "42.",
                "x < y, AT&T, C#!",
                "5*3*2 = 30",
                "x*y*z",
                "(a+b)*c*d",
                "a<b and c>d",
                "List<String>",
                "a[1]",
            ]
        ),
    ],
    ids=lambda text: repr(text[:30]),
)
def test_what_is_read_aloud(text, said):
    assert stripped([text]) == stripped(text) == said


@given(seed=st.integers())
def test_a_document_does_not_depend_on_its_deltas(seed):
    text = document(random := Random(seed))
    assert stripped(cut_at_random(text, random)) == stripped([text])


TOKENS = [
    *"*_~`[]()!<>\\#-1.&$|【: \n\ra虹",
    "http://",
    "www.",
    "**",
    "```",
    "``",
    "\n## ",
    " #",
    "](",
    "\n\n",
    "amp;",
    "[1]",
    "[x]",
    "[^",
    "word " * 60,
]


@given(st.lists(st.sampled_from(TOKENS), max_size=40))
def test_nor_does_any_other_text(deltas):
    text = "".join(deltas)
    assert stripped(deltas) == stripped(text) == stripped([text])


def test_plain_prose_passes_at_once():
    deltas = [
        "Light",
        " bends",
        ",",
        " (twice)",
        "!",
        "\n\n",
        "It",
        "'s",
        " a",
        " well-",
        "known",
        " 42",
        ".",
        " 雨。",
    ]
    assert list(map(StripMarkdown().feed, deltas)) == deltas


@pytest.mark.parametrize(
    "opener", ["**", "*", "[", "`", "$", "# ", "| ", "2*3 ", "If x<y. ", "If x<y we stop. "]
)
def test_a_plain_word_does_not_wait_for_markup_to_close(opener):
    assert StripMarkdown().feed(f"{opener}light bends").endswith("light bends")


def test_after_its_end_it_is_still_in_its_code_block():
    strip = StripMarkdown()
    assert (filtered(strip, "```\ncode"), filtered(strip, "more\n```\nYes.")) == ("", "Yes.")


def test_a_speech_engines_tags_and_cues_stay():
    text = 'Ha [laughs] <break time="1s"/> <b>so</b> [sighs] <prosody rate="slow">well</prosody>'
    said = 'Ha [laughs] <break time="1s"/> so sighs <prosody rate="slow">well</prosody>'
    for deltas in ([text], text):
        assert filtered(StripMarkdown(keep=["<break>", "<prosody>", "[laughs]"]), deltas) == said


@pytest.mark.parametrize(
    ("keep", "error"), [("<break>", TypeError), (["break"], ValueError), ([None], ValueError)]
)
def test_a_bad_keep_is_refused(keep, error):
    with pytest.raises(error, match="keep must be a list"):
        StripMarkdown(keep=keep)


@pytest.mark.parametrize("halves", [("- Bring a rain", "coat."), ("See [it](https://a.b", "/c) now")])
def test_usage_at_a_cut_changes_nothing(halves):
    first, second = (chat_chunk(content=half) for half in halves)
    items = [first, chat_chunk(usage={"n": 1}) | {"choices": []}, second]
    assert "".join(recut(items, text={}, filters=[StripMarkdown()])) == stripped(halves)


@both_drivers
@pytest.mark.parametrize("delay", ["auto", None])
@pytest.mark.parametrize(("rest", "said"), [(" it is", "42 it is"), (". So", "42. So")])
def test_what_it_holds_goes_out_at_the_lag_bound(run, delay, rest, said):
    stats = []
    result = run([(0, "42"), (10, rest)], filters=[StripMarkdown()], delay_in_ms=delay, on_stats=stats.append)
    assert (result.items[0], "".join(result.items)) == ("42", said)
    assert 0.9 < result.times[0] <= 1
    assert stats[0].worst_lag_ms > 900


@both_drivers
def test_but_not_half_an_address(run):
    result = run([(0, "See [it](https://a.b"), (10, "/c) now")], filters=[StripMarkdown()])
    assert "".join(result.items) == "See it now"


PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def rendered(markdown):
    """The text that a parser shows, without images and addresses. None if it has raw HTML or a definition."""
    texts, tokens = [], PARSER.parse(markdown, found := {})
    for block in tokens:
        is_autolink = False
        for token in block.children or ():
            is_autolink = (
                token.markup == "autolink" and not token.attrs.get("href", "mailto:").startswith("mailto:")
                if "link" in token.type
                else is_autolink
            )
            if token.type in ("text", "code_inline") and not is_autolink:
                texts.append(
                    re.sub(r"(https?://|www\.)\S+", "", token.content)
                    if token.type == "text"
                    else token.content
                )
            texts.append(" " * token.type.endswith("break"))
        texts.append(" ")
    return None if found or any(block.type == "html_block" for block in tokens) else "".join(texts)


def words(text):
    return re.findall(r"[^\W_]+", text)


@pytest.mark.slow
def test_the_words_that_a_parser_renders_are_kept():
    examples = [case["markdown"] for case in suite("commonmark") + suite("gfm")]
    pairs = [(text, shown) for text in examples if (shown := rendered(text)) is not None]
    said = {text: words(stripped([text])) for text, _ in pairs}
    different = [text for text, shown in pairs if said[text] != words(shown)]
    lossy = [text for text, shown in pairs if not is_among("".join(words(shown)), "".join(said[text]))]
    # Most of the first are code indented after a marker. The lossy have a broken link, tag or entity,
    # or a ticked task box, whose "x" this parser shows.
    assert (len(pairs), len(different) <= 22, len(lossy) <= 7) == (554, True, True)
