import subprocess
import sys
from unittest.mock import patch

import pytest

from tests.kit.data import suite
from tests.kit.markdown import in_fours
from tests.kit.runs import recut, run_async, spaced
from tests.kit.smoothers import played
from wordpace import Sentences
from wordpace.chunking.boundaries import Boundaries
from wordpace.chunking.sentences import SentenceChunker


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
        ["Do this:\n", "1. Boil the water\n", "2. Warm the pot\n", "  - or a cup"],
        ["Stir (it is thick. Keep going) well. ", "Done."],
        ["気温は２３．５度です。", "暑い。"],
        ['Say "Dr. Patel" twice. ', "Ask **Mr. Li** or ‘Mrs. Wu’ now. ", "Done."],
        ["## Plan\n", "We sail at dawn.\n", "### 1. Food\n\n", "eggs are best."],
        ["Steps: 1. Pack a coat. ", "2. Go home. ", "It cost 42. ", "Fine."],
        ["Plan\n", "Pack a coat\n", "Go home, by a road that\nwinds."],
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
        [(0, "It rains. "), (60, "Ask Dr. "), (120, "Lee about 3."), (120.5, "14.")], chunking="sentence"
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


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("de", ["Wir kommen am 4. Mai zurück. ", "Bis dann."]),
        ("de", ["Er wohnt im 3. Stock. ", "Das ist sein 100. Tag. ", "Es sind 3. ", "Dann geht er."]),
        ("sv", ["Vi ses t.ex. på fredag. ", "Ta med bröd, ost m.m. och te. ", "Frukt osv. ", "Bra."]),
        ("nb-NO", ["Ta med f.eks. Ola den 3. mai, ca. 5 kg. ", "Bra."]),
        ("tr", ["Doç. Ayşe geldi, örn. İstanbul vb. şehirler. ", "İyi."]),
        ("hu", ["Jön pl. Anna és kb. 5 ember. ", "Jó."]),
        ("ro", ["Vine dl. Popescu de pe str. Mare, de ex. mâine. ", "Bine."]),
        ("id", ["Di Jl. Sudirman ada Bpk. Budi dll. yang hadir. ", "Baik."]),
        ("fil", ["Umuulan ngayon. ", "Tara na."]),
        ("yue-HK", ["落雨喇。", "返屋企啦。"]),
        ("es-MX", ["Llamó la Sra. Vega ayer. ", "Volverá."]),
        ("el", ["Πού είναι; ", "Εδώ."]),
        ("zh", ["去看《加油！爸爸》吧。", "好。"]),
    ],
)
def test_a_language_brings_its_own_rules(language, sentences):
    text = "".join(sentences)
    for deltas in (list(text), in_fours(text), [text]):
        assert recut(deltas, Sentences(language)) == sentences


@pytest.mark.slow
def test_the_golden_rules():
    def passes(case):
        wanted = [sentence.strip() for sentence in case["sentences"]]
        return all(
            [piece.strip() for piece in recut(deltas, Sentences(case["lang"]))] == wanted
            for deltas in (list(case["text"]), in_fours(case["text"]))
        )

    passed = [case["lang"] for case in suite("golden_rules") if passes(case)]
    assert len(passed) >= 145
    assert passed.count("en") >= 44


@pytest.mark.parametrize("delay", ["auto", None, 20])
@pytest.mark.parametrize("end", [".", "!", "?", "。", "।", ". ", '."', ".**", "...", ".)"])
@pytest.mark.parametrize(("earlier", "min_length"), [([], 40), (["It is ", "late. "], 0)])
def test_a_finished_sentence_does_not_wait_out_a_stall(end, delay, earlier, min_length):
    script = [*spaced([*earlier, "One", " moment", " please", end], 0.4), (60, " Done.")]
    result = run_async(script, chunking=Sentences(min_length=min_length), delay_in_ms=delay)
    assert result.items[-2].endswith("One moment please" + end)
    assert result.times[-2] <= script[-2][0] + 1


def test_a_slow_sentence_is_not_cut_at_each_full_stop():
    deltas = ["Go", " to", " the", " site", " example", ".", "com", " now", ".", '"', " Then"]
    assert run_async(spaced(deltas, 0.3), chunking="sentence").items == [
        'Go to the site example.com now." ',
        "Then",
    ]


@pytest.mark.parametrize("gap", [0, 0.3])
def test_a_short_sentence_joins_the_next(gap):
    deltas = ["Hi. ", "Ok", ". It", " rains", " a", " lot", ". We", " stay", " at", " home. No."]
    result = run_async(spaced(deltas, gap), chunking=Sentences(min_length=12))
    assert result.items == ["Hi. Ok. It rains a lot. ", "We stay at home. ", "No."]


@pytest.mark.parametrize(
    ("min_length", "pieces"),
    [
        (0, ["Well, ", "it costs 1,000, sadly. ", "Yes, really."]),
        (8, ["Well, it costs 1,000, ", "sadly. Yes, really."]),
        (0, ["Hi. ", "Yes, really."]),
        (0, ["إذا كان الجو جميلا؛ ", "سنذهب، الآن."]),
        (0, ["好的，", "我们走吧，现在。"]),
    ],
)
def test_only_the_first_piece_may_be_a_clause(min_length, pieces):
    text, chunking = "".join(pieces), Sentences(min_length=min_length, early_start=True)
    assert recut(list(text), chunking) == recut([text], chunking) == pieces


@pytest.mark.parametrize("gap", [" ", ""])
def test_thai_comes_in_pieces(gap):
    text = ("วันนี้อากาศดีมากเราจึงออกไปเดินเล่นที่สวนสาธารณะด้วยกัน" + gap) * 10
    pieces = recut(in_fours(text), "sentence")
    assert ("".join(pieces), len(pieces)) == (text, 10 if gap else 3)
    assert recut([text], "sentence") == pieces


def test_bare_numbers_are_not_looked_at_again_and_again():
    with patch.object(Boundaries, "find", return_value=set()) as find:
        recut(in_fours("".join(f"{number}. " for number in range(500))), "sentence")
    assert find.call_count == 1


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"language": "german"}, ValueError, "ISO 639-1 code such as 'de'"),
        ({"language": "xx"}, ValueError, "ISO 639-1"),
        ({"language": 5}, TypeError, "ISO 639-1"),
        ({"min_length": -1}, ValueError, "0 or more"),
        ({"min_length": "3"}, TypeError, "0 or more"),
        ({"language": "ger"}, ValueError, "ISO 639-1"),
        ({"max_length": 0}, ValueError, "max_length must be"),
        ({"max_length": 5, "min_length": 9}, ValueError, "max_length must be"),
        ({"max_length": "200"}, TypeError, "max_length must be"),
        ({"early_start": "yes"}, TypeError, "True or False"),
    ],
)
def test_a_bad_argument_raises_at_once(arguments, error, message):
    with pytest.raises(error, match=message):
        Sentences(**arguments)


def test_only_sentences_need_sentencex():
    program = (
        "import sys; sys.modules['sentencex'] = None; import wordpace; list(wordpace.smooth_stream()(['a']))"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("text", ["OK.", "No.", "Sounds good to me.", "It is due in May. ", "Plan B.", "42!"])
def test_a_word_that_could_be_an_abbreviation_does_not_wait_out_a_stall(text):
    result = run_async([(0, text), (60, " Done.")], chunking="sentence")
    assert (result.items[0], result.times[0] <= 1) == (text, True)


def test_a_sad_face_opens_no_bracket():
    result = run_async(
        spaced(["Sorry :( I cannot. ", "Try", " later"], 0.1), chunking="sentence", delay_in_ms=None
    )
    assert (result.items[0], result.times[0]) == ("Sorry :( I cannot. ", pytest.approx(0.1))


def test_a_first_quotation_is_not_hurried_away_from_its_speaker():
    assert run_async(spaced(['"Stop!" ', "he said."], 0.1), chunking="sentence").items == ['"Stop!" he said.']


@pytest.mark.parametrize("unit", ["12. ", "\n\n\n\n"])
@pytest.mark.parametrize("gap", [0.005, 2])
def test_text_without_letters_is_not_searched_again_and_again(unit, gap):
    real = SentenceChunker._is_worth_saying
    with patch.object(SentenceChunker, "_is_worth_saying", autospec=True, side_effect=real) as asked:
        played(spaced([unit] * 300, gap), chunking=Sentences("en"))
    sizes = [len(call.args[1]) for call in asked.call_args_list]
    assert max(sizes, default=0) < 600 if gap == 2 else len(sizes) < 600


@pytest.mark.parametrize("delay", ["auto", None, 20])
@pytest.mark.parametrize(
    "text", ["One moment please.", "Your total is 42.", "42.", "## Plan\n", "合計は４２．"]
)
def test_the_lag_bound_is_the_deadline_at_every_pace(text, delay):
    result = run_async(
        [(0, text), (60, " Done.")], chunking=Sentences("en"), delay_in_ms=delay, max_lag_ms=200
    )
    assert (result.items[0], result.times[0] <= 0.2) == (text, True)


@pytest.mark.parametrize(("language", "text"), [("en", "Steps: 1."), ("en", "1."), ("de", "Er wohnt im 3.")])
def test_a_number_that_needs_its_word_waits_out_a_stall(language, text):
    result = run_async([(0, text), (60, " Stock.")], chunking=Sentences(language))
    assert result.items == [text + " Stock."]


@pytest.mark.parametrize(
    "pieces",
    [
        ["When it rains, ", "we all stay at home and ", "read. ", "Fine."],
        ["It fits in here, just so. ", "12 more."],
        ["x" * 26, "x" * 9],
        ["雨" * 25, "👍🏽雨。"],
    ],
)
def test_a_long_sentence_is_cut_at_a_clause_or_else_a_space(pieces):
    text = "".join(pieces)
    for deltas in (list(text), in_fours(text), [text]):
        assert recut(deltas, Sentences("en", max_length=26)) == pieces


def test_a_long_sentence_starts_as_soon_as_it_is_too_long():
    script = spaced(["and on, "] * 80, 0.06)
    result = run_async(script, chunking=Sentences("en", max_length=200), delay_in_ms=None)
    assert (len(result.items[0]), result.times[0]) == (200, pytest.approx(25 * 0.06))
