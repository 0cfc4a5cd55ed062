import os
import shutil
import subprocess
from contextlib import closing, contextmanager
from typing import NamedTuple

import pytest
from playwright.sync_api import sync_playwright

from tests.kit.data import ROOT
from tests.kit.processes import free_port, running

os.environ["PYDANTIC_AI_NO_BANNER"] = "1"

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODEL_BIN = ROOT / ".venv-model" / "bin"

_DOWNLOAD = f"""
from huggingface_hub import snapshot_download
try:
    snapshot_download({MODEL!r}, allow_patterns=["*.json", "*.txt", "*.safetensors"])
except Exception as error:
    print(repr(error))
"""


@pytest.hookimpl(tryfirst=True)  # before xdist reads the marks
def pytest_collection_modifyitems(items):
    for test in items:
        test.add_marker(pytest.mark.xdist_group(group_of(test)))


def group_of(test):
    """Tests that share a server run in one worker, so that the server starts once."""
    if "local_model" in test.fixturenames:
        return "model"
    if hasattr(test, "callspec") and "server" in test.callspec.params:
        return test.callspec.params["server"]
    return test.path.stem


class LocalModel(NamedTuple):
    name: str
    origin: str

    @property
    def base_url(self):
        return f"{self.origin}/v1"


@contextmanager
def serving_the_model():
    environment = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    if failure := subprocess.check_output(
        [MODEL_BIN / "python", "-c", _DOWNLOAD], env=environment, text=True
    ):
        pytest.skip(f"{MODEL} cannot be downloaded: {failure}")
    port = free_port()
    command = [MODEL_BIN / "transformers", "serve", MODEL, "--host", "127.0.0.1", "--port", port]
    with running(command, port, env=environment | {"OMP_NUM_THREADS": "1"}):  # two may share two cores
        yield LocalModel(MODEL, f"http://127.0.0.1:{port}")


@pytest.fixture(scope="session")
def local_model():
    """A small real model behind an OpenAI-compatible endpoint."""
    with serving_the_model() as model:
        yield model


@pytest.fixture
def second_model():
    """One server answers one request at a time."""
    with serving_the_model() as model:
        yield model


@pytest.fixture(scope="module")  # while Playwright runs, its event loop keeps any other from running
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        # The whole Chromium builds a window for each page, which takes as much CPU as most tests do.
        shell = shutil.which("chromium-headless-shell")
        with closing(playwright.chromium.launch(executable_path=shell, args=quiet)) as browser:
            yield browser
