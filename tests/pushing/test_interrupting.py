"""`writer.flush()` and `writer.clear()`"""

import asyncio
import threading
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.runs import virtually
from tests.kit.virtual_threads import virtual_threads
from wordpace import Sentences, smooth_stream
from wordpace.core.limits import MAX_ITEMS
from wordpace.filters import HideTags, StripMarkdown

VOICE = {"chunking": Sentences("en"), "delay_in_ms": None, "filters": [HideTags("think"), StripMarkdown()]}


@virtually
async def test_flush_ends_the_piece_in_hand():
    said = []
    async with smooth_stream(**VOICE).into(said.append) as writer:
        writer.write("Let me see *")
        writer.flush()
        writer.flush()
        await asyncio.sleep(0.001)
        assert said == ["Let me see *"]
        writer.write("Done")
    writer.flush()
    writer.clear()
    assert said == ["Let me see *", "Done"]


@pytest.mark.parametrize("parallel", [False, True])
@pytest.mark.parametrize("open_text", ["Thr", "<think>Hm", "\n```\ncode"])
@virtually
async def test_after_clear_the_next_turn_starts_clean(open_text, parallel):
    async def speak(sentence):
        said.append(sentence)
        await asyncio.sleep(1)

    said, stats = [], []
    async with smooth_stream(**VOICE, parallel=parallel, on_stats=stats.append).into(speak) as writer:
        writer.write("One. Two. More. " + open_text)
        await asyncio.sleep(0.5)
        writer.write("Unread. ")
        writer.clear()
        writer.write("Next.")
    assert (said, stats[0].characters, stats[0].outcome) == (["One. ", "Next."], 10, "finished")


@virtually
async def test_clear_does_not_wait_for_a_full_backlog_to_be_paced():
    said, now = [], asyncio.get_running_loop().time
    async with smooth_stream(delay_in_ms=100).into(said.append) as writer:
        for _ in range(MAX_ITEMS + 100):
            writer.write("old ")
        await asyncio.sleep(0.25)
        writer.clear()
        writer.write("new")
    assert (said, now() < 1) == (["old "] * 3 + ["new"], True)


@virtually
async def test_a_cumulative_writer_goes_on_from_its_next_snapshot():
    said = []
    async with smooth_stream(cumulative=True, delay_in_ms=100).into(said.append) as writer:
        writer.write("a b c ")
        await asyncio.sleep(0.05)
        writer.write("a b c d ")
        writer.clear()
        writer.write("a b c d e")
    assert (said[0], said[-1]) == ("a ", "a b c d e")


def check(steps, said):
    """Each step is a word, or for `clear()` how many pieces had been given when it returned."""
    turns, given_before = [[]], [0]
    for step in steps:
        if isinstance(step, str):
            turns[-1].append(step)
        else:
            turns.append([])
            given_before.append(step)
    number = {word: turn for turn, words in enumerate(turns) for word in words}
    heard = [[word for word in said if number[word] == turn] for turn in range(len(turns))]
    assert said == [word for words in heard for word in words]
    assert heard == [words[: len(some)] for words, some in zip(turns, heard, strict=True)]
    assert heard[-1] == turns[-1]
    for turn, count in enumerate(given_before):  # one piece may have been on its way to the callback
        assert all(number[word] >= turn for word in said[count + 1 :])


def interrupt(writer, random, said, sleep):
    steps = []
    for number in range(random.randint(1, 60)):
        action = random.choice(["write"] * 6 + ["flush", "clear", "wait", "wait"])
        if action == "write":
            writer.write(f"w{number} ")
            steps.append(f"w{number} ")
        elif action == "clear":
            writer.clear()
            steps.append(len(said))
        elif action == "flush":
            writer.flush()
        else:
            sleep(random.choice([0.001, 0.02, 2]))
    return steps


@given(seed=st.integers(), delay=st.sampled_from([None, 10]))
def test_only_what_clear_is_meant_to_drop_is_lost(seed, delay):
    said = []
    with (
        virtual_threads() as clock,
        smooth_stream(delay_in_ms=delay, chunking="word").into(said.append) as writer,
    ):
        steps = interrupt(writer, Random(seed), said, clock.sleep)
    check(steps, said)


@pytest.mark.parametrize("seed", range(20))
def test_and_so_from_a_real_thread(seed):
    smooth, said = smooth_stream(delay_in_ms=None, chunking="word"), []

    def pause(_):
        threading.Event().wait(0.0002)

    async def main():
        async with smooth.into(said.append) as writer:
            return await asyncio.to_thread(interrupt, writer, Random(seed), said, pause)

    check(asyncio.run(main()), said)
    said.clear()
    with smooth.into(said.append) as writer:
        steps = interrupt(writer, Random(seed), said, pause)
    check(steps, said)
