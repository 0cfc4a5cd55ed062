"""The SDKs' `.stream()` helpers: echoes and snapshots follow the pieces, not the deltas."""

from itertools import accumulate

import anthropic
import openai
import pydantic
import pytest

from tests.dialects.oracles import as_dict
from tests.kit import samples
from tests.kit.chunks import chat_chunk
from tests.kit.runs import recut
from tests.kit.wire import serving_as, streams
from wordpace import smooth_stream

MESSAGES = [{"role": "user", "content": "Rainbows?"}]
either_reading = pytest.mark.parametrize("read_ahead", [True, False])


def by_word(stream, read_ahead=True):
    return list(smooth_stream(delay_in_ms=None, chunking="word", read_ahead=read_ahead)(stream))


@either_reading
@pytest.mark.filterwarnings("ignore:Pydantic serializer")
@pytest.mark.parametrize(("format", "load"), streams("anthropic"))
def test_anthropic(format, load, read_ahead):
    with (
        serving_as(format, load()) as endpoint,
        anthropic.Anthropic(base_url=endpoint.url, api_key="-") as client,
    ):
        with client.messages.stream(model="m", max_tokens=9, messages=MESSAGES) as stream:
            output, final = by_word(stream, read_ahead), stream.get_final_message()
        with client.messages.stream(model="m", max_tokens=9, messages=MESSAGES) as stream:
            from_dicts = recut([as_dict(event) for event in stream])

    for kind in ("text", "thinking"):
        pieces = [e for e in output if e.type == "content_block_delta" and getattr(e.delta, kind, "")]
        echoes = [event for event in output if event.type == kind]
        assert [getattr(echo, kind) for echo in echoes] == [getattr(piece.delta, kind) for piece in pieces]
        assert [event["snapshot"] for event in from_dicts if event["type"] == kind] == [
            e.snapshot for e in echoes
        ]
        for index, block in enumerate(final.content):
            own = [echo for echo, piece in zip(echoes, pieces, strict=True) if piece.index == index]
            assert [echo.snapshot for echo in own] == list(accumulate(getattr(echo, kind) for echo in own))
            assert "".join(getattr(echo, kind) for echo in own) == (getattr(block, kind, None) or "")


@pytest.fixture
def client_for():
    def connect(endpoint):
        return openai.OpenAI(base_url=endpoint.url, api_key="-")

    return connect


@either_reading
def test_openai_chat(client_for, read_ahead):
    with (
        serving_as("openai-chat", samples.openai_chat()) as endpoint,
        client_for(endpoint) as client,
        client.chat.completions.stream(model="m", messages=MESSAGES) as stream,
    ):
        output = by_word(stream, read_ahead)
    chunks = [e for e in output if e.type == "chunk" and e.chunk.choices and e.chunk.choices[0].delta.content]
    pieces = [event.chunk.choices[0].delta.content for event in chunks]
    echoes = [event for event in output if event.type == "content.delta" and event.delta]
    assert [piece.strip() for piece in pieces] == samples.TEXT.split()
    assert [echo.delta for echo in echoes] == pieces
    assert [echo.snapshot for echo in echoes] == list(accumulate(pieces))
    assert [event.snapshot.choices[0].message.content for event in chunks] == list(accumulate(pieces))
    assert not any(event.snapshot.choices[0].finish_reason for event in chunks)


def test_openai_chat_parses_what_has_been_shown(client_for):
    class Tide(pydantic.BaseModel):
        port: str
        metres: int

    chunks = [
        chat_chunk(role="assistant"),
        chat_chunk(content='{"port": "Brest", "metres": 6}'),
        chat_chunk("stop"),
    ]
    with (
        serving_as("openai-chat", chunks) as endpoint,
        client_for(endpoint) as client,
        client.chat.completions.stream(model="m", messages=MESSAGES, response_format=Tide) as stream,
    ):
        parsed = [event.parsed for event in by_word(stream) if event.type == "content.delta"]
    assert parsed == [{}, {"port": "Brest"}, {"port": "Brest"}, {"port": "Brest", "metres": 6}]


def test_openai_responses(client_for):
    with (
        serving_as("openai-responses", samples.openai_responses()) as endpoint,
        client_for(endpoint) as client,
        client.responses.stream(model="m", input="Hi") as stream,
    ):
        pieces = [event for event in by_word(stream) if event.type == "response.output_text.delta"]
    assert [piece.delta.strip() for piece in pieces] == samples.TEXT.split()
    assert [piece.snapshot for piece in pieces] == list(accumulate(piece.delta for piece in pieces))
