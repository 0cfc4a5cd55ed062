"""`close_markdown`: snapshots with what is open closed or hidden."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.data import shared_files, suite
from tests.kit.markdown import cut_at_random, document, snapshots
from tests.kit.oracle import flashing
from tests.kit.runs import recut
from wordpace import smooth_stream
from wordpace.markdown.closing import Closer
from wordpace.recordings.format import read_recording
from wordpace.recordings.playback import replayed

PROSE = "and so on " * 12


def last_snapshot(pieces):
    closer = Closer()
    for piece in pieces:
        closer.add(piece)
        shown = closer.snapshot()
    return shown


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Take **the ni", "Take **the ni**"),
        ("Take **the ", "Take **the**"),
        ("Take **the*", "Take **the**"),
        ("Take **", "Take "),
        ("*a **b ~~c", "*a **b ~~c~~***"),
        ("_a", "_a_"),
        ("**3 * ", "**3**"),
        ("**a (b", "**a (b**"),
        ("> **a\n> ", "> **a**"),
        ("Run `f(*a", "Run `f(*a`"),
        ("**Run `", "**Run**"),
        ("See [the do", "See the do"),
        ("See [the **docs**](htt", "See the **docs**"),
        ("See [a](http://b.c)", "See [a](http://b.c)"),
        ("See [a](http://b.c/" + "d" * 3000, "See [a]("),
        ("See https://exam", "See "),
        ("See https://de.wikipedia.org/wiki/Köln_Haupt", "See "),
        ("看https://a.cn/東京", "看"),
        ("看https://a.cn，好", "看https://a.cn，好"),
        ("Mail ann@example.co", "Mail ann"),
        ("If x<y and so on", "If x<y and so on"),
        *[
            (f"{start} {PROSE}", f"{start} {PROSE}")
            for start in ("x<y n=3", "$n = 0", "$5 + a = 6", "<!DOCTYPE")
        ],
        ("See **www.exam", "See "),
        ("See https://example.com ", "See https://example.com "),
        ("Run `curl http://a", "Run `curl http://a`"),
        ("A ![plot](x.p", "A "),
        ("So[^1", "So"),
        ("So【4:0", "So"),
        ('A <recipe id="7', "A "),
        ("So $\\frac{a", "So "),
        ("So\n\n$$\na\n- b", "So\n\n"),
        ("It is $5 and $6 now", "It is $5 and $6 now"),
        ("Text\n- ", "Text\n"),
        ("Text\n\n## *", "Text\n\n"),
        ("Text\n| a | b |\n|--", "Text\n"),
        ("| a | b |\n|-|-|\n| *c | **d", "| a | b |\n|-|-|\n| *c | **d**"),
        ("```py\nx = **a http://b", "```py\nx = **a http://b\n```"),
        ("```py\nx\n``", "```py\nx\n```"),
        ("> - ~~~~\n>   x", "> - ~~~~\n>   x\n>   ~~~~"),
        *[(text, text) for text in ("1200*45 is", "target=_blank and", "2**10 is", "(a+b)*c and", "x.*y z")],
        ("**So 1200*45 is", "**So 1200*45 is**"),
        ("- **保存方法：**茶叶", "- **保存方法：**茶叶"),
        ("Pass *args to f(x", "Pass *args to f*"),
        ("In [0, 1) ", "In "),
        (f"In [0, 1) {PROSE}", f"In [0, 1) {PROSE}"),
        (f"Set $HOME {PROSE}", f"Set $HOME {PROSE}"),
        (f"*Note (a) {PROSE}", f"*Note (a) {PROSE.rstrip()}*"),
    ],
    ids=lambda text: repr(text[:30]),
)
def test_a_snapshot_however_the_text_came(text, shown):
    assert last_snapshot([text]) == last_snapshot(text) == shown


@given(st.lists(st.text("*_~`[]()!<>\\#-1.&$|【: \n\ra虹", min_size=1, max_size=6), min_size=1, max_size=30))
def test_the_last_snapshot_is_the_exact_text(pieces):
    assert snapshots(pieces)[-1] == "".join(pieces)


@pytest.mark.slow
@given(seed=st.integers())
def test_half_an_address_is_never_shown(seed):
    for snapshot in snapshots(list(document(Random(seed))))[:-1]:
        is_code = snapshot.endswith("`") or "~~~" in snapshot or "```" in snapshot
        assert is_code or snapshot.count("https://") == snapshot.count("?x=1")


def share_that_flashes(texts):
    shown = list(map(snapshots, texts))
    flashes = [flashing("".join(pieces), each) for pieces, each in zip(texts, shown, strict=True)]
    return sum(map(len, flashes)) / sum(map(len, shown))


@pytest.mark.slow
def test_no_example_of_the_specs_flashes():
    examples = [case["markdown"] for case in suite("commonmark") + suite("gfm")]
    assert share_that_flashes([recut(list(text), "auto") for text in examples if "]:" not in text]) == 0


@pytest.mark.slow
def test_generated_documents_rarely_flash():
    texts = [recut(cut_at_random(document(Random(seed)), Random(seed)), "auto") for seed in range(300)]
    assert share_that_flashes(texts) <= 0.01


@pytest.mark.slow
def test_real_answers_do_not_flash():
    played = [replayed(read_recording(path), smooth_stream()) for path in shared_files("traces")]
    assert share_that_flashes([[arrival.text for arrival in each] for each in played]) <= 0.0005
