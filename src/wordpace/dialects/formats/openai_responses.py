"""OpenAI Responses and Realtime events: raw, or with the snapshots that `responses.stream()` adds."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from wordpace.dialects.base import Role, Text, usual_role
from wordpace.dialects.fields import get, put, stored, type_of
from wordpace.dialects.format import Bookmark, Format, Memory, ToolInput, Unpaced
from wordpace.dialects.joins import concatenated

_REASONING = {"response.reasoning_text.delta", "response.reasoning_summary_text.delta"}
_TEXT = {"response.output_text.delta", "response.text.delta", "response.refusal.delta", *_REASONING}
_TOOL_INPUT = {
    f"response.{name}.delta"
    for name in ("function_call_arguments", "mcp_call_arguments", "custom_tool_call_input")
}
_TRANSCRIPTS = {
    f"response.{name}.delta" for name in ("audio.transcript", "audio_transcript", "output_audio_transcript")
}
_ENDS = {"response.created", "response.completed", "response.failed", "response.incomplete", "response.done"}


class Snapshots(Memory):
    def start(self) -> None:
        self._paced = _TEXT | _TOOL_INPUT if "tool-input" in self.kinds else _TEXT
        self._has_snapshots = self._names_responses = False
        self._shown: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by stream_id and run

    def incoming(self, item: Any) -> Iterable[Any]:
        if not self._has_snapshot(item):
            return (item,)
        self._has_snapshots = True
        earlier = get(item, "snapshot").removesuffix(get(item, "delta"))
        return (put(item, ("snapshot",), earlier),)  # `outgoing` adds to it

    def outgoing(self, item: Any) -> Iterable[Any]:
        if self._has_snapshots and self._has_snapshot(item):
            shown, run = self._shown[_stream(item)], repr((self.format.lane(item), _run(item)))
            # The earlier text is not empty in a resumed stream.
            shown[run] = shown.get(run, get(item, "snapshot")) + get(item, "delta")
            return (put(item, ("snapshot",), shown[run]),)
        if self._has_snapshots and type_of(item) in _ENDS:
            self._shown.pop(_stream(item), None)
        return (item,)

    def lane(self, item: Any) -> Any:
        """An event about a whole response is for all its agents. Only Realtime's deltas name theirs."""
        self._names_responses = self._names_responses or stored(item, "response_id") is not None
        if self._names_responses and (response := stored(item, "response")) is not None:
            return stored(item, "stream_id"), get(response, "id")
        return self.format.lane(item)

    def _has_snapshot(self, item: Any) -> bool:
        has_strings = isinstance(stored(item, "snapshot"), str) and isinstance(get(item, "delta"), str)
        return has_strings and type_of(item) in self._paced


class OpenAIResponses(Format):
    envelope = {
        *("type", "stream_id", "response_id", "agent", "call_id"),
        *("output_index", "content_index", "summary_index"),
    }
    # GitHub Copilot changes item_id on every delta.
    varying = {"event_id", "item_id", "snapshot", "sequence_number"}
    blanks: Mapping[str, object] = {"logprobs": []}
    joins = {"logprobs": concatenated, "obfuscation": concatenated}
    memory = Snapshots

    def claims(self, item: Any) -> bool:
        return (kind := type_of(item)).startswith("response.") or kind == "keepalive"

    def texts(self, item: Any) -> Iterable[Text]:
        if (kind := type_of(item)) in _TEXT or kind in _TOOL_INPUT:
            return [(Text if kind in _TEXT else ToolInput)(("delta",), _run(item), kind in _REASONING)]
        return [Unpaced(("delta",))] if kind in _TRANSCRIPTS else ()

    def lane(self, item: Any) -> Hashable:
        stream, response = stored(item, "stream_id"), stored(item, "response_id")
        if (agent := stored(item, "agent")) is not None and stored(item, "response") is None:
            return stream, response, get(agent, "agent_name") or str(agent)
        return (stream,) if response is None else (stream, response)

    def role(self, item: Any) -> Role:
        return Role.URGENT if type_of(item) == "response.failed" else usual_role(item)

    def bookmark(self, item: Any) -> Bookmark | None:
        is_numbered = isinstance(stored(item, "sequence_number"), int)
        return Bookmark(("sequence_number",), _stream(item)) if is_numbered else None


def _run(item: Any) -> tuple[object, ...]:
    return tuple(stored(item, name) for name in ("type", "output_index", "content_index", "summary_index"))


def _stream(item: Any) -> str:
    return str(stored(item, "stream_id"))
