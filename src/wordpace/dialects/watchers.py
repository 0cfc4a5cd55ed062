"""Telling the user when a stream has no known text, or when its deltas are in truth snapshots."""

import warnings
from collections.abc import Sequence
from itertools import islice
from typing import Any, Protocol

from wordpace.dialects.base import Role
from wordpace.dialects.fields import Path, fields
from wordpace.dialects.format import Format
from wordpace.dialects.outputs import Passing
from wordpace.dialects.own import UsersFormat
from wordpace.dialects.parts import Part

_BEFORE_WARNING = 20
_MOST_NAMES = 30
_IN_A_ROW = 3
_FEWEST_DISTINCT = 4  # characters; tokens such as "*", "**" and "**So" extend each other by chance
_FIRST_DELTAS = 64


class Watcher(Protocol):
    """Sees the items that come before any text. It reports a stream that has none, or has snapshots."""

    def note(self, item: Any, claimed_parts: Sequence[Part] | None) -> bool: ...
    def report(self) -> None: ...
    def report_snapshots(self, path: Path) -> None: ...


class Growth:
    """Notices when the first deltas of a stream are in truth snapshots."""

    def __init__(self) -> None:
        self.left = _FIRST_DELTAS
        """How many more deltas are worth a look."""
        self._latest = ""
        self._in_a_row = 0  # how many texts have each begun with the one before

    def shows_snapshots(self, text: str) -> bool:
        """Take the next delta's text, and return True, once at most, if the deltas are snapshots."""
        if not self.left or not text or text == self._latest:
            self.left = max(self.left - 1, 0)
            return False
        if not text.startswith(self._latest):
            self._in_a_row = 0
        self._in_a_row += 1
        is_certain = self._in_a_row >= _IN_A_ROW and len(set(self._latest)) >= _FEWEST_DISTINCT
        self.left = 0 if is_certain else self.left - 1
        self._latest = text if self.left else ""
        return is_certain


class FieldNames:
    """Collects the names in some items, two levels deep. It never keeps their values, which may be secret."""

    def __init__(self) -> None:
        self.found: dict[str, None] = {}

    def add(self, item: object) -> None:
        if len(self.found) < _MOST_NAMES:
            for name, value in islice(fields(item).items(), _MOST_NAMES):
                inner = [f"{name}.{each}" for each in islice(fields(value), _MOST_NAMES // 3)]
                self.found |= dict.fromkeys(inner or [str(name)])


class UnknownItems:
    """Watches one stream's items, until they turn out to be in a known format."""

    def __init__(self, formats: Sequence[Format]) -> None:
        self.is_an_error = False
        # If the user has described the format, a stream without text may mean that the description is wrong.
        self._described = formats[0] if isinstance(formats[0], UsersFormat) else None
        self._may_fit = bool(self._described and self._described.text_may_come_late)
        self._names = FieldNames()
        self._types: dict[str, None] = {}
        self._count = 0
        self._has_warned = False

    def note(self, item: Any, claimed_parts: Sequence[Part] | None) -> bool:
        """Take note of an item without text, and return whether to go on watching."""
        if claimed_parts is not None and not self._described:
            # Keep-alives look the same in many formats.
            asides = Role.BYSTANDER, Role.PROGRESS
            return all(isinstance(part, Passing) and part.role in asides for part in claimed_parts)
        if claimed_parts is not None:
            self._may_fit = True
        self._count += 1
        self._names.add(item)
        if len(self._types) < _MOST_NAMES:
            self._types[f"{type(item).__module__}.{type(item).__qualname__}".removeprefix("builtins.")] = None
        # A field that the user has named may well come late, and an error must wait until it is certain.
        if self._count == _BEFORE_WARNING and not self.is_an_error and not self._may_fit:
            self.report()
        return True

    def report(self) -> None:
        names = ", ".join(self._names.found) or "(none)"
        explanation = None
        if self._described and self._may_fit:
            explanation = self._described.explain_silence(names)
        advice = "Say where the text is, as in smooth_stream(dialect=TextField('token')), "
        advice += "and add cumulative=True if each item holds all the text so far"
        if self._types.keys() & {"bytes", "bytearray"}:
            advice = "To smooth the bytes of an HTTP response, use wordpace.asgi.SmoothStreamMiddleware"
        unknown = f"wordpace has no dialect for this stream's items ({', '.join(self._types)}), so it finds "
        unknown += f"no text in them. {advice}"
        if self._count and self.is_an_error and not explanation:
            raise TypeError(unknown)
        if self._count and not self._has_warned:
            self._has_warned = True
            warnings.warn(explanation or unknown, stacklevel=1)

    def report_snapshots(self, path: Path) -> None:
        field = f"dialect=TextField({'.'.join(map(str, path))!r}), " if path else ""
        warnings.warn(
            "Each text of this stream begins with the one before, so smoothing it as deltas repeats it. "
            f"If each item holds all the text so far, use smooth_stream({field}cumulative=True)",
            stacklevel=1,
        )
