"""SDK helpers follow each delta with an echo: its text again, often with a snapshot of the text so far."""

from collections import defaultdict, deque
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from wordpace.dialects.fields import Path, put
from wordpace.dialects.walk import LEAVE, edited


class _Owed(NamedTuple):
    """An echo that must follow a piece."""

    kind: str
    values: Mapping[Path, Any]
    """Where it differs from the model of its kind."""


class Echoes:
    """Drops the source's echoes, and makes one for each piece, modelled on the first of its kind."""

    def __init__(self, *, is_filtered: bool) -> None:
        self.models: dict[str, Any] = {}
        """The first echo of each kind."""
        self.shown: defaultdict[object, str] = defaultdict(str)
        """The text of each run that has gone out."""
        self._is_filtered = is_filtered
        self._owed: deque[_Owed] = deque()

    def take(self, kind: str, echo: Any, *, text: object) -> list[Any]:
        """Take an echo from the source, and return what stays in the stream.

        Only the first of a kind stays. It is the model, and when it goes out, so can those that are owed.
        With filters, the model must keep no copy of the echo's `text`, since they may hide that.
        """
        if kind in self.models:
            return []
        self.models[kind] = echo
        if self._is_filtered and text and isinstance(text, str):
            self.models[kind] = edited(echo, partial(_without_copy, text))
        return [echo]

    def extend(self, run: object, text: str) -> str:
        """Add to a run's snapshot, and return it."""
        self.shown[run] += text
        return self.shown[run]

    def owe(self, kind: str, at: Path = (), /, **values: Any) -> None:
        """Note that an echo must follow, which has these values in the node at the path."""
        self._owed.append(_Owed(kind, {(*at, name): value for name, value in values.items()}))

    def due(self) -> list[Any]:
        """Return the echoes that are owed, up to the first whose kind has no model yet."""
        echoes = []
        while self._owed and self._owed[0].kind in self.models:
            kind, values = self._owed.popleft()
            echo = self.models[kind]
            for path, value in values.items():
                echo = put(echo, path, value)
            echoes.append(echo)
        return echoes


def _without_copy(text: str, name: str, value: Any) -> Any:
    if name in ("type", "agent"):  # a label, and Strands' whole agent
        return LEAVE
    return "" if isinstance(value, str) and value == text else value


def parse_partial(text: str) -> Any:
    """Parse unfinished JSON, for a snapshot."""
    import jiter  # as the SDKs do, which have brought it

    return jiter.from_json(text.encode(), partial_mode=True) if text.strip() else None
