"""A transform for each request, the heartbeat, and the headers that a load balancer reads."""

import httpx
import pytest
from openai import OpenAI

from tests.asgi.exchange import NDJSON, SSE, UNBUFFERED, by_word, dispatched, event, exchange, pieces
from wordpace import smooth_stream
from wordpace.asgi import SmoothStreamMiddleware

BEAT = b": keep-alive\n\n"


@pytest.mark.parametrize(("path", "shown"), [("/on", ["a ", "b"]), ("/off", ["a b"])])
def test_a_function_chooses_for_each_request(path, shown):
    def choose(scope):
        return by_word if scope["path"] == "/on" else None

    seen = exchange([event("a b"), 5], choose, scope={"path": path}, heartbeat_s=2)
    assert pieces(seen.body) == shown
    assert (UNBUFFERED in seen.messages[0]["headers"]) is (BEAT in seen.body) is (path == "/on")


async def awaited(scope):
    return by_word


@pytest.mark.parametrize(
    ("choose", "error"), [(lambda scope: {}["plan"], KeyError), (str, TypeError), (awaited, TypeError)]
)
def test_a_function_that_fails_lets_nothing_pass_since_it_might_have_chosen_a_filter(choose, error):
    seen = exchange([event("a b")], choose)
    assert (seen.messages, type(seen.error)) == ([], error)


@pytest.mark.parametrize("seconds", [0, -1, "15", float("nan")])
def test_a_bad_heartbeat_raises_at_once(seconds):
    with pytest.raises((TypeError, ValueError), match="heartbeat_s must be"):
        SmoothStreamMiddleware(None, heartbeat_s=seconds)


def test_a_comment_follows_each_silence():
    seen = exchange([12, event("a "), 4, event("b "), 6, event("c")], heartbeat_s=5)
    beats = [(round(t), data) for t, data in seen.writes if b"data" not in data]
    assert beats == [(5, b"\n"), (10, b"\n"), (21, BEAT)]  # until the first event, it may be Gemini
    assert (pieces(seen.body), seen.complete) == (["a ", "b ", "c"], True)


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_gemini_gets_a_blank_line(newline):
    said = b'data: {"candidates": [{"content": {"parts": [{"text": "a "}]}}]}' + newline * 2
    seen = exchange([said, 12], headers=[*SSE, (b"content-disposition", b"attachment")], heartbeat_s=5)
    assert [data for _, data in seen.writes[1:]] == [newline] * 2


def test_there_is_none_by_default_or_in_a_body_without_comments():
    assert b"keep-alive" not in exchange([event("a"), 100]).body
    assert exchange([b"{}\n", 100], headers=NDJSON, heartbeat_s=1).body == b"{}\n"
    assert (
        exchange([b"a", 100], headers=[(b"content-type", b"text/plain")], plain_text=True, heartbeat_s=1).body
        == b"a"
    )


@pytest.mark.parametrize("seconds", [0.1, 1])
@pytest.mark.parametrize("cut", [3, 20, -1])
def test_it_never_lands_inside_an_event(cut, seconds):
    whole = event("a")
    body = exchange([whole[:cut], 5, whole[cut:], 5], heartbeat_s=seconds).body
    assert dispatched(body) == dispatched(whole)
    assert body.endswith(BEAT)


@pytest.mark.parametrize("head", ["", "id: 7\n"])
def test_the_openai_sdk_reads_the_same_text(head):
    body = exchange([3, event("a b ", head), 3, event("c", head), 3, b"data: [DONE]\n\n"], heartbeat_s=1).body
    transport = httpx.MockTransport(lambda _: httpx.Response(200, content=body))
    with OpenAI(
        api_key="none", base_url="http://127.0.0.1", http_client=httpx.Client(transport=transport)
    ) as client:
        stream = client.chat.completions.create(model="any", messages=[], stream=True)
        assert "".join(each.choices[0].delta.content for each in stream) == "a b c"
    assert body.count(b"keep-alive") > 3


def test_a_buffering_header_of_the_app_s_own_stays():
    headers = [*SSE, (b"X-Accel-Buffering", b"yes")]
    assert exchange([event("a")], headers=headers).messages[0]["headers"] == headers


def test_no_transform_turns_smoothing_off_and_that_is_logged_once(caplog):
    headers = [*SSE, (b"Cache-Control", b"no-cache, No-Transform")]
    seen = exchange([event("a b")], smooth_stream(), headers=headers, times=2)
    assert (seen.body, seen.messages[0]["headers"]) == (event("a b") * 2, headers)
    assert ["no-transform" in message for message in caplog.messages] == [True]
