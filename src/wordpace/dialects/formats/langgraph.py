"""LangGraph's `messages` stream: a LangChain chunk and its metadata, alone or after a namespace and mode."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Role, Text
from wordpace.dialects.fields import Path, Slot, Step, elements, get, type_of
from wordpace.dialects.format import Bookmark, Memory, Wrapper
from wordpace.dialects.formats.langchain import LangChain, whole_texts

_OTHER_MODES = ("values", "updates", "checkpoints", "tasks", "debug", "custom", "tools", "messages/metadata")
_SNAPSHOT_MODES = ("messages/partial", "messages/complete")  # a server's, with each message so far


class Calls(Memory):
    """Tells which model call an item without text ends, which only lanes need to know."""

    def start(self) -> None:
        self._marks_ends = False  # whether each message has a last chunk that says so
        self._speaking: set[str] = set()  # the ids of messages

    def incoming(self, item: Any) -> Iterable[Any]:
        if self.parallel:
            chunk = self.format.unwrap(item)
            self._marks_ends = self._marks_ends or get(chunk, "chunk_position") == "last"
            if get(chunk, "content") and (message := self.format.inner.lane(chunk)):
                self._speaking.add(message)
        return (item,)

    def lane(self, item: Any) -> Any:
        if node := self._node_ended_by(item):
            return _namespace(item), node
        # LangChain may close a call with a chunk of another id, which must wait for all the node's calls.
        lane = self.format.lane(item)
        return lane if not lane or lane[-1] in self._speaking else lane[:-1]

    def role(self, item: Any) -> Any:
        return Role.BARRIER if self._node_ended_by(item) else self.format.role(item)

    def _node_ended_by(self, item: Any) -> object:
        """An update does not say which call of its node is over, so it ends text only as a last resort."""
        if self._marks_ends or _other_mode(item) != "updates":
            return None
        update = item.get("data") if isinstance(item, dict) else getattr(item, "data", item[-1])
        return next(iter(update), None) if isinstance(update, dict) else None


class LangGraph(Wrapper):
    inner = LangChain()
    envelope = {"ns"}
    memory = Calls
    has_whole_answers = True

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
        at: Step = "data" if isinstance(item, dict) else 1
        answers = [n for n, message in elements(item, at) if type_of(message) in ("ai", "AIMessageChunk")]
        return [text for position in answers for text in whole_texts(item, (at, position))]

    def lane(self, item: Any) -> Hashable:
        if not super().claims(item):
            return None
        about = get(item, *(self.locate(item) or ())[:-1], 1)
        node = get(about, "langgraph_node"), get(about, "langgraph_checkpoint_ns")
        return _namespace(item), *node, super().lane(item)

    def role(self, item: Any) -> Role:
        return super().role(item) if super().claims(item) else Role.PROGRESS

    def bookmark(self, item: Any) -> Bookmark | None:
        return Bookmark((2,)) if _is_sdk_part(item) and item.id is not None else None


def _is_sdk_part(item: Any) -> bool:
    """`langgraph_sdk`'s, whose event is a mode and a namespace."""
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
