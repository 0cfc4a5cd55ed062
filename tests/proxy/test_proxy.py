"""`wordpace proxy` as a process, between real clients and an upstream on loopback."""

import gzip
import http.client
import json
import os
import signal
import time
from contextlib import closing

import anthropic
import httpx2
import ollama
import openai
import pytest
from click.testing import CliRunner
from google import genai

from tests.dialects.oracles import ACCUMULATORS, fold
from tests.kit import samples
from tests.kit.chunks import chat_chunk
from tests.kit.processes import free_port, is_listening, proxy, wait_until
from tests.kit.servers import PATIENCE, serving, sse
from tests.kit.wire import framed, streams
from wordpace.cli import app


@pytest.fixture(scope="module")
def pair():
    environment = os.environ | {"WORDPACE_CHUNKING": "word"}
    with (
        serving([]) as endpoint,
        proxy(
            f"{endpoint.url}/base", "--delay-in-ms", "none", "--read-timeout", 3, env=environment
        ) as process,
    ):
        yield endpoint, process


@pytest.fixture
def upstream(pair):
    """Tells the upstream what to answer, and returns it."""

    def answer(body, **settings):
        pair[0].__init__(body, url=pair[0].url, **settings)
        return pair[0]

    return answer


@pytest.fixture
def url(pair):
    return pair[1].url


def ask(format, url, events):
    """The stream as the provider's own client gives it, up to any error that it raises."""
    question = {"model": "m", "messages": [{"role": "user", "content": "Hi"}], "stream": True}
    client, call = {
        "openai-chat": (openai.OpenAI, lambda client: client.chat.completions.create(**question)),
        "openai-responses": (openai.OpenAI, lambda client: client.responses.create(model="m", stream=True)),
        "anthropic": (anthropic.Anthropic, lambda client: client.messages.create(max_tokens=9, **question)),
        "gemini": (
            lambda base_url, api_key: genai.Client(api_key=api_key, http_options={"base_url": base_url}),
            lambda client: client.models.generate_content_stream(model="m", contents="Hi"),
        ),
        "ollama": (
            lambda base_url, api_key: ollama.Client(base_url),
            lambda client: (
                client.chat(**question) if "message" in events[0] else client.generate("m", stream=True)
            ),
        ),
    }[format]
    items = []
    with client(base_url=url, api_key="none") as connected:
        try:
            items.extend(call(connected))
        except openai.APIError as error:
            items.append({"type": "error", "raised": error.message})
    return [
        item.model_copy(update={"sdk_http_response": None}) if format == "gemini" else item for item in items
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("format", "load"), streams("openai-chat", "openai-responses", "anthropic", "gemini", "ollama")
)
def test_a_client_gets_the_same_message(format, load, upstream, url):
    body, content_type = framed(format, load())
    direct = ask(format, upstream(body, content_type=content_type).url, load())
    through = ask(format, url, load())
    assert fold(through) == fold(direct)
    if accumulate := ACCUMULATORS.get(format):
        assert accumulate(through) == accumulate(direct)
    if load is samples.SAMPLES[format]:
        assert "'inside '" in repr(through)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("format", "headers"),
    [
        ("openai-chat", {"content-type": "text/event-stream; charset=utf-8"}),
        ("openai-responses", {"content-type": "text/event-stream; charset=utf-8"}),
        ("anthropic", {"content-type": "text/event-stream; charset=utf-8", "cache-control": "no-cache"}),
        ("gemini", {"content-disposition": "attachment", "x-content-type-options": "nosniff"}),
        ("ollama", {}),
    ],
)
def test_a_client_reads_past_the_heartbeat(format, headers):
    events = samples.SAMPLES[format]()
    body, content_type = framed(format, events)
    if format == "gemini":
        body = [part.replace(b"\n", b"\r\n") for part in body]
    middle = len(events) // 2
    silences = [0.5, *body[:middle], 1.5, *body[middle:]]
    with (
        serving(silences, content_type=content_type, headers=headers) as endpoint,
        proxy(endpoint.url, "--heartbeat", 0.1, "--chunking", "word", "--delay-in-ms", "none") as process,
    ):
        through, raw = ask(format, process.url, events), httpx2.get(process.url).text
        assert fold(through) == fold(ask(format, endpoint.url, events))
    assert "'inside '" in repr(through)
    assert raw.startswith("\n\n") == (format != "ollama")
    assert (": keep-alive" in raw) == (format not in ("gemini", "ollama"))


def test_the_request_arrives_as_it_was_sent(upstream, url):
    endpoint = upstream([b"{}"], content_type="application/json", headers={"set-cookie": "a=1"})
    headers = {"authorization": "Bearer k", "connection": "x-hop", "x-hop": "1", "host": "elsewhere.invalid"}
    for content in (b"x" * 3_000_000, b""):
        httpx2.post(f"{url}/v1/a%2Fb?q=%20+x", headers=headers, content=content)
        request = endpoint.requests[-1]
        assert (request.path, request.body) == ("/base/v1/a%2Fb?q=%20+x", content)
        assert request.headers["authorization"] == "Bearer k"
        assert request.headers["host"] == endpoint.url.removeprefix("http://")
        assert not {"x-hop", "cookie", "content-type"} & set(map(str.lower, request.headers))


@pytest.mark.parametrize(
    ("status", "headers", "body"),
    [
        (429, {"retry-after": "7"}, b'{"error": "slow down"}'),
        (401, {"www-authenticate": "Bearer"}, b"no"),
        (307, {"location": "https://elsewhere.example/moved"}, b"moved"),
        (200, {"content-encoding": "gzip"}, gzip.compress(sse([chat_chunk(content="one two")])[0], mtime=0)),
    ],
    ids=["429", "401", "redirect", "compressed"],
)
def test_the_response_arrives_as_it_was_sent(status, headers, body, upstream, url):
    endpoint = upstream([body], status=status, headers=headers)
    with httpx2.stream("GET", url) as response:
        assert (response.status_code, b"".join(response.iter_raw())) == (status, body)
        assert {name: response.headers[name] for name in headers} == headers
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize("target", ["//{other}/x", "http://{other}/x", "@{other}/x", "/%2e%2e/x", "/../x"])
def test_no_target_leads_anywhere_else(target, upstream, pair):
    endpoint = upstream([b"ok"])
    with serving([b"wrong"]) as other:
        connection = http.client.HTTPConnection("127.0.0.1", pair[1].port)
        connection.request("GET", target.format(other=other.url.removeprefix("http://")))
        with connection.getresponse() as response:
            assert response.status == 400 or response.read() == b"ok"
        connection.close()
    assert not other.requests
    assert all(
        request.path.startswith("/base/") and ".." not in request.path for request in endpoint.requests
    )


@pytest.mark.slow
def test_an_unreachable_upstream_is_a_502_and_no_secret_is_logged():
    with proxy(f"http://127.0.0.1:{free_port()}") as process:
        response = httpx2.post(
            f"{process.url}/?key=secret", headers={"authorization": "secret"}, content="secret"
        )
        assert "502" in process.log()
        assert "secret" not in process.log() + response.text
    assert response.status_code == 502
    assert "unreachable" in response.json()["error"]["message"]


@pytest.mark.slow
def test_a_silent_upstream_is_a_504(upstream, url):
    upstream([], ending="mute")
    response = httpx2.get(url, timeout=PATIENCE)
    assert (response.status_code, response.json()["error"]["type"]) == (504, "upstream_timeout")


def test_an_upstream_that_dies_leaves_its_text_and_a_broken_stream(upstream, url):
    upstream(sse([chat_chunk(content="one tw")]), ending="die")
    lines = []
    with httpx2.stream("GET", url) as response, pytest.raises(httpx2.RemoteProtocolError):
        lines.extend(response.iter_lines())
    assert [json.loads(line[5:])["choices"][0]["delta"]["content"] for line in lines if line] == [
        "one ",
        "tw",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["linger", "mute"])
def test_a_client_that_leaves_closes_the_upstream_request(ending):
    with (
        serving(sse([chat_chunk(content="one ")]), ending=ending) as endpoint,
        proxy(endpoint.url) as process,
    ):
        with pytest.raises(httpx2.ReadTimeout):
            httpx2.get(process.url, timeout=1)
        assert endpoint.client_left.wait(PATIENCE)


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_lets_a_running_stream_finish(workers):
    with (
        serving(sse([chat_chunk(content="word " * 20)])) as endpoint,
        proxy(endpoint.url, "--delay-in-ms", 100, "--workers", workers) as process,
        httpx2.stream("GET", process.url, timeout=PATIENCE) as response,
    ):
        process.send_signal(signal.SIGTERM)
        assert response.read().count(b"word ") == 20
        process.wait(PATIENCE)


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_closes_the_port_while_a_stream_runs(workers):
    with (
        serving(sse([chat_chunk(content="one ")]), ending="linger") as endpoint,
        proxy(endpoint.url, "--workers", workers, "--grace", 3 * PATIENCE) as process,
        httpx2.stream("GET", process.url, timeout=PATIENCE),
    ):
        process.send_signal(signal.SIGTERM)
        wait_until(lambda: not is_listening(process.port), "the port is closed", PATIENCE)
        assert process.poll() is None


@pytest.mark.slow
def test_an_idle_connection_outlasts_the_servers_own_five_seconds(upstream, pair):
    upstream([b"one"], content_type="text/plain")
    with closing(http.client.HTTPConnection("127.0.0.1", pair[1].port)) as connection:
        for idle in (0, 6):
            time.sleep(idle)
            connection.request("GET", "/")
            assert connection.getresponse().read() == b"one"


@pytest.mark.slow
def test_sigterm_waits_only_so_long():
    with (
        serving(sse([chat_chunk(content="one ")]), ending="linger") as endpoint,
        proxy(endpoint.url, "--grace", 1) as process,
        httpx2.stream("GET", process.url, timeout=PATIENCE) as response,
    ):
        process.send_signal(signal.SIGTERM)
        with pytest.raises(httpx2.RemoteProtocolError):
            response.read()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--upstream", "localhost:11434"], "starts with http://"),
        (["--upstream", "http://me:key@127.0.0.1"], "no credentials"),
        (["--upstream", "http://127.0.0.1", "--read-timeout", "nan"], "a timeout must be"),
        (["--upstream", "http://127.0.0.1", "--chunking", "words"], "chunking must be"),
        (["--upstream", "http://127.0.0.1:port"], "port"),
        (["--upstream", "http://127.0.0.1", "--kinds", "text,code"], "kinds must be"),
        (["--upstream", "http://127.0.0.1", "--kinds", ""], "kinds must be"),
        (["--upstream", "http://127.0.0.1", "--text-field", "a..b"], "joined by dots"),
        (["--upstream", "http://127.0.0.1", "--text-field", "a", "--when", "type"], "KEY=VALUE"),
        (["--upstream", "http://127.0.0.1", "--text-field", "a", "--varying", ""], "joined by dots"),
        (["--upstream", "http://127.0.0.1", "--when", "type=token"], "need --text-field"),
        (["--upstream", "http://127.0.0.1", "--cumulative"], "needs --text-field"),
        (["--upstream", "http://127.0.0.1", "--hide-tag", "<think>"], "names of tags"),
        (["--upstream", "http://127.0.0.1", "--heartbeat", "0"], "--heartbeat must be"),
        (["--upstream", "http://127.0.0.1", "--health-path", "healthz"], "such as /healthz"),
    ],
)
def test_a_bad_flag_gets_a_message(flags, message):
    result = CliRunner().invoke(app, ["proxy", *flags], catch_exceptions=False)
    assert (result.exit_code, message in result.stderr, result.stderr.count("\n")) == (1, True, 1)


@pytest.mark.parametrize(
    "variable", ["WORDPACE_PORT", "WORDPACE_PARALLEL", "WORDPACE_PLAIN_TEXT", "WORDPACE_HEARTBEAT"]
)
def test_a_value_of_the_wrong_type_gets_one_line(variable):
    result = CliRunner().invoke(app, ["proxy", "--upstream", "http://127.0.0.1"], env={variable: "maybe"})
    assert (result.exit_code, variable in result.stderr, result.stderr.count("\n")) == (2, True, 1)


@pytest.mark.slow
@pytest.mark.parametrize("by_environment", [False, True])
def test_a_shape_of_ones_own(by_environment):
    flags = ["--text-field", "data.token", "--when", "type=a", "--when", "type=b", "--when", "done=false"]
    flags += ["--varying", "at", "--plain-text", "--parallel", "--kinds", "text"]
    variables = {"TEXT_FIELD": "data.token", "WHEN": "type=a type=b done=false", "VARYING": "at"}
    variables |= {"PLAIN_TEXT": "1", "PARALLEL": "true", "KINDS": "text"}
    environment = os.environ | {f"WORDPACE_{name}": value for name, value in variables.items()}
    said = [("a", "one tw"), ("a", "o"), ("b", "x y"), ("c", "not this")]
    events = [
        {"type": kind, "done": False, "at": n, "data": {"token": text}} for n, (kind, text) in enumerate(said)
    ]
    with (
        serving(sse(events)) as endpoint,
        proxy(
            endpoint.url,
            *["--delay-in-ms", "none", *([] if by_environment else flags)],
            env=environment if by_environment else None,
        ) as process,
    ):
        lines = httpx2.get(process.url).text.split("\n\n")[:-1]
        assert [json.loads(line[5:])["data"]["token"] for line in lines] == [
            "one ",
            "two",
            "x ",
            "y",
            "not this",
        ]
        endpoint.body = [b"data: one two\n\n"]
        assert httpx2.get(process.url).text == "data: one \n\ndata: two\n\n"


def test_a_request_that_offers_http2_is_answered(upstream, pair):
    endpoint = upstream([b"ok"], content_type="text/plain")
    headers = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": "AAMAAABk"}
    with closing(http.client.HTTPConnection("127.0.0.1", pair[1].port, timeout=PATIENCE)) as connection:
        connection.request("POST", "/", b"question", headers)
        assert connection.getresponse().read() == b"ok"
    assert (endpoint.requests[0].body, endpoint.requests[0].headers["upgrade"]) == (b"question", None)


def test_header_bytes_arrive_as_they_were_sent(upstream, url):
    endpoint = upstream([b"ok"], headers={"x-name": "Ren\xe9"})
    response = httpx2.get(url, headers={b"x-name": b"Zo\xeb", b"x-utf8": "é".encode()})
    assert (b"x-name", b"Ren\xe9") in response.headers.raw
    seen = endpoint.requests[0].headers
    assert (seen["x-name"].encode("latin-1"), seen["x-utf8"].encode("latin-1")) == (b"Zo\xeb", "é".encode())


def test_long_headers_pass_both_ways(upstream, url):
    value = "x" * 30_000
    endpoint = upstream([b"ok"], headers={"x-long": value})
    response = httpx2.get(url, headers={f"x-long-{number}": value for number in range(20)})
    assert response.headers["x-long"] == endpoint.requests[0].headers["x-long-19"] == value


def test_a_response_that_is_resumed_loses_no_text(upstream, url):
    events = samples.SAMPLES["openai-responses"]()
    endpoint = upstream(framed("openai-responses", events)[0])
    after = next(
        event["sequence_number"] for event in events if event["type"] == "response.output_text.delta"
    )

    def resumed(base_url):
        with (
            openai.OpenAI(base_url=base_url, api_key="none") as client,
            client.responses.stream(response_id="r1", starting_after=after) as stream,
        ):
            return "".join(event.delta for event in stream if event.type == "response.output_text.delta")

    assert resumed(url) == resumed(endpoint.url) != ""


@pytest.mark.slow
@pytest.mark.parametrize("by_environment", [False, True])
def test_snapshots_hidden_tags_the_heartbeat_health_and_stats(by_environment):
    settings = {"text-field": "text", "hide-tag": "think,plan", "heartbeat": "0.05", "health-path": "/up"}
    switches = ["cumulative", "log-stats"]
    flags = [*(f"--{name}={value}" for name, value in settings.items()), *(f"--{name}" for name in switches)]
    variables = {
        f"WORDPACE_{name.upper().replace('-', '_')}": value
        for name, value in (settings | dict.fromkeys(switches, "1")).items()
    }
    arguments, environment = ([], os.environ | variables) if by_environment else (flags, None)
    body = [0.5, *sse({"text": text} for text in ["<think>Hm", "<think>Hm.</think> A b"])]
    with (
        serving(body) as endpoint,
        proxy(endpoint.url, "--delay-in-ms=1", *arguments, env=environment) as process,
    ):
        health = httpx2.get(f"{process.url}/up?probe").json()
        assert (health, endpoint.requests) == ({"status": "ok", "smoothing": True, "passed": 0}, [])
        text = httpx2.get(f"{process.url}/?key=secret").text
        (stats,) = [json.loads(line) for line in process.log().splitlines() if line.startswith("{")]
    assert text.startswith("\n\n")
    assert [json.loads(line[5:]) for line in text.splitlines() if line.startswith("data:")] == [
        {"text": "A "},
        {"text": "A b"},
    ]
    assert (stats["outcome"], stats["dialect"], stats["characters"]) == ("finished", "TextField", 3)
