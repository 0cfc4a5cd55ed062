"""The OpenAI Agents SDK's events, of which the raw ones wrap those of Responses."""

from typing import Any

from wordpace.dialects.enclosed import Enclosing
from wordpace.dialects.fields import Path, type_of
from wordpace.dialects.formats.openai_responses import OpenAIResponses


class OpenAIAgents(Enclosing):
    def __init__(self) -> None:
        super().__init__(OpenAIResponses())

    def locate(self, item: Any) -> Path | None:
        return ("data",) if type_of(item) == "raw_response_event" else None
