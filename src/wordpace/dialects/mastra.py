"""Mastra's chunks: the classes of `wordpace.mastra`, or dicts in their JSON shape."""

from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text
from wordpace.dialects.fields import get


class Mastra(Dialect):
    envelope = frozenset({"type", "runId", "run_id", "from", "from_", "id"})
    opening = frozenset({"metadata", "providerMetadata", "provider_metadata"})

    def claims(self, item: Any) -> bool:
        return isinstance(get(item, "type"), str) and (
            get(item, "payload") is not None or get(item, "runId") is not None
        )

    def texts(self, item: Any) -> Iterable[Text]:
        kind = get(item, "type")
        if kind in ("text-delta", "reasoning-delta"):
            run_id, source = ("runId", "from") if isinstance(item, dict) else ("run_id", "from_")
            run = (kind, get(item, "payload", "id"), get(item, run_id), get(item, source))
            yield Text(("payload", "text"), run)

    def role(self, item: Any) -> Role:
        return Role.URGENT if get(item, "type") in ("error", "abort") else Role.BARRIER
