"""The recipes of docs/apps.md, on real sockets where they use them."""

import asyncio
import json
import sys
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from websockets.sync.client import connect

from tests.kit.chunks import delta
from tests.kit.docs import execute, snippets
from tests.kit.processes import free_port, running
from tests.kit.runs import virtually
from tests.kit.samples import SAMPLES, TEXT
from tests.kit.wire import point_sdks_at, serving_as

CALLBACK, BOT, STOP = (snippet for _, snippet in snippets("docs/apps.md"))


@pytest.mark.slow
def test_a_langchain_handler_feeds_a_websocket(tmp_path, monkeypatch):
    (tmp_path / "recipe.py").write_text(CALLBACK.replace("smooth_stream()", "smooth_stream(delay_in_ms=5)"))
    with serving_as("openai-chat", SAMPLES["openai-chat"]()) as endpoint:
        point_sdks_at(endpoint.url, monkeypatch)
        command = [sys.executable, "-m", "uvicorn", "recipe:app", "--port", port := free_port()]
        with running(command, port, cwd=tmp_path), connect(f"ws://127.0.0.1:{port}/chat") as socket:
            socket.send("Rainbows?")
            pieces = list(socket)
    assert "".join(pieces) == TEXT
    assert [piece.strip() for piece in pieces] == TEXT.split()


class Platform(BaseHTTPRequestHandler):
    """It allows one edit a second."""

    def do_PATCH(self):
        edits, now = self.server.edits, time.monotonic()
        text = json.loads(self.rfile.read(int(self.headers["content-length"])))["content"]
        self.send_response(429 if edits and now - edits[-1][0] < 1 else 200)
        self.end_headers()
        edits.append((now, text))

    def log_message(self, *arguments):
        pass


def edits_made(recipe):
    async def answer():
        for _ in range(12):
            yield delta("**some** words ")
            yield {"type": "source"}
            await asyncio.sleep(0.2)

    with HTTPServer(("127.0.0.1", 0), Platform) as server:
        server.edits = []
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            asyncio.run(execute(recipe, {})["reply"](answer(), f"http://127.0.0.1:{server.server_port}"))
        finally:
            server.shutdown()
    return [text for _, text in server.edits]


@pytest.mark.slow
def test_the_bot_is_never_too_early_and_ends_with_the_whole_text():
    edits = edits_made(BOT)
    assert len(edits) > 2
    assert edits[-1] == ("**some** words " * 12).strip()
    with pytest.raises(Exception, match="429"):
        edits_made(BOT.replace("min_interval_ms=1000", "min_interval_ms=0"))


@virtually
async def test_what_is_stored_at_stop_is_what_was_shown():
    async def model():
        yield "word " * 40
        await asyncio.sleep(60)

    async def send(piece):
        shown.append(piece)

    shown, history = [], []
    with suppress(TimeoutError):
        await asyncio.wait_for(execute(STOP, {})["answer"](model(), send, history), 0.2)
    assert history == [{"role": "assistant", "content": "".join(shown)}]
    assert 0 < len(history[0]["content"]) < 100
