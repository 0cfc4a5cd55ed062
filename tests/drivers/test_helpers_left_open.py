"""After a `break`, an SDK's stream helper still gives the whole message, and its own block closes it."""

import asyncio
import threading
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

import anthropic
import openai
import pytest

from tests.kit.processes import wait_until
from tests.kit.samples import SAMPLES, TEXT
from tests.kit.servers import PATIENCE, serving
from tests.kit.wire import framed
from wordpace import smooth_stream

pytestmark = pytest.mark.slow

ASKED = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}


class Helper(NamedTuple):
    format: str
    clients: tuple  # sync and async
    open: Callable
    final: str
    summed: Callable  # the text and the tokens of the final message
    source: Callable = lambda helper: helper


CLAUDE = Helper(
    "anthropic",
    (anthropic.Anthropic, anthropic.AsyncAnthropic),
    lambda client: client.messages.stream(max_tokens=9, **ASKED),
    "get_final_message",
    lambda final: (final.content[-1].text, final.usage.output_tokens),
)
HELPERS = {
    "messages": CLAUDE,
    "text_stream": CLAUDE._replace(source=attrgetter("text_stream")),
    "chat": Helper(
        "openai-chat",
        (openai.OpenAI, openai.AsyncOpenAI),
        lambda client: client.chat.completions.stream(**ASKED),
        "get_final_completion",
        lambda final: (final.choices[0].message.content, final.usage.completion_tokens),
    ),
    "responses": Helper(
        "openai-responses",
        (openai.OpenAI, openai.AsyncOpenAI),
        lambda client: client.responses.stream(model="m", input="Hi"),
        "get_final_response",
        lambda final: (final.output_text, final.usage.output_tokens),
    ),
}
every_helper = pytest.mark.parametrize("kind", HELPERS.values(), ids=HELPERS)
items_and_text = pytest.mark.parametrize("is_view", [False, True], ids=["items", "text"])
smooth = smooth_stream(chunking="word", delay_in_ms=None)


def model(kind, *, stalls=False):
    """It pauses after its first words, or else says no more."""
    events = SAMPLES[kind.format]()
    if kind.format == "anthropic":
        events[0]["message"]["usage"] = {"input_tokens": 3, "output_tokens": 1}
    if kind.format == "openai-responses":
        events[-1]["response"]["usage"] = {"output_tokens": 9}
    body, _ = framed(kind.format, events)
    cut = next(at for at, part in enumerate(body) if b"Sunlight" in part) + 1
    if stalls:
        return serving(body[:cut], ending="linger", chatter=b": wait\n\n")
    return serving([*body[:cut], 0.1, *(each for part in body[cut:] for each in (part, 0.01))])


def is_first_word(item):
    return "Sunlight" in repr(item)


def leave(kind, url, is_view, then):
    with kind.clients[0](base_url=url, api_key="none") as client:
        with kind.open(client) as helper:
            stream = smooth(kind.source(helper))
            for item in stream.text() if is_view else stream:
                if is_first_word(item):
                    break
            final = getattr(helper, kind.final)() if then is None else None
        return final or then()


async def leave_async(kind, url, is_view, then):
    async with kind.clients[1](base_url=url, api_key="none") as client:
        async with kind.open(client) as helper:
            stream = smooth(kind.source(helper))
            async for item in stream.text() if is_view else stream:
                if is_first_word(item):
                    break
            final = await getattr(helper, kind.final)() if then is None else None
        return final or await then()


@every_helper
@items_and_text
@pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])
def test_the_final_message_is_whole(kind, is_view, is_async):
    with model(kind) as endpoint:
        arguments = (kind, endpoint.url, is_view, None)
        final = asyncio.run(leave_async(*arguments)) if is_async else leave(*arguments)
    assert kind.summed(final) == (TEXT, 9)


@every_helper
@items_and_text
def test_the_helpers_block_closes_the_connection_and_ends_the_thread(kind, is_view):
    before = set(threading.enumerate())

    def check():
        assert endpoint.client_left.wait(PATIENCE)
        readers = [each for each in set(threading.enumerate()) - before if each.name == "wordpace reader"]
        wait_until(lambda: not any(each.is_alive() for each in readers), "the reader ends", 3)

    with model(kind, stalls=True) as endpoint:
        leave(kind, endpoint.url, is_view, check)


@every_helper
@items_and_text
def test_the_helpers_block_closes_the_connection_and_ends_the_task(kind, is_view):
    async def check():
        assert await asyncio.to_thread(endpoint.client_left.wait, PATIENCE)
        if readers := [task for task in asyncio.all_tasks() if task.get_name() == "wordpace reader"]:
            assert not (await asyncio.wait(readers, timeout=3))[1]

    with model(kind, stalls=True) as endpoint:
        asyncio.run(leave_async(kind, endpoint.url, is_view, check))


@every_helper
@pytest.mark.parametrize("pause", [0, 0.1], ids=["before the break", "after it"])
@pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])
def test_an_error_that_the_reader_met_is_raised_and_no_cut_message_given(kind, pause, is_async):
    body, _ = framed(kind.format, SAMPLES[kind.format]())
    cut = next(at for at, part in enumerate(body) if b"Sunlight" in part) + 1
    with serving([*body[:cut], pause], ending="die") as endpoint:
        arguments = (kind, endpoint.url, True, None)
        with pytest.raises(Exception, match=r"incomplete chunked read|Connection error"):
            asyncio.run(leave_async(*arguments)) if is_async else leave(*arguments)
