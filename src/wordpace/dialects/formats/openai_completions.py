"""OpenAI's legacy text completions."""

from collections.abc import Hashable, Iterable, Set
from typing import Any

from wordpace.dialects.base import Dialect, Text
from wordpace.dialects.fields import elements, get
from wordpace.dialects.joins import concatenated, latest


class OpenAICompletions(Dialect):
    envelope = {"id", "object", "created", "model", "provider", "system_fingerprint", "index"}
    closing = {"finish_reason", "error"}
    blanks = {"finish_reason": None, "logprobs": None, "usage": None}
    joins = {"logprobs": concatenated, "obfuscation": concatenated, "usage": latest}
    _metadata: Set[str] = {"moderation", "native_finish_reason", "stop_reason", "matched_stop"}
    _is_predictable = True

    def claims(self, item: Any) -> bool:
        return get(item, "object") == "text_completion" or isinstance(get(item, "choices", 0, "text"), str)

    def texts(self, item: Any) -> Iterable[Text]:
        for position, choice in elements(item, "choices"):
            yield Text(("choices", position, "text"), (get(item, "id"), get(choice, "index")))

    def lane(self, item: Any) -> Hashable:
        completion, choices = get(item, "id"), get(item, "choices")
        if completion == "":  # Azure's filter results are about all the text
            return None
        is_one = isinstance(choices, list) and len(choices) == 1
        return (completion, get(choices, 0, "index") or 0) if is_one else (completion,)
