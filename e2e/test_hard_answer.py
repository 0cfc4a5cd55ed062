"""One hard answer on each example page. What is shown and what is copied match what was sent."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from e2e.test_failing_models import APPS, opened, serving_app
from tests.kit.chunks import chat_chunk
from tests.kit.servers import PATIENCE, sse

PRICES = "It costs $5 and $10, or $20-$30."
HTML = "Put <title> in the head, and <script> after a List<String>."
CODE = "all:\n\techo $a$ \\(b\\) <i>\t# $$c$$"
FIRST_HALF = rf"""Inline, \(a+b\) and $a*b*c$ are maths.

\[x^2\]

$$
\frac{{y_1}}{{y_2}} < z
$$

1. In a list:
   \[
   e^{{i\pi}} = -1
   \]

{PRICES}

{HTML}

<script> begins this line, and `\(d\) $e$` is code.

```make
{CODE}
```

Loop while i<n and then go on """
WHOLE = FIRST_HALF + "to the end."
MATHS = ["a+b", "a*b*c", "x^2", r"\frac{y_1}{y_2} < z", r"e^{i\pi} = -1"]


def in_pieces(text):
    return [chat_chunk(content=text[start : start + 7]) for start in range(0, len(text), 7)]


def copied(page, name):
    page.evaluate("navigator.clipboard.writeText('')")
    page.get_by_role("button", name="Copy answer").last.click()
    if name == "streamlit":  # the button opens the text as a code block, which has Streamlit's own button
        source = page.get_by_test_id("stPopoverBody")
        source.locator("pre").hover()
        source.get_by_role("button", name="Copy to clipboard").click()
        page.keyboard.press("Escape")
    for _ in range(100):
        if text := page.evaluate("navigator.clipboard.readText()"):
            return text
        page.wait_for_timeout(100)
    pytest.fail("nothing was copied")


def check_shown(chat, times):
    expect(chat.page.locator(".katex annotation")).to_have_text(MATHS * times)
    text = chat.is_done()
    for prose in [PRICES, HTML, r"<script> begins this line, and \(d\) $e$ is code.", "i<n and then go on"]:
        assert text.count(prose) == times, prose
    assert chat.page.locator("pre:visible").last.inner_text().strip() == CODE


@pytest.mark.parametrize("name", APPS)
def test_a_hard_answer_stopped_and_whole(browser, name):
    with serving_app(name, 600) as server, opened(browser, server) as chat:
        page = chat.page
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])

        chat.ask("Sums?", body=sse(in_pieces(FIRST_HALF)), ending="linger")
        chat.shows("Loop while i")
        page.wait_for_timeout(2500)  # so that the smoother has let go of all that it has
        page.locator(chat.app.stop).click()
        assert chat.endpoint.client_left.wait(PATIENCE)
        chat.shows("Stopped.")
        check_shown(chat, times=1)
        assert copied(page, name).rstrip() == FIRST_HALF.rstrip()

        chat.ask("Again?", body=sse([*in_pieces(WHOLE), chat_chunk("stop")]))
        chat.shows("to the end.")
        check_shown(chat, times=2)
        assert copied(page, name) == WHOLE

        for size, width in {"wide": 1280, "narrow": 390}.items():
            page.set_viewport_size({"width": width, "height": 900})
            page.wait_for_timeout(500)
            assert page.evaluate("document.documentElement.scrollWidth") == width
            if folder := os.environ.get("WORDPACE_SCREENSHOTS"):
                page.screenshot(path=Path(folder) / f"hard-{name}-{size}.png")
