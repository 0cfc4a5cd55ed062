"""Where is the text in this item, and how is a piece put back? Nothing here knows of time or pieces."""

import copy
from collections.abc import Callable
from functools import partial

from wordpace.dialects.base import Dialect, Role, Text
from wordpace.dialects.text_field import TextField

__all__ = ["Dialect", "Role", "Text", "TextField", "candidates"]


def candidates(dialect: str | Dialect | type[Dialect] | None) -> list[Callable[[], Dialect]]:
    """Check the `dialect` option, and return what makes the dialects that a stream may be in."""
    from wordpace.dialects.formats import BUILT_IN  # here, to keep them out of `import wordpace`

    if dialect is None:
        return list(BUILT_IN.values())
    if isinstance(dialect, str) and dialect in BUILT_IN:
        return [BUILT_IN[dialect]]
    if dialect is TextField:
        raise TypeError("dialect must be a TextField with the path to the text, such as TextField('token')")
    if isinstance(dialect, type) and issubclass(dialect, Dialect):
        dialect = dialect()
    if isinstance(dialect, Dialect):
        return [partial(copy.deepcopy, dialect)]
    raise (ValueError if isinstance(dialect, str) else TypeError)(
        f"dialect must be {', '.join(map(repr, BUILT_IN))}, a TextField, a Dialect, "
        f"or None to detect it, not {dialect!r}"
    )
