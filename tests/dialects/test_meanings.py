"""What each built-in format says that its items without text mean."""

import copy

import pytest

from tests.kit import formats
from tests.kit.chunks import chat_chunk, chunk
from tests.kit.formats import FORMATS
from tests.kit.runs import at_once, both_drivers, recut
from wordpace.dialects.formats import BUILT_IN
from wordpace.dialects.meanings import ENDS, Meaning

# The meanings of which a sample must have one, and those that it may have too.
EXPECTED = {
    "keep_alive": ({Meaning.KEEP_ALIVE}, set()),
    "usage": (set(), set()),
    "tool_call": ({Meaning.TOOL_CALL}, {Meaning.RESPONSE_END, Meaning.PROGRESS, Meaning.RECAP}),
    "block_end": ({Meaning.BLOCK_END}, {Meaning.PROGRESS}),
    "end": (ENDS, set()),
    "failure": ({Meaning.FAILURE}, ENDS),
}
TOOL_USAGE = {"toolUsePromptTokenCount": 5, "toolUsePromptTokensDetails": [{"modality": "TEXT"}]}
NOT_TOOL_CALLS = [
    ("gemini", formats.gemini_chunk() | {"usageMetadata": TOOL_USAGE}),
    ("gemini", formats.gemini_chunk({"functionResponse": {"name": "look"}})),
    ("google-adk", formats.adk_event(partial=True, usageMetadata=TOOL_USAGE)),
    ("openai-chat", chat_chunk(tool_calls=[])),
    ("openai-chat", chat_chunk(tool_calls=None, function_call=None)),
    ("openai-responses", formats.response_event("created", response={"tools": [{"type": "function"}]})),
    ("openai-responses", formats.response_event("output_item.added", item={"type": "function_call_output"})),
    ("openai-agents", {"type": "run_item_stream_event", "name": "tool_output"}),
    ("anthropic", {"type": "content_block_start", "content_block": {"type": "web_search_tool_result"}}),
    ("bedrock", {"contentBlockDelta": {"delta": {"toolResult": [{"text": "Rain"}]}}}),
    ("bedrock", {"contentBlockStart": {"start": {"toolResult": {"toolUseId": "c"}}}}),
    ("langchain", formats.langchain_chunk(tool_calls=[], tool_call_chunks=[])),
    ("ag-ui", {"type": "TOOL_CALL_RESULT", "toolCallId": "call1", "content": "Rain"}),
    ("ai-sdk", {"type": "tool-output-available", "toolCallId": "call1"}),
]
NOT_FAILURES = [
    ("openai-chat", chat_chunk("length")),
    ("openai-chat", chat_chunk("content_filter")),
    ("openai-responses", formats.response_event("mcp_call.failed", item_id="m2", output_index=1)),
    ("openai-responses", formats.response_event("steer.failed", error={"code": "too_late"})),
    ("openai-responses", formats.response_event("incomplete", response={"status": "incomplete"})),
    ("openai-sessions", {"type": "agent.session.environment.failed", "session_id": "s1"}),
    ("anthropic", {"type": "message_delta", "delta": {"stop_reason": "pause_turn"}}),
    ("claude-agent", formats.claude_result(is_error=True, terminal_reason="aborted_streaming")),
    ("claude-agent", {"type": "system", "subtype": "mirror_error", "session_id": "s1", "error": "Full"}),
    ("gemini", formats.gemini_chunk(finishReason="MAX_TOKENS")),
    ("google-adk", formats.adk_event(finishReason="MAX_TOKENS", errorCode="MAX_TOKENS")),
    ("google-adk", formats.adk_event(errorCode="SAFETY")),
    ("pydantic-ai", {"event_kind": "realtime_session_error", "recoverable": True}),
    ("ai-sdk", {"type": "tool-output-error", "toolCallId": "call1", "errorText": "Failed"}),
    ("mastra", chunk("tool-error", error="Failed")),
]


def format_of(name):
    return BUILT_IN[name].for_stream({"text"}, False)


def having(sample):
    return [name for name, record in FORMATS.items() if sample in record.samples()]


def around(name, item):
    """The item amid text, all at once, and how many items there are up to and with it."""
    before, after = (FORMATS[name].token(number, "Rain over the hills. ") for number in range(2))
    return at_once([*before, item, *after]), len(before) + 1


def read_when_shown(result, item):
    return next(read for out, read in zip(result.items, result.read_when_shown, strict=True) if out is item)


@pytest.mark.parametrize(("name", "sample"), [(name, each) for each in EXPECTED for name in having(each)])
def test_a_sample_has_its_meaning(name, sample):
    needed, allowed = EXPECTED[sample]
    found = format_of(name).meanings_of(FORMATS[name].samples()[sample]) - allowed
    assert found <= needed
    assert bool(found) == bool(needed)


@pytest.mark.parametrize("name", having("end"))
def test_an_end_has_its_finish_reason(name):
    assert format_of(name).finish_reason(FORMATS[name].end) == FORMATS[name].reason


@pytest.mark.parametrize("name", having("running_total"))
def test_a_running_total_cuts_no_word(name):
    """Some formats know one only by its empty text, so `meanings_of` cannot tell."""
    record = FORMATS[name]
    items = [*record.token(0, "Rain"), copy.deepcopy(record.running_total), *record.token(1, "bow ")]
    assert [text for item in recut(items) if (text := record.text_of(item))] == ["Rainbow "]


@both_drivers
@pytest.mark.parametrize("name", having("tool_call"))
def test_reading_ahead_stops_at_a_tool_call(run, name):
    script, up_to_call = around(name, call := copy.deepcopy(FORMATS[name].tool_call))
    expected = up_to_call if BUILT_IN[name].waits_at_tools else len(script)
    assert read_when_shown(run(script, delay_in_ms=10, chunking="word"), call) == expected


@both_drivers
@pytest.mark.parametrize(("name", "item"), NOT_TOOL_CALLS)
def test_a_look_alike_is_no_tool_call(run, name, item):
    assert Meaning.TOOL_CALL not in format_of(name).meanings_of(item)
    script, _ = around(name, item)
    assert read_when_shown(run(script, delay_in_ms=10, chunking="word"), item) == len(script)


@both_drivers
@pytest.mark.parametrize("name", having("failure"))
def test_a_failure_flushes_the_text_before_it(run, name):
    script, up_to_failure = around(name, failure := copy.deepcopy(FORMATS[name].failure))
    result = run(script[:up_to_failure], delay_in_ms=100, chunking="word")
    assert result.items[-1] is failure
    assert result.times[-1] < 0.1


@pytest.mark.parametrize(("name", "item"), NOT_FAILURES)
def test_a_look_alike_is_no_failure(name, item):
    assert Meaning.FAILURE not in format_of(name).meanings_of(item)


def test_a_llama_index_model_calls_a_tool_in_a_block():
    item = formats.llama_response(chat_chunk()) | {"message": {"blocks": [{"block_type": "tool_call"}]}}
    assert Meaning.TOOL_CALL in format_of("llama-index").meanings_of(item)


def test_a_formats_own_finish_reasons_may_be_written_as_the_provider_spells_them():
    format = copy.copy(BUILT_IN["ollama"])
    format.own_endings = {"OUT-OF-INK": "length"}
    assert [format.ending_for(reason) for reason in ("OUT-OF-INK", "out_of_ink", "stop")] == [
        "length",
        "length",
        "finished",
    ]
