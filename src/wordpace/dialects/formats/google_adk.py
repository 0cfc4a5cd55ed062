"""Google ADK's events. Partial ones bring the text, and a last one repeats it all."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text
from wordpace.dialects.fields import either_case, fields, get, in_both_cases, is_blank
from wordpace.dialects.formats.gemini import PART_METADATA, texts_of_parts
from wordpace.dialects.joins import latest


class GoogleADK(Dialect):
    envelope = in_both_cases(
        *("id", "timestamp", "invocation_id", "author", "branch", "node_info", "isolation_scope", "partial"),
        *("model_version", "interaction_id", "environment_id", "live_session_id", "role", "thought"),
    )
    closing = in_both_cases("finish_reason", "turn_complete", "interrupted", "error_code")
    joins = dict.fromkeys(in_both_cases("usage_metadata"), latest)
    _metadata = PART_METADATA | in_both_cases(
        *("actions", "output", "long_running_tool_ids", "grounding_metadata", "turn_complete_reason"),
        *("interaction_status", "error_message", "custom_metadata", "cache_creation_token_count", "go_away"),
        *("live_session_resumption_update", "voice_activity", "input_transcription", "output_transcription"),
        *("avg_logprobs", "logprobs_result", "cache_metadata", "citation_metadata"),
    )
    _varying = {"id", "timestamp"}
    _is_predictable = True

    _is_streaming = False

    def claims(self, item: Any) -> bool:
        is_event = get(item, "author") is not None and either_case(item, "invocation_id") is not None
        self._is_streaming = self._is_streaming or (is_event and get(item, "partial") is True)
        return is_event and self._is_streaming

    def texts(self, item: Any) -> Iterable[Text]:
        return texts_of_parts(item, ("content", "parts")) if get(item, "partial") else ()

    def lane(self, item: Any) -> Hashable:
        return get(item, "author"), get(item, "branch")

    def role(self, item: Any) -> Role:
        return Role.URGENT if either_case(item, "error_code") else Role.BARRIER

    def repeats(self, name: str, value: Any) -> bool:
        return name in self.envelope or (name == "actions" and all(map(is_blank, fields(value).values())))
