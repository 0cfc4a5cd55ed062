"""The same pieces as Mastra's smoothStream, except where those are wrong."""

import re

import pytest

from tests.kit.chunks import is_delta, texts
from tests.kit.data import mastra_cases
from tests.kit.runs import both_drivers, recut
from wordpace import Segmenter
from wordpace.mastra import chunk_from_json

CORE = mastra_cases("mastra-core")
DIFFERENCES = {case["name"]: case for case in mastra_cases("mastra-differences")}

DETECTORS = {
    "through-dot-space": lambda buffer: buffer[: buffer.index(". ") + 2] if ". " in buffer else None,
    "first-3-chars": lambda buffer: buffer[:3] if len(buffer) >= 3 else None,
}


def chunking_of(case):
    match case["chunking"]:
        case {"regex": pattern}:
            return re.compile(pattern)
        case {"detector": name}:
            return DETECTORS[name]
        case {"segmenter": locale, "granularity": granularity}:
            return Segmenter(locale, granularity=granularity)
        case name:
            return name


def comparable(items, case):
    """A Segmenter holds back its last segments, so other pieces may carry the metadata."""
    if "segmenter" not in case["chunking"]:
        return items
    pieces = [item["payload"]["text"] if is_delta(item) else item for item in items]
    return [piece for piece in pieces if piece]


@both_drivers
@pytest.mark.parametrize("case", CORE, ids=lambda case: case["name"])
def test_dicts_match(run, case):
    output = recut(case["input"], chunking_of(case), run)
    assert comparable(output, case) == comparable(case["output"], case)


@pytest.mark.parametrize("case", CORE, ids=lambda case: case["name"])
def test_typed_chunks_match(case):
    output = recut([chunk_from_json(item) for item in case["input"]], chunking_of(case))
    assert comparable([item.to_json() for item in output], case) == comparable(case["output"], case)


def acme(**fields):
    return {"providerMetadata": {"acme": fields}}


def tag(number):
    return {"metadata": {"tag": number}}


R2 = {"runId": "r2"}

# Each piece, with how its item differs from a bare delta of run r1.
RIGHT = {
    "metadata-overwritten": [("harbour ", tag(1)), ("", tag(2))],
    "metadata-disjoint-keys-not-merged": [("harbour ", {"metadata": {"a": 1}}), ("", {"metadata": {"b": 2}})],
    "metadata-overwritten-line": [("one two three\n", tag(1)), ("", tag(2)), ("", tag(3))],
    "provider-overwritten-leading-space-tokens": [
        ("Moss ", acme(n=1)),
        ("grows ", acme(n=2)),
        ("here", acme(n=3)),
    ],
    "provider-two-empty-deltas": ["done ", ("", acme(signature="s-1")), ("", acme(redacted="x-2"))],
    "provider-empty-object-erases": [("think ", acme(signature="s-1")), ("", {"providerMetadata": {}})],
    "metadata-moved-lookahead": ["slow", ("River", tag(1))],
    "runid-change-mid-buffer": ["one ", "tw", ("o ", R2), ("three", R2)],
    "runid-two-runs-same-id": ["alpha", ("beta ", R2)],
    "runid-empty-delta-relabels": ["mine"],
    "from-change-mid-buffer": ["one ", "tw", ("o ", {"from": "WORKFLOW"}), ("three", {"from": "WORKFLOW"})],
    "from-change-line": ["agent says ", ("user says\n", {"from": "USER"})],
    "metadata-crosses-run": [("", tag(1)), ("other ", R2)],
    "extra-payload-field-lost": [("harbour ", {"logprob": -0.5})],
    "segmenter-ja-word-cut": ["明日", "は", "図書館", "で", "本", "を", "読む", "。"],
    "segmenter-latin-word-cut": ["lighthouse", " ", "keeper"],
    "segmenter-thai-word-cut": ["แมว", "กิน", "ปลา"],
    "segmenter-zwj-emoji-cut": ["👩\u200d🚀", "!"],
    "segmenter-flag-cut": ["🇫🇷", "🇯🇵"],
    "segmenter-combining-cut": ["n", "e\u0301", "e"],
    "segmenter-sentence-cut": ["雨が降る。", "風も吹く。"],
    "segmenter-surrogate-cut": ["a", " ", "🌊", " ", "b"],
    "regex-dot-splits-surrogates": ["a", "🌊"],
}


def described(item):
    fields = {**item, **item["payload"]}
    bare = {"runId": "r1", "from": "AGENT"}
    notable = {
        name: value
        for name, value in fields.items()
        if name not in ("type", "payload", "id", "text") and bare.get(name) != value
    }
    return (fields["text"], notable) if notable else fields["text"]


@both_drivers
@pytest.mark.parametrize("name", DIFFERENCES)
def test_mastras_faults_are_not_repeated(run, name):
    case = DIFFERENCES[name]
    output = recut(case["input"], chunking_of(case), run)
    assert [described(item) for item in output if is_delta(item)] == RIGHT[name]
    assert output[len(texts(output)) :] == [item for item in case["input"] if not is_delta(item)]
