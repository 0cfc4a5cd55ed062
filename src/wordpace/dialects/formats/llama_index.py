"""LlamaIndex's chat and completion responses, and its agents' events. Each also has the text so far."""

from collections.abc import Iterable, Mapping
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.fields import Path, concatenated, elements, get, given, latest, put, type_of
from wordpace.dialects.format import Format
from wordpace.dialects.formats.openai_responses import RESTATEMENTS, THOUGHTS
from wordpace.dialects.meanings import ENDS, Meaning
from wordpace.dialects.places import Whole


class LlamaIndex(Format):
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
        thoughts = (
            ("thinking_delta",) if "current_agent_name" in names else ("additional_kwargs", "thinking_delta")
        )
        return [Text(thoughts, reasoning=True), Text(("delta",))]

    def lane(self, item: Any) -> Any:
        return _own(item).get("current_agent_name")

    def speaker_name(self, item: Any) -> object:
        return self.lane(item)

    def names(self, item: Any) -> Iterable[object]:
        """Only the provider's own item, in `raw`, tells how a model's answer ended."""
        reason = get(item, "raw", "choices", 0, "finish_reason") and "has a reason"
        yield from (type(item).__name__, get(item, "raw", "type"), reason, *given(item))
        yield from (get(block, "block_type") for _, block in elements(item, "message", "blocks"))

    def start(self) -> None:
        self._shown: dict[tuple[str, bool], str] = {}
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
            self._shown.pop((agent, False), None)
            return (item,)
        for path, _, reasoning in self.texts(item):
            # With filters, what the source has so far must never show.
            piece = get(item, *path) or ""
            if not piece and not self.is_filtered:
                continue
            at = _so_far_in(item, reasoning=reasoning)
            if at:
                shown = self._shown.get((agent, reasoning), "")
                goes_on = not self._has_only_deltas and (self.is_filtered or get(item, *at).startswith(shown))
                shown = shown + piece if goes_on else piece
                self._shown[agent, reasoning] = shown
                item = put(item, at, shown)
        if self.is_filtered and not self.meanings_of(item).isdisjoint(ENDS):
            self._shown = {key: shown for key, shown in self._shown.items() if key[0] != agent}
        return (item,)


def _own(item: Any) -> Mapping[str, Any]:
    return item if isinstance(item, dict) else getattr(item, "__dict__", {})


def _so_far_in(item: Any, *, reasoning: bool) -> Path | None:
    kind, name = ("thinking", "content") if reasoning else ("text", "text")
    paths: list[Path] = [
        ("message", "blocks", position, name)
        for position, block in elements(item, "message", "blocks")
        if get(block, "block_type") == kind
    ]
    paths = paths[-1:] or ([] if reasoning else [("response",), ("text",)])
    return next((path for path in paths if isinstance(get(item, *path), str)), None)
