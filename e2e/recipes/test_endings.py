"""Failures that real packages yield as items, against a model on loopback."""

import json

import dashscope
import pytest

from tests.kit.servers import serving
from wordpace import StreamError, TextField, smooth_stream

pytestmark = pytest.mark.filterwarnings("ignore", "error:wordpace", "error:TextField")


def event(kind, status, data):
    return f"id:1\nevent:{kind}\n:HTTP_STATUS/{status}\ndata:{json.dumps(data)}\n\n".encode()


@pytest.mark.parametrize("text", ["The dose is 1", ""])
@pytest.mark.parametrize("cumulative", [False, True])
def test_dashscopes_400_item(text, cumulative, monkeypatch):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "null"}
    said = event("result", 200, {"output": {"choices": [choice]}, "usage": {}, "request_id": "r"})
    refused = event("error", 400, {"code": "DataInspectionFailed", "message": "Secret", "request_id": "r"})
    smooth = smooth_stream(dialect=TextField("output.choices.0.message.content"), cumulative=cumulative)
    shown = []
    with serving([said, refused] if text else [refused]) as endpoint:
        monkeypatch.setattr(dashscope, "base_http_api_url", endpoint.url)
        stream = dashscope.Generation.call("m", "Hi", api_key="none", stream=True, result_format="message")
        with pytest.raises(StreamError) as raised:
            shown.extend(smooth(stream).text())
    assert "".join(shown) == text
    assert (raised.value.item.status_code, raised.value.item.code) == (400, "DataInspectionFailed")
    assert "Secret" not in str(raised.value)
