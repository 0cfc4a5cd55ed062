"""The core by itself: fed items and times, it says what is due."""

from math import inf

import pytest

from tests.kit.chunks import chunk, delta, texts
from tests.kit.smoothers import drain, played, pulled, smoother
from wordpace import Segmenter
from wordpace.core.limits import Limits


def test_a_fixed_pause_follows_each_piece():
    core = smoother(delay_in_ms=100, chunking="word")
    assert core.wake_at() == inf
    core.feed("one two thr", 5)
    assert pulled(core, 5) == ["one "]
    assert (core.wake_at(), core.pull(5.09)) == (5.1, [])
    assert pulled(core, 5.1) == ["two "]
    assert (core.wake_at(), core.is_done()) == (inf, False)
    core.end(6)
    assert (drain(core, 6), core.is_done(), core.take_error()) == ([(6, "thr")], True, None)


def test_an_error_is_handed_over_once_after_the_held_text():
    core, error = smoother(delay_in_ms=100, chunking="word"), OSError()
    core.feed("one two thr", 0)
    core.end(0, error)
    assert not core.is_done()
    assert drain(core, 0) == [(0, "one "), (0, "two "), (0, "thr")]
    assert (core.is_done(), core.take_error(), core.take_error()) == (True, error, None)


def test_no_pause_follows_a_piece_that_was_never_finished():
    script = [(0, item) for item in (delta("a b"), chunk("tool-call"), delta("c "), chunk("finish"))]
    assert [t for t, _ in played(script, delay_in_ms=100, chunking="word")] == [0, 0.1, 0.1, 0.1, 0.2]


def test_with_a_fixed_pause_a_word_behind_the_backlog_is_not_cut():
    shown = played([(0, "a b c d rain"), (3.5, "bow")], delay_in_ms=1000)
    assert [text for _, text in shown] == ["a ", "b ", "c ", "d ", "rainbow"]


def test_a_piece_goes_at_its_deadline_though_the_cursor_is_not_there_yet():
    # A long word's middle is far ahead of its first letter, whose deadline comes first.
    script = [(0, "a "), (2, "b"), (2.6, "c" * 22 + " d"), (9, "")]
    (shown_at,) = [t for t, text in played(script) if text.startswith("b")]
    assert shown_at <= 3


def test_metadata_without_text_waits_for_a_piece_only_with_a_fixed_pause():
    script = [(0, delta("a ")), (1, delta("", metadata={"n": 1})), (2, delta("b "))]
    assert texts(item for _, item in played(script, chunking="word", delay_in_ms=None)) == ["a ", "b "]
    assert texts(item for _, item in played(script, chunking="word")) == ["a ", "", "b "]


def test_stop_pacing_keeps_what_was_held():
    core = smoother(chunking="word")
    for item in (delta("a b "), chunk("tool-call"), delta("c d")):
        core.feed(item, 0)
    core.stop_pacing()
    assert [(t, item["payload"].get("text")) for t, item in drain(core, 0)] == [
        *[(0, "a "), (0, "b "), (0, None), (0, "c ")]
    ]


@pytest.mark.parametrize(("delay_in_ms", "reads"), [(100, False), ("auto", True)])
def test_without_reading_ahead_only_the_adaptive_pace_reads_before_its_backlog_is_out(delay_in_ms, reads):
    core = smoother(delay_in_ms=delay_in_ms, read_ahead=False)
    assert core.should_read()
    core.feed("word " * 20, 0)
    core.pull(0)
    assert core.should_read() is reads
    core.end(0)
    assert not core.should_read()


def test_only_something_that_waits_behind_the_text_hurries_it():
    def last_piece_at(*ending):
        script = [(0, delta("a ")), (10, delta("word " * 40)), *((10, item) for item in ending)]
        core = smoother(max_lag_ms=10_000)
        for t, item in script:
            core.feed(item, t)
            core.pull(t)
        if not ending:
            core.end(10)
        return max(t for t, item in drain(core, 10) if item["type"] == "text-delta")

    hurried = last_piece_at(chunk("tool-call"))
    assert last_piece_at() == hurried <= 10 + 7.5
    assert last_piece_at(delta("x", "reasoning")) > hurried + 0.3


def test_only_the_overdue_characters_are_cut_from_a_word():
    words = Segmenter("en", granularity="word")
    shown = played([(0, "A "), (5, "rain"), (5.5, "bow"), (60, " ")], chunking=words)
    assert [text for _, text in shown] == ["A", " ", "rain", "bow", " "]


def test_metadata_goes_with_the_last_character():
    shown = played([(0, delta("a b", n=1))], chunking="word")
    assert [item["payload"].get("n") for _, item in shown] == [None, 1]


def test_an_exception_keeps_what_an_error_item_has_flushed():
    core = smoother(delay_in_ms=100)
    for item in (delta("a"), chunk("error"), delta("b")):
        core.feed(item, 0)
    core.end(0, OSError())
    assert texts(item for _, item in drain(core, 0, until=0.01)) == ["a", "b"]


@pytest.mark.parametrize(
    ("deltas", "whole"),
    [
        (["\ud800", "\udc00"], "\U00010000"),
        (["\udbff", "\udfff"], "\U0010ffff"),
        (["\ud83d", "x"], "\ud83dx"),
    ],
)
def test_any_first_half_is_joined_to_what_follows(deltas, whole):
    assert "".join(text for _, text in played([(0, text) for text in deltas])) == whole


def test_metadata_without_text_goes_with_the_unfinished_piece():
    script = [(0, delta("a b")), (0, delta("", metadata={"n": 1})), (0, delta("c")), (0, delta("d"))]
    shown = played(script, chunking="character", delay_in_ms=None)
    assert [item["payload"]["text"] for _, item in shown if "metadata" in str(item)] == ["b"]


def test_two_urgent_items_before_a_pull_both_go_out():
    items = [delta("one "), chunk("error"), chunk("abort")]
    assert [item for _, item in played([(0, item) for item in items])] == items


def test_half_a_pair_at_the_end_of_a_run_goes_out_once():
    script = [(0, delta("a\ud83c")), (0, chunk("tool-call")), (0, delta("b"))]
    assert "".join(texts(item for _, item in played(script))) == "a\ud83cb"


def test_metadata_that_no_text_follows_keeps_its_order():
    script = [(0, delta("", metadata={"n": number})) for number in range(3)]
    assert played(script, delay_in_ms=None) == script


def test_items_that_have_gone_out_do_not_count_towards_the_limits():
    core = smoother(delay_in_ms=None)
    for _ in range(6000):
        assert not core.feed(chunk("tool-call"), 0)
        assert not core.feed(chunk("tool-call"), 0)
        drain(core, 0)


def test_one_heavy_item_that_has_gone_out_frees_only_its_own_weight():
    held = 40
    limits = Limits(lambda: (0, held), lambda item: item)
    for _ in range(held):
        limits.is_reached(bytes(1_000_000), is_small=False)
    held -= 1
    assert not limits.has_room()


def test_half_a_word_keeps_its_lag_bound_after_pacing_has_stopped():
    core = smoother(max_lag_ms=200)
    core.stop_pacing()
    core.feed("Rain", 0)
    ((when, text),) = drain(core, 0)
    assert (text, when <= 0.2) == ("Rain", True)


def test_the_last_piece_of_a_run_does_not_wait_for_the_next_runs_first():
    script = [(0, delta("Hm", "reasoning")), (0.02, delta("Rain")), (3, delta("bow"))]
    assert played(script, delay_in_ms=10, chunking="word")[0] == (0.02, script[0][1])


def test_an_overdue_sentence_does_not_rush_the_next():
    script = [
        (0, "A long opening sentence.\u3000晴れ。"),
        (1.2, "One two. Three four. Five six. Seven eight. End"),
    ]
    times = [time for time, text in played(script, chunking="sentence") if text[0] in "TF"]
    assert times[1] - times[0] > 0.1


def test_with_smoothing_off_parallel_speakers_keep_their_order():
    items = [delta("a"), {"type": "ping"}, delta("b")] * 2
    assert [item for _, item in played([(0, item) for item in items], kinds=(), parallel=True)] == items


def test_an_id_to_resume_from_does_not_overtake_text():
    step = {"event_type": "step.delta", "index": 0}
    items = [
        step | {"event_id": text or "-", "delta": {"type": "text", "text": text}}
        for text in ("Rain", "", "bow ")
    ]
    assert [item for _, item in played([(0, item) for item in items], chunking="word")] == items
