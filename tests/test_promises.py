"""The six promises, on random streams, through both drivers and `into()`."""

import copy
import re
from itertools import accumulate, groupby, pairwise

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.kit.chunks import chunk, delta, is_delta, texts
from tests.kit.pushed import pulled_and_pushed
from tests.kit.runs import at_once, both_drivers, recut, spaced
from wordpace import Segmenter

EPSILON = 1e-4

GRAPHEMES = [
    *"abé.,*[`  \n明日は",
    "e\u0301",
    " \u0301",
    "\r\n",
    "👩\u200d🚀",
    "🇫🇷",
    "กิ",
    "क्षि",
    "각",
    "1️⃣",
    "x" * 30,
]
MARKUP = ["</think>", "<div>", "[TOOL_CALLS]", "【4:0†source】", "**", "```", "](", "$", "\n| "]
# A marker that is all of its delta takes a path of its own, and joining random parts would seldom make one.
text = st.sampled_from(MARKUP) | st.lists(st.sampled_from(GRAPHEMES + MARKUP), max_size=12).map("".join)
gaps = st.sampled_from([0, 0, 0.001, 0.02, 0.1, 0.45, 0.99, 3])

GRAPHEME_SAFE = ["auto", "markdown", "character", Segmenter("ja"), Segmenter("th", granularity="word")]
chunkings = st.sampled_from(
    [
        *GRAPHEME_SAFE,
        "word",
        "line",
        "sentence",
        re.compile(r"[^,]*,\s*"),
        Segmenter("en", granularity="sentence"),
        lambda buffer: buffer[:3] if len(buffer) >= 3 else None,
    ]
)
options = st.fixed_dictionaries(
    {
        "chunking": chunkings,
        "delay_in_ms": st.sampled_from(["auto", "auto", None, 10]),
        "max_lag_ms": st.sampled_from([0, 50, 1000]),
        "read_ahead": st.sampled_from([True, True, False]),
        "parallel": st.booleans(),
    }
)


@st.composite
def scripts(draw, min_size=0):
    """Deltas of a few runs, some with metadata that is theirs alone, among other items."""
    script, now = [], 0
    for number in range(draw(st.integers(min_size, 14))):
        now += draw(gaps)
        kind = draw(st.sampled_from(["text"] * 6 + ["reasoning", "tool-call"]))
        run = draw(st.sampled_from(["r1"] * 4 + ["r2", "r2", "r3"]))
        if kind == "tool-call":
            script.append((now, chunk(kind, run, toolCallId=number)))
            continue
        metadata = draw(st.sets(st.sampled_from(["metadata", "providerMetadata", "logprob"]), max_size=2))
        item = delta(draw(text), kind, run=run, **{name: {name: number} for name in sorted(metadata)})
        script.append((now, item))
    return script


def run_of(item):
    return item["type"], item["runId"], item["from"], item["payload"].get("id")


def in_order(timed_items, parallel):
    """With lanes, order holds only within each."""
    return sorted(timed_items, key=lambda pair: pair[1]["runId"] if parallel else "")


def outline(timed_items, parallel):
    """Each run's text, and the identity of each other item, in order."""
    items = [item for _, item in in_order(timed_items, parallel)]
    items = [item for item in items if not is_delta(item) or item["payload"]["text"]]
    return [
        (key, "".join(texts(group)))
        for key, group in groupby(items, lambda item: run_of(item) if is_delta(item) else id(item))
    ]


def metadata_of(items):
    return sorted(
        (run_of(item), name, fields[name][name])
        for item in items
        for fields in [{**item, **item["payload"]}]
        for name in ("metadata", "providerMetadata", "logprob")
        if name in fields
    )


def character_times(timed_items):
    return [t for t, item in timed_items if is_delta(item) for _ in item["payload"]["text"]]


@pulled_and_pushed
@given(script=scripts(), options=options, fails=st.booleans())
def test_nothing_is_lost_added_or_reordered(run, script, options, fails):
    error = OSError("connection reset") if fails else None
    result = run([*script, (0, error)] if fails else script, **options)
    shown = zip(result.times, result.items, strict=True)
    assert outline(shown, options["parallel"]) == outline(script, options["parallel"])
    assert result.error is error


@pulled_and_pushed
@given(script=scripts(), options=options)
def test_metadata_appears_once_on_its_own_run(run, script, options):
    before = copy.deepcopy(script)
    result = run(script, **options)
    assert metadata_of(result.items) == metadata_of(item for _, item in script)
    assert script == before


@pulled_and_pushed
@given(
    script=scripts(),
    chunking=st.sampled_from(GRAPHEME_SAFE),
    max_lag_ms=st.sampled_from([0, 20, 200, 1000]),
    max_fps=st.sampled_from([2, 60]),
    parallel=st.booleans(),
)
def test_lag_is_bounded(run, script, chunking, max_lag_ms, max_fps, parallel):
    result = run(script, chunking=chunking, max_lag_ms=max_lag_ms, max_fps=max_fps, parallel=parallel)
    script, shown = (
        in_order(script, parallel),
        in_order(zip(result.times, result.items, strict=True), parallel),
    )
    lags = [out - at for at, out in zip(character_times(script), character_times(shown), strict=True)]
    assert chunking == "markdown" or all(lag <= 0.05 for lag in lags[:1])
    for at, item in script:
        metadata = set(metadata_of([item]))
        lags += [out - at for out, other in shown if other is item or metadata & set(metadata_of([other]))]
    assert all(-EPSILON <= lag <= max_lag_ms / 1000 + EPSILON for lag in lags)


@pulled_and_pushed
@given(script=scripts(min_size=1), options=options, kind=st.sampled_from(["error", "abort"]))
def test_an_error_or_abort_flushes_the_backlog(run, script, options, kind):
    end = script[-1][0]
    result = run([*script, (end, chunk(kind, "r3"))], **options | {"read_ahead": True})
    t, last = in_order(zip(result.times, result.items, strict=True), options["parallel"])[-1]
    assert (t, last["type"]) == (pytest.approx(end, abs=EPSILON), kind)


@pulled_and_pushed
@given(
    whole=st.lists(text, min_size=1, max_size=4).map("".join),
    cuts=st.sets(st.integers(0, 120)),
    chunking=st.sampled_from(GRAPHEME_SAFE),
    delay_in_ms=st.sampled_from(["auto", None]),
    lanes=st.sampled_from(["a", "ab"]),
)
def test_no_grapheme_is_split(run, whole, cuts, chunking, delay_in_ms, lanes):
    units = whole.encode("utf-16-le")  # cut as JSON may be, between the halves of a pair too
    edges = [0, *sorted(2 * cut for cut in cuts), None]
    deltas = [units[start:end].decode("utf-16-le", "surrogatepass") for start, end in pairwise(edges)]
    script = spaced([delta(text, run=lane) for text in deltas for lane in lanes], 0.0001)
    result = run(script, chunking=chunking, delay_in_ms=delay_in_ms, parallel=len(lanes) > 1)
    boundaries = {match.end() for match in regex.finditer(r"\X", whole)}
    for lane in lanes:
        pieces = texts(item for item in result.items if item["runId"] == lane)
        assert "".join(pieces) == whole
        assert set(accumulate(map(len, pieces))) <= boundaries


@both_drivers
@given(script=scripts(), options=options, break_after=st.none() | st.integers(1, 6), fails=st.booleans())
def test_stopping_stops_everything(run, script, options, break_after, fails):
    result = run([*script, (0, OSError())] if fails else script, break_after=break_after, **options)
    assert result.closes == 1
    assert not result.left_running


@both_drivers
@settings(max_examples=6)
@given(size=st.sampled_from([1, 30, 300, 5000]), delay_in_ms=st.sampled_from([10, None]))
def test_reading_ahead_pauses(run, size, delay_in_ms):
    limit = min(10_000, 2**20 // size + 1)
    script = at_once(["x" * (size - 1) + "\n"] * 2 * limit)
    result = run(script, chunking="line", delay_in_ms=delay_in_ms, pauses={1: 60})
    assert limit // 2 <= result.read_when_shown[1] <= limit + 1000
    assert len("".join(result.items)) == 2 * limit * size


@both_drivers
@settings(max_examples=10)
@given(size=st.integers(500, 200_000), chunking=st.sampled_from(["word", "line", re.compile(",")]))
def test_text_without_a_boundary_goes_out_at_64_ki(run, size, chunking):
    pieces = recut(["x" * size] * (200_000 // size + 1), chunking, run)
    assert 2**16 <= len(pieces[0]) < 2**16 + size
