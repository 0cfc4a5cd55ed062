"""Events that arrive together say the same, whether or not they are joined before parsing."""

import json
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.asgi.exchange import NDJSON, SSE, dispatched, event, exchange, pieces
from tests.kit.chunks import chat_chunk
from tests.kit.objects import anthropic_json, chat_json
from tests.kit.servers import sse
from wordpace import Dialect, Text, smooth_stream
from wordpace.asgi.batches import Batches
from wordpace.asgi.codecs import event_stream, json_lines
from wordpace.asgi.jsontext import parse_json

WORDS = [f"w{number} " for number in range(30)]


def in_batches(events, size=8):
    """The first few come alone, as a model's do."""
    writes = [*events[:4], *(b"".join(events[at : at + size]) for at in range(4, len(events), size))]
    return [step for write in writes for step in (write, 0.1)]


def responses_json(number, text):
    return {"type": "response.output_text.delta", "item_id": "m", "delta": text, "sequence_number": number}


@pytest.mark.parametrize(
    ("headers", "events"),
    [
        (SSE, sse(map(chat_json, range(30), WORDS))),
        (SSE, sse(map(anthropic_json, WORDS), named=True)),
        (SSE, sse(map(responses_json, range(30), WORDS), named=True)),
        (NDJSON, [b'{"created_at":"%d","response":"w%d ","done":false}\n' % (n, n) for n in range(30)]),
    ],
    ids=["openai-chat", "anthropic", "openai-responses", "ollama"],
)
def test_a_batch_is_parsed_once(headers, events):
    with patch.object(
        event_stream if headers is SSE else json_lines, "parse_json", wraps=parse_json
    ) as parse:
        body = exchange(in_batches(events), smooth_stream(), headers=headers).body
    assert parse.call_count == 4 + 4
    assert all(body.count(word.encode()) == 1 for word in WORDS)


texts = st.sampled_from(["a ", "b", "", '"content": "x" ', "\\", "é\n", "\ud83c", "\udf08", None])
oddities = st.sampled_from([{}] * 8 + [{"id": "other"}, {"usage": {"n": 1}}, {"obfuscation": 7}, {"x": [1]}])


@given(st.lists(st.tuples(texts, oddities), min_size=2, max_size=12), st.integers(2, 4), st.integers(0, 300))
def test_joining_changes_no_text_or_metadata(rows, size, cut):
    rows = [("so ", {})] * 4 + rows
    script = in_batches(sse(chat_json(n, text) | more for n, (text, more) in enumerate(rows)), size)
    script[-2:-1] = [script[-2][:cut], 0.01, script[-2][cut:]]

    def said():
        chunks = [json.loads(data) for _, _, data in dispatched(exchange(script, smooth_stream()).body)]
        text = [(each["id"], c) for each in chunks for c in each["choices"][0]["delta"].get("content") or ""]
        padding = sorted("".join(str(each.get("obfuscation", "")) for each in chunks))
        return text, padding, sum("x" in each for each in chunks), any(each.get("usage") for each in chunks)

    with patch.object(Batches, "learn"):
        expected = said()
    assert said() == expected


@pytest.mark.parametrize(("head", "more", "kept"), [("", {"x": [1]}, b'"x"'), (": note\n", {}, b": note")])
def test_what_cannot_be_joined_is_kept_each_time(head, more, kept):
    data = json.dumps(chat_chunk(content="a ") | more)
    events = [f"data: {data}\n{head}\n".encode()] * 12
    assert exchange(in_batches(events), smooth_stream()).body.count(kept) == 12


def test_a_broken_event_does_not_spoil_its_batch():
    broken = event("X").replace(b"X", b"\xff")
    before, _, after = exchange(
        in_batches([*[event("a ")] * 5, broken, event("b ")]), smooth_stream()
    ).body.partition(broken)
    assert ("".join(pieces(before)), pieces(after)) == ("a " * 5, ["b "])


def test_a_users_dialect_sees_every_event():
    class UntilStop(Dialect):
        def claims(self, item):
            return self.get(item, "token") not in (None, "STOP")

        def texts(self, item):
            return [Text(("token",))]

    events = sse({"token": token} for token in [*WORDS[:5], "end", "STOP"])
    assert exchange(in_batches(events), smooth_stream(dialect=UntilStop)).body.endswith(events[-1])


def test_at_a_fixed_pause_nothing_is_joined():
    seen = exchange(
        in_batches([event("a ")] * 5 + [event(" b")]), smooth_stream(delay_in_ms=1, chunking="word")
    )
    assert pieces(seen.body)[-2:] == ["a ", " b"]


def test_a_piece_of_a_batch_has_a_number_that_is_safe_to_resume_from():
    events = sse(map(responses_json, range(30), WORDS))
    shown = ""
    for _, _, data in dispatched(exchange(in_batches(events), smooth_stream()).body):
        shown += json.loads(data)["delta"]
        assert shown.startswith("".join(WORDS[: json.loads(data)["sequence_number"] + 1]))
