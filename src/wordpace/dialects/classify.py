"""Sorting the fields beside a text into envelope and metadata.

A built-in dialect names every field that its SDK declares. For one that it has not heard of, the safe
guess is that it may say whose text this is:

- A name like `id`, `tenant_id` or `agentName` is repeated on every piece.
- Anything else appears once.
- Deltas that differ in such a name, or in any other string, never share a piece.
"""

import re
from copy import deepcopy
from typing import Any

from wordpace.dialects.base import Dialect
from wordpace.dialects.fields import Step, fields, is_blank, put, without

_IDENTIFIER = re.compile(r"(^|_)(id|uuid|name|index|author|agent|speaker)$|[a-z](Id|ID|Name|Index)$")


def metadata_names(dialect: Dialect, node: Any, step: Step) -> list[str]:
    """The node's fields that must appear once. `step` leads on to the text."""
    return [
        name
        for name, value in fields(node).items()
        if name != step
        and (value is not None if name in dialect.opening else not is_blank(value))
        and not dialect.repeats(name, value)
        and not _is_new_identifier(dialect, name)
    ]


def identifying(dialect: Dialect, node: Any, step: Step) -> dict[str, Any]:
    """The node's fields that no one has classified, and that may say whose text this is."""
    return {
        name: value
        for name, value in fields(node).items()
        if name != step
        and not is_blank(value)
        and (_is_new_identifier(dialect, name) or (isinstance(value, str) and is_new(dialect, name)))
    }


def is_new(dialect: Dialect, name: str) -> bool:
    if dialect._metadata is None:
        return False
    classes = dialect._metadata, dialect.envelope, dialect.opening, dialect.closing, dialect.joins
    return not any(name in names for names in classes)


def cleared(dialect: Dialect, node: Any, name: str) -> Any:
    """A copy of the node without one field of metadata."""
    if name in dialect.blanks:
        return put(node, (name,), deepcopy(dialect.blanks[name]))
    return without(node, name)


def _is_new_identifier(dialect: Dialect, name: str) -> bool:
    return is_new(dialect, name) and bool(_IDENTIFIER.search(str(name)))
