"""The recipes of the guides that need no package beyond the SDKs, on real sockets where they use them."""

import asyncio
import json
import sys
from contextlib import nullcontext
from unittest.mock import AsyncMock

import pytest
from fastapi.responses import StreamingResponse
from fastapi.testclient import TestClient
from websockets.sync.client import connect

from tests.asgi.exchange import dispatched, event, pieces
from tests.kit.docs import execute, snippet_with, snippets
from tests.kit.processes import free_port, running
from tests.kit.runs import virtually
from tests.kit.samples import SAMPLES, TEXT
from tests.kit.servers import serving
from tests.kit.wire import chat_answer, point_sdks_at, serving_as
from wordpace import smooth_stream

pytestmark = pytest.mark.filterwarnings("ignore", "error:wordpace", "error:TextField", "error:Each text")

ANSWER = 'Light "bends" in\neach drop, été 🌈 and fans out.'


def guide(name, words):
    return snippet_with(f"docs/guides/{name}.md", words)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("openai-chat", ""),
        ("openai-chat", "output_version='v1'"),
        ("openai-responses", "use_responses_api=True"),
    ],
)
def test_a_langchain_handler_feeds_a_websocket(format, options, tmp_path, monkeypatch):
    recipe = guide("framework", "class Tokens").replace("smooth_stream()", "smooth_stream(delay_in_ms=5)")
    (tmp_path / "recipe.py").write_text(recipe.replace("streaming=True", f"streaming=True, {options}"))
    with serving_as(format, SAMPLES[format]()) as endpoint:
        point_sdks_at(endpoint.url, monkeypatch)
        command = [sys.executable, "-m", "uvicorn", "recipe:app", "--port", port := free_port()]
        with running(command, port, cwd=tmp_path), connect(f"ws://127.0.0.1:{port}/chat") as socket:
            socket.send("Rainbows?")
            shown = list(socket)
    assert "".join(shown) == TEXT
    assert [piece.strip() for piece in shown] == TEXT.split()


@pytest.mark.slow
def test_the_endpoint_sends_many_small_events():
    body = TestClient(execute(guide("endpoint", "FastAPI"), {})["app"]).get("/answer").content
    tokens = [json.loads(data)["token"] for _, _, data in dispatched(body)]
    assert ("".join(tokens), len(tokens) > 5) == (TEXT, True)


@pytest.mark.slow
def test_the_roll_out_smooths_some_users_and_counts_all(caplog):
    app = execute(guide("production", "def choose"), {})["app"]
    app.get("/")(lambda: StreamingResponse([event("a b")], media_type="text/event-stream"))
    with caplog.at_level("INFO"):
        counts = [
            len(pieces(TestClient(app).get("/", headers={"x-user-id": str(n)}).content)) for n in range(40)
        ]
    assert 0 < counts.count(2) < 10
    assert sum("characters=3" in message for message in caplog.messages) == 40


def printed_by(recipe, text, monkeypatch, size):
    printed = []
    with serving(chat_answer(text, size)) as endpoint:
        point_sdks_at(endpoint.url, monkeypatch)
        recipe = recipe.replace("cumulative=True", "cumulative=True, delay_in_ms=None, chunking='word'")
        execute(recipe, {"print": lambda *values, **_: printed.append(values)})
    return printed


@pytest.mark.slow
@pytest.mark.parametrize("size", [1, 30])
def test_one_field_of_a_json_answer(size, monkeypatch):
    printed = printed_by(
        guide("structured", "import jiter"), json.dumps({"n": 1, "answer": ANSWER}), monkeypatch, size
    )
    assert "".join(text for (text,) in printed) == ANSWER
    assert [text.strip() for (text,) in printed] == ANSWER.split()


@pytest.mark.slow
@pytest.mark.parametrize("size", [1, 30])
def test_pydantic_ai_s_streamed_output(size, monkeypatch):
    recipe = guide("structured", "stream_output").replace("reply.answer, reply.confidence", "reply, Reply")
    printed = printed_by(recipe, json.dumps({"answer": ANSWER, "confidence": 0.5}), monkeypatch, size)
    assert all(type(reply) is kind and ANSWER.startswith(reply.answer) for reply, kind in printed)
    assert len({reply.answer for reply, _ in printed} - {""}) == len(ANSWER.split())
    assert printed[-1][0].model_dump() == {"answer": ANSWER, "confidence": 0.5}


@pytest.mark.slow
def test_the_voice_says_what_its_guide_does(capsys):
    namespace = execute(snippets("docs/guides/voice.md")[0][1], {})
    assert capsys.readouterr().out == "Yes,\nit is high at nine.\nSee the table.\n"
    execute(guide("voice", "writer.clear()  #"), namespace)
    assert capsys.readouterr().out == "The tide is high.\nOf course\n"


async def long_answer():
    for _ in range(26):
        yield "word " * 100
        await asyncio.sleep(0.5)


@virtually
async def test_slack():
    async def write(channel, markdown_text, ts=None):
        texts[ts := ts or len(texts) + 1] = markdown_text
        return {"ts": ts}

    recipe, texts = execute(guide("bot", "reply_in_slack"), {"smooth": smooth_stream()}), {}
    await recipe["reply_in_slack"](long_answer(), AsyncMock(chat_postMessage=write, chat_update=write), "C1")
    assert [len(text.split()) for text in texts.values()] == [2400, 200]


@pytest.mark.parametrize("fails", [False, True])
@pytest.mark.parametrize(
    "deltas",
    [["word " * 100] * 50, ["words " * 4000], ["🌈" * 7000], ["雨が降る。" * 500] * 4, []],
    ids=["steady", "one burst", "one word", "Japanese", "empty"],
)
@virtually
async def test_slack_s_streaming_calls(deltas, fails):
    async def model():
        for delta in deltas:
            yield delta
            await asyncio.sleep(0.5)
        if fails:
            raise ConnectionError

    async def start(channel, thread_ts, markdown_text, recipient_user_id):
        assert stopped == list(texts)
        texts[ts := str(len(texts))] = markdown_text
        return {"ts": ts}

    async def append(channel, ts, markdown_text):
        assert ts not in stopped
        texts[ts] += markdown_text

    async def stop(channel, ts):
        stopped.append(ts)

    recipe = execute(guide("bot", "stream_to_slack"), {"smooth": smooth_stream(delay_in_ms=None)})
    client = AsyncMock(chat_startStream=start, chat_appendStream=append, chat_stopStream=stop)
    texts, stopped, whole = {}, [], "".join(deltas)
    with pytest.raises(ConnectionError) if fails else nullcontext():
        await recipe["stream_to_slack"](model(), client, "C1", "1.0", recipient_user_id="U1")
    assert ("".join(texts.values()), stopped) == (whole, list(texts))
    assert all(0 < len(text.encode()) <= 10_000 for text in texts.values())
    assert len(texts) <= len(whole.encode()) // 7500 + 1
    assert " " not in whole or " ".join(texts.values()).split() == whole.split()


@virtually
async def test_discord():
    async def send(text):
        messages.append(message := AsyncMock(content=text))
        message.edit.side_effect = lambda content: setattr(message, "content", content)
        return message

    recipe, messages = execute(guide("bot", "reply_in_discord"), {"smooth": smooth_stream()}), []
    await recipe["reply_in_discord"](long_answer(), AsyncMock(send=send))
    assert [len(message.content.split()) for message in messages] == [400] * 6 + [200]
