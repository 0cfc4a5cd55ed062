"""A view of speakers that overlap."""

import random

import pytest

from tests.kit.chunks import chat_chunk
from tests.kit.runs import at_once, both_drivers, spaced
from wordpace import smooth_stream


def said(index, text):
    return chat_chunk(index=index, content=text)


def ended(index):
    return chat_chunk("stop", index)


@both_drivers
@pytest.mark.parametrize("parallel", [False, True])
@pytest.mark.parametrize("floor", [0, 300])
def test_each_speaker_is_shown_whole(run, parallel, floor):
    chance = random.Random(1)
    for _ in range(10):
        order = [0, 1, 2, *chance.choices(range(3), k=30), 0, 1, 2]
        script = spaced([*(said(index, "abc"[index] + " ") for index in order), *map(ended, range(3))], 0.02)
        shown = "".join(run(script, text={"min_interval_ms": floor}, parallel=parallel).items)
        assert shown.split("\n\n") == [f"{letter} " * order.count(n) for n, letter in enumerate("abc")]


@both_drivers
@pytest.mark.parametrize(("then", "due_at"), [([(0.4, ended(0))], 0.4), ([], 1.2)])
def test_a_turn_ends_with_the_response_or_after_a_silence(run, then, due_at):
    script = [(0, said(0, "a ")), (0.1, said(1, "b ")), (0.2, said(0, "c ")), *then, (60, ended(1))]
    result = run(script, text={}, delay_in_ms=None, chunking="word")
    assert result.items == ["a ", "c ", "\n\nb "]
    assert result.times[-1] == pytest.approx(due_at, abs=0.01)


@both_drivers
@pytest.mark.parametrize("floor", [0, 1000])
def test_speakers_that_do_not_overlap_keep_their_order(run, floor):
    items = [said(0, "a "), ended(0), said(1, "b "), ended(1), said(0, "c ")]
    assert "".join(run(at_once(items), text={"min_interval_ms": floor}).items) == "a \n\nb \n\nc "


def test_an_id_that_comes_and_goes_is_one_speaker():
    ids = {"a ": "r1", "b ": None, "c ": "r1"}
    items = [
        {"responseId": ids[text], "candidates": [{"content": {"parts": [{"text": text}]}}]} for text in ids
    ]
    assert "".join(smooth_stream(delay_in_ms=None)(items).text()) == "a b c "


@both_drivers
def test_reasoning_that_is_left_out_holds_no_one_up(run):
    script = [(0, chat_chunk(reasoning_content="Hm ")), (0.1, said(1, "b ")), (60, ended(1))]
    assert run(script, text={}, delay_in_ms=None, chunking="word").times == pytest.approx([0.1], abs=0.01)


@both_drivers
def test_a_block_of_reasoning_is_no_other_speaker(run):
    thought, text = {"type": "reasoning-delta", "id": "r"}, {"type": "text-delta", "id": "t"}
    script = [(0, thought | {"delta": "Hm "}), (0.1, text | {"delta": "Yes "}), (60, {"type": "finish"})]
    result = run(script, view=lambda stream: stream.parts(), delay_in_ms=None, chunking="word")
    assert result.times == pytest.approx([0, 0.1], abs=0.01)


@both_drivers
def test_a_waiting_speaker_s_text_comes_before_an_error(run):
    result = run(at_once([said(0, "a "), said(1, "b "), said(0, "c "), error := OSError()]), text={})
    assert ("".join(result.items), result.error) == ("a c \n\nb ", error)


def test_a_waiting_speaker_s_text_is_unshown():
    with smooth_stream(delay_in_ms=None, chunking="word")(
        [said(0, "a "), said(1, "b "), said(0, "c ")]
    ) as stream:
        view = stream.text()
        assert [next(view), next(view)] == ["a ", "c "]
    assert stream.unshown() == [said(1, "b ")]
