"""A source may change one dict and give it again."""

from dataclasses import field, make_dataclass
from types import SimpleNamespace

import pytest

from tests.kit.chunks import chat_chunk
from tests.kit.objects import openai_chat
from wordpace import TextField, smooth_stream
from wordpace.pushing import inbox

TEXTS = ["Light ", "bends ", None, "just ", None, "twice."]
smooth = smooth_stream(delay_in_ms=1, chunking="word")


def one_dict():
    item = chat_chunk()
    for number, text in enumerate(TEXTS):
        item["choices"][0]["delta"]["content"], item["usage"] = text, None if text else {"n": number}
        yield item


def said(item):
    return item["choices"][0]["delta"]["content"], item["usage"]


def test_as_it_was_yielded():
    assert list(map(said, smooth(one_dict()))) == list(map(said, one_dict()))


def test_as_it_was_written():
    seen = []
    with smooth.into(lambda item: seen.append(said(item))) as writer:
        for item in one_dict():
            writer.write(item)
    assert seen == list(map(said, one_dict()))


def test_the_limit_of_a_writer_counts_text_in_any_shape():
    waiting = inbox.Inbox(lambda: None, None)
    waiting.put(chat_chunk(content="x" * inbox.MAX_CHARACTERS))
    with pytest.raises(BufferError):
        waiting.put("x")


@pytest.mark.parametrize("deltas", [["Light bends ", "", "in water"], ["", "Light bends in ", "water"]])
def test_a_model_or_a_namespace(deltas):
    def changing(item, holder, name):
        for text in deltas:
            setattr(holder, name, text)
            yield item

    (chunk,), plain = openai_chat(0, ""), SimpleNamespace(token="")
    assert (
        "".join(smooth(changing(chunk, chunk.choices[0].delta, "content")).text()) == "Light bends in water"
    )
    own = smooth_stream(delay_in_ms=1, dialect=TextField("token"))
    assert "".join(own(changing(plain, plain, "token")).text()) == "Light bends in water"


def test_metadata_in_one_dict():
    def chunks():
        for number in range(4):
            logprobs["content"] = [number]
            yield chat_chunk(content="word ", logprobs=logprobs)

    logprobs = {}
    assert [each["choices"][0]["logprobs"]["content"] for each in smooth(chunks())] == [[0], [1], [2], [3]]


def test_a_dataclass_with_a_field_that_was_never_set():
    item = make_dataclass("Late", [("result", str, field(init=False))])()
    assert list(smooth(["one ", item]))[-1] is item
