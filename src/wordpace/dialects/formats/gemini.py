"""Google Gemini's `GenerateContentResponse`."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.fields import Path, either_case, elements, get, in_both_cases
from wordpace.dialects.format import Format
from wordpace.dialects.joins import latest

PART_METADATA = in_both_cases(
    *("thought_signature", "part_metadata", "function_call", "function_response", "tool_call"),
    *("executable_code", "code_execution_result", "file_data", "inline_data", "audio_transcription"),
    *("media_resolution", "media_processing", "video_metadata", "speech_metadata", "document_metadata"),
    *("spreadsheet_metadata", "audio_metadata", "image_metadata", "tool_response"),
)


class Gemini(Format):
    envelope = in_both_cases("response_id", "model_version", "index", "role", "thought")
    closing = in_both_cases("finish_reason")
    joins = dict.fromkeys(in_both_cases("usage_metadata", "automatic_function_calling_history"), latest)
    metadata = PART_METADATA | in_both_cases(
        *("prompt_feedback", "model_status", "parsed", "finish_message", "token_count", "continuation_token"),
        *("citation_metadata", "grounding_metadata", "url_context_metadata", "safety_ratings"),
        *("avg_logprobs", "logprobs_result"),
    )
    varying = in_both_cases("create_time", "sdk_http_response")

    def claims(self, item: Any) -> bool:
        return isinstance(get(item, "candidates"), list)

    def texts(self, item: Any) -> Iterable[Text]:
        for position, _ in elements(item, "candidates"):
            yield from texts_of_parts(item, ("candidates", position, "content", "parts"))

    def lane(self, item: Any) -> Hashable:
        response, candidates = either_case(item, "response_id"), get(item, "candidates")
        is_one = isinstance(candidates, list) and len(candidates) == 1
        return (response, get(candidates, 0, "index") or 0) if is_one else (response,)


def texts_of_parts(item: Any, at: Path, kind: type[Text] = Text) -> Iterator[Text]:
    for number, part in elements(item, *at):
        yield kind((*at, number, "text"), reasoning=bool(get(part, "thought")))
