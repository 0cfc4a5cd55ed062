"""OpenAI Responses and Realtime events: raw, or with the snapshots that `responses.stream()` adds."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text, ToolInput, Unpaced, usual_role
from wordpace.dialects.fields import get, put, type_of, values
from wordpace.dialects.joins import concatenated, latest
from wordpace.dialects.numbering import Numbering

_REASONING = {"response.reasoning_text.delta", "response.reasoning_summary_text.delta"}
_TEXT = {"response.output_text.delta", "response.text.delta", "response.refusal.delta", *_REASONING}
_TOOL_INPUT = {
    f"response.{name}.delta"
    for name in ("function_call_arguments", "mcp_call_arguments", "custom_tool_call_input")
}
_TRANSCRIPTS = {
    f"response.{name}.delta" for name in ("audio.transcript", "audio_transcript", "output_audio_transcript")
}
_ENDINGS = {"response.completed", "response.failed", "response.incomplete", "response.done"}
_NUMBER = "sequence_number"


class OpenAIResponses(Dialect):
    envelope = {
        *("type", "stream_id", "response_id", "event_id", "agent"),
        *("item_id", "output_index", "content_index", "summary_index", "call_id", "snapshot"),
    }
    blanks: Mapping[str, object] = {"logprobs": [], _NUMBER: None}
    joins = {"logprobs": concatenated, "obfuscation": concatenated, _NUMBER: latest}
    _metadata = frozenset()
    _varying = {"event_id", "item_id", "snapshot"}  # GitHub Copilot changes item_id on every delta
    _is_predictable = _listens = True

    def __init__(self) -> None:
        self._recut = _TEXT  # the types of event that may be
        self._names_responses = False  # as Realtime does
        self._numberings: defaultdict[str, Numbering] = defaultdict(Numbering)  # both by stream_id
        self._snapshots: defaultdict[str, dict[str, str]] = defaultdict(dict)

    def claims(self, item: Any) -> bool:
        return (kind := type_of(item)).startswith("response.") or kind == "keepalive"

    def texts(self, item: Any) -> Iterable[Text]:
        if (kind := type_of(item)) in self._recut:
            return [
                (Text if kind in _TEXT else ToolInput)(("delta",), _run(values(item)), kind in _REASONING)
            ]
        return [Unpaced(("delta",))] if kind in _TRANSCRIPTS else ()

    def lane(self, item: Any) -> Hashable:
        stream, response = get(item, "stream_id"), get(item, "response_id")
        if (whole := get(item, "response")) is not None:  # it starts or ends the text of all its agents
            return (stream, get(whole, "id")) if self._names_responses else (stream,)
        if (agent := get(item, "agent")) is not None:
            return stream, response, get(agent, "agent_name") or str(agent)
        return (stream,) if response is None else (stream, response)

    def role(self, item: Any) -> Role:
        return Role.URGENT if type_of(item) == "response.failed" else usual_role(item)

    def incoming(self, item: Any) -> Iterable[Any]:
        event = values(item)
        self._names_responses = self._names_responses or event.get("response_id") is not None
        if isinstance(number := event.get(_NUMBER), int):
            self._numberings[_stream(event)].arrive(_queue(event), number)
        if "snapshot" in event and self._has_snapshot(event):
            earlier = event["snapshot"].removesuffix(event["delta"])
            item = put(item, ("snapshot",), earlier)  # `outgoing` adds to it
        return (item,)

    def outgoing(self, item: Any) -> Iterable[Any]:
        event = values(item)
        stream, kind = _stream(event), event.get("type")
        if "snapshot" in event and self._has_snapshot(event):
            snapshots, run = self._snapshots[stream], repr((self.lane(item), _run(event)))
            # The earlier text is not empty in a resumed stream.
            snapshots[run] = snapshots.get(run, event["snapshot"]) + event["delta"]
            item = put(item, ("snapshot",), snapshots[run])
        numbering = self._numberings.get(stream)
        if numbering and (safe := self._safe_number(event, numbering)) != event.get(_NUMBER):
            item = put(item, (_NUMBER,), safe)
        if kind in _ENDINGS or kind == "response.created":
            self._snapshots.pop(stream, None)
            if kind in _ENDINGS and numbering and numbering.is_empty():
                del self._numberings[stream]
        return (item,)

    def _choose(self, kinds: Set[str]) -> None:
        super()._choose(kinds)
        self._recut = _TEXT | _TOOL_INPUT if "tool-input" in kinds else _TEXT

    def _safe_number(self, event: Mapping[str, Any], numbering: Numbering) -> object:
        if isinstance(number := event.get(_NUMBER), int):
            return numbering.leave(_queue(event), number)
        return numbering.delivered() if number is None and event.get("type") in self._recut else number

    def _has_snapshot(self, event: Mapping[str, Any]) -> bool:
        has_strings = isinstance(event["snapshot"], str) and isinstance(event.get("delta"), str)
        return has_strings and event.get("type") in self._recut


def _run(event: Mapping[str, Any]) -> tuple[object, ...]:
    return tuple(map(event.get, ("type", "output_index", "content_index", "summary_index")))


def _stream(event: Mapping[str, Any]) -> str:
    return str(event.get("stream_id"))


def _queue(event: Mapping[str, Any]) -> object:
    """Events of one type and one speaker stay in order."""
    agent = event.get("agent")
    return event.get("type"), str(event.get("response_id")), str(agent and get(agent, "agent_name"))
