"""`.events()`: each answer's events hold its whole text and its ending, and every view agrees with them."""

import copy
import dataclasses
import gc
import random
from collections import defaultdict
from itertools import islice

import pytest

from tests.filters.test_secrets import as_json, changed
from tests.kit import formats
from tests.kit.chunks import chat_chunk, delta
from tests.kit.formats import CALL, FORMATS, USAGE, gemini_chunk
from tests.kit.runs import at_once, both_drivers, recut, run_async, run_sync, spaced
from tests.test_verdict import OPENINGS, node
from wordpace import Event, StreamError, smooth_stream
from wordpace.dialects.outputs import Answer
from wordpace.filters import ExtractReasoning


def events_of(items, run=run_async, blocks=False, **options):
    return recut(items, run=run, view=lambda stream: stream.events(blocks=blocks), **options)


def brief(events):
    return [(each.kind, each.answer, each.text or each.ending) for each in events]


@both_drivers
def test_one_response(run):
    call, end, usage = (
        chat_chunk(tool_calls=[CALL]),
        chat_chunk("stop"),
        chat_chunk(usage=USAGE) | {"choices": []},
    )
    items = [chat_chunk(reasoning_content="Hm"), chat_chunk(content="I look"), call, end, usage, {"novel": 1}]
    assert events_of(items, run) == [
        Event("reasoning", 0, text="Hm"),
        Event("text", 0, text="I "),
        Event("text", 0, text="look"),
        Event("tool_call", 0, item=call),
        Event("end", 0, item=end, ending="tool_call"),
        Event("other", item=usage),
        Event("other", item={"novel": 1}),
    ]


def test_an_event_is_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        Event("text").text = "a"


def test_speakers_do_not_wait_and_get_no_separator():
    events = events_of([node("a", content="One "), node("b", content="Two "), node("a", content="three ")])
    assert [(each.answer, each.speaker, each.text) for each in events[:3]] == [
        (0, "a", "One "),
        (1, "b", "Two "),
        (0, "a", "three "),
    ]


def test_an_answer_with_a_finish_reason_on_every_chunk_keeps_its_number():
    events = events_of([chat_chunk("stop", content=text) for text in "ab"])
    assert brief(events) == [
        ("text", 0, "a"),
        ("end", 0, "finished"),
        ("text", 0, "b"),
        ("end", 0, "finished"),
    ]


@both_drivers
def test_the_sources_exception_comes_after_the_ends(run):
    items = [chat_chunk(content="a"), chat_chunk(index=1, content="b"), error := OSError()]
    result = run(at_once(items), view=lambda stream: stream.events(), parallel=True)
    assert (brief(result.items)[2:], result.error) == ([("end", 0, "failed"), ("end", 1, "failed")], error)


def test_an_empty_stream_has_no_events():
    assert events_of([]) == []


@pytest.mark.parametrize("kinds", [("text",), ()])
def test_usage_beside_text_is_not_lost_and_padding_is_no_event(kinds):
    items = [gemini_chunk({"text": "a "}) | {"usageMetadata": {"totalTokenCount": 3}}]
    assert [each.item["usageMetadata"] for each in events_of(items, kinds=kinds) if each.item] == [
        {"totalTokenCount": 3}
    ]
    items = [chat_chunk(role="assistant", content="a ") | {"obfuscation": "x"}]
    assert [each.kind for each in events_of(items, kinds=kinds)] == ["text", "end"]


def test_an_unknown_field_gives_an_event_when_it_changes():
    items = [chat_chunk(content="a b c ") | {"tier": tier} for tier in ("x", "x", "y")]
    assert [each.item["tier"] for each in events_of(items) if each.kind == "other"] == ["x", "y"]


def test_streamed_tool_input_gives_a_call_for_each_piece():
    call = chat_chunk(tool_calls=[{"index": 0, "function": {"arguments": '{"a": "b c d"}'}}])
    kinds = [each.kind for each in events_of([call], kinds={"tool-input"})]
    assert set(kinds[:-1]) == {"tool_call"}


def test_a_call_that_is_told_again_is_no_new_answer():
    record = FORMATS["openai-agents"]
    again = {"type": "run_item_stream_event", "name": "tool_called"}
    events = events_of([record.tool_call, record.end, again, *record.token(0, "a"), record.end])
    assert [(each.kind, each.answer) for each in events] == [
        ("tool_call", 0),
        ("end", 0),
        ("other", 0),
        ("text", 1),
        ("end", 1),
    ]


def test_a_thought_that_has_no_place_in_the_items():
    events = events_of(["<think>Hm</think>Yes"], filters=[ExtractReasoning("think")])
    assert brief(events) == [("reasoning", 0, "Hm"), ("text", 0, "Yes"), ("end", 0, "finished")]


def test_each_answer_has_its_own_blocks():
    items = [
        chat_chunk(reasoning_content="Hm"),
        chat_chunk(content="# A\n\n**b c"),
        chat_chunk(index=1, content="d"),
    ]
    events = events_of(
        [*items, chat_chunk(content="**"), chat_chunk(tool_calls=[CALL]), chat_chunk(content="e")],
        blocks=True,
        parallel=True,
    )
    blocks = {(each.answer, each.block, each.kind): each.text.strip() for each in events if each.text}
    assert blocks == {
        (0, 0, "reasoning"): "Hm",
        (0, 1, "text"): "# A",
        (0, 2, "text"): "**b c**",
        (0, 3, "text"): "e",
        (1, 0, "text"): "d",
    }
    assert "**b**" in [each.text.strip() for each in events]


def test_hidden_markup_in_a_block_shows_at_the_lag_bound():
    script = [(0, "See ![a "), (9, "b")]
    shown = run_async(script, view=lambda stream: stream.events(blocks=True), chunking="word")
    alone = run_async(script, view=lambda stream: stream.blocks(), chunking="word")
    assert [(each.block, each.text) for each in shown.items[:-1]] == alone.items
    assert shown.times[:-1] == alone.times


def test_an_item_whose_text_was_shown_is_unshown_without_it():
    item = gemini_chunk({"text": "a"}) | {"usageMetadata": {"totalTokenCount": 3}}
    with smooth_stream(delay_in_ms=None)([item]) as stream:
        assert next(stream.events()).text == "a"
    assert stream.unshown() == [changed(item, "text", lambda _: "")]


def test_a_break_at_the_text_before_a_call_prevents_the_call():
    read = []

    def source():
        yield gemini_chunk({"text": "a"}, {"functionCall": {"name": "look"}}, finishReason="STOP")
        read.append("ran")

    assert [each.kind for each in islice(smooth_stream()(source()).events(), 2)] == ["text", "tool_call"]
    assert read == []


@pytest.mark.parametrize("parallel", [False, True])
def test_answers_that_have_ended_are_forgotten(parallel):
    items = (chat_chunk("stop", content="a") | {"id": f"c{number}"} for number in range(1500))
    with smooth_stream(delay_in_ms=None, read_ahead=False, parallel=parallel)(items) as stream:
        assert next(each for each in stream.events() if each.answer == 1400)
        assert sum(type(each) is Answer for each in gc.get_objects()) < 1000


# Many speakers, calls, failures, retries and cuts

# The field that tells whose an item is, in the formats that have speakers.
SPEAKER_FIELDS = {
    **dict.fromkeys(["openai-chat", "openai-completions", "mistral", "gemini"], "index"),
    "langgraph": "langgraph_node",
    "google-adk": "author",
    "mastra": "runId",
    "openai-sessions": "session_id",
}
# The field that is new in each response, and the item that is certain to end one.
RESPONSE_FIELDS = {
    **dict.fromkeys(
        ["openai-chat", "openai-completions", "openai-chat-events", "mistral", "langchain", "langgraph"], "id"
    ),
    "gemini": "responseId",
    "langchain-events": "run_id",
}
STARTS = {
    **OPENINGS,
    "claude-agent": formats.claude_event(OPENINGS["anthropic"]),
    "openai-agents": {"type": "raw_response_event", "data": OPENINGS["openai-responses"]},
    "strands": {"event": OPENINGS["bedrock"]},
    "langchain-v3": {"event": "message-start"},
    "gemini-interactions": {"event_type": "interaction.created"},
}
CLOSES = {
    "google-adk": formats.adk_event(turnComplete=True),
    "ollama": FORMATS["ollama"].end,
    "pydantic-ai": FORMATS["pydantic-ai"].end,
    "llama-index": formats.llama_response(FORMATS["openai-responses"].end),
    "openai-sessions": FORMATS["openai-sessions"].end,
}


def in_tuples(node, name, change):
    return (
        tuple(changed(each, name, change) for each in node)
        if isinstance(node, tuple)
        else changed(node, name, change)
    )


def response(name, speaker, number, how, chance):
    """The items of one speaker's response, and its text."""
    record = FORMATS[name]
    words = [f"{'abc'[speaker]}{number}{count} " for count in range(chance.randint(1, 3))]
    items = [STARTS[name]] if name in STARTS else []
    for count, word in enumerate(words):
        items += [delta(word)] if name == "mastra" else as_json(record.token(count, word))
    items += {
        "finished": [record.end],
        "tool_call": [record.tool_call, record.end],
        "failed": [record.failure],
        "cut": [],
    }[how]
    items += [CLOSES[name]] if name in CLOSES and how != "cut" else []
    items = copy.deepcopy(items)
    if name == "langchain":
        items = [item | {"id": "lc_run--1"} for item in items]
    if field := RESPONSE_FIELDS.get(name):
        items = [in_tuples(item, field, lambda _: f"r{number}") for item in items]
    if field := SPEAKER_FIELDS.get(name):
        items = [in_tuples(item, field, lambda first: type(first)(speaker)) for item in items]
    return items, "".join(words)


def conversation(name, chance):
    """The items, how each text should end, and whether a failure stands."""
    record = FORMATS[name]
    ways = ["finished", "failed", *["tool_call"] * bool(record.tool_call)]
    speakers = range(chance.randint(1, 3) if name in SPEAKER_FIELDS else 1)
    items, endings, last = [], {}, {}
    rounds = chance.randint(1, 3)
    for number in range(rounds):
        queues = []
        is_cut = number == rounds - 1 and chance.random() < 0.3
        for speaker in speakers:
            how = "cut" if is_cut else chance.choice(ways)
            own, text = response(name, speaker, number, how, chance)
            cut = "failed" if name in OPENINGS else "unknown"
            last[speaker] = endings[text] = cut if how == "cut" else how
            queues.append(own)
        while queues := [queue for queue in queues if queue]:
            items.append(chance.choice(queues).pop(0))
    return items, endings, "failed" in last.values()


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "str"])
def test_each_answer_is_whole_and_ends_as_it_did(name):
    for seed in range(8):
        chance = random.Random(f"{name} {seed}")
        items, endings, has_failed = conversation(name, chance)
        script, streams = spaced(items, chance.choice([0, 0.02])), []
        options = {"parallel": name in SPEAKER_FIELDS and seed % 2 == 0}
        run = run_sync if seed == 7 else run_async
        told = run(
            copy.deepcopy(script), view=lambda s, streams=streams: streams.append(s) or s.events(), **options
        )
        answers = defaultdict(list)
        for event in told.items:
            if event.kind != "other":
                answers[event.answer].append(event)
        assert all([each.kind for each in own].index("end") == len(own) - 1 for own in answers.values()), seed
        assert {"".join(each.text for each in own): own[-1].ending for own in answers.values()} == endings, (
            seed
        )
        assert sorted(answers) == list(range(len(endings)))
        assert (told.error, streams[0].ending == "failed") == (None, has_failed), seed
        for view in ("text", "parts", "blocks", "messages"):
            shown = run_async(copy.deepcopy(script), view=lambda s, view=view: getattr(s, view)(), **options)
            texts = shown.items if view == "text" else [text for _, text in shown.items]
            texts = (
                [text + "\n\n" for text in dict(shown.items).values()]
                if view in ("blocks", "messages")
                else texts
            )
            assert sorted("".join(texts).split()) == sorted("".join(endings).split()), seed
            assert isinstance(shown.error, StreamError) == has_failed, seed
