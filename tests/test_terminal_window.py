"""A resize and Ctrl-C in a block taller than the screen. tmux is the terminal, since it wraps lines anew."""

import re
import shutil
import subprocess
import sys
import time
from functools import partial

import pytest

from tests.kit.servers import PATIENCE

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")]

PROGRAM = """
import pathlib, sys, time
from wordpace.terminal import MarkdownPrinter

text, separator = {"code": ("```\\n", "\\n"), "paragraph": ("", " ")}[sys.argv[1]]
try:
    with MarkdownPrinter() as printer:
        for number in range(80):
            text += f"word{number} " + "and so on " * 6 + separator
            printer.show(0, text)
            while number == 50 and not pathlib.Path("resized").exists():
                time.sleep(0.02)
        while True:  # so Ctrl-C is likely to come in the middle of an update
            printer.show(0, text)
            time.sleep(0.002)
except KeyboardInterrupt:
    print("Stopped.")
time.sleep(60)
"""


def run_tmux(folder, *arguments):
    command = ["tmux", "-S", "socket", "-f", "/dev/null", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def wait_for(tmux, text):
    """Return the history and the screen, once they have the text."""
    deadline = time.monotonic() + PATIENCE
    while True:
        shown = tmux("capture-pane", "-p", "-J", "-S", "-")
        if text in shown:
            return shown
        assert time.monotonic() < deadline, shown
        time.sleep(0.05)


@pytest.mark.parametrize(("kind", "width"), [("code", 30), ("paragraph", 30), ("paragraph", 120)])
def test_each_word_is_there_once_after_a_resize_and_ctrl_c(tmp_path, kind, width):
    tmux = partial(run_tmux, tmp_path)
    program = f"import sys; sys.path[:0] = {sys.path!r}\n{PROGRAM}"
    python = ["env", "-u", "COLUMNS", "-u", "LINES", sys.executable]  # those would fix the size for Rich
    tmux("new-session", "-d", "-x", "80", "-y", "24", *python, "-c", program, kind)
    try:
        wait_for(tmux, "word50")
        tmux("resize-window", "-x", str(width), "-y", "24")
        time.sleep(0.3)  # tmux tells the program a little later
        (tmp_path / "resized").touch()
        wait_for(tmux, "word79")
        tmux("send-keys", "C-c")
        shown = wait_for(tmux, "Stopped.")
    finally:
        tmux("kill-server")
    assert re.findall(r"word(\d+)", shown) == [str(number) for number in range(80)]
    assert re.sub(r"\s", "", shown).count("andsoon") == 80 * 6
