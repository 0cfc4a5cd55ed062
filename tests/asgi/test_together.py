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
from wordpace import smooth_stream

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
