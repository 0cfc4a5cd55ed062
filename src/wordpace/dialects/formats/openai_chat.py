"""OpenAI chat completion chunks, and the many servers and libraries that copy them."""

from collections.abc import Iterable, Iterator
from typing import Any

from wordpace.dialects.base import Role, Text, ToolInput, Unpaced
from wordpace.dialects.fields import Path, elements, fields, get, is_blank, put, type_of, without
from wordpace.dialects.formats.openai_completions import OpenAICompletions
from wordpace.dialects.joins import concatenated, latest

_REASONING_FIELDS = ("reasoning_content", "reasoning")
_SAID_AGAIN = ("role", "citations", "search_results")  # on every chunk, by OpenRouter and Perplexity


class OpenAIChat(OpenAICompletions):
    envelope = {*OpenAICompletions.envelope, "service_tier", "type", "format"}
    opening = set(_SAID_AGAIN)
    closing = {*OpenAICompletions.closing, "tool_calls", "function_call"}
    joins = {
        **OpenAICompletions.joins,
        **dict.fromkeys(_SAID_AGAIN, latest),
        "reasoning_details": concatenated,
        "thinking_blocks": concatenated,
    }

    _metadata = {
        *OpenAICompletions._metadata,
        *_REASONING_FIELDS,
        *("content", "refusal", "audio", "signature", "tool_call_id", "metadata", "prompt_logprobs"),
    }
    _calls = "tool_calls"

    def __init__(self) -> None:
        self._copies: dict[Path, list[str]] = {}

    def claims(self, item: Any) -> bool:
        return get(item, "object") == "chat.completion.chunk" or get(item, "choices", 0, "delta") is not None

    def texts(self, item: Any) -> Iterable[Text]:
        for position, choice in elements(item, "choices"):
            at, run = ("choices", position, "delta"), (get(item, "id"), get(choice, "index"))
            for text in _texts_of(delta := get(choice, "delta")):
                yield type(text)(at + text.path, (run, text.run), text.reasoning)
            for number, call in elements(delta, "tool_calls") if "tool-input" in self._kinds else ():
                if (index := get(call, "index")) is not None:  # without one, each delta is a call of its own
                    yield ToolInput((*at, "tool_calls", number, "function", "arguments"), (run, index))

    def role(self, item: Any) -> Role:
        choices = [choice for _, choice in elements(item, "choices")]
        said = {
            name
            for node in (item, *choices, *(get(choice, "delta") for choice in choices))
            for name, value in fields(node).items()
            if not is_blank(value)
        }
        if "error" in said:
            return Role.URGENT
        idle = said <= {*self.envelope, "choices", "delta", "role", "obfuscation"}
        return Role.BYSTANDER if idle else Role.BARRIER

    def incoming(self, item: Any) -> Iterable[Any]:
        """vLLM and OpenRouter give reasoning in several fields. One is split, and the others follow it."""
        for at, delta, path in _reasoning_in(item):
            text = get(delta, *path)
            self._copies[path] = [
                name for name in _REASONING_FIELDS if (name,) != path and get(delta, name) == text
            ]
            for name in self._copies[path]:
                item = put(item, at, without(get(item, *at), name))
        yield item

    def outgoing(self, item: Any) -> Iterable[Any]:
        for at, delta, path in _reasoning_in(item) if self._copies else ():
            for name in self._copies.get(path, ()):
                item = put(item, (*at, name), get(delta, *path))
        yield item

    def _rewrites_output(self) -> bool:
        return any(self._copies.values())


def _texts_of(delta: Any) -> Iterator[Text]:
    yield from _reasoning_of(delta)
    yield Text(("content",))
    yield Text(("refusal",))
    yield Unpaced(("audio", "transcript"))
    for position, part in elements(delta, "content"):  # Mistral
        if type_of(part) == "text":
            yield Text(("content", position, "text"))
        for number, _ in elements(part, "thinking"):
            yield Text(("content", position, "thinking", number, "text"), reasoning=True)


def _reasoning_of(delta: Any) -> Iterator[Text]:
    details = get(delta, "reasoning_details")
    if isinstance(details, list) and len(details) == 1:
        for name in ("text", "summary"):
            yield Text(("reasoning_details", 0, name), get(details, 0, "index"), reasoning=True)
    for name in _REASONING_FIELDS:
        yield Text((name,), reasoning=True)


def _reasoning_in(item: Any) -> Iterator[tuple[Path, Any, Path]]:
    """Each delta that has reasoning: where it is, itself, and the first path in it to that text."""
    for position, choice in elements(item, "choices"):
        delta = get(choice, "delta")
        for path, _, _ in _reasoning_of(delta):
            if isinstance(text := get(delta, *path), str) and text:
                yield ("choices", position, "delta"), delta, path
                break
