"""Whole streams of each provider: re-cut, yet adding up to the same message."""

import copy
import re

import pytest

from tests.dialects.oracles import ACCUMULATORS, TO_SDK, as_dict, fold
from tests.kit.docs import execute, snippets
from tests.kit.runs import run_async, run_sync, spaced
from tests.kit.wire import streams

SETTINGS = {
    "defaults": (run_async, {}),
    "word": (run_sync, {"chunking": "word", "delay_in_ms": None}),
    "line": (run_async, {"chunking": "line", "delay_in_ms": 10}),
    "pairs": (run_sync, {"chunking": re.compile("..", re.DOTALL), "delay_in_ms": None}),
}


def cohere_dialect():
    """The one in the docs."""
    _, snippet = snippets("docs/sdks.md")[-1]
    return execute(snippet.partition("\nstream =")[0], {})["Cohere"]


def smoothed(format, items, run, options):
    result = run(spaced(items, 0.02), dialect=cohere_dialect() if format == "cohere" else None, **options)
    assert result.error is None
    return result.items


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("shape", ["dict", "sdk"])
@pytest.mark.parametrize(("format", "load"), streams(*TO_SDK))
def test_the_message_is_the_same(format, load, shape, setting):
    items = load() if shape == "dict" else list(map(TO_SDK[format], load()))
    before = copy.deepcopy(list(map(as_dict, items)))
    output = smoothed(format, items, *SETTINGS[setting])

    assert list(map(as_dict, items)) == before
    assert {type(item) for item in output} == {type(item) for item in items}
    assert fold(output) == fold(items)
    if accumulate := ACCUMULATORS.get(format):
        assert accumulate(output) == accumulate(items)


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["dict", "sdk"])
@pytest.mark.parametrize(("format", "load"), streams(*TO_SDK, real=()))
def test_every_delta_is_cut_anew(format, load, shape):
    items = load() if shape == "dict" else list(map(TO_SDK[format], load()))
    output = smoothed(format, items, run_async, {"chunking": re.compile(".", re.DOTALL), "delay_in_ms": None})
    for event in map(as_dict, output):
        is_delta = "delta" in (kind := event.get("type", "delta")) and "argument" not in kind
        for path, text in fold([event]).items() if is_delta else ():
            if path[-1] in (
                "text",
                "content",
                "thinking",
                "response",
                "delta",
                "reasoning",
                "reasoning_content",
            ):
                # Azure's filter results are an unknown field, and new on the first delta.
                is_first_of_azure = text == list("Capital") and "content_filter_results" in str(event)
                assert len(text) == 1 or "groundingMetadata" in path or is_first_of_azure, event
