"""How an answer ended, in the same words for every provider.

One table serves every format, because a gateway passes on any provider's finish reason.
"""

from typing import Literal

Ending = Literal["finished", "tool_call", "length", "refused", "failed", "stopped", "unknown"]

_FINISH_REASONS: dict[Ending, str] = {
    "finished": "stop end_turn stop_sequence complete completed success eos eos_token",
    "tool_call": "tool_calls tool_call tool_use function_call requires_action interrupt suspended",
    # After a pause or a compaction, the app must ask again for the rest of the answer.
    "length": """
        length model_length max_tokens max_output_tokens max_messages model_context_window_exceeded
        context_exceeded error_limit incomplete budget_exceeded reasoning_deadline_exceeded server_timeout
        pause_turn compaction continuation checkpoint limit_output_tokens limit_total_tokens limit_turns
    """,
    "refused": """
        content_filter content_filtered refusal sensitive guardrail_intervened tripwire error_toxic
        safety recitation language blocklist prohibited_content spii model_armor jailbreak escalation
        image_safety image_prohibited_content image_recitation pup_limited_disabled
    """,
    # A server that copies OpenAI says "abort" when it gives up, and not when the user does.
    "failed": """
        error failed network_error timeout abort aborted insufficient_system_resource other
        malformed_function_call malformed_response malformed_model_output malformed_tool_use
        unexpected_tool_call too_many_tool_calls missing_thought_signature image_other no_image
        schema_enforcement_failed limit_structured_output_attempts
    """,
    "stopped": "cancelled canceled client_cancelled user_cancel turn_detected steered",
}

ENDINGS: dict[str, Ending] = {
    reason: ending for ending, reasons in _FINISH_REASONS.items() for reason in reasons.split()
}
"""The ending for each finish reason, as `plain_word` spells it."""


def plain_word(reason: str) -> str:
    """Return the one spelling of "tool-calls", "TOOL_CALLS" and so on."""
    return reason.lower().replace("-", "_")


def is_a_reason(value: object) -> bool:
    """Return False for what some servers put in the field for a finish reason while the answer goes on."""
    if isinstance(value, str):
        return value != "" and not plain_word(value).endswith("_unspecified")
    return value is not None
