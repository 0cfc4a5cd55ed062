import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.kit.chunks import chat_chunk
from tests.kit.data import DATA
from tests.kit.servers import serving, sse
from wordpace.cli import app
from wordpace.cli.demo import ANSWER
from wordpace.recordings.format import read_recording

HOSTILE = "[bold red]a[/] :smile: \x1b]0;title\x07\x9b2J\ud83c"


def wordpace(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


def wobbles(output):
    rows = [line.split() for line in output.splitlines() if line.rstrip().endswith(" ms")]
    return {row[0]: float(row[-5]) for row in rows}


@pytest.fixture
def hostile_recording(tmp_path):
    (path := tmp_path / "hostile.jsonl").write_text("{}\n" + json.dumps({"t": 0, "text": HOSTILE}))
    return path


def test_the_piped_demo_is_plain_text_with_scores():
    output = wordpace("demo").output
    assert "simulated" in output
    assert ANSWER in output
    assert "\x1b" not in output
    assert wobbles(output)["adaptive"] < wobbles(output)["fixed"] < wobbles(output)["raw"]


def test_replay_takes_the_options_as_flags():
    scores = wobbles(wordpace("replay", DATA / "recording-v1.jsonl", "--chunking", "character").output)
    assert scores["adaptive"] < wobbles(wordpace("replay", DATA / "recording-v1.jsonl").output)["adaptive"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["replay", "missing.jsonl"], "missing.jsonl: No such file"),
        (["replay", __file__], "test_cli.py:1: expected one JSON object a line"),
        (["replay", __file__, "--delay-in-ms", "soon"], "delay_in_ms must be"),
        (["report", DATA / "recording-v1.jsonl", "missing.jsonl"], "missing.jsonl: No such file"),
        (["report", DATA], "Is a directory"),
        (["report", __file__, "--delay-in-ms", "-1"], "delay_in_ms must be"),
        (["report", __file__, "--delay-in-ms", "1e15"], "delay_in_ms must be 3,600,000 at most"),
        (["replay", __file__, "--max-lag-ms", "1e300"], "max_lag_ms must be 3,600,000 at most"),
        (["report", DATA / "recording-v1.jsonl", "--plot", "no-suffix"], "supported formats"),
        (["report", *[__file__] * 101, "--plot", "out.png"], "100 recordings at most"),
        (["report", DATA / "recording-v1.jsonl", "--plot", DATA / "no" / "out.png"], "cannot save"),
        (["record", "hi", "--model", "m", "-o", __file__], "already exists"),
    ],
)
def test_a_mistake_gets_a_message(arguments, message):
    result = wordpace(*arguments)
    assert result.exit_code == 1
    assert message in result.stderr


@pytest.fixture
def two_lumps(tmp_path):
    lumps = [json.dumps({"t": t, "text": "word " * 10}) for t in (0, 3600)]
    (path := tmp_path / "[red]$\\oops$\x1b.jsonl").write_text("\n".join(["{}", *lumps]))
    return path


def test_report_scores_each_pace_as_json(two_lumps):
    arguments = [two_lumps, DATA / "recording-v1.jsonl", "--json", "--delay-in-ms", 20, "--max-lag-ms", 200]
    report = json.loads(wordpace("report", *arguments).output)
    lumps, real = report["files"]
    assert lumps["file"] == str(two_lumps)
    assert (lumps["raw"]["wobble"], lumps["raw"]["max_lag"]) == (1, 0)
    assert (lumps["fixed"]["mean_lag"], lumps["fixed"]["last_lag"]) == (0.09, 0.18)
    assert report["overall"]["adaptive"]["max_lag"] <= 0.2
    assert report["overall"]["raw"]["wobble"] == pytest.approx((1 + real["raw"]["wobble"]) / 2, abs=1e-6)


def test_report_prints_a_table_for_each_file_and_for_all(two_lumps):
    output = wordpace("report", two_lumps, DATA / "recording-v1.jsonl").output
    rows = [line.split() for line in output.splitlines() if line.rstrip().endswith(" ms")]
    assert [row[0] for row in rows] == ["raw", "fixed", "adaptive"] * 3
    assert rows[0][1:5] == ["1.000", "100%", "0", "ms"]
    assert r"[red]$\oops$\x1b.jsonl" in output


def test_report_plots_each_file(two_lumps, tmp_path):
    wordpace("report", two_lumps, DATA / "recording-v1.jsonl", "--plot", tmp_path / "out.png")
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
    wordpace("report", two_lumps, DATA / "recording-v1.jsonl", "--plot", tmp_path / "out.svg")
    assert (tmp_path / "out.svg").read_text().count("<!-- adaptive -->") == 2


def test_a_recording_is_never_overwritten_by_a_plot(two_lumps):
    before = two_lumps.read_bytes()
    assert wordpace("report", "--plot", two_lumps, DATA / "recording-v1.jsonl").exit_code == 1
    assert two_lumps.read_bytes() == before


def test_piped_model_text_stays_text(hostile_recording):
    assert (
        r"[bold red]a[/] :smile: \x1b]0;title\x07\x9b2J\ud83c" in wordpace("replay", hostile_recording).output
    )


def test_model_text_stays_text_in_the_live_view(hostile_recording):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "wordpace", "replay", hostile_recording]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200", "LINES": "15", "PYTHONUTF8": "1"}
    with subprocess.Popen(command, stdout=theirs, env=environment), open(ours, "rb", buffering=0) as terminal:
        screen = b""
        while b"lone lumps" not in screen:
            screen += terminal.read(65536)
    os.close(theirs)
    assert "╭" in screen.decode(errors="ignore")
    assert rb"[bold red]a[/] :smile: \x1b]0;title\x07\x9b2J" in screen
    assert b"\x1b]0;" not in screen


@pytest.mark.parametrize(("ending", "exit_code"), [("end", 0), ("die", 1)])
def test_record_saves_what_arrives(tmp_path, ending, exit_code):
    chunks = [chat_chunk(role="assistant"), chat_chunk(reasoning_content="Hm."), chat_chunk(content=HOSTILE)]
    with serving(sse(chunks), ending=ending) as endpoint:
        result = wordpace("record", "hi", "--model", "m", "--base-url", endpoint.url, "-o", tmp_path / "r")
    assert result.exit_code == exit_code
    assert "\x1b" not in result.output
    assert [arrival[1:] for arrival in read_recording(tmp_path / "r")] == [
        ("Hm.", "reasoning"),
        (HOSTILE, "text"),
    ]


def test_record_reports_a_refusal_and_leaves_no_file(tmp_path):
    with serving(
        [b'{"error": {"message": "bad key"}}'], status=401, content_type="application/json"
    ) as endpoint:
        result = wordpace("record", "hi", "--model", "m", "--base-url", endpoint.url, "-o", tmp_path / "r")
    assert "bad key" in result.stderr
    assert not (tmp_path / "r").exists()
