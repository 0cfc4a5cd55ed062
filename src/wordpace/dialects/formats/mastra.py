"""Mastra's chunks: the classes of `wordpace.mastra`, or dicts in their JSON shape."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text
from wordpace.dialects.fields import either_case, get, in_both_cases, type_of


class Mastra(Dialect):
    envelope = in_both_cases("type", "run_id", "from_", "id")
    opening = in_both_cases("metadata", "provider_metadata")
    absorbs_empty = True
    _is_predictable = True

    def claims(self, item: Any) -> bool:
        return bool(type_of(item)) and (get(item, "payload") is not None or get(item, "runId") is not None)

    def texts(self, item: Any) -> Iterable[Text]:
        if (kind := type_of(item)) in ("text-delta", "reasoning-delta"):
            run = (get(item, "payload", "id"), either_case(item, "from_"))
            yield Text(("payload", "text"), run, reasoning=kind == "reasoning-delta")

    def lane(self, item: Any) -> Hashable:
        return (run_id,) if (run_id := either_case(item, "run_id")) else None

    def role(self, item: Any) -> Role:
        # Even a ping is a barrier, as in Mastra.
        return Role.URGENT if type_of(item) in ("error", "abort") else Role.BARRIER
