"""The events of OpenAI's `chat.completions.stream()`: each chunk with a snapshot, and then its echoes."""

import copy
from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Role, Text
from wordpace.dialects.echoes import Echoes, parse_partial
from wordpace.dialects.fields import Path, elements, get, put, type_of
from wordpace.dialects.format import Memory, Wrapper
from wordpace.dialects.formats.openai_chat import OpenAIChat

_ECHOES = ("content.delta", "refusal.delta")
_CALL_ECHO = "tool_calls.function.arguments.delta"
# These follow their choice's chunk, and do not name it.
_OF_ANY_CHOICE = ("content.done", "refusal.done", "logprobs.", "tool_calls.")


class HelperEchoes(Memory):
    def start(self) -> None:
        self._echoes = Echoes()

    def role(self, item: Any) -> Any:
        return Role.BYSTANDER if self._is_echo(item) else self.format.role(item)

    def incoming(self, item: Any) -> Iterable[Any]:
        if self._is_echo(item):
            return self._echoes.take(type_of(item), item)
        texts = (text for text in self.format.texts(item) if "tool-input" in self.kinds or type(text) is Text)
        if any(get(item, *text.path) for text in texts) and get(item, "snapshot", "choices"):
            # The SDK goes on changing its one snapshot while we read ahead.
            item = put(item, ("snapshot", "choices"), list(map(copy.copy, get(item, "snapshot", "choices"))))
        return (item,)

    def outgoing(self, item: Any) -> Iterable[Any]:
        if self._is_echo(item):
            return self._echoes.due()
        for _, choice in elements(item, "chunk", "choices"):
            for name in ("content", "refusal"):
                if isinstance(text := get(choice, "delta", name), str) and text:
                    item = self._echo(item, get(choice, "index"), name, text)
            for _, call in elements(choice, "delta", "tool_calls") if "tool-input" in self.kinds else ():
                item = self._echo_call(item, get(choice, "index"), call)
        return [item, *self._echoes.due()]

    def _is_echo(self, item: Any) -> bool:
        return type_of(item) in _ECHOES or (type_of(item) == _CALL_ECHO and "tool-input" in self.kinds)

    def _echo_call(self, item: Any, choice: int, call: Any) -> Any:
        index, text = get(call, "index"), get(call, "function", "arguments") or ""
        function = ("snapshot", "choices", choice, "message", "tool_calls", index, "function")
        if not isinstance(index, int) or get(item, *function) is None:
            return item
        so_far = self._echoes.extend((get(item, "chunk", "id"), choice, index), text)
        parsed = None if get(item, *function, "parsed_arguments") is None else parse_partial(so_far)
        values = {"arguments": so_far, "parsed_arguments": parsed}
        self._echoes.owe(
            _CALL_ECHO, name=get(item, *function, "name"), index=index, arguments_delta=text, **values
        )
        for name, value in values.items():
            item = put(item, (*function, name), value)
        return item

    def _echo(self, item: Any, choice: int, name: str, text: str) -> Any:
        """Owe the piece's echo, and return the piece with a snapshot that ends where it does."""
        message = ("snapshot", "choices", choice, "message")
        so_far = {name: self._echoes.extend((get(item, "chunk", "id"), choice, name), text)}
        parsed = {}
        if name == "content":
            parsed["parsed"] = None if get(item, *message, "parsed") is None else parse_partial(so_far[name])
        self._echoes.owe(f"{name}.delta", delta=text, snapshot=so_far[name], **parsed)
        for field, value in (so_far | parsed).items() if get(item, *message) else ():
            item = put(item, (*message, field), value)
        return item


class OpenAIChatEvents(Wrapper):
    inner = OpenAIChat()
    varying = {"snapshot"}
    memory = HelperEchoes

    def locate(self, item: Any) -> Path | None:
        return ("chunk",) if type_of(item) == "chunk" else None

    def claims(self, item: Any) -> bool:
        return type_of(item).startswith(_ECHOES + _OF_ANY_CHOICE) or super().claims(item)

    def role(self, item: Any) -> Role:
        if type_of(item) in ("logprobs.content.delta", "logprobs.refusal.delta"):
            return Role.BYSTANDER
        return Role.PROGRESS if type_of(item).startswith(_OF_ANY_CHOICE) else super().role(item)
