"""LangChain's message chunks, and the events that wrap them.

Users add chunks up with `+`, so the pieces of a message must add up to what its chunks would have.
"""

from collections.abc import Hashable, Iterable, Iterator, Set
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.fields import Path, Slot, elements, get, given, is_blank, latest, put, type_of
from wordpace.dialects.format import Format
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.places import ToolInput, Unpaced, Whole
from wordpace.dialects.wrapper import Wrapper
from wordpace.endings import Ending


class LangChain(Format):
    """LangChain's message chunks, whose content is a string or a list of blocks."""

    envelope = {"type", "id", "index", "name", "role"}
    closing = {"chunk_position", "tool_call_chunks"}
    blanks = {"content": "", "id": None, "name": None}
    metadata = {
        *("content", "additional_kwargs", "response_metadata", "usage_metadata"),
        *("reasoning_content", "signature", "encrypted_content", "status", "phase"),
    }
    joins = {"tool_calls": latest, "invalid_tool_calls": latest}  # `+` parses them anew from the chunks
    calls = "tool_call_chunks"
    meanings = {
        Meaning.TOOL_CALL: {"tool_call_chunks", "tool_calls", "server_tool_call", "server_tool_use"},
        Meaning.HOSTED_TOOL: {"server_tool_call", "server_tool_use"},
        Meaning.FINISH_REASON: {"any message"},
        Meaning.RESPONSE_END: {"ai", "chunk_position"},
    }
    finish_reasons = [
        *(
            ("response_metadata", name)
            for name in ("finish_reason", "stop_reason", "stopReason", "done_reason")
        ),
        ("response_metadata", "incomplete_details", "reason"),
        ("response_metadata", "status"),
    ]
    has_whole_answers = True
    ids_are_speakers = True
    _has_provider = False

    def note(self, item: Any) -> None:
        if get(item, "response_metadata", "model_provider"):
            self._has_provider = True

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        return ()

    def speaker_name(self, item: Any) -> object:
        return get(item, "name")

    def ending_without_reason(self, item: Any) -> Ending | None:
        # LangChain marks a last chunk however the stream ended, and a real provider would give a reason.
        return "unknown" if self._has_provider and type_of(item) != "ai" else "finished"

    def claims(self, item: Any) -> bool:
        kind = type_of(item)
        return kind.endswith("MessageChunk") or (kind != "" and get(item, "additional_kwargs") is not None)

    def texts(self, item: Any) -> Iterable[Text]:
        if type_of(item) == "ai":
            return whole_texts(item, ())
        return _texts_of(item) if type_of(item) in ("AIMessageChunk", "ChatMessageChunk") else ()

    def lane(self, item: Any) -> Hashable:
        return _shared_id(item) if type_of(item).endswith("MessageChunk") else None

    def names(self, item: Any) -> Iterable[object]:
        blocks = (type_of(block) for _, block in elements(item, "content"))
        return type_of(item), "any message", *given(item), *blocks

    def with_thought(self, item: Any, path: Path, thought: str) -> Any:
        more = get(item, "additional_kwargs") or {}
        reasoning = more.get("reasoning_content", "") + thought
        return put(item, ("additional_kwargs",), more | {"reasoning_content": reasoning})

    def repeats(self, name: str, value: Any) -> bool:
        if name != "response_metadata" or not isinstance(value, dict):
            return name in self.envelope
        # `content_blocks` needs these on each chunk, and they are the only ones that `+` does not add up.
        return all(key in ("model_provider", "output_version") or is_blank(value[key]) for key in value)


def whole_texts(item: Any, at: Path) -> Iterator[Text]:
    """Yield the texts of the message at this place, as a cached or non-streaming model gives it."""
    message = get(item, *at)
    message_id = get(message, "id")
    for place in _texts_of(message):
        if not isinstance(place, ToolInput):
            run = (message_id, place.path) if message_id else message_id
            yield Whole(at + place.path, run, place.reasoning)


def _texts_of(item: Any) -> Iterator[Text]:
    message = _shared_id(item)
    yield Text(("additional_kwargs", "reasoning_content"), message, reasoning=True)
    yield Text(("content",), message)
    for position, block in elements(item, "content"):
        yield from _texts_of_block(block, position, message)
    for position, call in elements(item, "tool_call_chunks"):
        index = get(call, "index")
        if index is not None:  # without one, each chunk is a call of its own
            yield ToolInput(("tool_call_chunks", position, "args"), (message, index))


def _texts_of_block(block: Any, position: int, message: str | None) -> Iterator[Text]:
    at = ("content", position)
    kind = type_of(block)
    if isinstance(block, str):
        yield Unpaced(at)
        return
    index = get(block, "index")
    run = (message, index)
    # `+` joins only the blocks that have an index, so pieces of any other would stay apart.
    place = Unpaced if index is None else Text
    if kind == "reasoning_content":
        yield place((*at, kind, "text"), run, reasoning=True)
    elif kind in ("text", "thinking", "reasoning"):
        yield place((*at, kind), run, reasoning=kind != "text")
        for number, summary in elements(block, "summary"):
            yield place((*at, "summary", number, "text"), (run, get(summary, "index")), reasoning=True)


def _shared_id(item: Any) -> str | None:
    """Return the id of the chunk's message, or None. A chunk that was given no id makes up one of its own."""
    chunk_id = get(item, "id")
    if not chunk_id:
        return None
    chunk_id = str(chunk_id)
    is_made_up = chunk_id.startswith("lc_") and not chunk_id.startswith("lc_run")
    return None if is_made_up else chunk_id


_OF_A_MODEL = ("on_chat_model_", "on_llm_")


class LangChainEvents(Wrapper):
    """LangChain's `astream_events`. A chat model's own events wrap its chunks."""

    inner = LangChain()
    envelope = {"event", "run_id", "tags", "metadata", "parent_ids"}
    metadata = {"generation_info"}
    meanings = {
        Meaning.TOOL_CALL: {"tool_calls"},
        Meaning.RECAP: {"tool_calls"},
        Meaning.RESPONSE_END: {"on_chat_model_end", "on_llm_end"},
    }
    app_fields = {"input"}
    finish_reasons = [("data", "output", *path) for path in LangChain.finish_reasons]
    has_whole_answers = True

    def locate(self, item: Any) -> Path | None:
        return ("data", "chunk") if _event_name(item) == "on_chat_model_stream" else None

    def claims(self, item: Any) -> bool:
        return _event_name(item).startswith("on_") and "run_id" in item

    def texts(self, item: Any) -> Iterable[Text]:
        name = _event_name(item)
        if name == "on_llm_stream":
            return [Text(("data", "chunk", "text")), Text(("data", "chunk"))]
        if name == "on_llm_end":
            return [Whole(("data", "output", "generations", 0, 0, "text"))]
        if name == "on_chat_model_end":
            return whole_texts(item, ("data", "output"))
        return super().texts(item)

    def lane(self, item: Any) -> Hashable:
        return (item.get("run_id"),) if _event_name(item).startswith(_OF_A_MODEL) else None

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        return ()

    def speaker_name(self, item: Any) -> object:
        return get(item, "metadata", "langgraph_node")

    def is_the_apps(self, name: str, value: Any) -> bool:
        # The events of a chain, a parser or a tool have what the app has made of the text.
        is_the_apps = _event_name(value).startswith("on_") and not _event_name(value).startswith(_OF_A_MODEL)
        return is_the_apps or super().is_the_apps(name, value)

    def names(self, item: Any) -> Iterable[object]:
        if "tool_calls" in given(get(item, "data", "output")):
            return _event_name(item), "tool_calls"
        return [_event_name(item)]

    def meanings_of(self, item: Any) -> Set[Meaning]:
        # Chains and parsers repeat each token, and other work goes on beside the model. A failure is raised.
        is_aside = self.claims(item) and not _event_name(item).startswith(_OF_A_MODEL)
        return {Meaning.KEEP_ALIVE} if is_aside else super().meanings_of(item)


def _event_name(item: Any) -> str:
    if not isinstance(item, dict):
        return ""
    name = item.get("event")
    return name if isinstance(name, str) else ""


class _ContentBlocks(Format):
    """The events of one message in version 3 of LangChain's streaming protocol."""

    envelope = {"event", "index", "type"}
    meanings = {
        Meaning.TOOL_CALL: {
            "tool_call",
            "tool_call_chunk",
            "server_tool_call",
            "server_tool_call_chunk",
            "tool-call-delta",
        },
        Meaning.BLOCK_END: {"content-block-finish"},
        Meaning.HOSTED_TOOL: {"server_tool_call", "server_tool_call_chunk", "tool-call-delta"},
        Meaning.RESPONSE_START: {"message-start"},
        Meaning.RESPONSE_END: {"message-finish"},
        Meaning.FAILURE: {"error", "failed"},
    }
    finish_reasons = [("finish_reason",), ("normalized_finish_reason",)]
    restatements = {"content.text|reasoning": {"content-block-start", "content-block-finish"}}
    thoughts = {"reasoning"}

    def claims(self, item: Any) -> bool:
        name = _event_name(item)
        return name.startswith("content-block-") or name in ("message-start", "message-finish")

    def texts(self, item: Any) -> Iterable[Text]:
        kind = type_of(get(item, "delta"))
        if kind in ("text-delta", "reasoning-delta"):
            yield Text(("delta", kind.removesuffix("-delta")), get(item, "index"), kind == "reasoning-delta")

    def names(self, item: Any) -> Iterable[object]:
        kinds = type_of(get(item, "content")), type_of(get(item, "delta"))
        return _event_name(item), *kinds, get(item, "normalized_finish_reason")

    def ending_of(self, item: Any) -> Ending | None:
        normalized = get(item, "normalized_finish_reason")
        ending = super().ending_of(item)
        is_providers_word_known = get(item, "finish_reason") and ending != "unknown"
        if is_providers_word_known or not normalized:
            return ending
        # LangChain's own word decides then. Its "other" is no failure.
        return "unknown" if normalized == "other" else self.ending_for(normalized)


class LangChainV3(Wrapper):
    """`stream_events(..., version="v3")`: a model's events as they are, or a graph's, which wrap them."""

    inner = _ContentBlocks()
    envelope = {"method", "namespace"}
    varying = {"timestamp", "seq"}
    meanings = {Meaning.PROGRESS: {"event"}}

    def locate(self, item: Any) -> Path | None:
        if type_of(item) != "event":
            return () if isinstance(item, dict) else None
        return ("params", "data", Slot(0)) if get(item, "method") == "messages" else None

    def claims(self, item: Any) -> bool:
        if super().claims(item):
            return True
        return type_of(item) == "event" and get(item, "params", "namespace") is not None

    def is_the_apps(self, name: str, value: Any) -> bool:
        is_state = not name and type_of(value) == "event" and get(value, "method") != "messages"
        return is_state or super().is_the_apps(name, value)

    def speaker_name(self, item: Any) -> object:
        return get(item, "params", "data", 1, "langgraph_node")

    def lane(self, item: Any) -> Hashable:
        return get(item, "params", "data", 1, "run_id") if self.locate(item) else None
