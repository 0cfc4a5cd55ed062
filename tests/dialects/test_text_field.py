import operator
import uuid
import warnings
from dataclasses import dataclass, field
from functools import reduce

import pydantic
import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.output_parsers import StrOutputParser
from langchain_core.runnables import RunnableLambda, RunnablePassthrough

from tests.kit.runs import recut
from wordpace import TextField, smooth_stream

TOKEN = TextField("token")


def test_pieces_repeat_plain_values_and_the_rest_appears_once_at_the_end():
    same = {"type": "token", "n": 0, "score": 0.5, "cached": False, "chat": uuid.UUID(int=1)}
    once = {"sources": ["a"], "usage": {"tokens": 2}, "done": True}
    items = [{"token": "one t", **same, "done": False}, {"token": "wo three", **same, **once}]
    assert recut(items, dialect=TOKEN) == [
        {"token": "one ", **same, "done": False},
        {"token": "two ", **same, "done": False},
        {"token": "three", **same, **once},
    ]


def test_items_that_differ_share_no_piece_unless_the_field_is_varying():
    items = [{"token": text, "at": at} for at, text in enumerate(["on", "e t", "wo ", "x"])]
    assert [item["token"] for item in recut(items, dialect=TOKEN)] == ["on", "e ", "t", "wo ", "x"]
    assert recut(items, dialect=TextField("token", varying=["at"])) == [
        {"token": "one ", "at": 1},
        {"token": "two ", "at": 2},
        {"token": "x", "at": 3},
    ]


def test_only_the_items_that_match_are_cut():
    def event(kind, answer):
        return {"event": kind, "data": {"answer": answer}}

    dialect = TextField("data.answer", when={"event": {"message", "agent_message"}})
    others = [
        event("replace", "x y"),
        event(["message"], "x y"),
        event("message", ""),
        event("message", 7),
        None,
    ]
    output = recut([event("message", "a b"), *others, event("agent_message", "c d")], dialect=dialect)
    assert output[:2] + output[-2:] == [
        event(*each)
        for each in [("message", "a "), ("message", "b"), ("agent_message", "c "), ("agent_message", "d")]
    ]
    assert list(map(id, output[2:-2])) == list(map(id, others))


def test_a_condition_on_a_varying_field_holds_for_every_item():
    items = [{"token": "a b ", "step": step} for step in (1, 1, 2)]
    assert recut(items, dialect=TextField("token", when={"step": 1}, varying=["step"]))[-1] is items[-1]


def test_pieces_of_objects_stay_valid():
    @dataclass(frozen=True)
    class Delta:
        text: str
        marks: list
        notes: list = field(default_factory=list)

    class Event(pydantic.BaseModel):
        delta: Delta
        sources: list[str]
        final: bool

    event = Event(delta=Delta("one two", [1], [2]), sources=["a"], final=True)
    first, last = recut([event], dialect=TextField("delta.text"))
    assert first == Event(delta=Delta("one ", []), sources=[], final=False)
    assert last == Event(delta=Delta("two", [1], [2]), sources=["a"], final=True)


def test_a_rag_chains_chunks_still_add_up():
    def chunks():
        model = RunnableLambda(str) | GenericFakeChatModel(messages=iter(["Light bends twice."]))
        chain = RunnablePassthrough.assign(context=lambda _: ["a page"]).assign(
            answer=model | StrOutputParser()
        )
        return chain.stream({"input": "Rainbows?"})

    output = recut(chunks(), dialect=TextField("answer"))
    assert [chunk["answer"] for chunk in output if chunk.get("answer")] == ["Light ", "bends ", "twice."]
    assert reduce(operator.add, output) == reduce(operator.add, chunks())


def test_text_that_comes_late_gets_no_warning():
    assert list(smooth_stream(dialect=TOKEN)([{"step": 1}] * 100 + [{"token": "Hi"}]).text()) == ["Hi"]


def test_one_that_never_finds_text_names_its_path_and_the_fields():
    items = [{"event": "message", "data": {"answer": "secret"}}] * 30
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert recut(items, dialect=TextField("data.text", when={"event": "message"})) == items
    assert [str(warning.message) for warning in caught] == [
        "TextField found no text at 'data.text' where event is 'message'. The fields were: event, data.answer"
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(
            ({"path": path}, "path must be field names joined by dots")
            for path in ("", "a..b", "a. b", 3, ["a"])
        ),
        ({"path": "a", "when": "message"}, "when must be a dict"),
        ({"path": "a", "when": {1: 2}}, "keys in when must be field names"),
        ({"path": "a", "when": {"type": set()}}, "a set of at least one"),
        ({"path": "a", "varying": "at"}, "varying must be a list"),
        ({"path": "a", "varying": [None]}, "names in varying must be"),
    ],
)
def test_a_malformed_one_says_what_it_accepts(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        TextField(**arguments)


def test_a_varying_path_names_only_that_field():
    said = [("alice", "Your "), ("alice", "bal"), ("bob", "Dear Bob")]
    items = [{"id": who, "data": {"id": number, "t": text}} for number, (who, text) in enumerate(said)]
    pieces = recut(items, dialect=TextField("data.t", varying=["data.id"]))
    assert [each["data"]["t"] for each in pieces if each["id"] == "bob"] == ["Dear ", "Bob"]


@pytest.mark.parametrize(
    ("name", "varying", "expected"),
    [("id", [], ["Hel", "No"]), ("id", ["who"], ["HelNo"]), ("score", [], ["HelNo"])],
)
def test_a_nested_identifier_keeps_speakers_apart(name, varying, expected):
    items = [{"t": "Hel", "who": {name: 1}}, {"t": "No", "who": {name: 2}}]
    smooth = smooth_stream(dialect=TextField("t", varying=varying), delay_in_ms=None)
    assert [item["t"] for item in smooth(items) if item["t"]] == expected
