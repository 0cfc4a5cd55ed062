"""The site that `make docs` builds."""

import re
import subprocess
from importlib import import_module

from tests.kit.data import ROOT

PUBLIC = ["wordpace", "wordpace.agent", "wordpace.asgi", "wordpace.filters", "wordpace.mastra"]


def test_it_builds_strictly_and_has_every_public_name():
    subprocess.run(["make", "docs"], cwd=ROOT, check=True)
    anchors = set(re.findall(r'id="([\w.]+)"', (ROOT / "build/site/api.html").read_text(encoding="utf-8")))
    assert {
        f"{module}.{name}" for module in PUBLIC for name in import_module(module).__all__
    } - anchors == set()
