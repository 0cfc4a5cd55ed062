import pytest

from tests.kit.runs import recut, run_async, spaced


@pytest.mark.parametrize(
    "sentences",
    [
        ["Pi is 3.14 or so. ", "Take e.g. this one. ", "Dr. Lee agrees! ", "Do you?"],
        ["See https://example.com/a.B?Q=1!x for more. ", "Then e.g. Python."],
        ['He said "Go." ', "She joined the U.S. Army. ", "It was late (very). ", '"Why?" she asked.'],
        ["**It works.** ", "Mostly.\n\n", "1. First item.\n", "2. Second item\n\n", "Done."],
        ["M. Dupont arrive. ", "Il dit : « Viens. » ", "Prends p. ex. ceci. ", "Ça va ? ", "Oui."],
        ["안녕하세요. ", "오늘 날씨가 좋네요! ", "같이 갈까요?"],
        ["他说：“你好。”", "然后走了。", "真的吗？", "是3.14！"],
        ["「雨が降る。」", "風も吹く。", "本当？", "はい。"],
        ["A lone \udf0a half. ", "Fine."],
    ],
)
def test_sentences_come_whole_wherever_the_deltas_end(sentences):
    text = "".join(sentences)
    for size in (1, 2, 3, 7, len(text)):
        assert recut([text[at : at + size] for at in range(0, len(text), size)], "sentence") == sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ['He said "Go. ', 'Run now." ', "Then he left. ", '"Why?"'],
        ["« Viens. ", "Vite ! » ", "Il part. ", "« Non. »"],
    ],
)
def test_a_long_quotation_flows_and_keeps_its_closing_quote(sentences):
    assert recut(list("".join(sentences)), "sentence") == sentences


@pytest.mark.parametrize(
    ("deltas", "first"), [(["It rains", ".", " We", " stay"], "It rains. "), ([*"下雨。我们"[1:]], "雨。")]
)
def test_a_sentence_goes_as_soon_as_the_next_begins(deltas, first):
    result = run_async(spaced(deltas, 0.1), chunking="sentence")
    assert (result.items[0], result.times[0]) == (first, pytest.approx(0.2))


def test_in_a_stall_a_finished_sentence_goes_and_an_unfinished_one_waits():
    result = run_async(
        [(0, "It rains. "), (60, "Ask Dr. "), (120, "Lee about 3."), (180, "14.")], chunking="sentence"
    )
    assert result.items == ["It rains. ", "Ask Dr. Lee about 3.14."]
    assert result.times[0] <= 1


def test_a_sentence_in_brackets_is_never_cut_before_its_bracket():
    assert recut(list("Go. (It was late.) Why not?"), "sentence") == ["Go. ", "(It was late.) Why not?"]


def test_a_very_long_sentence_ends_on_time():
    result = run_async(
        [*spaced(["and on "] * 500 + ["it goes.", " Next"], 0.01), (60, ".")], chunking="sentence"
    )
    assert result.times[0] == pytest.approx(5.01)
