"""Google's formats. The SDKs spell a field in snake case and the JSON in camel case, so tables have both."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.fields import (
    Path,
    either_case,
    elements,
    fields,
    get,
    given,
    in_both_cases,
    is_blank,
    latest,
    one_for_each,
    put,
    stored,
    type_of,
)
from wordpace.dialects.format import Format
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.places import Unpaced, Whole, places_in
from wordpace.dialects.response_ids import ResponseIds
from wordpace.endings import Ending

_PART_METADATA = in_both_cases(
    *("thought_signature", "part_metadata", "function_call", "function_response", "tool_call"),
    *("executable_code", "code_execution_result", "file_data", "inline_data", "audio_transcription"),
    *("media_resolution", "media_processing", "video_metadata", "speech_metadata", "document_metadata"),
    *("spreadsheet_metadata", "audio_metadata", "image_metadata", "tool_response"),
)
_TOOL_CALLS = in_both_cases("function_call", "tool_call", "executable_code")
_HOSTED_TOOLS = in_both_cases("tool_call", "executable_code")
_BLOCK_REASONS: list[Path] = [("prompt_feedback", "block_reason"), ("promptFeedback", "blockReason")]
_SPELLINGS = in_both_cases("logprobs_result", "parsed")
_QUOTED = "grounding_metadata|groundingMetadata.grounding_supports|groundingSupports.*.segment.text"


class Gemini(Format):
    """Google Gemini's `GenerateContentResponse`."""

    envelope = in_both_cases("response_id", "model_version", "index", "role", "thought")
    closing = in_both_cases("finish_reason")
    joins = dict.fromkeys(in_both_cases("usage_metadata", "automatic_function_calling_history"), latest)
    metadata = _PART_METADATA | in_both_cases(
        *("prompt_feedback", "model_status", "parsed", "finish_message", "token_count", "continuation_token"),
        *("citation_metadata", "grounding_metadata", "url_context_metadata", "safety_ratings"),
        *("avg_logprobs", "logprobs_result"),
    )
    varying = in_both_cases("create_time", "sdk_http_response")
    meanings = {
        Meaning.TOOL_CALL: _TOOL_CALLS,
        Meaning.HOSTED_TOOL: _HOSTED_TOOLS,
        Meaning.FINISH_REASON: closing,
        Meaning.RESPONSE_END: {"blocked"},
    }
    finish_reasons = [("candidates", 0, "finish_reason"), ("candidates", 0, "finishReason"), *_BLOCK_REASONS]
    restatements = {f"candidates.*.{_QUOTED}": in_both_cases("grounding_metadata")}
    spellings = _SPELLINGS
    app_fields = in_both_cases(
        "automatic_function_calling_history", "executable_code", "code_execution_result"
    )

    def start(self) -> None:
        self._ids = ResponseIds()

    def claims(self, item: Any) -> bool:
        return isinstance(get(item, "candidates"), list) or _is_blocked(item)

    def texts(self, item: Any) -> Iterable[Text]:
        for position, _ in elements(item, "candidates"):
            yield from _texts_of_parts(item, ("candidates", position, "content", "parts"))

    def note(self, item: Any) -> None:
        # Every chunk has a role, so none is an opening chunk.
        self._ids.note(
            str(either_case(item, "response_id")),
            str(_candidate(item)),
            has_text=any(get(item, *text.path) for text in self.texts(item)),
            has_role=False,
            has_reason=self.reason_in(item) is not None,
        )

    def lane(self, item: Any) -> Hashable:
        response = either_case(item, "response_id") if self.parallel else self._ids.response
        return response, *_candidate(item)

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        return lane[1:]

    def ending_without_reason(self, item: Any) -> Ending | None:
        return "unknown"

    def each_choice(self, item: Any) -> Iterable[Any]:
        return one_for_each(item, "candidates")

    def ending_of(self, item: Any) -> Ending | None:
        return "refused" if _is_blocked(item) else super().ending_of(item)

    def names(self, item: Any) -> Iterable[object]:
        if _is_blocked(item):
            yield "blocked"
        for _, candidate in elements(item, "candidates"):
            yield from given(candidate, *(part for _, part in elements(candidate, "content", "parts")))

    def whole_answer(self, item: Any) -> Iterable[Text]:
        places = [*self.texts(item), *self.restated(item)]
        return [place._replace(run=place.path[1]) for place in places]  # each candidate is a text of its own

    def with_thought(self, item: Any, path: Path, thought: str) -> Any:
        return _with_thought(item, path, thought)


def _is_blocked(item: Any) -> bool:
    """Return whether the prompt was refused. Such a response has no candidates."""
    feedback = stored(item, "prompt_feedback") or stored(item, "promptFeedback")
    return bool(either_case(feedback, "block_reason")) and not get(item, "candidates")


def _candidate(item: Any) -> tuple[object, ...]:
    """Return the index of the chunk's only candidate, or nothing if the chunk is about them all."""
    candidates = get(item, "candidates")
    if isinstance(candidates, list) and len(candidates) == 1:
        return (get(candidates, 0, "index") or 0,)
    return ()


def _with_thought(item: Any, path: Path, thought: str) -> Any:
    """Put the thought in a Gemini part of its own, ahead of the part with the text."""
    parts = get(item, *path[:-2])
    position = int(path[-2])
    part = type(parts[position])(text=thought, thought=True)
    return put(item, path[:-2], [*parts[:position], part, *parts[position:]])


def _texts_of_parts(item: Any, at: Path, kind: type[Text] = Text) -> Iterator[Text]:
    for number, part in elements(item, *at):
        yield kind((*at, number, "text"), reasoning=bool(get(part, "thought")))


_STEP_DELTAS = ("step.delta", "content.delta")  # the second is its older name
_MODELS_STEPS = ("model_output", "thought")


class GeminiInteractions(Format):
    """The events of Gemini's Interactions API."""

    envelope = {"event_type", "index", "type"}
    # A client resumes after an event's id, so that goes with the last of its text. It is no running total.
    joins = {"event_id": lambda _, later: later, "metadata": latest}
    metadata = {"annotations"}
    meanings = {
        Meaning.TOOL_CALL: {"call", "arguments_delta"},
        Meaning.HOSTED_TOOL: {"hosted", "arguments_delta"},
        Meaning.BLOCK_END: {"step.stop", "content.stop"},
        Meaning.RESPONSE_START: {"interaction.created", "interaction.start"},
        Meaning.RESPONSE_END: {"interaction.completed", "interaction.complete"},
        Meaning.FAILURE: {"error"},
        Meaning.ABORT: {"interaction.cancelled"},
    }
    finish_reasons = [("interaction", "status"), ("status",)]
    restatements = {"interaction.steps.*.content|summary.*.text": {"interaction.completed"}}
    thoughts = {"thought"}

    def claims(self, item: Any) -> bool:
        return str(get(item, "event_type")).startswith(("interaction.", "step.", *_STEP_DELTAS))

    def texts(self, item: Any) -> Iterable[Text]:
        kind = type_of(get(item, "delta")) if get(item, "event_type") in _STEP_DELTAS else None
        if kind == "text":
            yield Text(("delta", "text"), get(item, "index"))
        elif kind == "thought_summary":
            yield Text(("delta", "content", "text"), get(item, "index"), reasoning=True)
        elif get(item, "event_type") == "step.start" and type_of(get(item, "step")) in _MODELS_STEPS:
            # Its text is not cut, since a second start would erase the step.
            for text in places_in(item, ["step.content|summary.*.text"], self.thoughts):
                yield Unpaced(text.path, get(item, "index"), text.reasoning)

    def whole_answer(self, item: Any) -> Iterable[Text]:
        is_interaction = get(item, "object") == "interaction" or get(item, "status") is not None
        if not is_interaction:
            return
        patterns = ["steps.*.content|summary.*.text", "outputs.*.text", "output_text"]
        for place in places_in(item, patterns, self.thoughts):
            step = get(item, *place.path[:2])
            if type_of(step) != "user_input":
                yield place

    def names(self, item: Any) -> Iterable[object]:
        if self.finish_reason(item) == "requires_continuation":  # the SDK goes on by itself
            return ()
        step = type_of(get(item, "step") or get(item, "delta"))
        event = get(item, "event_type")
        if step == "function_call":
            return event, "call"
        if step.endswith("_call"):
            return event, "call", "hosted"
        return event, step


class GoogleADK(Format):
    """Google ADK's events. Partial ones bring the text, and a last one repeats it all."""

    envelope = in_both_cases(
        *("invocation_id", "author", "branch", "node_info", "isolation_scope", "partial"),
        *("model_version", "interaction_id", "environment_id", "live_session_id", "role", "thought"),
    )
    closing = in_both_cases("finish_reason", "turn_complete", "interrupted", "error_code")
    joins = dict.fromkeys(in_both_cases("usage_metadata"), latest)
    metadata = _PART_METADATA | in_both_cases(
        *("actions", "output", "long_running_tool_ids", "grounding_metadata", "turn_complete_reason"),
        *("interaction_status", "error_message", "custom_metadata", "cache_creation_token_count", "go_away"),
        *("live_session_resumption_update", "voice_activity", "input_transcription", "output_transcription"),
        *("avg_logprobs", "logprobs_result", "cache_metadata", "citation_metadata"),
    )
    varying = {"id", "timestamp"}
    meanings = {
        Meaning.TOOL_CALL: _TOOL_CALLS,
        Meaning.HOSTED_TOOL: _HOSTED_TOOLS,
        Meaning.FINISH_REASON: in_both_cases("finish_reason"),
        Meaning.RESPONSE_END: {"whole", "blocked", *in_both_cases("turn_complete")},
        Meaning.FAILURE: {"failed"},
        Meaning.ABORT: {"INVOCATION_ABORTED"},
    }
    finish_reasons = [("finish_reason",), ("finishReason",)]
    restatements = {_QUOTED: in_both_cases("grounding_metadata")}
    spellings = _SPELLINGS
    app_fields = {"actions", "output", *in_both_cases("executable_code", "code_execution_result")}
    has_whole_answers = True

    def claims(self, item: Any) -> bool:
        return get(item, "author") is not None and either_case(item, "invocation_id") is not None

    def texts(self, item: Any) -> Iterable[Text]:
        if get(item, "content", "role") == "user":
            return ()
        return _texts_of_parts(item, ("content", "parts"), Text if get(item, "partial") else Whole)

    def lane(self, item: Any) -> Hashable:
        return get(item, "author"), get(item, "branch")

    def names(self, item: Any) -> Iterable[object]:
        yield from given(item, *(part for _, part in elements(item, "content", "parts")))
        if get(item, "content", "role") == "model" and not get(item, "partial"):
            yield "whole"
        # ADK copies every finish reason but STOP to the error code, a length limit and a filter too.
        code = either_case(item, "error_code")
        if self._is_blocked(item):
            yield "blocked"
        elif code and code != either_case(item, "finish_reason"):
            yield code if code == "INVOCATION_ABORTED" else "failed"

    def ending_of(self, item: Any) -> Ending | None:
        return "refused" if self._is_blocked(item) else super().ending_of(item)

    def speaker_name(self, item: Any) -> object:
        return get(item, "author")

    def _is_blocked(self, item: Any) -> bool:
        """Return whether the prompt was refused. Its reason is then the error code."""
        code = either_case(item, "error_code")
        code = getattr(code, "value", code)
        if not code or either_case(item, "finish_reason"):
            return False
        return code in ("OTHER", "BLOCKED_REASON_UNSPECIFIED") or self.ending_for(code) == "refused"

    def with_thought(self, item: Any, path: Path, thought: str) -> Any:
        return _with_thought(item, path, thought)

    def repeats(self, name: str, value: Any) -> bool:
        if name == "actions":  # every event has them, and nearly always empty
            return all(map(is_blank, fields(value).values()))
        return name in self.envelope
