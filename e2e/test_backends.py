"""Backends that send their own shapes, as Chromium reads them through the middleware."""

import asyncio
import json
import sys

import pytest
from fastapi import FastAPI
from fastapi.responses import HTMLResponse, StreamingResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent
from sse_starlette import EventSourceResponse as StarletteEvents

from tests.kit.data import ROOT
from tests.kit.processes import free_port, running
from wordpace import TextField, smooth_stream
from wordpace.asgi import SmoothStreamMiddleware

TOKENS = ["Caf", "é au lait:\n", "\n", "  - 虹🌈 two  sp", "aces", " data: x\n\n", "4", "2"]
WORDS = ["Café ", "au ", "lait:\n", "\n  - ", "虹🌈 ", "two  ", "spaces ", "data: ", "x\n\n", "42"]

app = FastAPI()
smooth = smooth_stream(dialect=TextField("token"), chunking="word", delay_in_ms=20)
app.add_middleware(SmoothStreamMiddleware, transform=smooth, plain_text=True, heartbeat_s=0.05)


@app.get("/")
def page():
    return HTMLResponse("")


@app.get("/fastapi-bare", response_class=EventSourceResponse)
async def fastapi_bare():
    for token in [*TOKENS, "[DONE]"]:
        yield ServerSentEvent(raw_data=token)


@app.get("/fastapi-strings", response_class=EventSourceResponse)
async def fastapi_strings():
    for token in TOKENS:
        yield token


@app.get("/fastapi-objects", response_class=EventSourceResponse)
async def fastapi_objects():
    for token in TOKENS:
        yield {"token": token}


@app.get("/sse-starlette")
def starlette_events():
    return StarletteEvents(iter(TOKENS))


@app.get("/silences", response_class=EventSourceResponse)
async def silences():
    for number, token in enumerate(TOKENS):
        await asyncio.sleep(0.2)
        yield ServerSentEvent(data={"token": token}, id=str(number) if number > 3 else None)


@app.get("/json-lines")
async def json_lines():
    for token in TOKENS:
        yield {"token": token}


@app.get("/plain")
def plain():
    return StreamingResponse(iter(TOKENS), media_type="text/plain")


_LISTEN = """path => new Promise(resolve => {
  const source = new EventSource(path), seen = [];
  source.onmessage = event => seen.push(event.data);
  source.onerror = () => { source.close(); resolve(seen); };
})"""

_READ = """async path => {
  const seen = [], decoder = new TextDecoder("utf-8", { fatal: true });
  for await (const part of (await fetch(path)).body) seen.push(decoder.decode(part));
  return seen;
}"""


@pytest.fixture(scope="module")
def tab(browser):
    port = free_port()
    with running([sys.executable, "-m", "uvicorn", f"{__name__}:app", "--port", port], port, cwd=ROOT):
        tab = browser.new_page()
        tab.goto(f"http://127.0.0.1:{port}")
        yield tab


def test_bare_events(tab):
    *pieces, done = tab.evaluate(_LISTEN, "/fastapi-bare")
    assert (done, tab.evaluate(_LISTEN, "/sse-starlette")) == ("[DONE]", pieces)
    # A space stays on the side on which the source sends it.
    assert ("".join(pieces), [*map(str.strip, pieces)]) == ("".join(WORDS), [*map(str.strip, WORDS)])


def test_json_events(tab):
    assert list(map(json.loads, tab.evaluate(_LISTEN, "/fastapi-strings"))) == WORDS
    assert [json.loads(data)["token"] for data in tab.evaluate(_LISTEN, "/fastapi-objects")] == WORDS


def test_an_event_source_ignores_the_heartbeat(tab):
    assert "".join(tab.evaluate(_READ, "/silences")).count(": keep-alive") > 5
    assert [json.loads(data)["token"] for data in tab.evaluate(_LISTEN, "/silences")] == WORDS


def test_json_lines(tab):
    assert [
        json.loads(line)["token"] for line in "".join(tab.evaluate(_READ, "/json-lines")).splitlines()
    ] == WORDS


def test_a_plain_body(tab):
    parts = tab.evaluate(_READ, "/plain")
    assert "".join(parts) == "".join(TOKENS)
    assert len(parts) > 1
    assert all(part[-1].isspace() for part in parts[:-1])
