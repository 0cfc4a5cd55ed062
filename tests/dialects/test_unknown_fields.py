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
    "nested_clock": lambda number: {"took": {"ms": number * 1.5 + 1}, "unit": "ms"},
    "new_list": lambda number: [number, -number - 1],
    "flag": lambda number: number == 17,
    "nested_flag": lambda number: {"hate": {"filtered": number == 23}},
    "kind": lambda number: "thought" if number < 30 else "answer",
}
RESTLESS = {"turns": lambda number: number // 2 % 3, "noise": lambda number: f"n{number * 7919 % 101}"}
FIELDS = STEADY | RESTLESS
WHOSE = ("constant", "nested", "same_list", "kind", "turns", "flag", "nested_flag", "noise")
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
    for name in ("counter", "nested_clock"):  # the latest tells all that the earlier ones did
        assert values(output, name)[-1] == values(items, name)[-1]
    for name in ("flag", "nested_flag"):
        raised = [FIELDS[name](17), FIELDS[name](23)][name != "flag"]
        assert values(output, name).count(raised) == (name in names)
    # Deltas that differ in what may be their owner cannot share an item, but none is added for them.
    assert len(output) <= (
        10 * (SECONDS + 1) + 10 if names <= STEADY.keys() else COUNT + 70 * ("turns" in names)
    )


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


def test_two_answers_that_take_turns_stay_apart():
    items = [chat_chunk(content=name) | {"id": name} for name in "ab" * 20]
    assert recut(items) == items


def test_geminis_thoughts_are_marked_on_every_piece_and_are_reasoning():
    flag = {"extra_content": {"google": {"thought": True}}}
    items = [chat_chunk(content="Let me see", **flag), chat_chunk(content="Yes")]
    marks = ["extra_content" in item["choices"][0]["delta"] for item in recut(items)]
    assert [(mark, len(list(group))) for mark, group in groupby(marks)] == [(True, 3), (False, 1)]
    assert "".join(smooth_stream(delay_in_ms=None)(items).text()) == "Yes"


def test_a_number_that_has_ever_fallen_is_no_counter():
    items = [chat_chunk(content="a") | {"confidence": value} for value in [9, *range(1, 20)]]
    assert recut(items) == items


def test_objects_are_not_joined_if_a_value_would_be_lost():
    items = [chat_chunk(content=text, logprobs={"text": text, "ids": [1]}) for text in "ab"]
    assert [item["choices"][0]["logprobs"]["text"] for item in recut(items)] == ["a", "b"]
