"""What travels with the text appears once, and no text crosses over."""

import base64
import json
from dataclasses import dataclass, field

import numpy
import pytest
from ag_ui.core import TextMessageChunkEvent
from openai.types.chat import ChatCompletionChunk

from tests.dialects.oracles import TO_SDK, as_dict
from tests.kit import samples
from tests.kit.chunks import chat_chunk
from tests.kit.runs import at_once, both_drivers, recut, run_async, spaced
from wordpace import Dialect, Text

either_shape = pytest.mark.parametrize(
    "shape", [dict, ChatCompletionChunk.model_validate], ids=["dict", "sdk"]
)


def said(chunks, field="content"):
    return [
        (choice["index"], choice["delta"][field])
        for chunk in map(as_dict, chunks)
        for choice in chunk["choices"]
        if choice["delta"].get(field)
    ]


def logprobs(*tokens):
    return {"content": [{"token": token, "logprob": -0.5, "top_logprobs": []} for token in tokens]}


def anthropic_text(text):
    return {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}}


@either_shape
def test_one_chunk_with_everything(shape):
    call = {"index": 0, "id": "call-1", "type": "function", "function": {"name": "tide", "arguments": "{}"}}
    chunk = chat_chunk("stop", usage=samples.USAGE, role="assistant", content="a b c d e", tool_calls=[call])
    output = list(map(as_dict, recut([shape(chunk)])))
    assert [text for _, text in said(output)] == ["a ", "b ", "c ", "d ", "e"]
    for once in ("assistant", "call-1", "total_tokens", "stop"):
        assert json.dumps(output).count(once) == 1
    assert output[0]["choices"][0]["delta"]["role"] == "assistant"
    assert output[-1]["usage"] == samples.USAGE


@pytest.mark.parametrize(
    ("delta", "ping"),
    [
        (anthropic_text, {"type": "ping"}),
        (anthropic_text, anthropic_text("")),
        (lambda text: chat_chunk(content=text), chat_chunk(content="")),
        (lambda text: chat_chunk(content=text), chat_chunk() | {"choices": []}),
        (lambda text: {"response": text, "done": False}, {"response": "", "done": False}),
    ],
)
def test_a_keep_alive_cuts_no_word(delta, ping):
    output = recut([delta("hel"), ping, delta("lo ")])
    assert output == [ping, delta("hello ")]
    assert output[0] is ping


@either_shape
def test_choices_do_not_mix(shape):
    both = chat_chunk(content="ne ") | {"usage": samples.USAGE}
    both["choices"] += chat_chunk(index=1, content="ins zwei")["choices"]
    output = recut(map(shape, [chat_chunk(content="o"), chat_chunk(index=1, content="e"), both]))
    assert said(output) == [(0, "o"), (1, "e"), (0, "ne "), (1, "ins "), (1, "zwei")]
    assert [bool(as_dict(chunk)["usage"]) for chunk in output] == [False] * 4 + [True]


@either_shape
def test_logprobs_are_neither_repeated_nor_lost(shape):
    chunks = [chat_chunk(content=text, logprobs=logprobs(text)) for text in ("one two thr", "ee")]
    output = [as_dict(chunk)["choices"][0] for chunk in recut(map(shape, chunks))]
    assert [choice["logprobs"] for choice in output] == [None, None, logprobs("one two thr", "ee")]


def test_a_signature_is_not_repeated():
    chunk = {"candidates": [{"content": {"parts": [{"text": "one two three", "thoughtSignature": "c2ln"}]}}]}
    assert [each["candidates"][0]["content"]["parts"] for each in recut([chunk])] == [
        [{"text": "one "}],
        [{"text": "two "}],
        [{"text": "three", "thoughtSignature": "c2ln"}],
    ]


@either_shape
def test_a_refusal_is_smoothed(shape):
    assert said(recut([shape(chat_chunk(refusal="I cannot."))]), "refusal") == [(0, "I "), (0, "cannot.")]


@either_shape
def test_reasoning_that_is_given_twice_stays_so(shape):
    output = recut(shape(chat_chunk(reasoning=text, reasoning_content=text)) for text in ("one t", "wo"))
    assert said(output, "reasoning") == said(output, "reasoning_content") == [(0, "one "), (0, "two")]


@both_drivers
def test_an_image_arrives_whole_in_few_items(run):
    text = "Here: ![plot](data:image/png;base64," + base64.b64encode(bytes(range(250)) * 600).decode() + ")"
    result = run(at_once([chat_chunk(content=text)]))
    assert "".join(piece for _, piece in said(result.items)) == text
    assert len(result.items) <= 6
    assert result.times[-1] <= 1


@pytest.mark.parametrize(
    ("delta", "strange"),
    [
        (anthropic_text, {"type": "content_block_rewind", "delta": {"type": "text_delta", "text": "x y"}}),
        (anthropic_text, {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta"}}),
        (anthropic_text, {"type": ["content_block_delta"], "delta": {"type": {}}}),
        (anthropic_text, anthropic_text(["x y"])),
        (anthropic_text, "a string"),
        (lambda text: chat_chunk(content=text), chat_chunk(content=7)),
        (lambda text: chat_chunk(content=text), chat_chunk() | {"choices": [None], "new": 1}),
        (
            lambda text: {"type": "response.output_text.delta", "delta": text},
            {"type": "response.poem.delta", "delta": "x y"},
        ),
        (lambda text: {"type": "text-delta", "id": "1", "delta": text}, {"type": "text-delta", "id": "1"}),
        (
            lambda text: {"type": "TEXT_MESSAGE_CONTENT", "delta": text},
            {"type": "TEXT_MESSAGE_CONTENT", "delta": None},
        ),
    ],
)
def test_what_is_not_understood_passes_untouched_and_in_order(delta, strange):
    output = recut([delta("one tw"), strange, delta("o")])
    assert output == [delta("one "), delta("tw"), strange, delta("o")]
    assert output[2] is strange


@pytest.mark.parametrize(
    ("format", "error"),
    [
        ("openai-chat", {"error": {"message": "overloaded"}}),
        ("openai-responses", {"type": "response.failed"}),
        ("anthropic", {"type": "error", "error": {}}),
        ("gemini", {"error": {"code": 503}}),
        ("ollama", {"error": "out of memory"}),
        ("bedrock", {"throttlingException": {}}),
    ],
)
def test_each_formats_error_flushes_the_backlog(format, error):
    result = run_async(at_once([*samples.SAMPLES[format]()[:4], error]), delay_in_ms=1000)
    assert (result.items[-1], result.times[-1]) == (error, 0)


def test_a_responses_client_that_resumes_after_any_piece_loses_no_text():
    events = samples.openai_responses()
    events.insert(4, {"type": "keepalive"})
    events = [event | {"sequence_number": number} for number, event in enumerate(events)]
    output = run_async(spaced(events, 0.05)).items
    numbers = [event["sequence_number"] for event in output]
    assert numbers == sorted(numbers)
    for count, number in enumerate(numbers, 1):
        seen = "".join(event.get("delta", "") for event in output[:count])
        assert seen.startswith("".join(event.get("delta", "") for event in events[: number + 1]))
    assert [event["sequence_number"] for event in output if "delta" in event][-1] == 6


@pytest.mark.parametrize("shape", [dict, TextMessageChunkEvent.model_validate], ids=["dict", "sdk"])
def test_ag_ui_chunks_may_leave_out_their_id(shape):
    first = {"messageId": "m1", "role": "assistant", "delta": "one t", "rawEvent": {"n": 1}}
    events = [
        {"type": "TEXT_MESSAGE_CHUNK"} | rest
        for rest in (first, {"delta": "wo"}, {"messageId": "m2", "delta": "x"})
    ]
    assert [
        (e.get("messageId"), e.get("role"), e["delta"], e.get("rawEvent"))
        for e in map(as_dict, recut(map(shape, events)))
    ] == [
        ("m1", "assistant", "one ", None),
        ("m1", None, "two", {"n": 1}),
        ("m2", None, "x", None),
    ]


def test_ai_sdk_dicts_keep_their_metadata_once():
    def delta(text, **more):
        return {"type": "reasoning-delta", "id": "1", "delta": text, **more}

    metadata = {"providerMetadata": {"acme": {"signature": "s"}}}
    assert recut([delta("one two", **metadata)]) == [delta("one "), delta("two", **metadata)]


def test_a_source_may_reuse_one_dict():
    def reusing():
        chunk = chat_chunk()
        for index, text in enumerate(["one ", "two "]):
            chunk["choices"][0] |= {"index": index, "delta": {"content": text}}
            yield 0, chunk

    assert said(run_async(reusing(), chunking="word").items) == [(0, "one "), (1, "two ")]


def test_a_dialect_of_the_users_own_gets_a_fresh_copy_for_each_stream():
    class Numbered(Dialect):
        count = 0

        def claims(self, item):
            return isinstance(item, tuple)

        def texts(self, item):
            return [Text((1,))]

        def outgoing(self, item):
            self.count += 1
            return [(self.count, item[1])]

    dialect = Numbered()
    for _ in range(2):
        assert recut([(0, "one two")], dialect=dialect) == [(1, "one "), (2, "two")]


class Tokens(Dialect):
    def claims(self, item):
        return True

    def texts(self, item):
        return [Text(("text",))]


def test_a_field_that_equality_leaves_out_is_kept():
    @dataclass
    class Token:
        text: str
        span: object = field(default=None, compare=False)

    output = recut([Token("one "), Token("two three", span=7), Token(" four")], dialect=Tokens)
    assert [token.span for token in output] == [None, None, 7, None]


def test_an_array_is_kept_once():
    arrays = [None, numpy.zeros(3), None, numpy.ones(3)]
    output = recut([{"text": "a b ", "logits": array} for array in arrays], dialect=Tokens)
    kept = [item["logits"] for item in output if item.get("logits") is not None]
    assert list(map(id, kept)) == [id(arrays[1]), id(arrays[3])]


@pytest.mark.parametrize("blank", [False, [], {}, "", None])
def test_a_piece_has_the_blank_values_of_the_delta_in_which_it_begins(blank):
    output = recut([{"text": "on"}, {"text": "e two three", "flagged": blank}], dialect=Tokens)
    assert output == [
        {"text": "one "},
        {"text": "two ", "flagged": blank},
        {"text": "three", "flagged": blank},
    ]


@pytest.mark.parametrize("shape", [dict, TO_SDK["openai-responses"]], ids=["dict", "sdk"])
def test_each_piece_has_a_list_of_its_own(shape):
    source = shape(samples.openai_responses()[3])
    lists = [Dialect.get(item, "logprobs") for item in [source, *recut([source])]]
    assert lists == [[]] * 4
    assert len(set(map(id, lists))) == 4


def test_bedrocks_padding_needs_no_item_of_its_own():
    def padded(text, padding):
        return {"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": text}, "p": padding}}

    assert recut([padded("hel", "ab"), padded("lo", "c")]) == [padded("hello", "abc")]


def test_a_snapshot_starts_afresh_with_each_response():
    events = [
        event | {"snapshot": event["delta"]} if "delta" in event else event
        for event in samples.openai_responses()[:4]
    ]
    snapshots = [event["snapshot"] for event in recut(events * 2) if "snapshot" in event]
    assert snapshots == ["Sunlight ", "Sunlight bends ", "Sunlight bends in"] * 2


def test_a_snapshot_starts_afresh_with_each_message():
    message = [
        {"type": "message_start"},
        anthropic_text("a b"),
        {"type": "text", "text": "a b", "snapshot": "a b"},
    ]
    assert [event["snapshot"] for event in recut(message * 2) if "snapshot" in event] == ["a ", "a b"] * 2


@pytest.mark.parametrize("values", [("x", 1), (1, 2), ({"content": [1]}, "x")])
def test_values_that_cannot_be_joined_both_arrive(values):
    output = recut(chat_chunk(content="a", logprobs=value) for value in values)
    assert tuple(chunk["choices"][0]["logprobs"] for chunk in output) == values
