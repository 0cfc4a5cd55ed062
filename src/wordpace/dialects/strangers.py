"""Telling the user when a stream's items are in no known format, so that smoothing does nothing."""

import warnings
from collections.abc import Sequence
from itertools import islice

from wordpace.dialects.base import Dialect, Role
from wordpace.dialects.deltas import Delta, Passing
from wordpace.dialects.fields import fields

_BEFORE_WARNING = 20
_MOST_NAMES = 30


class Strangers:
    """Notes the items that no dialect claims, until one does."""

    def __init__(self, dialect: Dialect | None) -> None:
        """`dialect` is the stream's, if the user has named one."""
        self.is_an_error = False
        self._dialect = dialect
        self._count = 0
        self._has_warned = False
        self._types: dict[str, None] = {}
        self._names: dict[str, None] = {}

    def note(self, item: object) -> None:
        self._count += 1
        if len(self._types) < _MOST_NAMES:
            self._types[f"{type(item).__module__}.{type(item).__qualname__}".removeprefix("builtins.")] = None
        self._note_names(item)
        # A field that the user has named may well come late, and an error must wait until it is certain.
        if self._count == _BEFORE_WARNING and not self.is_an_error and not self._explanation():
            self.report()

    def is_settled_by(self, parts: Sequence[Delta | Passing]) -> bool:
        """Whether a claimed item shows the format to be known. Keep-alives look the same in many."""
        asides = Role.BYSTANDER, Role.PROGRESS
        return not all(isinstance(part, Passing) and part.role in asides for part in parts)

    def report(self) -> None:
        unknown = (
            f"wordpace has no dialect for this stream's items ({', '.join(self._types)}), so it finds no "
            "text in them. Say where the text is, as in smooth_stream(dialect=TextField('token'))"
        )
        if self._count and self.is_an_error and not self._explanation():
            raise TypeError(unknown)
        if self._count and not self._has_warned:
            self._has_warned = True
            warnings.warn(self._explanation() or unknown, stacklevel=1)

    def _note_names(self, item: object) -> None:
        if len(self._names) < _MOST_NAMES:
            for name, value in islice(fields(item).items(), _MOST_NAMES):
                inner = [f"{name}.{each}" for each in islice(fields(value), _MOST_NAMES // 3)]
                self._names |= dict.fromkeys(inner or [str(name)])

    def _explanation(self) -> str | None:
        names = ", ".join(self._names) or "(none)"
        return self._dialect._explain_silence(names) if self._dialect else None
