"""examples/chat in a real browser, on the real `useChat`."""

import json
import os
import re
import sys
from contextlib import contextmanager
from itertools import pairwise
from statistics import median

import pytest
from playwright.sync_api import expect

from e2e.pages import watch
from tests.kit.chunks import chat_chunk
from tests.kit.data import ROOT
from tests.kit.processes import free_port, proxy, running, wait_until
from tests.kit.servers import Turns, serving, sse

expect.set_options(timeout=60_000)


@contextmanager
def chat_server(*flags, **arguments):
    port = free_port()
    with running(
        [sys.executable, ROOT / "examples/chat/app.py", "--port", port, *flags], port, **arguments
    ) as process:
        process.url = f"http://127.0.0.1:{port}"
        yield process


@pytest.fixture(scope="module")
def server():
    with chat_server() as process:
        yield process


@pytest.fixture
def page(browser, server):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(server.url)
    yield page
    expect(page.get_by_role("alert")).to_have_count(0)
    page.close()
    assert not errors


def click(page, name):
    page.get_by_role("button", name=name).click()


@pytest.mark.parametrize(("switch", "least", "most"), [("Smoothed", 1, 10), ("Raw", 30, 80)])
def test_text_appears_word_by_word_unless_raw(page, switch, least, most):
    seen = watch(page, ".assistant .text")
    click(page, switch)
    click(page, "How do rainbows form?")
    expect(page.locator(".assistant .text")).to_contain_text("line up with your eyes.")
    expect(page.locator(".assistant li strong")).to_have_count(3)
    assert least <= median(len(later) - len(text) for text, later in pairwise(seen())) <= most


def test_reasoning_and_a_tool_call_render_in_order_and_come_back_as_history(page):
    click(page, "What is the weather")
    expect(page.locator(".assistant > *")).to_contain_text(
        ["ask the weather tool.", "Let me look that up.", 'weather({"city":"Brest"})', "in the west."]
    )
    expect(page.get_by_role("button", name="Copy answer")).to_be_visible()
    assert page.locator(".assistant > *").evaluate_all("all => all.map(each => each.className)") == [
        *("reasoning", "text", "tool", "text", "actions")
    ]
    click(page, "Show me some HTML")
    expect(page.locator(".assistant").last).to_contain_text("This stays text")


@pytest.mark.parametrize(
    ("answer", "state", "outcome"),
    [("Approve", "Approved", "2 seats are booked"), ("Deny", "Denied", "booked nothing")],
)
def test_an_approval_round_trips(page, answer, state, outcome):
    click(page, "Book a boat trip")
    click(page, answer)
    expect(page.locator(".assistant .text").last).to_contain_text(outcome)
    expect(page.locator(".assistant")).to_have_count(1)
    expect(page.locator(".tool")).to_contain_text(state)


def test_an_approval_that_is_no_longer_last_has_expired(page):
    click(page, "Book a boat trip")
    expect(page.get_by_role("button", name="Approve")).to_be_visible()
    click(page, "Show me some HTML")
    expect(page.locator(".tool")).to_contain_text("This request has expired.")
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)


def test_stop_ends_the_model_call(page, server):
    def stops():
        return server.log().count("The model call was stopped.")

    click(page, "How do rainbows form?")
    expect(page.locator(".assistant .text")).to_contain_text("A rainbow")
    before = stops()
    click(page, "Stop")
    wait_until(lambda: stops() == before + 1, "the model call is stopped", seconds=20)
    assert "line up with your eyes" not in page.locator(".assistant .text").inner_text()
    expect(page.get_by_role("alert")).to_have_text("Stopped.")
    click(page, "New chat")


def test_a_script_in_the_answer_stays_text(page):
    click(page, "Show me some HTML")
    expect(page.locator(".assistant .text")).to_contain_text("</script> and <b>so does this</b>.")
    assert page.title() == "wordpace chat"
    assert page.locator("main script, main b").count() == 0


@pytest.mark.parametrize(("agent", "status"), [("assistant", 400), ("nobody", 404)])
def test_a_bad_request_is_a_4xx(page, server, agent, status):
    assert page.request.post(f"{server.url}/api/chat/{agent}", data={"messages": "hi"}).status == status


def test_usechat_ignores_the_heartbeat(page, server):
    with proxy(server.url, "--heartbeat", "0.05", "--kinds", "none") as front:
        question = {"messages": [{"role": "user", "content": "HTML"}], "smooth": False}
        assert (
            page.request.post(f"{front.url}/api/chat/assistant", data=question).text().count("keep-alive") > 3
        )
        page.goto(front.url)
        click(page, "Show me some HTML")
        html = '<script>document.title = "ran"</script> and <b>so does this</b>'
        text = f"This stays text, however it is cut: {html}."
        expect(page.locator(".assistant .text")).to_have_text(text)
        expect(page.get_by_role("button", name="Send")).to_be_visible()


def test_the_page_takes_a_real_model(page, local_model):
    with chat_server("--model", local_model.name, "--base-url", local_model.base_url) as server:
        page.goto(server.url)
        seen = watch(page, ".assistant .text")
        click(page, "How do rainbows form?")
        page.wait_for_function("window.seen.length > 5", timeout=120_000)
        assert all(len(later) > len(text) for text, later in pairwise(seen()[:5]))
        page.goto("about:blank")


def said(text, ending="stop"):
    return sse([chat_chunk(content=text), chat_chunk(ending)])


def calls(*arguments, name="book_trip"):
    made = [
        {"index": n, "id": f"call{n}", "type": "function", "function": {"name": name, "arguments": each}}
        for n, each in enumerate(map(json.dumps, arguments))
    ]
    return sse([*(chat_chunk(tool_calls=[call]) for call in made), chat_chunk("tool_calls")])


TRIP = {"port": "Brest", "seats": 2}
WHOLE = said("All is well.")
REFUSAL = {"body": [b'{"error": {"message": "No"}}'], "content_type": "application/json"}


@pytest.fixture(scope="module")
def mocked():
    with serving([]) as endpoint, chat_server("--model", "m", "--base-url", endpoint.url) as server:
        yield endpoint, server


class Chat:
    """The page in front of a model that says what it is told to."""

    def __init__(self, page, endpoint):
        self.page, self.endpoint, self.notices = page, endpoint, page.get_by_role("alert")

    def start(self, question, **answer):
        self.endpoint.__init__(url=self.endpoint.url, **answer)
        self.page.locator("textarea").fill(question)
        self.page.locator("textarea").press("Enter")
        wait_until(lambda: self.endpoint.requests, "the model is asked", seconds=20)

    def ask(self, question, **answer):
        self.start(question, **answer)
        expect(self.page.locator("form button")).to_have_text("Send", timeout=20_000)

    def sent(self):
        return json.loads(self.endpoint.requests[-1].body)["messages"]


@pytest.fixture
def chat(browser, mocked):
    with browser.new_page() as page:
        page.goto(mocked[1].url)
        yield Chat(page, mocked[0])


def test_the_question_shows_as_typed(chat):
    chat.ask("# What is 2*3*4 in __init__?", body=WHOLE)
    expect(chat.page.locator(".user")).to_have_text("# What is 2*3*4 in __init__?")


INLINE = {r"\(a+b\)": "a+b", "$a*b*c$": "a*b*c", "$2x$": "2x", "$ y_1 $": "y_1", "$n$": "n"}
DISPLAYED = {
    r"\[x^2\]": "x^2",
    r"\[x^3\] is a cube.": "x^3",
    "$$x*y + y*z$$": "x*y + y*z",
    "$$\na\n=\nb\n$$": "a\n=\nb",
    "1. So:\n   \\[\n   c\n   - d\n   \\]": "c\n- d",
    "$$e +\nf$$": "e +\nf",
}
NOT_MATHS = [
    "It is $5 and $10.",
    "From $5-$10, or 5 $ to 10 $.",
    "Pay $5 ($6 with tax) in US$.",
    "Set $HOME/$USER.",
    "$$ is a fair price.",
]
CODE = "all:\n\techo $a$ \\(b\\) $$c$$\n"


def test_maths_is_drawn_and_prices_and_code_are_not(chat):
    page, fonts = chat.page, []
    page.on("response", lambda response: fonts.append(response) if "KaTeX" in response.url else None)
    others = [f"```make\n{CODE}```", "    $d$", r"Type `$e$`, as \[1\] says. It is $5 for $k$."]
    chat.ask("Maths?", body=said("\n\n".join([*INLINE, *DISPLAYED, *NOT_MATHS, *others])))
    formulas = [*INLINE.values(), *DISPLAYED.values(), "k"]
    assert page.locator(".katex annotation").all_text_contents() == formulas
    assert page.locator(".katex-display annotation").all_text_contents() == [*DISPLAYED.values()]
    assert page.locator(".text code").all_text_contents() == [CODE, "$d$\n", "$e$"]
    for words in [*NOT_MATHS, "is a cube.", "as [1] says. It is $5 for"]:
        assert words in page.locator(".assistant .text").inner_text()
    page.evaluate("document.fonts.ready")
    assert {(font.status, font.url.startswith(page.url)) for font in fonts} == {(200, True)}


def test_html_is_text_and_nothing_is_fetched(chat):
    with serving([]) as stranger:
        url = stranger.url
        html = [
            "<title> names a page.",
            "<script>window.ran = true</script>",
            f'<img src="{url}/a"> <!-- b',
        ]
        tex = rf"$\includegraphics{{{url}/c}}$ $\href{{{url}/d}}{{e}}$"
        chat.ask("HTML?", body=said("\n\n".join([*html, f"![A map]({url}/f)", tex, "**The end.**"])))
        assert chat.page.locator(".text p").all_text_contents()[:4] == [*html, "A map"]
        assert chat.page.locator(".text strong").inner_text() == "The end."
        assert (stranger.requests, chat.page.evaluate("window.ran")) == ([], None)


def test_stop_keeps_the_text_after_a_bracket_that_is_open(chat):
    for text in ["Loop while i<n and then go on", "Take a[i or vec![1 and then go on"]:
        chat.start("Loops?", body=sse([chat_chunk(content=f"{text} ")]), ending="linger")
        expect(chat.page.locator(".assistant .text").last).to_have_text(text)
        click(chat.page, "Stop")
        expect(chat.page.locator(".assistant").last).to_contain_text("Stopped.")
        assert chat.page.locator(".assistant .text").last.inner_text() == text


THOUGHT = sse([chat_chunk(reasoning_content="Hmm"), chat_chunk("length")])
CAUSES = {
    "error": ({"body": said("Half", "error")}, "model failed"),
    "no resources, no text": ({"body": said("", "insufficient_system_resource")}, "model failed"),
    "500": ({**REFUSAL, "status": 500}, "server failed"),
    "503": ({**REFUSAL, "status": 503}, "server failed"),
    "reasoning": ({"body": THOUGHT}, "limit"),
    "filter": ({"body": said("", "content_filter")}, "content filter"),
    "ERROR": ({"body": said("Half", "ERROR")}, "model failed"),
    "timeout": ({"body": said("Half", "timeout")}, "model failed"),
    "sensitive": ({"body": said("Half", "sensitive")}, "content filter"),
    "sensitive, no text": ({"body": said("", "sensitive")}, "content filter"),
    "model_length": ({"body": said("Half", "model_length")}, "limit"),
    "model_length, no text": ({"body": said("", "model_length")}, "limit"),
}


def test_the_real_cause_is_told(chat):
    for cause, (answer, words) in CAUSES.items():
        chat.ask("Rainbows?", **answer)
        notice = chat.notices.inner_text()
        assert words in notice, cause
        assert not any(wrong in notice for wrong in ("refused", "connection", "no answer")), cause
        click(chat.page, "New chat")
        expect(chat.notices).to_have_count(0)


WHOLE_ANSWERS = {
    "usage": {"body": [*WHOLE, *sse([chat_chunk(usage={"total_tokens": 3}) | {"choices": None}])]},
    "dropped": {"body": WHOLE, "ending": "die"},
    "never closed": {"body": WHOLE, "ending": "linger"},
    "no delta": {"body": [WHOLE[0], *sse([chat_chunk() | {"choices": [{"finish_reason": "stop"}]}])]},
}


@pytest.mark.parametrize("kind", WHOLE_ANSWERS)
def test_a_whole_answer_has_no_notice(chat, kind):
    chat.ask("Rainbows?", **WHOLE_ANSWERS[kind])
    assert chat.page.locator(".assistant .text").inner_text() == "All is well."
    assert chat.notices.count() == 0


def test_try_again_has_the_question_unless_the_question_was_at_fault(chat):
    causes = {400: "400", 402: "credit", 404: "not found", 408: "timed out", 429: "busy"}
    failures = {status: ({**REFUSAL, "status": status}, words) for status, words in causes.items()}
    failures |= {"empty": ({"body": said("")}, "no answer"), "blank": ({"body": said(" ")}, "no answer")}
    for name, (answer, words) in failures.items():
        chat.ask(f"Why {name}?", **answer)
        expect(chat.notices.last).to_contain_text(words)
        chat.ask("try again", body=WHOLE)
        assert (f"Why {name}?".encode() in chat.endpoint.requests[-1].body) == (name != 400)


def test_a_lost_connection_is_told_plainly_and_the_button_asks_again(chat):
    page = chat.page
    breaks = [
        lambda route: route.abort(),
        lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"),
        lambda route: route.fulfill(body=b"".join(sse([{"type": "start", "messageId": "cut"}]))),
    ]
    for number, broken in enumerate(breaks):
        chat.endpoint.__init__(url=chat.endpoint.url, body=said(f"Answer {number}."))
        page.route("**/api/**", broken, times=1)
        click(page, "How do rainbows form?")
        expect(chat.notices).to_have_text("The connection to the server was lost.")
        click(page, "Try again")
        expect(page.locator(".assistant .text").last).to_have_text(f"Answer {number}.")
        assert chat.notices.count() == 0
        assert chat.sent()[-1] == {"role": "user", "content": "How do rainbows form?"}


def test_a_question_has_two_lines_and_the_answer_is_copied_as_sent(chat):
    page, text = chat.page, f"**A** <title> \\(x\\) &amp; $5  \n\n```make\n{CODE}```\n"
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    chat.endpoint.__init__(url=chat.endpoint.url, body=said(text))
    for key in ["a", "Shift+Enter", "b", "Enter"]:
        page.locator("textarea").press(key)
    click(page, "Copy answer")
    expect(page.locator(".actions")).to_contain_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == text
    assert page.locator(".user").inner_text() == chat.sent()[-1]["content"] == "a\nb"


def test_a_call_that_was_never_approved_never_ran(chat):
    call = calls(TRIP)[:-1]
    chat.ask("Book", body=call, ending="die")
    chat.start("Book again", body=call, ending="linger")
    expect(chat.page.locator("output")).to_have_count(2)
    click(chat.page, "Stop")
    expect(chat.page.locator("output")).to_have_text(["Not run. It was never approved."] * 2)


def test_a_call_id_that_is_used_again_gets_its_own_card(chat):
    def trip(seats):
        return calls(TRIP | {"seats": seats})  # the id is "call0" each time

    cards = chat.page.locator("output")
    chat.ask("Book", body=trip(1))
    chat.ask("No, book others", body=Turns(trip(2), trip(3), trip(4), WHOLE))
    for count, answer in enumerate(["Approve", "Deny", "Approve"], start=2):
        expect(cards.nth(count - 1)).to_have_text("May this run?")
        click(chat.page, answer)
    expect(chat.page.locator(".assistant").last).to_contain_text("All is well.")
    expect(cards).to_contain_text(["expired", "2 seats are booked", "Denied", "4 seats are booked"])

    chat.ask("One more", body=Turns(trip(5), WHOLE))
    click(chat.page, "Approve")
    expect(chat.page.locator(".assistant").last).to_contain_text(
        re.compile("5 seats are booked.*All is well.")
    )
    results = [each["content"][:7] for each in chat.sent() if each["role"] == "tool"]
    assert results == ["2 seats", "The too", "4 seats", "5 seats"]

    chat.ask("Two at once", body=[each.replace(b"call1", b"call0") for each in calls(TRIP, TRIP)])
    expect(chat.notices).to_contain_text("the same id, so neither was run")


def test_a_double_click_on_stop_keeps_the_draft_and_the_question(chat):
    chat.start("Rainbows?", body=[], ending="mute")
    chat.page.locator("textarea").fill("A draft")
    chat.page.get_by_role("button", name="Stop").dblclick(delay=100)
    expect(chat.notices).to_have_text("Stopped.")
    assert chat.page.locator("textarea").input_value() == "A draft"
    chat.ask("try again", body=WHOLE)
    assert b"Rainbows?" in chat.endpoint.requests[-1].body


def test_an_approval_that_waited_for_another_never_ran(chat):
    chat.ask("Book two", body=calls(TRIP, TRIP))
    chat.page.get_by_role("button", name="Approve").first.dblclick(delay=100)
    expect(chat.page.locator("output")).to_have_text(["Waits for your other answers.", "May this run?"])
    chat.ask("Never mind", body=WHOLE)
    expect(chat.page.locator("output")).to_contain_text(["Not run.", "Not run."])
    assert b"are booked" not in chat.endpoint.requests[-1].body


def test_an_approval_while_offline_never_ran(chat):
    chat.ask("Book", body=calls(TRIP))
    chat.page.context.set_offline(True)
    click(chat.page, "Approve")
    expect(chat.notices).to_contain_text("You are offline")
    expect(chat.page.locator("output")).to_contain_text("Not run.")
    chat.page.context.set_offline(False)
    chat.ask("Well?", body=WHOLE)
    expect(chat.page.locator("output")).to_contain_text("Not run.")
    assert b"are booked" not in chat.endpoint.requests[-1].body


def test_an_approval_whose_reply_is_lost_may_have_run(chat):
    chat.ask("Book", body=calls(TRIP))
    chat.page.route("**/api/**", lambda route: route.abort())
    click(chat.page, "Approve")
    expect(chat.page.locator("output")).to_contain_text("may or may not have run")


@pytest.mark.parametrize("name", ["weather", "no_such_tool"])
@pytest.mark.parametrize("recovers", [True, False])
def test_a_bad_tool_call_is_named(chat, name, recovers):
    bad = calls({"town": 1}, name=name)
    chat.ask("Weather?", body=Turns(bad, WHOLE) if recovers else bad)
    text = chat.page.locator(".assistant").inner_text()
    assert "tool call that is not valid" in text
    assert not any(wrong in text for wrong in ("log", "no answer"))


def test_earlier_answers_do_not_slow_the_next(chat):
    session = chat.page.context.new_cdp_session(chat.page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def script_seconds():
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "ScriptDuration")

    def cost():
        before = script_seconds()
        chat.ask("Count", body=[*sse([chat_chunk(content="word ")]), 0.02] * 60 + WHOLE)
        return script_seconds() - before

    click(chat.page, "Raw")
    at_first = cost()
    for _ in range(12):
        chat.ask("More", body=said("- Some **bold** text, `code` and more words.\n" * 100))
    assert cost() < 3 * at_first


@pytest.mark.parametrize(("device", "width"), [("desktop", 1280), ("phone", 390)])
def test_nothing_scrolls_sideways(chat, device, width):
    path = "/srv/" + "a_long_folder/" * 7
    text = (
        f"### Your **trip**\n\n1. Open `{path}`\n2. Read [the guide](/guide)\n\n"
        f"| Day | Boat |\n|-|-|\n| Monday | 18:00 |\n\n```sh\ncat {path}\n```"
    )
    chat.page.set_viewport_size({"width": width, "height": 900})
    body = [*sse([chat_chunk(content=text)]), *calls(TRIP | {"port": path})]
    chat.ask("What is 2*3*4 in __init__?", body=body)
    if folder := os.environ.get("WORDPACE_SCREENSHOTS"):
        chat.page.screenshot(path=f"{folder}/chat-{device}.png")
    chat.ask(path, body=said(f"# {path}\n\n> {path}"))
    assert chat.page.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth")
    assert chat.page.evaluate("document.documentElement.scrollWidth") == width
