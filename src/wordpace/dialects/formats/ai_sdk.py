"""The AI SDK's UI message chunks."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text, usual_role
from wordpace.dialects.fields import get, type_of


class AISDK(Dialect):
    envelope = {"type", "id"}
    _is_predictable = True

    def claims(self, item: Any) -> bool:
        return type_of(item).startswith(("start", "text-", "reasoning-", "tool-", "data-", "finish", "error"))

    def texts(self, item: Any) -> Iterable[Text]:
        if (kind := type_of(item)) in ("text-delta", "reasoning-delta"):
            yield Text(("delta",), get(item, "id"), reasoning=kind == "reasoning-delta")

    def lane(self, item: Any) -> Hashable:
        return (
            (get(item, "id"),)
            if type_of(item).startswith(("text-", "reasoning-")) and get(item, "id")
            else None
        )

    def role(self, item: Any) -> Role:
        # Other data is a part of the message, and must keep its place among the parts.
        return Role.PROGRESS if get(item, "transient") else usual_role(item)
