"""`cumulative=True`: each item holds all the text so far."""

import json
import logging
import tracemalloc
from dataclasses import dataclass
from itertools import accumulate, pairwise
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from tests.asgi.exchange import dispatched, exchange
from tests.kit.chunks import chat_chunk
from tests.kit.pushed import pulled_and_pushed, push_async
from tests.kit.runs import at_once, both_drivers, recut, run_async, spaced, virtually
from tests.kit.smoothers import smoother
from wordpace import TextField, smooth_stream
from wordpace.filters import HideTags, StripMarkdown

ANSWER = {"dialect": TextField("answer"), "cumulative": True}


class Reply(BaseModel):
    answer: str | None = None
    score: int | None = None


@dataclass(frozen=True)
class Frozen:
    answer: str | None = None
    score: int | None = None


@pulled_and_pushed
def test_strings_go_in_and_come_out_as_snapshots(run):
    shown = recut(["The", "The fer", "The fer", "The ferry leaves now"], run=run, cumulative=True)
    assert shown == ["The ", "The ferry ", "The ferry leaves ", "The ferry leaves now"]


@pulled_and_pushed
@pytest.mark.parametrize("kind", [dict, Reply, Frozen])
def test_an_item_is_a_whole_state(run, kind):
    states = [(None, None), ("A fe", 1), ("A ferry le", 2), ("A ferry le", 3), ("A ferry left", 3)]
    shown = [
        (None, None),
        ("A ", 1),
        ("A ferry ", 1),
        ("A ferry le", 2),
        ("A ferry le", 3),
        ("A ferry left", 3),
    ]
    items = [kind(answer=answer, score=score) for answer, score in states]
    assert recut(items, run=run, **ANSWER) == [kind(answer=answer, score=score) for answer, score in shown]


@pytest.mark.parametrize(
    ("texts", "shown", "pieces"),
    [
        (
            ["It leaves", "It left at ten"],
            ["It ", "It leaves", "It left ", "It left at ", "It left at ten"],
            "It leavesft at ten",
        ),
        (["It leaves", "It"], ["It ", "It leaves", "It"], "It leaves"),
        (["Wait", "", "Go"], ["Wait", "", "Go"], "WaitGo"),
    ],
)
def test_a_rewritten_text_goes_on_from_what_the_two_have_in_common(texts, shown, pieces):
    assert recut(texts, cumulative=True) == shown
    assert recut(texts, cumulative=True, text={"so_far": True}) == shown
    assert "".join(recut(texts, cumulative=True, text={})) == pieces


def test_closed_snapshots_follow_a_rewrite():
    texts = ["One.\n\nTake **the `ni", "One.\n\nTake *a ten ", "One.\n\nTake *a ten now*"]
    shown = recut(texts, cumulative=True, text={"so_far": True, "close_markdown": True})
    assert shown[-3:] == ["One.\n\nTake *a*", "One.\n\nTake *a ten*", texts[-1]]


def random_states(random):
    text, score, states = "", 0, [{}, {"answer": None}][: random.randint(0, 2)]
    for _ in range(random.randint(1, 25)):
        change = random.choice(["grow", "grow", "grow", "repeat", "rewrite", "others"])
        if change == "rewrite":
            text = text[: random.randint(0, len(text))]
        if change in ("grow", "rewrite"):
            text += "".join(random.choices(["a", "bc ", "雨", "\n", "👍🏽", "</x>"], k=random.randint(0, 5)))
        score += change == "others" or random.random() < 0.2
        states.append({"answer": text, "more": {"score": [score]}})
    return states if any(state.get("answer") for state in states) else random_states(random)


def on_the_wire(script, **options):
    """Each event has an id, and the last has a name of its own."""
    steps, before = [], 0
    for number, (time, state) in enumerate(script):
        name = "last" if number == len(script) - 1 else "state"
        steps += [time - before, f"id: {number}\nevent: {name}\ndata: {json.dumps(state)}\n\n".encode()]
        before = time
    seen = exchange(steps, smooth_stream(**options))
    events = dispatched(seen.body)
    assert events[-1][:2] == ("last", str(len(script) - 1))
    return SimpleNamespace(error=seen.error, items=[json.loads(data) for _, _, data in events])


@pytest.mark.parametrize("run", [run_async, push_async, on_the_wire])
@given(seed=st.integers(), delay=st.sampled_from(["auto", None, 7]))
def test_every_item_out_is_a_state_that_the_source_was_in_or_on_its_way_to(run, seed, delay):
    random = Random(seed)
    states = random_states(random)
    times = accumulate(random.choice([0, 0.01, 0.3, 2]) for _ in states)
    result = run(list(zip(times, states, strict=True)), delay_in_ms=delay, **ANSWER)
    assert (result.error, result.items[-1]) == (None, states[-1])

    def leads_to(item, at):
        """Until a state is complete, its pieces have the fields of the one before."""
        is_on_the_way = (states[at].get("answer") or "").startswith(item.get("answer") or "")
        return is_on_the_way and item.get("more") in [
            each.get("more") for each in states[max(at - 1, 0) : at + 1]
        ]

    position = 0
    for item in result.items:
        position = next(at for at in range(position, len(states)) if leads_to(item, at))
    for before, state in pairwise(states):
        if state != before and (state["answer"] or "") == (before.get("answer") or ""):
            assert state in result.items


@pytest.mark.parametrize(
    ("states", "shown"),
    [
        ([("Light be", False), ("Light bends in drops", True)], [False, False, False, True]),
        ([("Light bends in drops", True)], [True]),
        ([("", False), ("Light bends in drops", True)], [False, True]),
    ],
)
def test_only_the_piece_that_completes_an_item_has_its_flag(states, shown):
    items = [{"answer": answer, "done": done} for answer, done in states]
    assert [item["done"] for item in recut(items, **ANSWER)] == shown


def test_an_app_that_fails_after_snapshots_with_ids_does_not_hang():
    steps = [
        b'id: 0\ndata: {"answer": "The rain"}\n\n',
        b'id: 1\ndata: {"answer": "The rainbow"}\n\n',
        OSError(),
    ]
    seen = exchange(steps, smooth_stream(**ANSWER))
    assert (json.loads(dispatched(seen.body)[-1][2]), type(seen.error)) == (
        {"answer": "The rainbow"},
        OSError,
    )


@pulled_and_pushed
def test_one_object_that_is_changed_and_given_again(run):
    def states():
        history = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": ""}]
        for token in ("Light be", "nds twi", "ce"):
            history[1]["content"] += token
            yield 0, history

    class Script:
        __iter__, __len__ = lambda _: states(), lambda _: 3

    result = run(Script(), dialect=TextField("1.content"), cumulative=True, delay_in_ms=10, chunking="word")
    assert [each[1]["content"] for each in result.items] == ["Light ", "Light bends ", "Light bends twice"]


@pulled_and_pushed
@pytest.mark.parametrize("value", [5, ["a"], b"a"])
def test_a_field_that_is_no_text_is_an_error_after_the_text(run, value):
    result = run(at_once([{"answer": "A fer"}, {"answer": value}]), **ANSWER)
    assert result.items[-1] == {"answer": "A fer"}
    assert f"needs text at 'answer', but found {type(value).__name__}" in str(result.error)


def test_deltas_of_a_known_format_are_an_error():
    result = run_async(at_once([chat_chunk(content="Hi")]), cumulative=True)
    assert "not deltas in the format 'openai-chat'" in str(result.error)


def test_items_that_do_not_meet_the_condition_pass():
    items = [{"is": "say", "text": "A b"}, {"is": "log", "text": 5}, {"is": "say", "text": "A b c"}]
    shown = recut(items, dialect=TextField("text", when={"is": "say"}), cumulative=True)
    assert [each["text"] for each in shown] == ["A ", "A b", 5, "A b c"]


def test_filters_work_on_the_snapshots():
    states = [
        ("<think>Hm", 0),
        ("<think>Hm", 1),
        ("<think>Hm.</think> **Go", 1),
        ("<think>Hm.</think> **Go**", 2),
    ]
    items = [{"answer": answer, "score": score} for answer, score in states]
    shown = recut(items, filters=[HideTags("think"), StripMarkdown()], **ANSWER)
    assert shown == [{"answer": "", "score": 1}, {"answer": "Go", "score": 1}, {"answer": "Go", "score": 2}]
    assert recut(["<b>x</b>a b", "<b>y</b>a c"], filters=[HideTags("b")], cumulative=True)[-1] == "a c"


@pulled_and_pushed
def test_switched_off_the_items_pass_as_they_are(run):
    items = [{"answer": "A b"}, {"answer": "A b c"}]
    assert list(map(id, recut(items, run=run, kinds=(), **ANSWER))) == list(map(id, items))


@pytest.mark.parametrize("field", [None, "answer"])
def test_what_is_held_grows_with_the_text_and_does_not_pause_the_source(field):
    core = smoother(delay_in_ms=None, cumulative=True, dialect=field and TextField(field))
    tracemalloc.start()
    for number in range(2000):
        text = "x" * 50_000 + " word" * number
        assert not core.feed({field: text} if field else text, 0)
    core.end(0, OSError())
    assert len(core.pull(0)) == 1
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3_000_000  # the snapshots are 110 MB


@virtually
async def test_a_writer_holds_only_what_is_new():
    sizes = []
    async with smooth_stream(cumulative=True).into(lambda text: sizes.append(len(text))) as writer:
        for number in range(1, 201):
            writer.write("word " * 100 * number)
        for number in range(200):
            writer.write("word " * 20_000 + "x" * number)
    assert sizes[-1] == 100_199


@given(st.lists(st.lists(st.sampled_from(["a", " ", "<b>", "</b>", "<"])).map("".join), min_size=1))
def test_a_filtered_text_ends_as_the_last_one_does(snapshots):
    shown = recut(["x", *snapshots], filters=[HideTags("b")], cumulative=True)
    assert shown[-1] == "".join(recut(snapshots[-1:], filters=[HideTags("b")]))


def test_a_filtered_text_steps_back_no_further_than_it_changed():
    shown = recut(
        ["<b>x</b>A b c ", "<b>x</b>A b c", "<b>y</b>A b d"], filters=[HideTags("b")], cumulative=True
    )
    assert shown == ["A ", "A b ", "A b c ", "A b c", "A b d"]


def test_an_event_that_differs_only_in_its_name_is_sent():
    script = [b'event: %s\ndata: {"answer":"Hi"}\n\n' % name for name in (b"partial", b"done")]
    assert exchange(script, smooth_stream(**ANSWER)).body == b"".join(script)


@pytest.mark.parametrize(
    ("data", "options"), [({"answer": ["a"]}, ANSWER), (chat_chunk(content="a b"), {"cumulative": True})]
)
def test_the_middleware_passes_what_is_no_snapshot_and_says_why_once(data, options, caplog):
    script = [f"data: {json.dumps(data)}\n\n".encode()] * 2
    assert exchange(script, smooth_stream(**options)).body == b"".join(script)
    assert sum("passes unsmoothed: cumulative=True" in message for message in caplog.messages) == 1


def test_through_the_middleware():
    texts = ["The fer", "The ferry leaves", "The ferry leaves"]
    events = [{"output": {"text": text, "end": n == 2}} for n, text in enumerate(texts)]
    script = [f"id:{n}\ndata:{json.dumps(each)}\n\n".encode() for n, each in enumerate(events)]
    smooth = smooth_stream(
        dialect=TextField("output.text"), cumulative=True, chunking="word", delay_in_ms=None
    )
    seen = [
        (id, *json.loads(data)["output"].values())
        for _, id, data in dispatched(exchange(script, smooth).body)
    ]
    assert seen == [
        ("", "The ", False),
        ("0", "The ferry ", False),
        ("1", "The ferry leaves", False),
        ("2", "The ferry leaves", True),
    ]


@both_drivers
@pytest.mark.parametrize(
    ("wrap", "options", "advice"),
    [
        (str, {}, r"smooth_stream\(cumulative=True\)"),
        (lambda text: {"answer": text}, {"dialect": TextField("answer")}, r"'answer'\), cumulative=True"),
        (lambda text: chat_chunk(content=text), {}, r"'choices.0.delta.content'\), cumulative=True"),
        (lambda text: Reply(answer=text), {}, "add cumulative=True if"),
    ],
)
def test_without_the_option_one_warning_names_it(run, wrap, options, advice):
    with pytest.warns(UserWarning, match=advice) as caught:
        run(spaced([wrap(text) for text in accumulate(["word "] * 30)], 0.01), **options)
    assert len(caught) == 1


def test_indentation_is_not_taken_for_snapshots():
    assert run_async(at_once([" ", "  ", "    ", "=", "==", "====", "a", "an", "android"])).error is None


def test_the_middleware_logs_that_once(caplog):
    script = [f"data: {json.dumps({'answer': text})}\n\n".encode() for text in accumulate(["word "] * 5)]
    with caplog.at_level(logging.WARNING):
        exchange(script, smooth_stream(dialect=TextField("answer")), times=2)
    assert ["--cumulative" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(
    ("path", "wrap"),
    [
        ("parts.0.text", lambda text: {"parts": [{"text": text}]}),
        ("parts.1.text", lambda text: {"parts": [{"image": "a.png"}, {"text": text}]}),
        ("parts.0.text", lambda text: {"parts": {"0": {"text": text}}}),
        ("1", lambda text: ("token", text)),
    ],
)
def test_a_path_may_index_a_list(path, wrap):
    assert recut(map(wrap, ["Light be", "nds"]), dialect=TextField(path)) == [wrap("Light "), wrap("bends")]


def test_an_item_whose_list_has_a_second_text_passes_whole():
    item = {"parts": [{"text": "a b"}, {"text": "c d"}]}
    assert recut([item], dialect=TextField("parts.0.text")) == [item]
