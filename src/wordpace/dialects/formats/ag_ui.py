"""AG-UI events."""

import operator
from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Role, Text
from wordpace.dialects.fields import either_case, get, in_both_cases, put, type_of
from wordpace.dialects.format import Format, Memory, ToolInput
from wordpace.dialects.joins import latest

_TEXT = ("TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK")
_REASONING = ("REASONING_MESSAGE_CONTENT", "REASONING_MESSAGE_CHUNK", "THINKING_TEXT_MESSAGE_CONTENT")
_OF_A_SPEAKER = ("TEXT_MESSAGE_", "REASONING_", "THINKING_", "TOOL_CALL_", "SUBAGENT_")
_PROGRESS = ("STATE_", "ACTIVITY_", "STEP_", "CUSTOM", "RAW", "REASONING_END", "REASONING_ENCRYPTED_VALUE")
_KINDS = ("RUN_", *_OF_A_SPEAKER, *_PROGRESS)


class Owners(Memory):
    """Only a message's first chunk need say whose it is, and only a tool call's start."""

    def start(self) -> None:
        self._messages: dict[str, object] = {}  # the latest of each sub-agent
        self._parents: dict[str, object] = {}  # of tool calls

    def incoming(self, item: Any) -> Iterable[Any]:
        if (kind := type_of(item)) == "RUN_FINISHED":
            self.start()
        elif kind == "TOOL_CALL_START":
            self._parents[str(either_case(item, "tool_call_id"))] = either_case(item, "parent_message_id")
        elif kind.endswith("MESSAGE_CHUNK"):
            agent = str(either_case(item, "subagent_run_id"))
            if message := either_case(item, "message_id"):
                self._messages[agent] = message
            elif agent in self._messages and get(item, "delta"):
                item = put(
                    item, ("messageId" if isinstance(item, dict) else "message_id",), self._messages[agent]
                )
        return (item,)

    def lane(self, item: Any) -> Hashable:
        if (kind := type_of(item)).startswith(_PROGRESS) or not kind.startswith(_OF_A_SPEAKER):
            return None
        agent, message = either_case(item, "subagent_run_id"), either_case(item, "message_id")
        if kind.startswith("TOOL_CALL_"):
            message = self._parents.get(str(either_case(item, "tool_call_id")))
        # A chunk event belongs to the one before it, so an agent's chunks must stay in one order.
        return (agent,) if message is None or kind.endswith("_CHUNK") else (agent, message)


class AGUI(Format):
    envelope = in_both_cases("type", "message_id", "subagent_run_id", "tool_call_id")
    varying = {"timestamp"}
    opening = in_both_cases("role", "name", "tool_call_name", "parent_message_id")
    # Clients refuse an empty delta, so what comes with every delta must share a piece.
    joins = {**dict.fromkeys(in_both_cases("raw_event"), latest), "metadata": operator.or_}
    memory = Owners

    def claims(self, item: Any) -> bool:
        return type_of(item).startswith(_KINDS)

    def texts(self, item: Any) -> Iterable[Text]:
        if (kind := type_of(item)) in ("TOOL_CALL_ARGS", "TOOL_CALL_CHUNK"):
            yield ToolInput(("delta",), (kind, either_case(item, "tool_call_id")))
        elif kind in _TEXT + _REASONING:
            yield Text(("delta",), (kind, either_case(item, "message_id")), reasoning=kind in _REASONING)

    def role(self, item: Any) -> Role:
        if (kind := type_of(item)).startswith(_PROGRESS):
            return Role.PROGRESS
        return Role.URGENT if kind == "RUN_ERROR" else Role.BARRIER
