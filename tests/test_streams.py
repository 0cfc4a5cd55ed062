import asyncio
import inspect
from itertools import accumulate

import pytest

from tests.dialects.oracles import TO_SDK
from tests.kit import samples
from tests.kit.chunks import chat_chunk, chunk, delta
from wordpace import smooth_stream

by_word = smooth_stream(delay_in_ms=None, chunking="word")


async def coming(items):
    for item in items:
        yield item


@pytest.mark.parametrize("format", [name for name in samples.SAMPLES if name != "cohere"])
def test_the_text_of_any_dialect(format):
    events = samples.SAMPLES[format]()
    thoughts = "".join(samples.THOUGHTS) if samples.THOUGHTS[0] in str(events) else ""
    for items in (events, list(map(TO_SDK[format], events))):
        assert [piece.strip() for piece in by_word(items).text()] == samples.TEXT.split()
        assert "".join(by_word(items).text(reasoning=True)) == thoughts + samples.TEXT


def test_the_text_so_far():
    items = [chunk("start"), delta("Hm.", "reasoning"), delta("one two"), chunk("tool-call"), delta(" three")]
    items.append(chunk("finish"))

    async def collect():
        return [text async for text in by_word(coming(items)).text(so_far=True)]

    expected = list(accumulate(["one ", "two", "\n\n three"]))
    assert list(by_word(items).text(so_far=True)) == asyncio.run(collect()) == expected


def test_reasoning_that_is_given_twice_is_shown_once():
    assert list(by_word([chat_chunk(reasoning="Hm.", reasoning_content="Hm.")]).text(reasoning=True)) == [
        "Hm."
    ]


def test_closing_a_view_closes_the_source():
    source = (word for word in ["one ", "two "] * 20_000)
    view = by_word(source).text()
    next(view)
    view.close()
    assert inspect.getgeneratorstate(source) == "GEN_CLOSED"


def test_the_async_view_can_be_read_as_streamlit_does():
    view, texts = by_word(coming(["one two"])).text(), []
    assert inspect.isasyncgen(view)
    with asyncio.Runner() as runner:
        while text := runner.get_loop().run_until_complete(anext(view, None)):  # each in a new task
            texts.append(text)
    assert texts == ["one ", "two"]


def test_leaving_a_view_is_like_leaving_a_loop():
    with by_word(["one two three"]) as stream:
        for _ in stream.text():
            break
        assert list(stream.text()) == ["two ", "three"]
    stream = by_word(["one two three"])
    for _ in stream.text():
        break
    with pytest.raises(RuntimeError, match="closed early"):
        next(stream)


def test_leaving_an_async_view_is_like_leaving_a_loop():
    async def read_one(stream):
        await anext(view := stream.text())
        await view.aclose()

    async def main():
        async with by_word(coming(["one two three"])) as stream:
            await read_one(stream)
            assert [text async for text in stream.text()] == ["two ", "three"]
        await read_one(stream := by_word(source := coming(["one two "] * 20_000)))
        assert source.ag_frame is None
        with pytest.raises(RuntimeError, match="closed early"):
            await anext(stream)

    asyncio.run(main())


def test_closing_a_view_before_a_read_closes_the_source():
    source = (word for word in ["one "])
    by_word(source).text().close()
    assert inspect.getgeneratorstate(source) == "GEN_CLOSED"

    async def main():
        await by_word(source := coming(["one "])).text().aclose()
        assert source.ag_frame is None

    asyncio.run(main())


def test_a_view_that_is_only_dropped_or_is_closed_in_a_block_leaves_the_stream_open():
    stream = by_word(["one two"])
    stream.text()
    with stream:
        stream.text().close()
        assert list(stream) == ["one ", "two"]

    async def main():
        stream = by_word(coming(["one two"]))
        stream.text()
        await asyncio.sleep(0.01)
        assert [text async for text in stream.text()] == ["one ", "two"]

    asyncio.run(main())
