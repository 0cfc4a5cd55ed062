"""Only a new response closes an open element, and held text waits until it is known how the answer ended."""

import re

import pytest

from tests.kit import formats
from tests.kit.chunks import chat_chunk
from tests.kit.formats import CALL, FORMATS, gemini_chunk, langchain_chunk, ollama_chunk
from tests.kit.runs import both_drivers, recut, run_async, spaced
from wordpace import smooth_stream
from wordpace.filters import HideTags, Replace

FILTERS = [HideTags("think"), Replace(re.compile(r"\d{16}"), "[card]")]
WRITTEN, SHOWN = "<think>SECRET</think>Pay 4111111111111111 now", "Pay [card] now"
DOUBTFUL = "Use a <think> tag, then answer."


def shown(items, gap=0.01, **options):
    result = run_async(spaced(items, gap), text={}, **{"filters": FILTERS} | options)
    return "".join(result.items)


ODD_SERVERS = {
    "a finish reason on every chunk": lambda n, text: [chat_chunk("stop", content=text)],
    "an unspecified reason": lambda n, text: [
        gemini_chunk({"text": text}, finishReason="FINISH_REASON_UNSPECIFIED") | {"responseId": f"r{n}"}
    ],
    "gemini's STOP": lambda n, text: [gemini_chunk({"text": text}, finishReason="STOP")],
    "a new id and a role": lambda n, text: [
        chat_chunk(role="assistant", content=each) | {"id": f"c{n}{each}"} for each in ("", text)
    ],
    "langchain's new ids": lambda n, text: [langchain_chunk(content=text, id=f"m{n}")],
    "langgraph's new ids": lambda n, text: [
        (langchain_chunk(content=text, id=f"m{n}"), formats.objects.NODE)
    ],
    "langchain's reasons": lambda n, text: [
        langchain_chunk(content=text, response_metadata={"finish_reason": "stop"})
    ],
}


@pytest.mark.parametrize("gap", [0.01, 2])
@pytest.mark.parametrize("size", [1, 5])
@pytest.mark.parametrize("server", ODD_SERVERS)
def test_these_begin_no_new_response(server, size, gap):
    tokens = re.findall(f".{{1,{size}}}", WRITTEN)
    assert (
        shown([item for n, text in enumerate(tokens) for item in ODD_SERVERS[server](n, text)], gap) == SHOWN
    )


def second(**delta):
    return chat_chunk(**delta) | {"id": "c2"}


OPEN = [chat_chunk(content="<think>a"), chat_chunk(content="b")]


@pytest.mark.parametrize(
    "items",
    [
        [*OPEN, chat_chunk("stop"), second(content="Yes")],
        [*OPEN, chat_chunk(tool_calls=[CALL]), chat_chunk("stop"), chat_chunk(content="Yes")],
        [*OPEN, second(role="assistant"), second(content="Yes")],
        [ollama_chunk(content="<think>a"), FORMATS["ollama"].end, ollama_chunk(content="Yes")],
        [
            *FORMATS["anthropic"].token(0, "<think>a"),
            {"type": "message_start"},
            *FORMATS["anthropic"].token(0, "Yes"),
        ],
        [
            langchain_chunk(content="<think>a"),
            langchain_chunk(content="b"),
            langchain_chunk(content="Yes", id="m2"),
        ],
    ],
)
def test_these_begin_a_new_response(items):
    assert shown(items) == "Yes"


def test_each_message_id_keeps_its_own_state():
    turns = [("a", "One. "), ("b", "<think>SE"), ("a", "Two."), ("b", "CRET</think>Yes")]
    items = [langchain_chunk(content=text, id=name) for name, text in turns]
    assert shown(items, gap=0) == "One. Two.\n\nYes"


def test_a_flush_that_continues_leaves_the_element_open():
    seen = []
    with smooth_stream(delay_in_ms=None, filters=FILTERS).into(seen.append) as writer:
        writer.write("Wait 12")
        writer.flush(continues=True)
        writer.write("<think>SE")
        writer.flush(continues=True)
        writer.write("CRET")
        writer.flush(continues=True)
        writer.flush()
        writer.write("Yes")
    assert seen == ["Wait ", "12", "Yes"]


@pytest.mark.parametrize(("reasoning", "expected"), [([chat_chunk(reasoning_content="Hm")], "Yes"), ([], "")])
def test_an_answer_whose_reasoning_came_apart_does_not_start_inside(reasoning, expected):
    assert (
        shown([*reasoning, chat_chunk(content="Yes")], filters=[HideTags("think", starts_inside=True)])
        == expected
    )


@pytest.mark.parametrize("name", FORMATS)
def test_a_doubtful_tag_is_prose_at_a_good_ending(name):
    record = FORMATS[name]
    ending = [sample for sample in (record.block_end, record.end) if sample]
    output = recut([*record.token(0, DOUBTFUL), *ending], filters=FILTERS)
    assert "".join(map(record.text_of, output[: len(output) - len(ending)])) == DOUBTFUL


@pytest.mark.parametrize("name", [name for name, record in FORMATS.items() if record.failure])
def test_a_doubtful_tag_is_a_thought_at_a_failure(name):
    record = FORMATS[name]
    items = [*record.token(0, DOUBTFUL), *[record.block_end] * bool(record.block_end), record.failure]
    assert "tag, then" not in repr(recut(items, filters=FILTERS))


def test_the_end_of_a_doubtful_block_waits_for_the_ending():
    record = FORMATS["openai-responses"]
    cut = {
        "status": "incomplete",
        "incomplete_details": {"reason": "max_output_tokens"},
        "output_text": DOUBTFUL,
    }
    script = [(0, *record.token(0, DOUBTFUL)), (0, record.block_end | {"text": DOUBTFUL})]
    result = run_async([*script, (9, formats.response_event("incomplete", response=cut))], filters=FILTERS)
    assert (result.items[-2]["text"], result.items[-1]["response"]["output_text"]) == ("Use a ", "Use a ")
    assert result.times[-2] >= 9


def test_a_doubtful_tag_waits_for_a_reason_that_comes_later():
    record = FORMATS["ai-sdk"]
    items = [*record.token(0, DOUBTFUL), record.block_end, {"type": "finish-step"}]
    assert shown([*items, {"type": "finish", "finishReason": "length"}]) == "Use a "
    assert shown([*items, record.end]) == shown(items) == DOUBTFUL


def test_a_doubtful_tag_is_prose_at_the_next_block():
    record = FORMATS["anthropic"]
    later = formats.objects.anthropic_json(" More</think>") | {"index": 1}
    assert shown([*record.token(0, DOUBTFUL), record.block_end, later]) == DOUBTFUL + " More"


@both_drivers
@pytest.mark.parametrize("ending", [OSError(), {"error": "Failed"}, chat_chunk("error"), {"type": "abort"}])
def test_half_a_match_is_dropped_if_the_answer_breaks_off(ending, run):
    items = [chat_chunk(content="Pay 411"), chat_chunk(content="1111111111"), ending]
    assert "".join(run(spaced(items, 0.01), text={}, filters=FILTERS).items) == "Pay "


def test_held_text_goes_before_a_finish_reason_even_if_the_source_stays_open():
    items = [chat_chunk(content="Pay "), chat_chunk(content="12"), chat_chunk("stop")]
    result = run_async(
        [*spaced(items, 0), (60, OSError())], filters=FILTERS, delay_in_ms=None, chunking="word"
    )
    assert (result.items, result.times) == (items, [0, 1, 1])


def test_held_text_goes_before_the_next_speakers():
    items = [
        chat_chunk(content="Pay "),
        chat_chunk(content="12"),
        chat_chunk("stop"),
        chat_chunk(index=1, content="No"),
    ]
    assert recut(items, filters=FILTERS) == items


def test_the_time_that_a_filter_holds_text_counts_in_the_stats():
    stats = []
    run_async(
        [(0, "Pay 12"), (4, " now")],
        filters=FILTERS,
        delay_in_ms=None,
        chunking="word",
        on_stats=stats.append,
    )
    assert (stats[0].worst_lag_ms, stats[0].mean_lag_ms) == (4000, 800)


WORDS = [Replace(re.compile(r"[\w.]+@[\w.]+"), "X")]  # it holds every last word


@pytest.mark.parametrize("last", [OSError(), second(role="assistant")])
def test_an_answer_of_one_delta_goes_before_its_finish_chunk(last):
    items = [chat_chunk(content="Yes"), chat_chunk("stop")]
    result = run_async([*spaced(items, 0), (60, last)], filters=WORDS, delay_in_ms=None)
    assert (result.items[:2], result.times[:2]) == (items, [1, 1])


def test_two_messages_keep_their_own_held_text():
    turns = [("a", "Hello"), ("b", "Other"), ("a", " x"), ("b", " one")]
    items = [langchain_chunk(content=text, id=name) for name, text in turns]
    assert shown(items, filters=WORDS) == "Hello x\n\nOther one"
    assert sorted(shown(items, gap=2, filters=WORDS).replace("\n", "")) == sorted("Hello xOther one")
