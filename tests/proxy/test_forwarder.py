"""The proxy's app, in this process, in front of upstreams that speak raw HTTP."""

import asyncio
import ssl
from contextlib import asynccontextmanager, suppress
from unittest.mock import patch

import pytest
import trustme
import uvloop

from tests.asgi.exchange import event, pieces
from wordpace.proxy.forwarder import Forwarder
from wordpace.proxy.headers import request_headers, response_headers
from wordpace.proxy.settings import Settings
from wordpace.proxy.upstream import Exchange, _tls_context, checked_upstream

TIMEOUTS = {"connect_timeout": 20, "read_timeout": 20}
OK = b"HTTP/1.1 200 OK\r\n"


@asynccontextmanager
async def upstream(answer, **options):
    async def handle(reader, writer):
        await answer(await reader.readuntil(b"\r\n\r\n"), reader, writer)
        writer.close()

    async with await asyncio.start_server(handle, "127.0.0.1", 0, **options) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"


async def call(app, method="GET", headers=(), upload=(), on_body=None):
    """The status, the body, and whether it was finished."""
    inbox, sent = asyncio.Queue(), []
    for part in [*upload, b""]:
        inbox.put_nowait({"type": "http.request", "body": part, "more_body": bool(part)})

    async def send(message):
        sent.append(message)
        if on_body and message.get("body"):
            on_body()

    scope = {"type": "http", "method": method, "raw_path": b"/", "query_string": b"", "headers": headers}
    await app(scope, inbox.get, send)
    return sent[0]["status"], b"".join(each["body"] for each in sent[1:]), not sent[-1].get("more_body", True)


@pytest.mark.parametrize(
    ("method", "raw", "expected"),
    [
        ("GET", b"HTTP/1.0 200 OK\r\n\r\nuntil it closes", (200, b"until it closes", True)),
        (
            "GET",
            b"HTTP/1.1 103 Hints\r\nlink: x\r\n\r\n" + OK + b"content-length: 2\r\n\r\nok",
            (200, b"ok", True),
        ),
        ("GET", OK + b"transfer-encoding: chunked\r\n\r\n2\r\nok\r\n0\r\nx: 1\r\n\r\n", (200, b"ok", True)),
        ("HEAD", OK + b"content-length: 9\r\n\r\n", (200, b"", True)),
        ("GET", b"HTTP/1.1 204 No Content\r\n\r\n", (204, b"", True)),
        ("GET", OK + b"content-length: 9\r\n\r\nshort", (200, b"short", False)),
        ("GET", b"HTTP/1.1 200 OK\ncontent-length: 2\nx: a\n b\n\nok", (200, b"ok", True)),
        ("GET", OK + b"transfer-encoding: chunked\r\n\r\n2 \r\nok\r\n0\r\n\r\n", (200, b"ok", True)),
        ("GET", OK + b"transfer-encoding: identity\r\n\r\nok", (200, b"ok", True)),
        ("GET", OK + b"content-length: 2\r\ncontent-length: 2\r\n\r\nok", (502,)),
        ("GET", OK + b"transfer-encoding: gzip, chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n", (502,)),
        ("GET", b"HTTP/1.1 999 Odd\r\ncontent-length: 2\r\n\r\nok", (502,)),
        ("GET", OK + b"x: a\x01b\r\ncontent-length: 2\r\n\r\nok", (502,)),
        ("GET", b"SSH-2.0\r\n", (502,)),
        ("GET", b"", (502,)),
        ("GET", OK + b"x: y\r\n" * 300_000 + b"\r\n", (502,)),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_answers(method, raw, expected):
    async def answer(head, reader, writer):
        writer.write(raw)

    async def main():
        async with upstream(answer) as url:
            return await call(Forwarder(url, **TIMEOUTS), method)

    assert asyncio.run(main())[: len(expected)] == expected


def test_an_upload_of_unknown_length_is_sent_in_chunks():
    async def echo(head, reader, writer):
        assert b"content-length" not in head
        writer.write(OK + b"\r\n" + await reader.readuntil(b"0\r\n\r\n"))

    async def main():
        headers = [(b"transfer-encoding", b"chunked"), (b"content-length", b"1")]
        async with upstream(echo) as url:
            return await call(Forwarder(url, **TIMEOUTS), "POST", headers, [b"ab", b"c"])

    assert asyncio.run(main()) == (200, b"2\r\nab\r\n1\r\nc\r\n0\r\n\r\n", True)


def test_an_upstream_that_closes_idle_connections_fails_no_request_and_runs_none_twice():
    ran = []

    async def answer_once(head, reader, writer):
        ran.append(head)
        writer.write(OK + b"content-length: 2\r\n\r\nok")
        await reader.read(1)  # and it hangs up just as another request comes

    async def main():
        async with upstream(answer_once) as url:
            app = Forwarder(url, **TIMEOUTS)
            return [await call(app, "POST") for _ in range(5)]

    assert (asyncio.run(main()), len(ran)) == ([(200, b"ok", True)] * 5, 5)


@pytest.mark.parametrize(
    ("second", "delay", "rests"),
    [(event("c "), "auto", [0.05]), (event("c "), 1, []), (event("c" * 60_000), "auto", [])],
    ids=["paced", "fixed pause", "flood"],
)
def test_reading_rests_only_while_text_is_being_paced(second, delay, rests):
    asked, reads = [], [event("a ") * 20, second, b""]

    async def main():
        shown = asyncio.Event()

        async def read(self):
            if len(reads) < 3:
                await shown.wait()
            return reads.pop(0)

        async def rest(self, seconds):
            asked.append(seconds)

        async def answer(head, reader, writer):
            writer.write(OK + b"content-type: text/event-stream\r\n\r\n")

        with patch.multiple(Exchange, read=read, rest=rest):
            async with upstream(answer) as url:
                smoothing = {"max_lag_ms": 500, "delay_in_ms": delay}
                await call(
                    Settings({"upstream": url, **TIMEOUTS}, smoothing, None, [], {}, False).app(),
                    on_body=shown.set,
                )

    asyncio.run(main())
    assert asked == rests


def test_a_rest_is_short_however_long_the_lag_bound():
    smoothing = {"max_lag_ms": 10_000, "delay_in_ms": "auto"}
    proxy = Settings({"upstream": "http://127.0.0.1:9", **TIMEOUTS}, smoothing, None, [], {}, False).app()
    assert proxy.app._rest == 0.1


@pytest.mark.parametrize(("is_trusted", "status"), [(True, 200), (False, 502)])
def test_a_secure_upstream_is_checked(is_trusted, status, monkeypatch):
    authority, server_side = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(server_side)

    async def answer(head, reader, writer):
        writer.write(OK + b"content-length: 2\r\n\r\nok")
        await reader.read()

    async def main():
        async with upstream(answer, ssl=server_side) as url:
            found = await call(Forwarder(url.replace("http", "https"), **TIMEOUTS))
            await asyncio.sleep(0.05)  # for the upstream to see the connection close
            return found

    with (authority if is_trusted else trustme.CA()).cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        monkeypatch.setattr("wordpace.proxy.upstream._tls_context", _tls_context.__wrapped__)
        assert asyncio.run(main())[0] == status


@pytest.mark.parametrize("is_secure", [False, True])
def test_what_an_upstream_sends_before_it_hangs_up_during_a_rest_is_kept(is_secure, monkeypatch):
    authority, server_side = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(server_side)
    authority.configure_trust(client_side := ssl.create_default_context())
    monkeypatch.setattr("wordpace.proxy.upstream._tls_context", lambda: client_side)

    async def answer(head, reader, writer):
        writer.write(OK + b"content-length: 3\r\n\r\n")
        await go_on.wait()
        writer.write(b"end")

    async def main():
        async with upstream(answer, ssl=server_side if is_secure else None) as url:
            exchange, url = Exchange(**TIMEOUTS), url.replace("p:", "ps:" if is_secure else "p:")
            async with exchange.request("GET", checked_upstream(url), [], None):
                go_on.set()
                await exchange.rest(0.1)
                return await exchange.read()

    go_on = asyncio.Event()
    assert uvloop.run(main()) == b"end"


def test_a_post_without_a_body_says_so():
    async def echo(head, reader, writer):
        writer.write(OK + b"\r\n" + head)

    async def main():
        async with upstream(echo) as url:
            return await call(Forwarder(url, **TIMEOUTS), "POST")

    assert b"content-length: 0" in asyncio.run(main())[1].lower()


def test_a_body_that_turns_to_nonsense_is_left_unfinished(caplog):
    async def answer(head, reader, writer):
        writer.write(OK + b"transfer-encoding: chunked\r\n\r\n2\r\nok\r\n")
        await has_arrived.wait()
        writer.write(b"nonsense\r\n")

    async def main():
        async with upstream(answer) as url:
            return await call(Forwarder(url, **TIMEOUTS), on_body=has_arrived.set)

    has_arrived = asyncio.Event()
    assert asyncio.run(main()) == (200, b"ok", False)
    assert caplog.messages == ["The upstream broke off its response (BadAnswerError)"]  # not a timeout


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run])
def test_an_answer_that_comes_before_the_upload_ends_is_passed_on(run):
    async def refuse(head, reader, writer):
        writer.write(b"HTTP/1.1 413 Too Large\r\ncontent-length: 3\r\n\r\nbig")

    async def main():
        headers, upload = [(b"content-length", b"%d" % 2**23)], [b"x" * 2**16] * 2**7
        async with upstream(refuse) as url:
            return {await call(Forwarder(url, **TIMEOUTS), "POST", headers, upload) for _ in range(20)}

    assert run(main()) == {(413, b"big", True)}


def test_a_client_that_leaves_while_its_upload_is_blocked_closes_the_upstream():
    async def read_late(head, reader, writer):
        has_begun.set()
        await has_left.wait()
        with suppress(ConnectionError):
            await reader.read()
        has_ended.set()

    async def receive():
        if upload:
            return {"type": "http.request", "body": upload.pop(), "more_body": True}
        await has_begun.wait()
        return {"type": "http.disconnect"}

    async def main():
        headers = [(b"content-length", b"%d" % 2**30)]
        scope = {"type": "http", "method": "POST", "raw_path": b"/", "query_string": b"", "headers": headers}
        async with upstream(read_late) as url, asyncio.timeout(10):
            await Forwarder(url, **TIMEOUTS)(scope, receive, None)
            has_left.set()
            return await has_ended.wait()

    upload = [b"x" * 2**20] * 40  # more than the sockets take
    has_begun, has_left, has_ended = asyncio.Event(), asyncio.Event(), asyncio.Event()
    assert asyncio.run(main())


def test_an_upload_that_no_one_reads_is_held_only_up_to_a_limit(monkeypatch):
    async def main():
        async with upstream(lambda *_: is_over.wait()) as url:
            app, headers = (
                Forwarder(url, connect_timeout=0.2, read_timeout=60),
                [(b"content-length", b"9" * 9)],
            )
            found = await call(app, "POST", headers, [b"x" * 2**20] * 100)
            is_over.set()
            return found

    is_over = asyncio.Event()
    monkeypatch.setattr("wordpace.proxy.upload.MAX_WAITING", 2**22)
    assert asyncio.run(main())[0] == 504


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("http://model:8000/v1/moved?a=%20", "http://proxy:9/moved?a=%20"),
        ("/v1/moved", "/moved"),
        ("/v1//elsewhere", "/elsewhere"),  # two slashes would name a host
        ("/v10/moved", "/v10/moved"),
        ("moved", "moved"),
        ("https://model:8000/v1/moved", "https://model:8000/v1/moved"),
        ("http://[", "http://["),
    ],
)
def test_a_redirect_to_the_upstream_points_at_the_proxy(location, expected):
    scope, url = {"headers": [(b"host", b"proxy:9")]}, checked_upstream("http://model:8000/v1")
    assert response_headers([(b"Location", location.encode())], scope, url) == [
        (b"location", expected.encode())
    ]


@pytest.mark.parametrize("earlier", [[], [(b"x-forwarded-host", b"first")]])
def test_the_upstream_is_told_of_the_proxy(earlier):
    headers = request_headers({"headers": [(b"host", b"proxy:9"), *earlier]})
    assert (b"via", b"1.1 wordpace") in headers
    assert [pair for pair in headers if b"host" in pair[0]] == (
        earlier or [(b"x-forwarded-host", b"proxy:9")]
    )


STREAM = [
    b": hi\r\n\r\n",
    event("<think>a</think>Light be"),
    event("nds twice.")[:50],
    event("nds twice.")[50:],
]


def through_a_proxy(busy, is_exhausted=False, hidden_tags=()):
    async def main():
        async def answer(head, reader, writer):
            requests.append(head)
            writer.write(OK + b"content-type: text/event-stream\r\n\r\n")
            for part in STREAM:
                writer.write(part)
                await asyncio.sleep(0.06)

        async with upstream(answer) as url:
            smoothing = {"max_lag_ms": 200, "delay_in_ms": "auto"}
            app = Settings({"upstream": url, **TIMEOUTS}, smoothing, None, hidden_tags, {}, True).app()
            app._load._busy, app._load._is_exhausted = busy, is_exhausted
            return *await call(app), len(requests)

    requests = []
    return asyncio.run(main())


def test_a_stream_that_there_is_no_room_for_arrives_byte_for_byte(capsys):
    assert through_a_proxy(busy=1) == (200, b"".join(STREAM), True, 1)
    assert '"passed": "full"' in capsys.readouterr().out


def test_a_stream_with_a_filter_is_still_filtered_when_there_is_no_room():
    _, body, _, _ = through_a_proxy(busy=1, hidden_tags=["think"])
    assert "".join(pieces(body)) == "Light bends twice."


def test_a_request_that_a_filter_has_no_time_for_is_refused_before_it_is_forwarded():
    status, _, _, forwarded = through_a_proxy(busy=1, is_exhausted=True, hidden_tags=["think"])
    assert (status, forwarded) == (503, 0)
