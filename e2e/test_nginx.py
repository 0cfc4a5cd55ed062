"""The production guide's nginx block, before two replicas of the proxy."""

import json
import re
import shutil
import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import httpx2
import openai
import pytest

from tests.kit.data import ROOT
from tests.kit.processes import free_port, proxy, running, wait_until
from tests.kit.servers import serving
from tests.kit.wire import chat_answer
from wordpace.recordings.format import Arrival
from wordpace.recordings.scores import score

TEXT = "Sunlight refracts inside every droplet, then reflects toward you. " * 8
BURSTS = chat_answer(TEXT, 66, pause=0.445)
READ_TIMEOUT = 2


@contextmanager
def nginx(folder, ports):
    block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/guides/production.md").read_text(), re.DOTALL)[1]
    for sample, port in zip((8081, 8082, 8080), (*ports, own := free_port()), strict=True):
        block = block.replace(f":{sample};", f":{port};")
    block = block.replace("60s", f"{READ_TIMEOUT}s")
    places = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; pid pid; events {{}} http {{ access_log off; {places} {block} }}"
    )
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    assert program, "install nginx"
    with running([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], own):
        yield f"http://127.0.0.1:{own}"


@contextmanager
def deployed(folder, body, *flags):
    flags = ["--health-path", "/healthz", "--log-stats", *flags]
    with (
        serving(body) as model,
        proxy(model.url, *flags) as one,
        proxy(model.url, *flags) as two,
        nginx(folder, [one.port, two.port]) as url,
    ):
        yield SimpleNamespace(url=url, replicas=[one, two], model=model)


def arrivals(url):
    with openai.OpenAI(
        base_url=url, api_key="sk-secret", default_query={"key": "secret"}, max_retries=0
    ) as client:
        for chunk in client.chat.completions.create(model="m", messages=[], stream=True):
            if text := chunk.choices[0].delta.content:
                yield Arrival(time.monotonic(), text, "text")


def text_of(shown):
    return "".join(each.text for each in shown)


def stats_of(replica):
    return [json.loads(line) for line in replica.log().splitlines() if line.startswith("{")]


def test_the_text_is_as_steady_through_it_as_without_it(tmp_path):
    def wobble(url):
        shown = list(arrivals(url))
        assert text_of(shown) == TEXT
        return score(shown, shown).wobble

    with deployed(tmp_path, BURSTS) as site:
        raw, direct, through = (
            min(wobble(url) for _ in range(2)) for url in (site.model.url, site.replicas[0].url, site.url)
        )
    print(f"Wobble: {raw:.3f} raw, {direct:.3f} from the proxy, {through:.3f} through nginx")
    assert through < min(direct + 0.1, raw / 2)


@pytest.mark.parametrize("flags", [[], ["--heartbeat", "0.5"]])
def test_a_long_silence_survives_only_with_the_heartbeat(flags, tmp_path):
    body = [*chat_answer("Before ", finish=None), READ_TIMEOUT + 2, *chat_answer("after.")]
    with deployed(tmp_path, body, *flags) as site:
        shown = []
        with suppress(httpx2.RemoteProtocolError, openai.APIConnectionError):
            shown += arrivals(site.url)
    assert text_of(shown) == ("Before after." if flags else "Before ")


def test_a_replica_that_is_stopped_finishes_its_answers_and_takes_no_more(tmp_path):
    def health(replica):
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{replica.url}/healthz").status_code

    with deployed(tmp_path, BURSTS) as site:
        stopped, other = site.replicas
        assert (health(stopped), health(other), site.model.requests) == (200, 200, [])
        answers = [arrivals(site.url) for _ in site.replicas]  # one on each, in turn
        firsts = list(map(next, answers))
        stopped.terminate()
        wait_until(lambda: health(stopped) is None, "it has closed its port", seconds=5)
        later = [arrivals(site.url) for _ in range(2)]
        firsts += map(next, later)
        assert [text_of([first, *rest]) for first, rest in zip(firsts, answers + later, strict=True)] == [
            TEXT
        ] * 4
        stopped.wait(10)
        wait_until(lambda: len(stats_of(other)) == 3, "the other has had the new requests", seconds=10)
        (stats,) = stats_of(stopped)
        assert (stats["outcome"], stats["characters"]) == ("finished", len(TEXT))
        assert not re.search("secret|Sunlight", stopped.log() + other.log())
