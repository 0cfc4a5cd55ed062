"""The recipes' packages have an environment of their own, with the same guard against leaving loopback."""

import tests.conftest  # noqa: F401
