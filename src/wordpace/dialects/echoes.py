"""SDK helpers follow each delta with an echo: its text again, and a snapshot of the text so far."""

from collections import defaultdict, deque
from typing import Any

from wordpace.dialects.fields import get, put


class Echoes:
    """Drops the source's echoes, and makes one for each piece, modelled on the first of its type."""

    def __init__(self) -> None:
        self.models: dict[str, Any] = {}
        self.shown: defaultdict[object, str] = defaultdict(str)
        self._owed: deque[tuple[str, dict[str, Any]]] = deque()

    def take(self, echo: Any) -> list[Any]:
        """The first of a type stays in the stream, as the cue for echoes that had no model yet."""
        if get(echo, "type") in self.models:
            return []
        self.models[get(echo, "type")] = echo
        return [echo]

    def extend(self, run: object, text: str) -> str:
        """Add to a run's snapshot, and return it."""
        self.shown[run] += text
        return self.shown[run]

    def owe(self, kind: str, **values: Any) -> None:
        self._owed.append((kind, values))

    def due(self) -> list[Any]:
        echoes = []
        while self._owed and self._owed[0][0] in self.models:
            kind, values = self._owed.popleft()
            echo = self.models[kind]
            for name, value in values.items():
                echo = put(echo, (name,), value)
            echoes.append(echo)
        return echoes
