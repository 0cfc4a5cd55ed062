"""pydantic-ai's agent and model events."""

import sys
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from wordpace.dialects.base import Text
from wordpace.dialects.fields import Path, elements, get, latest, put
from wordpace.dialects.format import Format
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.places import ToolInput, Unpaced
from wordpace.endings import Ending


class _PartKind(NamedTuple):
    """How one kind of part, and a delta for it, have their text."""

    kind: str
    """Its name in the option `kinds`."""
    field: str
    delta_class: str
    delta_field: str
    delta_kind: str


_PARTS = {
    "text": _PartKind("text", "content", "TextPartDelta", "content_delta", "text"),
    "thinking": _PartKind("reasoning", "content", "ThinkingPartDelta", "content_delta", "thinking"),
    "tool-call": _PartKind("tool-input", "args", "ToolCallPartDelta", "args_delta", "tool_call"),
}
_OF_AN_ORIGIN = ("run_id", "run_step", "attempt", "execution_attempt")


class PydanticAI(Format):
    """A content block is called a part here. It has a start, deltas, and an end that repeats all of it."""

    envelope = {"event_kind", "index", "origin", "part_delta_kind", "tool_call_id"}
    opening = {"tool_name_delta"}
    joins = {"provider_name": latest}  # it must stay with the signature or details that it explains
    metadata = {"signature_delta", "provider_details", "citations_delta", "audio_chunk"}
    meanings = {
        Meaning.TOOL_CALL: {
            "tool-call",
            "builtin-tool-call",
            "tool_call",
            "function_tool_call",
            "output_tool_call",
        },
        Meaning.HOSTED_TOOL: {"builtin-tool-call", "tool_call"},
        Meaning.RECAP: {"function_tool_call", "output_tool_call"},
        Meaning.BLOCK_END: {"part_end"},
        Meaning.RESPONSE_END: {
            "last part",
            "model_response_rejected",
            "agent_run_result",
            "realtime_turn_complete",
        },
        Meaning.FAILURE: {"unrecoverable"},
        Meaning.KEEP_ALIVE: {"final_result"},
    }
    finish_reasons = [
        ("result", "response", "provider_details", "finish_reason"),
        ("result", "response", "finish_reason"),
    ]
    app_fields = {"_state"}  # of a run's result, with the history that goes back to the model
    hosts_tools = True

    def claims(self, item: Any) -> bool:
        return isinstance(get(item, "event_kind"), str)

    def texts(self, item: Any) -> Iterable[Text]:
        kind = get(item, "delta", "part_delta_kind")
        run = get(item, "index"), *(get(item, "origin", name) for name in _OF_AN_ORIGIN)
        if kind in ("text", "thinking"):
            yield Text(("delta", "content_delta"), run, reasoning=kind == "thinking")
        elif kind == "tool_call":
            yield ToolInput(("delta", "args_delta"), run)
        elif kind == "speech" and get(item, "delta", "speaker") != "user":
            yield Unpaced(("delta", "transcript_delta"))
        elif get(item, "event_kind") == "part_start":
            kind = get(item, "part", "part_kind")
            if kind in ("text", "thinking"):
                yield Unpaced(("part", "content"), reasoning=kind == "thinking")
            elif kind == "speech" and get(item, "part", "speaker") != "user":
                yield Unpaced(("part", "transcript"))

    def lane(self, item: Any) -> Hashable:
        run_id = get(item, "origin", "run_id")
        return (run_id,) if run_id else None

    def names(self, item: Any) -> Iterable[object]:
        kind = get(item, "event_kind")
        yield from (kind, get(item, "part", "part_kind"), get(item, "delta", "part_delta_kind"))
        # A model's call has no event to end it.
        if kind == "part_end" and get(item, "next_part_kind") is None:
            yield "last part"
        elif kind == "realtime_session_error" and not get(item, "recoverable"):
            yield "unrecoverable"

    def restated(self, item: Any) -> Iterable[Text]:
        parts: list[Path] = [("part",)]
        if get(item, "event_kind") != "part_end":
            parts = [("response", "parts", number) for number, _ in elements(item, "response", "parts")]
        for at in parts:
            kind = get(item, *at, "part_kind")
            if kind == "speech":
                yield Text((*at, "transcript"))
            elif kind in ("text", "thinking"):
                yield Text((*at, "content"), reasoning=kind == "thinking")

    def ending_without_reason(self, item: Any) -> Ending | None:
        kind = get(item, "event_kind")
        if kind == "part_end":  # only the run's result has the reason
            return None
        return "finished" if kind == "realtime_turn_complete" else "unknown"

    def incoming(self, item: Any) -> Iterable[Any]:
        """Move the first text of a part from its start to a delta, since a second start would erase it."""
        if get(item, "event_kind") != "part_start":
            return (item,)
        part = _PARTS.get(str(get(item, "part", "part_kind")))
        if not part or part.kind not in self.kinds:
            return (item,)
        text = get(item, "part", part.field)
        if not isinstance(text, str) or not text:
            return (item,)
        return put(item, ("part", part.field), ""), _delta_after(item, text, part)


def _delta_after(start: Any, text: str, part: _PartKind) -> Any:
    """Make the event that adds this text to the part, as a dict or as an object, like its start."""
    if isinstance(start, dict):
        delta = {part.delta_field: text, "part_delta_kind": part.delta_kind}
        event = {"index": start.get("index"), "delta": delta, "event_kind": "part_delta"}
    else:
        messages = sys.modules[type(start).__module__]
        delta_class = getattr(messages, part.delta_class)
        event = messages.PartDeltaEvent(index=start.index, delta=delta_class(**{part.delta_field: text}))
    origin = get(start, "origin")
    return put(event, ("origin",), origin) if origin else event
