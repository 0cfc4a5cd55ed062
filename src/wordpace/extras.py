"""Imports that belong to an optional extra."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Turn a failed import in the block into a message with the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{feature} needs the '{extra}' extra ({error.name} is missing). "
            f'Install it with: pip install "wordpace[{extra}]"',
            name=error.name,
        ) from error
