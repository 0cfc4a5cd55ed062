"""The middleware on the formats that it knows."""

import asyncio
import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.asgi.exchange import NDJSON, SSE, UNBUFFERED, dispatched, event, exchange, pieces, text_in
from tests.kit import samples
from tests.kit.chunks import chat_chunk
from wordpace import smooth_stream
from wordpace.asgi import SmoothStreamMiddleware
from wordpace.asgi.codecs.framed import MAX_EVENT
from wordpace.recordings.virtual_time import run_virtually


@st.composite
def bodies(draw):
    """One answer, in any spelling that the WHATWG allows."""
    lines = []
    for number, text in enumerate(["Un caf", "é 虹", "🌈 deux\u2028 trois"]):
        lines += draw(st.sampled_from([[], [": still here"], [": hi", ""], [""], ["retry: 5", ""]]))
        lines += draw(st.sampled_from([[], [f"id: {number}"], ["retry:7"]]))
        data = json.dumps(
            chat_chunk(content=text), ensure_ascii=False, indent=draw(st.sampled_from([None, 1]))
        )
        lines += [
            "event:say",
            *(draw(st.sampled_from(["data:", "data: "])) + line for line in data.split("\n")),
            "",
        ]
    newline = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    return (draw(st.sampled_from(["", "\ufeff"])) + newline.join([*lines, "data: [DONE]", "", ""])).encode()


def cut(body, places):
    edges = sorted({0, len(body), *(place % len(body) for place in places)})
    return [body[start:end] for start, end in pairwise(edges)]


places = st.sets(st.integers(0, 3000), max_size=40) | st.just(range(3000))


@given(body=bodies(), places=places)
def test_the_events_do_not_depend_on_where_the_bytes_are_cut(body, places):
    whole, in_parts = exchange([body]).body, exchange(cut(body, places)).body
    assert dispatched(in_parts) == dispatched(whole)
    assert pieces(whole) == ["Un ", "café ", "虹🌈 ", "deux\u2028 ", "trois"]
    assert [name for name, _, _ in dispatched(whole)] == ["say"] * 5 + [""]
    for kept in (b": still here", b": hi", b"retry: 5", b"retry:7"):
        assert in_parts.count(kept) == body.count(kept)


@given(body=bodies(), places=places)
def test_a_stream_in_no_dialect_keeps_its_bytes(body, places):
    body = body.replace(b"chat.completion", b"stock").replace(b"choices", b"prices")
    assert exchange(cut(body, places)).body == body


@given(places=places, newline=st.sampled_from(["\n", "\r\n"]), last=st.booleans())
def test_json_lines(places, newline, last):
    body = (newline.join(map(json.dumps, samples.ollama())) + newline * last).encode()
    lines = [json.loads(line) for line in exchange(cut(body, places), headers=NDJSON).body.splitlines()]
    assert [text.strip() for line in lines if (text := line["message"]["content"])] == samples.TEXT.split()
    assert [line["done"] for line in lines] == [False] * (len(lines) - 1) + [True]


@pytest.mark.parametrize(
    "strange",
    [
        b'data:{ "usage" : 1.50 }\r\n: note\r\nfuture: x\r\n\r\n',
        b"data: not json\n\n",
        b'data: "two words"\n\n',
        b'data: {"choices": [{"delta": {"content": "caf\xe9 au lait"}}]}\n\n',
        b"data: " + b"[" * 100_000 + b"\n\n",
        b"event: done\n\n",
    ],
    ids=lambda raw: repr(raw[:20]),
)
def test_an_event_that_is_not_recut_keeps_its_bytes_and_place(strange):
    before, found, after = exchange([event("one tw"), strange, event("o")]).body.partition(strange)
    assert (pieces(before), found, pieces(after)) == (["one ", "tw"], strange, ["o"])


@pytest.mark.parametrize("size", [65_536, 10**9])
def test_an_event_past_the_limit_is_passed_on_unparsed(size):
    huge = event("two words " * (MAX_EVENT // 10 + 20_000))
    body = event("one ") + huge + b": hi\n\n" + event("two three")
    before, found, after = exchange(
        [body[at : at + size] for at in range(0, len(body), size)]
    ).body.partition(huge)
    assert (pieces(before), len(found), pieces(after)) == (["one "], len(huge), ["two ", "three"])


def test_a_client_that_reconnects_after_any_event_loses_no_text():
    ping = b'id: 1\ndata: {"type": "ping"}\n\n'
    script = [event("one two thr", "id: 0\n"), ping, event("ee fo", "id: 2\n"), event("ur", "id: 3\n")]
    script.append(b"id: 4\ndata: [DONE]\n\n")
    shown, seen = "", dispatched(exchange(script).body)
    for _, last_id, data in seen:
        shown += text_in(data)
        assert shown.startswith("".join(pieces(b"".join(script[: int(last_id or -1) + 1]))))
    assert [(last_id, text_in(data)) for _, last_id, data in seen] == [
        *[("", "one "), ("", "two "), ("", ""), ("0", "three "), ("3", "four"), ("4", "")]
    ]


@pytest.mark.parametrize("keep_alive", [b": hi\n\n", b": hi\n", b'event: ping\ndata: {"type": "ping"}\n\n'])
@pytest.mark.parametrize("pause", [0, 0.5])
def test_a_keep_alive_is_not_held_up_and_cuts_no_word(keep_alive, pause):
    script = [event("word " * 30 + "hel"), *[pause][: bool(pause)], keep_alive, 60, event("lo")]
    seen = exchange(script, smooth_stream(chunking="word", delay_in_ms=100))
    assert pieces(seen.body)[-1] == "hello"
    assert [
        t for t, m in zip(seen.times, seen.messages, strict=True) if keep_alive in m.get("body", b"")
    ] == [pause]


@pytest.mark.parametrize(
    "response",
    [
        {"headers": [(b"content-type", b"application/json"), (b"content-length", b"9")]},
        {"headers": [*SSE, (b"Content-Encoding", b"gzip")]},
        {"status": 429},
    ],
)
def test_other_responses_pass_untouched_and_unbuffered(response):
    seen = exchange([event("one two")[:9], 1, event("one two")[9:]], **response)
    assert [message.get("body") for message in seen.messages[1:]] == [
        event("one two")[:9],
        event("one two")[9:],
        None,
    ]
    assert seen.messages[0]["headers"] == response.get("headers", SSE)
    assert seen.times == [0, 0, 1, 1]


@pytest.mark.parametrize("kind", ["websocket", "lifespan"])
def test_other_scopes_get_the_servers_own_callables(kind):
    async def app(*arguments):
        seen.extend(arguments)

    seen, arguments = [], [{"type": kind}, object(), object()]
    run_virtually(SmoothStreamMiddleware(app)(*arguments))
    assert seen == arguments


def test_a_length_that_no_longer_holds_is_dropped():
    assert exchange([event("a b")], headers=[*SSE, (b"content-length", b"9")]).messages[0]["headers"] == [
        *SSE,
        UNBUFFERED,
    ]


def test_a_failing_app_delivers_its_text_and_leaves_the_stream_broken():
    error = OSError("the model died")
    seen = exchange([event("word " * 40 + "hal"), error], smooth_stream(delay_in_ms=100))
    assert "".join(pieces(seen.body)) == "word " * 40 + "hal"
    assert (seen.error, seen.complete, seen.ended_at) == (error, False, 0)


def test_a_failing_chunking_function_breaks_the_stream():
    seen = exchange([event("one"), 1, event("two")], smooth_stream(chunking=lambda buffer: "?"))
    assert "non-empty prefix" in str(seen.error)
    assert (pieces(seen.body), seen.complete) == (["one"], False)


def test_a_client_that_leaves_ends_the_pacing():
    seen = exchange([event("word " * 1000)], smooth_stream(delay_in_ms=100), leave_at=1.05)
    assert (len(pieces(seen.body)), seen.error, seen.ended_at) == (11, None, 1.05)


def test_a_client_that_stops_reading_stops_the_app():
    burst = event("word " * 1000)
    seen = exchange([burst, 0.1] * 1000, smooth_stream(), stop_reading_at=1, leave_at=500)
    assert seen.app_sent <= 12 * len(burst)


def test_the_app_still_gets_the_whole_request_and_the_disconnect():
    messages = [
        {"type": "http.request", "body": part, "more_body": part != b"c"} for part in (b"a", b"b", b"c")
    ]
    messages.append({"type": "http.disconnect"})
    coming, received = iter(messages), []

    async def app(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": SSE})
        for _ in messages:
            await asyncio.sleep(1)
            received.append(await receive())

    middleware = SmoothStreamMiddleware(app)
    run_virtually(
        middleware({"type": "http"}, lambda: asyncio.sleep(0, next(coming)), lambda _: asyncio.sleep(0))
    )
    assert received == messages


def test_a_transform_that_was_not_called_is_refused():
    with pytest.raises(TypeError, match=r"the result of smooth_stream\(\.\.\.\)"):
        SmoothStreamMiddleware(None, smooth_stream)


def test_a_client_that_reconnects_loses_no_lanes_text():
    said = [(0, "one two three fo"), (1, "uno "), (1, "dos "), (0, "ur"), (1, "tres")]
    script = [
        f"id: {number}\ndata: {json.dumps(chat_chunk(index=lane, content=text))}\n\n".encode()
        for number, (lane, text) in enumerate(said)
    ]
    smooth = smooth_stream(parallel=True, chunking="word", delay_in_ms=10)
    shown, seen = ["", ""], dispatched(exchange([*script, b"id: 5\ndata: [DONE]\n\n"], smooth).body)
    for _, last_id, data in seen[:-1]:
        shown[json.loads(data)["choices"][0]["index"]] += text_in(data)
        for lane in range(2):
            assert shown[lane].startswith(
                "".join(text for n, text in said[: int(last_id or -1) + 1] if n == lane)
            )
    assert [text_in(data) for _, _, data in seen[:2]] == ["one ", "uno "]
    assert [last_id for _, last_id, _ in seen[-2:]] == ["3", "5"]
