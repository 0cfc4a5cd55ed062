"""Google ADK's events. Partial ones bring the text, and a last one repeats it all."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Role, Text
from wordpace.dialects.fields import either_case, fields, get, in_both_cases, is_blank
from wordpace.dialects.format import Format, Whole
from wordpace.dialects.formats.gemini import PART_METADATA, texts_of_parts
from wordpace.dialects.joins import latest


class GoogleADK(Format):
    envelope = in_both_cases(
        *("invocation_id", "author", "branch", "node_info", "isolation_scope", "partial"),
        *("model_version", "interaction_id", "environment_id", "live_session_id", "role", "thought"),
    )
    closing = in_both_cases("finish_reason", "turn_complete", "interrupted", "error_code")
    joins = dict.fromkeys(in_both_cases("usage_metadata"), latest)
    metadata = PART_METADATA | in_both_cases(
        *("actions", "output", "long_running_tool_ids", "grounding_metadata", "turn_complete_reason"),
        *("interaction_status", "error_message", "custom_metadata", "cache_creation_token_count", "go_away"),
        *("live_session_resumption_update", "voice_activity", "input_transcription", "output_transcription"),
        *("avg_logprobs", "logprobs_result", "cache_metadata", "citation_metadata"),
    )
    varying = {"id", "timestamp"}
    has_whole_answers = True

    def claims(self, item: Any) -> bool:
        return get(item, "author") is not None and either_case(item, "invocation_id") is not None

    def texts(self, item: Any) -> Iterable[Text]:
        if get(item, "content", "role") == "user":
            return ()
        return texts_of_parts(item, ("content", "parts"), Text if get(item, "partial") else Whole)

    def lane(self, item: Any) -> Hashable:
        return get(item, "author"), get(item, "branch")

    def role(self, item: Any) -> Role:
        return Role.URGENT if either_case(item, "error_code") else Role.BARRIER

    def repeats(self, name: str, value: Any) -> bool:
        return name in self.envelope or (name == "actions" and all(map(is_blank, fields(value).values())))
