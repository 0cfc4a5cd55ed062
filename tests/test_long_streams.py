"""A stream that goes on for ever, with ever new ids, speakers or classes, keeps no more and more of them."""

import dataclasses
import gc
import sys
from importlib import import_module
from itertools import count, islice
from types import FunctionType, ModuleType

import pytest

from tests.kit.chunks import chat_chunk
from wordpace import smooth_stream
from wordpace.filters import HideTags

# Each is made small, so that a short stream goes past it.
LIMITS = [
    "core.answers._MOST_ENDED",
    "core.answers._MOST_REMEMBERED",
    "core.answers.MAX_OPEN_LANES",
    "core.filtering._MOST_SET_ASIDE",
    "core.items._MOST_CLASSES",
    "core.parallel._IDLE_LANES_KEPT",
    "core.parallel.MAX_OPEN_LANES",
    "core.shared_lane.MAX_OPEN_LANES",
    "core.verdict._MOST_FAILURES",
    "dialects.formats.langgraph._MOST_MESSAGES",
    "dialects.formats.openai_responses._MOST_SUB_AGENTS",
    "dialects.response_ids._MOST_REMEMBERED",
    "dialects.shortcut._MOST_LANES",
    "dialects.shortcut._MOST_PRECEDENTS",
    "dialects.transcripts._MOST_KEPT",
    "views.unshown._MOST_WITHOUT_TEXT",
    "views.wholes._MOST_REMEMBERED",
]
FILTERED = {"filters": [HideTags("think")]}


def responses(number):
    return [
        each | {"id": f"c{number}"} for each in (chat_chunk(content=f"No. {number} "), chat_chunk("stop"))
    ]


def unfinished_responses(number):
    return [chat_chunk(content="One two") | {"id": f"c{number}"}]


def ended_choices(number):
    return [chat_chunk(index=number, content="One "), chat_chunk("stop", index=number)]


def failed_choices(number):
    return [chat_chunk(index=number, content="One "), chat_chunk("error", index=number)]


def shapes_of_delta(number):
    return [chat_chunk(content="One ") | {"model": f"m{number}"}]


def message_ids(number):
    return [{"type": "AIMessageChunk", "content": "One ", "id": f"m{number}"}]


def graph_messages(number):
    (chunk,) = message_ids(number)
    node = {"langgraph_node": "chat"}
    return [(chunk, node), (chunk, node), (chunk | {"content": "", "chunk_position": "last"}, node)]


def usage_between_texts(number):
    return [chat_chunk(content="One\n"), chat_chunk(usage={"total_tokens": number}) | {"choices": []}]


def whole_messages(number):
    return [{"type": "ai", "content": f"No. {number} ", "id": f"m{number}", "additional_kwargs": {}}]


def sub_agents(number):
    turn = {"session_id": "s", "turn_id": f"t{number}"}
    return [
        turn | {"type": "agent.session.turn.started", "turn": {"subagent_id": "a"}},
        turn | {"type": "agent.session.turn.output_text.delta", "delta": "One "},
        turn | {"type": "agent.session.turn.completed", "turn": {"status": "completed"}},
    ]


def classes(number):
    event = dataclasses.make_dataclass(f"Event{number}", ["type"])
    return [event("response.in_progress"), {"type": "response.output_text.delta", "delta": "One "}]


def bytes_held_by(stream):
    seen, nodes = {}, [stream]
    while nodes:
        node = nodes.pop()
        if id(node) not in seen and not isinstance(node, type | ModuleType | FunctionType):
            seen[id(node)] = node
            nodes += gc.get_referents(node)
    return sum(map(sys.getsizeof, seen.values()))


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    for limit in LIMITS:
        module, _, name = limit.rpartition(".")
        monkeypatch.setattr(import_module(f"wordpace.{module}"), name, 4)


def growth(make, view, **options):
    """Return how many bytes the stream holds on to for each further update."""
    source = (item for number in count() for item in make(number))
    with smooth_stream(delay_in_ms=None, chunking="word", read_ahead=False, **options)(source) as stream:
        updates = view(stream)
        sizes = []
        for _ in range(2):
            assert sum(1 for _ in islice(updates, 600)) == 600
            sizes.append(bytes_held_by(stream))
    return (sizes[1] - sizes[0]) / 600


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (responses, FILTERED),
        (unfinished_responses, {"parallel": True}),
        (ended_choices, {"parallel": True}),
        (failed_choices, {"parallel": True}),
        (shapes_of_delta, {}),
        (message_ids, FILTERED),
        (graph_messages, {}),
        (sub_agents, {}),
        (classes, {}),
    ],
)
def test_in_a_loop_over_the_items(make, options):
    assert growth(make, iter, **options) < 20  # an answer's filtered text is kept, up to a far limit


@pytest.mark.parametrize("make", [responses, graph_messages, whole_messages, usage_between_texts])
def test_in_a_view(make):
    assert growth(make, lambda stream: stream.text()) < 4
