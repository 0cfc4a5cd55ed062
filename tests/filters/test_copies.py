"""A copy of the model's text is known by its content, in any field, and nothing else in an item changes."""

import copy
import dataclasses
import json
import random
import re
from itertools import accumulate, pairwise
from types import MappingProxyType, SimpleNamespace

import pydantic
import pytest

from tests.asgi.exchange import dispatched, exchange
from tests.filters.test_secrets import LETTERS, RECORDS, as_json
from tests.kit import formats, objects
from tests.kit.chunks import chat_chunk, chunk, delta
from tests.kit.formats import FORMATS
from tests.kit.runs import recut, run_async, spaced
from tests.kit.servers import sse
from wordpace import Dialect, TextField, smooth_stream
from wordpace.filters import ExtractReasoning, HideTags, Replace, hidden

THINK = HideTags("think")
KEY = Replace(re.compile(r"sk-\w{6,}"), "[key]")
WITNESS = {"note": "Low tide at 6-12, <thinly> said", "n": [1, 2.5, None, True]}


def planted_in(item, value, chance):
    """A copy of the item, with the value under a random name at a random depth, and a witness beside it."""
    item = copy.deepcopy(item)
    nodes, dicts = [item], []
    for node in nodes:
        dicts += [node] * isinstance(node, dict)
        children = node.values() if isinstance(node, dict) else node
        nodes += [child for child in children if isinstance(child, dict | list | tuple)]
    value = {"witness": WITNESS, "said": value}
    for _ in range(chance.randrange(4)):
        value = chance.choice([[value], {random_name(chance): value}])
    chance.choice(dicts)[random_name(chance)] = value
    return item


def random_name(chance):
    return "x" + "".join(chance.choices("bcdfghjklmnpqrsvwz", k=6))


def story(name, hiding, seed):
    """The items of one answer, with copies of its text, and the text that should come out."""
    chance = random.Random(f"{name} {hiding} {seed}")
    secret = "".join(chance.choices(LETTERS, k=chance.randrange(9, 40)))
    marked, shown = (f"<think>{secret}</think>", "") if hiding is THINK else (f"sk-{secret}", "[key]")
    text, expected = f"So it is: {marked}, at high tide.", f"So it is: {shown}, at high tide."
    cuts = sorted(chance.sample(range(1, len(text)), chance.choice([1, 6, len(text) - 1])))
    tokens = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
    copies = chance.choice([tokens, list(accumulate(tokens))])
    record, items = RECORDS[name], []
    for number, (token, its_copy) in enumerate(zip(tokens, copies, strict=True)):
        said = [delta(token)] if name == "mastra" else as_json(record.token(number, token))
        items += [planted_in(each, its_copy, chance) for each in said]
    bare = secret if hiding is THINK else marked
    wholes = [text, f"It said: {text} That is all.", json.dumps({"text": text}), f"Noted: {bare}"]
    ending = [sample for sample in (record.block_end, record.end) if sample]
    items += [planted_in(as_json(each), chance.choice(wholes), chance) for each in ending]
    return items, expected, len(ending)


def without_copies(node):
    if isinstance(node, dict):
        is_planted = "witness" in node
        return {
            name: without_copies(each) for name, each in node.items() if not (is_planted and name == "said")
        }
    return [without_copies(each) for each in node] if isinstance(node, list | tuple) else node


def witnesses(node):
    if isinstance(node, dict):
        return [node["witness"]] if "witness" in node else witnesses(list(node.values()))
    return [found for each in node for found in witnesses(each)] if isinstance(node, list | tuple) else []


def check(name, items, output, expected, endings):
    serialised = json.dumps(output, ensure_ascii=False)
    escaped = [json.dumps(letter)[2:-1] for letter in LETTERS]
    assert not [each for each in (*LETTERS, *escaped) if each in serialised]
    assert "".join(map(RECORDS[name].text_of, output)) == expected
    assert all(each == WITNESS for each in witnesses(output))
    if name != "llama-index":  # whose text so far is made anew
        assert without_copies(output[-endings:]) == without_copies(items[-endings:])


def options_for(name, hiding):
    return {"filters": [hiding], "dialect": TextField("answer") if name == "text-field" else None}


every_format = pytest.mark.parametrize("name", [name for name in RECORDS if name != "str"])
either_hiding = pytest.mark.parametrize("hiding", [THINK, KEY], ids=["element", "pattern"])


@every_format
@either_hiding
def test_a_copy_in_any_field_of_the_items(name, hiding):
    for seed in range(4):
        items, expected, endings = story(name, hiding, seed)
        before = copy.deepcopy(items)
        kinds = {"kinds": ()} if seed == 3 else {}
        result = run_async(spaced(items, 0.01), **options_for(name, hiding), **kinds)
        assert (result.error, items) == (None, before)
        check(name, items, result.items, expected, endings)


@every_format
@either_hiding
def test_a_copy_in_any_field_with_a_view(name, hiding):
    items, expected, _ = story(name, hiding, 10)
    assert "".join(run_async(spaced(items, 0.01), text={}, **options_for(name, hiding)).items) == expected


@every_format
@either_hiding
def test_a_copy_in_any_field_on_the_wire(name, hiding):
    items, expected, endings = story(name, hiding, 20)
    script = [step for event in sse(items) for step in (event, 0.01)]
    body = exchange(script, smooth_stream(**options_for(name, hiding))).body
    check(name, items, [json.loads(data) for _, _, data in dispatched(body)], expected, endings)


# Single cases

WRITTEN, SHOWN = "<think>The SECRET is out</think>Four.", "Four."


def after_answer(item, filters=(THINK,), text=WRITTEN):
    return recut([chat_chunk(content=text), chat_chunk("stop"), item], filters=list(filters))[-1]


def test_labels_stay_as_they_are():
    labels = {
        "id": "c-1",
        "created_at": "2026-01-01",
        "signature": "12-34",
        "type": "a-1",
        "responseId": "12345678",
    }
    items = [chat_chunk(content=text) | labels for text in ("c-1", "12-34", "12345678")]
    filters = [Replace(re.compile(r"\d{8}"), "#"), Replace(re.compile(r"[-\d]"), "#")]
    output = recut([*items, chat_chunk("stop") | labels | {"page": "1-2"}], filters=filters)
    assert all(labels.items() <= item.items() for item in output)
    assert output[-1]["page"] == "1-2"


def test_a_string_that_merely_contains_a_token_is_no_copy():
    items = [
        chat_chunk(content=text) | {"hint": "the tide is in"} for text in ("<think>", "the tide", "</think>a")
    ]
    assert {item["hint"] for item in recut(items[:2], filters=[THINK])} == {"the tide is in"}


@pytest.mark.parametrize(
    "own",
    [
        {"tool_calls": [{"function": {"arguments": WRITTEN}}]},
        {"part": {"type": "tool_result", "content": WRITTEN}},
        {"messages": [{"role": "user", "content": WRITTEN}]},
        {"other": "<think>Never streamed</think>"},
    ],
)
def test_the_apps_own_places_and_other_text_stay(own):
    assert after_answer(own) is own


def test_a_quotation_from_a_thought_goes_and_one_from_the_answer_stays():
    shared, private = "Light bends in each drop of falling rain", "The SECRET is that nobody has ever checked"
    text = f"<think>Well now, let me think this over. {private}. {shared}.</think>{shared}."
    last = chat_chunk("stop") | {"quotes": [private, shared]}
    assert recut([chat_chunk(content=text), last], filters=[THINK])[-1]["quotes"] == ["", shared]


def test_a_match_is_known_without_what_must_stand_before_it():
    filters = [Replace(re.compile(r"(?<=key=)\w+"), "*")]
    assert after_answer({"parsed": {"key": "SECRET123"}}, filters, "key=SECRET123") == {
        "parsed": {"key": "*"}
    }


def test_held_text_is_not_in_an_item_that_overtakes_it():
    items = [chat_chunk(content="Use sk-SECRET"), {"type": "ping", "so_far": "Said: Use sk-SECRET"}]
    assert "SECRET" not in repr(recut(items, filters=[KEY]))


def test_a_thought_that_is_no_longer_remembered_is_still_filtered():
    text = "".join(f"<think>SECRET {number}</think>a" for number in range(hidden.MOST_REMEMBERED + 1))
    assert after_answer({"first": "b <think>SECRET 0</think>"}, text=text) == {"first": "b "}


def test_an_answer_that_is_too_long_to_keep_is_filtered_anew():
    text = "key " + "a " * 140_000
    assert after_answer({"all": text}, [Replace("key", "*")], text) == {"all": "*" + text[3:]}


def test_logprobs_go_at_any_depth_and_from_a_later_sum():
    def spelled(*tokens):
        return {"extra": {"raw": {"logprobs": [{"token": each} for each in tokens]}}}

    tokens = ["<think>", "SE", "CRET", "</think>", "a"]
    items = [chat_chunk(content=each) | spelled(each[:1], each[1:]) for each in tokens[:-1]]
    items += [chat_chunk(content="a") | spelled(*tokens), chat_chunk("stop") | spelled(*tokens)]
    assert "token" not in repr(recut(items, filters=[THINK]))


def test_logprobs_stay_if_nothing_was_hidden():
    last = chat_chunk("stop", logprobs={"content": [{"token": "It works"}]})
    assert (
        recut([chat_chunk(content="It works"), chat_chunk(content=" well"), last], filters=[KEY])[-1] is last
    )


def test_a_copy_of_the_second_text_is_not_beside_the_first():
    item = chat_chunk(reasoning_content="Hm", content="<think>SECRET") | {"raw": "<think>SECRET"}
    assert "SECRET" not in repr(recut([item], filters=[THINK]))


def test_a_copy_in_a_snapshot():
    snapshots = [{"text": text, "raw": text} for text in accumulate(["a <thi", "nk>SECRET", "</think>b c d"])]
    output = recut(snapshots, dialect=TextField("text"), cumulative=True, filters=[THINK])
    assert ("SECRET" in repr(output), output[-1]) == (False, {"text": "a b c d", "raw": "a b c d"})


@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    said: object


class Slotted:
    __slots__ = ("said",)

    def __init__(self, said):
        self.said = said


@pytest.mark.parametrize("holder", [Frozen, Slotted, SimpleNamespace])
def test_a_copy_in_an_object(holder):
    item = {"raw": holder(said=({WRITTEN}, MappingProxyType({"a": WRITTEN})))}
    assert after_answer(item)["raw"].said == ({SHOWN}, {"a": SHOWN})
    assert item["raw"].said[0] == {WRITTEN}


@pytest.mark.parametrize("wrap", [dict, Slotted])
def test_a_copy_in_the_last_of_many_objects(wrap):
    item = after_answer(wrap(said=[Slotted("Fine") for _ in range(500)] + [Slotted(WRITTEN)]))
    assert Dialect.get(item, "said", 500, "said") == SHOWN


def test_an_object_that_leads_to_the_whole_program_is_not_followed_far():
    class Endless:
        __slots__ = ("more",)
        looks = 0

        def __getattr__(self, name):
            Endless.looks += name == "more"
            assert Endless.looks < 1000
            return Endless() if name == "more" else object.__getattribute__(self, name)

    assert after_answer({"client": Endless(), "said": WRITTEN})["said"] == SHOWN


def test_a_copy_in_a_models_extra_and_private_fields():
    class Result(pydantic.BaseModel, extra="allow"):
        _raw: str = WRITTEN

    item = Result(more=WRITTEN)
    filtered = after_answer(item)
    assert (filtered.model_dump(), filtered._raw) == ({"more": SHOWN}, SHOWN)
    assert (item.more, item._raw) == (WRITTEN, WRITTEN)


def test_a_copy_in_a_tuple_that_is_held_at_two_depths():
    inner = (WRITTEN,)
    assert after_answer({"near": inner, "far": ((inner,),)}) == {"near": (SHOWN,), "far": (((SHOWN,),),)}


@pytest.mark.parametrize("holder", [Slotted, lambda said: [*range(200), [said]]])
def test_a_copy_beside_a_delta_in_what_a_quick_look_cannot_read(holder):
    (item,) = recut([chat_chunk(content=WRITTEN, signature=holder(WRITTEN))], filters=[THINK])
    kept = item["choices"][0]["delta"]["signature"]
    assert (kept.said if holder is Slotted else kept[-1][0]) == SHOWN


def test_held_text_is_not_beside_a_delta():
    items = [chat_chunk(content="A sk-SE"), chat_chunk(content="CRET1", signature="so far sk-SECRET1")]
    assert "SECRET" not in repr(recut(items, filters=[KEY]))


def test_the_users_message_in_a_repeat_stays():
    said = [{"role": role, "content": [{"text": "sk-abcdefgh"}]} for role in ("user", "assistant")]
    finish = chunk("finish", messages={"all": said})
    user, assistant = recut([delta("Hi"), finish], filters=[KEY])[-1]["payload"]["messages"]["all"]
    assert (user, assistant["content"]) == (said[0], [{"text": "[key]"}])


def test_an_item_that_refers_to_itself():
    holder = SimpleNamespace(said=WRITTEN)
    holder.own = ([holder],)
    filtered = after_answer(Slotted(holder)).said
    assert (filtered.said, filtered.own[0][0] is filtered, holder.said) == (SHOWN, True, WRITTEN)


@pytest.mark.parametrize("wrap", [lambda each: [each], lambda each: (each,)])
def test_an_item_that_is_very_deep(wrap):
    node = WRITTEN
    for _ in range(20_000):
        node = wrap(node)
    node = after_answer(Slotted(node)).said
    while not isinstance(node, str):
        node = node[0]
    assert node == SHOWN


def test_an_object_that_cannot_be_copied_does_not_go_out():
    class Singleton(Slotted):
        def __copy__(self):
            return self

    result = run_async(spaced([chat_chunk(content=WRITTEN), {"raw": Singleton(WRITTEN)}], 1), filters=[THINK])
    assert "cannot be copied without that text" in str(result.error)
    assert "".join(map(FORMATS["openai-chat"].text_of, result.items)) == SHOWN
    assert not [item for item in result.items if "raw" in item]


def claude_message(parent):
    message = {"model": "m", "content": [{"type": "text", "text": WRITTEN}]}
    return {"type": "assistant", "session_id": "s", "parent_tool_use_id": parent, "message": message}


OUTPUT = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": WRITTEN}]}
NEVER_STREAMED = [
    [claude_message("call1")],
    [formats.claude_result(result=WRITTEN)],
    [formats.response_event("output_item.added", item=OUTPUT)],
    [formats.response_event("created"), {"type": "conversation.item.retrieved", "item": OUTPUT}],
    [chat_chunk() | {"choices": [{"delta": {}, "message": {"content": WRITTEN}, "finish_reason": "stop"}]}],
    [
        {
            "object": "chat.completion",
            "choices": [{"message": {"content": WRITTEN, "reasoning_details": [{"text": "a"}]}}],
        }
    ],
    [
        {"type": "RUN_STARTED"},
        {"type": "MESSAGES_SNAPSHOT", "messages": [{"role": "assistant", "content": WRITTEN}]},
    ],
    [
        {
            "event_type": "step.start",
            "index": 0,
            "step": {"type": "model_output", "content": [{"text": WRITTEN}]},
        }
    ],
]


@pytest.mark.filterwarnings("ignore:wordpace has no dialect")
@pytest.mark.parametrize("items", NEVER_STREAMED)
def test_text_that_was_never_streamed(items):
    assert json.dumps(recut(items, filters=[THINK])) == json.dumps(items).replace(WRITTEN, SHOWN)


def test_the_text_on_an_interactions_step_start_is_text():
    items = [*NEVER_STREAMED[-1], *objects.gemini_interactions(0, " Yes.")]
    assert "".join(recut(items, text={}, filters=[THINK])) == "Four. Yes."


def test_a_match_in_each_of_several_reasoning_details():
    details = [
        {"type": "reasoning.text", "text": "sk-SECRET1 a"},
        {"type": "reasoning.summary", "summary": "sk-SECRET2 b"},
    ]
    output = recut([chat_chunk(reasoning_details=details), chat_chunk(content="Yes")], filters=[KEY])
    assert "SECRET" not in repr(output)
    assert repr(output).count("[key]") == 2


def test_a_copy_beside_a_thought_that_became_reasoning():
    items = [chat_chunk(content=WRITTEN), chunk("finish", object={"text": WRITTEN})]
    assert recut(items, filters=[ExtractReasoning("think")])[-1]["payload"]["object"] == {"text": SHOWN}


# Items in no known format


@pytest.mark.filterwarnings("ignore:wordpace has no dialect")
def test_an_unknown_item_with_a_whole_thought_is_filtered():
    items = [{"say": WRITTEN, "step": "1-2"}, {"say": "It works"}]
    assert recut(items, filters=[THINK, KEY]) == [{"say": SHOWN, "step": "1-2"}, items[1]]


@pytest.mark.parametrize(
    "tokens", [["<think>", "SECRET"], ["<thi", "nk>SECRET"], ["sk-SE", "CRET"], ["sk-SE", "CRET", " a"]]
)
def test_unknown_items_that_spread_hidden_text_are_refused(tokens):
    result = run_async(spaced([{"say": each} for each in tokens], 0.01), filters=[THINK, KEY])
    assert "TextField" in str(result.error)
    assert not re.search("SE|CRET", repr(result.items))


@pytest.mark.parametrize("others", [100, 3000])
def test_hidden_text_is_refused_after_any_number_of_other_fields(others):
    items = [{f"step {number}": "Done." for number in range(others)}, {"say": "<thi"}, {"say": "nk>SECRET"}]
    result = run_async(spaced(items, 0.01), filters=[THINK])
    assert "TextField" in str(result.error)
    assert result.items == items[:1]


@pytest.mark.filterwarnings("ignore:wordpace has no dialect")
def test_items_with_ever_new_fields_pass():
    items = [*({f"step {number}": "Done."} for number in range(1100)), "Hi"]
    assert recut(items, filters=[THINK]) == items


@pytest.mark.parametrize("start", ["<thi", "<think>Hm"])
def test_a_field_that_may_go_on_with_hidden_text_is_never_forgotten(start):
    others = {f"step {number}": "Done." for number in range(1100)}
    items = [{"say": "So. "}, {"say": start}, others, {"say": "nk>SECRET"}]
    result = run_async(spaced(items, 0.01), filters=[THINK])
    assert "TextField" in str(result.error)
    assert "SECRET" not in repr(result.items)


MAIL = Replace(re.compile(r"[\w.]+@[\w.]+|\b\d{4}\b|\d{16}"), "X")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["mail bob@example.com", "docs page"], ["mail X", "docs page"]),
        ([str(number) for number in range(10, 25)], None),
    ],
)
def test_an_apps_statuses_are_not_taken_for_deltas(values, expected):
    output = recut([*({"note": each} for each in values), "Hi"], filters=[MAIL])
    assert output == [*({"note": each} for each in expected or values), "Hi"]


def test_all_of_a_parsed_answer_is_the_models():
    parsed = {"user_id": "bob@example.com", "card": 4111111111111111, "pin": "1234", "amy@example.com": 7}
    last = after_answer(
        {"more": {"parsed": parsed, "keys": {"bob@example.com": 1}}}, [MAIL], json.dumps(parsed)
    )
    assert last["more"] == {"parsed": {"user_id": "X", "card": "X", "pin": "X", "X": 7}, "keys": {"X": 1}}


def test_text_that_was_only_held_is_no_secret():
    assert recut(["a@b.c ", "there", {"word": "there"}], filters=[MAIL])[-1] == {"word": "there"}


def test_an_answer_that_says_what_its_thought_did_stays():
    text = "<think>The answer is 42.</think>The answer is 42."
    assert after_answer({"final": "The answer is 42."}, text=text) == {"final": "The answer is 42."}
