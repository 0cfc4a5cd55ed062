"""The guide to events runs as it is written, with a stand-in for the model."""

import json
import threading
from functools import partial

import pytest

from tests.kit import samples
from tests.kit.docs import execute, snippet_with
from tests.kit.servers import PATIENCE, serving, sse
from tests.kit.wire import point_sdks_at

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore", "error:wordpace")]

PAGE = "docs/guides/events.md"


def response(name, thought, text=None):
    """Return the events of a response that thinks, and then says the text or else calls the tool."""
    created, *_, completed = samples.openai_responses()
    reasoning = {"type": "reasoning", "id": f"rs_{name}", "summary": []}
    message = {"type": "message", "id": f"msg_{name}", "role": "assistant", "content": []}
    call = {"type": "function_call", "id": "fc_1", "call_id": "1", "name": "tide", "arguments": ""}
    first = {"output_index": 0, "item_id": reasoning["id"], "summary_index": 0}
    second = {"output_index": 1, "item_id": message["id"], "content_index": 0}
    steps = [
        ("output_item.added", {"output_index": 0, "item": reasoning}),
        ("reasoning_summary_text.delta", first | {"delta": thought}),
        ("output_item.added", {"output_index": 1, "item": message if text else call}),
        ("output_text.delta", second | {"delta": text})
        if text
        else ("function_call_arguments.delta", second | {"delta": '{"port": "Brest"}'}),
    ]
    for event in (created, completed):
        event["response"] |= {"id": f"resp_{name}", "output": []}
    return sse(
        [created, *({"type": f"response.{kind}", **rest} for kind, rest in steps), completed], named=True
    )


class Model:
    """A body that suits each request. The poet does not finish until the pilot's first card has ended."""

    def __init__(self):
        self.endpoint = None
        self.pilot_has_called = threading.Event()

    def __iter__(self):
        # Each request is served by a thread of its own, and they may arrive in any order.
        request = next(each for each in self.endpoint.requests if each.thread is threading.current_thread())
        asked = json.dumps(json.loads(request.body)["input"])
        if "poet" in asked:
            *start, end = response("poet", "A rhyme, then.", "The sea is wide.")
            yield from start
            self.pilot_has_called.wait(PATIENCE)
            yield end
        elif "6.1 metres" in asked:
            yield from response("pilot2", "That is enough.", "Yes, at ten.")
        else:
            yield from response("pilot1", "I need the tide.")


class Requests(list):
    def append(self, request):
        request.thread = threading.current_thread()
        super().append(request)


def test_two_agents_are_drawn_at_once(monkeypatch):
    model, ended = Model(), []

    def show(_, card):
        if card.ending:
            ended.append(card.speaker)
            model.pilot_has_called.set()

    draw = execute(snippet_with(PAGE, "async def draw"), {})["draw"]
    with serving(model, requests=Requests()) as model.endpoint:
        point_sdks_at(model.endpoint.url, monkeypatch)
        cards = execute(snippet_with(PAGE, "def agent_named"), {"draw": partial(draw, show=show)})["cards"]
    cards.sort(key=lambda card: card.speaker)
    assert [tuple(vars(card).values()) for card in cards] == [
        ("pilot", "I need the tide.", "", True, "tool_call"),
        ("pilot", "That is enough.", "Yes, at ten.", False, "finished"),
        ("poet", "A rhyme, then.", "The sea is wide.", False, "finished"),
    ]
    assert ended[0] == "pilot"
    assert len(ended) == len(cards)
