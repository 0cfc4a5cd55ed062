import dataclasses

import pytest

from tests.kit.chunks import delta
from tests.kit.data import mastra_cases
from wordpace.mastra import AbortChunk, OtherChunk, TextDeltaChunk, chunk_from_json


def test_a_chunk_has_mastras_fields_under_python_names():
    chunk = chunk_from_json(delta("hi", metadata={"a": 1}))
    assert isinstance(chunk, TextDeltaChunk)
    assert (chunk.type, chunk.payload.text, chunk.payload.id) == ("text-delta", "hi", "t1")
    assert (chunk.run_id, chunk.from_, chunk.metadata) == ("r1", "AGENT", {"a": 1})
    with pytest.raises(dataclasses.FrozenInstanceError):
        chunk.payload.text = "changed"


def test_json_comes_back_unchanged():
    items = [item for case in mastra_cases("mastra-core") for item in case["input"]]
    assert [chunk_from_json(item).to_json() for item in items] == items


def test_an_unknown_type_keeps_all_its_fields():
    data = {"type": "data-weather", "data": {"celsius": 20}}
    assert isinstance(chunk_from_json(data), OtherChunk)
    assert chunk_from_json(data).to_json() == data


@pytest.mark.parametrize(
    ("data", "message"),
    [([], "needs a JSON object"), ({}, "'type'"), (delta("hi") | {"payload": {"id": "1"}}, "'text'")],
)
def test_broken_json_names_what_is_missing(data, message):
    with pytest.raises((TypeError, ValueError), match=message):
        chunk_from_json(data)


def test_a_subclass_reads_json_too():
    class Timed(TextDeltaChunk):
        pass

    chunk = Timed.from_json(delta("hi"))
    assert (type(chunk), chunk.payload.text, chunk.to_json()) == (Timed, "hi", delta("hi"))


def test_a_class_refuses_the_json_of_another_type():
    with pytest.raises(ValueError, match="AbortChunk needs the type 'abort', not 'start'"):
        AbortChunk.from_json({"type": "start", "runId": "r", "from": "AGENT", "payload": {}})
