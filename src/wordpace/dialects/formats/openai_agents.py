"""The OpenAI Agents SDK's events, of which the raw ones wrap those of Responses."""

from typing import Any

from wordpace.dialects.fields import Path, type_of
from wordpace.dialects.format import Bookmark, Wrapper
from wordpace.dialects.formats.openai_responses import OpenAIResponses


class OpenAIAgents(Wrapper):
    inner = OpenAIResponses()

    def locate(self, item: Any) -> Path | None:
        return ("data",) if type_of(item) == "raw_response_event" else None

    def bookmark(self, item: Any) -> Bookmark | None:
        inner = self.inner.bookmark(self.unwrap(item))
        return inner and inner._replace(path=("data", *inner.path))
