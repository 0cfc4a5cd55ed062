"""LangChain's message chunks, whose content is a string or a list of blocks."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.fields import Path, elements, get, is_blank, type_of
from wordpace.dialects.format import Format, ToolInput, Unpaced, Whole
from wordpace.dialects.joins import latest


class LangChain(Format):
    envelope = {"type", "id", "index", "name", "role"}
    closing = {"chunk_position", "tool_call_chunks"}
    blanks = {"content": "", "id": None, "name": None}
    metadata = {
        *("content", "additional_kwargs", "response_metadata", "usage_metadata"),
        *("reasoning_content", "signature", "encrypted_content", "status", "phase"),
    }
    joins = {"tool_calls": latest, "invalid_tool_calls": latest}  # `+` parses them anew from the chunks
    calls = "tool_call_chunks"
    has_whole_answers = True

    def claims(self, item: Any) -> bool:
        kind = type_of(item)
        return kind.endswith("MessageChunk") or (kind != "" and get(item, "additional_kwargs") is not None)

    def texts(self, item: Any) -> Iterable[Text]:
        if type_of(item) == "ai":
            return whole_texts(item, ())
        return _texts_of(item) if type_of(item) in ("AIMessageChunk", "ChatMessageChunk") else ()

    def lane(self, item: Any) -> Hashable:
        return shared_id(item) if type_of(item).endswith("MessageChunk") else None

    def repeats(self, name: str, value: Any) -> bool:
        if name != "response_metadata" or not isinstance(value, dict):
            return name in self.envelope
        # `content_blocks` needs these on each chunk, and they are the only ones that `+` does not add up.
        return all(key in ("model_provider", "output_version") or is_blank(value[key]) for key in value)


def whole_texts(item: Any, at: Path) -> Iterator[Text]:
    """Of the message at this place, as a cached or non-streaming model gives it."""
    for text in _texts_of(message := get(item, *at)):
        if not isinstance(text, ToolInput):
            yield Whole(
                at + text.path, get(message, "id") and (get(message, "id"), text.path), text.reasoning
            )


def _texts_of(item: Any) -> Iterator[Text]:
    message = shared_id(item)
    yield Text(("additional_kwargs", "reasoning_content"), message, reasoning=True)
    yield Text(("content",), message)
    for position, block in elements(item, "content"):
        yield from _texts_of_block(block, position, message)
    for position, call in elements(item, "tool_call_chunks"):
        if (index := get(call, "index")) is not None:  # without one, each chunk is a call of its own
            yield ToolInput(("tool_call_chunks", position, "args"), (message, index))


def _texts_of_block(block: Any, position: int, message: str | None) -> Iterator[Text]:
    at, kind, run = ("content", position), type_of(block), (message, get(block, "index"))
    # `+` joins only the blocks that have an index, so pieces of any other would stay apart.
    text = Unpaced if isinstance(block, str) or run[1] is None else Text
    if isinstance(block, str):
        yield text(at)
    elif kind == "reasoning_content":
        yield text((*at, kind, "text"), run, reasoning=True)
    elif kind in ("text", "thinking", "reasoning"):
        yield text((*at, kind), run, reasoning=kind != "text")
        for number, summary in elements(block, "summary"):
            yield text((*at, "summary", number, "text"), (run, get(summary, "index")), reasoning=True)


def shared_id(item: Any) -> str | None:
    """A chunk that was given no id makes up one of its own, which says nothing about its message."""
    chunk_id = str(get(item, "id") or "lc_")
    return None if chunk_id.startswith("lc_") and not chunk_id.startswith("lc_run") else chunk_id
