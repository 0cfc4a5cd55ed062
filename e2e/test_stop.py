"""The endpoint of the guide "Stop and failure", under uvicorn and with the real `openai` SDK."""

import json
import os
import sys

import httpx
import pytest
from websockets.sync.client import connect

from tests.kit.chunks import chat_chunk
from tests.kit.docs import snippet_with
from tests.kit.processes import free_port, running, wait_until
from tests.kit.samples import USAGE
from tests.kit.servers import PATIENCE, serving, sse
from tests.kit.wire import chat_answer

TEXT = "Light bends in each drop, and fans out. "
LISTING = """
import asyncio

async def save(record):
    await asyncio.sleep(0.01)  # as a database would
    saved.append(record)

app.get("/saved")(lambda: saved)
app.add_api_websocket_route("/chat", chat)
"""


def answer(text, reason):
    return [
        *chat_answer(text, finish=None),
        *sse([chat_chunk(reason), chat_chunk(usage=USAGE) | {"choices": []}]),
    ]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("stop"), free_port()
    (folder / "guide.py").write_text(
        "".join(snippet_with("docs/guides/stop.md", words) for words in ("FastAPI()", "WebSocket")) + LISTING
    )
    command = [sys.executable, "-m", "uvicorn", "guide:app", "--host", "127.0.0.1", "--port", port]
    with serving([]) as model:
        environment = os.environ | {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "none"}
        with (
            running(command, port, cwd=folder, env=environment) as process,
            httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=PATIENCE) as client,
        ):
            yield model, client
            assert "Traceback" not in process.log()


def ask(served, body, ending="end", *, leave_after=None):
    """What the client got, and what the endpoint saved."""
    model, client = served
    model.body, model.ending = body, ending
    model.client_left.clear()
    earlier, got = len(client.get("/saved").json()), ""
    with client.stream("GET", "/ask", params={"question": "Why?"}) as response:
        for text in response.iter_text():
            got += text
            if leave_after and len(got) >= leave_after:
                break
    wait_until(lambda: len(client.get("/saved").json()) > earlier, "the answer is saved", PATIENCE)
    (record,) = client.get("/saved").json()[earlier:]
    return got, record | {"usage": record["usage"] and record["usage"]["completion_tokens"]}


@pytest.mark.parametrize(
    ("reason", "ending", "notice"),
    [("stop", "finished", ""), ("length", "length", ""), ("error", "failed", "\n[The answer failed.]")],
)
def test_an_answer_that_the_model_ends(served, reason, ending, notice):
    assert ask(served, answer(TEXT, reason)) == (TEXT + notice, {"text": TEXT, "usage": 9, "ending": ending})


def test_a_connection_that_breaks(served):
    got, record = ask(served, chat_answer(TEXT, finish=None), "die")
    assert got == TEXT + "\n[The connection failed.]"
    assert record == {"text": TEXT, "usage": None, "ending": "failed"}


def test_a_client_that_leaves_after_the_model_has_finished(served):
    got, record = ask(served, answer(TEXT * 10, "stop"), leave_after=150)
    assert (record["usage"], record["ending"]) == (9, "stopped")
    assert record["text"].startswith(got)
    assert len(record["text"]) < len(TEXT * 10)


def test_a_client_that_leaves_while_the_model_writes(served):
    got, record = ask(served, chat_answer(TEXT, finish=None), "linger", leave_after=len(TEXT))
    assert record == {"text": got, "usage": None, "ending": "stopped"}
    assert served[0].client_left.wait(PATIENCE)


def test_a_stop_over_a_websocket_and_the_next_question(served):
    model, client = served
    model.body, model.ending = chat_answer(TEXT, finish=None), "linger"
    model.client_left.clear()
    earlier = len(client.get("/saved").json())
    with connect(f"ws://127.0.0.1:{client.base_url.port}/chat", proxy=None) as socket:
        socket.send("Why?")
        got = json.loads(socket.recv(PATIENCE))["text"]
        socket.send("stop")
        assert model.client_left.wait(PATIENCE)
        model.body, model.ending = answer("So.", "stop"), "end"
        socket.send("And?")
        while "done" not in (message := json.loads(socket.recv(PATIENCE))):
            got += message["text"]
    stopped, finished = client.get("/saved").json()[earlier:]
    assert (stopped["ending"], finished["ending"], finished["text"]) == ("stopped", "finished", "So.")
    assert stopped["text"] + finished["text"] == got
