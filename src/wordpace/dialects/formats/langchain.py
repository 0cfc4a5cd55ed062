"""LangChain's message chunks, and the formats that wrap them."""

from collections.abc import Hashable, Iterable, Iterator, Set
from typing import Any

from wordpace.dialects.base import Role, Text
from wordpace.dialects.fields import Key, Path, Slot, elements, get, given, is_blank, latest, put, type_of
from wordpace.dialects.format import Bookmark, Format
from wordpace.dialects.guesses import usual_meanings
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.places import SoFar, ToolInput, Unpaced, Whole
from wordpace.dialects.wrapper import Wrapper
from wordpace.endings import Ending

_MOST_MESSAGES = 1000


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
        Meaning.FINISH_REASON: {"has a reason"},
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
    has_whole_answers = ids_are_speakers = True
    _has_provider = False

    def note(self, item: Any) -> None:
        if get(item, "response_metadata", "model_provider"):
            self._has_provider = True

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        return ()

    def speaker_name(self, item: Any) -> object:
        return get(item, "name")

    def ending_without_reason(self, item: Any) -> Ending | None:
        """LangChain marks a last chunk however the stream ended, and a real provider would give a reason."""
        return "unknown" if self._has_provider and type_of(item) != "ai" else "finished"

    def claims(self, item: Any) -> bool:
        kind = type_of(item)
        return kind.endswith("MessageChunk") or (kind != "" and get(item, "additional_kwargs") is not None)

    def texts(self, item: Any) -> Iterable[Text]:
        if type_of(item) == "ai":
            return _whole_texts(item, ())
        return _texts_of(item) if type_of(item) in ("AIMessageChunk", "ChatMessageChunk") else ()

    def lane(self, item: Any) -> Hashable:
        return _shared_id(item) if type_of(item).endswith("MessageChunk") else None

    def names(self, item: Any) -> Iterable[object]:
        blocks = (type_of(block) for _, block in elements(item, "content"))
        return type_of(item), "has a reason", *given(item), *blocks

    def with_thought(self, item: Any, path: Path, thought: str) -> Any:
        more = get(item, "additional_kwargs") or {}
        return put(
            item,
            ("additional_kwargs",),
            more | {"reasoning_content": more.get("reasoning_content", "") + thought},
        )

    def repeats(self, name: str, value: Any) -> bool:
        if name != "response_metadata" or not isinstance(value, dict):
            return name in self.envelope
        # `content_blocks` needs these on each chunk, and they are the only ones that `+` does not add up.
        return all(key in ("model_provider", "output_version") or is_blank(value[key]) for key in value)


def _whole_texts(item: Any, at: Path) -> Iterator[Text]:
    """Yield the texts of the message at this place, as a cached or non-streaming model gives it."""
    message = get(item, *at)
    for text in _texts_of(message):
        if not isinstance(text, ToolInput):
            yield Whole(
                at + text.path, get(message, "id") and (get(message, "id"), text.path), text.reasoning
            )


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
    run = (message, get(block, "index"))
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


def _shared_id(item: Any) -> str | None:
    """A chunk that was given no id makes up one of its own, which says nothing about its message."""
    chunk_id = str(get(item, "id") or "lc_")
    return None if chunk_id.startswith("lc_") and not chunk_id.startswith("lc_run") else chunk_id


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
        return _whole_texts(item, ("data", "output")) if name == "on_chat_model_end" else super().texts(item)

    def lane(self, item: Any) -> Hashable:
        return (item.get("run_id"),) if _event_name(item).startswith(_OF_A_MODEL) else None

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        return ()

    def speaker_name(self, item: Any) -> object:
        return get(item, "metadata", "langgraph_node")

    def is_the_apps(self, name: str, value: Any) -> bool:
        """The events of a chain, a parser or a tool have what the app has made of the text."""
        is_the_apps = _event_name(value).startswith("on_") and not _event_name(value).startswith(_OF_A_MODEL)
        return is_the_apps or super().is_the_apps(name, value)

    def names(self, item: Any) -> Iterable[object]:
        return [_event_name(item), *given(get(item, "data", "output")) & {"tool_calls"}]

    def meanings_of(self, item: Any) -> Set[Meaning]:
        # Chains and parsers repeat each token, and other work goes on beside the model. A failure is raised.
        is_aside = self.claims(item) and not _event_name(item).startswith(_OF_A_MODEL)
        return {Meaning.KEEP_ALIVE} if is_aside else super().meanings_of(item)


def _event_name(item: Any) -> str:
    if not isinstance(item, dict):
        return ""
    name = item.get("event")
    return name if isinstance(name, str) else ""


_OTHER_MODES = ("values", "updates", "checkpoints", "tasks", "debug", "custom", "tools", "messages/metadata")
_SNAPSHOT_MODES = ("messages/partial", "messages/complete")  # a server's, with each message so far


class LangGraph(Wrapper):
    """LangGraph's `messages` stream: a chunk and its metadata, alone or after a namespace and mode."""

    inner = LangChain()
    envelope = {"ns"}
    has_whole_answers = ids_are_speakers = True

    def start(self) -> None:
        self._marks_ends = False  # whether each message has a last chunk that says so
        self._speaking: dict[str, None] = {}  # the ids of messages

    def note(self, item: Any) -> None:
        """Remember what tells which model call an item without text ends."""
        super().note(item)
        chunk = self.unwrap(item)
        if get(chunk, "chunk_position") == "last":
            self._marks_ends = True
        message = self.inner.lane(chunk)
        says_something = given(chunk) & {"content", "additional_kwargs", "tool_call_chunks"}
        if message and says_something:
            self._speaking[str(message)] = None
            if len(self._speaking) > _MOST_MESSAGES:
                del self._speaking[next(iter(self._speaking))]

    def locate(self, item: Any) -> Path | None:
        if isinstance(item, dict):
            return ("data", Slot(0)) if item.get("type") == "messages" else None
        if not isinstance(item, (tuple, list)) or len(item) not in (2, 3):
            return None
        if _is_sdk_part(item):
            return None if _other_mode(item) else (Slot(1), Slot(0))
        return (Slot(0),) if isinstance(item[-1], dict) else (Slot(len(item) - 1), Slot(0))

    def claims(self, item: Any) -> bool:
        return super().claims(item) or _other_mode(item) is not None

    def texts(self, item: Any) -> Iterable[Text]:
        if _other_mode(item) not in _SNAPSHOT_MODES:
            return super().texts(item)
        at: Key = "data" if isinstance(item, dict) else 1
        answers = [n for n, message in elements(item, at) if type_of(message) in ("ai", "AIMessageChunk")]
        texts = [text for position in answers for text in _whole_texts(item, (at, position))]
        is_finished = _other_mode(item) == "messages/complete" or self.inner.finish_reason(
            get(item, at, *answers[-1:])
        )
        return texts if is_finished else [SoFar(*text) for text in texts]

    def lane(self, item: Any) -> Hashable:
        if not super().claims(item):
            node = self._node_ended_by(item)
            return (_namespace(item), node) if node else None
        about = get(item, *(self.locate(item) or ())[:-1], 1)
        node = _namespace(item), get(about, "langgraph_node"), get(about, "langgraph_checkpoint_ns")
        # LangChain may close a call with a chunk of another id, which must wait for all the node's calls.
        message = super().lane(item)
        return (*node, message) if message in self._speaking else node

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        return lane[:3]  # one run of a node

    def speaker_name(self, item: Any) -> object:
        return get(item, *(self.locate(item) or ())[:-1], 1, "langgraph_node")

    def is_the_apps(self, name: str, value: Any) -> bool:
        is_state = not name and _other_mode(value) in _OTHER_MODES
        return is_state or super().is_the_apps(name, value)

    def meanings_of(self, item: Any) -> Set[Meaning]:
        if super().claims(item):
            return super().meanings_of(item)
        if not _other_mode(item):
            return {Meaning.FAILURE} if _is_sdk_part(item) and item.event.startswith("error") else set()
        # The other modes carry the app's own state, in which a message may call a tool.
        calls = usual_meanings(item, Role.BARRIER)
        return calls if self._node_ended_by(item) else {*calls, Meaning.PROGRESS}

    def may_repeat(self, lane: tuple[Any, ...], streamed_in: tuple[Any, ...]) -> bool:
        """A node may also return what a subgraph within it has streamed."""
        task, other = (each[2] if len(each) > 2 else None for each in (lane, streamed_in))
        return super().may_repeat(lane, streamed_in) or str(other).startswith(f"{task}|")

    def bookmark(self, item: Any) -> Bookmark | None:
        return Bookmark((2,)) if _is_sdk_part(item) and item.id is not None else None

    def _node_ended_by(self, item: Any) -> object:
        """An update does not say which call of its node is over, so it ends text only as a last resort."""
        if self._marks_ends or _other_mode(item) != "updates":
            return None
        update = item.get("data") if isinstance(item, dict) else getattr(item, "data", item[-1])
        return next(iter(update), None) if isinstance(update, dict) else None


def _is_sdk_part(item: Any) -> bool:
    """Return whether the item is from `langgraph_sdk`, whose event is a mode and a namespace."""
    return getattr(item, "_fields", None) == ("event", "data", "id") and isinstance(item.event, str)


def _other_mode(item: Any) -> str | None:
    mode = None
    if isinstance(item, dict) and "ns" in item:
        mode = item.get("type")
    elif _is_sdk_part(item):
        mode = item.event.partition("|")[0]
    elif isinstance(item, tuple | list) and len(item) in (2, 3):
        mode = item[-2]
    return mode if isinstance(mode, str) and mode in _OTHER_MODES + _SNAPSHOT_MODES else None


def _namespace(item: Any) -> tuple[object, ...]:
    if _is_sdk_part(item):
        return tuple(item.event.split("|")[1:])
    namespace = item.get("ns") if isinstance(item, dict) else item[0]
    return tuple(namespace) if isinstance(namespace, tuple | list) else ()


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
        return _event_name(item).startswith("content-block-") or _event_name(item) in (
            "message-start",
            "message-finish",
        )

    def texts(self, item: Any) -> Iterable[Text]:
        kind = type_of(get(item, "delta"))
        if kind in ("text-delta", "reasoning-delta"):
            yield Text(("delta", kind.removesuffix("-delta")), get(item, "index"), kind == "reasoning-delta")

    def names(self, item: Any) -> Iterable[object]:
        kinds = type_of(get(item, "content")), type_of(get(item, "delta"))
        return _event_name(item), *kinds, get(item, "normalized_finish_reason")

    def ending_of(self, item: Any) -> Ending | None:
        """LangChain's own word decides where the provider's is unknown. Its "other" is no failure."""
        normalized = get(item, "normalized_finish_reason")
        ending = super().ending_of(item)
        if not normalized or (get(item, "finish_reason") and ending != "unknown"):
            return ending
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
        return super().claims(item) or (
            type_of(item) == "event" and get(item, "params", "namespace") is not None
        )

    def is_the_apps(self, name: str, value: Any) -> bool:
        is_state = not name and type_of(value) == "event" and get(value, "method") != "messages"
        return is_state or super().is_the_apps(name, value)

    def speaker_name(self, item: Any) -> object:
        return get(item, "params", "data", 1, "langgraph_node")

    def lane(self, item: Any) -> Hashable:
        return get(item, "params", "data", 1, "run_id") if self.locate(item) else None
