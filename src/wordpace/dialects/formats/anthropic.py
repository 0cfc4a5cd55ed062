"""Anthropic's Messages events: raw, or with the echoes that `messages.stream()` adds."""

from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text
from wordpace.dialects.echoes import Echoes
from wordpace.dialects.fields import get, type_of


class Anthropic(Dialect):
    envelope = {"type", "index"}

    _is_raw = False

    def __init__(self) -> None:
        self._echoes = Echoes()
        self._text_seen = False

    @property
    def _is_predictable(self) -> bool:  # type: ignore[override]
        return self._is_raw

    def claims(self, item: Any) -> bool:
        return type_of(item).startswith(("message_", "content_block_")) or _is_echo(item)

    def texts(self, item: Any) -> Iterable[Text]:
        if name := _text_field(item):
            yield Text(("delta", name), get(item, "index"), reasoning=name == "thinking")

    def role(self, item: Any) -> Role:
        return Role.BYSTANDER if _is_echo(item) else Role.BARRIER

    def incoming(self, item: Any) -> Iterable[Any]:
        if _is_echo(item):
            return self._echoes.take(item)
        self._is_raw = self._text_seen and not self._echoes.models
        self._text_seen = self._text_seen or bool(_text_field(item))
        return [item]

    def outgoing(self, item: Any) -> Iterable[Any]:
        if self._is_raw:
            return [item]
        if (name := _text_field(item)) and (text := get(item, "delta", name)):
            snapshot = self._echoes.extend(get(item, "index"), text)
            self._echoes.owe(name, **{name: text}, snapshot=snapshot)
        elif type_of(item) == "message_start":
            self._echoes.shown.clear()
        return self._echoes.due() if _is_echo(item) else [item, *self._echoes.due()]


def _text_field(item: Any) -> str | None:
    name = {"text_delta": "text", "thinking_delta": "thinking"}.get(type_of(get(item, "delta")))
    is_delta = type_of(item) == "content_block_delta"
    return name if name and is_delta and isinstance(get(item, "delta", name), str) else None


def _is_echo(item: Any) -> bool:
    return type_of(item) in ("text", "thinking") and get(item, "snapshot") is not None
