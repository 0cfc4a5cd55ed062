"""A dialect claims its own items and no others, and `.text()` never comes up empty in silence."""

import asyncio

import pytest
from pydantic_ai.messages import PartDeltaEvent, SpeechPartDelta

from tests.kit import samples
from tests.kit.chunks import chat_chunk
from tests.kit.runs import at_once, recut, run_async
from wordpace import smooth_stream
from wordpace.filters import HideTags

COHERE_TOOL = [{"type": kind, "delta": {"message": {}}} for kind in ("tool-plan-delta", "tool-call-start")]


@pytest.mark.parametrize(
    "items",
    [
        [*COHERE_TOOL, *samples.cohere()],
        [{"token": "Hi", "done": False}],
        [{"type": "token", "payload": "Hi"}],
        [{"type": "start"}, {"type": "keepalive"}, {"type": "token", "value": "Hi"}, {"type": "error"}],
        [{"answer": "Hi", "additional_kwargs": {}}],
    ],
)
def test_a_stream_that_only_looks_familiar_gets_the_warning(items):
    with pytest.warns(UserWarning, match="no dialect .*TextField"):
        assert recut(items) == items


@pytest.mark.parametrize("count", [1, 50])
def test_the_text_of_unknown_items_is_an_error(count):
    async def source():
        for item in items:
            yield item

    async def read():
        return [text async for text in smooth_stream()(source()).text()]

    items = [{"token": "Hi"}] * count
    for attempt in (lambda: list(smooth_stream()(items).text()), lambda: asyncio.run(read())):
        with pytest.raises(TypeError, match=r"\(dict\).*TextField"):
            attempt()


@pytest.mark.parametrize("items", [[], [chat_chunk("tool_calls")]])
def test_a_known_stream_may_have_no_text(items):
    assert list(smooth_stream()(items).text()) == []


@pytest.mark.parametrize(
    "spoken",
    [
        lambda text: chat_chunk(audio={"transcript": text}),
        lambda text: {"type": "response.audio.transcript.delta", "delta": text},
        lambda text: {"type": "response.output_audio_transcript.delta", "delta": text},
        lambda text: {"type": "response.audio_transcript.delta", "delta": text},
        lambda text: PartDeltaEvent(index=0, delta=SpeechPartDelta(transcript_delta=text)),
    ],
)
def test_a_transcript_is_text_but_does_not_wait(spoken):
    items = list(map(spoken, samples.DELTAS))
    result = run_async(at_once(items), delay_in_ms=1000)
    assert (list(map(id, result.items)), result.times) == (list(map(id, items)), [0, 0, 0])
    assert list(smooth_stream()(items).text()) == samples.DELTAS


@pytest.mark.parametrize("filters", [[], [HideTags("think")]])
def test_the_sentinel_after_a_formats_items_is_not_text(filters):
    result = run_async(at_once([chat_chunk(content="Hi"), "[DONE]"]), text={}, filters=filters)
    assert result.items == ["Hi"]
