"""With filters and `plain_text=True`, all plain text is read, whatever it looks like."""

import json
import re

import pytest

from tests.asgi.exchange import NDJSON, dispatched, event, exchange
from tests.asgi.test_filters import JSON, TEXT, hiding
from tests.asgi.test_unreadable import GZIP, SHOWN, cause_of_502, one_by_one, typed
from wordpace import smooth_stream
from wordpace.filters import HideTags, Replace

PLAIN = typed("text/plain")
keys = smooth_stream(filters=[Replace(re.compile(r"AKIA[A-Z]{8}|sk-\w+"), "#")], delay_in_ms=None)
# This one holds every word, since an @ may follow.
addresses = smooth_stream(filters=[Replace(re.compile(r"\w+@\w+"), "#")], delay_in_ms=None)


def sent(transform, *events):
    """Each event is its data, or else all its lines."""
    script = [f"{each}\n\n" if "data:" in each else f"data: {each}\n\n" for each in events]
    seen = exchange([each.encode() for each in script], transform, plain_text=True)
    assert (seen.complete, seen.error) == (True, None)
    return seen.body


def data_of(body):
    return [data for _, _, data in dispatched(body)]


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1", "utf-16", "gb18030"])
def test_text_with_a_length_in_any_charset(charset):
    data = f"é{TEXT}".encode(charset)
    headers = [*typed(f"text/plain; charset={charset}"), (b"content-length", b"%d" % len(data))]
    seen = exchange(one_by_one(data), hiding, headers=headers, plain_text=True)
    assert (seen.body.decode(charset), seen.complete) == (f"é{SHOWN}", True)


@pytest.mark.parametrize("charset", ["klingon", "hex"])
def test_an_unknown_charset_is_refused(charset):
    seen = exchange([b"a"], hiding, headers=typed(f"text/plain; charset={charset}"), plain_text=True)
    assert "charset" in cause_of_502(seen)


@pytest.mark.parametrize(
    "headers",
    [PLAIN, [*PLAIN, GZIP], typed("text/plain; charset=utf-16")],
    ids=["wide", "corrupt", "no mark"],
)
def test_text_that_cannot_be_read_breaks_the_connection(headers):
    seen = exchange([TEXT.encode("utf-16-le"), 60], hiding, headers=headers, plain_text=True)
    assert (seen.body, seen.complete, seen.error, seen.ended_at) == (b"", False, None, 0)


def test_a_write_that_ends_inside_a_character_and_stalls():
    data = "<think>秘密</think>好".encode()
    assert exchange([data[:8], 60, data[8:]], hiding, headers=PLAIN, plain_text=True).body == "好".encode()


@pytest.mark.parametrize("label", ["", "text/event-stream"])
def test_text_under_another_label(label):
    assert exchange([TEXT.encode()], hiding, headers=typed(label), plain_text=True).body == SHOWN.encode()


def test_a_json_string_as_the_whole_body():
    data = json.dumps(TEXT).encode()
    assert json.loads(exchange([data], hiding, headers=JSON, plain_text=True).body) == SHOWN
    assert cause_of_502(exchange([data[:-1]], hiding, headers=JSON, plain_text=True))


def test_bare_text_among_json_lines_is_refused():
    body = exchange([b'"One "\n', TEXT.encode()], hiding, headers=NDJSON, plain_text=True).body
    assert (b"secret" in body, b'"error"' in body) == (False, True)


@pytest.mark.parametrize(
    "inside",
    [
        *(
            "SECRET",
            '"SECRET"',
            "[SECRET]",
            "[ERROR] SECRET",
            '["SECRET"]',
            '{"a": "SECRET"}',
            '{"a": "SECRET',
        ),
        *("event: token\ndata: SECRET", "data:SECRET", "data: a\nSECRET"),
    ],
)
@pytest.mark.parametrize("opening", ["<think>", '"<think>"', "event: token\ndata: <think>"])
def test_nothing_inside_a_thought_shows(opening, inside):
    body = sent(hiding, "One. ", opening, inside, "</think>", "Two", "[DONE]")
    assert (b"SECRET" in body, "".join(data_of(body))) == (False, "One. Two[DONE]")


@pytest.mark.parametrize("tokens", [["AKIAABCDEFGH"], ["AKIA", "ABCD", "EFGH"], ["AK", "IAABCDEF", "GH"]])
def test_a_key_in_capitals_is_replaced(tokens):
    assert "".join(data_of(sent(keys, "Use ", *tokens, " now"))) == "Use # now"


@pytest.mark.parametrize("transform", [hiding, keys, addresses])
@pytest.mark.parametrize("after", [[], ["[DONE]"], [" more"], ["more"], ["STOP"]])
@pytest.mark.parametrize(
    "signal",
    [
        "data:END",
        "data: [ERROR] it fails",
        'data: "yes"',
        "id: 7\nevent: state\ndata: busy",
        'data: {"n":  1}',
    ],
)
def test_an_unchanged_signal_keeps_its_bytes_and_its_place(signal, after, transform):
    before, found, rest = sent(transform, "Hello", signal, *after).partition(f"{signal}\n\n".encode())
    assert found
    assert ("".join(data_of(before)), "".join(data_of(rest))) == ("Hello", "".join(after))


@pytest.mark.parametrize("after", [[], ["[DONE]"]])
def test_a_changed_signal_stays_one_event(after):
    assert data_of(sent(keys, "Hi ", "[ERROR] bad sk-1", *after)) == ["Hi ", "[ERROR] bad #", *after]
    assert data_of(sent(hiding, "Hi ", "[ERROR] Bad.<think>a", *after)) == ["Hi ", "[ERROR] Bad.", *after]


def test_a_hidden_signal_is_not_found_in_later_text():
    assert "END" not in data_of(sent(hiding, "<think>", "END", "</think>THE-END"))


def test_a_chunk_among_bare_text_is_read_as_a_chunk():
    chunk = event(TEXT).decode().replace("<", "\\u003c").strip()
    assert b"secret" not in sent(hiding, "Hi ", chunk)


def test_done_passes_even_inside_a_thought():
    assert data_of(sent(hiding, "<think>a", "[DONE]")) == ["[DONE]"]


def test_a_signal_among_snapshots():
    snapshots = smooth_stream(filters=[HideTags("think")], delay_in_ms=None, cumulative=True)
    body = sent(snapshots, "<think>secret", f"event: text\ndata: {TEXT}", "END")
    assert (b"secret" in body, data_of(body)[-2:]) == (False, [SHOWN, "END"])
