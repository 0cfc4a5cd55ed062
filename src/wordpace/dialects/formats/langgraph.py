"""LangGraph's `messages` stream: a LangChain chunk and its metadata, alone or after a namespace and mode."""

from typing import Any

from wordpace.dialects.enclosed import Enclosing
from wordpace.dialects.fields import Path, Slot, get
from wordpace.dialects.formats.langchain import LangChain


class LangGraph(Enclosing):
    envelope = {"ns"}

    def __init__(self) -> None:
        super().__init__(LangChain())

    def locate(self, item: Any) -> Path | None:
        if isinstance(item, dict):
            return ("data", Slot(0)) if item.get("type") == "messages" else None
        if not isinstance(item, tuple | list) or len(item) not in (2, 3):
            return None
        return (Slot(0),) if isinstance(item[-1], dict) else (Slot(len(item) - 1), Slot(0))

    def scope(self, item: Any) -> object:
        *pair, _ = self.locate(item) or (None,)
        metadata = get(item, *pair, 1)
        namespace = get(item, "ns") if isinstance(item, dict) else pair and item[:-1]
        return namespace, get(metadata, "langgraph_checkpoint_ns"), get(metadata, "langgraph_node")
