"""A stream that works without the middleware works with it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.asgi.exchange import NDJSON, SSE, UNBUFFERED, event, exchange, pieces
from tests.kit import samples
from tests.kit.servers import sse
from wordpace import TextField, smooth_stream
from wordpace.dialects.fields import put


@pytest.mark.parametrize("headers", [SSE, NDJSON])
def test_bare_tokens_under_another_label_are_not_held(headers):
    tokens = [b"Hello", b" there\n\n", b"Big", b" data"]
    seen = exchange([step for token in tokens for step in (token, 1)], smooth_stream(), headers=headers)
    assert [(at, b"".join(data for t, data in seen.writes if t == at)) for at in range(4)] == list(
        enumerate(tokens)
    )


@pytest.mark.parametrize(
    ("headers", "write"), [(SSE, b'data: {"a": 1}\n'), (SSE, b"i"), (NDJSON, b'{"a": 1}')]
)
def test_what_only_begins_like_an_event_waits_half_the_bound_and_then_flows(headers, write):
    seen = exchange([write, 1] * 3, smooth_stream(max_lag_ms=600), headers=headers)
    assert seen.writes == [(0.3, write), (1, write), (2, write)]


@given(
    st.lists(
        st.lists(st.sampled_from([b"\n", b"data:", b"i", b":", b"{", b"\xef", b"x"])).map(b"".join),
        max_size=6,
    ),
    st.sampled_from([SSE, NDJSON]),
)
def test_any_body_keeps_its_bytes_and_the_bound(writes, headers):
    seen = exchange([step for write in writes for step in (write, 0.3)], smooth_stream(), headers=headers)
    assert seen.body == b"".join(writes)
    sent = [number * 0.3 for number, write in enumerate(writes) for _ in write]
    shown = [at for at, data in seen.writes for _ in data]
    assert all(out - came <= 1 for came, out in zip(sent, shown, strict=True))


def test_smoothing_goes_on_after_an_event_that_stalled_half_way():
    seen = exchange([event("a b")[:20], 5, event("a b")[20:-1], 5, b"\n" + event("c d")])
    assert pieces(seen.body) == ["a b", "c ", "d"]


@pytest.mark.parametrize("kind", [b"application/jsonl", b"application/x-jsonlines; charset=utf-8"])
def test_json_lines_by_any_name_unless_they_are_a_file(kind):
    line, headers = b'{"response": "one two", "done": false}\n', [(b"content-type", kind)]
    assert len(exchange([line], headers=headers).writes) == 2
    for more in ((b"content-length", b"39"), (b"content-disposition", b"attachment; filename=a.jsonl")):
        assert exchange([line], headers=[*headers, more]).writes == [(0, line)]


@pytest.mark.parametrize("number", [b"1e999", b"0.12345678901234567890123", b"1.50", b"-1E-7", b"0.25"])
def test_numbers_keep_their_spelling(number):
    script = [b'data: {"token":"a b","score":%s,"more":[%s]}\n\n' % (number, number)]
    assert exchange(script, smooth_stream(dialect=TextField("token"), delay_in_ms=None)).body == (
        b'data: {"token":"a ","score":%s}\n\ndata: {"token":"b","score":%s,"more":[%s]}\n\n' % ((number,) * 3)
    )


def test_headers_about_the_old_bytes_are_dropped():
    stale = [(b"ETag", b'"1"'), (b"content-digest", b"sha-256=:x:"), (b"repr-digest", b"sha-256=:x:")]
    assert exchange([event("a b")], headers=[*SSE, *stale]).messages[0]["headers"] == [*SSE, UNBUFFERED]
    assert exchange([b"{}"], headers=stale).messages[0]["headers"] == stale


def paths_in(node, path=()):
    steps = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for step in steps:
        yield (*path, step)
        yield from paths_in(node[step], (*path, step))


@pytest.mark.slow
@pytest.mark.parametrize("format", samples.SAMPLES)
@pytest.mark.parametrize("parallel", [False, True])
def test_a_field_of_any_type_does_not_end_the_response(format, parallel):
    events = json.loads(json.dumps(samples.SAMPLES[format]()))
    smooth = smooth_stream(delay_in_ms=None, parallel=parallel, kinds={"text", "reasoning", "tool-input"})
    for path in {path[1:] for path in paths_in(events) if path[1:]}:
        for value in ([1], {"a": [1]}, None, 1.5, "x"):
            odd = [put(each, path, value) if path in set(paths_in(each)) else each for each in events]
            seen = exchange(sse([*events[:4], *odd]), smooth)
            assert (path, value, seen.error, seen.complete) == (path, value, None, True)


@pytest.mark.parametrize(
    "body",
    [
        b'data: {"id":7,"choices":[{"text":"Yes or no"},{"text":"No"}]}\n\n',
        b"data:Light\n\ndata: bends in\n\n",
    ],
)
def test_a_poll_or_text_right_after_the_colon_passes(body):
    assert exchange([body], plain_text=True).body == body


def test_no_part_of_a_word_in_capitals_passes_for_a_signal():
    body = exchange([b"data: UN\n\ndata: DO\n\ndata: NE\n\n"], plain_text=True).body
    assert body.split() == [b"data:", b"UN", b"data:", b"DO", b"data:", b"NE"]
