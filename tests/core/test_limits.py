"""What one stream holds is bounded, and a huge delta is cut as it is needed."""

import asyncio
import re
from itertools import accumulate, count

import pytest

from tests.kit.chunks import chat_chunk, chunk, delta, texts
from tests.kit.runs import at_once, both_drivers, recut, virtually
from tests.kit.smoothers import drain, smoother
from wordpace import smooth_stream
from wordpace.core.limits import MAX_BYTES, MAX_CHARACTERS, MAX_ITEMS
from wordpace.core.slices import SLICE

MB = 2**20


def fill(core, item_at):
    """How many items it takes."""
    return next(number for number in count(1) if core.feed(item_at(number), 0) or number > 2 * MAX_ITEMS)


@pytest.mark.parametrize("parallel", [False, True])
@pytest.mark.parametrize(("size", "most"), [(2, MAX_ITEMS), (1024, MAX_CHARACTERS // 1024)])
def test_reading_pauses_at_the_limit_and_resumes_at_half(size, most, parallel):
    core = smoother(chunking="word", delay_in_ms=1000, parallel=parallel)
    held = fill(core, lambda n: delta("x" * (size - 1) + " ", run=f"r{n % 4 if parallel else 0}"))
    assert most <= held < most + 100
    for now in count():
        if not core.is_full():
            break
        held -= len(core.pull(now))
    assert most // 2 - 4 <= held < most // 2


def test_an_unfinished_piece_alone_does_not_pause_reading():
    assert fill(smoother(chunking="word"), lambda _: "x") > 2 * MAX_ITEMS


def test_metadata_without_text_does_not_pile_up():
    core = smoother(delay_in_ms=None)
    assert fill(core, lambda n: delta("", metadata={"n": n})) == MAX_ITEMS
    assert core.pull(0)


@pytest.mark.parametrize("light_first", [0, 1000])
@pytest.mark.parametrize(
    "heavy",
    [
        lambda: chunk("file", data=bytes(MB)),
        lambda: chunk("tool-result", rows=[{"cell": bytes(1000)} for _ in range(1000)]),
        lambda: delta("word ", audio="x" * MB),
    ],
    ids=["bytes", "rows", "metadata"],
)
def test_heavy_items_count_by_their_weight(heavy, light_first):
    core = smoother(delay_in_ms=None)
    for _ in range(light_first):
        core.feed(delta("word ", audio="x"), 0)
    assert MAX_BYTES // MB // 2 < fill(core, lambda _: heavy()) < 130
    drain(core, 0)
    assert not core.is_full()


def test_heavy_items_among_light_ones_are_found():
    item = chunk("file", data=bytes(MB))
    assert fill(smoother(), lambda n: item if n % 8 == 0 else chunk("raw")) < 8 * 150


@pytest.mark.parametrize("delay_in_ms", [None, "auto"])
def test_a_huge_delta_is_cut_as_it_is_needed(delay_in_ms):
    seen = []

    def detect(buffer):
        seen.append(piece := buffer[:1000])
        return piece

    core = smoother(delay_in_ms=delay_in_ms, chunking=detect)
    assert core.feed("word " * MB, 0)
    assert core.pull(0)
    assert len("".join(seen)) <= 2 * SLICE
    assert len("".join(text for _, text in drain(core, 0))) > 4 * MB
    assert not core.is_full()


def test_a_huge_delta_waits_for_room():
    core = smoother(delay_in_ms=1000, chunking="line")
    core.feed(("x" * 999 + "\n") * 5000, 0)
    drain(core, 0, until=0.5)
    assert MAX_CHARACTERS // 2 <= core._size()[0] < MAX_CHARACTERS


@both_drivers
def test_a_huge_delta_keeps_its_pieces_and_its_metadata(run):
    text = ("x" * 997 + "  \n ") * 300
    output = recut([chat_chunk("stop", role="assistant", content=text, logprobs={"content": [1]})], run=run)
    choices = [item["choices"][0] for item in output]
    assert [choice["delta"].get("content") for choice in choices] == [*re.findall(r"\S+\s+", text), ""]
    assert [at for at, choice in enumerate(choices) if "role" in choice["delta"]] == [0]
    assert [at for at, choice in enumerate(choices) if choice["logprobs"]] == [300]


def test_a_slice_splits_no_grapheme_however_late_it_is():
    core = smoother(chunking="character")
    core.feed("x" + ("e" + "\u0301" * 99) * 2000, 0)
    assert all(end % 100 == 1 for end in accumulate(len(text) for _, text in drain(core, 60)))


@both_drivers
def test_a_chunker_that_fails_in_a_huge_delta_loses_no_text(run):
    text = "word " * SLICE
    result = run(at_once([delta(text), delta("never read")]), chunking=lambda _: 1 / 0)
    assert ("".join(texts(result.items)), type(result.error), result.closes) == (text, ZeroDivisionError, 1)


@virtually
async def test_other_tasks_run_while_a_huge_delta_is_cut():
    async def source():
        yield ("x" * 99 + " ") * 10_000

    async def tick():
        while True:
            ticks.append(len(pieces))
            await asyncio.sleep(0)

    ticks, pieces, ticking = [], [], asyncio.create_task(tick())
    async for piece in smooth_stream(chunking="word", delay_in_ms=None)(source()):
        pieces.append(piece)
    ticking.cancel()
    assert len(set(ticks)) > 10


def test_a_huge_delta_keeps_its_last_metadata_once_and_what_follows_it():
    item = chat_chunk(content="x" * (SLICE + 5) + " word" * SLICE, logprobs={"content": [1]})
    item["choices"] += chat_chunk("stop", index=1)["choices"] + chat_chunk(index=2, content="end")["choices"]
    choices = [each["choices"][0] for each in recut([item], "line")]
    assert [choice["logprobs"] for choice in choices if choice["index"] == 0][-2:] == [None, {"content": [1]}]
    assert [choice["index"] for choice in choices[-2:]] == [1, 2]


def test_a_slice_ends_where_a_word_does():
    text = "x" * (SLICE - 1) + "    a" + "y" * (2 * SLICE)
    assert recut([text])[0] == "x" * (SLICE - 1) + "    "


def test_what_an_item_shares_with_itself_or_the_program_is_no_weight():
    blob = bytes(1000)
    item = chunk("raw", copies=[blob, [blob] * 90], module=pytest, call=recut)
    assert fill(smoother(), lambda _: item) == MAX_ITEMS


def test_only_so_many_running_totals_wait_behind_an_unfinished_word():
    core = smoother(chunking="word", delay_in_ms=None)
    core.feed(chat_chunk(content="unfinis"), 0)
    for number in range(40):
        core.feed(chat_chunk(usage={"total_tokens": number}), 0)
    assert core.wake_at() <= 0
