"""AG-UI events."""

from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text
from wordpace.dialects.fields import either_case, in_both_cases, type_of

_TEXT = ("TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK")
_REASONING = ("REASONING_MESSAGE_CONTENT", "REASONING_MESSAGE_CHUNK", "THINKING_TEXT_MESSAGE_CONTENT")


class AGUI(Dialect):
    envelope = in_both_cases("type", "message_id", "subagent_run_id", "timestamp")
    opening = {"role", "name"}
    _varying = {"timestamp"}

    _message_id = None  # only a message's first chunk event need have it

    def claims(self, item: Any) -> bool:
        return type_of(item).startswith(("RUN_", "TEXT_MESSAGE_", "REASONING_", "THINKING_", "TOOL_CALL_"))

    def incoming(self, item: Any) -> Iterable[Any]:
        self._message_id = either_case(item, "message_id") or self._message_id
        yield item

    def texts(self, item: Any) -> Iterable[Text]:
        if (kind := type_of(item)) in _TEXT + _REASONING:
            run = (kind, self._message_id, either_case(item, "subagent_run_id"))
            yield Text(("delta",), run, reasoning=kind in _REASONING)

    def role(self, item: Any) -> Role:
        return Role.URGENT if type_of(item) == "RUN_ERROR" else Role.BARRIER
