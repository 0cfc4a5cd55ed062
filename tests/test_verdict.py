"""`stream.ending`: a failure belongs to its speaker, and half an answer never passes for a whole one."""

import pytest

from tests.kit import formats
from tests.kit.chunks import chat_chunk, chunk
from tests.kit.data import read_jsonl, shared_files
from tests.kit.formats import CALL, FORMATS, adk_event, gemini_chunk, langchain_chunk, response_event
from tests.kit.runs import at_once, both_drivers, run_async
from wordpace import StreamError, TextField, smooth_stream


def read(items, run=run_async, **options):
    """The stream after `.text()` has run out, its text, and its error."""
    streams = []
    result = run(at_once(items), view=lambda s: streams.append(s) or s.text(), delay_in_ms=None, **options)
    return streams[0], "".join(result.items), result.error


def ending_of(items, **options):
    stream, _, error = read(items, **options)
    assert isinstance(error, StreamError) if stream.ending == "failed" else error is None
    return stream.ending


def say(name, text="Light"):
    return FORMATS[name].token(0, text)


@pytest.mark.parametrize(
    ("reason", "ending"),
    [
        *[(word, "finished") for word in ("stop", "END_TURN", "eos")],
        *[(word, "tool_call") for word in ("tool_calls", "tool-calls")],
        *[(word, "length") for word in ("length", "MAX_TOKENS", "model_length")],
        *[(word, "refused") for word in ("content_filter", "sensitive", "SAFETY")],
        *[(word, "failed") for word in ("error", "ERROR", "timeout", "aborted")],
        *[
            (word, "unknown")
            for word in ("novel", 7, ["stop"], {"a": 1}, "", "FINISH_REASON_UNSPECIFIED", None)
        ],
    ],
)
def test_one_table_of_finish_reasons(reason, ending):
    assert ending_of([chat_chunk(content="Light"), chat_chunk(reason)]) == ending
    assert ending_of([gemini_chunk({"text": "Light"}, finishReason=reason)]) == ending
    assert ending_of([langchain_chunk(content="Light", response_metadata={"stop_reason": reason})]) == ending


OPENINGS = {
    "anthropic": {"type": "message_start"},
    "openai-responses": response_event("created", response={"status": "in_progress"}),
    "bedrock": {"messageStart": {"role": "assistant"}},
    "ag-ui": {"type": "RUN_STARTED"},
    "ai-sdk": {"type": "start"},
    "mastra": chunk("start"),
}


@both_drivers
@pytest.mark.parametrize("name", OPENINGS)
def test_a_response_that_opened_and_never_ended_has_failed(name, run):
    stream, text, error = read([OPENINGS[name], *say(name)], run)
    assert (stream.ending, text, type(error), error.item) == ("failed", "Light", StreamError, None)
    assert ending_of([OPENINGS[name], *say(name), FORMATS[name].end]) == "finished"
    assert ending_of(say(name)) == "unknown"
    assert ending_of([OPENINGS[name], *say(name), FORMATS[name].end, OPENINGS[name]]) == "failed"
    assert (
        ending_of([OPENINGS[name], *say(name), OPENINGS[name], *say(name), FORMATS[name].end]) == "finished"
    )


@pytest.mark.parametrize("name", FORMATS)
def test_a_missing_ending_is_otherwise_no_error(name):
    assert ending_of(say(name)) == ("finished" if name == "str" else "unknown")


@pytest.mark.parametrize("name", [name for name, record in FORMATS.items() if record.tool_call])
def test_a_good_ending_after_a_call_is_a_tool_call(name):
    assert ending_of([*say(name), FORMATS[name].tool_call, FORMATS[name].end]) == "tool_call"


def node(name, **more):
    return langchain_chunk(id=f"lc_run--{name}", **more), {
        "langgraph_node": name,
        "langgraph_checkpoint_ns": name,
    }


def second(*arguments, **delta):
    return chat_chunk(*arguments, **delta) | {"id": "c2"}


def native(reason):
    item = chat_chunk("stop")
    item["choices"][0]["provider_specific_fields"] = {"native_finish_reason": reason}
    return item


def choices(*reasons):
    return chat_chunk() | {"choices": [chat_chunk(each, at)["choices"][0] for at, each in enumerate(reasons)]}


A, B = chat_chunk(content="a"), chat_chunk(index=1, content="b")
ERROR = {"error": {"message": "Overloaded"}}
SUB_AGENT = {"type": "TEXT_MESSAGE_CONTENT", "messageId": "s", "subagentRunId": "a1", "delta": "b"}
REALTIME = {"event_id": "e", "response_id": "r"}
SEARCH = {"type": "content_block_start", "index": 1, "content_block": {"type": "server_tool_use"}}

CASES = {
    "failed": [
        [A, B, chat_chunk("error"), B, chat_chunk("stop", 1)],
        [A, chat_chunk("error"), B, chat_chunk("stop", 1)],
        [A, B, choices("stop", "error")],
        [
            node("a", content="a"),
            node("a", response_metadata={"finish_reason": "error"}),
            node("b", content="b"),
        ],
        [A, ERROR, chat_chunk("stop")],
        [A, chat_chunk("stop"), ERROR],
        [A, chat_chunk("stop") | ERROR],
        [A, {"object": "error", "message": "Overloaded"}],
        [A, native("MALFORMED_FUNCTION_CALL")],
        [langchain_chunk(content="a", response_metadata={"stopReason": "malformed_tool_use"})],
        [
            *say("strands"),
            {"event": {"messageStop": {"stopReason": "malformed_tool_use"}}},
            {"result": {"stop_reason": "end_turn"}},
        ],
        [*say("google-adk"), adk_event(finishReason="OTHER", errorCode="OTHER")],
        [OPENINGS["ag-ui"], FORMATS["ag-ui"].tool_call, {"type": "TOOL_CALL_RESULT"}, *say("ag-ui")],
        [
            *say("claude-agent"),
            formats.claude_event({"type": "message_stop"}),
            FORMATS["claude-agent"].failure,
        ],
    ],
    "finished": [
        [],
        [A, ERROR, A, chat_chunk("stop")],
        [A, chat_chunk("error"), second(content="b"), second("stop")],
        [A, chat_chunk(tool_calls=[CALL]), chat_chunk("tool_calls"), second(content="b"), second("stop")],
        [*say("anthropic"), SEARCH, FORMATS["anthropic"].end],
        [*say("ag-ui"), SUB_AGENT, {"type": "SUBAGENT_ERROR", "subagentRunId": "a1"}, FORMATS["ag-ui"].end],
        [
            *say("openai-sessions"),
            formats.session_event("failed", turn={"status": "failed", "subagent_id": "a1"})
            | {"turn_id": "t2"},
            FORMATS["openai-sessions"].end,
        ],
        [
            response_event("output_text.delta", delta="a", **REALTIME),
            response_event("done", event_id="e", response={"id": "r", "status": "completed"}),
            {"type": "error", "event_id": "e", "error": {"code": "response_cancel_not_active"}},
        ],
        [langchain_chunk(content="a"), langchain_chunk(id="other", chunk_position="last")],
    ],
    "tool_call": [
        [A, chat_chunk("error"), second(tool_calls=[CALL]), second("tool_calls")],
        [
            response_event("output_item.added", item={"type": "mcp_approval_request"}),
            FORMATS["openai-responses"].end,
        ],
    ],
    "length": [
        [A, native("MAX_TOKENS")],
        [*say("ai-sdk"), {"type": "finish-step"}, {"type": "finish", "finishReason": "length"}],
    ],
    "refused": [
        [chat_chunk(refusal="No."), chat_chunk("stop")],
        [{"promptFeedback": {"blockReason": "OTHER"}}],
        [adk_event(errorCode="IMAGE_SAFETY")],
        [adk_event(errorCode="OTHER")],
    ],
    "stopped": [[*say("mastra"), chunk("abort"), chunk("finish", stepResult={"reason": "aborted"})]],
    "unknown": [
        [*say("mastra"), chunk("finish", stepResult={"reason": "other"})],
        [
            langchain_chunk(content="a", response_metadata={"model_provider": "openai"}),
            langchain_chunk(chunk_position="last"),
        ],
        [response_event("created", event_id="e"), response_event("output_text.delta", delta="a", **REALTIME)],
    ],
}


@pytest.mark.parametrize("parallel", [False, True])
@pytest.mark.parametrize(
    ("ending", "items"), [(ending, items) for ending in CASES for items in CASES[ending]]
)
def test_how_a_stream_ends(ending, items, parallel):
    if parallel and items and "other" in str(items[-1:]) and ending == "finished":
        ending = "unknown"  # each id is a speaker of its own
    assert ending_of(items, parallel=parallel) == ending


@pytest.mark.parametrize(
    ("last", "ending"),
    [
        ({"type": "error", "text": "Overloaded"}, "failed"),
        ({"event": "RunError", "content": "Overloaded"}, "failed"),
        ({"type": "message-end", "delta": {"finish_reason": "ERROR"}}, "failed"),
        ({"type": "message-end", "delta": {"finish_reason": "MAX_TOKENS"}}, "length"),
        ({"event": "RunCancelled"}, "stopped"),
        ({"type": "tool_result", "error": "No such file"}, "finished"),
        ({"event": "ToolCallError", "error": "No such file"}, "finished"),
    ],
)
def test_a_shape_of_the_users_own(last, ending):
    stream, text, _ = read([{"text": "Light"}, last], dialect=TextField("text"))
    assert (stream.ending, text) == (ending, "Light")


def test_the_finish_reason_is_none_again_in_a_later_response():
    stream, _, _ = read([A, chat_chunk(tool_calls=[CALL]), chat_chunk("tool_calls"), second(content="b")])
    assert (stream.ending, stream.finish_reason) == ("unknown", None)


def test_the_ending_is_none_until_the_consumer_has_had_everything():
    stream = smooth_stream(delay_in_ms=None)(["One ", "two ", "three"])
    endings = [stream.ending, *(stream.ending for _ in stream.text(min_interval_ms=20))]
    assert (set(endings[:-1]), stream.ending) == ({None}, "finished")


@both_drivers
@pytest.mark.parametrize(
    ("last", "count", "ending"), [(A, 1, "stopped"), (OSError(), None, "failed"), (ERROR, 2, "failed")]
)
def test_a_stop_and_an_exception(last, count, ending, run):
    streams = []
    run([(0, A), (2, last), (9, {})], view=lambda s: streams.append(s) or s, break_after=count)
    assert streams[0].ending == ending


@pytest.mark.parametrize(
    ("items", "text"),
    [
        (
            [node("a", content="Here is the plan."), node("b", content="# Review")],
            "Here is the plan.\n\n# Review",
        ),
        ([chat_chunk("stop", content="a"), B], "a\n\nb"),
        ([chat_chunk("length", content="Rain"), second(content="bow")], "Rainbow"),
        ([chat_chunk("length", content="Rain"), B], "Rain\n\nb"),
        ([chat_chunk("stop", content="a\n"), B], "a\nb"),
    ],
)
def test_the_separator_between_two_answers(items, text):
    assert read(items)[1] == text


def test_a_replayed_delta_is_shown_once():
    first, rest = (formats.objects.anthropic_json(text) for text in ("Rain", "bow"))
    paused = {"type": "message_delta", "delta": {"stop_reason": "server_timeout"}}
    assert (
        read(
            [first, paused, OPENINGS["anthropic"], first | {"replayed": True}, rest, FORMATS["anthropic"].end]
        )[1]
        == "Rainbow"
    )


def test_a_step_that_is_reset_is_taken_back():
    step = {"type": "start-step"}
    items = [
        step,
        *say("ai-sdk", "One."),
        {"type": "finish-step"},
        step,
        *say("ai-sdk", "Wrong"),
        {"type": "reset-step"},
    ]
    result = run_async(
        at_once([*items, *say("ai-sdk", "Right"), FORMATS["ai-sdk"].end]), text={"so_far": True}
    )
    assert (result.items[-1], result.error) == ("One.\n\nRight", None)


@pytest.mark.slow
def test_no_recording_that_ended_well_raises():
    for path in shared_files("wire"):
        if path.parent.name != "cohere" and "error" not in path.stem:
            assert ending_of(read_jsonl(path)) in ("finished", "tool_call", "length"), path.name
    for path in shared_files("traces"):
        assert ending_of([line["text"] for line in read_jsonl(path)[1:]]) == "finished", path.name


@pytest.mark.parametrize("run_id", ["runId", "run_id"])
def test_ag_ui_fails_in_either_spelling(run_id):
    start = {"type": "RUN_STARTED", run_id: "r"}
    text = {"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": "Lig"}
    assert ending_of([start, text]) == "failed"
    assert ending_of([start, {"type": "RUN_ERROR", run_id: "r", "message": "Overloaded"}]) == "failed"


@pytest.mark.parametrize("options", [{}, {"cumulative": True}, {"kinds": ()}, {"parallel": True}])
@pytest.mark.parametrize(
    ("fields", "ending"),
    [
        ({"finish_reason": "error"}, "failed"),
        ({"error": "Overloaded"}, "failed"),
        ({"finish_reason": "length"}, "length"),
        ({"finish_reason": "stop"}, "finished"),
    ],
)
def test_a_shape_of_the_users_own_may_end_beside_its_text(fields, ending, options):
    last = "Light bends" if options.get("cumulative") else "t bends"
    items = [{"text": "Ligh"}, {"text": last, **fields}]
    stream, text, error = read(items, dialect=TextField("text"), **options)
    assert (text, stream.ending, stream.finish_reason) == ("Light bends", ending, fields.get("finish_reason"))
    assert error.item.items() >= fields.items() if ending == "failed" else error is None
    pieces = run_async(at_once(items), dialect=TextField("text"), **options).items
    assert all(piece["text"] for piece in pieces)


def test_a_word_for_no_reason_beside_the_text_ends_nothing():
    items = [{"text": text, "finish_reason": "null"} for text in ("Li", "ght")]
    assert ending_of(items, dialect=TextField("text")) == "finished"


def wire_chunk(content, reason=None, id="c", **delta):
    choice = {"index": 0, "delta": {"content": content, **delta}, "finish_reason": reason}
    return {"id": id, "object": "chat.completion.chunk", "choices": [choice]}


BLANK = {"name": "", "arguments": ""}
ODD_SERVERS = {
    "no id on the first chunk": lambda n, text: wire_chunk(text, id="c" if n else ""),
    "a blank function call": lambda n, text: wire_chunk(text, function_call=BLANK),
    "a blank tool call": lambda n, text: wire_chunk(text, tool_calls=[{"index": 0, "function": BLANK}]),
}


@pytest.mark.parametrize("name", ODD_SERVERS)
def test_an_odd_server_gives_one_whole_answer(name):
    items = [ODD_SERVERS[name](n, text) for n, text in enumerate(["Lig", "ht be", "nds"])]
    stream, text, _ = read([*items, wire_chunk(None, "stop")])
    assert (text, stream.ending) == ("Light bends", "finished")
