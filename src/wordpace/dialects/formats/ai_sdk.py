"""The AI SDK's UI message chunks."""

from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Text
from wordpace.dialects.fields import get, type_of


class AISDK(Dialect):
    envelope = {"type", "id"}
    _is_predictable = True

    def claims(self, item: Any) -> bool:
        return type_of(item).startswith(("start", "text-", "reasoning-", "tool-", "finish", "error"))

    def texts(self, item: Any) -> Iterable[Text]:
        if (kind := type_of(item)) in ("text-delta", "reasoning-delta"):
            yield Text(("delta",), get(item, "id"), reasoning=kind == "reasoning-delta")
