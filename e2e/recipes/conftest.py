"""The recipes' packages have an environment of their own, with the same guard against leaving loopback."""

import tests.conftest  # noqa: F401


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "ignore::DeprecationWarning")  # Pipecat warns as it is imported
