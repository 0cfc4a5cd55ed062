"""The docs' snippets run, and their links lead somewhere."""

import gc
import re

import pytest
from fastapi.testclient import TestClient

from tests.kit.data import ROOT
from tests.kit.docs import execute, snippets
from tests.kit.samples import SAMPLES, TEXT
from tests.kit.wire import point_sdks_at, serving_as
from wordpace.cli import app

pytestmark = pytest.mark.filterwarnings("ignore", "error:wordpace")

PAGES = [
    "README.md",
    "CONTRIBUTING.md",
    "CHANGELOG.md",
    "examples/README.md",
    *sorted(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md")),
]

# These are run by tests/dialects/test_clients.py and e2e/frameworks.
OWN_TESTS = ["docs/sdks.md", "docs/frameworks.md"]
# A snippet with one of these words needs more than a model, and is run by the test beside it.
RECIPES = {
    "import instructor": "e2e/recipes/test_structured.py",
    "stream_output": "tests/test_recipes.py",
    "import jiter": "tests/test_recipes.py",
    "writer.clear()  #": "tests/test_recipes.py",
    "reply_in_slack": "tests/test_recipes.py",
    "stream_to_slack": "tests/test_recipes.py",
    "reply_in_discord": "tests/test_recipes.py",
    "def agent_named": "tests/test_events_guide.py",
    "from pipecat": "e2e/recipes/test_voices.py",
    "from livekit": "e2e/recipes/test_voices.py",
    "from opentelemetry": "e2e/recipes/test_production.py",
    "from litellm": "e2e/recipes/test_production.py",
}
SNIPPETS = [
    pytest.param(page, snippet, id=f"{page}: {heading}")
    for page in PAGES
    for heading, snippet in snippets(page)
    if page not in OWN_TESTS and not any(words in snippet for words in RECIPES)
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
    printed = capsys.readouterr().out
    if "print(" in snippet:
        assert TEXT in printed if endpoint.requests else re.search(r"\w", printed)
    del namespace
    gc.collect()  # the snippets leave their clients to it, which warns


@pytest.mark.parametrize(("words", "test"), RECIPES.items())
def test_a_recipe_has_its_test(words, test):
    assert any(words in snippet for page in PAGES for _, snippet in snippets(page))
    assert f'"{words}"' in (ROOT / test).read_text(encoding="utf-8")


def test_the_page_of_the_command_line_has_every_flag():
    page = (ROOT / "docs/cli.md").read_text(encoding="utf-8")
    commands = app.commands.values()
    flags = {
        flag for command in commands for option in command.params for flag in option.opts if flag[:2] == "--"
    }
    assert flags - set(re.findall(r"--[\w-]+", page)) == set()  # `make format` writes it


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", (ROOT / page).read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists()
        if anchor and target.name != "api.md":  # its anchors are generated, and `make docs` checks them
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
