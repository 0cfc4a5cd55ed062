"""LangGraph's streams. The mode "messages" has a model's chunks, and the other modes have the app's state.

The same chunk comes in several shapes, depending on the options and on whether a server has sent it:

    (chunk, metadata)
    (mode, (chunk, metadata))                       with several modes
    (namespace, mode, (chunk, metadata))            with subgraphs too, and without the mode if there is one
    {"type": mode, "ns": namespace, "data": (chunk, metadata)}
    StreamPart("mode|namespace", [chunk, metadata], id)     from `langgraph_sdk`

A lane is a namespace, a node, one run of that node, and a message.
"""

from collections.abc import Hashable, Iterable, Set
from typing import Any

from wordpace.dialects.base import Role, Text
from wordpace.dialects.fields import Key, Path, Slot, elements, get, given, type_of
from wordpace.dialects.format import Bookmark
from wordpace.dialects.formats.langchain import LangChain, whole_texts
from wordpace.dialects.guesses import usual_meanings
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.places import SoFar
from wordpace.dialects.wrapper import Wrapper

_MOST_MESSAGES = 1000
_OTHER_MODES = ("values", "updates", "checkpoints", "tasks", "debug", "custom", "tools", "messages/metadata")
_SNAPSHOT_MODES = ("messages/partial", "messages/complete")  # a server's, with each message so far


class LangGraph(Wrapper):
    """Its inner item is the chunk. An item of another mode holds none."""

    inner = LangChain()
    envelope = {"ns"}
    has_whole_answers = True
    ids_are_speakers = True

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
        if isinstance(item[-1], dict):  # the metadata, so the item is just the pair
            return (Slot(0),)
        return Slot(len(item) - 1), Slot(0)

    def claims(self, item: Any) -> bool:
        return super().claims(item) or _other_mode(item) is not None

    def texts(self, item: Any) -> Iterable[Text]:
        mode = _other_mode(item)
        if mode not in _SNAPSHOT_MODES:
            return super().texts(item)
        at: Key = "data" if isinstance(item, dict) else 1
        answers = [n for n, message in elements(item, at) if type_of(message) in ("ai", "AIMessageChunk")]
        texts = [text for position in answers for text in whole_texts(item, (at, position))]
        if not texts or mode == "messages/complete":
            return texts
        if self.inner.finish_reason(get(item, at, answers[-1])):
            return texts
        return [SoFar(*text) for text in texts]

    def lane(self, item: Any) -> Hashable:
        if not super().claims(item):
            node = self._node_ended_by(item)
            return (_namespace(item), node) if node else None
        about = self._metadata_of(item)
        node = _namespace(item), get(about, "langgraph_node"), get(about, "langgraph_checkpoint_ns")
        # LangChain may close a call with a chunk of another id, which must wait for all the node's calls.
        message = super().lane(item)
        return (*node, message) if message in self._speaking else node

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        return lane[:3]  # one run of a node

    def speaker_name(self, item: Any) -> object:
        return get(self._metadata_of(item), "langgraph_node")

    def is_the_apps(self, name: str, value: Any) -> bool:
        is_state = not name and _other_mode(value) in _OTHER_MODES
        return is_state or super().is_the_apps(name, value)

    def meanings_of(self, item: Any) -> Set[Meaning]:
        if super().claims(item):
            return super().meanings_of(item)
        if not _other_mode(item):
            is_error = _is_sdk_part(item) and item.event.startswith("error")
            return {Meaning.FAILURE} if is_error else set()
        # The other modes carry the app's own state, in which a message may call a tool.
        calls = usual_meanings(item, Role.BARRIER)
        return calls if self._node_ended_by(item) else {*calls, Meaning.PROGRESS}

    def may_repeat(self, lane: tuple[Any, ...], streamed_in: tuple[Any, ...]) -> bool:
        # A node may also return what a subgraph within it has streamed.
        is_within = str(_run_of_node(streamed_in)).startswith(f"{_run_of_node(lane)}|")
        return is_within or super().may_repeat(lane, streamed_in)

    def bookmark(self, item: Any) -> Bookmark | None:
        return Bookmark((2,)) if _is_sdk_part(item) and item.id is not None else None

    def _metadata_of(self, item: Any) -> Any:
        """Return the dict that follows the chunk, and says which node it is from."""
        chunk_at = self.locate(item) or ()
        return get(item, *chunk_at[:-1], 1)

    def _node_ended_by(self, item: Any) -> object:
        """Return the node whose text an update ends, or None.

        An update does not say which call of its node is over, so it ends text only if no chunk has said so.
        """
        if self._marks_ends or _other_mode(item) != "updates":
            return None
        update = item.get("data") if isinstance(item, dict) else getattr(item, "data", item[-1])
        return next(iter(update), None) if isinstance(update, dict) else None


def _run_of_node(lane: tuple[Any, ...]) -> object:
    """Return the lane's checkpoint namespace. That of a subgraph's node begins with its parent's."""
    return get(lane, 2)


def _is_sdk_part(item: Any) -> bool:
    """Return whether the item is from `langgraph_sdk`, whose event is a mode and a namespace."""
    return getattr(item, "_fields", None) == ("event", "data", "id") and isinstance(item.event, str)


def _other_mode(item: Any) -> str | None:
    """Return the item's mode, if that is a known one other than "messages"."""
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
