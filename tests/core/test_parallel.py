"""Lanes, and the order between them. Items name their own lane and role, as a custom dialect's may."""

import logging
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.data import shared_files
from tests.kit.runs import at_once, both_drivers, run_async, spaced
from tests.kit.smoothers import drain, played, pulled, smoother
from wordpace import Dialect, Role, Text, smooth_stream
from wordpace.core import parallel
from wordpace.recordings.format import Arrival, read_recording
from wordpace.recordings.scores import score


class Named(Dialect):
    envelope = {"lane", "kind"}

    def claims(self, item):
        return True

    def texts(self, item):
        return [Text(("text",), item.get("kind"))]

    def lane(self, item):
        return item["lane"]

    def role(self, item):
        return item["role"]


LANES = {"dialect": Named, "parallel": True}
SLOWLY = {**LANES, "chunking": "word", "delay_in_ms": 100}


def say(lane, text, kind="text"):
    return {"lane": lane, "text": text, "kind": kind}


def mark(lane, role=Role.BARRIER, number=0):
    return {"lane": lane, "role": role, "number": number}


def timeline(items, **options):
    """When each piece or mark goes out."""
    shown = played(at_once(items), **SLOWLY | options)
    return [(round(t, 3), item.get("text", "mark")) for t, item in shown]


def test_each_lane_has_its_own_words_and_pause():
    items = [say("a", "Rain"), say("b", "Sun"), say("a", "bows form"), say("b", "light bends")]
    assert timeline(items) == [(0, "Rainbows "), (0, "Sunlight "), (0.1, "form"), (0.1, "bends")]


def test_a_lanes_item_ends_and_follows_its_own_text_only():
    items = [say("a", "a1 a2 a3 a"), say("b", "b1 b2"), mark("b"), say("a", "4")]
    shown = timeline(items)
    assert shown.index((0.1, "b2")) < shown.index((0.1, "mark"))
    assert shown[-1] == (0.3, "a4")


def test_an_item_of_no_lane_follows_all_earlier_text_and_leads_all_later_text():
    items = [say("a", "a1 a2 a"), say("b", "b1"), mark(None), say("b", "b2"), say("c", "c1"), say("a", "3")]
    shown = timeline(items)
    assert shown[:5] == [(0, "a1 "), (0, "b1"), (0.1, "a2 "), (0.2, "a"), (0.2, "mark")]
    assert sorted(shown[5:]) == [(0.2, "3"), (0.2, "b2"), (0.2, "c1")]


def test_a_groups_item_is_for_its_members_only():
    items = [
        say(("g", 1), "a1 a2"),
        say(("g", 2), "b1"),
        say(("h", 1), "c1 c2 c3 c"),
        mark("g"),
        say(("h", 1), "4"),
    ]
    shown = timeline(items)
    assert shown.index((0.1, "a2")) < shown.index((0.1, "mark"))
    assert shown[-1] == (0.3, "c4")


@pytest.mark.parametrize("role", [Role.PROGRESS, Role.BYSTANDER])
def test_progress_follows_finished_pieces_cuts_no_word_and_holds_up_no_one(role):
    items = [say("a", "a1 a2 a"), mark(None, role), say("b", "b1 "), say("a", "3")]
    assert timeline(items) == [(0, "a1 "), (0, "b1 "), (0.1, "a2 "), (0.1, "mark"), (0.2, "a3")]


def test_without_the_option_progress_is_a_barrier():
    items = [say("a", "wo"), mark(None, Role.PROGRESS), say("a", "rd")]
    assert [text for _, text in timeline(items, parallel=False)] == ["wo", "mark", "rd"]


def test_a_lanes_error_flushes_only_what_it_must_follow():
    items = [say("a", "a1 a2 "), mark(None), say("b", "b1 b2 "), say("c", "c1 c2 "), mark("b", Role.URGENT)]
    assert timeline(items) == [
        *((0, text) for text in ("a1 ", "a2 ", "mark", "b1 ", "b2 ", "mark", "c1 ")),
        (0.1, "c2 "),
    ]


def test_stop_pacing_is_for_old_and_new_lanes():
    core = smoother(**SLOWLY)
    core.feed(say("a", "a b c "), 0)
    core.pull(0)
    core.stop_pacing()
    core.feed(say("b", "d e f "), 0)
    assert [t for t, _ in drain(core, 0)] == [0] * 5


@both_drivers
def test_max_fps_holds_in_each_lane(run):
    script = spaced([item for _ in range(200) for item in (say("a", "ab c"), say("b", "de f"))], 0.005)
    result = run(script, max_fps=10, **LANES)
    for lane in "ab":
        times = [t for t, item in zip(result.times, result.items, strict=True) if item["lane"] == lane]
        assert min(later - t for t, later in pairwise(times)) >= 0.1 - 1e-6


@both_drivers
def test_without_reading_ahead_the_lanes_keep_up(run):
    script = spaced([say(lane, "some more words here " * 3) for _ in range(30) for lane in "abc"], 0.15)
    result = run(script, read_ahead=False, **LANES)
    assert len(result.items) > 600
    assert result.times[-1] - script[-1][0] < 1.5


def test_a_lane_keeps_its_pace_across_a_tool_call():
    script = [(0, say("a", "one two ")), (0.1, mark("a")), (2, say("a", "three four five"))]
    assert played(script, **LANES) == played(script, dialect=Named)


def test_lanes_that_have_ended_are_forgotten():
    core = smoother(**LANES)
    for number in range(1000):
        core.feed(say(("group", number, 0), "one two"), number)
        core.feed(mark(("group", number, 0)), number)
        drain(core, number)
    assert len(core._lanes._speakers) < 150
    everyone = core._lanes._everyone
    assert len(everyone.active_since_barrier) == len(everyone.active_since_item) < 150
    assert ("group", 990, 0) in core._lanes._speakers


@pytest.mark.parametrize(("limit", "value"), [("MAX_OPEN_LANES", 3), ("MAX_CHARACTERS", 12)])
def test_past_a_limit_the_oldest_unfinished_piece_goes_as_it_is(limit, value, monkeypatch):
    monkeypatch.setattr(parallel, limit, value)
    core = smoother(**SLOWLY)
    for lane in "abcd":
        assert not core.pull(0)
        core.feed(say(lane, "half"), 0)
    assert pulled(core, 0) == [say("a", "half")]


def test_a_lane_may_have_any_name():
    assert timeline([say(["a"], "on"), say({"b": 1}, "x"), say(["a"], "e")]) == [(0, "one"), (0, "x")]


def test_the_default_says_once_that_speakers_could_have_lanes(caplog):
    smooth = smooth_stream(dialect=Named, delay_in_ms=None)
    list(smooth([say("a", "x"), say("a", "y", "reasoning"), say("a", "z"), say("b", "x"), say("c", "x")]))
    assert not caplog.records
    for _ in range(2):
        list(smooth([say(lane, "x") for lane in "abcabc"]))
    assert [(record.name, record.levelno) for record in caplog.records] == [("wordpace", logging.WARNING)]
    assert "parallel=True" in caplog.text


NAMES = [(), ("a",), ("a", 1), ("a", 2), ("b", 1), ("b", 1, "x")]


@given(
    steps=st.lists(
        st.tuples(
            st.sampled_from([0, 0, 0.01, 0.3, 0.99]),
            st.sampled_from(NAMES),
            st.sampled_from([*Role, Role.BARRIER]) | st.text("ab 虹", min_size=1, max_size=40),
        ),
        max_size=30,
    ),
    options=st.sampled_from([{}, {"max_fps": 2}, {"max_lag_ms": 100}, {"delay_in_ms": 50}]),
)
@pytest.mark.filterwarnings("ignore:Named found no text", "ignore:Each text of this stream begins")
def test_order_and_lag_hold_in_any_tree_of_lanes(steps, options):
    script, now = [], 0
    for number, (gap, lane, what) in enumerate(steps):
        script.append(
            (now := now + gap, say(lane, what) if isinstance(what, str) else mark(lane, what, number))
        )

    def units(timed):
        """Each character and mark: its lane, its role, and its place and time."""
        found, sizes = {}, dict.fromkeys(NAMES, 0)
        for place, (t, item) in enumerate(timed):
            lane = item["lane"]
            for character in item.get("text", ""):
                found[lane, sizes[lane], character] = (lane, None, place, t)
                sizes[lane] += 1
            if "role" in item:
                found[item["number"]] = (lane, item["role"], place, t)
        return found

    came, went = units(script), units(played(script, **LANES, **options))
    assert came.keys() == went.keys()
    for unit, (lane, role, place, t) in came.items():
        assert "delay_in_ms" in options or went[unit][3] - t <= options.get("max_lag_ms", 1000) / 1000
        assert role is not Role.URGENT or went[unit][3] == t
        for other, (member, _, other_place, _) in came.items() if role in (Role.BARRIER, Role.URGENT) else ():
            if member[: len(lane)] == lane:
                assert (other_place < place) == (went[other][2] < went[unit][2])


def three_of_each_provider():
    paths = shared_files("traces")
    for provider in sorted({path.stem.partition("-")[0] for path in paths}):
        own = [path for path in paths if path.stem.startswith(provider)]
        yield provider, [read_recording(path) for path in (own * 3)[:3]]


@pytest.mark.parametrize(
    "chunking",
    ["auto", *(pytest.param(name, marks=pytest.mark.slow) for name in ("word", "sentence", "markdown"))],
)
def test_real_streams_flow_together_as_they_do_alone(chunking):
    for provider, recordings in three_of_each_provider():
        scripts = [
            [*((t, say(lane, text, kind)) for t, text, kind in recording), (recording[-1].t, mark(lane))]
            for lane, recording in enumerate(recordings)
        ]
        merged = sorted((step for script in scripts for step in script), key=lambda step: step[0])
        together = run_async(merged, chunking=chunking, **LANES)
        for lane, recording in enumerate(recordings):
            mine, alone = (
                [
                    Arrival(t, item["text"], item["kind"])
                    for t, item in zip(result.times, result.items, strict=True)
                    if item["lane"] == lane and "text" in item
                ]
                for result in (together, run_async(scripts[lane], chunking=chunking, dialect=Named))
            )
            assert [each.text for each in mine] == [each.text for each in alone], provider
            assert score(recording, mine).wobble == pytest.approx(score(recording, alone).wobble, rel=0.05)
            assert chunking in ("word", "sentence") or score(recording, mine).max_lag <= 1


def test_progress_leaves_its_own_lanes_word_open():
    items = [say("a", "wo"), mark("a", Role.PROGRESS), say("a", "rd")]
    assert [text for _, text in timeline(items)] == ["mark", "word"]


def test_a_lane_in_the_middle_of_a_word_and_its_group_are_never_forgotten():
    core = smoother(**SLOWLY)
    for item in (mark(("g", 1)), mark(("g", 2)), mark("g")):
        core.feed(item, 0)
    drain(core, 0)
    core.feed(say(("g", 1), "wo"), 0)
    for number in range(200):
        core.feed(mark(number), 0)
        drain(core, 0)
    for item in (say(("g", 1), "rd"), mark("g"), mark(None, Role.PROGRESS)):
        core.feed(item, 0)
    assert [item.get("text") for _, item in drain(core, 0)] == ["word", None, None]


def test_a_group_covers_members_that_come_before_it_does():
    items = [say(("a", "b", "c"), "c1 c2"), mark(("a", "b"))]
    assert timeline(items) == [(0, "c1 "), (0.1, "c2"), (0.1, "mark")]
