import re
import subprocess
import sys
import tomllib
from importlib import import_module
from typing import get_args

import pytest
from click.testing import CliRunner
from mypy import api as mypy

import wordpace
from tests.kit.data import ROOT
from wordpace.cli import app
from wordpace.dialects import FormatName
from wordpace.dialects.formats import BUILT_IN

TYPED_PROGRAM = """
import re
from collections.abc import AsyncIterator, Iterator
from typing import assert_type

from wordpace import Event, smooth_stream
from wordpace.mastra import Chunk, TextDeltaChunk

async def main(chunks: AsyncIterator[Chunk], texts: Iterator[str]) -> None:
    async for chunk in smooth_stream()(chunks):
        if chunk.type == "text-delta":
            assert_type(chunk, TextDeltaChunk)
    with smooth_stream(delay_in_ms=None, chunking=lambda buffer: buffer[:1])(texts) as stream:
        assert_type(next(stream), str)
        assert_type(next(stream.events()), Event)
    async for event in smooth_stream()(chunks).events(blocks=True):
        assert_type(event.answer, int | None)
    smooth_stream(chunking=re.compile(" "))
    smooth_stream(chunking="words")  # type: ignore[arg-type]
    smooth_stream(dialect="openai-chat")
    smooth_stream(dialect="open-ai")  # type: ignore[arg-type]
"""


@pytest.mark.slow
def test_a_type_checker_sees_the_item_type(tmp_path):
    # Users have no stubs for `regex`.
    (config := tmp_path / "mypy.ini").write_text(
        "[mypy]\n[mypy-regex]\nfollow_imports=skip\nfollow_imports_for_stubs=True"
    )
    report, _, status = mypy.run(
        ["--strict", f"--config-file={config}", f"--cache-dir={tmp_path}", "-c", TYPED_PROGRAM]
    )
    assert status == 0, report


def test_the_type_of_dialect_names_every_format():
    assert get_args(FormatName) == tuple(BUILT_IN)


def test_importing_the_library_loads_nothing_heavy():
    program = "import sys, wordpace; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "wordpace" in loaded
    assert not loaded & {"asyncio", "icu4py", "openai", "pydantic", "regex", "rich", "click"}


def test_the_examples_import_only_the_public_api():
    sources = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "examples").glob("*/*.py"))
    modules = set(re.findall(r"^\s*(?:from|import) (wordpace[\w.]*)", sources, re.MULTILINE))
    assert modules == {
        "wordpace",
        *(f"wordpace.{name}" for name in ("agent", "filters", "mastra", "terminal")),
    }


def test_the_version_is_the_project_s():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    assert wordpace.__version__ == version
    assert CliRunner().invoke(app, ["--version"]).output == f"wordpace {version}\n"
    assert not hasattr(wordpace, "version")


@pytest.mark.parametrize("module", ["wordpace", "wordpace.filters", "wordpace.asgi", "wordpace.agent"])
def test_the_api_page_names_every_public_name_in_a_clone_too(module):
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert [name for name in import_module(module).__all__ if f"`{name}`" not in page] == []
