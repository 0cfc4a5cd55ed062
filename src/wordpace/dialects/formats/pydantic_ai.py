"""pydantic-ai's agent and model events."""

import sys
from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text
from wordpace.dialects.fields import get, put


class PydanticAI(Dialect):
    envelope = {"event_kind", "index", "origin", "part_delta_kind", "provider_name"}

    def claims(self, item: Any) -> bool:
        return isinstance(get(item, "event_kind"), str)

    def incoming(self, item: Any) -> Iterable[Any]:
        """A part's start has its first text. It is moved to a delta, since a second start would erase it."""
        kind, text = get(item, "part", "part_kind"), get(item, "part", "content")
        if (
            get(item, "event_kind") == "part_start"
            and kind in ("text", "thinking")
            and isinstance(text, str)
            and text
        ):
            return [put(item, ("part", "content"), ""), _delta_after(item, kind, text)]
        return [item]

    def texts(self, item: Any) -> Iterable[Text]:
        if (kind := get(item, "delta", "part_delta_kind")) in ("text", "thinking"):
            run = get(item, "index"), get(item, "origin")
            yield Text(("delta", "content_delta"), run, reasoning=kind == "thinking")

    def lane(self, item: Any) -> Hashable:
        return (run_id,) if (run_id := get(item, "origin", "run_id")) else None

    def role(self, item: Any) -> Role:
        return Role.BYSTANDER if get(item, "event_kind") == "final_result" else Role.BARRIER


def _delta_after(start: Any, kind: str, text: str) -> Any:
    if isinstance(start, dict):
        delta = {"content_delta": text, "part_delta_kind": kind}
        event = {"index": start.get("index"), "delta": delta, "event_kind": "part_delta"}
    else:
        messages = sys.modules[type(start).__module__]
        delta_type = messages.TextPartDelta if kind == "text" else messages.ThinkingPartDelta
        event = messages.PartDeltaEvent(index=start.index, delta=delta_type(content_delta=text))
    return put(event, ("origin",), origin) if (origin := get(start, "origin")) else event
