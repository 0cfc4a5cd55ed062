"""No text is lost or repeated when a stream changes from smoothed to passed, or back."""

import json
import random

import pytest

from tests.asgi import exchange as kit
from tests.asgi.exchange import NDJSON, SSE, event, exchange, pieces
from tests.kit.formats import ollama_chunk
from wordpace import smooth_stream
from wordpace.asgi import SmoothStreamMiddleware
from wordpace.filters import HideTags

WORDS = [f"word{number} and more " for number in range(30)]


@pytest.fixture
def bodies(monkeypatch):
    made = []

    class Keeping(SmoothStreamMiddleware):
        def _smoothed(self, *arguments, **options):
            made.append(super()._smoothed(*arguments, **options))
            return made[-1]

    monkeypatch.setattr(kit, "SmoothStreamMiddleware", Keeping)
    return made


def switching(parts, bodies, chance):
    is_passed = False
    for part in parts:
        yield part
        if pause := chance.choice([0, 0.01, 0.2]):
            yield pause
        if bodies and chance.random() < 0.3:
            is_passed = not bodies[-1].resume_smoothing() if is_passed else not bodies[-1].stop_smoothing()


def cut_anywhere(events, chance):
    for each in events:
        at = chance.choice([0, 0, chance.randrange(len(each)), len(each) - 1])
        yield from filter(None, (each[:at], each[at:]))


@pytest.mark.parametrize("filters", [[], [HideTags("think")]], ids=["unread", "filtered"])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_events(newline, filters, bodies):
    thought = ["<thi", "nk>secret", "</think>"] if filters else []
    events = [event(text).replace(b"\n", newline) for text in [*WORDS[:9], *thought, *WORDS[9:]]]
    for seed in range(15):
        chance = random.Random(seed)
        bodies.clear()
        seen = exchange(
            switching(cut_anywhere(events, chance), bodies, chance), smooth_stream(filters=filters)
        )
        assert ("".join(pieces(seen.body)), seen.complete) == ("".join(WORDS), True), seed


def test_lines(bodies):
    lines = [json.dumps(ollama_chunk(content=text)).encode() + b"\n" for text in WORDS]
    for seed in range(15):
        chance = random.Random(seed)
        bodies.clear()
        body = exchange(
            switching(cut_anywhere(lines, chance), bodies, chance), smooth_stream(), headers=NDJSON
        ).body
        assert "".join(json.loads(line)["message"]["content"] for line in body.splitlines()) == "".join(WORDS)


@pytest.mark.parametrize("filters", [[], [HideTags("think")]], ids=["unread", "filtered"])
def test_a_passed_stream_is_not_cut_and_a_resumed_one_is(filters, bodies):
    def script():
        yield from (event("one two "), 2)
        bodies[0].stop_smoothing()
        yield from (event("three four ") + event("five six "), 2)
        bodies[0].resume_smoothing()
        yield event("seven eight")

    seen = exchange(script(), smooth_stream(chunking="word", filters=filters), headers=SSE)
    expected = [["one "], ["two "], ["three four ", "five six "], ["seven "], ["eight"]]
    assert ["".join(pieces(data)) for _, data in seen.writes] == ["".join(each) for each in expected]


def test_a_stream_of_snapshots_stays_passed(bodies):
    def script():
        bodies[0].stop_smoothing()
        yield b'data: "one two"\n\n'
        assert not bodies[0].resume_smoothing()

    assert exchange(script(), smooth_stream(cumulative=True), plain_text=True).error is None
