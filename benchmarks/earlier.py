"""Running a benchmark's own code on the library as it was at an earlier commit."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def source_at(commit: str) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit, "src"])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder, "src")


def environment_for(source: Path) -> dict[str, str]:
    return os.environ | {"PYTHONPATH": str(source)}
