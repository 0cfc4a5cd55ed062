import gc
import ipaddress
import os
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=3000)
settings.load_profile("seeded")

# No telemetry, tracing or downloads from any SDK.
os.environ |= {
    "AWS_EC2_METADATA_DISABLED": "true",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "NO_PROXY": "127.0.0.1",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "PYDANTIC_AI_NO_BANNER": "1",
    "no_proxy": "127.0.0.1",
}


def _stay_on_loopback(event, arguments):
    if event == "socket.getaddrinfo":
        assert arguments[0] in (None, "127.0.0.1", b"127.0.0.1"), f"a test looked up {arguments[0]}"
    elif event == "socket.connect" and isinstance(address := arguments[1], tuple):
        assert ipaddress.ip_address(address[0]).is_loopback, f"a test reached for {address[0]}"


sys.addaudithook(_stay_on_loopback)


def pytest_collection_finish():
    # The SDKs' modules are a million objects, which each collection of garbage would walk through.
    gc.freeze()


@pytest.fixture(scope="module", autouse=True)
def freeze_late_imports():
    """Some tests import an SDK only when they run, so its objects are frozen after their file."""
    yield
    gc.collect()
    gc.freeze()
