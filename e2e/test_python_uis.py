"""The web pages of examples/ui, each run for real."""

import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from e2e.pages import watch
from tests.kit.data import ROOT
from tests.kit.processes import free_port, running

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
