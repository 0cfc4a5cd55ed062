"""The events of OpenAI's `chat.completions.stream()`.

The SDK wraps each chunk in an event that has a snapshot of the whole completion so far, and follows it with
echoes. The SDK's snapshot is ahead of what has been shown. So each piece gets a snapshot that ends where the
piece does, and echoes of its own.
"""

import copy
from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.echoes import Echoes, parse_partial
from wordpace.dialects.fields import Path, elements, get, given, put, replaced, type_of
from wordpace.dialects.formats.openai_chat import OpenAIChat
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.places import Refusal
from wordpace.dialects.wrapper import Wrapper

_ECHOES = ("content.delta", "refusal.delta")
_CALL_ECHO = "tool_calls.function.arguments.delta"
# These follow their choice's chunk, and do not name it.
_OF_ANY_CHOICE = ("content.done", "refusal.done", "logprobs.", "tool_calls.")


class OpenAIChatEvents(Wrapper):
    """An event of the type "chunk" holds a chunk. Every other event is the SDK's own."""

    inner = OpenAIChat()
    varying = {"snapshot"}
    meanings = {
        Meaning.TOOL_CALL: {_CALL_ECHO, "tool_calls.function.arguments.done"},
        Meaning.BLOCK_END: {"content.done", "refusal.done"},
        Meaning.KEEP_ALIVE: {"echo", "logprobs.content.delta", "logprobs.refusal.delta"},
        Meaning.PROGRESS: set(_OF_ANY_CHOICE),
    }
    restatements = {"content|refusal": {"content.done", "refusal.done"}}
    reuses_objects = True

    def start(self) -> None:
        self._echoes = Echoes(is_filtered=self.is_filtered)

    def locate(self, item: Any) -> Path | None:
        return ("chunk",) if type_of(item) == "chunk" else None

    def claims(self, item: Any) -> bool:
        return type_of(item).startswith(_ECHOES + _OF_ANY_CHOICE) or super().claims(item)

    def names(self, item: Any) -> Iterable[object]:
        if self._is_echo(item):
            return ["echo"]
        kind = type_of(item)
        families = [prefix for prefix in _OF_ANY_CHOICE if kind.startswith(prefix)]
        return kind, *families

    def reads_every_item(self) -> bool:
        return True

    def incoming(self, item: Any) -> Iterable[Any]:
        if self._is_echo(item):
            return self._echoes.take(type_of(item), item, text=get(item, "delta"))
        choices = get(item, "snapshot", "choices")
        if choices and self._has_paced_text(item):
            # The SDK goes on changing its one snapshot while we read ahead.
            item = put(item, ("snapshot", "choices"), [copy.copy(choice) for choice in choices])
        return (item,)

    def outgoing(self, item: Any) -> Iterable[Any]:
        if self._is_echo(item):
            return self._echoes.due()
        if self.is_filtered:
            item = self._without_the_sources_text(item)
        for _, choice in elements(item, "chunk", "choices"):
            index = get(choice, "index")
            for name in ("content", "refusal"):
                text = get(choice, "delta", name)
                if isinstance(text, str) and text:
                    item = self._echo(item, index, name, text)
            if "tool-input" in self.kinds:
                for _, call in elements(choice, "delta", "tool_calls"):
                    item = self._echo_call(item, index, call)
        return [item, *self._echoes.due()]

    def _is_echo(self, item: Any) -> bool:
        if type_of(item) == _CALL_ECHO:
            return "tool-input" in self.kinds
        return type_of(item) in _ECHOES

    def _has_paced_text(self, item: Any) -> bool:
        for place in self.texts(item):
            is_paced = "tool-input" in self.kinds or type(place) in (Text, Refusal)
            if is_paced and get(item, *place.path):
                return True
        return False

    def _without_the_sources_text(self, item: Any) -> Any:
        """Put only filtered text in the snapshot, and empty the logprobs, which spell the source's text."""
        if type_of(item).startswith("logprobs."):
            return replaced(item, {name: [] for name in given(item) & {"content", "refusal", "snapshot"}})
        completion = get(item, "snapshot", "id")
        for number, choice in elements(item, "snapshot", "choices"):
            message = get(choice, "message")
            said = given(message) - {"role", "tool_calls", "function_call"}
            shown = {name: self._echoes.shown[completion, number, name] or None for name in said}
            choice = replaced(choice, {"message": replaced(message, shown), "logprobs": None})
            item = put(item, ("snapshot", "choices", number), choice)
        return item

    def _echo(self, item: Any, choice: int, name: str, text: str) -> Any:
        """Owe the echo of a piece of text, and return the piece with a snapshot that ends where it does."""
        message = ("snapshot", "choices", choice, "message")
        so_far = self._echoes.extend((get(item, "snapshot", "id"), choice, name), text)
        parsed = {}
        if name == "content":
            parsed["parsed"] = _parsed_like(get(item, *message, "parsed"), so_far)
        self._echoes.owe(f"{name}.delta", delta=text, snapshot=so_far, **parsed)
        if not get(item, *message):
            return item
        return _with_fields(item, message, {name: so_far, **parsed})

    def _echo_call(self, item: Any, choice: int, call: Any) -> Any:
        """Do as `_echo` does, for a piece of a tool's input."""
        index = get(call, "index")
        text = get(call, "function", "arguments") or ""
        function = ("snapshot", "choices", choice, "message", "tool_calls", index, "function")
        if not isinstance(index, int) or get(item, *function) is None:
            return item
        so_far = self._echoes.extend((get(item, "snapshot", "id"), choice, index), text)
        parsed = _parsed_like(get(item, *function, "parsed_arguments"), so_far)
        values = {"arguments": so_far, "parsed_arguments": parsed}
        name = get(item, *function, "name")
        self._echoes.owe(_CALL_ECHO, name=name, index=index, arguments_delta=text, **values)
        return _with_fields(item, function, values)


def _parsed_like(the_sdks: Any, text: str) -> Any:
    """Parse the text so far, but only if the SDK has parsed its own."""
    return None if the_sdks is None else parse_partial(text)


def _with_fields(item: Any, at: Path, values: dict[str, Any]) -> Any:
    return put(item, at, replaced(get(item, *at), values))
