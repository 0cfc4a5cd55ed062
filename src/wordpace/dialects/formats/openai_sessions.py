"""The events of OpenAI's agent sessions."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.fields import get, type_of
from wordpace.dialects.format import Format
from wordpace.dialects.joins import concatenated

_DELTAS = ("agent.session.turn.output_text.delta", "agent.session.turn.reasoning_summary_text.delta")


class OpenAISessions(Format):
    envelope = {"type", "session_id", "turn_id", "item_id", "output_index", "content_index", "summary_index"}
    varying = {"event_id"}
    joins = {"obfuscation": concatenated}

    def claims(self, item: Any) -> bool:
        return type_of(item).startswith("agent.session.")

    def texts(self, item: Any) -> Iterable[Text]:
        if (kind := type_of(item)) in _DELTAS:
            run = [get(item, name) for name in ("item_id", "content_index", "summary_index")]
            yield Text(("delta",), run, reasoning="reasoning" in kind)

    def lane(self, item: Any) -> Hashable:
        session, turn = get(item, "session_id"), get(item, "turn_id")
        return session and ((session, turn) if turn else (session,))
