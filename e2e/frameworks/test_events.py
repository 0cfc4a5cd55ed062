"""Each real SDK and framework gives the same events and endings for the same answer."""

import asyncio
import json
from contextlib import AsyncExitStack

import pytest

from e2e.frameworks.agents_with_a_tool import AGENTS, BEFORE, HEIGHT, calling_and_answering
from e2e.frameworks.sources import SOURCES, answering, read
from tests.kit import samples
from tests.kit.docs import execute, snippet_with
from tests.kit.samples import DELTAS, TEXT
from wordpace import smooth_stream

pytestmark = pytest.mark.filterwarnings("ignore", "error:wordpace")


def events_of(name, url, **options):
    """Return the events of a source, and the stream's ending."""

    async def consume(source):
        stream = smooth_stream(delay_in_ms=None, dialect=SOURCES[name].dialect, **options)(source)
        return [event async for event in stream.events()], stream.ending

    return read(name, url, consume)


def outline(events):
    """Return each answer's text, and its ends."""
    answers = {}
    for event in events:
        if event.answer is not None:
            text, ends = answers.get(event.answer, ("", []))
            text += event.text if event.kind == "text" else ""
            answers[event.answer] = text, [*ends, event.ending] if event.kind == "end" else ends
    return list(answers.values())


@pytest.mark.parametrize("parallel", [False, True])
@pytest.mark.parametrize("name", SOURCES)
def test_a_whole_answer_ends_once_as_finished(name, parallel, monkeypatch):
    with answering(name, DELTAS, monkeypatch) as url:
        events, ending = events_of(name, url, parallel=parallel)
    assert (outline(events), ending) == ([(TEXT, ["finished"])], "finished")


def cut_by_a_limit(events):
    wire = json.dumps(events)
    for whole, cut in {
        '"stop"': '"length"',
        '"end_turn"': '"max_tokens"',
        '"STOP"': '"MAX_TOKENS"',
        '"response.completed"': '"response.incomplete"',
    }.items():
        wire = wire.replace(whole, cut)
    events = json.loads(wire)
    if events[-1].get("type") == "response.incomplete":
        events[-1]["response"] |= {
            "status": "incomplete",
            "incomplete_details": {"reason": "max_output_tokens"},
        }
    return events


DROP_THE_REASON = ("openai_agents_on_chat", "agno", "livekit")
RAISE_AT_A_LIMIT = {"openai_agents": "response.incomplete", "strands": "maximum token limit"}


@pytest.mark.parametrize("name", RAISE_AT_A_LIMIT)
def test_a_limit_is_told_before_the_framework_raises(name, monkeypatch):
    async def consume(source):
        events = []
        with pytest.raises(Exception, match=RAISE_AT_A_LIMIT[name]):  # noqa: PT012
            async for event in smooth_stream(delay_in_ms=None)(source).events():
                events.append(event)
        return events

    with answering(name, DELTAS, monkeypatch, events=cut_by_a_limit) as url:
        assert outline(read(name, url, consume)) == [(TEXT, ["length"])]


@pytest.mark.parametrize(
    "name", [name for name in SOURCES if name not in (*DROP_THE_REASON, *RAISE_AT_A_LIMIT)]
)
def test_a_limit_ends_it_as_length(name, monkeypatch):
    cut = cut_by_a_limit(samples.anthropic())
    monkeypatch.setattr(samples, "anthropic", lambda: cut)  # for the source that is given its lines
    with answering(name, DELTAS, monkeypatch, events=cut_by_a_limit) as url:
        events, ending = events_of(name, url)
    assert (outline(events), ending) == ([(TEXT, ["length"])], "length")


# The items of the others do not say whose they are.
NAMELESS = ("gemini", "strands", "pydantic_ai", "agno")


@pytest.mark.parametrize("parallel", [False, True])
@pytest.mark.parametrize("name", AGENTS)
def test_a_run_with_a_tool_is_two_answers(name, parallel, monkeypatch):
    async def main():
        smooth = smooth_stream(delay_in_ms=None, dialect=AGENTS[name].dialect, parallel=parallel)
        async with AsyncExitStack() as stack:
            stream = smooth(await AGENTS[name].open(stack))
            return [event async for event in stream.events()], stream.ending

    with calling_and_answering(name, monkeypatch) as endpoint:
        events, ending = asyncio.run(main())
    assert HEIGHT.encode() in endpoint.requests[1].body, "the tool did not run"
    steps = [(BEFORE, ["tool_call"]), (TEXT, ["finished"])]
    if name == "agno":  # a shape of one's own does not say where a response ends
        steps = [(BEFORE + TEXT, ["finished"])]
    assert (outline(events), ending) == (steps, "finished")
    said = [event for event in events if event.kind != "other"]
    assert {event.speaker for event in said} == {None if name in NAMELESS else "guide"}
    assert {event.answer for event in said if event.kind == "tool_call"} == {0}
    assert [event.kind for event in said if event.answer == 0][-1] == "end"


@pytest.mark.parametrize("name", ["openai_agents", "openai_responses_helper", "langchain_on_responses"])
def test_a_search_that_the_provider_runs_is_part_of_the_answer(name, monkeypatch):
    def with_a_search(events):
        action = {"type": "search", "query": "rainbows"}
        search = {"type": "web_search_call", "id": "s1", "status": "completed", "action": action}
        steps = [
            {"type": f"response.output_item.{step}", "output_index": 1, "item": search, "sequence_number": 0}
            for step in ("added", "done")
        ]
        events[-1]["response"]["output"].append(search)
        return [*events[:-1], *steps, events[-1]]

    with answering(name, DELTAS, monkeypatch, events=with_a_search) as url:
        events, ending = events_of(name, url)
    assert (outline(events), ending) == ([(TEXT, ["finished"])], "finished")


@pytest.mark.parametrize("name", ["openai_agents", "google_adk", "llama_index"])
def test_the_guides_loop_draws_another_framework(name, monkeypatch):
    draw = execute(snippet_with("docs/guides/events.md", "async def draw"), {})["draw"]

    async def main():
        async with AsyncExitStack() as stack:
            return await draw(await AGENTS[name].open(stack))

    with calling_and_answering(name, monkeypatch):
        first, second = asyncio.run(main())
    assert (first.speaker, first.text, first.ending) == ("guide", BEFORE, "tool_call")
    assert (second.speaker, second.text, second.ending) == ("guide", TEXT, "finished")
    assert (first.has_call, second.has_call) == (True, False)


def test_strands_pausing_for_a_person_ends_as_a_tool_call(monkeypatch):
    from strands import Agent, tool
    from strands.models.openai import OpenAIModel

    @tool(context=True)
    def tide(port: str, tool_context) -> str:
        """Ask a person for the height of the tide."""
        return tool_context.interrupt("height", reason=port)

    async def main():
        guide = Agent(OpenAIModel(model_id="m"), tools=[tide], callback_handler=None)
        stream = smooth_stream(delay_in_ms=None)(guide.stream_async("Hi"))
        return outline([event async for event in stream.events()]), stream.ending, stream.finish_reason

    with calling_and_answering("strands", monkeypatch):
        assert asyncio.run(main()) == ([(BEFORE, ["tool_call"])], "tool_call", "interrupt")
