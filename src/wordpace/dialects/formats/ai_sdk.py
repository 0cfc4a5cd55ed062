"""The AI SDK's UI message chunks."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.fields import either_case, get, in_both_cases, spelling, type_of
from wordpace.dialects.format import Format
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.places import ToolInput
from wordpace.endings import Ending

_OF_A_PART = {f"{part}-{step}" for part in ("text", "reasoning") for step in ("start", "delta", "end")}
_OTHERS = ("start-step", "finish-step", "reset-step", "tool-input-", "tool-output-", "tool-approval-")


class AISDK(Format):
    """Each block has an id, and a start and an end around its deltas. A step is one response of the model."""

    envelope = in_both_cases("type", "id", "tool_call_id")
    metadata = in_both_cases("provider_metadata")
    meanings = {
        Meaning.TOOL_CALL: {
            "tool-input-start",
            "tool-input-delta",
            "tool-input-available",
            "tool-approval-request",
        },
        Meaning.RECAP: {"tool-approval-request"},
        Meaning.HOSTED_TOOL: {"hosted", "tool-input-delta"},
        Meaning.RESPONSE_START: {"start", "start-step", "reset-step"},
        Meaning.RESET: {"reset-step"},
        Meaning.BLOCK_END: {"text-end", "reasoning-end"},
        Meaning.RESPONSE_END: {"finish-step", "finish"},
        Meaning.FAILURE: {"error"},
        Meaning.ABORT: {"abort"},
        Meaning.PROGRESS: {"transient"},
    }
    finish_reasons = [("finish_reason",), ("finishReason",)]
    own_endings = {"other": "unknown"}
    has_a_lane_for_each_block = True
    hosts_tools = True

    def claims(self, item: Any) -> bool:
        kind = type_of(item)
        if kind in _OF_A_PART:
            return isinstance(get(item, "delta"), str) or get(item, "id") is not None
        if kind.startswith("data-"):
            return get(item, "transient") is True
        return kind.startswith(_OTHERS)

    def texts(self, item: Any) -> Iterable[Text]:
        kind = type_of(item)
        if kind in ("text-delta", "reasoning-delta"):
            yield Text(("delta",), get(item, "id"), reasoning=kind == "reasoning-delta")
        elif kind == "tool-input-delta":
            yield ToolInput((spelling(item, "input_text_delta"),), either_case(item, "tool_call_id"))

    def lane(self, item: Any) -> Hashable:
        if type_of(item) not in _OF_A_PART:
            return None
        block_id = get(item, "id")
        return (block_id,) if block_id else None

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        return ()

    def requires_ending(self) -> bool:
        return True

    def ending_without_reason(self, item: Any) -> Ending | None:
        return None if type_of(item) == "finish-step" else "finished"  # only `finish` has the reason

    def names(self, item: Any) -> Iterable[object]:
        # Data that is not transient is a part of the message, and must keep its place among the parts.
        if get(item, "transient"):
            return ["transient"]
        if either_case(item, "provider_executed"):
            return type_of(item), "hosted"
        return [type_of(item)]
