"""Backends' own shapes: plain text, named fields, and what is logged when none is known."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.asgi.exchange import NDJSON, dispatched, event, exchange
from tests.kit.chunks import chat_chunk
from tests.kit.servers import sse
from wordpace import TextField, smooth_stream
from wordpace.asgi import SmoothStreamMiddleware

PLAIN = [(b"content-type", b"text/plain; charset=UTF-8")]
tokens = st.lists(
    st.text(["a", " ", "\n", "é", "虹", "🌈", ":", "\u2028", "4"], min_size=1), min_size=1, max_size=6
)


def bare(text):
    return "".join(f"data: {line}\n" for line in text.split("\n")).encode() + b"\n"


def data_of(script, *transform, plain_text=True):
    return [data for _, _, data in dispatched(exchange(script, *transform, plain_text=plain_text).body)]


@given(tokens=tokens, chunking=st.sampled_from(["auto", "character"]))
def test_bare_text_survives(tokens, chunking):
    *said, done = data_of([*map(bare, tokens), bare("[DONE]")], smooth_stream(chunking=chunking))
    assert ("".join(said), done) == ("".join(tokens), "[DONE]")


@pytest.mark.parametrize(
    ("sent", "received"),
    [
        (["Hel", "lo wor", "ld", "[DONE]"], ["Hello ", "world", "[DONE]"]),
        (['"Hel"', '"lo\\nwor"', '"ld"', "[DONE]"], ['"Hello\\n"', '"world"', "[DONE]"]),
        (["It is 4", "2", " or ", "true"], ["It ", "is ", "42 ", "or ", "true"]),
        (["She said ", '"yes sir"'], ["She ", "said ", '"yes sir"']),
        (['"a b"', "not quoted"], ['"a "', '"b"', "not quoted"]),
        (
            ["one tw", '{"sources": ["a b"]}', "", "o", "<END>"],
            ["one ", "tw", '{"sources": ["a b"]}', "", "o", "<END>"],
        ),
        (["say [DO", "NE]"], ["say ", "[D", "ONE]"]),
        (['"say [DO"', '"NE]"'], ['"say "', '"[D"', '"ONE]"']),
        *[(["a wor", end], ["a ", "wor", end]) for end in ("DONE", "__END__", "[done]", "[ERROR] too fast")],
    ],
)
def test_plain_events(sent, received):
    assert data_of(list(map(bare, sent))) == received
    assert data_of(list(map(bare, sent)), plain_text=False) == sent


def test_a_named_event_is_not_plain_text():
    script = [b"event: status\ndata: Searching the web\n\n", b"event: message\ndata: a b\n\n"]
    assert data_of(script) == ["Searching the web", "a ", "b"]


def test_json_lines_of_strings():
    assert exchange([b'"one tw"\n"o"\n'], headers=NDJSON, plain_text=True).body == b'"one "\n"two"\n'
    assert exchange([b'"one tw"\n"o"\n'], headers=NDJSON).body == b'"one tw"\n"o"\n'


def test_a_plain_body_is_cut_between_characters():
    body = "café 虹🌈 ok".encode()
    seen = exchange([body[at : at + 1] for at in range(len(body))], headers=PLAIN, plain_text=True)
    assert [data.decode() for _, data in seen.writes] == ["café ", "虹🌈 ", "ok"]


@given(st.lists(st.binary(max_size=6) | st.just(0.7), max_size=8))
def test_a_plain_body_keeps_its_bytes(script):
    seen = exchange(script, smooth_stream(), headers=PLAIN, plain_text=True)
    assert seen.body == b"".join(step for step in script if isinstance(step, bytes))


@pytest.mark.parametrize(
    ("headers", "plain_text"),
    [
        (PLAIN, False),
        ([*PLAIN, (b"content-length", b"7")], True),
        ([(b"content-type", b"text/plain; charset=utf-16")], True),
    ],
)
def test_other_plain_bodies_pass(headers, plain_text):
    seen = exchange([b"one two"], headers=headers, plain_text=plain_text)
    assert (seen.messages[0]["headers"], seen.writes) == (headers, [(0, b"one two")])


def test_plain_text_must_be_a_switch():
    with pytest.raises(TypeError, match="plain_text must be True or False"):
        SmoothStreamMiddleware(None, plain_text="yes")


def test_a_text_field():
    shape = TextField("token", when={"type": "text"}, varying=["at"])
    said = [("text", "one tw"), ("text", "o three"), ("status", "all done")]
    script = sse({"type": kind, "token": text, "at": at} for at, (kind, text) in enumerate(said))
    found = map(json.loads, data_of(script, smooth_stream(dialect=shape, delay_in_ms=None)))
    assert [(each["token"], each["at"]) for each in found] == [
        ("one ", 0),
        ("two ", 1),
        ("three", 1),
        ("all done", 2),
    ]


def test_a_field_that_every_event_had_is_on_every_piece():
    script = sse([{"t": "a b", "done": False, "refs": []}, {"t": " c d", "done": True, "refs": [1]}])
    found = map(json.loads, data_of(script, smooth_stream(dialect=TextField("t"), delay_in_ms=None)))
    assert [(each["done"], each["refs"]) for each in found] == [(False, [])] * 3 + [(True, [1])]


def test_kinds():
    script = sse([chat_chunk(reasoning="a b"), chat_chunk(content="c d")])
    found = map(json.loads, data_of(script, smooth_stream(kinds={"text"}, delay_in_ms=None)))
    assert [each["choices"][0]["delta"] for each in found] == [
        {"reasoning": "a b"},
        {"content": "c "},
        {"content": "d"},
    ]


def test_unknown_events_are_logged_once_without_their_values(caplog):
    exchange(sse([{"type": "start"}, *[{"type": "word", "data": {"token": "secret"}}] * 3]), times=2)
    (message,) = caplog.messages
    assert "'type', 'data.token'" in message
    assert "--text-field" in message
    assert "secret" not in message


def test_an_endless_stream_of_bare_text_is_logged(caplog):
    exchange([bare("secret"), 0.1] * 100, leave_at=8)
    (message,) = caplog.messages
    assert "plain_text=True" in message
    assert "secret" not in message


def test_only_so_many_shapes_are_logged(caplog):
    exchange((step for number in range(30) for step in [*sse([{f"key{number}": 1}]), None]), times=30)
    assert len(caplog.messages) == 10


@pytest.mark.parametrize(
    "script",
    [
        [*sse([{"sources": []}] * 3), event("Hi")],
        [*sse([chat_chunk(tool_calls=[{"index": 0}])] * 2), bare("[DONE]")],
        [b": hi\n\n"] * 60,
        sse([{"type": "error", "message": "no"}]),
    ],
)
def test_known_streams_are_not_logged(script, caplog):
    exchange(script)
    assert not caplog.messages
