"""The events of OpenAI's `chat.completions.stream()`: each chunk with a snapshot, and then its echoes."""

import copy
from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Role
from wordpace.dialects.echoes import Echoes
from wordpace.dialects.enclosed import Enclosing
from wordpace.dialects.fields import Path, elements, get, put, type_of
from wordpace.dialects.formats.openai_chat import OpenAIChat

_ECHOES = ("content.delta", "refusal.delta")
_ASIDES = (*_ECHOES, "logprobs.content.delta", "logprobs.refusal.delta")
_OF_ANY_CHOICE = (
    "content.done",
    "refusal.done",
    "logprobs.",
    "tool_calls.",
)  # they follow their choice's chunk


class OpenAIChatEvents(Enclosing):
    envelope = {"snapshot"}
    _varying = {"snapshot"}

    def __init__(self) -> None:
        super().__init__(OpenAIChat())
        self._echoes = Echoes()

    def locate(self, item: Any) -> Path | None:
        return ("chunk",) if type_of(item) == "chunk" else None

    def claims(self, item: Any) -> bool:
        return type_of(item).startswith(_ASIDES + _OF_ANY_CHOICE) or super().claims(item)

    def role(self, item: Any) -> Role:
        if type_of(item) in _ASIDES:
            return Role.BYSTANDER
        return Role.PROGRESS if type_of(item).startswith(_OF_ANY_CHOICE) else super().role(item)

    def incoming(self, item: Any) -> Iterable[Any]:
        if type_of(item) in _ECHOES:
            return self._echoes.take(item)
        if any(get(item, *text.path) for text in self.texts(item)) and get(item, "snapshot", "choices"):
            # The SDK goes on changing its one snapshot while we read ahead.
            item = put(item, ("snapshot", "choices"), list(map(copy.copy, get(item, "snapshot", "choices"))))
        return super().incoming(item)

    def outgoing(self, item: Any) -> Iterable[Any]:
        if type_of(item) in _ECHOES:
            return self._echoes.due()
        for _, choice in elements(item, "chunk", "choices"):
            for name in ("content", "refusal"):
                if isinstance(text := get(choice, "delta", name), str) and text:
                    item = self._echo(item, get(choice, "index"), name, text)
        return [*super().outgoing(item), *self._echoes.due()]

    def _echo(self, item: Any, choice: int, name: str, text: str) -> Any:
        """Owe the piece's echo, and return the piece with a snapshot that ends where it does."""
        message = ("snapshot", "choices", choice, "message")
        so_far = {name: self._echoes.extend((get(item, "chunk", "id"), choice, name), text)}
        parsed = {}
        if name == "content":
            parsed["parsed"] = None if get(item, *message, "parsed") is None else _parse_partial(so_far[name])
        self._echoes.owe(f"{name}.delta", delta=text, snapshot=so_far[name], **parsed)
        for field, value in (so_far | parsed).items() if get(item, *message) else ():
            item = put(item, (*message, field), value)
        return item


def _parse_partial(text: str) -> Any:
    import jiter  # as the SDK does, which has brought it

    return jiter.from_json(text.encode(), partial_mode=True) if text.strip() else None
