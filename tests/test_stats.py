"""`on_stats`, and `kinds=()`."""

import asyncio
import dataclasses
import gc
import tracemalloc

import pytest
from pydantic_ai import Agent as PydanticAgent

from tests.asgi.exchange import event, exchange
from tests.kit.chunks import chunk, delta
from tests.kit.data import shared_files
from tests.kit.models import ScriptedModel
from tests.kit.pushed import pulled_and_pushed
from tests.kit.runs import at_once, both_drivers, recut, run_async, spaced, virtually
from tests.kit.samples import SAMPLES, TEXT
from tests.kit.smoothers import drain, smoother
from wordpace import Stats, TextField, smooth_stream
from wordpace.agent import Agent
from wordpace.recordings.format import Arrival, read_recording
from wordpace.recordings.scores import score


def stats_of(run, script, **options):
    seen = []
    run(script, on_stats=seen.append, **options)
    gc.collect()
    (stats,) = seen
    return stats


@pulled_and_pushed
def test_the_figures(run):
    stats = stats_of(run, [(5, "a b "), (7, "cc ")], delay_in_ms=100, chunking="word")
    assert dataclasses.astuple(stats) == pytest.approx(("finished", "str", 7, 200 / 7, 100, 2000, 1900))
    with pytest.raises(dataclasses.FrozenInstanceError):
        stats.characters = 0


def test_a_slow_consumer_adds_to_the_lag():
    assert (
        stats_of(run_async, at_once(["a b "]), delay_in_ms=None, chunking="word", pauses={1: 3}).worst_lag_ms
        == 3000
    )


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"chunking": "sentence"}, {"chunking": "word", "delay_in_ms": 10}])
def test_they_agree_with_the_scores_of_the_recordings(options):
    for path in shared_files("traces"):
        recording, seen = read_recording(path), []
        result = run_async([(each.t, each.text) for each in recording], on_stats=seen.append, **options)
        scored = score(
            recording, [Arrival(*each, "text") for each in zip(result.times, result.items, strict=True)]
        )
        measured = seen[0].mean_lag_ms / 1000, seen[0].worst_lag_ms / 1000
        assert measured == pytest.approx((scored.mean_lag, scored.max_lag), abs=1e-6)
        assert seen[0].characters == len("".join(result.items))


@pulled_and_pushed
@pytest.mark.parametrize(
    ("ending", "outcome"),
    [
        ([], "finished"),
        ([OSError()], "failed"),
        ([chunk("error")], "failed"),
        ([chunk("error"), delta("again")], "finished"),
        ([chunk("abort")], "stopped"),
    ],
)
def test_how_the_source_ended(run, ending, outcome):
    assert stats_of(run, at_once([delta("a b"), *ending])).outcome == outcome


@both_drivers
@pytest.mark.parametrize("view", [None, lambda stream: stream.text(), lambda stream: stream.messages()])
def test_a_consumer_that_leaves_has_stopped_it(run, view):
    stats = stats_of(run, spaced(["a ", "b ", "c "], 1), break_after=1, view=view, chunking="word")
    assert (stats.outcome, stats.characters) == ("stopped", 2)


@pytest.mark.parametrize("closes", [False, True])
def test_a_stream_that_is_never_read(closes):
    seen = []
    stream = smooth_stream(on_stats=seen.append)(["a"])
    iter(stream)
    assert seen == []
    if closes:
        stream.close()
    del stream
    assert [(each.outcome, each.dialect, each.characters) for each in seen] == [("stopped", None, 0)]


@virtually
async def test_a_cancelled_read():
    async def source():
        yield "a "
        await asyncio.sleep(60)

    async def read():
        return [each async for each in smooth_stream(on_stats=seen.append)(source())]

    seen = []
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(read(), 5)
    assert [each.outcome for each in seen] == ["stopped"]


@pytest.mark.parametrize(("step", "outcome"), [(0, "finished"), ("THROW", "failed"), ("HANG", "stopped")])
@virtually
async def test_the_agent(step, outcome):
    seen = []
    agent = Agent(PydanticAgent(ScriptedModel(["a b", step])))
    output = await agent.stream("Hi", experimental_transform=smooth_stream(on_stats=seen.append))
    asyncio.get_running_loop().call_later(9, output.abort)
    assert "".join([text async for text in output.text_stream]) == "a b"
    assert [(each.outcome, each.dialect, each.characters) for each in seen] == [(outcome, "mastra", 3)]


@pytest.mark.parametrize(
    ("ending", "options", "outcome"),
    [
        ([], {}, "finished"),
        ([OSError()], {}, "failed"),
        ([60], {"leave_at": 5}, "stopped"),
        ([b"data: [DONE]\n\n", 60], {"leave_at": 5}, "finished"),  # as OpenAI's SDK leaves
    ],
)
def test_the_middleware(ending, options, outcome):
    seen = []
    exchange([event("a b"), *ending], smooth_stream(on_stats=seen.append), **options)
    assert [(each.outcome, each.dialect, each.characters) for each in seen] == [(outcome, "openai-chat", 3)]


def test_the_dialect_shows_a_stream_that_passed_unsmoothed():
    with pytest.warns(UserWarning, match="no dialect"):
        assert stats_of(run_async, at_once([{"token": "a"}])).dialect is None
    for cumulative in (False, True):
        stats = stats_of(
            run_async, at_once([{"token": "a"}]), dialect=TextField("token"), cumulative=cumulative
        )
        assert (stats.dialect, stats.characters) == ("TextField", 1)


@both_drivers
def test_its_exception_is_logged_without_the_stream_s_own(run, caplog):
    error = OSError("a user's " + "text")
    result = run(at_once(["a", error]), on_stats=lambda stats: 1 / 0)
    assert (result.items, result.error) == (["a"], error)
    assert ("ZeroDivisionError" in caplog.text, "user's text" in caplog.text) == (True, False)


def test_counting_takes_no_growing_memory():
    def memory_after(numbers):
        for number in numbers:
            core.feed("word ", number)
            drain(core, number, until=number + 1)
        return tracemalloc.get_traced_memory()[0]

    core = smoother(on_stats=print, delay_in_ms=None)
    tracemalloc.start()
    early, late = memory_after(range(300)), memory_after(range(300, 3000))
    tracemalloc.stop()
    assert late - early < 3000
    assert isinstance(core.stats("stopped"), Stats)


@pytest.mark.parametrize("format", [name for name in SAMPLES if name != "cohere"])
def test_switched_off_every_item_passes_at_once_and_is_counted(format):
    script, seen = spaced(SAMPLES[format](), 1), []
    result = run_async(script, kinds=(), on_stats=seen.append)
    assert [(t, id(item)) for t, item in zip(result.times, result.items, strict=True)] == [
        (t, id(item)) for t, item in script
    ]
    assert (seen[0].dialect is not None, seen[0].characters >= len(TEXT), seen[0].worst_lag_ms) == (
        True,
        True,
        0,
    )
    assert "".join(recut(SAMPLES[format](), kinds=(), text={})) == TEXT


def test_switched_off_the_middleware_keeps_the_very_bytes():
    script = [b'id: 1\ndata:  {"choices": [{"delta": {"content": "a b"}}]}\n\n', b": ping\n\n", event("c d")]
    assert exchange(script, smooth_stream(kinds=())).body == b"".join(script)
