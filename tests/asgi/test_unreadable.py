"""With filters, a body is read however it is encoded or labelled, or else it is refused."""

import asyncio
import gzip
import json
import tracemalloc
import zlib

import anthropic
import httpx2
import openai
import pytest

from tests.asgi.exchange import NDJSON, SSE, event, exchange, pieces
from tests.asgi.test_filters import ANSWERS, JSON, TEXT, chat, gemini, hiding
from tests.kit.chunks import chat_chunk
from wordpace import smooth_stream
from wordpace.asgi import SmoothStreamMiddleware
from wordpace.asgi.codecs.framed import MAX_EVENT
from wordpace.asgi.cut_json import values_in
from wordpace.asgi.decoding import Decompressor
from wordpace.errors import UnreadableError

SHOWN = "Four and more."
GZIP = (b"content-encoding", b"gzip")
ANSWER = json.dumps(chat(content=TEXT)).encode()
TOKENS = ["<thi", "nk>secret</think>Four", " and more."]
EVENTS = b"".join(map(event, TOKENS))
LINES = b"".join(event(token)[6:-1] for token in TOKENS)


def typed(content_type):
    return [(b"content-type", content_type.encode())] if content_type else []


def one_by_one(data):
    return [bytes([byte]) for byte in data]


def cause_of_502(seen):
    assert (seen.messages[0]["status"], seen.complete, seen.error) == (502, True, None)
    assert b"secret" not in seen.body
    return json.loads(seen.body)["error"]["message"]


def ends_in_an_error_event(seen):
    last = seen.body.split(b"\n\n")[-2]
    return last.startswith(b"event: error\n") and seen.complete and b"secret" not in seen.body


# Encodings


@pytest.mark.parametrize(("name", "window"), [(b"gzip", 31), (b"deflate", 15), (b"deflate", -15)])
def test_a_compressed_stream_is_filtered_as_it_comes(name, window):
    packer = zlib.compressobj(wbits=window)
    first = packer.compress(event(TEXT)) + packer.flush(zlib.Z_SYNC_FLUSH)
    script = [*one_by_one(first), 5, packer.flush()]
    seen = exchange(script, hiding, headers=[*SSE, (b"content-encoding", name)])
    assert ("".join(pieces(seen.body)), seen.writes[0][0], seen.complete) == (SHOWN, 0, True)
    assert b"content-encoding" not in dict(seen.messages[0]["headers"])


def test_every_member_of_a_gzip_body_is_read():
    seen = exchange([gzip.compress(ANSWER[:9]) + gzip.compress(ANSWER[9:])], hiding, headers=[*JSON, GZIP])
    assert json.loads(seen.body) == chat(content=SHOWN)


def test_unpacking_takes_little_memory():
    packed = gzip.compress(bytes(20_000_000))
    tracemalloc.start()
    size = sum(map(len, Decompressor(b"gzip").feed(packed)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (size, peak < 1_000_000) == (20_000_000, True)


def test_compressed_data_that_never_says_anything_is_refused(monkeypatch):
    monkeypatch.setattr("wordpace.asgi.filtered.MAX_EVENT", 100)
    assert "larger" in cause_of_502(exchange([gzip.compress(b"")] * 20, hiding, headers=[*JSON, GZIP]))


@pytest.mark.parametrize("headers", [JSON, SSE, NDJSON, []])
@pytest.mark.parametrize("encoding", [b"br", b"zstd", b"gzip, br"])
def test_another_encoding_is_refused_at_once(headers, encoding):
    seen = exchange([60, ANSWER], hiding, headers=[*headers, (b"content-encoding", encoding)])
    assert ("encoding" in cause_of_502(seen), seen.ended_at) == (True, 0)


@pytest.mark.parametrize("data", [ANSWER, gzip.compress(ANSWER)[:-9], gzip.compress(b"{}") + ANSWER])
def test_corrupt_compression_is_refused(data):
    assert "compressed" in cause_of_502(exchange([data], hiding, headers=[*JSON, GZIP]))
    assert ends_in_an_error_event(exchange([data], hiding, headers=[*SSE, GZIP]))


def run(app, transform, **scope):
    sent = []

    async def send(message):
        sent.append(message)

    asyncio.run(SmoothStreamMiddleware(app, transform)({"type": "http", **scope}, None, send))
    return sent


@pytest.mark.parametrize(
    ("transform", "offer", "expected"),
    [
        (hiding, b"br, GZIP;q=0.5, zstd, deflate", b"gzip;q=0.5, deflate"),
        (hiding, b"br, *", b"identity"),
        (lambda scope: None, b"br, gzip", b"gzip"),
        (smooth_stream(), b"br, gzip", b"br, gzip"),
    ],
)
def test_the_app_is_asked_for_readable_encodings(transform, offer, expected):
    async def app(scope, receive, send):
        assert scope["headers"] == [(b"accept-encoding", expected)]

    run(app, transform, headers=[(b"accept-encoding", offer)])


def test_a_file_does_not_go_round_the_filters():
    async def app(scope, receive, send):
        assert scope["extensions"] == {}
        await send({"type": "http.response.start", "status": 200, "headers": JSON})
        await send({"type": "http.response.pathsend", "path": "answer.json"})

    sent = run(app, hiding, extensions={"http.response.pathsend": {}})
    assert sent[0]["status"] == 502


# JSON


@pytest.mark.parametrize("label", ["", "application/vnd.api+json", "text/json", "text/event-stream"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("indent", [None, 2])
def test_an_answer_under_any_label_and_in_any_encoding(label, encoding, indent):
    data = f"\n{json.dumps(chat(content=TEXT), indent=indent)}\n".encode(encoding)
    seen = exchange(one_by_one(data), hiding, headers=typed(label))
    assert (json.loads(seen.body), seen.complete) == (chat(content=SHOWN), True)


def test_the_charset_of_a_rewritten_answer_is_true():
    seen = exchange([ANSWER.decode().encode("utf-16")], hiding, headers=typed("text/json; charset=UTF-16"))
    assert seen.messages[0]["headers"][0] == (b"content-type", b"text/json; charset=utf-8")


@pytest.mark.parametrize("flaw", [b"\xff", b"\x01", b"\t"])
@pytest.mark.parametrize(("data", "headers"), [(ANSWER, JSON), (EVENTS, SSE), (LINES, NDJSON)])
def test_json_is_read_as_lenient_clients_read_it(flaw, data, headers):
    body = exchange([data.replace(b"secret", b"secret" + flaw)], hiding, headers=headers).body
    assert (b"secret" in body, b"more." in body) == (False, True)


@pytest.mark.parametrize("data", [EVENTS, LINES], ids=["events", "lines"])
@pytest.mark.parametrize(
    "headers",
    [
        *([], JSON, SSE, NDJSON),
        [*typed("application/jsonl"), (b"content-length", b"999")],
        [*NDJSON, (b"content-disposition", b"attachment")],
    ],
)
def test_a_stream_under_any_label(data, headers):
    seen = exchange([*one_by_one(data), 5], hiding, headers=headers)
    chunks = [json.loads(line.removeprefix(b"data:")) for line in seen.body.splitlines() if line]
    assert "".join(each["choices"][0]["delta"]["content"] for each in chunks) == SHOWN
    assert (seen.writes[0][0], b"content-length" in dict(seen.messages[0]["headers"])) == (0, False)


@pytest.mark.parametrize(
    "data",
    [
        [{"usageMetadata": {"promptTokenCount": 1}}, *(gemini({"text": token}) for token in TOKENS)],
        [chat_chunk(content=token) for token in TOKENS],
        [chat(content=TEXT)],
        chat_chunk(content=TEXT),
    ],
)
def test_chunks_and_answers_in_an_array_or_alone(data):
    body = exchange([json.dumps(data).encode()], hiding, headers=JSON).body
    assert (type(json.loads(body)), b"secret" in body, b"more." in body) == (type(data), False, True)


@pytest.mark.parametrize(
    "name", ["chat", "completions", "responses", "anthropic", "gemini", "gemini's array"]
)
def test_an_answer_that_is_cut_off_anywhere_after_its_text_began_is_refused(name):
    data = json.dumps(ANSWERS[name](TEXT)).encode()
    for end in range(data.index(b"secret"), len(data), 3):
        assert "cut off" in cause_of_502(exchange([data[:end]], hiding, headers=JSON))


def test_any_start_of_json_can_be_closed():
    data = json.dumps({"a": [1.5e-9, True, None, {}, []], 'b"]': {"c": "é\\\n{"}}).encode()
    assert all(isinstance(next(values_in(data[:end])), dict) for end in range(1, len(data)))


@pytest.mark.parametrize("data", [b")]}'\n" + ANSWER, b"{}" + ANSWER, ANSWER + b"x", b"[" * 9999 + ANSWER])
def test_an_answer_among_other_bytes_is_refused(data):
    assert cause_of_502(exchange([data], hiding, headers=JSON))


@pytest.mark.parametrize(
    "data", [ANSWER.replace(b"more", b"a" * MAX_EVENT, 1), b" " * (MAX_EVENT + 1)], ids=len
)
def test_what_may_be_a_huge_answer_is_refused_before_its_end(data):
    seen = exchange([data, 60], hiding, headers=JSON)
    assert ("16 MiB" in cause_of_502(seen), seen.ended_at) == (True, 0)


@pytest.mark.parametrize("compress", [False, True])
def test_huge_embeddings_pass_byte_for_byte(compress):
    data = b'{"object": "list", "data": [{"embedding": [' + b"0.1234567890123, " * 1_100_000 + b"1]}]}"
    data = gzip.compress(data, 1) if compress else data
    headers = JSON + [GZIP] * compress
    seen = exchange([data[:-5], data[-5:]], hiding, headers=headers)
    assert (seen.body == data, seen.messages[0]["headers"], seen.complete) == (True, headers, True)


def test_an_unlabelled_body_that_is_no_json_passes_as_it_comes():
    seen = exchange([b"\x89PNG\xff", 5, b"\0"], hiding, headers=[])
    assert (seen.writes, seen.complete) == ([(0, b"\x89PNG\xff"), (5, b"\0")], True)


def test_a_binary_event_stream_is_refused():
    seen = exchange([ANSWER], hiding, headers=typed("application/vnd.amazon.eventstream"))
    assert "binary" in cause_of_502(seen)


# Streams that have begun


def test_the_headers_and_keep_alives_of_an_event_stream_do_not_wait():
    seen = exchange([1, b"\n\n", 1, b":\n\n", 5, EVENTS], hiding)
    assert seen.times[:3] == [0, 1, 2]


BROKEN = b'data: {"choices": [{"delta": {"content": "secret\n\n'


@pytest.mark.parametrize("plain_text", [False, True])
@pytest.mark.parametrize("broken", [BROKEN, ANSWER + b"\n\n", event(TEXT)[:-1] + event(TEXT)])
def test_an_unreadable_event_ends_the_stream_at_once(broken, plain_text):
    seen = exchange(
        [event("One ") + broken + event("two"), 60, event("three"), 60], hiding, plain_text=plain_text
    )
    assert (ends_in_an_error_event(seen), pieces(seen.body), seen.error) == (True, ["One "], None)
    assert (max(seen.times), seen.ended_at) == (0, 60)


def test_an_error_of_geminis_between_events_passes():
    error = b'{\n "error": {"code": 503}\n}\n\n'
    assert exchange([event("One "), error], hiding).body.endswith(error)


def test_an_unreadable_line_ends_the_stream_with_an_error_line():
    seen = exchange([LINES, BROKEN[6:]], hiding, headers=NDJSON)
    assert "not valid" in json.loads(seen.body.splitlines()[-1])["error"]
    assert (b"secret" in seen.body, seen.complete) == (False, True)


@pytest.mark.parametrize("sdk", [openai, anthropic])
def test_the_sdks_raise_on_a_refusal(sdk):
    body = exchange([BROKEN], hiding).body
    transport = httpx2.MockTransport(lambda request: httpx2.Response(200, headers=SSE, content=body))
    client = sdk.Client(
        api_key="none", base_url="http://test", http_client=httpx2.Client(transport=transport)
    )
    create = client.chat.completions.create if sdk is openai else client.messages.create
    with pytest.raises(sdk.APIError, match="cannot read"):
        list(create(model="m", messages=[], max_tokens=1, stream=True))


def test_the_apps_own_error_of_that_type_is_not_swallowed():
    error = UnreadableError("the app's")
    assert exchange([event("One "), error], hiding).error is error


def test_events_that_begin_with_an_unknown_field_are_not_taken_for_text():
    assert "".join(pieces(exchange([b"x: 1\n" + EVENTS], hiding, plain_text=True).body)) == SHOWN


def test_an_answer_that_is_called_an_event_stream_brings_no_warning(caplog):
    exchange([ANSWER], hiding)
    assert not caplog.text


def test_an_app_that_catches_the_refusal_can_send_no_more():
    sent = []

    async def app(scope, receive, send):
        headers = [*JSON, (b"content-encoding", b"br")]
        start = {"type": "http.response.start", "status": 200, "headers": headers}
        for message in (start, {"type": "http.response.trailers"}):
            with pytest.raises(UnreadableError):
                await send(message)

    async def send(message):
        sent.append(message["type"])

    asyncio.run(SmoothStreamMiddleware(app, hiding)({"type": "http"}, None, send))
    assert sent == ["http.response.start", "http.response.body"]
