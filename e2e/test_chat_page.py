"""examples/chat in a real browser, on the real `useChat`."""

import sys
from contextlib import contextmanager
from itertools import pairwise
from statistics import median

import pytest
from playwright.sync_api import expect

from e2e.pages import watch
from tests.kit.data import ROOT
from tests.kit.processes import free_port, proxy, running, wait_until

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
    assert page.locator(".assistant > *").evaluate_all("all => all.map(each => each.className)") == [
        *("reasoning", "text", "tool", "text")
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
