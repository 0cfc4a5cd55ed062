"""SDK helpers follow each delta with an echo: its text again, often with a snapshot of the text so far."""

from collections import defaultdict, deque
from collections.abc import Mapping
from typing import Any

from wordpace.dialects.fields import Path, put


class Echoes:
    """Drops the source's echoes, and makes one for each piece, modelled on the first of its kind."""

    def __init__(self) -> None:
        self.models: dict[str, Any] = {}
        self.shown: defaultdict[object, str] = defaultdict(str)
        self._owed: deque[tuple[str, Mapping[Path, Any]]] = deque()

    def take(self, kind: str, echo: Any) -> list[Any]:
        """The first of a kind stays in the stream, as the cue for echoes that had no model yet."""
        if kind in self.models:
            return []
        self.models[kind] = echo
        return [echo]

    def extend(self, run: object, text: str) -> str:
        """Add to a run's snapshot, and return it."""
        self.shown[run] += text
        return self.shown[run]

    def owe(self, kind: str, at: Path = (), /, **values: Any) -> None:
        self._owed.append((kind, {(*at, name): value for name, value in values.items()}))

    def due(self) -> list[Any]:
        echoes = []
        while self._owed and self._owed[0][0] in self.models:
            kind, values = self._owed.popleft()
            echo = self.models[kind]
            for path, value in values.items():
                echo = put(echo, path, value)
            echoes.append(echo)
        return echoes


def parse_partial(text: str) -> Any:
    """Unfinished JSON, for a snapshot."""
    import jiter  # as the SDKs do, which have brought it

    return jiter.from_json(text.encode(), partial_mode=True) if text.strip() else None
