"""The real SDKs raise nothing when a server closes cleanly in the middle of a sentence."""

import pytest

from tests.kit import samples
from tests.kit.servers import serving, sse
from wordpace import StreamError, smooth_stream

pytestmark = pytest.mark.slow

REQUEST = {"model": "m", "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 9, "stream": True}
SO_FAR = "".join(samples.DELTAS[:-1])

smooth = smooth_stream(delay_in_ms=None)


def test_openai_chat_ends_as_unknown():
    from openai import OpenAI

    with (
        serving(sse(samples.openai_chat()[:-3])) as endpoint,
        OpenAI(base_url=endpoint.url, api_key="none") as client,
    ):
        stream = smooth(client.chat.completions.create(**REQUEST))
        assert "".join(stream.text()) == SO_FAR
    assert (stream.ending, stream.finish_reason) == ("unknown", None)


def test_anthropic_raises_after_its_text():
    from anthropic import Anthropic

    shown = []
    body = sse(samples.anthropic()[:-4], named=True)
    with serving(body) as endpoint, Anthropic(base_url=endpoint.url, api_key="none") as client:
        stream = smooth(client.messages.create(**REQUEST))
        with pytest.raises(StreamError) as raised:
            shown.extend(stream.text())
    assert ("".join(shown), stream.ending, raised.value.item) == (SO_FAR, "failed", None)
