"""Filters on a stream."""

import json

import pytest

from tests.asgi.exchange import event, exchange, pieces
from tests.kit.chunks import chat_chunk, chunk, delta, texts
from tests.kit.pushed import pulled_and_pushed
from tests.kit.runs import at_once, both_drivers, recut, run_async, spaced
from wordpace import TextField, smooth_stream
from wordpace.core import answers
from wordpace.filters import Filter, HideTags, Replace, StripMarkdown

THINK = {"filters": [HideTags("think")]}


class Numbering(Filter):
    count = 0

    def feed(self, text):
        self.count += 1
        return f"{self.count}{text}"


class Holding:
    """It is no subclass."""

    held = ""

    def feed(self, text):
        if "boom" in text:
            raise OSError
        passed, self.held = self.held, text
        return passed

    def end(self):
        held, self.held = self.held, ""
        return held


def said(choice, text):
    return {**chat_chunk(content=text), "choices": [{"index": choice, "delta": {"content": text}}]}


@pulled_and_pushed
def test_filters_run_in_order_before_the_text_is_cut(run):
    deltas = ["<thi", "nk>**Hm.</think>\n**Li", "ght** bends *"]
    assert recut(deltas, run=run, filters=[HideTags("think"), StripMarkdown()]) == ["Light ", "bends ", "*"]


def test_what_a_filter_holds_goes_through_the_next_and_before_a_tool_call():
    shown = recut([delta("a"), chunk("tool-call"), delta("b")], filters=[Holding(), Numbering()])
    assert [item["payload"].get("text") for item in shown] == ["1a", None, "2b"]


def test_reasoning_passes_a_possible_tag():
    items = [delta("a <th"), delta("<think>b", "reasoning"), delta("<think>c")]
    assert texts(recut(items, **THINK)) == ["a ", "<think>b", "<th"]


def test_tool_input_passes():
    call = chat_chunk(tool_calls=[{"index": 0, "function": {"arguments": "<think>"}}])
    assert recut([call], kinds={"text", "tool-input"}, **THINK) == [call]


@pytest.mark.parametrize("aside", [{"type": "ping"}, {"type": "data-status"}, {}])
def test_an_aside_ends_no_element_or_code_block(aside):
    assert recut(["<think>a", aside, aside, "b</think>c"], **THINK) == [aside, aside, "c"]
    assert recut(["```\na", aside, "b\n```\nc"], filters=[StripMarkdown()]) == [aside, "c"]


def test_nor_does_an_empty_token():
    tokens = [{"t": text} for text in ["<think>", "a", "", "b</think>", "c"]]
    assert "".join(each["t"] for each in recut(tokens, dialect=TextField("t"), **THINK)) == "c"


def test_held_text_still_goes_before_an_aside():
    assert recut(["a", {}, "b"], filters=[Holding()]) == ["a", {}, "b"]


@pytest.mark.parametrize(
    ("kind", "after"), [("tool-call", ""), ("text-end", ""), ("error", ""), ("step-finish", "b")]
)
def test_an_element_that_never_closes_ends_with_the_response(kind, after):
    assert "".join(texts(recut([delta("<think>a"), chunk(kind), delta("b")], **THINK))) == after


@pytest.mark.parametrize("parallel", [False, True])
def test_each_lane_and_each_stream_has_its_own_copy(parallel, caplog):
    smooth = smooth_stream(filters=[original := Numbering()], parallel=parallel, delay_in_ms=None)
    for _ in range(2):
        shown = smooth([said(0, "a "), said(1, "b "), said(0, "c ")]).text(separator="")
        assert sorted(shown) == ["1a ", "1b ", "2c "]
    assert original.count == 0


def test_the_oldest_lane_gives_up_its_text_and_its_filter(monkeypatch):
    monkeypatch.setattr(answers, "MAX_OPEN_LANES", 1)
    shown = recut([said(0, "a"), said(1, "b"), said(0, "c")], filters=[Numbering(), Holding()], text={})
    assert shown == ["1a", "\n\n1b", "\n\n1c"]


@pytest.mark.parametrize("delay", ["auto", None])
@pytest.mark.parametrize("field", [{"usage": {"total_tokens": 7}}, {"flagged": {"total_tokens": 7}}])
def test_metadata_stays_when_its_text_goes(field, delay):
    items = [chat_chunk(content="<think>a"), chat_chunk(content="b") | field, chat_chunk(content="</think>c")]
    shown = json.dumps(run_async(at_once(items), delay_in_ms=delay, **THINK).items)
    assert (shown.count("total_tokens"), "think" in shown) == (1, False)


def test_an_unknown_field_does_not_let_text_past():
    last = said(0, "<think>a</think>b") | {"novel": 1}
    last["choices"][0]["finish_reason"] = "stop"
    assert recut([last], text={}, **THINK) == ["b"]


@pytest.mark.parametrize("streamed", [[], ["<think>a</think>", "b c"]])
def test_a_whole_answer_is_given_filtered_and_once(streamed):
    from langchain_core.messages import AIMessage, AIMessageChunk

    messages = [*(AIMessageChunk(each) for each in streamed), AIMessage("<think>a</think>b c")]
    items = [(each, {"langgraph_node": "agent"}) for each in messages]
    assert "".join(recut(items, text={}, **THINK)) == "b c"


@both_drivers
def test_a_filter_that_raises_is_a_source_that_fails(run):
    result = run(spaced(["a b", " c", "boom", "d"], 0.1), filters=[Holding()])
    assert ("".join(result.items), type(result.error), result.closes) == ("a b c", OSError, 1)


@both_drivers
@pytest.mark.parametrize("ending", [[], [OSError()]])
def test_a_filter_whose_end_fails_hides_neither_the_text_nor_the_first_error(run, ending):
    class Broken(Numbering):
        def end(self):
            return None

    result = run(at_once(["a", *ending]), filters=[Broken()])
    assert result.items == ["1a"]
    if ending:
        assert result.error is ending[0]
    else:
        assert "Broken must return a str" in str(result.error)


@both_drivers
def test_a_filter_that_raises_while_the_source_stalls_ends_the_stream(run):
    class Waiting(Replace):
        def _release(self):
            raise OSError

    result = run([(0, "One sk"), (5, " two")], filters=[Waiting("sk-1", "")])
    assert ("".join(result.items), type(result.error), result.closes) == ("One ", OSError, 1)


def test_only_so_many_items_wait_behind_held_text():
    items = [{"token": "a <thi"}, *({"step": number} for number in range(1001))]
    result = run_async([*at_once(items), (5, {"token": "nk>"})], dialect=TextField("token"), **THINK)
    assert result.times[result.items.index({"step": 0})] < 0.5


def test_through_the_middleware():
    script = [event("<think>a") + event("b</thi"), event("nk> Light bends")]
    assert pieces(exchange(script, smooth_stream(delay_in_ms=None, **THINK)).body) == ["Light ", "bends"]


@both_drivers
@pytest.mark.parametrize(
    ("after", "shown", "time"),
    [
        ([(0.2, "at")], ["a ", "<th", {}, "at"], 0.2),
        ([], ["a ", "<th", {}], 0),
        ([(9, "at")], ["a ", {}, "<that"], 1),
    ],
)
def test_an_item_of_the_users_own_waits_behind_held_text(run, after, shown, time):
    result = run([(0, "a <th"), (0, {}), *after], delay_in_ms=None, chunking="word", **THINK)
    assert (result.items, result.times[result.items.index({})]) == (shown, time)


def test_a_users_filter_is_ended_only_at_what_a_built_in_format_declares():
    class Ends(Filter):
        def feed(self, text):
            return text

        def end(self):
            return "|"

    usage = chat_chunk(usage={"n": 1}) | {"choices": []}
    call = chat_chunk(tool_calls=[{"index": 0, "id": "call"}])
    items = [said(0, "a"), usage, said(0, "b"), call, call, said(0, "c"), chat_chunk("stop")]
    assert "".join(recut(items, text={}, filters=[Ends()], chunking="line")).replace("\n", "") == "ab|c|"


def test_filters_run_whatever_the_kinds():
    result = run_async(spaced(["<think>a", "</think>b c"], 1), kinds=(), **THINK)
    assert (result.items, result.times) == (["b c"], [1])


def test_a_flush_ends_the_answer():
    seen = []
    with smooth_stream(delay_in_ms=None, **THINK).into(seen.append) as writer:
        writer.write("<think>a")
        writer.flush()
        writer.write("b")
    assert seen == ["b"]


def test_snapshots_that_end_in_a_cursor_are_not_read_again_and_again():
    class Counting(Filter):
        def feed(self, text):
            sizes.append(len(text))
            return text

    sizes, text = [], "<think>a</think>" + "Light bends. " * 40
    snapshots = [*(text[:end] + "▌" for end in range(16, len(text), 4)), text]
    shown = recut(snapshots, cumulative=True, filters=[Counting(), HideTags("think")])
    assert (shown[-1], sum(sizes) < 3 * len(text)) == (text[16:], True)
