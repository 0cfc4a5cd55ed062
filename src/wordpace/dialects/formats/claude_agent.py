"""The Claude Agent SDK's messages. With `include_partial_messages`, some wrap Anthropic's raw events."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Role, Text
from wordpace.dialects.fields import Path, elements, fields, get, type_of
from wordpace.dialects.format import Whole, Wrapper
from wordpace.dialects.formats.anthropic import Anthropic

_STATUS = ("task_progress", "thinking_tokens")


class ClaudeAgent(Wrapper):
    inner = Anthropic()
    envelope = {"session_id", "parent_tool_use_id", "user_message_uuid", "user_message_uuids"}
    varying = {"uuid"}
    has_whole_answers = True

    def locate(self, item: Any) -> Path | None:
        return ("event",) if isinstance(get(item, "event"), dict) and get(item, "session_id") else None

    def claims(self, item: Any) -> bool:
        return type(item).__module__.startswith("claude_agent_sdk") or super().claims(item) or _is_line(item)

    def texts(self, item: Any) -> Iterable[Text]:
        for text in super().texts(item):
            yield text._replace(run=(get(item, "session_id"), text.run))
        # A sub-agent's report is for its parent, and is not the answer.
        at = ("message",) if isinstance(item, dict) else ()
        if get(item, *at, "model") and not get(item, "parent_tool_use_id"):
            for position, _ in elements(item, *at, "content"):
                yield Whole((*at, "content", position, "thinking"), reasoning=True)
                yield Whole((*at, "content", position, "text"))

    def lane(self, item: Any) -> Hashable:
        """A sub-agent is known by the tool call that started it."""
        return (get(item, "parent_tool_use_id"),) if "parent_tool_use_id" in fields(item) else None

    def role(self, item: Any) -> Role:
        is_status = get(item, "subtype") in _STATUS or get(item, "rate_limit_info") is not None
        return Role.BYSTANDER if is_status else super().role(item)


def _is_line(item: Any) -> bool:
    """Of the command-line tool's JSON."""
    return type_of(item) in ("assistant", "user", "system", "rate_limit_event") and bool(
        get(item, "session_id")
    )
