"""LangChain's `astream_events`. A chat model's own events wrap its chunks."""

from collections.abc import Hashable
from typing import Any

from wordpace.dialects.base import Role
from wordpace.dialects.enclosed import Enclosing
from wordpace.dialects.fields import Path, get
from wordpace.dialects.formats.langchain import LangChain


class LangChainEvents(Enclosing):
    envelope = {"event", "run_id", "tags", "metadata", "parent_ids"}

    def __init__(self) -> None:
        super().__init__(LangChain())

    def locate(self, item: Any) -> Path | None:
        return ("data", "chunk") if get(item, "event") == "on_chat_model_stream" else None

    def claims(self, item: Any) -> bool:
        return _name(item).startswith("on_") and "run_id" in item

    def lane(self, item: Any) -> Hashable:
        return (item.get("run_id"),) if _name(item).startswith("on_chat_model_") else None

    def role(self, item: Any) -> Role:
        # Chains and parsers repeat each token, and other work goes on beside the model.
        return super().role(item) if _name(item).startswith("on_chat_model_") else Role.BYSTANDER


def _name(item: Any) -> str:
    return name if isinstance(item, dict) and isinstance(name := item.get("event"), str) else ""
