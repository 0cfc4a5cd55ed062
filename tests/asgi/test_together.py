"""Events that arrive in one write give the pieces that they would give apart."""

import json
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.asgi.exchange import dispatched, event, exchange, pieces
from tests.kit.chunks import delta
from tests.kit.objects import chat_json
from tests.kit.servers import sse
from tests.kit.smoothers import played
from wordpace import TextField, smooth_stream
from wordpace.asgi.together import joined
from wordpace.dialects.parts import Delta

WORDS = [f"w{number} " for number in range(30)]


def in_writes(events, size=8):
    """The first few come alone, as a model's do."""
    writes = [*events[:4], *(b"".join(events[at : at + size]) for at in range(4, len(events), size))]
    return [step for write in writes for step in (write, 0.1)]


def test_a_marker_is_an_item_of_its_own_as_on_any_route():
    texts = ["So ", "it ", "is ", "not ", "hard.", "</think>", "The "]
    directly = [text for _, text in played([(min(n, 4) / 10, text) for n, text in enumerate(texts)])]
    assert pieces(exchange(in_writes(list(map(event, texts))), smooth_stream()).body) == directly
    assert "</think>" in directly


def test_each_comment_is_kept():
    assert (
        exchange(in_writes([event("a ")[:-1] + b": note\n\n"] * 12), smooth_stream()).body.count(b": note")
        == 12
    )


def test_a_broken_event_does_not_spoil_the_others():
    broken = event("X").replace(b"X", b"\xff")
    body = exchange(in_writes([*[event("a ")] * 5, broken, event("b ")]), smooth_stream()).body
    before, _, after = body.partition(broken)
    assert ("".join(pieces(before)), pieces(after)) == ("a " * 5, ["b "])


@pytest.mark.parametrize(
    ("make", "text", "mark"),
    [
        (
            lambda text: {"type": "response.output_text.delta", "delta": text},
            lambda item: item["delta"],
            "sequence_number",
        ),
        (lambda text: delta(text) | {"traceId": "t"}, lambda item: item["payload"]["text"], "index"),
    ],
    ids=["responses", "mastra"],
)
@pytest.mark.parametrize("chunking", ["auto", "character"])
def test_each_piece_has_a_number_that_is_safe_to_resume_from(make, text, mark, chunking):
    events, shown = sse(make(word) | {mark: number} for number, word in enumerate(WORDS)), ""
    for _, _, data in dispatched(exchange(in_writes(events), smooth_stream(chunking=chunking)).body):
        shown += text(item := json.loads(data))
        assert shown.startswith("".join(WORDS[: item[mark] + 1]))
    assert (shown, item[mark]) == ("".join(WORDS), 29)


def test_a_space_stays_on_the_side_on_which_the_source_sends_it():
    body = exchange([b"data: Light\n\ndata:  bends twice\n\n"], plain_text=True).body
    assert [data for _, _, data in dispatched(body)] == ["Light", " bends", " twice"]


texts = st.sampled_from(["a ", "b", "", "<x>", "é\n", "\ud83c", "\udf08", None])
oddities = st.sampled_from([{}] * 8 + [{"id": "other"}, {"usage": {"n": 1}}, {"obfuscation": 7}, {"x": [1]}])


@given(st.lists(st.tuples(texts, oddities), min_size=2, max_size=12), st.integers(2, 4))
def test_joining_changes_no_text_or_metadata(rows, size):
    rows = [("so ", {})] * 4 + rows
    script = in_writes(sse(chat_json(n, text) | more for n, (text, more) in enumerate(rows)), size)

    def said():
        chunks = [json.loads(data) for _, _, data in dispatched(exchange(script, smooth_stream()).body)]
        text = [c for each in chunks for c in each["choices"][0]["delta"].get("content") or ""]
        padding = sorted("".join(str(each.get("obfuscation", "")) for each in chunks))
        return text, padding, any("x" in each for each in chunks), any(each.get("usage") for each in chunks)

    with patch("wordpace.asgi.events.joined", list):
        expected = said()
    assert said() == expected


def test_at_a_fixed_pause_nothing_is_joined():
    script = in_writes([event("a ")] * 5 + [event(" b")])
    assert pieces(exchange(script, smooth_stream(delay_in_ms=1, chunking="word")).body)[-2:] == ["a ", " b"]


def test_a_signature_stays_with_its_text():
    parts = [{"text": "one two ", "thoughtSignature": "c2ln"}, {"text": "three four"}]
    body = exchange(
        [b"".join(sse({"candidates": [{"content": {"parts": [part]}}]} for part in parts))], smooth_stream()
    ).body
    assert [("two" in data) for _, _, data in dispatched(body) if "c2ln" in data] == [True]


def deltas_of(events, **options):
    """Return the texts that the smoother gets for one write of these events, in mid-stream."""
    texts = []

    def spy(parts):
        result = joined(parts)
        texts.extend(part.text for part in result if isinstance(part, Delta))
        return result

    with patch("wordpace.asgi.events.joined", spy):
        seen = exchange([events[0], 0.1, events[0], 0.1, b"".join(events)], smooth_stream(**options))
    assert seen.error is None
    return texts


def chunks(texts, *, in_chunk=(), in_choice=(), in_delta=()):
    """Return an event for each text, all with the same further fields."""
    items = [chat_json(1, text) | dict(in_chunk) for text in texts]
    for item in items:
        item["choices"][0].update(in_choice)
        item["choices"][0]["delta"].update(in_delta)
    return list(sse(items))


THREE = ["a ", "b ", "c "]


@pytest.mark.parametrize(
    "events",
    [
        [event(text) for text in THREE],
        chunks(THREE, in_chunk={"obfuscation": "xyz"}),
        [event(text)[:-1] + b": note\n\n" for text in THREE],
    ],
    ids=["plain", "padded", "with comments"],
)
def test_tokens_in_one_write_become_one_delta(events):
    assert deltas_of(events) == ["a b c "]


@pytest.mark.parametrize(
    "fields",
    [
        {"in_delta": {"role": "assistant"}},
        {"in_chunk": {"unheard_of": "x"}},
        {"in_choice": {"logprobs": {"content": [{"token": "t"}]}}},
        {"in_chunk": {"moderation": "passed"}},
    ],
    ids=["metadata at the start", "an unknown field", "logprobs", "a string that is no padding"],
)
def test_tokens_with_more_than_padding_are_not_joined(fields):
    assert deltas_of(chunks(THREE, **fields)) == THREE


def test_a_marker_is_joined_to_neither_side():
    assert deltas_of(chunks(["a ", "b ", "<x>", "c ", "d "])) == ["a b ", "<x>", "c d "]


def test_tokens_are_not_joined_across_another_event():
    assert deltas_of([event("a "), b'data: {"ping": true}\n\n', event("b ")]) == ["a ", "b "]


def test_tokens_in_different_envelopes_are_not_joined():
    assert deltas_of([*chunks(["a "]), *chunks(["b "], in_chunk={"model": "other"})]) == ["a ", "b "]


def test_tokens_are_not_joined_if_a_piece_takes_the_fields_of_its_last_delta():
    events = list(sse({"token": text} for text in THREE))
    assert deltas_of(events, dialect=TextField("token")) == THREE


def test_a_joined_delta_has_at_most_256_characters():
    assert [len(text) for text in deltas_of(chunks(["a" * 128] * 3))] == [256, 128]
