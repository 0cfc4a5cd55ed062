"""LangGraph's `messages` stream: a LangChain chunk and its metadata, alone or after a namespace and mode."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Role
from wordpace.dialects.enclosed import Enclosing
from wordpace.dialects.fields import Path, Slot, get
from wordpace.dialects.formats.langchain import LangChain
from wordpace.dialects.joins import latest

_OTHER_MODES = ("values", "updates", "checkpoints", "tasks", "debug", "custom", "tools")


class LangGraph(Enclosing):
    envelope = {"ns", "part_type"}
    joins = {"part_id": latest}

    def __init__(self) -> None:
        super().__init__(LangChain())
        self._has_sdk_parts = False
        self._marks_ends = False  # whether each message has a last chunk that says so

    def locate(self, item: Any) -> Path | None:
        if isinstance(item, dict):
            return ("data", Slot(0)) if item.get("type") == "messages" else None
        if not isinstance(item, tuple | list) or len(item) not in (2, 3):
            return None
        if _is_sdk_part(item):
            return Slot(1), Slot(0)
        return (Slot(0),) if isinstance(item[-1], dict) else (Slot(len(item) - 1), Slot(0))

    def claims(self, item: Any) -> bool:
        return super().claims(item) or _other_mode(item) is not None

    def incoming(self, item: Any) -> Iterable[Any]:
        self._marks_ends = self._marks_ends or get(item, *self.locate(item) or (), "chunk_position") == "last"
        if _is_sdk_part(item) and super().claims(item):
            # A client resumes after a part's id, so that must go with the last of its text, as a field can.
            self._has_sdk_parts, (event, data, part_id) = True, item
            return (
                {
                    "type": "messages",
                    "ns": (event,),
                    "data": data,
                    "part_id": part_id,
                    "part_type": type(item),
                },
            )
        return (item,)

    def outgoing(self, item: Any) -> Iterable[Any]:
        if isinstance(item, dict) and "part_type" in item:
            return (item["part_type"](*item["ns"], item["data"], item.get("part_id")),)
        return (item,)

    def lane(self, item: Any) -> Hashable:
        if super().claims(item):
            metadata = get(item, *(self.locate(item) or ())[:-1], 1)
            return _namespace(item), get(metadata, "langgraph_node"), get(metadata, "langgraph_checkpoint_ns")
        node = self._node_ended_by(item)
        return None if node is None else (_namespace(item), node)

    def role(self, item: Any) -> Role:
        if super().claims(item):
            return super().role(item)
        return Role.PROGRESS if self._node_ended_by(item) is None else Role.BARRIER

    def _rewrites_output(self) -> bool:
        return self._has_sdk_parts

    def _node_ended_by(self, item: Any) -> object:
        """An update does not say which call of its node is over, so it ends text only as a last resort."""
        if self._marks_ends or _other_mode(item) != "updates":
            return None
        update = item.get("data") if isinstance(item, dict) else getattr(item, "data", item[-1])
        return next(iter(update), None) if isinstance(update, dict) else None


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
    return mode if isinstance(mode, str) and mode in _OTHER_MODES else None


def _namespace(item: Any) -> tuple[object, ...]:
    namespace = item.get("ns") if isinstance(item, dict) else item[0]
    return tuple(namespace) if isinstance(namespace, tuple | list) else ()
