"""The fast path gives what the plain path does."""

import copy
from dataclasses import dataclass, field
from unittest.mock import patch

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessageChunk

from tests.dialects.checks import plain_splits
from tests.dialects.oracles import TO_SDK, as_dict
from tests.kit.chunks import chat_chunk, delta
from tests.kit.runs import at_once, recut, spaced
from tests.kit.smoothers import played
from tests.kit.wire import streams
from wordpace import Dialect, Text, TextField
from wordpace.dialects.shortcut import Shortcut


def slowly(script, **options):
    with patch.object(Shortcut, "split", lambda self, *arguments: self._splitter.split(*arguments)):
        return played(script, **options)


@dataclass
class Token:
    text: object
    kind: object = None
    hidden: object = field(default=None, compare=False)


class Fussy(Dialect):
    """Its answers depend on the text, on metadata and on what came before."""

    envelope = {"kind"}
    count = 0

    def claims(self, item):
        return item.text != "b"

    def texts(self, item):
        self.count += 1
        return [Text(("text",), run=(self.count // 4, item.text == "a"))]

    def lane(self, item):
        return item.hidden == 2

    def repeats(self, name, value):
        return name == "kind" or value == "x"


def langchain(text, a, b):
    metadata = {"model_provider": "p", "stop": b}
    return AIMessageChunk(text or "", id=str(a), response_metadata=metadata)


SHAPES = {
    "chat": lambda text, a, b: chat_chunk(content=text, reasoning=a, refusal=None) | {"obfuscation": b},
    "chat twice": lambda text, a, b: chat_chunk(reasoning=text, reasoning_content=text if a else None),
    "chat objects": lambda text, a, b: TO_SDK["openai-chat"](chat_chunk(content=text) | {"model": a, "x": b}),
    "mastra": lambda text, a, b: delta(text, run=a, metadata=b),
    "ollama": lambda text, a, b: {"response": text, "done": False, "created_at": a, "model": b},
    "responses": lambda text, a, b: {
        "type": "response.output_text.delta",
        "delta": text,
        "item_id": a,
        "agent": b,
    },
    "ag-ui": lambda text, a, b: {"type": "TEXT_MESSAGE_CHUNK", "delta": text, "messageId": a, "timestamp": b},
    "anthropic": lambda text, a, b: (
        {"type": "text", "text": text, "snapshot": "s"}
        if a == "x"
        else {"type": "content_block_delta", "index": b, "delta": {"type": "text_delta", "text": text}}
    ),
    "numbered": lambda text, a, b: {
        "type": "response.output_text.delta",
        "delta": text,
        "sequence_number": len(str(text)),
        "stream_id": a,
        "snapshot": b,
    },
    "gemini": lambda text, a, b: {
        "candidates": [{"content": {"parts": [{"text": text}]}}],
        "usageMetadata": a,
        "createTime": b,
    },
    "pydantic-ai": lambda text, a, b: (
        {"event_kind": "part_start", "index": 0, "part": {"part_kind": "text", "content": text}}
        if a == "x"
        else {
            "event_kind": "part_delta",
            "index": b,
            "delta": {"part_delta_kind": "text", "content_delta": text},
        }
    ),
    "langchain": langchain,
    "langgraph": lambda text, a, b: (langchain(text, None, None), {"langgraph_node": a, "step": b}),
    "text field": lambda text, a, b: {"token": text, "at": a, "other": b},
    "custom": Token,
}
DIALECTS = {"custom": Fussy, "text field": TextField("token", varying=["at"])}
texts = st.sampled_from(["a", "b", "c d", " ", "e ", "", None])
values = st.sampled_from([None, "", "x", "y", 0, 1, 2, True, False, 1.0, [], [1], {"k": 1}, {"k": True}])


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=30)
@given(data=st.data(), pool=st.lists(values, min_size=2, max_size=2), parallel=st.booleans())
def test_on_random_streams(shape, data, pool, parallel):
    # Few values to a stream, so that items are often alike, or nearly.
    rows = data.draw(st.lists(st.tuples(texts, *[st.sampled_from(pool)] * 2), min_size=6, max_size=12))
    script = at_once(SHAPES[shape](*copy.deepcopy(row)) for row in [("z", None, None), *rows])
    options = {"dialect": DIALECTS.get(shape), "parallel": parallel, "chunking": "word"}
    assert repr(played(script, delay_in_ms=None, **options)) == repr(
        slowly(script, delay_in_ms=None, **options)
    )


@pytest.mark.parametrize(("format", "load"), streams(*(name for name in TO_SDK if name != "cohere")))
def test_on_whole_streams(format, load):
    script = spaced(list(map(TO_SDK[format], load())), 0.02)
    fast, slow = ([(t, as_dict(item)) for t, item in play(script)] for play in (played, slowly))
    assert fast == slow


@pytest.mark.parametrize("shape", [name for name in SHAPES if name not in ("custom", "numbered")])
def test_deltas_that_are_alike_are_taken_apart_once_or_twice(shape):
    other = None if shape == "langchain" else "y"  # there it would be a reason to stop
    items = [SHAPES[shape](f"word {number} ", None, other) for number in range(20)]
    with plain_splits() as split:
        played(at_once(items), dialect=DIALECTS.get(shape))
    assert split.call_count <= 2


def test_a_dialect_is_asked_about_every_item():
    class UntilDone(Dialect):
        def claims(self, item):
            return item != "[DONE]"

        def texts(self, item):
            return [Text(())]

    assert recut(["hello wor", "ld", "[DONE]"], dialect=UntilDone) == ["hello ", "world", "[DONE]"]


def test_a_field_that_was_a_copy_and_is_none_keeps_its_own_text():
    twice = [chat_chunk(reasoning_content=text, reasoning=text) for text in ("a ", "b ")]
    items = [*twice, chat_chunk(reasoning_content="c ", reasoning="d ")]
    assert played(at_once(items), delay_in_ms=None) == slowly(at_once(items), delay_in_ms=None)


def test_a_field_that_holds_itself():
    loop = {}
    loop["again"] = loop
    items = [chat_chunk(content=text) | {"model": loop} for text in ("a ", "b ", "c")]
    assert [item["choices"][0]["delta"]["content"] for item in recut(items)] == ["a ", "b ", "c"]


def test_a_field_that_cannot_be_compared():
    items = [chat_chunk(content=text) | {"scores": numpy.zeros(2)} for text in ("a ", "b ", "c")]
    assert [item["choices"][0]["delta"]["content"] for item in recut(items)] == ["a ", "b ", "c"]
