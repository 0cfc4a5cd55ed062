"""The `mistralai` SDK's events, which wrap a chat completion chunk."""

from typing import Any

from wordpace.dialects.fields import Path, get
from wordpace.dialects.format import Wrapper
from wordpace.dialects.formats.openai_chat import OpenAIChat


class Mistral(Wrapper):
    inner = OpenAIChat()

    def locate(self, item: Any) -> Path | None:
        return ("data",) if isinstance(get(item, "data", "choices"), list) else None
