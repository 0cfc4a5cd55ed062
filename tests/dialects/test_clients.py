"""The snippets of docs/sdks.md, with the real clients, against a server on loopback."""

import asyncio
import gc
import re
from importlib import import_module

import anthropic
import ollama
import openai
import pytest
from google import genai
from langchain_openai import ChatOpenAI

from tests.kit.docs import execute, snippets
from tests.kit.samples import DELTAS, SAMPLES, TEXT
from tests.kit.servers import PATIENCE
from tests.kit.wire import point_sdks_at, serving_as
from wordpace import smooth_stream

# The SDKs warn of their own affairs, and the snippets leave their clients to the garbage collector.
pytestmark = pytest.mark.filterwarnings("ignore", "error:wordpace")

(_, PRELUDE), *SNIPPETS = snippets("docs/sdks.md")
MESSAGES = [{"role": "user", "content": "Rainbows?"}]


def case(name, *values):
    """LiteLLM takes seconds to import."""
    return pytest.param(*values, id=name, marks=pytest.mark.slow if "litellm" in name.lower() else ())


EACH_SNIPPET = [case(heading, heading, snippet) for heading, snippet in SNIPPETS]


def wire_format(heading):
    dialect = match[1] if (match := re.search("`(.+)`", heading)) else "cohere"
    return (
        "openai-responses" if dialect == "openai-agents" else dialect if dialect in SAMPLES else "openai-chat"
    )


def unfinished(format):
    """A sample that stalls in the middle of its text."""
    events = SAMPLES[format]()
    return events[: 1 + next(at for at, event in enumerate(events) if DELTAS[1] in str(event))]


@pytest.fixture(autouse=True)
def _collect_clients():
    yield
    gc.collect()


@pytest.fixture
def serve(monkeypatch, request):
    def start(format, events, **settings):
        server = serving_as(format, events, **settings)
        endpoint = server.__enter__()
        request.addfinalizer(lambda: server.__exit__(None, None, None))
        point_sdks_at(endpoint.url, monkeypatch)
        return endpoint

    return start


def runnable(snippet):
    """Cohere reads its address once, on import."""
    return snippet.replace("ClientV2()", "ClientV2(base_url=__import__('os').environ['CO_API_URL'])")


@pytest.mark.slow
@pytest.mark.parametrize(("heading", "snippet"), EACH_SNIPPET)
def test_a_snippet_prints_the_answer_in_words(heading, snippet, serve):
    serve(format := wire_format(heading), SAMPLES[format]())
    printed = []
    namespace = execute(PRELUDE, {"print": lambda text, end: printed.append(text)})
    namespace["smooth_stream"] = lambda **options: smooth_stream(delay_in_ms=None, chunking="word", **options)
    execute(runnable(snippet), namespace | {"smooth": namespace["smooth_stream"]()})
    assert list(filter(None, printed)) == re.findall(r"\S+ ?", TEXT)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("heading", "snippet"), [each for each in EACH_SNIPPET if not re.search(r"chain \(|-v3", each.id)]
)
def test_an_early_break_closes_the_connection(heading, snippet, serve):
    """LangChain reads a step's input to the end, to trace it, and its version 3 stream has no `close`."""
    format = wire_format(heading)
    endpoint = serve(format, unfinished(format), ending="linger")
    # A blocked sync read ends when it returns, so the server goes on talking.
    endpoint.chatter = endpoint.body[-1]
    breaking = re.sub(r"print\((.*), end=\"\"\)", r"if \1: break", runnable(snippet))
    wait = "await __import__('asyncio').to_thread(wait)" if "async " in snippet else "wait()"
    namespace = execute(PRELUDE, {"wait": lambda: endpoint.client_left.wait(PATIENCE)})
    assert execute(f"{breaking}\nclosed = {wait}", namespace)["closed"]


ASYNC_CLIENTS = {
    "openai chat": ("openai-chat", lambda: openai.AsyncOpenAI().chat.completions.create(**ASK)),
    "openai chat helper": (
        "openai-chat",
        lambda: openai.AsyncOpenAI().chat.completions.stream(model="m", messages=MESSAGES).__aenter__(),
    ),
    "openai responses": (
        "openai-responses",
        lambda: openai.AsyncOpenAI().responses.create(model="m", input="Hi", stream=True),
    ),
    "litellm": (
        "openai-chat",
        lambda: import_module("litellm").acompletion(**ASK | {"model": "openai/gpt-5"}),
    ),
    "anthropic": ("anthropic", lambda: anthropic.AsyncAnthropic().messages.create(max_tokens=9, **ASK)),
    "anthropic helper": (
        "anthropic",
        lambda: (
            anthropic.AsyncAnthropic()
            .messages.stream(model="m", max_tokens=9, messages=MESSAGES)
            .__aenter__()
        ),
    ),
    "gemini": ("gemini", lambda: gemini_stream()),
    "ollama": ("ollama", lambda: ollama.AsyncClient().chat(**ASK)),
    "langchain": ("openai-chat", lambda: asyncio.sleep(0, ChatOpenAI(model="m").astream(MESSAGES))),
}
ASK = {"model": "m", "messages": MESSAGES, "stream": True}


async def gemini_stream():
    gemini_stream.client = genai.Client()  # it closes when it is collected
    return await gemini_stream.client.aio.models.generate_content_stream(model="m", contents="Hi")


@pytest.mark.slow
@pytest.mark.parametrize("client", [case(name, name) for name in ASYNC_CLIENTS])
def test_an_async_client_is_smoothed_and_closed_in_a_stall(client, serve):
    format, open_stream = ASYNC_CLIENTS[client]
    endpoint = serve(format, unfinished(format), ending="linger")

    async def main():
        source = await open_stream()
        async for item in smooth_stream(chunking="word", delay_in_ms=None)(source):
            if "'inside '" in repr(item):
                await asyncio.sleep(0.5)  # until the reader has met the stall
                break
        if "helper" in client:
            await source.close()  # as its own `with` block would
        return await asyncio.to_thread(endpoint.client_left.wait, PATIENCE)

    assert asyncio.run(main())
