"""Mastra's chunks: the classes of `wordpace.mastra`, or dicts in their JSON shape."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text, ToolInput
from wordpace.dialects.fields import either_case, get, in_both_cases, spelling, type_of


class Mastra(Dialect):
    envelope = in_both_cases("type", "run_id", "from_", "id", "tool_call_id", "tool_name")
    opening = in_both_cases("metadata", "provider_metadata")
    absorbs_empty = True
    _metadata = {"extra"}
    _is_predictable = True

    def claims(self, item: Any) -> bool:
        if (kind := type_of(item)) in ("text-delta", "reasoning-delta") and get(item, "payload") is not None:
            return True
        return kind != "" and any(get(item, name) for name in ("from", "from_", "runId"))

    def texts(self, item: Any) -> Iterable[Text]:
        if (kind := type_of(item)) in ("text-delta", "reasoning-delta"):
            run = (get(item, "payload", "id"), either_case(item, "from_"))
            yield Text(("payload", "text"), run, reasoning=kind == "reasoning-delta")
        elif kind == "tool-call-delta" and "tool-input" in self._kinds:
            payload = get(item, "payload")
            yield ToolInput(
                ("payload", spelling(payload, "args_text_delta")), either_case(payload, "tool_call_id")
            )

    def lane(self, item: Any) -> Hashable:
        return (run_id,) if (run_id := either_case(item, "run_id")) else None

    def repeats(self, name: str, value: Any) -> bool:
        # A piece without the mark of a private tool would be sent to the browser.
        return name in self.envelope or (name == "metadata" and get(value, "uiVisibility") is not None)

    def role(self, item: Any) -> Role:
        # Even a ping is a barrier, as in Mastra.
        return Role.URGENT if type_of(item) in ("error", "abort") else Role.BARRIER
