"""LlamaIndex's chat and completion responses, and its agents' events. Each also has the text so far."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from wordpace.dialects.base import Text
from wordpace.dialects.fields import Path, concatenated, elements, get, given, latest, put, type_of
from wordpace.dialects.format import Format
from wordpace.dialects.formats.openai_responses import RESTATEMENTS, THOUGHTS
from wordpace.dialects.meanings import ENDS, Meaning
from wordpace.dialects.places import Whole


class _Column(NamedTuple):
    """One of the texts that the items have so far."""

    agent: str
    is_reasoning: bool


class LlamaIndex(Format):
    """Only the provider's own item, which is in `raw`, tells how a model's answer ended."""

    envelope = {"current_agent_name"}
    varying = {"message", "text", "response"}
    metadata = {"prompt_tokens", "completion_tokens", "total_tokens"}
    joins = {"raw": latest, "additional_kwargs": latest, "tool_calls": latest, "logprobs": concatenated}
    meanings = {
        Meaning.TOOL_CALL: {"tool_calls", "tool_call", "tool_kwargs"},
        Meaning.RECAP: {"tool_kwargs"},
        Meaning.FINISH_REASON: {"has a reason"},
        Meaning.RESPONSE_END: {"AgentOutput", "response.completed", "response.incomplete"},
        Meaning.FAILURE: {"WorkflowFailedEvent", "WorkflowTimedOutEvent", "response.failed"},
        Meaning.ABORT: {"WorkflowCancelledEvent"},
    }
    finish_reasons = [
        ("raw", "choices", 0, "finish_reason"),
        ("raw", "response", "incomplete_details", "reason"),
        ("raw", "response", "status"),
    ]
    restatements = {f"raw.{pattern}": names for pattern, names in RESTATEMENTS.items()}
    thoughts = THOUGHTS
    spellings = {"logprobs", "raw"}
    app_fields = {"input"}
    has_whole_answers = True

    def claims(self, item: Any) -> bool:
        names = _own(item)
        return "current_agent_name" in names or ("delta" in names and "additional_kwargs" in names)

    def texts(self, item: Any) -> Iterable[Text]:
        names = _own(item)
        if "delta" not in names:  # an agent's output
            return [Whole(("response", "blocks", n, "text")) for n, _ in elements(item, "response", "blocks")]
        at = () if "current_agent_name" in names else ("additional_kwargs",)
        return [Text((*at, "thinking_delta"), reasoning=True), Text(("delta",))]

    def lane(self, item: Any) -> Any:
        return _own(item).get("current_agent_name")

    def speaker_name(self, item: Any) -> object:
        return self.lane(item)

    def names(self, item: Any) -> Iterable[object]:
        yield type(item).__name__
        yield get(item, "raw", "type")
        if get(item, "raw", "choices", 0, "finish_reason"):
            yield "has a reason"
        yield from given(item)
        for _, block in elements(item, "message", "blocks"):
            yield get(block, "block_type")

    def start(self) -> None:
        self._shown: dict[_Column, str] = {}
        self._has_only_deltas = False

    def incoming(self, item: Any) -> Iterable[Any]:
        # With OpenAI's Responses API, a message has just its delta.
        if not self._shown and type_of(get(item, "raw")).startswith("response.") and get(item, "message"):
            self._has_only_deltas = True
        return (item,)

    def outgoing(self, item: Any) -> Iterable[Any]:
        """Make the item's text so far end where its piece does."""
        agent = str(self.lane(item))
        if get(item, "delta") is None:  # an agent's next call starts afresh
            self._shown.pop(_Column(agent, is_reasoning=False), None)
            return (item,)
        for place in self.texts(item):
            piece = get(item, *place.path) or ""
            if piece or self.is_filtered:  # with filters, what the source has so far must never show
                item = self._ending_with(item, piece, _Column(agent, place.reasoning))
        if self.is_filtered and not self.meanings_of(item).isdisjoint(ENDS):
            self._shown = {column: shown for column, shown in self._shown.items() if column.agent != agent}
        return (item,)

    def _ending_with(self, item: Any, piece: str, column: _Column) -> Any:
        """Add the piece to what has been shown, and return the item with that as its text so far."""
        at = _so_far_in(item, is_reasoning=column.is_reasoning)
        if not at:
            return item
        shown = self._shown.get(column, "")
        is_new_answer = not self.is_filtered and not get(item, *at).startswith(shown)
        if is_new_answer or self._has_only_deltas:
            shown = ""
        self._shown[column] = shown + piece
        return put(item, at, shown + piece)


def _own(item: Any) -> Mapping[str, Any]:
    """Return all the item's fields, also those that have their default."""
    return item if isinstance(item, dict) else getattr(item, "__dict__", {})


def _so_far_in(item: Any, *, is_reasoning: bool) -> Path | None:
    """Return where the item has its text or its reasoning so far: in its last such block, or at its top."""
    kind = "thinking" if is_reasoning else "text"
    name = "content" if is_reasoning else "text"
    paths: list[Path] = [] if is_reasoning else [("response",), ("text",)]
    for position, block in elements(item, "message", "blocks"):
        if get(block, "block_type") == kind:
            paths = [("message", "blocks", position, name)]
    return next((path for path in paths if isinstance(get(item, *path), str)), None)
