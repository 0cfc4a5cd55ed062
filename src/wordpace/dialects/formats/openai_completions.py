"""OpenAI's legacy text completions."""

from collections.abc import Hashable, Iterable, Set
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.fields import elements, fields, get
from wordpace.dialects.format import Format
from wordpace.dialects.joins import concatenated, latest


class OpenAICompletions(Format):
    envelope = {"id", "object", "created", "model", "provider", "system_fingerprint", "index"}
    closing = {"finish_reason", "error"}
    blanks = {"finish_reason": None, "logprobs": None, "usage": None}
    joins = {
        **dict.fromkeys(["logprobs", "token_ids"], concatenated),
        **dict.fromkeys(["obfuscation", "p"], concatenated),  # padding, the second by Mistral and Cloudflare
        **dict.fromkeys(["usage", "timings", "token_id"], latest),  # the last two by llama.cpp and Together
    }
    metadata: Set[str] = {
        "moderation",
        "native_finish_reason",
        "stop_reason",
        "matched_stop",
        "prompt_logprobs",
    }

    def claims(self, item: Any) -> bool:
        if get(item, "object") == "text_completion":
            return True
        choice = get(item, "choices", 0)  # a poll may have choices with text too
        return isinstance(get(choice, "text"), str) and bool(
            {"index", "finish_reason"} & fields(choice).keys()
        )

    def texts(self, item: Any) -> Iterable[Text]:
        return [Text(("choices", position, "text")) for position, _ in elements(item, "choices")]

    def lane(self, item: Any) -> Hashable:
        completion, choices = get(item, "id"), get(item, "choices")
        if completion == "":  # Azure's filter results are about all the text
            return None
        is_one = isinstance(choices, list) and len(choices) == 1
        return (completion, get(choices, 0, "index") or 0) if is_one else (completion,)
