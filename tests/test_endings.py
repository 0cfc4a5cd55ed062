"""How an answer ends: failure, Stop, and the steps between."""

import asyncio
import copy
import random
import re
from itertools import accumulate, islice

import pytest

from tests.kit.chunks import chat_chunk, chunk, delta, texts
from tests.kit.data import read_jsonl, shared_files
from tests.kit.formats import CALL, FORMATS, USAGE, response_event
from tests.kit.models import ScriptedModel
from tests.kit.runs import at_once, both_drivers, run_async, spaced
from tests.kit.servers import serving
from tests.kit.wire import chat_answer
from wordpace import StreamError, TextField, smooth_stream
from wordpace.filters import HideTags, Replace
from wordpace.recordings.virtual_time import run_virtually

TEXT = "Light bends in each drop, and fans out into seven colours"
VIEWS = {  # how to open each, and the text that its updates amount to
    "text": (lambda stream: stream.text(), "".join),
    "floor": (lambda stream: stream.text(min_interval_ms=150), "".join),
    "so_far": (lambda stream: stream.text(so_far=True), lambda updates: "".join(updates[-1:])),
    "parts": (lambda stream: stream.parts(), lambda updates: "".join(text for _, text in updates)),
    "messages": (lambda stream: stream.messages(), lambda updates: "".join(dict(updates).values())),
}
every_format = pytest.mark.parametrize("name", FORMATS)
every_failure = pytest.mark.parametrize("name", [name for name, record in FORMATS.items() if record.failure])
every_view = pytest.mark.parametrize("view", VIEWS)


def tokens(record, chance, text=TEXT):
    cuts = [0, *sorted(chance.sample(range(1, len(text)), min(6, len(text) - 1))), len(text)]
    return [item for at in range(len(cuts) - 1) for item in record.token(at, text[cuts[at] : cuts[at + 1]])]


def samples(record, *names):
    return [copy.deepcopy(sample) for name in names if (sample := getattr(record, name)) is not None]


def timed(items, chance):
    return list(zip(accumulate(chance.choice([0, 0, 0.013, 0.11]) for _ in items), items, strict=True))


def said(record, items):
    return "".join(map(record.text_of, items))


def viewed(items, view="text", run=run_async, **options):
    """The text, the error and the outcome."""
    opened, joined = VIEWS[view]
    stats = []
    result = run(spaced(copy.deepcopy(items), 0.02), view=opened, on_stats=stats.append, **options)
    return joined(result.items), result.error, stats[0].outcome


def check_stop(record, read, view, shown, unshown, metadata):
    text = VIEWS[view][1](shown) if view else said(record, shown)
    assert text + said(record, unshown) == said(record, read)
    if not view:
        assert [item for item in shown + unshown if item in metadata] == [i for i in read if i in metadata]
    elif text != TEXT:  # a view that has shown a whole answer has nothing left
        assert [item for item in unshown if item in metadata] == [i for i in read if i in metadata]


# Stop


@both_drivers
@every_format
def test_what_was_shown_and_what_was_not_is_all_that_was_read(name, run):
    record, chance = FORMATS[name], random.Random(name)
    for view in [None, "text", "floor", "so_far", "parts", "messages"] * 2:
        metadata = samples(record, "block_end", "end", "usage")
        items, streams = tokens(record, chance) + metadata, []

        def opened(stream, view=view, streams=streams):
            streams.append(stream)
            return VIEWS[view][0](stream) if view else stream

        script = timed(copy.deepcopy(items), chance)
        result = run(script, view=opened, break_after=chance.randint(1, 3 if view == "floor" else 12))
        assert result.error is None
        unshown = streams[0].unshown()
        check_stop(record, items[: result.read], view, result.items, unshown, metadata)
        assert streams[0].unshown() == unshown


@every_format
def test_cancellation_loses_nothing_that_was_read(name):
    record, chance = FORMATS[name], random.Random(name)

    async def cancelled(view):
        metadata = samples(record, "block_end", "end", "usage")
        read, shown = [], []

        async def source():
            for item in tokens(record, chance) + metadata:
                await asyncio.sleep(chance.choice([0, 0.013, 0.11]))
                read.append(item)
                yield copy.deepcopy(item)

        async def consume():
            async for update in VIEWS[view][0](stream) if view else stream:
                shown.append(update)
                await asyncio.sleep(chance.choice([0, 0.02]))

        stream = smooth_stream()(source())
        await asyncio.wait([task := asyncio.create_task(consume())], timeout=chance.uniform(0.001, 0.7))
        task.cancel()
        await asyncio.wait([task])
        check_stop(record, read, view, shown, stream.unshown(), metadata)

    for view in [None, *VIEWS] * 2:
        run_virtually(cancelled(view))


@pytest.mark.parametrize(
    ("filter", "last", "rest"),
    [
        (HideTags("think"), "and <thi", "two and "),
        (HideTags("think"), "and <think>hush", "two and "),
        (HideTags("think"), "<think>hush</think>and", "two and"),
        (Replace("swordfish", "***"), "and sword", "two and "),
        (Replace("swordfish", "***"), "swordfish and", "two *** and"),
    ],
)
@both_drivers
def test_unshown_is_filtered_and_has_no_possible_tag_or_match(filter, last, rest, run):
    streams = []
    script = [(0, "one two "), (0, last), (9, "")]
    options = {"filters": [filter], "chunking": "word", "delay_in_ms": 100}
    result = run(script, view=lambda s: streams.append(s) or s, break_after=2, **options)
    assert "".join(result.items + streams[0].unshown()) == "one " + rest


# Failure


@both_drivers
@every_failure
def test_each_view_gives_the_text_so_far_and_then_raises(name, run):
    record, chance = FORMATS[name], random.Random(name)
    for view in VIEWS:
        text = TEXT[: chance.randint(1, len(TEXT))].strip()
        after = samples(record, *chance.sample(["keep_alive", "running_total", "usage"], 2))
        shown, error, outcome = viewed([*tokens(record, chance, text), record.failure, *after], view, run)
        assert (shown, type(error), outcome) == (text, StreamError, "failed")
        assert error.item == record.failure
        assert str(error) == str(StreamError())


@every_failure
def test_a_failure_before_any_text(name):
    shown, error, outcome = viewed([FORMATS[name].failure])
    assert (shown, type(error), outcome) == ("", StreamError, "failed")


@both_drivers
@every_format
def test_a_whole_answer_never_raises(name, run):
    record, chance = FORMATS[name], random.Random(name)
    items = tokens(record, chance) + samples(record, "keep_alive", "block_end", "end", "usage")
    for view in VIEWS:
        assert viewed(items, view, run) == (TEXT, None, "finished")


@pytest.mark.slow
def test_of_the_providers_own_streams_only_the_failures_raise():
    for path in shared_files("wire"):
        if path.parent.name != "cohere":  # not a built-in format
            _, error, outcome = viewed(read_jsonl(path), delay_in_ms=None)
            expected = (StreamError, "failed") if "error" in path.stem else (type(None), "finished")
            assert (type(error), outcome) == expected, path.name


@every_failure
def test_text_clears_a_failure_and_its_own_ending_does_not(name):
    record = FORMATS[name]
    failed = [*record.token(0, "One "), record.failure]
    shown, error, outcome = viewed([*failed, *record.token(1, "two")])
    assert (shown.split(), error, outcome) == (["One", "two"], None, "finished")
    shown, error, outcome = viewed([*failed, record.end])
    assert (shown, type(error), outcome) == ("One ", StreamError, "failed")


def test_a_loop_over_the_items_gets_the_failure():
    record, stats = FORMATS["anthropic"], []
    result = run_async(at_once([*record.token(0, "The dose is 1"), record.failure]), on_stats=stats.append)
    assert (result.items[-1], result.error, stats[0].outcome) == (record.failure, None, "failed")


@pytest.mark.parametrize("reason", ["error", "abort", "aborted", "insufficient_system_resource"])
@pytest.mark.parametrize("text", ["", "0 mg"])
def test_a_finish_reason_may_mean_failure(reason, text):
    items = [chat_chunk(content="The dose is 1"), chat_chunk(reason, content=text)]
    shown, error, outcome = viewed(items)
    assert (shown, type(error), outcome) == ("The dose is 1" + text, StreamError, "failed")
    assert error.item["choices"][0]["finish_reason"] == reason


def incomplete(reason):
    details = {"status": "incomplete", "incomplete_details": {"reason": reason}}
    return response_event("incomplete", response=details)


@pytest.mark.parametrize(
    ("name", "ending", "outcome"),
    [
        ("openai-chat", chat_chunk("length"), "finished"),
        ("openai-chat", chat_chunk("model_length"), "finished"),
        ("openai-chat", chat_chunk("content_filter"), "finished"),
        ("openai-responses", incomplete("max_output_tokens"), "finished"),
        ("openai-responses", incomplete("content_filter"), "finished"),
        ("anthropic", {"type": "message_delta", "delta": {"stop_reason": "refusal"}}, "finished"),
        ("mastra", chunk("abort"), "stopped"),
        ("ai-sdk", {"type": "abort"}, "stopped"),
    ],
)
def test_a_limit_a_filter_a_refusal_and_an_abort_are_no_failures(name, ending, outcome):
    assert viewed([*FORMATS[name].token(0, "Light"), ending]) == ("Light", None, outcome)


@every_view
def test_a_failure_in_a_shape_of_the_users_own(view):
    items, dialect = [{"answer": "The dose is 1"}, {"error": "Overloaded"}], TextField("answer")
    shown, error, outcome = viewed(items, view, dialect=dialect)
    assert (shown, error.item, outcome) == ("The dose is 1", items[1], "failed")
    assert viewed([*items, {"answer": "0"}], view, dialect=dialect) == ("The dose is 10", None, "finished")


# finish_reason


@both_drivers
@every_format
def test_the_finish_reason_is_known_once_it_has_gone_out(name, run):
    record, reasons = FORMATS[name], []

    def watched(stream):
        reasons.append(lambda: stream.finish_reason)
        return stream.text()

    script = at_once([*record.token(0, TEXT), *samples(record, "end", "usage")])
    run(copy.deepcopy(script), view=watched, break_after=1)
    run(script, view=watched)
    assert [reason() for reason in reasons] == [None, record.reason]


# separator


def steps(before, after, record=FORMATS["openai-chat"]):
    return [*record.token(0, before), record.tool_call, *(record.token(1, after) if after else [])]


@pytest.mark.parametrize("name", [name for name, record in FORMATS.items() if record.tool_call])
def test_each_view_keeps_an_agents_steps_apart(name):
    for view in VIEWS:
        assert viewed(steps("I will look.", "Ferries", FORMATS[name]), view)[0] == "I will look.\n\nFerries"


@pytest.mark.parametrize(
    ("before", "after", "options", "updates"),
    [
        ("Wait.", "Ferries", {}, ["Wait.", "\n\nFerries"]),
        ("Wait.", "Ferries", {"separator": " | "}, ["Wait.", " | Ferries"]),
        ("Wait.", "Ferries", {"separator": ""}, ["Wait.", "Ferries"]),
        ("Wait.\n", "Ferries", {}, ["Wait.\n", "Ferries"]),
        ("Wait.", "\nFerries", {}, ["Wait.", "\nFerries"]),
        ("Wait.", "", {}, ["Wait."]),
        ("", "Ferries", {}, ["Ferries"]),
    ],
)
def test_the_separator_comes_with_the_text_after_it(before, after, options, updates):
    script = spaced(steps(before, after), 1)
    assert run_async(script, text=options, chunking="word", delay_in_ms=None).items == updates


def test_items_get_no_separator():
    assert said(FORMATS["openai-chat"], run_async(at_once(steps("Wait.", "Go"))).items) == "Wait.Go"


def test_another_speakers_tool_call_cuts_no_sentence():
    items = [chat_chunk(content="One "), chat_chunk(index=1, tool_calls=[CALL]), chat_chunk(content="two")]
    assert viewed(items)[0] == "One two"
    items = [delta("One ", run="a"), chunk("tool-call", run="b", toolCallId="c"), delta("two", run="a")]
    assert viewed(items)[0] == "".join(texts(items))


@both_drivers
def test_usage_survives_a_stop_while_the_backlog_drains(run):
    usage, streams = chat_chunk(usage=USAGE) | {"choices": []}, []
    script = at_once([chat_chunk(content=TEXT), chat_chunk("stop"), usage])
    run(script, view=lambda stream: streams.append(stream) or stream.text(), break_after=2)
    assert streams[0].unshown()[-1] == usage


@both_drivers
def test_usage_that_follows_the_last_update_survives_a_stop(run):
    usage, streams = chat_chunk(usage=USAGE) | {"choices": []}, []
    script = [
        (0, chat_chunk(content="One ")),
        (0.2, chat_chunk(content="two ")),
        (0.5, usage),
        (9, chat_chunk()),
    ]
    result = run(script, view=lambda s: streams.append(s) or s.text(min_interval_ms=1000), break_after=2)
    assert "".join(result.items) == "One two "
    assert usage in streams[0].unshown()


# Real frameworks


def fake_model(text):
    from langchain_core.language_models import GenericFakeChatModel

    return GenericFakeChatModel(messages=iter([text]))


def graph_of(*nodes):
    from langgraph.graph import MessagesState, StateGraph

    named = [(f"node{at}", node) for at, node in enumerate(nodes)]
    return StateGraph(MessagesState).add_sequence(named).set_entry_point("node0").compile()


def streaming(text):
    return lambda state: {"messages": [fake_model(text).invoke("Hi")]}


def silent(text):
    from langchain_core.messages import AIMessage

    return lambda state: {"messages": [AIMessage(text)]}


by_word = smooth_stream(delay_in_ms=None, chunking="word")
ASKED = {"messages": [("user", "Hi")]}
WORDS = ["Light ", "bends ", "twice."]


@pytest.mark.parametrize("nodes", [(streaming, silent), (silent, streaming), (silent, silent)])
def test_two_nodes_that_say_the_same_are_both_heard(nodes):
    graph = graph_of(*(node("Yes") for node in nodes))
    assert "".join(by_word(graph.stream(ASKED, stream_mode="messages")).text()) == "Yes\n\nYes"


@pytest.mark.parametrize("subgraphs", [True, False])
@pytest.mark.parametrize("is_copied", [True, False])
def test_a_subgraphs_answer_is_given_once(subgraphs, is_copied):
    inner = graph_of(streaming("Light bends twice."))

    def copying(state):
        return silent(inner.invoke(state)["messages"][-1].content)(state)

    items = graph_of(copying if is_copied else inner).stream(
        ASKED, stream_mode="messages", subgraphs=subgraphs
    )
    assert "".join(by_word(items).text()) == "Light bends twice."


@pytest.mark.filterwarnings("ignore:.*(beta|experimental|is deprecated)")
@pytest.mark.parametrize("kind", ["model", "graph"])
@pytest.mark.parametrize("is_async", [False, True])
def test_langchains_version_3_events(kind, is_async):
    text = "".join(WORDS)
    runnable, asked = (fake_model(text), "Hi") if kind == "model" else (graph_of(streaming(text)), ASKED)

    async def read():
        return [word async for word in by_word(await runnable.astream_events(asked, version="v3")).text()]

    if is_async:
        assert asyncio.run(read()) == WORDS
    else:
        assert list(by_word(runnable.stream_events(asked, version="v3")).text()) == WORDS


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_a_sync_loop_over_litellm_while_an_event_loop_runs():
    import litellm

    async def cell(url):
        messages = [{"role": "user", "content": "Hi"}]
        stream = litellm.completion("openai/m", messages, stream=True, api_base=url, api_key="none")
        return list(by_word(stream).text())

    with serving(chat_answer("".join(WORDS))) as endpoint:
        assert asyncio.run(cell(endpoint.url)) == WORDS


@pytest.mark.filterwarnings("ignore:There is no current event loop")
def test_pydantic_ais_sync_stream_must_stay_in_its_thread():
    from pydantic_ai import Agent

    def read(**options):
        with Agent(ScriptedModel(["Light be", "nds twice."])).run_stream_sync("Hi") as result:
            smooth = smooth_stream(delay_in_ms=None, chunking="word", **options)
            return list(smooth(result.stream_text(delta=True, debounce_by=None)))

    with asyncio.Runner() as runner:
        runner.get_loop()  # or else pydantic-ai makes one, and leaves it open
        with pytest.raises(RuntimeError, match="read_ahead=False"):
            read()
        assert read(read_ahead=False) == WORDS


def test_usage_is_unshown_after_a_stop_at_the_very_last_update():
    usage = chat_chunk(usage={"total_tokens": 3}) | {"choices": []}
    stream = smooth_stream(delay_in_ms=None)([chat_chunk(content="One two"), usage])
    for text in stream.text(so_far=True, min_interval_ms=50):
        if text == "One two":
            break
    assert stream.unshown() == [usage]


def test_text_that_a_full_message_has_given_up_is_unshown():
    with smooth_stream(delay_in_ms=None)(["It bends. And it ", "parts."]) as stream:
        updates = stream.messages(max_length=20, min_interval_ms=0)
        assert list(islice(updates, 5))[-2:] == [(0, "It bends. And it "), (0, "It bends.")]
    assert "".join(stream.unshown()) == "And it parts."


def test_nothing_is_read_after_a_break_from_an_async_loop():
    async def stopped(opened, pause):
        read = []

        async def source():
            for word in TEXT.split():
                await asyncio.sleep(pause)
                read.append(word + " ")
                yield word + " "

        stream = by_word(source())
        async for shown in opened(stream):  # noqa: B007
            break
        rest, ending = stream.unshown(), stream.ending
        await asyncio.sleep(1)
        assert (getattr(shown, "text", shown) + "".join(rest), ending) == ("".join(read), "stopped")

    for opened in (lambda stream: stream, lambda stream: stream.text(), lambda stream: stream.events()):
        for pause in (0, 0.01):
            run_virtually(stopped(opened, pause))


MARKDOWN = "# Rain\n\nIt **falls** down.\n\n- one\n- two\n\nDone."


@pytest.mark.parametrize("size", [1, 3, 7, 100])
@pytest.mark.parametrize("is_events", [False, True])
def test_blocks_that_were_shown_and_the_rest_are_all_the_text(size, is_events):
    for count in range(1, 12):
        deltas = [MARKDOWN[at : at + size] for at in range(0, len(MARKDOWN), size)]
        streams = []

        def opened(stream, streams=streams):
            streams.append(stream)
            return stream.events(blocks=True) if is_events else stream.blocks()

        result = run_async(at_once(deltas), view=opened, break_after=count, delay_in_ms=10, chunking="word")
        updates = (
            [(each.block, each.text) for each in result.items if each.text] if is_events else result.items
        )
        text = "".join(dict(updates).values()) + "".join(streams[0].unshown())
        assert re.sub(r"\W", "", text) == re.sub(r"\W", "", MARKDOWN), count


def test_the_break_after_a_finished_block_is_unshown():
    with smooth_stream(kinds=())(["One.", " Two.\n\n", "Three."]) as stream:
        updates = stream.blocks(min_interval_ms=50)
        assert list(islice(updates, 2)) == [(0, "One."), (0, "One. Two.")]
    assert "".join(stream.unshown()) == "\n\nThree."
