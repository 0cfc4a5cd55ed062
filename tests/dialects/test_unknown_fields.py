"""Known events, dressed in fields that their format does not name. `dialects/split.py` has the rule."""

from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.kit.chunks import chat_chunk, delta
from tests.kit.objects import anthropic_json
from tests.kit.runs import recut, spaced
from tests.kit.smoothers import played
from wordpace import smooth_stream
from wordpace.dialects.fields import get, put

# An event for a text, the way to that text, and how deep on that way unknown fields are put.
EVENTS = {
    "chat": (lambda text: chat_chunk(content=text), ("choices", 0, "delta", "content"), [0, 2, 3]),
    "anthropic": (anthropic_json, ("delta", "text"), [0, 1]),
    "responses": (lambda text: {"type": "response.output_text.delta", "delta": text}, ("delta",), [0]),
    "ollama": (lambda text: {"message": {"content": text}, "done": False}, ("message", "content"), [0, 1]),
    "ai-sdk": (lambda text: {"type": "text-delta", "id": "t", "delta": text}, ("delta",), [0]),
    "mastra": (delta, ("payload", "text"), [0]),
}
# A field's value on the delta with this number.
STEADY = {
    "constant": lambda number: "blue",
    "nested": lambda number: {"hate": {"filtered": False, "severity": "safe"}},
    "same_list": lambda number: ["a", "b"],
    "counter": lambda number: number + 1,
    "any_number": lambda number: number * 7919 % 101 + 0.5,
    "flag": lambda number: number == 17,
    "nested_flag": lambda number: {"hate": {"filtered": number == 23}},
    "kind": lambda number: "thought" if number < 30 else "answer",
}
RESTLESS = {
    "speaker": lambda number: number // 2 % 3,
    "noise": lambda number: f"n{number * 7919 % 101}",
    "nested_clock": lambda number: {"took": {"ms": number * 1.5 + 1}, "unit": "ms"},
    "new_list": lambda number: [number, -number - 1],
}
FIELDS = STEADY | RESTLESS
WHOSE = ("constant", "nested", "same_list", "kind", "speaker", "flag", "nested_flag", "noise")
SECONDS, COUNT = 2, 120


def dressed(event, texts, names, depth):
    make, path, _ = EVENTS[event]
    items = [make(texts[number % len(texts)]) for number in range(COUNT)]
    for name in names:
        items = [put(item, (*path[:depth], name), FIELDS[name](number)) for number, item in enumerate(items)]
    return items


@pytest.mark.parametrize("event", EVENTS)
@settings(max_examples=15)
@given(
    data=st.data(),
    texts=st.lists(st.text("ab 虹", min_size=1, max_size=12), min_size=1, max_size=5),
    names=st.sets(st.sampled_from(list(FIELDS)), min_size=1, max_size=3),
)
def test_nothing_is_lost_or_changes_hands_and_there_is_no_flood(event, data, texts, names):
    _, path, depths = EVENTS[event]
    depth = data.draw(st.sampled_from(depths))
    items = dressed(event, texts, sorted(names), depth)
    output = [item for _, item in played(spaced(items, SECONDS / COUNT), max_fps=10)]

    def values(items, name):
        return [get(item, *path[:depth], name) for item in items]

    def characters(items):
        owners = zip(items, *(values(items, name) for name in WHOSE), strict=True)
        return [(character, owner) for item, *owner in owners for character in get(item, *path)]

    assert characters(output) == characters(items)
    assert [each for some in values(output, "new_list") for each in some or ()] == [
        each for some in values(items, "new_list") for each in some or ()
    ]
    for name in {"counter", "any_number", "nested_clock"} & names:
        assert values(output, name)[-1] == values(items, name)[-1]
        assert None not in values(output, name)
    for name in ("flag", "nested_flag"):
        raised = [FIELDS[name](17), FIELDS[name](23)][name != "flag"]
        assert values(output, name).count(raised) == (name in names)
    # Deltas that differ in a field cannot share an item. An update adds one more at most.
    assert len(output) <= 10 * (SECONDS + 1) + 10 + (0 if names <= STEADY.keys() else COUNT)


def in_delta(**fields):
    return lambda number, text: chat_chunk(content=text, **fields)


def in_choice(name, value):
    return lambda number, text: put(chat_chunk(content=text), ("choices", 0, name), value(number, text))


SERVERS = {
    "azure": in_choice(
        "content_filter_results", lambda *_: {"hate": {"filtered": False, "severity": "safe"}}
    ),
    "vllm": in_choice("token_ids", lambda number, _: [number % 3]),
    "llama.cpp": lambda number, text: (
        chat_chunk(content=text) | {"timings": {"per_token_ms": 9 - number % 3}}
    ),
    "groq": in_delta(channel="final"),
    "mistral": lambda number, text: chat_chunk(content=text) | {"p": "abcdefgh"[: number % 7]},
    "together": lambda number, text: put(
        chat_chunk(content=text, token_id=number * 31 % 17), ("choices", 0, "text"), text
    ),
    "new ids": lambda number, text: chat_chunk(content=text) | {"id": f"c{number}"},
}


@pytest.mark.parametrize("server", SERVERS)
def test_a_servers_own_fields_do_not_stop_the_smoothing(server):
    items = [SERVERS[server](number, text) for number, text in enumerate(["Rain", "bow "] * 110)]
    texts = [item["choices"][0]["delta"]["content"] for _, item in played(spaced(items, 0.005), max_fps=10)]
    assert "".join(texts) == "Rainbow " * 110
    assert len(texts) < 30
    assert all(text.endswith("bow ") for text in texts[9:])


def test_a_copy_of_the_text_is_each_pieces():
    choices = [item["choices"][0] for item in recut([SERVERS["together"](1, "one two")])]
    assert [(each["text"], each["delta"]["content"]) for each in choices] == [("one ",) * 2, ("two",) * 2]


def under_ids(*pairs):
    return [chat_chunk(**delta) | {"id": name} for name, delta in pairs]


OPENS, STOPS = {"role": "assistant", "content": ""}, {"finish_reason": "stop"}


@pytest.mark.parametrize(
    ("between", "options", "expected"),
    [
        ([], {}, ["Rainbow"]),
        ([("x", {"role": "assistant", "content": "-"})], {}, ["Rain-bow"]),
        ([], {"parallel": True}, ["Rain", "bow"]),
        ([("a", STOPS)], {}, ["Rain", "bow"]),
        ([("b", OPENS)], {}, ["Rainbow"]),
        ([("a", {"content": ""}), ("b", OPENS)], {}, ["Rain", "bow"]),
    ],
)
def test_when_a_new_id_begins_a_new_response(between, options, expected):
    items = under_ids(("a", {"content": "Rain"}), *between, ("b", {"content": "bow"}))
    assert recut(items, text={"separator": ""}, **options) == expected


def test_two_answers_that_have_each_opened_stay_apart():
    items = under_ids(("a", OPENS), ("b", OPENS), *((name, {"content": name}) for name in "ab" * 20))
    assert recut(items) == items


def test_a_string_that_changes_on_every_delta_does_not_stop_the_smoothing():
    items = [chat_chunk(content="Light bends in each drop. ") | {"ts": f"t{number}"} for number in range(4)]
    output = [item for _, item in played(spaced(items, 0.4))]
    assert output[0] == items[0]
    assert [(ts, len(list(its)) > 2) for ts, its in groupby(item["ts"] for item in output[1:])] == [
        ("t1", True),
        ("t2", True),
        ("t3", True),
    ]


def test_a_piece_has_the_latest_of_a_number():
    texts = ["It", " is", " late.", " Go", " home."]
    output = recut([chat_chunk(content=text) | {"seq": n} for n, text in enumerate(texts)], "sentence")
    said = [(item["choices"][0]["delta"]["content"], item["seq"]) for item in output]
    assert said == [("It is late. ", 3), ("Go home.", 4)]


@pytest.mark.parametrize("parallel", [False, True])
@pytest.mark.parametrize("empty", [{"content": ""}, {}])
@pytest.mark.parametrize("on_tokens", [False, True])
def test_a_running_total_cuts_no_word_and_never_falls(empty, on_tokens, parallel):
    def token(text, total):
        return chat_chunk(content=text, usage={"n": total} if on_tokens else None)

    items = [token("Rain", 1), between := chat_chunk(usage={"n": 2}, **empty), token("bow ", 3)]
    output = recut(items, parallel=parallel)
    assert output == ([between, token("Rainbow ", 3)] if on_tokens else [token("Rainbow ", 3), between])


def test_chunks_after_a_plain_string_are_smoothed():
    output = recut(["Hello ", chat_chunk(content="one two"), "and so on"])
    assert output == [
        "Hello ",
        chat_chunk(content="one "),
        chat_chunk(content="two"),
        "and ",
        "so ",
        "on",
    ]


def test_geminis_thoughts_are_marked_on_every_piece_and_are_reasoning():
    flag = {"extra_content": {"google": {"thought": True}}}
    items = [chat_chunk(content="Let me see", **flag), chat_chunk(content="Yes")]
    marks = ["extra_content" in item["choices"][0]["delta"] for item in recut(items)]
    assert [(mark, len(list(group))) for mark, group in groupby(marks)] == [(True, 3), (False, 1)]
    assert "".join(smooth_stream(delay_in_ms=None)(items).text()) == "Yes"


def test_objects_are_not_joined_if_a_value_would_be_lost():
    items = [chat_chunk(content=text, logprobs={"text": text, "ids": [1]}) for text in "ab"]
    assert [item["choices"][0]["logprobs"]["text"] for item in recut(items)] == ["a", "b"]
