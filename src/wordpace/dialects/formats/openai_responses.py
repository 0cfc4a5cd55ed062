"""OpenAI Responses events: raw, or with the snapshots that `responses.stream()` adds."""

from collections.abc import Iterable, Mapping
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text, usual_role
from wordpace.dialects.fields import get, put, type_of
from wordpace.dialects.joins import concatenated, latest

_TEXT = ("response.output_text.delta", "response.refusal.delta")
_REASONING = ("response.reasoning_text.delta", "response.reasoning_summary_text.delta")
_NUMBER = "sequence_number"


class OpenAIResponses(Dialect):
    envelope = {"type", "item_id", "output_index", "content_index", "summary_index", "snapshot"}
    blanks: Mapping[str, object] = {"logprobs": [], _NUMBER: None}
    joins = {"logprobs": concatenated, "obfuscation": concatenated, _NUMBER: latest}
    _varying = {"item_id", "snapshot"}

    def __init__(self) -> None:
        self._snapshots: dict[object, str] = {}
        self._delivered: int | None = None  # the number of the last event that has gone out whole

    def claims(self, item: Any) -> bool:
        return type_of(item).startswith("response.") or type_of(item) == "keepalive"

    def texts(self, item: Any) -> Iterable[Text]:
        if (kind := type_of(item)) in _TEXT + _REASONING:
            yield Text(("delta",), _run(item), reasoning=kind in _REASONING)

    def role(self, item: Any) -> Role:
        return Role.URGENT if type_of(item) == "response.failed" else usual_role(item)

    def incoming(self, item: Any) -> Iterable[Any]:
        if self._delivered is None and _is_text(item) and isinstance(number := get(item, _NUMBER), int):
            self._delivered = number - 1
        if _is_text(item) and isinstance(snapshot := get(item, "snapshot"), str):
            item = put(
                item, ("snapshot",), snapshot.removesuffix(get(item, "delta"))
            )  # `outgoing` adds to it
        yield item

    def outgoing(self, item: Any) -> Iterable[Any]:
        if not _is_text(item):
            if type_of(item) == "response.created":
                self._snapshots.clear()
        elif isinstance(earlier := get(item, "snapshot"), str):  # not empty in a resumed stream
            run = _run(item)
            self._snapshots[run] = self._snapshots.get(run, earlier) + get(item, "delta")
            item = put(item, ("snapshot",), self._snapshots[run])
        yield self._numbered(item)

    def _numbered(self, item: Any) -> Any:
        """Clients resume after the last number that they saw, so none may run ahead of its text."""
        number, delivered = get(item, _NUMBER), self._delivered
        if not isinstance(number, int):
            is_ahead = number is None and _is_text(item)
        else:
            is_ahead = type_of(item) == "keepalive" and number - 1 != delivered
            self._delivered = delivered if is_ahead else number
        return put(item, (_NUMBER,), delivered) if is_ahead and delivered is not None else item


def _is_text(item: Any) -> bool:
    return type_of(item) in _TEXT + _REASONING and isinstance(text := get(item, "delta"), str) and bool(text)


def _run(item: Any) -> tuple[object, ...]:
    # Not by item_id: GitHub Copilot changes it on every delta.
    return type_of(item), *(get(item, name) for name in ("output_index", "content_index", "summary_index"))
