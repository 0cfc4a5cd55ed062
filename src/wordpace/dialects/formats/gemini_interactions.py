"""The events of Gemini's Interactions API."""

from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.fields import get, type_of
from wordpace.dialects.format import Format
from wordpace.dialects.joins import latest

_DELTAS = ("step.delta", "content.delta")  # the second is its older name


class GeminiInteractions(Format):
    envelope = {"event_type", "index", "type"}
    # A client resumes after an event's id, so that goes with the last of its text.
    joins = {"event_id": latest, "metadata": latest}
    metadata = {"annotations"}

    def claims(self, item: Any) -> bool:
        return str(get(item, "event_type")).startswith(("interaction.", "step.", *_DELTAS))

    def texts(self, item: Any) -> Iterable[Text]:
        kind = type_of(get(item, "delta")) if get(item, "event_type") in _DELTAS else None
        if kind == "text":
            yield Text(("delta", "text"), get(item, "index"))
        elif kind == "thought_summary":
            yield Text(("delta", "content", "text"), get(item, "index"), reasoning=True)
