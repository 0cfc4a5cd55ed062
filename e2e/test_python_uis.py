"""examples/ui, each run for real."""

import os
import pty
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from e2e.pages import watch
from tests.kit.chunks import chat_chunk
from tests.kit.data import ROOT
from tests.kit.processes import free_port, running
from tests.kit.servers import serving, sse

EXAMPLES = ROOT / "examples" / "ui"
ANSWER = subprocess.check_output(
    [sys.executable, "-c", "import model; print(model.ANSWER)"], cwd=EXAMPLES, text=True
)
QUIET = {name: value for name, value in os.environ.items() if name != "MODEL"} | {
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false",
    "STREAMLIT_SERVER_ADDRESS": "127.0.0.1",
    "STREAMLIT_SERVER_HEADLESS": "true",
}
MANY_STEPS = 3 * len(ANSWER) // 50  # its bursts have 50 characters


def letters(text):
    return re.sub(r"\W", "", text)


@pytest.mark.parametrize(
    ("command", "selector"),
    [
        (
            ["-m", "streamlit", "run", "streamlit_chat.py"],
            "[data-testid=stChatMessageContent] [data-testid=stMarkdown]",
        ),
        (["gradio_chat.py"], ":not(.thought) > [data-testid=bot]"),  # a thought is the "Answering" line
    ],
    ids=["streamlit", "gradio"],
)
def test_a_web_chat_grows_in_many_steps(command, selector, browser):
    port = free_port()
    environment = QUIET | {"STREAMLIT_SERVER_PORT": str(port), "GRADIO_SERVER_PORT": str(port)}
    with running([sys.executable, *command], port, cwd=EXAMPLES, env=environment), browser.new_page() as page:
        page.route(
            re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort()
        )  # such as web fonts
        page.goto(f"http://127.0.0.1:{port}")
        page.locator("textarea").first.fill("Rainbows?")
        seen = watch(page, selector)
        page.locator("textarea").first.press("Enter")
        expect(page.locator(selector).last).to_contain_text("the shadow of your head.", timeout=60_000)
        assert letters(seen()[-1]) == letters(ANSWER)
        assert len(seen()) > MANY_STEPS
        assert not any("*" in text for text in seen())


def terminal_frames(**environment):
    ours, theirs = pty.openpty()
    environment = QUIET | {"TERM": "xterm", "COLUMNS": "100", "LINES": "50", "PYTHONUTF8": "1"} | environment
    with (
        subprocess.Popen(
            [sys.executable, EXAMPLES / "terminal_chat.py"],
            stdin=subprocess.PIPE,
            stdout=theirs,
            env=environment,
        ) as process,
        open(ours, "rb", buffering=0) as terminal,
    ):
        process.stdin.write(b"Rainbows?\n")
        process.stdin.close()
        screen = b""
        while screen.count(b"You:") < 2:
            screen += terminal.read(65536)
    os.close(theirs)
    assert b"\x1b]" not in screen
    frames = screen.decode().rpartition("You:")[0].partition("You:")[2].split("\r\x1b[2K")
    return list(dict.fromkeys(re.sub(r"\x1b\[[?\d;]*\w", "", frame).strip() for frame in frames))


def test_the_terminal_chat_grows_in_many_steps():
    frames = terminal_frames()
    assert letters(frames[-1]) == letters(ANSWER)
    assert len(frames) > MANY_STEPS
    assert not any("*" in frame for frame in frames)


def test_the_chats_take_an_endpoint_and_its_text_stays_text():
    with serving(
        sse([chat_chunk(content="one \x1b]0;title\x07 &#27;]0;x [red]two"), chat_chunk("stop")])
    ) as endpoint:
        frames = terminal_frames(MODEL="m", OPENAI_BASE_URL=endpoint.url)
    assert frames[-1].endswith("[red]two")


def test_the_terminal_chat_keeps_a_broken_answer_and_says_what_happened():
    with serving(sse([chat_chunk(content="one tw")]), ending="die") as endpoint:
        frames = terminal_frames(MODEL="m", OPENAI_BASE_URL=endpoint.url)
    assert re.fullmatch(r"one tw\s+The connection to the model failed.*", frames[-1])
