"""OpenAI chat completion chunks, and the many servers that copy them."""

import operator
from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text
from wordpace.dialects.fields import elements, fields, get, is_blank

_TEXT_FIELDS = ("reasoning_content", "reasoning", "content", "refusal")


class OpenAIChat(Dialect):
    envelope = frozenset(
        {"id", "object", "created", "model", "provider", "service_tier", "system_fingerprint", "index"}
    )
    opening = frozenset({"role"})
    closing = frozenset({"finish_reason", "tool_calls", "function_call", "error"})
    blanks = {"finish_reason": None, "logprobs": None, "usage": None}
    joins = {"obfuscation": operator.add}  # random padding, on every chunk

    def claims(self, item: Any) -> bool:
        return get(item, "object") == "chat.completion.chunk" or (
            get(item, "choices", 0, "delta") is not None
        )

    def texts(self, item: Any) -> Iterable[Text]:
        for position, choice in elements(item, "choices"):
            for name in _TEXT_FIELDS:
                if get(choice, "delta", name):
                    run = (get(item, "id"), get(choice, "index"))
                    yield Text(("choices", position, "delta", name), run)

    def role(self, item: Any) -> Role:
        choices = [choice for _, choice in elements(item, "choices")]
        said = {
            name
            for node in (item, *choices, *(get(choice, "delta") for choice in choices))
            for name, value in fields(node).items()
            if not is_blank(value)
        }
        if "error" in said:
            return Role.URGENT
        idle = said <= self.envelope | {"choices", "delta", "role", "obfuscation"}
        return Role.BYSTANDER if idle else Role.BARRIER
