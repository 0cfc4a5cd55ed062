"""The three example pages in Chromium, in front of a model that fails in each way."""

import json
import os
import re
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest
from playwright.sync_api import expect

from e2e.test_python_uis import QUIET
from tests.kit.chunks import chat_chunk
from tests.kit.data import ROOT
from tests.kit.processes import free_port, running
from tests.kit.servers import PATIENCE, serving, sse

expect.set_options(timeout=60_000)

TIMEOUT = 4


class App(NamedTuple):
    command: list[str]
    box: str
    waiting_sign: str
    stop: str


APPS = {
    "streamlit": App(
        ["-m", "streamlit", "run", "ui/streamlit_chat.py"],
        "textarea",
        "text=Waiting for the model",
        "button:has-text('Stop')",
    ),
    "gradio": App(["ui/gradio_chat.py"], "textarea", ".pending, .generating", "button.stop-button"),
    "useChat": App(["chat/app.py", "--model", "m"], "input", "role=status", "button:has-text('Stop')"),
}

HALF = sse([chat_chunk(content="Half an "), chat_chunk(content="answ")])
WHOLE = sse([chat_chunk(content="All is **well**."), chat_chunk("stop")])
SECRET = [json.dumps({"error": {"message": "Incorrect API key: sk-secret"}}).encode()]
REFUSAL = {"body": SECRET, "content_type": "application/json"}

FAILURES = {
    "401": ({**REFUSAL, "status": 401}, "The API key was not accepted."),
    "429": ({**REFUSAL, "status": 429}, "busy or over its quota"),
    "dropped": ({"body": HALF, "ending": "die"}, "The connection to the model failed"),
    "error": ({"body": [*HALF, b"data: %s\n\n" % SECRET[0]]}, "The connection to the model failed"),
    "unfinished": ({"body": HALF}, "broke off|connection to the model failed"),
    "length": ({"body": [*HALF, *sse([chat_chunk("length")])]}, "cut short"),
    "empty": ({"body": sse([chat_chunk("stop")])}, "gave no answer"),
    "mute": ({"body": [], "ending": "mute"}, f"said nothing for {TIMEOUT} seconds"),
    "stalled": ({"body": HALF, "ending": "linger", "chatter": b": hi\n\n"}, "said nothing"),
}


class Chat:
    def __init__(self, page, app, endpoint):
        self.page, self.app, self.endpoint = page, app, endpoint

    def ask(self, question, **answer):
        self.endpoint.__init__(url=self.endpoint.url, **answer)
        expect(self.page.locator(self.app.stop)).to_have_count(0)
        box = self.page.locator(self.app.box).first
        box.fill(question)
        box.press("Enter")

    def shows(self, pattern):
        expect(self.page.locator("body")).to_contain_text(re.compile(pattern))

    def takes_the_next_question(self):
        self.ask("Again?", body=WHOLE)
        expect(self.page.locator("strong", has_text="well")).to_be_visible()


@contextmanager
def serving_app(name, timeout):
    port, app = free_port(), APPS[name]
    with serving([]) as endpoint:
        ports = dict.fromkeys(["STREAMLIT_SERVER_PORT", "GRADIO_SERVER_PORT"], str(port))
        model = {"MODEL": "m", "OPENAI_BASE_URL": endpoint.url, "MODEL_TIMEOUT": str(timeout)}
        flags = ["--base-url", endpoint.url, "--port", port] if name == "useChat" else []
        command = [sys.executable, *app.command, *flags]
        with running(command, port, cwd=ROOT / "examples", env=QUIET | ports | model):
            yield app, endpoint, f"http://127.0.0.1:{port}"


@contextmanager
def opened(browser, server):
    app, endpoint, url = server
    with browser.new_page() as page:
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())  # web fonts
        page.goto(url)
        yield Chat(page, app, endpoint)


@pytest.fixture(scope="module", params=APPS)
def server(request):
    with serving_app(request.param, TIMEOUT) as server:
        yield server


@pytest.fixture
def chat(browser, server, request):
    with opened(browser, server) as chat:
        yield chat
        if folder := os.environ.get("WORDPACE_SCREENSHOTS"):
            chat.page.screenshot(path=Path(folder) / f"{request.node.name}.png")


@pytest.mark.parametrize("failure", FAILURES)
def test_it_says_what_happened_keeps_the_text_and_goes_on(chat, failure):
    answer, reason = FAILURES[failure]
    chat.ask("Rainbows?", **answer)
    if failure in ("mute", "stalled"):
        expect(chat.page.locator(chat.app.waiting_sign).first).to_be_visible()
    chat.shows(reason)
    assert not re.search("secret|Traceback", chat.page.locator("body").inner_text())
    chat.takes_the_next_question()
    chat.shows(reason)
    if answer["body"][:1] == HALF[:1]:
        chat.shows("Half an answ")
        assert b"Half an answ" in chat.endpoint.requests[-1].body
    assert b"The model" not in chat.endpoint.requests[-1].body


def test_stop_keeps_what_was_shown(chat):
    chat.ask("Rainbows?", body=HALF[:1], ending="linger", chatter=sse([chat_chunk(content="on ")])[0])
    chat.shows("Half an on on")
    chat.page.locator(chat.app.stop).click()
    assert chat.endpoint.client_left.wait(PATIENCE)
    chat.takes_the_next_question()
    chat.shows("Half an on on")


def test_gradio_stops_a_hanging_model_and_serves_a_second_tab_meanwhile(browser):
    with serving_app("gradio", 600) as server, opened(browser, server) as one, opened(browser, server) as two:
        one.ask("Rainbows?", body=HALF, ending="linger")
        one.shows("Half an")
        has_left = one.endpoint.client_left
        two.takes_the_next_question()
        one.endpoint.client_left = has_left
        one.page.locator(one.app.stop).click()
        assert has_left.wait(PATIENCE)
        one.takes_the_next_question()


def test_a_new_chat_leaves_a_refused_message_behind(browser):
    with serving_app("useChat", TIMEOUT) as server, opened(browser, server) as chat:
        chat.ask("Forbidden?", **REFUSAL, status=400)
        chat.shows(r"refused the request \(HTTP 400\)")
        chat.page.get_by_role("button", name="New chat").click()
        chat.takes_the_next_question()
        assert b"Forbidden" not in chat.endpoint.requests[-1].body
        expect(chat.page.get_by_role("alert")).to_have_count(0)
