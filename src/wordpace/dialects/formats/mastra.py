"""Mastra's chunks: the classes of `wordpace.mastra`, or dicts in their JSON shape."""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.fields import Path, either_case, get, in_both_cases, is_identifier, spelling, type_of
from wordpace.dialects.format import Bookmark, Format
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.places import ToolInput

# Where the payload of a step's end, or of the run's, has a `text` that repeats the answer.
_RESTATED = (
    "output",
    "output.steps.*",
    "output.steps.*.content.*",
    "output.steps.*.response.messages.*.content.*",
    "messages.all|nonUser.*.content.*",
    "extra.messages.all|nonUser.*.content.*",
)


class Mastra(Format):
    """Every chunk has a type, a run id and a payload. Its pieces are as Mastra's own smoother gives them."""

    envelope = in_both_cases("type", "run_id", "from_", "id", "tool_call_id", "tool_name", "trace_id")
    opening = in_both_cases("metadata", "provider_metadata")
    meanings = {  # even a ping is a barrier, as in Mastra
        Meaning.TOOL_CALL: {
            "tool-call-input-streaming-start",
            "tool-call-delta",
            "tool-call",
            "tool-call-approval",
        },
        Meaning.RECAP: {"tool-call-approval"},
        Meaning.HOSTED_TOOL: {"hosted", "tool-call-delta"},
        Meaning.BLOCK_END: {"text-end", "reasoning-end"},
        Meaning.RESPONSE_START: {"start", "step-start"},
        Meaning.RESPONSE_END: {"step-finish", "finish"},
        Meaning.FAILURE: {"error"},
        Meaning.ABORT: {"abort"},
    }
    finish_reasons = [("payload", "step_result", "reason"), ("payload", "stepResult", "reason")]
    own_endings = {"other": "unknown", "aborted": "stopped", "retry": "unknown"}
    restatements = {f"payload.{place}.text": {"step-finish", "finish"} for place in _RESTATED}
    thoughts = {"reasoning"}
    absorbs_empty = True
    hosts_tools = True
    waits_at_tools = False

    def claims(self, item: Any) -> bool:
        kind = type_of(item)
        if kind in ("text-delta", "reasoning-delta") and get(item, "payload") is not None:
            return True
        if kind == "" or kind.isupper():  # AG-UI's events have a `runId` too
            return False
        return any(get(item, name) for name in ("from", "from_", "runId"))

    def texts(self, item: Any) -> Iterable[Text]:
        kind = type_of(item)
        if kind in ("text-delta", "reasoning-delta"):
            run = (get(item, "payload", "id"), either_case(item, "from_"))
            yield Text(("payload", "text"), run, reasoning=kind == "reasoning-delta")
        elif kind == "tool-call-delta":
            payload = get(item, "payload")
            path = ("payload", spelling(payload, "args_text_delta"))
            yield ToolInput(path, either_case(payload, "tool_call_id"))

    def lane(self, item: Any) -> Hashable:
        run_id = either_case(item, "run_id")
        return (run_id,) if run_id else None

    def names(self, item: Any) -> Iterable[object]:
        if either_case(get(item, "payload"), "provider_executed"):
            return type_of(item), "hosted"
        return [type_of(item)]

    def requires_ending(self) -> bool:
        return True

    def restated(self, item: Any) -> Iterable[Text]:
        return [text._replace(run=text.path) for text in super().restated(item)]  # each is a copy of its own

    def bookmark(self, item: Any) -> Bookmark | None:
        path = ("index",) if isinstance(item, dict) else ("extra", "index")
        return Bookmark(path, str(self.lane(item))) if isinstance(get(item, *path), int) else None

    def is_metadata(self, path: Path) -> bool:
        # As in Mastra, a word is joined whatever else its deltas' payloads have.
        return super().is_metadata(path) or (path[0] == "payload" and not is_identifier(path[-1]))

    def repeats(self, name: str, value: Any) -> bool:
        # A piece without the mark of a private tool would be sent to the browser.
        return name in self.envelope or (name == "metadata" and get(value, "uiVisibility") is not None)
