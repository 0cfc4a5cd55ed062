"""Ollama's chat and generate responses."""

from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.fields import Path, appended, concatenated, get, given
from wordpace.dialects.format import Format
from wordpace.dialects.meanings import Meaning


class Ollama(Format):
    """A chat has its text in a message, and a generation at the top. The last item says `done`."""

    envelope = {"model", "role", "remote_model", "remote_host"}
    closing = {"done", "tool_calls"}
    blanks = {"done": False, "content": "", "response": ""}
    joins = {"logprobs": concatenated}
    metadata = {
        *("done_reason", "total_duration", "load_duration", "prompt_eval_count", "prompt_eval_duration"),
        *("eval_count", "eval_duration", "context", "image", "images", "completed", "total", "tool_name"),
    }
    varying = {"created_at"}
    meanings = {Meaning.TOOL_CALL: {"tool_calls"}, Meaning.RESPONSE_END: {"done"}, Meaning.FAILURE: {"error"}}
    finish_reasons = [("done_reason",)]

    def claims(self, item: Any) -> bool:
        paths = ("message", "role"), ("response",), ("message", "content")
        return isinstance(get(item, "done"), bool) and any(get(item, *path) is not None for path in paths)

    def texts(self, item: Any) -> Iterable[Text]:
        yield Text(("message", "thinking"), reasoning=True)
        yield Text(("message", "content"))
        yield Text(("thinking",), reasoning=True)
        yield Text(("response",))

    def names(self, item: Any) -> Iterable[object]:
        return given(item, get(item, "message"))

    def whole_answer(self, item: Any) -> Iterable[Text]:
        # The start of a large answer does not have `done` yet.
        has_text = any(isinstance(get(item, *text.path), str) for text in self.texts(item))
        is_answer = self.claims(item) or (has_text and get(item, "model") and get(item, "created_at"))
        return self.texts(item) if is_answer else ()

    def with_thought(self, item: Any, path: Path, thought: str) -> Any:
        return appended(item, (*path[:-1], "thinking"), thought)
