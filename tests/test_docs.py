"""The docs' snippets run, and their links lead somewhere. Three pages have tests of their own."""

import gc
import re

import pytest
from fastapi.testclient import TestClient

from tests.kit.data import ROOT
from tests.kit.docs import execute, snippets
from tests.kit.samples import SAMPLES, TEXT
from tests.kit.wire import point_sdks_at, serving_as

pytestmark = pytest.mark.filterwarnings("ignore", "error:wordpace")

PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]
SNIPPETS = [
    pytest.param(page, snippet, id=f"{page}: {heading}")
    for page in PAGES
    for heading, snippet in snippets(page)
    if page not in ("docs/sdks.md", "docs/frameworks.md", "docs/apps.md")
]


@pytest.mark.slow
@pytest.mark.parametrize(("page", "snippet"), SNIPPETS)
def test_a_snippet_runs(page, snippet, monkeypatch, capsys):
    format = "openai-responses" if page == "docs/agent.md" else "openai-chat"
    with serving_as(format, SAMPLES[format]()) as endpoint:
        point_sdks_at(endpoint.url, monkeypatch)
        namespace = execute(snippet, {"__name__": "docs"})
        if "/api/chat" in snippet:
            body = {"messages": [{"role": "user", "content": "Rainbows?"}]}
            assert "text-delta" in TestClient(namespace["app"]).post("/api/chat", json=body).text
    assert "print(" not in snippet or TEXT in capsys.readouterr().out
    del namespace
    gc.collect()  # the snippets leave their clients to it, which warns


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", (ROOT / page).read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
