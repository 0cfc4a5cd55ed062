"""With filters, an answer is read in the less usual shapes too, and a refusal releases nothing."""

import json
import re

import pytest

from tests.asgi.exchange import NDJSON, SSE, event, exchange
from tests.asgi.test_filters import ANSWERS, JSON, TEXT, chat, hiding
from tests.asgi.test_unreadable import BROKEN, SHOWN, cause_of_502
from wordpace import TextField, smooth_stream
from wordpace.filters import HideTags, Replace

own = smooth_stream(filters=[HideTags("think")], dialect=TextField("data.answer"))
SHAPES = {
    "text field": (own, lambda text: {"data": {"answer": text}}),
    "converse": (
        hiding,
        lambda text: {
            "output": {"message": {"role": "assistant", "content": [{"text": text}]}},
            "stopReason": "end_turn",
        },
    ),
    "interactions": (
        hiding,
        lambda text: {
            "id": "v1_a",
            "object": "interaction",
            "status": "completed",
            "steps": [{"type": "model_output", "content": [{"type": "text", "text": text}]}],
        },
    ),
    "ollama": (hiding, lambda text: {"model": "m", "created_at": "now", **ANSWERS["ollama"](text)}),
}


@pytest.mark.parametrize(("transform", "answer"), SHAPES.values(), ids=SHAPES)
def test_a_whole_answer_is_filtered(transform, answer):
    seen = exchange([json.dumps(answer(TEXT)).encode()], transform, headers=JSON)
    assert json.loads(seen.body) == answer(SHOWN)


@pytest.mark.parametrize(("transform", "answer"), SHAPES.values(), ids=SHAPES)
def test_a_whole_answer_is_known_by_its_start(transform, answer):
    start = json.dumps(answer(TEXT)).encode().partition(b"more")[0]
    assert cause_of_502(exchange([start], transform, headers=JSON))


@pytest.mark.parametrize(
    ("form", "headers"), [("data: {}\n\n", SSE), ("{}\n", NDJSON)], ids=["event", "line"]
)
def test_a_whole_completion_as_one_event(form, headers):
    body = exchange([form.format(json.dumps(chat(content=TEXT))).encode()], hiding, headers=headers).body
    assert (b"secret" in body, SHOWN.encode() in body) == (False, True)


@pytest.mark.parametrize("before", [b"", event(TEXT)], ids=["alone", "as a copy"])
def test_an_unknown_event(before):
    unknown = f"data: {json.dumps({'type': 'summary', 'said': TEXT})}\n\n".encode()
    assert b"secret" not in exchange([before, unknown], hiding).body


def test_a_refusal_does_not_release_a_possible_match():
    cards = smooth_stream(filters=[Replace(re.compile(r"\d{16}"), "#")])
    body = exchange([event("Card 4242424242424"), BROKEN], cards).body
    assert (b"4242" in body, b"event: error" in body) == (False, True)


def test_unknown_events_that_spread_a_thought_are_refused():
    script = [b'data: {"say": "<thi"}\n\n', b'data: {"say": "nk>secret"}\n\n']
    body = exchange(script, smooth_stream(filters=[HideTags("think")])).body
    assert (b"secret" in body, b"event: error" in body, b"--text-field" in body) == (False, True, True)
