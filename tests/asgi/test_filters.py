"""With filters, no answer on the wire passes unread."""

import gzip
import json

import pytest

from tests.asgi.exchange import NDJSON, SSE, event, exchange, pieces
from wordpace import smooth_stream
from wordpace.asgi.codecs.framed import MAX_EVENT
from wordpace.filters import ExtractReasoning, HideTags

hiding = smooth_stream(filters=[HideTags("think")], delay_in_ms=None, chunking="word")
TEXT = "<think>secret</think>Four and more."
JSON = [(b"content-type", b"application/json"), (b"etag", b"1")]


def test_an_event_that_stalls_half_way_waits():
    data = event(TEXT)
    assert "".join(pieces(exchange([data[:150], 5, data[150:]], hiding).body)) == "Four and more."


@pytest.mark.parametrize(
    "script", [[b"x: 1\n", event(TEXT)], [event(TEXT).rstrip()], [event(TEXT), event(TEXT)[:-70]]]
)
def test_an_event_with_an_odd_beginning_or_no_end(script):
    body = exchange(script, hiding).body
    assert ("".join(pieces(body)), b"secret" in body) == ("Four and more.", False)


@pytest.mark.parametrize(
    "options",
    [
        {"headers": [*SSE, (b"cache-control", b"no-cache, no-transform")]},
        {"scope": {"method": "GET", "path": "/v1/responses/r1", "query_string": b"stream=true"}},
        {"status": 201},
    ],
)
def test_a_response_that_may_not_be_cut_is_filtered_and_not_paced(options):
    seen = exchange([event(TEXT)], smooth_stream(filters=[HideTags("think")]), **options)
    assert (pieces(seen.body), max(seen.times)) == (["Four and more."], 0)


def test_events_that_are_called_an_attachment_are_read():
    seen = exchange([event(TEXT)], hiding, headers=[*SSE, (b"content-disposition", b"attachment")])
    assert pieces(seen.body) == ["Four ", "and ", "more."]


@pytest.mark.parametrize(
    ("script", "headers", "cause"),
    [
        ([event(TEXT + "a" * MAX_EVENT)], SSE, "16 MiB"),
        ([event(TEXT + "a" * MAX_EVENT)[6:-2]], NDJSON, "16 MiB"),
    ],
    ids=["huge", "huge and unfinished"],
)
def test_what_cannot_be_read_is_refused(script, headers, cause, caplog):
    seen = exchange(script, hiding, headers=headers)
    assert (b"secret" in seen.body, seen.complete, seen.error) == (False, True, None)
    assert (cause.encode() in seen.body, cause in caplog.text) == (True, True)


def chat(**message):
    return {"object": "chat.completion", "choices": [{"message": message, "logprobs": None}] * 2}


def gemini(*parts):
    return {"candidates": [{"content": {"parts": list(parts)}}]}


ANSWERS = {
    "chat": lambda text: chat(content=text),
    "completions": lambda text: {"object": "text_completion", "choices": [{"text": text}]},
    "responses": lambda text: {"object": "response", "output": [{"content": [{"text": text}]}]},
    "anthropic": lambda text: {"type": "message", "content": [{"type": "text", "text": text}]},
    "gemini": lambda text: gemini({"text": text}),
    "gemini's array": lambda text: [gemini({"text": text})],
    "ollama": lambda text: {"message": {"role": "assistant", "content": text}, "done": True},
}


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("answer", ANSWERS.values(), ids=ANSWERS)
def test_an_answer_that_was_not_streamed(answer, compress):
    data = (gzip.compress if compress else bytes)(json.dumps(answer(TEXT)).encode())
    seen = exchange([data[:9], data[9:]], hiding, headers=JSON + [(b"content-encoding", b"gzip")] * compress)
    assert json.loads(seen.body) == answer("Four and more.")
    assert seen.messages[0]["headers"] == [JSON[0], (b"content-length", b"%d" % len(seen.body))]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (chat(content="<think>Hm</think>Yes"), chat(content="Yes", reasoning_content="Hm")),
        (gemini({"text": "<think>H"}, {"text": "m</think>Yes"}), None),
    ],
)
def test_a_thought_in_such_an_answer_becomes_reasoning(answer, expected):
    thought = [{"text": "H", "thought": True}, {"text": ""}, {"text": "m", "thought": True}, {"text": "Yes"}]
    seen = exchange(
        [json.dumps(answer).encode()], smooth_stream(filters=[ExtractReasoning("think")]), headers=JSON
    )
    assert json.loads(seen.body) == (expected or gemini(*thought))


def test_its_logprobs_go():
    answer = {"choices": [{"message": {"content": TEXT}, "logprobs": {"content": [{"token": "secret"}]}}]}
    assert b"secret" not in exchange([json.dumps(answer).encode()], hiding, headers=JSON).body


@pytest.mark.parametrize(
    "data",
    [b'{ "note": "<think>a</think>", "n": 1.50 }', b"[1, 2", b"", json.dumps(chat(content="Yes")).encode()],
)
def test_other_json_passes_byte_for_byte(data):
    seen = exchange([data], hiding, headers=JSON)
    assert (seen.body, seen.messages[0]["headers"], seen.complete) == (data, JSON, True)
