"""Amazon Bedrock's ConverseStream events."""

from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Role, Text
from wordpace.dialects.fields import get
from wordpace.dialects.format import Format, ToolInput
from wordpace.dialects.joins import concatenated


class Bedrock(Format):
    envelope = {"contentBlockIndex"}
    joins = {"p": concatenated}  # padding
    metadata = {"signature", "redactedContent", "citation", "toolUse", "toolResult", "image"}

    def claims(self, item: Any) -> bool:
        return isinstance(item, dict) and (
            "messageStart" in item or "contentBlockDelta" in item or _fails(item)
        )

    def texts(self, item: Any) -> Iterable[Text]:
        block = get(item, "contentBlockDelta", "contentBlockIndex")
        yield Text(("contentBlockDelta", "delta", "reasoningContent", "text"), block, reasoning=True)
        yield Text(("contentBlockDelta", "delta", "text"), block)
        yield ToolInput(("contentBlockDelta", "delta", "toolUse", "input"), block)

    def role(self, item: Any) -> Role:
        return Role.URGENT if _fails(item) else Role.BARRIER


def _fails(item: dict[Any, Any]) -> bool:
    return any(str(name).endswith("Exception") for name in item)
