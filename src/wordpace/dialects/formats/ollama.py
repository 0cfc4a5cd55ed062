"""Ollama's chat and generate responses."""

from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Text
from wordpace.dialects.fields import get
from wordpace.dialects.joins import concatenated


class Ollama(Dialect):
    envelope = {"model", "created_at", "role", "remote_model", "remote_host"}
    closing = {"done", "tool_calls"}
    blanks = {"done": False, "content": "", "response": ""}
    joins = {"logprobs": concatenated}
    _metadata = {
        *("done_reason", "total_duration", "load_duration", "prompt_eval_count", "prompt_eval_duration"),
        *("eval_count", "eval_duration", "context", "image", "images", "completed", "total", "tool_name"),
    }
    _is_predictable = True
    _varying = {"created_at"}

    def claims(self, item: Any) -> bool:
        has_text = get(item, "response") is not None or get(item, "message", "role") is not None
        return isinstance(get(item, "done"), bool) and (
            has_text or get(item, "message", "content") is not None
        )

    def texts(self, item: Any) -> Iterable[Text]:
        yield Text(("message", "thinking"), reasoning=True)
        yield Text(("message", "content"))
        yield Text(("thinking",), reasoning=True)
        yield Text(("response",))
