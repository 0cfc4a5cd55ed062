import asyncio
import importlib.util

import pytest

from tests.kit.data import DATA, SHARED, shared_files
from wordpace import smooth_stream
from wordpace.recordings import format
from wordpace.recordings.format import Arrival, RecordingError, read_recording
from wordpace.recordings.playback import replayed
from wordpace.recordings.scores import score
from wordpace.recordings.virtual_time import run_virtually

VERSION_1 = DATA / "recording-v1.jsonl"
ARRIVALS = [
    Arrival(0, "Think ", "reasoning"),
    Arrival(0.25, "first.", "reasoning"),
    Arrival(0.5, "Un café,\u2028"),
    Arrival(1.5, " 虹.\n"),
]


def test_version_1_opens_whole():
    assert read_recording(VERSION_1) == ARRIVALS


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b'"version": 1, ', b""),
    ],
    ids=["bom", "crlf", "cr", "blank lines", "no last newline", "no version"],
)
def test_a_file_as_people_save_it_reads_the_same(tmp_path, resave):
    (path := tmp_path / "saved.jsonl").write_bytes(resave(VERSION_1.read_bytes()))
    assert read_recording(path) == ARRIVALS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", ": the recording has no text"),
        (b'{"t": 0, "text": "a"}', ":1: the header is missing"),
        (b'{"version": 2}', ":1: this wordpace reads recordings of version 1, not 2"),
        (b'{}\n\n{"t": 0, "text": "a', ":3: expected one JSON object a line"),
        (b"{}\n[1]", ":2: expected a JSON object"),
        (b"{}\n" + b"[" * 100_000, ":2: this JSON is nested too deeply"),
        (b'{}\n{"t": NaN, "text": "a"}', ':2: "t" must be a number'),
        (b'{}\n{"t": Infinity, "text": "a"}', ':2: "t" must be a number'),
        (b'{}\n{"t": 1e11, "text": "a"}', ':2: "t" must be a number'),
        (b'{}\n{"t": "0", "text": "a"}', ':2: "t" must be a number'),
        (b'{}\n{"t": 2, "text": "a"}\n{"t": 1, "text": "b"}', ':3: "t" goes back in time'),
        (b'{}\n{"t": 0}', ':2: "text" must be a string'),
        (b'{}\n{"t": 0, "text": "a", "kind": "song"}', ':2: "kind" must be'),
        (b'{}\n{"t": 0, "text": "caf\xe9"}', ":2: this is not UTF-8"),
        ("{}".encode("utf-16"), ":1: this is not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_gives_the_line_and_cause(tmp_path, content, message):
    (path := tmp_path / "broken.jsonl").write_bytes(content)
    with pytest.raises(RecordingError) as caught:
        read_recording(path)
    assert str(caught.value).startswith(f"{path}{message}")


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (path := tmp_path / "huge.jsonl").open("wb") as file:
        file.truncate(format.MAX_BYTES + 1)
    with pytest.raises(RecordingError, match="64 MiB at most"):
        read_recording(path)


def test_lone_lumps_score_1_and_an_even_flow_near_0():
    lumps = [Arrival(2 * second, "x" * 200) for second in range(20)]
    even = [Arrival(step / 100, "x") for step in range(4000)]
    assert score(lumps, lumps).wobble == pytest.approx(1)
    assert score(lumps, even).wobble < 0.01
    assert score(lumps, even).max_lag == pytest.approx(1.99)


def test_scores_agree_with_the_yardstick_that_the_peers_were_scored_by():
    paths = shared_files("traces")[::10]
    spec = importlib.util.spec_from_file_location("yardstick", SHARED / "score.py")
    spec.loader.exec_module(yardstick := importlib.util.module_from_spec(spec))
    for recording in map(read_recording, paths):
        shown = replayed(recording, smooth_stream())
        timelines = (yardstick.timeline([arrival[:2] for arrival in each]) for each in (recording, shown))
        assert score(recording, shown)._asdict() == pytest.approx(yardstick.score(*timelines))


def test_a_virtual_clock_reports_a_wait_that_nothing_can_end():
    with pytest.raises(RuntimeError, match="every task is waiting"):
        run_virtually(asyncio.Event().wait())
