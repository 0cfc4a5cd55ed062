from itertools import pairwise
from statistics import mean

import pytest

from tests.kit.chunks import chunk, delta, texts
from tests.kit.data import shared_files
from tests.kit.runs import at_once, both_drivers, spaced
from wordpace import smooth_stream
from wordpace.recordings.format import read_recording
from wordpace.recordings.playback import replayed
from wordpace.recordings.scores import overall, score


def pauses(times):
    return [later - t for t, later in pairwise(times)]


@both_drivers
def test_chinese_flows_throughout(run):
    result = run(spaced(["雨过天晴了"] * 200, 0.05))
    assert "".join(result.items) == "雨过天晴了" * 200
    assert result.times[0] <= 0.05
    assert max(pauses(result.times)) < 0.1


@both_drivers
def test_half_a_word_is_not_held_through_a_stall(run):
    result = run([(0, "Int"), (67.5, "roducing")])
    assert result.items[0] == "Int"
    assert result.times[0] <= 0.05


@both_drivers
@pytest.mark.parametrize("options", [{}, {"chunking": "word", "delay_in_ms": 10}])
def test_the_last_word_needs_no_finish_chunk(run, options):
    assert texts(run(at_once([delta("one two")]), **options).items) == ["one ", "two"]


@both_drivers
@pytest.mark.parametrize("delay_in_ms", ["auto", 20, None])
def test_queued_words_arrive_before_the_sources_exception(run, delay_in_ms):
    error = ConnectionError("reset")
    result = run(at_once(["word "] * 40 + [error]), delay_in_ms=delay_in_ms)
    assert "".join(result.items) == "word " * 40
    assert result.error is error


@both_drivers
def test_a_fast_model_is_kept_up_with(run):
    script = spaced(["word "] * 2000, 0.001)
    result = run(script)
    assert "".join(result.items) == "word " * 2000
    assert result.times[-1] - script[-1][0] <= 1


@both_drivers
def test_a_signature_on_an_empty_delta_arrives_once_on_its_own_run(run):
    signed = delta("", "reasoning", providerMetadata={"signature": "s"})
    result = run(at_once([delta("let me see ", "reasoning"), signed, delta("the answer")]))
    carriers = [item for item in result.items if "providerMetadata" in item["payload"]]
    assert [(item["type"], item["payload"]["providerMetadata"]) for item in carriers] == [
        ("reasoning-delta", {"signature": "s"})
    ]


@both_drivers
def test_metadata_without_text_does_not_wait_for_later_text(run):
    result = run([(0, delta("a ", "reasoning")), (1, delta("", metadata={"n": 1})), (1.9, delta("b"))])
    assert [t for t, item in zip(result.times, result.items, strict=True) if "metadata" in item] == [1]


@both_drivers
def test_a_fixed_pace_resumes_without_a_burst(run):
    result = run(at_once(["word "] * 20), delay_in_ms=20, chunking="word", pauses={5: 5})
    assert pauses(result.times) == pytest.approx([0.02] * 4 + [5] + [0.02] * 14)


@both_drivers
def test_bursts_are_spread_over_the_gaps(run):
    result = run(spaced(["some more words here " * 3] * 20, 0.45))
    assert max(pauses(result.times)) < 0.15
    assert all(len(piece.split()) == 1 for piece in result.items)


@both_drivers
def test_max_fps_merges_pieces(run):
    result = run(spaced(["word "] * 500, 0.004), max_fps=10)
    assert min(pauses(result.times)) >= 0.1 - 1e-6


@both_drivers
@pytest.mark.parametrize("chunking", ["word", "line"])
def test_time_never_cuts_a_promised_piece(run, chunking):
    result = run([(0, "Int"), (60, "roducing\n")], chunking=chunking)
    assert result.items == ["Introducing\n"]


@both_drivers
def test_a_tool_call_does_not_wait_long_behind_text(run):
    result = run(at_once([delta("word " * 100), chunk("tool-call")]))
    assert result.items[-1]["type"] == "tool-call"
    assert result.times[-1] <= 0.6


@both_drivers
def test_without_reading_ahead_the_pace_still_keeps_up(run):
    script = spaced(["some more words here " * 3] * 40, 0.45)
    result = run(script, read_ahead=False)
    assert len(result.items) > 300
    assert result.times[-1] - script[-1][0] < 1.5


@both_drivers
@pytest.mark.parametrize(
    ("held", "chunking", "shown_at"),
    [
        ("r", "auto", 0.68),
        ("r", "markdown", 0.68),
        ("👩", "auto", 0.98),
        ("**rain", "markdown", 0.98),
    ],
)
def test_only_a_plain_word_is_cut_well_before_the_bound(run, held, chunking, shown_at):
    result = run([(0, "A "), (5, held), (60, " ")], chunking=chunking)
    assert "".join(result.items[:-1]) == "A " + held
    assert result.times[-2] - 5 == pytest.approx(shown_at, abs=0.005)


@pytest.fixture(scope="module")
def recordings():
    return [read_recording(path) for path in shared_files("traces")]


@pytest.mark.parametrize(
    ("max_lag_ms", "chunking", "wobble", "mean_lag"),
    [
        (1000, "auto", 0.245, 0.30),
        pytest.param(1000, "character", 0.13, 0.30, marks=pytest.mark.slow),
        pytest.param(500, "auto", 0.29, 0.15, marks=pytest.mark.slow),
        pytest.param(500, "character", 0.195, 0.147, marks=pytest.mark.slow),
        pytest.param(370, "character", 0.246, 0.10, marks=pytest.mark.slow),
        pytest.param(300, "auto", 0.328, 0.083, marks=pytest.mark.slow),
    ],
)
def test_real_streams_are_steady(recordings, max_lag_ms, chunking, wobble, mean_lag):
    smooth = smooth_stream(max_lag_ms=max_lag_ms, chunking=chunking)
    result = overall([score(recording, replayed(recording, smooth)) for recording in recordings])
    assert result.wobble <= wobble
    assert result.mean_lag <= mean_lag
    assert result.max_lag <= max_lag_ms / 1000
    assert result.first_lag <= 0.05


@pytest.mark.slow
def test_real_streams_finish_promptly(recordings):
    assert mean(score(each, replayed(each, smooth_stream())).last_lag for each in recordings) <= 0.31
