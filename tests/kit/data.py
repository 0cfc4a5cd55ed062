"""Test data: our own, and other people's, which lies outside the repository."""

import json
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
SHARED = Path(os.environ.get("WORDPACE_SHARED", ROOT.parent / "shared"))


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def mastra_cases(name):
    return read_jsonl(DATA / "mastra" / f"{name}.jsonl")


def shared_files(folder):
    """The files in a folder of third-party data. Skips the test if it is absent."""
    if not (SHARED / folder).is_dir():
        pytest.skip(f"no {folder}/ data; set WORDPACE_SHARED to the folder that holds it")
    return sorted((SHARED / folder).rglob("*.jsonl"))


def suite(name):
    """The cases of a public test suite. Skips the test if it is absent."""
    shared_files("suites")
    return json.loads((SHARED / "suites" / f"{name}.json").read_text(encoding="utf-8"))["cases"]
