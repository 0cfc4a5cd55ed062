"""LangChain's message chunks, whose content is a string or a list of blocks."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Text
from wordpace.dialects.fields import elements, get, is_blank, type_of


class LangChain(Dialect):
    envelope = {"type", "id", "index", "name", "role"}
    closing = {"chunk_position", "tool_call_chunks", "tool_calls"}
    blanks = {"content": ""}
    _is_predictable = True

    def claims(self, item: Any) -> bool:
        return type_of(item).endswith("MessageChunk") or get(item, "additional_kwargs") is not None

    def texts(self, item: Any) -> Iterable[Text]:
        if type_of(item) not in ("AIMessageChunk", "ChatMessageChunk"):
            return
        message = _shared_id(item)
        yield Text(("additional_kwargs", "reasoning_content"), message, reasoning=True)
        yield Text(("content",), message)
        for position, block in elements(item, "content"):
            at, kind, run = ("content", position), type_of(block), (message, get(block, "index"))
            if isinstance(block, str):
                yield Text(at, message)
            elif kind == "reasoning_content":
                yield Text((*at, kind, "text"), run, reasoning=True)
            elif kind in ("text", "thinking", "reasoning"):
                yield Text((*at, kind), run, reasoning=kind != "text")
                for number, summary in elements(block, "summary"):
                    yield Text((*at, "summary", number, "text"), (run, get(summary, "index")), reasoning=True)

    def lane(self, item: Any) -> Hashable:
        return _shared_id(item) if type_of(item).endswith("MessageChunk") else None

    def repeats(self, name: str, value: Any) -> bool:
        if name != "response_metadata" or not isinstance(value, dict):
            return name in self.envelope
        # `content_blocks` needs these on each chunk, and they are the only ones that `+` does not add up.
        return all(key in ("model_provider", "output_version") or is_blank(value[key]) for key in value)


def _shared_id(item: Any) -> str | None:
    """A chunk that was given no id makes up one of its own, which says nothing about its message."""
    chunk_id = str(get(item, "id") or "lc_")
    return None if chunk_id.startswith("lc_") and not chunk_id.startswith("lc_run") else chunk_id
