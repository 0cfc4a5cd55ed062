"""OpenAI chat completion chunks, and the many servers and libraries that copy them."""

from collections.abc import Iterable, Iterator
from typing import Any

from wordpace.dialects.base import Role, Text
from wordpace.dialects.fields import elements, fields, get, is_blank, put, type_of
from wordpace.dialects.format import Memory, ToolInput, Unpaced
from wordpace.dialects.formats.openai_completions import OpenAICompletions
from wordpace.dialects.joins import concatenated, latest

_REASONING_FIELDS = ("reasoning_content", "reasoning")
_SAID_AGAIN = ("role", "citations", "search_results")  # on every chunk, by OpenRouter and Perplexity
_NEW_IDS_IN_A_ROW = 8


class AnswerIds(Memory):
    """Some servers give each chunk a new id, which would make each token an answer of its own.

    They show it by a row of chunks that continue no known id, and have no role to open an answer with.
    From then on text keeps the last id. Any id that comes twice proves that ids do stand for answers.
    """

    def start(self) -> None:
        self._is_trusted = self.parallel
        self._seen: set[str] = set()
        self._unopened: list[str] = []

    def incoming(self, item: Any) -> Iterable[Any]:
        if self._is_trusted or not isinstance(chunk_id := get(item, "id"), str) or not chunk_id:
            return (item,)
        self._is_trusted = chunk_id in self._seen or len(self._seen) > 4 * _NEW_IDS_IN_A_ROW
        if len(self._unopened) < _NEW_IDS_IN_A_ROW:
            self._seen.add(chunk_id)
            self._unopened = [] if get(item, "choices", 0, "delta", "role") else [*self._unopened, chunk_id]
        elif not self._is_trusted and any(get(item, *text.path) for text in self.format.texts(item)):
            return (put(item, ("id",), self._unopened[-1]),)
        return (item,)


class OpenAIChat(OpenAICompletions):
    envelope = {*OpenAICompletions.envelope, "service_tier", "type", "format"}
    metadata = {
        *OpenAICompletions.metadata,
        "content",
        "refusal",
        "audio",
        "signature",
        "tool_call_id",
        "metadata",
    }
    opening = set(_SAID_AGAIN)
    closing = {*OpenAICompletions.closing, "tool_calls", "function_call"}
    joins = {
        **OpenAICompletions.joins,
        **dict.fromkeys(_SAID_AGAIN, latest),
        "reasoning_details": concatenated,
        "thinking_blocks": concatenated,
    }
    copies = {*_REASONING_FIELDS, "text"}  # by vLLM, OpenRouter and Together
    calls = "tool_calls"
    memory = AnswerIds

    def claims(self, item: Any) -> bool:
        return get(item, "object") == "chat.completion.chunk" or get(item, "choices", 0, "delta") is not None

    def texts(self, item: Any) -> Iterable[Text]:
        for position, choice in elements(item, "choices"):
            at = ("choices", position, "delta")
            for text in _texts_of(delta := get(choice, "delta")):
                yield text._replace(path=at + text.path)
            for number, call in elements(delta, "tool_calls"):
                if (index := get(call, "index")) is not None:  # without one, each delta is a call of its own
                    yield ToolInput((*at, "tool_calls", number, "function", "arguments"), index)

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
        idle = said <= {*self.envelope, "choices", "delta", "role", "obfuscation", "p"}
        return Role.BYSTANDER if idle else Role.BARRIER

    def repeats(self, name: str, value: Any) -> bool:
        return name in self.envelope or (name == "extra_content" and value == {"google": {"thought": True}})


def _texts_of(delta: Any) -> Iterator[Text]:
    details = get(delta, "reasoning_details")
    yield Text(("reasoning_details",), reasoning=True)
    if isinstance(details, list) and len(details) == 1:
        for name in ("text", "summary"):
            yield Text(("reasoning_details", 0, name), get(details, 0, "index"), reasoning=True)
    for name in _REASONING_FIELDS:
        yield Text((name,), reasoning=True)
    yield Text(("content",), reasoning=get(delta, "extra_content", "google", "thought") is True)  # Gemini
    yield Text(("refusal",))
    yield Unpaced(("audio", "transcript"))
    for position, part in elements(delta, "content"):  # Mistral
        if type_of(part) == "text":
            yield Text(("content", position, "text"))
        for number, _ in elements(part, "thinking"):
            yield Text(("content", position, "thinking", number, "text"), reasoning=True)
