"""The AI SDK's UI message chunks."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Role, Text, usual_role
from wordpace.dialects.fields import either_case, get, in_both_cases, spelling, type_of
from wordpace.dialects.format import Format, ToolInput

_OF_A_PART = {f"{part}-{step}" for part in ("text", "reasoning") for step in ("start", "delta", "end")}
_OTHERS = ("start-step", "finish-step", "tool-input-", "tool-output-", "tool-approval-")


class AISDK(Format):
    envelope = in_both_cases("type", "id", "tool_call_id")
    metadata = in_both_cases("provider_metadata")

    def claims(self, item: Any) -> bool:
        if (kind := type_of(item)) in _OF_A_PART:
            return isinstance(get(item, "delta"), str) or get(item, "id") is not None
        return kind.startswith(_OTHERS) or (kind.startswith("data-") and get(item, "transient") is True)

    def texts(self, item: Any) -> Iterable[Text]:
        if (kind := type_of(item)) in ("text-delta", "reasoning-delta"):
            yield Text(("delta",), get(item, "id"), reasoning=kind == "reasoning-delta")
        elif kind == "tool-input-delta":
            yield ToolInput((spelling(item, "input_text_delta"),), either_case(item, "tool_call_id"))

    def lane(self, item: Any) -> Hashable:
        return (part,) if type_of(item) in _OF_A_PART and (part := get(item, "id")) else None

    def role(self, item: Any) -> Role:
        # Data that is not transient is a part of the message, and must keep its place among the parts.
        return Role.PROGRESS if get(item, "transient") else usual_role(item)
