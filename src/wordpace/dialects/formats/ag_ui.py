"""AG-UI events."""

import operator
from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text, ToolInput
from wordpace.dialects.fields import either_case, in_both_cases, type_of
from wordpace.dialects.joins import latest

_TEXT = ("TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK")
_REASONING = ("REASONING_MESSAGE_CONTENT", "REASONING_MESSAGE_CHUNK", "THINKING_TEXT_MESSAGE_CONTENT")
_OF_A_SPEAKER = ("TEXT_MESSAGE_", "REASONING_", "THINKING_", "TOOL_CALL_", "SUBAGENT_")
_PROGRESS = ("STATE_", "ACTIVITY_", "STEP_", "CUSTOM", "RAW", "REASONING_END", "REASONING_ENCRYPTED_VALUE")


class AGUI(Dialect):
    envelope = in_both_cases("type", "message_id", "subagent_run_id", "timestamp", "tool_call_id")
    opening = in_both_cases("role", "name", "tool_call_name", "parent_message_id")
    # Clients refuse an empty delta, so what comes with every delta must share a piece.
    joins = {**dict.fromkeys(in_both_cases("raw_event"), latest), "metadata": operator.or_}
    _metadata = frozenset()
    _varying = {"timestamp"}
    _is_predictable = _listens = True

    def __init__(self) -> None:
        self._message_ids: dict[str, object] = {}  # by sub-agent: only a message's first chunk need have one
        self._parents: dict[str, object] = {}  # of tool calls: only a call's start has it

    def claims(self, item: Any) -> bool:
        return type_of(item).startswith(("RUN_", *_OF_A_SPEAKER, *_PROGRESS))

    def incoming(self, item: Any) -> Iterable[Any]:
        kind = type_of(item)
        if kind.startswith(_OF_A_SPEAKER) and (message := either_case(item, "message_id")):
            self._message_ids[str(either_case(item, "subagent_run_id"))] = message
        elif kind in _TEXT + _REASONING or (kind.startswith("TOOL_CALL_") and "tool-input" in self._kinds):
            self._is_predictable = False  # an earlier event says whose text this is
        if kind == "TOOL_CALL_START":
            self._parents[str(either_case(item, "tool_call_id"))] = either_case(item, "parent_message_id")
        elif kind == "RUN_FINISHED":
            self._message_ids.clear()
            self._parents.clear()
        return (item,)

    def texts(self, item: Any) -> Iterable[Text]:
        if (kind := type_of(item)) in ("TOOL_CALL_ARGS", "TOOL_CALL_CHUNK") and "tool-input" in self._kinds:
            return [ToolInput(("delta",), (kind, either_case(item, "tool_call_id")))]
        if kind not in _TEXT + _REASONING:
            return ()
        message = self._message_ids.get(str(either_case(item, "subagent_run_id")))
        return [Text(("delta",), (kind, message), reasoning=kind in _REASONING)]

    def lane(self, item: Any) -> Hashable:
        if (kind := type_of(item)).startswith(_PROGRESS) or not kind.startswith(_OF_A_SPEAKER):
            return None
        agent, message = either_case(item, "subagent_run_id"), either_case(item, "message_id")
        if kind.startswith("TOOL_CALL_"):
            message = self._parents.get(str(either_case(item, "tool_call_id")))
        # A chunk event belongs to the one before it, so an agent's chunks must stay in one order.
        return (agent,) if message is None or kind.endswith("_CHUNK") else (agent, message)

    def role(self, item: Any) -> Role:
        if (kind := type_of(item)).startswith(_PROGRESS):
            return Role.PROGRESS
        return Role.URGENT if kind == "RUN_ERROR" else Role.BARRIER
