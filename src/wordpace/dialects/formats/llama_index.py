"""LlamaIndex's chat and completion responses, and its agents' events. Each also has the text so far."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Text
from wordpace.dialects.fields import Path, elements, get, put, values
from wordpace.dialects.joins import concatenated, latest

_SO_FAR = {"message", "text", "response"}


class LlamaIndex(Dialect):
    envelope = {*_SO_FAR, "current_agent_name"}
    joins = {"raw": latest, "additional_kwargs": latest, "tool_calls": latest, "logprobs": concatenated}
    _metadata = {"prompt_tokens", "completion_tokens", "total_tokens"}
    _varying = _SO_FAR

    def __init__(self) -> None:
        self._shown: dict[object, str] = {}

    def claims(self, item: Any) -> bool:
        names = item if isinstance(item, dict) else getattr(item, "__dict__", ())
        return "current_agent_name" in names or ("delta" in names and "additional_kwargs" in names)

    def texts(self, item: Any) -> Iterable[Text]:
        names, found = values(item), []
        if names.get("thinking_delta"):
            found.append(Text(("thinking_delta",), reasoning=True))
        if get(names, "additional_kwargs", "thinking_delta"):
            found.append(Text(("additional_kwargs", "thinking_delta"), reasoning=True))
        if names.get("delta"):
            found.append(Text(("delta",)))
        return found

    def lane(self, item: Any) -> Hashable:
        agent: Hashable = values(item).get("current_agent_name")
        return agent

    def outgoing(self, item: Any) -> Iterable[Any]:
        """End the text so far where the piece does."""
        agent = str(self.lane(item))
        if get(item, "delta") is None:  # an agent's next call starts afresh
            self._shown.pop((agent, False), None)
        for path, _, reasoning in self.texts(item):
            if at := _so_far_in(item, reasoning=reasoning):
                shown = self._shown.get((agent, reasoning), "")
                shown = shown if get(item, *at).startswith(shown) else ""
                self._shown[agent, reasoning] = shown = shown + get(item, *path)
                item = put(item, at, shown)
        return (item,)


def _so_far_in(item: Any, *, reasoning: bool) -> Path | None:
    kind, name = ("thinking", "content") if reasoning else ("text", "text")
    paths: list[Path] = [
        ("message", "blocks", position, name)
        for position, block in elements(item, "message", "blocks")
        if get(block, "block_type") == kind
    ]
    paths = paths[-1:] or ([] if reasoning else [("response",), ("text",)])
    return next((path for path in paths if isinstance(get(item, *path), str)), None)
