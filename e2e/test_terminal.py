"""The terminal example in a pseudo-terminal of 24 rows, read through a terminal emulator."""

import os
import pty
import re
import select
import signal
import subprocess
import sys
import termios
from contextlib import contextmanager

import pyte
import pytest

from e2e.test_python_uis import ANSWER, EXAMPLES, MANY_STEPS, QUIET, letters
from tests.kit.chunks import chat_chunk
from tests.kit.processes import heeding_ctrl_c
from tests.kit.servers import PATIENCE, serving, sse

ROWS, COLUMNS = 24, 80


class Terminal:
    def __init__(self, descriptor, process):
        self.descriptor, self.process = descriptor, process
        self.screen = pyte.HistoryScreen(COLUMNS, ROWS, history=10_000)
        self.stream = pyte.ByteStream(self.screen)
        self.frames = []

    def text(self):
        """The scrollback, and then the screen."""
        above = ["".join(row[column].data for column in range(COLUMNS)) for row in self.screen.history.top]
        return "\n".join(line.rstrip() for line in [*above, *self.screen.display]).rstrip()

    def read_until(self, pattern):
        while not re.search(pattern, self.text()):
            assert select.select([self.descriptor], [], [], PATIENCE)[0], self.text()
            for frame in re.split(rb"(?=\r\x1b\[2K)", os.read(self.descriptor, 65536)):  # Rich's redraw
                self.stream.feed(frame)
                self.frames.append("\n".join(self.screen.display))

    def answer(self):
        self.read_until(r"(?s)You:.*You:$")
        return self.text().partition("Rainbows?")[2].removesuffix("You:").strip()


@contextmanager
def asking(endpoint=None):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (ROWS, COLUMNS))
    environment = QUIET | {"TERM": "xterm", "COLUMNS": str(COLUMNS), "LINES": str(ROWS), "PYTHONUTF8": "1"}
    environment |= {"MODEL": "m", "OPENAI_BASE_URL": endpoint.url} if endpoint else {}
    command = [sys.executable, EXAMPLES / "terminal_chat.py"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        try:
            terminal = Terminal(ours, process)
            terminal.read_until("You:")
            os.write(ours, b"Rainbows?\n")
            yield terminal
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def test_the_written_answer_grows_in_many_steps():
    with asking() as terminal:
        assert letters(terminal.answer()) == letters(ANSWER)
    assert len(set(terminal.frames)) > MANY_STEPS
    assert not any("*" in frame for frame in terminal.frames)


@pytest.mark.parametrize(
    ("opening", "line", "count"),
    [("", "Line {}.\n\n", 60), ("", "- Line {}.\n", 120), ("```\n", "Line {}.\n", 120)],
    ids=["paragraphs", "list", "code"],
)
def test_an_answer_of_five_screens_flows_to_its_end(opening, line, count):
    texts = [opening, *(line.format(number) for number in range(count)), opening]
    body = [part for text in texts for part in (*sse([chat_chunk(content=text)]), 4 / count)]
    with serving([*body, *sse([chat_chunk("stop")])]) as endpoint, asking(endpoint) as terminal:
        assert re.findall(r"Line (\d+)\.", terminal.answer()) == [str(number) for number in range(count)]
    newest = {int(found[-1]) for frame in terminal.frames if (found := re.findall(r"Line (\d+)\.", frame))}
    for screenful in range(5):
        assert sum(number * 5 // count == screenful for number in newest) >= 3, sorted(newest)


def test_the_model_s_text_stays_text():
    body = sse([chat_chunk(content="one \x1b]0;title\x07 &#27;]0;x [red]two \ud83d"), chat_chunk("stop")])
    with serving(body) as endpoint, asking(endpoint) as terminal:
        assert terminal.answer().endswith("[red]two \ufffd")
    assert not terminal.screen.title


def test_a_broken_answer_stays_and_it_says_what_happened():
    with serving(sse([chat_chunk(content="one tw")]), ending="die") as endpoint, asking(endpoint) as terminal:
        assert terminal.answer() == "one tw\nThe connection to the model failed."


@heeding_ctrl_c()
def test_ctrl_c_keeps_the_text_and_closes_the_call():
    with (
        serving(sse([chat_chunk(content="one ")]), ending="linger") as endpoint,
        asking(endpoint) as terminal,
    ):
        terminal.read_until("one")
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.answer() == "one\nStopped."
        assert endpoint.client_left.wait(PATIENCE)
        assert not terminal.screen.cursor.hidden
