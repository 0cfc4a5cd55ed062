"""Anthropic's Messages events: raw, or with the echoes that `messages.stream()` adds."""

from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Role, Text
from wordpace.dialects.echoes import Echoes, parse_partial
from wordpace.dialects.fields import get, type_of
from wordpace.dialects.format import Format, Memory, ToolInput

_FIELDS = {"text_delta": "text", "thinking_delta": "thinking", "input_json_delta": "partial_json"}


class HelperEchoes(Memory):
    def start(self) -> None:
        self._echoes = Echoes()
        self._kinds = ("text", "thinking", *["input_json"] * ("tool-input" in self.kinds))
        self._texts_unechoed = 0  # after two, this is not the helper's stream

    def role(self, item: Any) -> Role:
        return Role.BYSTANDER if type_of(item) in self._kinds else Role.BARRIER

    def incoming(self, item: Any) -> Iterable[Any]:
        if (kind := type_of(item)) in self._kinds:
            self._texts_unechoed = 0
            return self._echoes.take(kind, item)
        if self._texts_unechoed < 2 and not self._echoes.models and self._paced_field(item):
            self._texts_unechoed += 1
        return (item,)

    def outgoing(self, item: Any) -> Iterable[Any]:
        if self._texts_unechoed == 2:
            return (item,)
        if (name := self._paced_field(item)) and (text := get(item, "delta", name)):
            so_far = self._echoes.extend(str(get(item, "index")), text)
            if name != "partial_json":
                self._echoes.owe(name, **{name: text}, snapshot=so_far)
            elif self._echoes.models:  # only with the SDK is there a parser
                self._echoes.owe("input_json", partial_json=text, snapshot=parse_partial(so_far))
        elif type_of(item) == "message_start":
            self._echoes.shown.clear()
        return self._echoes.due() if type_of(item) in self._kinds else [item, *self._echoes.due()]

    def _paced_field(self, item: Any) -> str | None:
        name = _text_field(item)
        return None if name == "partial_json" and "tool-input" not in self.kinds else name


class Anthropic(Format):
    envelope = {"type", "index"}
    metadata = {"estimated_tokens"}
    memory = HelperEchoes

    def claims(self, item: Any) -> bool:
        if (kind := type_of(item)).startswith(("message_", "content_block_")):
            return True
        return kind in ("text", "thinking", "input_json") and get(item, "snapshot") is not None

    def texts(self, item: Any) -> Iterable[Text]:
        if name := _text_field(item):
            kind = ToolInput if name == "partial_json" else Text
            yield kind(("delta", name), get(item, "index"), reasoning=name == "thinking")

    def role(self, item: Any) -> Role:
        return Role.BARRIER


def _text_field(item: Any) -> str | None:
    name = _FIELDS.get(type_of(get(item, "delta"))) if type_of(item) == "content_block_delta" else None
    return name if name and isinstance(get(item, "delta", name), str) else None
