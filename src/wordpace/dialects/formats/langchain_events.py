"""LangChain's `astream_events`. A chat model's own events wrap its chunks."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Role, Text
from wordpace.dialects.fields import Path
from wordpace.dialects.format import Whole, Wrapper
from wordpace.dialects.formats.langchain import LangChain, whole_texts

_OF_A_MODEL = ("on_chat_model_", "on_llm_")


class LangChainEvents(Wrapper):
    inner = LangChain()
    envelope = {"event", "run_id", "tags", "metadata", "parent_ids"}
    metadata = {"generation_info"}
    has_whole_answers = True

    def locate(self, item: Any) -> Path | None:
        return ("data", "chunk") if _name(item) == "on_chat_model_stream" else None

    def claims(self, item: Any) -> bool:
        return _name(item).startswith("on_") and "run_id" in item

    def texts(self, item: Any) -> Iterable[Text]:
        if (name := _name(item)) == "on_llm_stream":
            return [Text(("data", "chunk", "text")), Text(("data", "chunk"))]
        if name == "on_llm_end":
            return [Whole(("data", "output", "generations", 0, 0, "text"))]
        return whole_texts(item, ("data", "output")) if name == "on_chat_model_end" else super().texts(item)

    def lane(self, item: Any) -> Hashable:
        return (item.get("run_id"),) if _name(item).startswith(_OF_A_MODEL) else None

    def role(self, item: Any) -> Role:
        # Chains and parsers repeat each token, and other work goes on beside the model.
        return super().role(item) if _name(item).startswith(_OF_A_MODEL) else Role.BYSTANDER


def _name(item: Any) -> str:
    return name if isinstance(item, dict) and isinstance(name := item.get("event"), str) else ""
