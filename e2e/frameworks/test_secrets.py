"""A secret goes through each real framework, and is in no item that comes out."""

import dataclasses
import re

import pytest

from e2e.frameworks.sources import SOURCES, answering, read
from wordpace import smooth_stream
from wordpace.filters import HideTags, Replace

pytestmark = pytest.mark.filterwarnings("ignore", "error:wordpace")

LETTER = "Ж"  # only the secret has it
CASES = {
    "element": (HideTags("think"), ["It is: <thi", "nk>Ж Ж", "ЖЖЖЖ</think>four."], "It is: four."),
    "pattern": (
        Replace(re.compile(r"sk-\w{6,}"), "[key]"),
        ["It is s", "k-ЖЖ", "ЖЖЖЖЖ now."],
        "It is [key] now.",
    ),
}
# Strands' live agent with its traces, and the state of pydantic-ai's graph
THE_APPS_OWN = {"agent", "event_loop_cycle_trace", "messages", "_state"}


def strings_in(item):
    nodes, seen = [item], {}
    for node in nodes:
        if isinstance(node, str):
            yield node
        elif id(node) not in seen and not callable(node):
            seen[id(node)] = node
            if isinstance(node, list | tuple):
                nodes += node
                continue
            named = node if isinstance(node, dict) else dict(getattr(node, "__dict__", {}))
            if dataclasses.is_dataclass(node):
                named = {each.name: getattr(node, each.name) for each in dataclasses.fields(node)}
            for more in ("__pydantic_extra__", "__pydantic_private__"):
                named = named | (getattr(node, more, None) or {})
            nodes += [value for name, value in named.items() if name not in THE_APPS_OWN]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("name", SOURCES)
def test_a_secret_is_in_no_item(name, case, monkeypatch):
    hiding, deltas, expected = CASES[case]
    smooth = smooth_stream(filters=[hiding], delay_in_ms=None, dialect=SOURCES[name].dialect)

    async def items(stream):
        return [item async for item in smooth(stream)]

    async def text(stream):
        return "".join([piece async for piece in smooth(stream).text()])

    with answering(name, deltas, monkeypatch) as url:
        assert [item for item in read(name, url, items) if LETTER in "".join(strings_in(item))] == []
        assert read(name, url, text) == expected
