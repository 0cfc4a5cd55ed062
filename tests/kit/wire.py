"""Providers' streams, ours and real ones, and how each is sent over HTTP."""

import json
import struct
from functools import partial
from zlib import crc32

import pytest

from tests.kit.chunks import chat_chunk
from tests.kit.data import SHARED, read_jsonl
from tests.kit.samples import SAMPLES
from tests.kit.servers import serving, sse


def streams(*formats, real=pytest.mark.slow):
    """Test parameters: a format, and what loads one stream in it. `real` marks the providers' own."""
    ours = [pytest.param(name, SAMPLES[name], id=name) for name in formats]
    if not (SHARED / "wire").is_dir():
        skip = pytest.mark.skip(reason="no wire/ data; set WORDPACE_SHARED to the folder that holds it")
        return [*ours, pytest.param(None, None, marks=skip, id="real")]
    paths = [path for name in formats for path in sorted((SHARED / "wire" / name).glob("*.jsonl"))]
    return ours + [pytest.param(p.parent.name, partial(read_jsonl, p), id=p.stem, marks=real) for p in paths]


def framed(format, events, *, done=True):
    """The parts of the response's body, and its content type."""
    if format == "ollama":
        return [json.dumps(event).encode() + b"\n" for event in events], "application/x-ndjson"
    if format == "bedrock":
        return list(map(_aws_frame, events)), "application/vnd.amazon.eventstream"
    body = sse(events, named=format in ("anthropic", "openai-responses", "cohere"))
    if done and format in ("openai-chat", "openai-completions"):
        body.append(b"data: [DONE]\n\n")
    return body, "text/event-stream"


def serving_as(format, events, ending="end"):
    body, content_type = framed(format, events, done=ending == "end")
    return serving(body, content_type=content_type, ending=ending)


def _aws_frame(event):
    ((kind, payload),) = event.items()
    headers = b"".join(
        struct.pack(f">B{len(name)}sBH{len(value)}s", len(name), name, 7, len(value), value)
        for name, value in [(b":event-type", kind.encode()), (b":message-type", b"event")]
    )
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    frame = prelude + struct.pack(">I", crc32(prelude)) + headers + body
    return frame + struct.pack(">I", crc32(frame))


def point_sdks_at(url, monkeypatch):
    for name in (
        "OPENAI_BASE_URL",
        "ANTHROPIC_BASE_URL",
        "GOOGLE_GEMINI_BASE_URL",
        "OLLAMA_HOST",
        "AWS_ENDPOINT_URL",
    ):
        monkeypatch.setenv(name, url)
    for name in (
        "OPENAI_API_KEY",
        "ANTHROPIC_API_KEY",
        "GEMINI_API_KEY",
        "AWS_ACCESS_KEY_ID",
        "AWS_SECRET_ACCESS_KEY",
    ):
        monkeypatch.setenv(name, "none")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("CO_API_URL", url)
    monkeypatch.setenv("CO_API_KEY", "none")


def chat_answer(text, size=7, *, pause=0, finish="stop"):
    """The body of an OpenAI chat stream. Without `finish` it just ends."""
    deltas = [chat_chunk(role="assistant", content=text[at : at + size]) for at in range(0, len(text), size)]
    ending = [*sse([chat_chunk(finish)]), b"data: [DONE]\n\n"] if finish else []
    return [*(part for event in sse(deltas) for part in (event, pause)), *ending]
