"""Partial objects from the real packages, against a model on loopback."""

import json
from itertools import accumulate

import dashscope
import pytest

from tests.kit.docs import execute, snippet_with
from tests.kit.servers import serving
from tests.kit.wire import chat_answer, point_sdks_at
from wordpace import TextField, smooth_stream

pytestmark = pytest.mark.filterwarnings("ignore", "error:wordpace", "error:TextField", "error:Each text")

ANSWER = 'Light "bends" in\neach drop, été and fans out.'


@pytest.mark.parametrize("size", [1, 30])
def test_instructor(size, monkeypatch):
    def replies(recipe):
        seen = []
        with serving(chat_answer(json.dumps({"answer": ANSWER, "confidence": 0.5}), size)) as endpoint:
            point_sdks_at(endpoint.url, monkeypatch)
            namespace = execute(
                recipe.replace("reply.answer, reply.confidence", "reply"), {"print": seen.append}
            )
        assert all(isinstance(reply, namespace["Reply"]) for reply in seen)
        return [reply.model_dump() for reply in seen]

    recipe = snippet_with("docs/guides/structured.md", "import instructor")
    raw = replies(recipe.replace("in smooth(", "in ("))
    shown = replies(recipe.replace("cumulative=True", "cumulative=True, delay_in_ms=None, chunking='word'"))
    assert shown[-1] == raw[-1] == {"answer": ANSWER, "confidence": 0.5}
    texts = list(dict.fromkeys(reply["answer"] for reply in shown if reply["answer"]))
    assert [text.split() for text in texts] == list(accumulate([word] for word in ANSWER.split()))


def test_dashscope(monkeypatch):
    def event(number, text, reason):
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": reason}
        data = {"output": {"choices": [choice]}, "usage": {"output_tokens": number}, "request_id": "r"}
        return f"id:{number}\nevent:result\n:HTTP_STATUS/200\ndata:{json.dumps(data)}\n\n".encode()

    field = TextField("output.choices.0.message.content")
    smooth = smooth_stream(dialect=field, cumulative=True, chunking="word", delay_in_ms=None)
    with serving([event(1, "Light be", "null"), event(2, "Light bends twice", "stop")]) as endpoint:
        monkeypatch.setattr(dashscope, "base_http_api_url", endpoint.url)
        stream = dashscope.Generation.call("m", "Hi", api_key="none", stream=True, result_format="message")
        shown = [
            (each.output.choices[0].message.content, each.usage.output_tokens) for each in smooth(stream)
        ]
    assert shown == [("Light be", 1), ("Light bends ", 1), ("Light bends twice", 2)]
