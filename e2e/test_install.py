"""A plain install, with no extras, outside the checkout."""

import shutil
import subprocess
import sys
import tomllib

import httpx2
import pytest

from tests.kit.data import DATA, ROOT
from tests.kit.docs import snippet_with
from tests.kit.processes import free_port, running, wait_until
from tests.kit.samples import TEXT
from tests.kit.servers import serving
from tests.kit.wire import chat_answer, point_sdks_at


def run(*command, cwd, check=True):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert not check or result.returncode == 0, result.stderr
    return result.stdout + result.stderr


def install(python, *packages, cwd):
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *packages, cwd=cwd)


def built_wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("origin", [built_wheel, git_url])
def test_the_library_the_commands_and_the_readme_work(origin, tmp_path, monkeypatch):
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    python, wordpace = tmp_path / "venv/bin/python", tmp_path / "venv/bin/wordpace"
    install(python, origin(tmp_path), cwd=tmp_path)
    shutil.copy(DATA / "recording-v1.jsonl", tmp_path)

    program = "from wordpace import smooth_stream; print(list(smooth_stream(delay_in_ms=1)(['a b'])))"
    assert run(python, "-c", program, cwd=tmp_path) == "['a ', 'b']\n"
    assert list(tmp_path.glob("venv/lib/*/site-packages/wordpace/py.typed"))
    installed = {path.name.split("-")[0] for path in tmp_path.glob("venv/lib/*/site-packages/*.dist-info")}
    assert len(installed - {"wordpace"}) <= 7
    sentences = program.replace("delay_in_ms=1", "chunking='sentence'").replace("a b", "Go on. It is far.")
    assert run(python, "-c", sentences, cwd=tmp_path) == "['Go on. ', 'It is far.']\n"
    assert "adaptive" in run(wordpace, "demo", cwd=tmp_path)
    assert "Think first." in run(wordpace, "replay", "recording-v1.jsonl", cwd=tmp_path)
    refusal = run(wordpace, "record", "hi", "--model", "m", cwd=tmp_path, check=False)
    assert 'pip install "wordpace[record]"' in refusal
    assert "adaptive" in run(wordpace, "report", "recording-v1.jsonl", cwd=tmp_path)
    refusal = run(wordpace, "report", "recording-v1.jsonl", "--plot", "out.png", cwd=tmp_path, check=False)
    assert 'pip install "wordpace[plot]"' in refusal

    install(python, "openai", cwd=tmp_path)
    with serving(chat_answer(TEXT)) as endpoint:
        point_sdks_at(endpoint.url, monkeypatch)
        assert run(python, "-c", snippet_with("README.md", "from openai"), cwd=tmp_path) == TEXT


def test_the_proxy_works_with_the_lowest_versions_allowed(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needs = [*project["dependencies"], *project["optional-dependencies"]["proxy"]]
    lowest, python = [need.replace(">=", "==") for need in needs], tmp_path / "venv/bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    install(python, ROOT, *lowest, cwd=tmp_path)
    with serving([b"data: one two\n\n"]) as endpoint:
        flags = [
            "--upstream",
            endpoint.url,
            "--port",
            port := free_port(),
            "--plain-text",
            "--delay-in-ms",
            1,
        ]
        with running([python, "-m", "wordpace", "proxy", *flags], port, cwd=tmp_path):
            # On a busy machine the proxy passes a stream as it came, so it may take several tries.
            url, smoothed = f"http://127.0.0.1:{port}", "data: one \n\ndata: two\n\n"
            wait_until(lambda: httpx2.get(url).text == smoothed, "the proxy smooths the stream")
