"""Each event and finish reason that an installed SDK lists has a meaning, or is known to merely pass."""

import pytest

from tests.kit.members import check_members, check_reasons, format_named, words
from wordpace.dialects.guesses import usual_meanings
from wordpace.dialects.meanings import Meaning

pytestmark = [pytest.mark.slow, pytest.mark.every_version]

RESPONSES = "openai.types.responses"
BETA = "openai.types.beta"
INTERACTIONS = "google.genai.interactions"

# For each case: the format, the type and the fields that lead to its words, and the words that end nothing.
REASONS = {
    "chat": ("openai-chat", "openai.types.chat.chat_completion_chunk:Choice finish_reason", ""),
    "completions": ("openai-completions", "openai.types:CompletionChoice finish_reason", ""),
    "responses": ("openai-responses", f"{RESPONSES}:Response incomplete_details reason", ""),
    "beta responses": ("openai-responses", f"{BETA}:BetaResponse incomplete_details reason", ""),
    "responses' status": ("openai-responses", f"{RESPONSES}:Response status", "in_progress queued"),
    "realtime": ("openai-responses", "openai.types.realtime:RealtimeResponse status_details reason", ""),
    "realtime's status": ("openai-responses", "openai.types.realtime:RealtimeResponse status", "in_progress"),
    "sessions": ("openai-sessions", f"{BETA}:AgentSessionEvent turn status", "in_progress queued waiting"),
    "anthropic": ("anthropic", "anthropic.types:StopReason", ""),
    "beta anthropic": ("anthropic", "anthropic.types.beta:BetaStopReason", ""),
    "gemini": ("gemini", "google.genai.types:FinishReason", ""),
    "interactions": (
        "gemini-interactions",
        f"{INTERACTIONS}:Interaction status",
        "in_progress queued idle requires_continuation",
    ),
    "ag-ui": ("ag-ui", "ag_ui.core:Event outcome type", ""),
    "pydantic-ai": ("pydantic-ai", "pydantic_ai.messages:FinishReason", ""),
    "litellm": ("openai-chat", "litellm.types.llms.openai:OpenAIChatCompletionFinishReason", ""),
    "cohere": ("str", "cohere.types:ChatFinishReason", ""),
    "cohere v1": ("str", "cohere.types:FinishReason", ""),
    "langchain": ("langchain-v3", "langchain_protocol.protocol:FinishReason", ""),
}


@pytest.mark.parametrize("case", REASONS)
def test_each_finish_reason_has_an_ending(case):
    format, where, passing = REASONS[case]
    check_reasons(format, words(*where.split()), passing)


def test_each_word_that_litellm_translates_has_an_ending():
    from litellm.litellm_core_utils.core_helpers import _FINISH_REASON_MAP

    check_reasons("openai-chat", _FINISH_REASON_MAP)


def test_each_reason_to_block_a_prompt_is_a_refusal():
    for reason in words("google.genai.types:BlockedReason"):
        blocked = {"prompt_feedback": {"block_reason": reason}}
        assert format_named("gemini").ending_of(blocked) == "refused"
        assert format_named("google-adk").ending_of({"error_code": reason}) == "refused"


def typed(kind):
    return {"type": kind, "delta": "Hi"}


def chat_delta(field):
    return {"choices": [{"delta": {field: "Hi"}}]}


def block_delta(kind):
    texts = {"text": "Hi", "thinking": "Hi", "partial_json": "{"}
    return {"type": "content_block_delta", "delta": {"type": kind, **texts}}


def block_start(kind):
    return {"type": "content_block_start", "content_block": {"type": kind}}


def step_delta(kind):
    return {"event_type": "step.delta", "delta": {"type": kind, "text": "Hi", "content": {"text": "Hi"}}}


def interaction_event(kind):
    return step_delta("text") | {"event_type": kind}


def part_start(kind):
    return {"event_kind": "part_start", "part": {"part_kind": kind, "content": "Hi", "transcript": "Hi"}}


def part_delta(kind):
    delta = {"part_delta_kind": kind, "content_delta": "Hi", "transcript_delta": "Hi"}
    return {"event_kind": "part_delta", "delta": delta}


def pydantic_event(kind):
    return (part_start if kind == "part_start" else part_delta)("text") | {"event_kind": kind}


def v3_delta(kind):
    return {"event": "content-block-delta", "delta": {"type": kind, "text": "Hi", "reasoning": "Hi"}}


def v3_event(kind):
    return v3_delta("text-delta") if kind == "content-block-delta" else {"event": kind}


def v3_block(kind):
    return {"event": "content-block-start", "content": {"type": kind}}


def anthropic_event(kind):
    return (
        block_delta("text_delta")
        if kind == "content_block_delta"
        else {"type": kind, "stop_reason": "end_turn"}
    )


# For each case: the format, where its kinds are listed, and what makes an item of one kind.
EVENTS = {
    "responses": ("openai-responses", f"{RESPONSES}:ResponseStreamEvent type", typed),
    "beta responses": ("openai-responses", f"{BETA}:BetaResponseStreamEvent type", typed),
    "realtime": ("openai-responses", "openai.types.realtime:RealtimeServerEvent type", typed),
    "sessions": ("openai-sessions", f"{BETA}:AgentSessionEvent type", typed),
    "anthropic": ("anthropic", "anthropic.types:RawMessageStreamEvent type", anthropic_event),
    "anthropic deltas": ("anthropic", "anthropic.types:RawContentBlockDelta type", block_delta),
    "anthropic blocks": ("anthropic", "anthropic.types:ContentBlock type", block_start),
    "beta anthropic": ("anthropic", "anthropic.types.beta:BetaRawMessageStreamEvent type", anthropic_event),
    "beta anthropic deltas": ("anthropic", "anthropic.types.beta:BetaRawContentBlockDelta type", block_delta),
    "beta anthropic blocks": ("anthropic", "anthropic.types.beta:BetaContentBlock type", block_start),
    "interactions": (
        "gemini-interactions",
        f"{INTERACTIONS}:InteractionSSEEvent event_type",
        interaction_event,
    ),
    "interactions deltas": ("gemini-interactions", f"{INTERACTIONS}:StepDelta delta type", step_delta),
    "ag-ui": ("ag-ui", "ag_ui.core:EventType", typed),
    "pydantic-ai": ("pydantic-ai", "pydantic_ai.messages:AgentStreamEvent event_kind", pydantic_event),
    "pydantic-ai parts": ("pydantic-ai", "pydantic_ai.messages:ModelResponsePart part_kind", part_start),
    "pydantic-ai deltas": (
        "pydantic-ai",
        "pydantic_ai.messages:ModelResponsePartDelta part_delta_kind",
        part_delta,
    ),
    "langchain": ("langchain-v3", "langchain_protocol.protocol:MessagesData event", v3_event),
    "langchain deltas": ("langchain-v3", "langchain_protocol.protocol:ContentBlockDelta type", v3_delta),
    "langchain blocks": ("langchain-v3", "langchain_protocol.protocol:ContentBlock type", v3_block),
    "litellm": ("openai-responses", "litellm.types.llms.openai:ResponsesAPIStreamEvents", typed),
}

# Someone has read what each of these is. None has the answer's text, makes a call or ends anything.
PASSING = {
    "openai-responses": """
        conversation.created conversation.item.added conversation.item.created conversation.item.deleted
        conversation.item.done conversation.item.input_audio_transcription.completed
        conversation.item.input_audio_transcription.delta
        conversation.item.input_audio_transcription.segment conversation.item.retrieved
        conversation.item.truncated image_generation.partial_image input_audio_buffer.cleared
        input_audio_buffer.committed input_audio_buffer.dtmf_event_received
        input_audio_buffer.speech_started input_audio_buffer.speech_stopped
        input_audio_buffer.timeout_triggered mcp_list_tools.completed mcp_list_tools.failed
        mcp_list_tools.in_progress output_audio_buffer.cleared output_audio_buffer.started
        output_audio_buffer.stopped rate_limits.updated response.audio.delta response.audio.done
        response.audio.transcript.done response.code_interpreter_call.completed
        response.code_interpreter_call.in_progress response.code_interpreter_call.interpreting
        response.code_interpreter_call_code.delta response.code_interpreter_call_code.done
        response.compaction.compacting response.content_part.added response.custom_tool_call_input.done
        response.file_search_call.completed response.file_search_call.in_progress
        response.file_search_call.searching response.function_call_arguments.done
        response.image_generation_call.completed response.image_generation_call.generating
        response.image_generation_call.in_progress response.image_generation_call.partial_image
        response.in_progress response.mcp_call.completed response.mcp_call.failed
        response.mcp_call.in_progress response.mcp_call_arguments.done response.mcp_list_tools.completed
        response.mcp_list_tools.failed response.mcp_list_tools.in_progress response.output_audio.delta
        response.output_audio.done response.output_audio_transcript.done response.output_item.added
        response.output_item.done response.output_text.annotation.added response.queued
        response.reasoning_summary_part.added response.reasoning_summary_part.done
        response.shell_call.completed response.shell_call.in_progress response.shell_call_command.added
        response.shell_call_command.delta response.shell_call_command.done response.shell_call_output.done
        response.shell_call_output_content.delta response.shell_call_output_content.done
        response.web_search_call.completed response.web_search_call.in_progress
        response.web_search_call.searching session.created session.updated
    """,
    "openai-sessions": """
        agent.output.command_execution_output.delta agent.session.budget_consumed_percentage
        agent.session.budget_reached agent.session.created agent.session.environment.connected
        agent.session.environment.disconnected agent.session.environment.expired
        agent.session.environment.failed agent.session.environment.pending agent.session.environment.ready
        agent.session.environment.reset agent.session.environment.suspended agent.session.expired
        agent.session.idle agent.session.in_progress agent.session.outcome.cleared
        agent.session.outcome.evaluation.completed agent.session.outcome.evaluation.failed
        agent.session.outcome.evaluation.heartbeat agent.session.outcome.evaluation.interrupted
        agent.session.outcome.evaluation.started agent.session.outcome.set agent.session.subagent.active
        agent.session.subagent.closed agent.session.subagent.created agent.session.turn.content_part.added
        agent.session.turn.content_part.done agent.session.turn.created agent.session.turn.in_progress
        agent.session.turn.item.added agent.session.turn.item.done
        agent.session.turn.reasoning_summary_part.added agent.session.turn.reasoning_summary_part.done
    """,
    "anthropic": """
        advisor_tool_result bash_code_execution_tool_result citations_delta code_execution_tool_result
        compaction compaction_delta container_upload content_block_start fallback mcp_tool_listing
        mcp_tool_result redacted_thinking signature_delta text text_editor_code_execution_tool_result
        thinking tool_search_tool_result web_fetch_tool_result web_search_tool_result
    """,
    "gemini-interactions": """
        UNKNOWN audio code_execution_result document file_search_result function_result google_maps_result
        google_search_result image image_annotation_delta interaction.status_update mcp_server_tool_result
        processing_result retrieval_result step.start text_annotation_delta thought_signature
        tool_search_result url_context_result video
    """,
    "ag-ui": """
        MESSAGES_SNAPSHOT REASONING_MESSAGE_START REASONING_START SUBAGENT_STARTED TEXT_MESSAGE_START
    """,
    "pydantic-ai": """
        builtin-tool-return compaction file
    """,
    "langchain-v3": """
        audio block-delta content-block-start data-delta file image invalid_tool_call non_standard reasoning
        server_tool_result text video
    """,
}


@pytest.mark.parametrize("case", EVENTS)
def test_each_event_has_a_meaning(case):
    format, where, item_of = EVENTS[case]
    check_members(format, words(*where.split()), item_of, PASSING.get(format, ""))


def test_each_field_of_a_chat_delta_has_a_meaning():
    from openai.types.chat.chat_completion_chunk import ChoiceDelta

    check_members("openai-chat", ChoiceDelta.model_fields, chat_delta, "audio")


def test_each_field_of_a_gemini_part_is_known():
    from google.genai.types import Part

    gemini = format_named("gemini")
    assert set(Part.model_fields) - gemini.metadata - gemini.envelope == {"text"}


def test_each_event_of_cohere_has_a_meaning():
    """Cohere has no format, so its events are known by the words that all frameworks use."""
    kinds = words("cohere.v2.types:V2ChatStreamResponse", "type")
    calls = {kind for kind in kinds if Meaning.TOOL_CALL in usual_meanings({"type": kind})}
    assert calls == {"tool-plan-delta", "tool-call-start", "tool-call-delta", "tool-call-end"}
    read_by_the_recipe = {"content-delta", "message-end"}
    passing = {"message-start", "content-start", "content-end", "citation-start", "citation-end", "debug"}
    assert kinds - calls <= read_by_the_recipe | passing


def test_each_member_of_converse_has_a_meaning():
    from botocore.session import Session

    shape = Session().get_service_model("bedrock-runtime").shape_for
    check_reasons("bedrock", shape("StopReason").enum)

    def event(kind):
        return {kind: {"delta": {"text": "Hi"}}}

    def delta(kind):
        return {"contentBlockDelta": {"delta": {kind: "Hi" if kind == "text" else {"text": "Hi"}}}}

    check_members("bedrock", shape("ConverseStreamOutput").members, event, "contentBlockStart metadata")
    check_members("bedrock", shape("ContentBlockDelta").members, delta, "citation image toolResult")


def who_runs(format, item):
    meanings = format_named(format).meanings_of(item)
    if Meaning.TOOL_CALL not in meanings:
        return "nobody"
    return "provider" if Meaning.HOSTED_TOOL in meanings else "app"


def output_item(kind):
    return {"type": "response.output_item.added", "item": {"type": kind}}


def session_item(kind):
    return {"type": "agent.session.turn.item.added", "item": {"type": kind}}


def step_start(kind):
    return {"event_type": "step.start", "step": {"type": kind}}


OUTPUTS = {
    "responses": ("openai-responses", f"{RESPONSES}:ResponseOutputItem type", output_item),
    "beta responses": ("openai-responses", f"{BETA}:BetaResponseOutputItem type", output_item),
    "realtime": ("openai-responses", "openai.types.realtime:ConversationItem type", output_item),
    "sessions": ("openai-sessions", f"{BETA}:AgentOutputItem type", session_item),
    "interactions": ("gemini-interactions", f"{INTERACTIONS}:Step type", step_start),
}
# An approval to use the computer is no call, since `requires_action` is what asks the app for it.
RUN_BY = {
    "app": """
        apply_patch_call computer_call custom_tool_call function_call local_shell_call mcp_approval_request
        shell_call
    """,
    "provider": """
        clock_call close_subagent_call code_execution_call code_interpreter_call command_execution
        computer_use_call create_subagent_call file_search_call google_maps_call google_search_call
        image_generation_call interrupt_subagent_call mcp_call mcp_server_tool_call multi_agent_call
        processing_call program resume_subagent_call retrieval_call send_subagent_input_call
        tool_search_call url_context_call video_metadata_call video_read_call wait_for_subagents_call
        web_search_call
    """,
    "nobody": """
        UNKNOWN additional_tools agent_message apply_patch_call_output clock_call_output
        code_execution_result compaction computer_call_output computer_use_approval_request
        configuration_update current_time_reminder custom_tool_call_output file_search_result
        function_call_output function_result google_maps_result google_search_result local_shell_call_output
        mcp_approval_response mcp_list_tools mcp_server_tool_result message model_output
        multi_agent_call_output processing_result program_output reasoning reasoning_deadline
        retrieval_result shell_call_output system_input thought tool_search_output tool_search_result
        url_context_result user_input video_metadata_call_output video_read_call_output
    """,
}


@pytest.mark.parametrize("case", OUTPUTS)
def test_each_output_is_run_by_whom_its_sdk_says(case):
    format, where, item_of = OUTPUTS[case]
    found = {kind: who_runs(format, item_of(kind)) for kind in words(*where.split())}
    wrong = {kind: who for kind, who in found.items() if kind not in RUN_BY[who].split()}
    assert not wrong, f"not looked at (see CONTRIBUTING.md): {sorted(wrong.items())}"


@pytest.mark.parametrize(
    ("output", "who"),
    [
        ({"type": "shell_call", "environment": {"type": "local"}}, "app"),
        ({"type": "shell_call", "environment": {"type": "container_reference"}}, "provider"),
        ({"type": "video_read_call", "execution": "client"}, "app"),
        ({"type": "video_read_call", "execution": "server"}, "provider"),
    ],
)
def test_some_calls_say_who_runs_them(output, who):
    assert who_runs("openai-responses", {"type": "response.output_item.added", "item": output}) == who


@pytest.mark.parametrize(
    ("providers", "langchains", "ending"),
    [
        (None, "other", "unknown"),
        ("OTHER", "other", "failed"),
        ("a new word", "context_exceeded", "length"),
    ],
)
def test_langchains_word_decides_where_the_providers_is_unknown(providers, langchains, ending):
    finish = {"event": "message-finish", "finish_reason": providers, "normalized_finish_reason": langchains}
    assert format_named("langchain-v3").ending_of(finish) == ending
