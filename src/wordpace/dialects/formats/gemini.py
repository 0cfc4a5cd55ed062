"""Google Gemini's `GenerateContentResponse`."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Text
from wordpace.dialects.fields import either_case, elements, get, in_both_cases
from wordpace.dialects.joins import latest


class Gemini(Dialect):
    envelope = in_both_cases(
        "response_id", "model_version", "create_time", "sdk_http_response", "index", "role", "thought"
    )
    closing = in_both_cases("finish_reason")
    joins = dict.fromkeys(in_both_cases("usage_metadata", "automatic_function_calling_history"), latest)
    _is_predictable = True
    _varying = in_both_cases("create_time", "sdk_http_response")

    def claims(self, item: Any) -> bool:
        return isinstance(get(item, "candidates"), list)

    def texts(self, item: Any) -> Iterable[Text]:
        for position, candidate in elements(item, "candidates"):
            for number, part in elements(candidate, "content", "parts"):
                path = ("candidates", position, "content", "parts", number, "text")
                yield Text(path, get(candidate, "index") or 0, reasoning=bool(get(part, "thought")))

    def lane(self, item: Any) -> Hashable:
        response, candidates = either_case(item, "response_id"), get(item, "candidates")
        is_one = isinstance(candidates, list) and len(candidates) == 1
        return (response, get(candidates, 0, "index") or 0) if is_one else (response,)
