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
    _is_predictable = True
    _varying = {"created_at"}

    def claims(self, item: Any) -> bool:
        return isinstance(get(item, "done"), bool)

    def texts(self, item: Any) -> Iterable[Text]:
        yield Text(("message", "thinking"), reasoning=True)
        yield Text(("message", "content"))
        yield Text(("thinking",), reasoning=True)
        yield Text(("response",))
