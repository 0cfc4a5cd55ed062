"""The production guide's recipes, on the real packages."""

import json
import os
import subprocess
import sys

import httpx
import openai
import pytest
from opentelemetry import metrics
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader

from tests.kit.docs import execute, snippet_with
from tests.kit.processes import free_port, running
from tests.kit.samples import TEXT
from tests.kit.servers import serving
from tests.kit.wire import chat_answer

pytestmark = pytest.mark.filterwarnings("ignore", "error:wordpace")

GUIDE = "docs/guides/production.md"
KEY = "sk-only-for-this-test-on-loopback"
OFFLINE = {
    f"LITELLM_LOCAL_{name}": "True" for name in ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "BLOG_POSTS")
}


def test_stats_become_histograms():
    metrics.set_meter_provider(MeterProvider([reader := InMemoryMetricReader()]))
    smooth = execute(snippet_with(GUIDE, "from opentelemetry"), {})["smooth"]
    for _ in range(2):
        assert "".join(smooth([TEXT])) == TEXT
    found = reader.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics
    points = {metric.name: metric.data.data_points[0] for metric in found}
    assert (len(points), {each.count for each in points.values()}) == (4, {2})
    assert points["wordpace.worst_lag"].sum > points["wordpace.mean_lag"].sum > 0
    assert points["wordpace.mean_lag"].attributes == {"outcome": "finished", "dialect": "str"}


def test_the_litellm_proxy(tmp_path):
    (tmp_path / "smoothed.py").write_text(snippet_with(GUIDE, "from litellm"))
    question = {
        "model": "m",
        "messages": [{"role": "user", "content": "Hi"}],
        "max_tokens": 99,
        "stream": True,
    }
    with serving(chat_answer(TEXT, size=40)) as endpoint:
        model = {"model": "hosted_vllm/m", "api_base": endpoint.url, "api_key": "none"}
        config = {"model_list": [{"model_name": "m", "litellm_params": model}]}
        (tmp_path / "config.yaml").write_text(json.dumps(config))
        command = [sys.executable, "smoothed.py", "--config", "config.yaml", "--host", "127.0.0.1"]
        command += ["--port", port := free_port()]
        environment = os.environ | {"LITELLM_MASTER_KEY": KEY} | OFFLINE
        with running(command, port, cwd=tmp_path, env=environment):
            url = f"http://127.0.0.1:{port}/v1"
            chunks = openai.OpenAI(base_url=url, api_key=KEY).chat.completions.create(**question)
            chat = [chunk.choices[0].delta.content or "" for chunk in chunks]
            lines = httpx.post(f"{url}/messages", json=question, headers={"x-api-key": KEY}).text.splitlines()
    messages = [json.loads(line[5:])["delta"]["text"] for line in lines if "text_delta" in line]
    for pieces in (chat, messages):
        assert ("".join(pieces), len(pieces) > 6) == (TEXT, True)


def test_the_litellm_proxy_begins_with_its_migrations(tmp_path):
    """Prisma would download its engines, so it has a stand-in, and the database is down."""
    (tmp_path / "smoothed.py").write_text(snippet_with(GUIDE, "from litellm"))
    (prisma := tmp_path / "prisma").write_text("#!/bin/sh\n")
    prisma.chmod(0o755)
    environment = os.environ | OFFLINE | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    environment["DATABASE_URL"] = f"postgresql://127.0.0.1:{free_port()}/litellm"
    command = [sys.executable, "smoothed.py", "--skip_server_startup"]
    result = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
    )
    assert "Database migration cannot proceed" in result.stdout + result.stderr
