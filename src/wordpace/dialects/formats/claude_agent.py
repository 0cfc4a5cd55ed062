"""The Claude Agent SDK's messages. With `include_partial_messages`, some wrap Anthropic's raw events."""

from collections.abc import Hashable
from typing import Any

from wordpace.dialects.base import Role
from wordpace.dialects.enclosed import Enclosing
from wordpace.dialects.fields import Path, fields, get
from wordpace.dialects.formats.anthropic import Anthropic


class ClaudeAgent(Enclosing):
    envelope = {"uuid", "session_id", "parent_tool_use_id", "user_message_uuid", "user_message_uuids"}
    _varying = {"uuid"}

    def __init__(self) -> None:
        super().__init__(Anthropic())
        self._is_streaming = False

    def locate(self, item: Any) -> Path | None:
        return ("event",) if isinstance(get(item, "event"), dict) and get(item, "session_id") else None

    def claims(self, item: Any) -> bool:
        self._is_streaming = self._is_streaming or super().claims(item)
        return self._is_streaming

    def scope(self, item: Any) -> object:
        return get(item, "session_id")

    def lane(self, item: Any) -> Hashable:
        """A sub-agent is known by the tool call that started it."""
        return (get(item, "parent_tool_use_id"),) if "parent_tool_use_id" in fields(item) else None

    def role(self, item: Any) -> Role:
        is_status = get(item, "subtype") == "task_progress" or get(item, "rate_limit_info") is not None
        return Role.BYSTANDER if is_status else super().role(item)
