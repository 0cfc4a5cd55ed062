"""The small limits that keep work and memory bounded on odd input. Each is tried just past its value."""

import pytest

from tests.asgi.exchange import exchange
from tests.kit.runs import recut, run_async, spaced
from tests.kit.servers import sse
from tests.test_long_streams import bytes_held_by
from wordpace import smooth_stream
from wordpace.asgi.codecs.filtered import FilteredStream
from wordpace.asgi.cut_json import values_in
from wordpace.chunking.base import MAX_PIECE, worth_rescanning
from wordpace.core.slices import SLICE, _slice_end
from wordpace.dialects.copies import _quickly_found_strings
from wordpace.dialects.fields import copy_containers
from wordpace.dialects.outputs import Passing
from wordpace.errors import UnreadableError
from wordpace.filters import HideTags, StripMarkdown
from wordpace.markdown.addresses import with_mailbox
from wordpace.markdown.long_spans import spans_of
from wordpace.pushing.inbox import Inbox, _characters_in
from wordpace.views.unshown import Unshown

# Filters


def test_a_tag_that_never_closes_goes_out_as_text():
    text = '<think a="' + "x" * 1000
    assert HideTags("think").feed(text) == text


def test_a_glued_opener_does_not_hold_up_an_endless_word():
    stripper = StripMarkdown()
    assert "".join(map(stripper.feed, "un*" + "b" * 100)).startswith("un*bbb")


def test_a_closer_far_from_its_opener_is_text():
    stripper = StripMarkdown()
    said = stripper.feed("**bold " + "word " * 4000 + "end**s") + stripper.end()
    assert said.endswith("end**s")


def test_only_the_start_of_a_long_thought_is_remembered():
    deltas = ["<think>", *["hmm " * 2500] * 40, "</think>\nOne two ", "three"]
    with smooth_stream(delay_in_ms=None, filters=[HideTags("think")])(deltas) as stream:
        assert "".join(stream).split()[-1] == "three"
        assert bytes_held_by(stream) < 200_000


def test_ever_new_ids_hold_text_back_only_for_a_few_deltas():
    texts = ["<", *["word "] * 40]
    chunks = [{"type": "AIMessageChunk", "content": text, "id": f"m{n}"} for n, text in enumerate(texts)]
    result = run_async(spaced(chunks, 0.001), delay_in_ms=None, filters=[HideTags("think")])
    assert result.read_when_shown[0] <= 10


# Cutting


def test_a_slice_ends_even_within_an_endless_grapheme():
    assert _slice_end("e" + "\u0301" * 10 * SLICE, 0) < 2 * SLICE


def test_text_is_scanned_again_before_it_is_cut_for_its_length():
    assert worth_rescanning(MAX_PIECE, last_scanned=MAX_PIECE - 1)


def test_a_long_text_in_brackets_is_no_citation():
    assert recut(["[1, 2] a"], "markdown")[0] == "[1, 2] "
    assert recut(["[" + "word " * 8 + "] a"], "markdown")[0] == "[word "


def test_a_mailbox_has_at_most_64_characters():
    assert with_mailbox("a" * 100 + "@b.org", 100) == 36


@pytest.mark.parametrize(("words", "spans"), [(3000, 1), (4000, 0)])
def test_a_closer_is_looked_for_only_so_far_beyond_a_message(words, spans):
    assert len(spans_of("**" + "word " * words + "end**", 100, is_complete=True)) == spans


def test_only_the_latest_openers_are_paired():
    assert len(spans_of("*a " * 100 + "b* " * 100, 100, is_complete=True)) == 32


# Items


def test_an_item_that_holds_itself_can_be_copied():
    item = {}
    item["itself"] = item
    assert copy_containers(item) is not item


def test_a_large_field_is_left_to_the_full_search_for_copies():
    assert _quickly_found_strings([[["a"]] * 10]) == ["a"] * 10
    assert _quickly_found_strings([[["a"]] * 1000]) is None


def test_a_written_item_is_measured_only_so_far():
    assert _characters_in(["a"] * 5000) < 1000


def test_a_writer_has_no_room_behind_one_long_text():
    inbox = Inbox(on_change=lambda: None, new_changes=None)
    inbox.put("x" * 100_000)
    assert not inbox.has_room()


def test_a_view_keeps_only_the_latest_items_without_text():
    unshown = Unshown()
    for number in range(100):
        unshown.add(Passing(number), size=0)
    assert unshown.items() == list(range(36, 100))


# The middleware


def test_only_the_first_values_of_broken_json_are_read():
    assert len(list(values_in(b"{x" * 1000))) == 100


def test_broken_json_may_be_nested_only_so_deeply():
    with pytest.raises(UnreadableError, match="nested too deeply"):
        list(values_in(b"[" * 1001))


def test_an_event_remembers_only_the_latest_signals():
    events = FilteredStream(plain_text=True).feed(b"data: [WAIT]\n\n" * 100 + b"data: Hi\n\n")
    assert len(events[-1].frame.earlier_signals) == 32


def test_the_log_names_only_so_many_fields_and_only_their_starts(caplog):
    inner = {f"key{number}" + "x" * 1000: 1 for number in range(10)}
    exchange(sse([{f"field{number}": inner for number in range(30)}]))
    (message,) = caplog.messages
    assert (message.count(".key"), "x" * 60 in message) == (30, False)
