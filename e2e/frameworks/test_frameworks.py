"""Each framework's real package, against a replay on loopback."""

import asyncio
import re
from itertools import accumulate

import claude_agent_sdk
import pytest
import strands
from claude_agent_sdk._internal.message_parser import parse_message
from llama_index.core.agent.workflow import AgentStream, FunctionAgent
from llama_index.core.llms import ChatMessage
from llama_index.llms.openai import OpenAI, OpenAIResponses
from strands.models.openai import OpenAIModel
from strands.multiagent import GraphBuilder

from tests.dialects.checks import check_pieces, stream_of, unclassified_fields
from tests.kit import samples
from tests.kit.chunks import chat_chunk
from tests.kit.docs import execute, snippets
from tests.kit.objects import OF_FRAMEWORKS, anthropic_json, google_adk
from tests.kit.runs import recut
from tests.kit.wire import point_sdks_at, serving_as
from wordpace import smooth_stream

pytestmark = pytest.mark.filterwarnings("ignore", "error:wordpace", "error:TextField")

(_, PRELUDE), *SNIPPETS = snippets("docs/frameworks.md")
WORDS = re.findall(r"\S+ ?", samples.TEXT)


def by_word(**options):
    return smooth_stream(delay_in_ms=None, chunking="word", **options)


async def collect(stream):
    return [item async for item in stream]


def claude_line(event, parent=None):
    line = {"type": "stream_event", "uuid": "u", "session_id": "s", "parent_tool_use_id": parent}
    return parse_message(line | {"event": event})


async def claude_query(**_):
    for event in samples.anthropic():
        yield claude_line(event)
    whole = {"model": "m", "content": [{"type": "text", "text": samples.TEXT}]}
    yield parse_message({"type": "assistant", "message": whole})


@pytest.fixture
def url(request, monkeypatch):
    format = "gemini" if "ADK" in request.node.name else "openai-chat"
    with serving_as(format, samples.SAMPLES[format]()) as endpoint:
        point_sdks_at(endpoint.url, monkeypatch)
        monkeypatch.setenv("OPENAI_API_BASE", endpoint.url)
        yield endpoint.url


@pytest.mark.parametrize(("heading", "snippet"), SNIPPETS, ids=[heading for heading, _ in SNIPPETS])
def test_a_snippet_prints_the_answer_in_words(heading, snippet, url, monkeypatch):
    monkeypatch.setattr(claude_agent_sdk, "query", claude_query)
    printed = []
    namespace = execute(PRELUDE, {"print": lambda text, end: printed.append(text)})
    snippet = snippet.replace("Mistral()", f"Mistral(server_url={url!r}, api_key='none')")
    execute(snippet, namespace | {"smooth_stream": by_word, "smooth": by_word()})
    assert list(filter(None, printed)) == WORDS


@pytest.mark.parametrize("name", OF_FRAMEWORKS)
def test_every_field_is_classified_and_every_piece_is_valid(name):
    assert unclassified_fields(stream_of(OF_FRAMEWORKS[name])[0]) == []
    check_pieces(OF_FRAMEWORKS[name])


def test_llama_indexs_text_so_far_ends_where_each_piece_does(url):
    model = OpenAI(model="gpt-4.1")
    chat = [each for each in by_word()(model.stream_chat([ChatMessage("Hi")])) if each.delta]
    completion = [each for each in by_word()(model.stream_complete("Hi")) if each.delta]

    async def run_agent():
        return await collect(by_word()(FunctionAgent(llm=model).run("Hi").stream_events()))

    agent = [each for each in asyncio.run(run_agent()) if isinstance(each, AgentStream) and each.delta]
    assert [each.message.content for each in chat] == list(accumulate(WORDS))
    assert [each.text for each in completion] == list(accumulate(WORDS))
    assert [each.response for each in agent] == list(accumulate(WORDS))
    thoughts = "".join(by_word()(model.stream_chat([ChatMessage("Hi")])).text(reasoning=True))
    assert thoughts == "".join(samples.THOUGHTS) + samples.TEXT


def test_the_nodes_of_a_strands_graph_each_keep_their_words(url):
    builder = GraphBuilder()
    for name in ("rain", "tide"):
        builder.add_node(strands.Agent(OpenAIModel(model_id="m"), callback_handler=None), name)
    events = asyncio.run(collect(builder.build().stream_async("Hi")))
    of_nodes = [[event for event in events if event.get("node_id") == name] for name in ("rain", "tide")]
    output = recut([event for pair in zip(*of_nodes, strict=True) for event in pair], parallel=True)
    for name, own in zip(("rain", "tide"), of_nodes, strict=True):
        said = [event for event in output if event["node_id"] == name]
        echoes = [event["event"] for event in said if "data" in event.get("event", ())]
        assert [echo["data"] for echo in echoes] == [echo["delta"]["text"] for echo in echoes] == WORDS
        assert all(isinstance(echo["agent"], strands.Agent) for echo in echoes)
        assert said[-1] is own[-1]


@pytest.mark.parametrize(
    "say",
    [
        lambda who, text: claude_line(anthropic_json(text), parent=who),
        lambda who, text: google_adk(0, text)[0].model_copy(update={"author": who}),
        lambda who, text: AgentStream(delta=text, response=text, current_agent_name=who),
    ],
    ids=["claude-agent", "google-adk", "llama-index"],
)
def test_sub_agents_have_lanes(say):
    items = [say("a", "Rain"), say("b", "Sun"), say("a", "bows"), say("b", "light")]
    assert list(by_word(parallel=True)(items).text()) == ["Rainbows", "\n\nSunlight"]
    assert "".join(by_word()(items).text()) == "Rainbows\n\nSunlight"


def test_claudes_count_of_thinking_tokens_cuts_no_word():
    count = parse_message({"type": "system", "subtype": "thinking_tokens", "session_id": "s"})
    items = [claude_line(anthropic_json("Rain")), count, claude_line(anthropic_json("bows"))]
    assert list(by_word()(items).text()) == ["Rainbows"]


def test_claudes_reply_that_was_not_streamed_is_text():
    whole = {"model": "<synthetic>", "content": [{"type": "text", "text": "Context: 3%"}]}
    assert list(by_word()([parse_message({"type": "assistant", "message": whole})]).text()) == ["Context: 3%"]


def test_llama_index_on_the_responses_api():
    with serving_as("openai-responses", samples.openai_responses()) as endpoint:
        model = OpenAIResponses(model="gpt-4.1", api_base=endpoint.url, api_key="none")
        assert list(by_word()(model.stream_chat([ChatMessage("Hi")])).text()) == WORDS


def test_strands_tool_use_is_seen_as_it_was_yielded(monkeypatch):
    def call(**function):
        return chat_chunk(tool_calls=[{"index": 0, "id": "1", "type": "function", "function": function}])

    async def inputs(smooth):
        seen = []
        async for event in smooth(
            strands.Agent(OpenAIModel(model_id="m"), callback_handler=None).stream_async("Hi")
        ):
            seen += [event["current_tool_use"]["input"]] if "current_tool_use" in event else []
            if len(seen) == 2:
                break
        return seen

    parts = [call(name="tide", arguments='{"port":'), call(arguments='"Brest"}'), chat_chunk("tool_calls")]
    with serving_as("openai-chat", [chat_chunk(content=samples.TEXT), *parts]) as endpoint:
        point_sdks_at(endpoint.url, monkeypatch)
        assert asyncio.run(inputs(smooth_stream())) == ['{"port":', '{"port":"Brest"}']
