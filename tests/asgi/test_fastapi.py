"""The middleware in FastAPI under uvicorn, on pydantic-ai's own routes."""

import json
import sys

import httpx2
import pytest
from fastapi import FastAPI, Request
from fastapi.middleware.gzip import GZipMiddleware
from pydantic_ai import Agent
from pydantic_ai.ui.ag_ui import AGUIAdapter
from pydantic_ai.ui.vercel_ai import VercelAIAdapter

from tests.kit.data import ROOT
from tests.kit.models import ScriptedModel
from tests.kit.processes import free_port, running
from tests.kit.samples import DELTAS, TEXT
from wordpace import smooth_stream
from wordpace.asgi import SmoothStreamMiddleware

pytestmark = pytest.mark.slow

app = FastAPI()
app.add_middleware(SmoothStreamMiddleware, transform=smooth_stream(chunking="word", delay_in_ms=1))
app.add_middleware(GZipMiddleware)


@app.post("/{protocol}")
async def chat(protocol: str, request: Request):
    adapter = {"ai-sdk": VercelAIAdapter, "ag-ui": AGUIAdapter}[protocol]
    return await adapter.dispatch_request(request, agent=Agent(ScriptedModel(DELTAS)))


@pytest.fixture(scope="module")
def url():
    port = free_port()
    with running([sys.executable, "-m", "uvicorn", f"{__name__}:app", "--port", port], port, cwd=ROOT):
        yield f"http://127.0.0.1:{port}"


AI_SDK = {
    "trigger": "submit-message",
    "id": "1",
    "messages": [{"id": "1", "role": "user", "parts": [{"type": "text", "text": "Hi"}]}],
}
AG_UI = {"threadId": "1", "runId": "1", "messages": [{"id": "1", "role": "user", "content": "Hi"}]}


@pytest.mark.parametrize(
    ("protocol", "body", "last"), [("ai-sdk", AI_SDK, "finish"), ("ag-ui", AG_UI, "RUN_FINISHED")]
)
def test_the_answer_comes_in_words(url, protocol, body, last):
    lines = httpx2.post(f"{url}/{protocol}", json=body).text.splitlines()
    events = [json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data: {")]
    assert [event["delta"].strip() for event in events if "delta" in event] == TEXT.split()
    assert events[-1]["type"] == last
