"""OpenAI's completions, which most other servers copy, each with some fields of its own.

A lane is a response and a choice in it. Servers differ in what they do with the chunk's id, so
`response_ids.py` decides where a response begins. With `parallel=True`, each id is taken as it comes.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.fields import (
    Path,
    appended,
    concatenated,
    elements,
    fields,
    get,
    given,
    is_blank,
    latest,
    one_for_each,
    stored,
    type_of,
)
from wordpace.dialects.format import CALL_ENVELOPE, Format
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.places import Refusal, ToolInput, Unpaced
from wordpace.dialects.response_ids import ResponseIds
from wordpace.dialects.wrapper import Wrapper
from wordpace.endings import Ending


class OpenAICompletions(Format):
    """OpenAI's legacy text completions."""

    envelope = {"id", "object", "created", "model", "provider", "system_fingerprint", "index"}
    closing = {"finish_reason", "error"}
    blanks = {"finish_reason": None, "logprobs": None, "usage": None}
    joins = {
        **dict.fromkeys(["logprobs", "token_ids"], concatenated),
        **dict.fromkeys(["obfuscation", "p"], concatenated),  # padding, the second by Mistral and Cloudflare
        **dict.fromkeys(["usage", "timings", "token_id"], latest),  # the last two by llama.cpp and Together
    }
    metadata: Set[str] = {
        "moderation",
        "native_finish_reason",
        "stop_reason",
        "matched_stop",
        "prompt_logprobs",
    }
    meanings: Mapping[Meaning, Set[str]] = {
        Meaning.FINISH_REASON: {"finish_reason"},
        Meaning.FAILURE: {"error"},
    }
    finish_reasons = [("choices", 0, "finish_reason")]
    spellings = {"logprobs", "token_ids", "token_id", "reasoning_details", "thinking_blocks", "parsed"}

    def start(self) -> None:
        self.varying = set() if self.parallel else {"id"}
        self._ids = ResponseIds()

    def claims(self, item: Any) -> bool:
        if get(item, "object") == "text_completion":
            return True
        choice = get(item, "choices", 0)  # a poll may have choices with text too
        if not isinstance(get(choice, "text"), str):
            return False
        return "index" in fields(choice) or "finish_reason" in fields(choice)

    def texts(self, item: Any) -> Iterable[Text]:
        return [Text(("choices", position, "text")) for position, _ in elements(item, "choices")]

    def note(self, item: Any) -> None:
        lane = self._named_lane(item)
        if self.parallel or not isinstance(lane, tuple):
            return
        self._ids.note(
            str(lane[0]),
            str(lane[1:]),
            has_text=self._has_text(item),
            has_role=bool(get(item, "choices", 0, "delta", "role")),
            has_reason=self.reason_in(item) is not None,
        )

    def needs_every_note(self) -> bool:
        return not self.parallel and not self._ids.are_predictable()

    def lane(self, item: Any) -> Hashable:
        lane = self._named_lane(item)
        if self.parallel or not isinstance(lane, tuple):
            return lane
        return self._ids.response, *lane[1:]

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        return lane[1:]

    def names(self, item: Any) -> Iterable[object]:
        return given(item, *(choice for _, choice in elements(item, "choices")))

    def whole_answer(self, item: Any) -> Iterable[Text]:
        if get(item, "object") != "text_completion":
            return ()
        return [
            Text(("choices", position, "text"), run=position) for position, _ in elements(item, "choices")
        ]

    def each_choice(self, item: Any) -> Iterable[Any]:
        return one_for_each(item, "choices")

    def ending_of(self, item: Any) -> Ending | None:
        ending = super().ending_of(item)
        if ending is None:
            return None
        # A gateway says "stop" for what it has no word for, and passes the provider's own word on.
        choice = get(item, "choices", 0)
        for holder in (choice, stored(choice, "provider_specific_fields")):
            native = self.ending_for(stored(holder, "native_finish_reason"))
            is_cut_short = ending == "finished" and native in ("length", "refused")
            if native == "failed" or is_cut_short:
                return native
        return ending

    def ending_without_reason(self, item: Any) -> Ending | None:
        return "unknown"

    def _named_lane(self, item: Any) -> Hashable:
        """Return the lane as the chunk itself gives it: its id, and its choice's index if it has only one."""
        completion = get(item, "id")
        choices = get(item, "choices")
        if completion == "" and (self.parallel or not self._has_text(item)):
            return None  # it is about all the text, as Azure's filter results are
        if isinstance(choices, list) and len(choices) == 1:
            return completion, get(choices, 0, "index") or 0
        return (completion,)

    def _has_text(self, item: Any) -> bool:
        return any(get(item, *text.path) for text in self.texts(item))


_REASONING_FIELDS = ("reasoning_content", "reasoning")
_SAID_AGAIN = ("role", "citations", "search_results")  # on every chunk, by OpenRouter and Perplexity
_CALL_FIELDS = {"tool_calls", "function_call"}
_SAYS_NOTHING = {"choices", "delta", "role", "obfuscation", "p"}


class OpenAIChat(OpenAICompletions):
    """OpenAI chat completion chunks, and the many servers and libraries that copy them."""

    envelope = {*OpenAICompletions.envelope, "service_tier", "type", "format"}
    metadata = {
        *OpenAICompletions.metadata,
        "content",
        "refusal",
        "audio",
        "data",  # of the audio
        "signature",
        "tool_call_id",
        "metadata",
    }
    opening = set(_SAID_AGAIN)
    closing = OpenAICompletions.closing | _CALL_FIELDS
    joins = {
        **OpenAICompletions.joins,
        **dict.fromkeys(_SAID_AGAIN, latest),
        "reasoning_details": concatenated,
        "thinking_blocks": concatenated,
    }
    copies = {*_REASONING_FIELDS, "text"}  # by vLLM, OpenRouter and Together
    calls = "tool_calls"
    meanings = {
        **OpenAICompletions.meanings,
        Meaning.TOOL_CALL: _CALL_FIELDS,
        Meaning.KEEP_ALIVE: {"nothing"},
        Meaning.TOTALS: {"only totals"},
    }

    def claims(self, item: Any) -> bool:
        return get(item, "object") == "chat.completion.chunk" or get(item, "choices", 0, "delta") is not None

    def texts(self, item: Any) -> Iterable[Text]:
        for position, choice in elements(item, "choices"):
            delta = fields(get(choice, "delta"))
            if delta:
                at = ("choices", position, "delta")
                if self.is_filtered:  # a filter must see all text
                    yield from _further_reasoning(delta, at)
                yield from _texts_of(delta, at)

    def names(self, item: Any) -> Iterable[object]:
        choices = [choice for _, choice in elements(item, "choices")]
        deltas = [get(choice, "delta") for choice in choices]
        said = given(item, *choices, *deltas) - self.envelope - _SAYS_NOTHING
        if not said.isdisjoint(_CALL_FIELDS) and not any(map(_has_call, deltas)):
            said = (said - _CALL_FIELDS) | {"a blank call"}
        if not said and self.claims(item):
            return ["nothing"]
        if choices and said <= {"usage", "timings"}:
            return ["only totals"]
        return said

    def repeats(self, name: str, value: Any) -> bool:
        is_thought_flag = name == "extra_content" and value == {"google": {"thought": True}}
        return is_thought_flag or name in self.envelope

    def restated(self, item: Any) -> Iterable[Text]:
        return self.whole_answer(item)  # some servers add the whole message to the last chunk

    def whole_answer(self, item: Any) -> Iterable[Text]:
        for position, choice in elements(item, "choices"):
            message = fields(get(choice, "message"))
            at = ("choices", position, "message")
            for text in (*_further_reasoning(message, at), *_texts_of(message, at)):
                if not isinstance(text, ToolInput):
                    yield Text(text.path, position, text.reasoning)

    def with_thought(self, item: Any, path: Path, thought: str) -> Any:
        if path[-1] != "content":
            return None
        return appended(item, (*path[:-1], "reasoning_content"), thought)


def _has_call(delta: Any) -> bool:
    """Return whether the delta calls a tool. Some servers put a blank call on every chunk."""
    return any(_says_something(get(delta, name)) for name in _CALL_FIELDS)


def _says_something(call: Any) -> bool:
    """Return whether a call has a value at any depth, apart from its envelope."""
    if isinstance(call, list):
        return any(map(_says_something, call))
    if not fields(call):
        return not is_blank(call)
    values = [value for name, value in fields(call).items() if name not in CALL_ENVELOPE]
    return any(map(_says_something, values))


def _further_reasoning(delta: Mapping[str, Any], at: Path) -> Iterator[Text]:
    """Yield those of several `reasoning_details` that are no part of the plain reasoning field."""
    details = delta.get("reasoning_details")
    if not isinstance(details, list) or len(details) < 2:
        return
    plain = "".join(str(delta.get(name) or "") for name in _REASONING_FIELDS)
    for number, detail in enumerate(details):
        for name in ("text", "summary"):
            text = get(detail, name)
            if isinstance(text, str) and text not in plain:
                yield Text((*at, "reasoning_details", number, name), get(detail, "index"), reasoning=True)


def _texts_of(delta: Mapping[str, Any], at: Path) -> Iterator[Text]:
    """Yield the places in a delta or a message that is at this path: reasoning, text, and then calls."""
    details = delta.get("reasoning_details")
    if isinstance(details, str):
        yield Text((*at, "reasoning_details"), reasoning=True)
    elif isinstance(details, list) and len(details) == 1:
        for name in ("text", "summary"):
            yield Text((*at, "reasoning_details", 0, name), get(details, 0, "index"), reasoning=True)
    for name in _REASONING_FIELDS:
        if name in delta:
            yield Text((*at, name), reasoning=True)
    if "content" in delta:  # Gemini flags its thoughts
        yield Text((*at, "content"), reasoning=get(delta, "extra_content", "google", "thought") is True)
        for position, part in elements(delta, "content"):  # Mistral
            if type_of(part) == "text":
                yield Text((*at, "content", position, "text"))
            for number, _ in elements(part, "thinking"):
                yield Text((*at, "content", position, "thinking", number, "text"), reasoning=True)
    if "refusal" in delta:
        yield Refusal((*at, "refusal"))
    if "audio" in delta:
        yield Unpaced((*at, "audio", "transcript"))
    for number, call in elements(delta, "tool_calls"):
        index = get(call, "index")
        if index is not None:  # without one, each delta is a call of its own
            yield ToolInput((*at, "tool_calls", number, "function", "arguments"), index)


class Mistral(Wrapper):
    """The `mistralai` SDK's events, which wrap a chat completion chunk."""

    inner = OpenAIChat()

    def locate(self, item: Any) -> Path | None:
        return ("data",) if isinstance(get(item, "data", "choices"), list) else None

    def with_thought(self, item: Any, path: Path, thought: str) -> Any:
        return None  # its classes have no field for it
