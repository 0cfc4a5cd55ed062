"""Anthropic's Messages events: raw, or with the echoes that `messages.stream()` adds."""

from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Role, Text, ToolInput
from wordpace.dialects.echoes import Echoes, parse_partial
from wordpace.dialects.fields import get, type_of

_FIELDS = {"text_delta": "text", "thinking_delta": "thinking", "input_json_delta": "partial_json"}


class Anthropic(Dialect):
    envelope = {"type", "index"}
    _metadata = {"estimated_tokens"}

    def __init__(self) -> None:
        self._echoes = Echoes()
        self._text_seen = self._is_raw = False

    def claims(self, item: Any) -> bool:
        return type_of(item).startswith(("message_", "content_block_")) or self._is_echo(item)

    def texts(self, item: Any) -> Iterable[Text]:
        if name := self._text_field(item):
            kind = ToolInput if name == "partial_json" else Text
            yield kind(("delta", name), get(item, "index"), reasoning=name == "thinking")

    def role(self, item: Any) -> Role:
        return Role.BYSTANDER if self._is_echo(item) else Role.BARRIER

    def incoming(self, item: Any) -> Iterable[Any]:
        if self._is_echo(item):
            self._is_raw = self._is_predictable = False
            return self._echoes.take(type_of(item), item)
        self._is_raw = self._is_predictable = self._text_seen and not self._echoes.models
        self._text_seen = self._text_seen or bool(self._text_field(item))
        return [item]

    def outgoing(self, item: Any) -> Iterable[Any]:
        if self._is_raw:
            return [item]
        if (name := self._text_field(item)) and (text := get(item, "delta", name)):
            so_far = self._echoes.extend(str(get(item, "index")), text)
            if name != "partial_json":
                self._echoes.owe(name, **{name: text}, snapshot=so_far)
            elif self._echoes.models:  # only with the SDK is there a parser
                self._echoes.owe("input_json", partial_json=text, snapshot=parse_partial(so_far))
        elif type_of(item) == "message_start":
            self._echoes.shown.clear()
        return self._echoes.due() if self._is_echo(item) else [item, *self._echoes.due()]

    def _text_field(self, item: Any) -> str | None:
        name = _FIELDS.get(type_of(get(item, "delta"))) if type_of(item) == "content_block_delta" else None
        if name == "partial_json" and "tool-input" not in self._kinds:
            return None
        return name if name and isinstance(get(item, "delta", name), str) else None

    def _is_echo(self, item: Any) -> bool:
        kind = type_of(item)
        is_paced = kind in ("text", "thinking") or (kind == "input_json" and "tool-input" in self._kinds)
        return is_paced and get(item, "snapshot") is not None
