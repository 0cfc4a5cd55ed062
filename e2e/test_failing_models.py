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
from tests.kit import samples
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
        ".st-key-stop button:visible",
    ),
    "gradio": App(["ui/gradio_chat.py"], "textarea", "text=Answering", "button.stop-button"),
    "useChat": App(["chat/app.py", "--model", "m"], "textarea", "role=status", "button:has-text('Stop')"),
}

HALF = sse([chat_chunk(content="Half an "), chat_chunk(content="**answ")])
WHOLE = sse([chat_chunk(content="All is **well**."), chat_chunk("stop")])
SECRET = [json.dumps({"error": {"message": "Incorrect API key: sk-secret"}}).encode()]
REFUSAL = {"body": SECRET, "content_type": "application/json"}

ENDLESS = {"body": HALF[:1], "ending": "linger", "chatter": sse([chat_chunk(content="on ")])[0]}

FAILURES = {
    "401": ({**REFUSAL, "status": 401}, "The API key was not accepted."),
    "429": ({**REFUSAL, "status": 429, "headers": {"retry-after": "40"}}, "busy or over its quota"),
    "500": ({**REFUSAL, "status": 500}, "server failed or is overloaded"),
    "503": ({**REFUSAL, "status": 503}, "server failed or is overloaded"),
    "dropped": ({"body": HALF, "ending": "die"}, "The connection to the model failed"),
    "error": ({"body": [*HALF, b"data: %s\n\n" % SECRET[0]]}, "model failed"),
    "unfinished": ({"body": HALF}, "The connection to the model failed"),
    "length": ({"body": [*HALF, *sse([chat_chunk("length")])]}, "cut short"),
    "empty": ({"body": sse([chat_chunk("stop")])}, "gave no answer"),
    "blank": ({"body": sse([chat_chunk(content=" \n"), chat_chunk("stop")])}, "gave no answer"),
    "refusal": (
        {"body": sse([chat_chunk(refusal="I will not say."), chat_chunk("stop")])},
        "I will not say.",
    ),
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

    def is_done(self):
        expect(self.page.locator(self.app.stop)).to_have_count(0)
        return self.page.locator("body").inner_text()

    def takes_the_next_question(self):
        self.ask("Again?", body=WHOLE)
        expect(self.page.locator("strong", has_text="well")).to_be_visible()


@contextmanager
def serving_app(name, timeout, *flags):
    port, app = free_port(), APPS[name]
    with serving([]) as endpoint:
        ports = dict.fromkeys(["STREAMLIT_SERVER_PORT", "GRADIO_SERVER_PORT"], str(port))
        model = {
            "MODEL": "m",
            "OPENAI_API_KEY": "none",
            "OPENAI_BASE_URL": endpoint.url,
            "MODEL_TIMEOUT": str(timeout),
        }
        flags = [*(flags or ["--base-url", endpoint.url]), "--port", port] if name == "useChat" else []
        command = [sys.executable, *app.command, *flags]
        with running(command, port, cwd=ROOT / "examples", env=QUIET | ports | model) as process:
            yield app, endpoint, f"http://127.0.0.1:{port}"
            if name == "streamlit":  # it interrupts its script at each Stop
                assert "Traceback" not in process.log(), process.log()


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


def only(*names):
    return pytest.mark.parametrize("server", names, indirect=True, scope="module")


python_pages = only("streamlit", "gradio")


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
    if failure == "length" and chat.app is not APPS["useChat"]:  # a view then ends with the exact text
        chat.shows(r"Half an \*\*answ")
    elif answer["body"][:1] == HALF[:1]:
        chat.shows("Half an answ")
        assert b"Half an **answ" in chat.endpoint.requests[-1].body
        assert "**" not in chat.page.locator("body").inner_text()
    assert b"The model" not in chat.endpoint.requests[-1].body


def test_stop_keeps_what_was_shown(chat):
    chat.ask("Rainbows?", **ENDLESS)
    chat.shows("Half an on on")
    chat.page.locator(chat.app.stop).click()
    assert chat.endpoint.client_left.wait(PATIENCE)
    chat.shows("Stopped.")
    chat.takes_the_next_question()
    chat.shows("Half an on on")


def test_a_last_choice_without_a_delta(chat):
    last = chat_chunk() | {"choices": [{"index": 0, "finish_reason": None, "content_filter_results": {}}]}
    chat.ask("Rainbows?", body=[*WHOLE, *sse([last])])
    chat.shows("All is well.")
    expect(chat.page.locator(chat.app.stop)).to_have_count(0)
    assert not re.search("model failed|Error|went wrong", chat.page.locator("body").inner_text())


@only("useChat")
def test_usechat_keeps_the_model_s_html_as_text_and_fetches_no_image(chat):
    fetched, image = [], f"{chat.endpoint.url}/a.png"
    chat.page.on("request", lambda request: fetched.append(request.url))
    text = f'<b>bold</b> <img src="{image}"> ![a]({image})\n\n```\nx<y\n\n![b]({image})\n```\nThe end.'
    chat.ask("Rainbows?", body=sse([chat_chunk(content=text), chat_chunk("stop")]))
    chat.shows(r"<b>bold</b> <img src=[\s\S]*x<y[\s\S]*The end.")
    assert image not in fetched


ENDINGS = {
    "error": ({"body": [*HALF, *sse([chat_chunk("error")])]}, r"Half an answ[\s\S]*failed while it was"),
    "thought": ({"body": sse([chat_chunk(reasoning_content="Hm."), chat_chunk("length")])}, "length limit"),
    "half an emoji": ({"body": sse([chat_chunk(content="A \ud83d b \ud83d")])}, "A \ufffd b"),
    "empty deltas": (
        {"body": HALF, "ending": "linger", "chatter": sse([chat_chunk(role="assistant", content="")])[0]},
        r"Half an answ[\s\S]*said nothing",
    ),
}


@python_pages
@pytest.mark.parametrize("ending", ENDINGS)
def test_it_tells_the_real_cause(chat, ending):
    answer, reason = ENDINGS[ending]
    chat.ask("Rainbows?", **answer)
    chat.shows(reason)
    chat.takes_the_next_question()


@python_pages
def test_a_whole_answer_has_no_notice(chat):
    no_delta = chat_chunk() | {"choices": [{"index": 0, "finish_reason": "stop"}]}
    usage = chat_chunk() | {"choices": None, "usage": {"total_tokens": 3}}
    tails = [([WHOLE[1], *sse([usage])], "end"), (WHOLE[1:], "die"), (WHOLE[1:], "linger")]
    for number, (tail, ending) in enumerate([*tails, (sse([no_delta]), "end")]):
        text = sse([chat_chunk(content="Smile \ud83d"), chat_chunk(content=f"\ude0a {number}.")])
        chat.ask("Rainbows?", body=[*text, *tail], ending=ending)
        chat.shows(f"Smile 😊 {number}.")
        assert not re.search("The model|failed|Stopped|Error", chat.is_done())


@python_pages
def test_try_again_sends_the_question(chat):
    chat.ask("Rainbows?", **REFUSAL, status=429)
    chat.shows("busy")
    chat.ask("Halos?", body=[], ending="linger")
    expect(chat.page.locator(chat.app.waiting_sign).first).to_be_visible()
    chat.page.locator(chat.app.stop).click()
    chat.shows("Stopped.")
    chat.takes_the_next_question()
    messages = json.loads(chat.endpoint.requests[-1].body)["messages"]
    assert messages == [{"role": "user", "content": "Rainbows?\n\nHalos?\n\nAgain?"}]


@python_pages
def test_each_failure_has_its_cause_and_the_question_can_be_tried_again(chat):
    failures = [
        ({**REFUSAL, "status": 402}, "no credit left"),
        ({**REFUSAL, "status": 404}, "model was not found"),
        ({**REFUSAL, "status": 408}, "timed out"),
        ({"body": sse([chat_chunk("stop")])}, "gave no answer"),
        ({"body": sse([chat_chunk("ERROR")])}, "failed while it was"),
        ({"body": sse([chat_chunk("model_length")])}, "length limit"),
        ({"body": sse([chat_chunk("sensitive")])}, "content filter"),
    ]
    for number, (answer, cause) in enumerate(failures):
        chat.ask(f"Q{number}", **answer)
        chat.shows(cause)
    chat.is_done()
    chat.endpoint.__init__(url=chat.endpoint.url, body=WHOLE)
    chat.page.get_by_role("button", name="Try again").click()
    chat.shows("All is well")
    (message,) = json.loads(chat.endpoint.requests[-1].body)["messages"]
    assert message["content"].split() == [f"Q{number}" for number in range(len(failures))]
    assert "content filter" not in chat.is_done()


@python_pages
def test_the_question_shows_as_typed(chat):
    question = "What is 2*3*4 in __init__?\n    # <b>a</b> &amp; $$x$$ `y` :smile: \\* ![z](z.png)"
    chat.ask(question, body=WHOLE)
    chat.shows("All is well")
    assert question in chat.is_done()


RICH = """## Rainbows

Light **bends** in a `List<String>` of drops.
It bends twice.

$$x*y + y*z$$

```make
all:
\techo vec![1] ![b](b.png)
```

| Colour | Angle |
|-|-|
| Red | 42° |

- One
  - Two

The end."""


@python_pages
def test_the_framework_draws_the_markdown_as_written(chat):
    page = chat.page
    chat.ask("What is 2*3*4 in __init__?", body=sse([chat_chunk(content=RICH), chat_chunk("stop")]))
    chat.shows("The end.")
    chat.is_done()
    expect(page.locator(".katex annotation")).to_have_text("x*y + y*z")
    expect(page.locator("li li")).to_have_text("Two")
    assert "all:\n\techo vec![1] ![b](b.png)" in page.locator("pre").last.text_content()
    for name, width in {"desktop": 1280, "phone": 390}.items():
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_timeout(500)
        assert page.evaluate("document.documentElement.scrollWidth") == width
        if folder := os.environ.get("WORDPACE_SCREENSHOTS"):
            framework = next(key for key, app in APPS.items() if app is chat.app)
            page.screenshot(path=Path(folder) / f"{framework}-{name}.png")
    chat.takes_the_next_question()
    assert json.loads(chat.endpoint.requests[-1].body)["messages"][1]["content"] == RICH


@python_pages
def test_no_html_runs_and_no_image_is_fetched(chat):
    with serving([]) as stranger:
        url, own = stranger.url, "/gradio_api/file=a.png"
        answered = []
        chat.page.on("response", lambda response: answered.append(response.url))
        ways = [
            f"![a]({url}/inline)",
            f"![a][b]\n\n[b]: {url}/reference",
            f"a&#13;&#13;![a]({url}/entity)",
            f'<img src="{url}/html" onerror="window.ran = true"> <script>window.ran = true</script>',
            f'<video poster="{url}/poster" src="{url}/video"></video> <iframe src="{url}/frame"></iframe>',
            f'<p style="background: url({url}/style)">a</p>',
            f'<div><meta http-equiv="refresh" content="0;url={url}/refresh"></div>',
            f"```mermaid\nflowchart LR\n  A[\"<img src='{url}/label'>\"] --> B\n```",
            f'```mermaid\nflowchart LR\n  A@{{ img: "{url}/shape" }}\n```',
            f'![a]({own}) <img src="{own}">',
            f'```mermaid\nflowchart LR\n  A@{{ img: "{own}" }}\n```',
            "The end.",
        ]
        chat.ask("Rainbows?", body=sse([chat_chunk(content="\n\n".join(ways)), chat_chunk("stop")]))
        chat.shows("The end.")
        chat.is_done()
        chat.page.wait_for_timeout(3000)  # for Mermaid
        assert [request.path for request in stranger.requests] == []
        assert [address for address in answered if own in address] == []
        assert not chat.page.evaluate("window.ran")
        assert "Rainbows" not in chat.page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_refused_question_is_not_sent_again(chat):
    chat.ask("Forbidden?", **REFUSAL, status=400)
    chat.shows(r"refused the request \(HTTP 400\)")
    chat.takes_the_next_question()
    assert b"Forbidden" not in chat.endpoint.requests[-1].body


@pytest.mark.parametrize("name", APPS)
def test_stop_closes_a_call_that_hangs(browser, name):
    with serving_app(name, 600) as server, opened(browser, server) as chat:
        chat.ask("Rainbows?", body=HALF, ending="linger")
        chat.shows("Half an")
        chat.page.wait_for_timeout(1500)
        chat.page.locator(chat.app.stop).click()
        assert chat.endpoint.client_left.wait(PATIENCE)
        chat.shows("Stopped.")
        assert not re.search(r"\*\*|Waiting for", chat.page.locator("body").inner_text())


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


def test_gradio_clears_in_the_middle_of_an_answer_and_sends_no_empty_question(browser):
    with serving_app("gradio", 600) as server, opened(browser, server) as chat:
        chat.ask("Rainbows?", **ENDLESS)
        chat.shows("Half an on on")
        chat.page.get_by_role("button", name="Clear").click()
        assert chat.endpoint.client_left.wait(PATIENCE)
        chat.ask("  ", body=WHOLE)
        chat.page.wait_for_timeout(1500)
        assert (chat.endpoint.requests, "Half" in chat.page.locator("body").inner_text()) == ([], False)
        chat.takes_the_next_question()
        assert b"Rainbows" not in chat.endpoint.requests[-1].body


def test_streamlit_says_that_it_waits_only_while_it_does(browser):
    with serving_app("streamlit", 600) as server, opened(browser, server) as chat:
        chat.ask("Rainbows?", **ENDLESS)
        chat.shows("Half an on on")
        expect(chat.page.locator(chat.app.waiting_sign)).to_have_count(0)


def test_usechat_tells_a_named_model_s_answer_that_is_cut_short_from_a_whole_one(browser):
    events = samples.openai_responses()
    with serving_app("useChat", 600, "--model", "openai:m") as server, opened(browser, server) as chat:
        chat.ask("Rainbows?", body=sse(events, named=True))
        chat.shows(samples.TEXT)
        expect(chat.page.locator(chat.app.stop)).to_have_count(0)
        expect(chat.page.get_by_role("alert")).to_have_count(0)
        chat.ask("Again?", body=sse(events[:5], named=True))
        chat.shows("The connection to the model failed")


def test_usechat_on_a_phone(browser):
    table = "|" + " Temperature |" * 9 + "\n|" + "-|" * 9 + "\n|" + " 1 |" * 9
    long = sse(
        [chat_chunk(content="Line.\n\n" * 40 + table + "\n\n[More](http://127.0.0.1:9/)"), chat_chunk("stop")]
    )
    with serving_app("useChat", 600) as server, opened(browser, server) as chat:
        page = chat.page
        page.set_viewport_size({"width": 360, "height": 640})
        chat.ask("Rainbows?", body=long)
        expect(page.get_by_role("link", name="More")).to_have_attribute("target", "_blank")
        assert page.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator("header").bounding_box()["height"] < 70

        page.locator("main").evaluate("main => main.scrollTop = -10000")
        expect(page.locator(chat.app.stop)).to_have_count(0)
        chat.endpoint.__init__(url=chat.endpoint.url, **ENDLESS)
        page.locator("textarea").fill("And now?")
        page.get_by_role("button", name="Send").dblclick(delay=60)
        expect(page.get_by_text("And now?")).to_be_in_viewport()
        chat.shows("Half an on on on on")
        expect(page.get_by_role("alert")).to_have_count(0)

        page.get_by_role("button", name="New chat").click()
        chat.takes_the_next_question()
        assert b"And now" not in chat.endpoint.requests[-1].body
