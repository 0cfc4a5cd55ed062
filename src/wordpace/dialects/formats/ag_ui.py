"""AG-UI events."""

import operator
from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.fields import either_case, get, in_both_cases, latest, put, type_of
from wordpace.dialects.format import Format
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.places import ToolInput, places_in

_TEXT = ("TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK")
_REASONING = ("REASONING_MESSAGE_CONTENT", "REASONING_MESSAGE_CHUNK", "THINKING_TEXT_MESSAGE_CONTENT")
_OF_A_SPEAKER = ("TEXT_MESSAGE_", "REASONING_", "THINKING_", "TOOL_CALL_", "SUBAGENT_")
_PROGRESS = ("STATE_", "ACTIVITY_", "STEP_", "CUSTOM", "RAW", "REASONING_END", "REASONING_ENCRYPTED_VALUE")
_KINDS = ("RUN_", *_OF_A_SPEAKER, *_PROGRESS)
_MAY_NAME_THE_AGENT = ("SUBAGENT_STARTED", "TEXT_MESSAGE_START", "TEXT_MESSAGE_CHUNK")


class AGUI(Format):
    """A message comes as a start, contents and an end, or as chunks of which only the first need name it."""

    envelope = in_both_cases("type", "message_id", "subagent_run_id", "tool_call_id")
    varying = {"timestamp"}
    opening = in_both_cases("role", "name", "tool_call_name", "parent_message_id")
    # Clients refuse an empty delta, so what comes with every delta must share a piece.
    joins = {**dict.fromkeys(in_both_cases("raw_event"), latest), "metadata": operator.or_}
    meanings = {
        Meaning.TOOL_CALL: {"TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_END", "TOOL_CALL_CHUNK"},
        Meaning.BLOCK_END: {"TEXT_MESSAGE_END", "REASONING_MESSAGE_END", "THINKING_TEXT_MESSAGE_END"},
        Meaning.TOOL_RESULT: {"TOOL_CALL_RESULT"},
        Meaning.RESPONSE_START: {"RUN_STARTED"},
        Meaning.RESPONSE_END: {"RUN_FINISHED", "SUBAGENT_FINISHED", "SUBAGENT_ERROR"},
        Meaning.FAILURE: {"RUN_ERROR", "SUBAGENT_ERROR"},
        Meaning.PROGRESS: set(_PROGRESS),
    }
    finish_reasons = [("outcome", "type")]
    spellings = in_both_cases("raw_event")
    has_a_lane_for_each_block = True

    def start(self) -> None:
        self._messages: dict[str, object] = {}  # the latest of each sub-agent
        self._parents: dict[str, object] = {}  # of tool calls
        self._names: dict[str, object] = {}  # of each agent, where it has said one

    def note(self, item: Any) -> None:
        if type_of(item) in _MAY_NAME_THE_AGENT and get(item, "name"):
            self._names[_agent_of(item)] = get(item, "name")

    def speaker_name(self, item: Any) -> object:
        return self._names.get(_agent_of(item))

    def is_sub_agent(self, lane: tuple[Any, ...]) -> bool:
        return any(lane[:1])

    def requires_ending(self) -> bool:
        return True

    def claims(self, item: Any) -> bool:
        return type_of(item).startswith(_KINDS)

    def reads_every_item(self) -> bool:
        return True

    def incoming(self, item: Any) -> Iterable[Any]:
        """Remember whose a message or a tool call is, since only its first event need say so."""
        kind = type_of(item)
        if kind == "RUN_FINISHED":
            self.start()
        elif kind == "TOOL_CALL_START":
            self._parents[str(either_case(item, "tool_call_id"))] = either_case(item, "parent_message_id")
        elif kind.endswith("MESSAGE_CHUNK"):
            agent = _agent_of(item)
            message = either_case(item, "message_id")
            if message:
                self._messages[agent] = message
            elif agent in self._messages and get(item, "delta"):
                name = "messageId" if isinstance(item, dict) else "message_id"
                item = put(item, (name,), self._messages[agent])
        return (item,)

    def texts(self, item: Any) -> Iterable[Text]:
        kind = type_of(item)
        if kind in ("TOOL_CALL_ARGS", "TOOL_CALL_CHUNK"):
            yield ToolInput(("delta",), (kind, either_case(item, "tool_call_id")))
        elif kind in _TEXT + _REASONING:
            yield Text(("delta",), (kind, either_case(item, "message_id")), reasoning=kind in _REASONING)

    def lane(self, item: Any) -> Hashable:
        kind = type_of(item)
        if kind.startswith(_PROGRESS) or not kind.startswith(_OF_A_SPEAKER):
            return None
        agent = either_case(item, "subagent_run_id")
        message = either_case(item, "message_id")
        if kind.startswith("TOOL_CALL_"):
            message = self._parents.get(str(either_case(item, "tool_call_id")))
        # A chunk event belongs to the one before it, so an agent's chunks must stay in one order.
        return (agent,) if message is None or kind.endswith("_CHUNK") else (agent, message)

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        return lane[:1]

    def restated(self, item: Any) -> Iterable[Text]:
        if type_of(item) != "MESSAGES_SNAPSHOT":
            return
        for text in places_in(item, ["messages.*.content"]):
            role = get(item, *text.path[:2], "role")
            if role in ("assistant", "reasoning"):
                yield Text(text.path, run=text.path, reasoning=role == "reasoning")

    def is_the_apps(self, name: str, value: Any) -> bool:
        return type_of(value).startswith("STATE_") or super().is_the_apps(name, value)

    def names(self, item: Any) -> Iterable[object]:
        kind = type_of(item)
        families = [prefix for prefix in _PROGRESS if kind.startswith(prefix)]
        return kind, *families


def _agent_of(item: Any) -> str:
    """Return a key for the sub-agent that the event is from, or for the main agent."""
    return str(either_case(item, "subagent_run_id"))
