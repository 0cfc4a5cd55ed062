"""Every field that an SDK declares is classified, and one that no one has classified does no harm."""

import pytest
from ag_ui import core as ag_ui
from openai.types import beta, responses
from openai.types.responses import responses_server_event
from pydantic_ai import PartDeltaEvent, ThinkingPartDelta

from tests.dialects.checks import check_pieces, stream_of, unclassified_fields
from tests.dialects.oracles import TO_SDK
from tests.kit import samples
from tests.kit.chunks import chat_chunk
from tests.kit.objects import OF_SDKS, anthropic_json, openai_chat
from tests.kit.runs import recut


def events_of(module, *kinds):
    """One of each of the module's event classes that have these types."""
    return [
        model.model_construct(type=kind, delta="text")
        for model in (getattr(module, name) for name in dir(module))
        if "type" in getattr(model, "model_fields", ()) and isinstance(model, type)
        for kind in kinds
        if f"'{kind}'" in str(model.model_fields["type"].annotation)
    ]


RESPONSES = [
    f"response.{name}.delta"
    for name in ("output_text", "refusal", "reasoning_text", "reasoning_summary_text")
]
AG_UI = [f"{kind}_MESSAGE_{step}" for kind in ("TEXT", "REASONING") for step in ("CONTENT", "CHUNK")]
VARIANTS = {
    "responses": lambda: events_of(responses, *RESPONSES),
    "responses on a WebSocket": lambda: events_of(responses_server_event, *RESPONSES),
    "responses with agents": lambda: events_of(beta, *RESPONSES),
    "ag-ui": lambda: events_of(ag_ui, *AG_UI),
    "anthropic": lambda: [TO_SDK["anthropic"](samples.anthropic()[2])],
    "ollama": lambda: [TO_SDK["ollama"]({"response": "text", "done": False})],
    "pydantic-ai": lambda: [PartDeltaEvent(index=0, delta=ThinkingPartDelta(content_delta="text"))],
}


@pytest.mark.parametrize("name", OF_SDKS)
def test_an_sdks_objects(name):
    assert unclassified_fields(stream_of(OF_SDKS[name])[0]) == []
    check_pieces(OF_SDKS[name])


@pytest.mark.parametrize("name", VARIANTS)
def test_an_sdks_other_text_events(name):
    assert set(map(tuple, map(unclassified_fields, VARIANTS[name]()))) == {()}


def test_a_new_field_in_an_sdk_is_found():
    (chunk,) = openai_chat(0, "text")

    class Newer(type(chunk)):
        tenant: str | None = None

    assert unclassified_fields(Newer(**dict(chunk))) == ["tenant"]


each_format = pytest.mark.parametrize("delta", [lambda text: chat_chunk(content=text), anthropic_json])


@each_format
@pytest.mark.parametrize("name", ["tenant_id", "threadId", "speaker", "lane_index"])
def test_a_new_identifier_is_on_every_piece_and_keeps_texts_apart(delta, name):
    def said(*pairs):
        return [delta(text) | {name: who} for who, text in pairs]

    output = recut(said((1, "Your "), (1, "balance i"), (2, "Dear Bob,"), (1, "s 5")))
    assert output == said(
        (1, "Your "), (1, "balance "), (1, "i"), (2, "Dear "), (2, "Bob,"), (1, "s "), (1, "5")
    )


@each_format
def test_a_delta_is_not_cut_if_a_field_is_new_on_it(delta):
    def said(*pairs):
        return [delta(text) | {"room": room} for room, text in pairs]

    output = recut(said(("a", "w x"), ("a", "y z"), ("b", "v w")))
    assert output == said(("a", "w x"), ("a", "y "), ("a", "z"), ("b", "v "), ("b", "w"))
