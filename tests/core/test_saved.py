"""A source may change one dict and give it again."""

import pytest

from tests.kit.chunks import chat_chunk
from wordpace import smooth_stream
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
    waiting = inbox.Inbox(lambda: None)
    waiting.put(chat_chunk(content="x" * inbox.MAX_CHARACTERS))
    with pytest.raises(BufferError):
        waiting.put("x")
