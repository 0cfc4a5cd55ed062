"""OpenAI's Responses, and the APIs that are built on their events.

A lane is a stream on the connection, a response in it and an agent, as far as the events name those.
With `responses.stream()` each delta also has a snapshot, which is made to end where its piece does.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.fields import Path, concatenated, get, put, stored, type_of
from wordpace.dialects.format import Bookmark, Format
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.places import Refusal, ToolInput, Unpaced, places_in
from wordpace.dialects.wrapper import Wrapper

_REASONING = {"response.reasoning_text.delta", "response.reasoning_summary_text.delta"}
_TEXT = {"response.output_text.delta", "response.text.delta", "response.refusal.delta", *_REASONING}
_TOOL_INPUT = {
    f"response.{name}.delta"
    for name in ("function_call_arguments", "mcp_call_arguments", "custom_tool_call_input")
}
_TRANSCRIPTS = {
    f"response.{name}.delta" for name in ("audio.transcript", "audio_transcript", "output_audio_transcript")
}
_ENDS = {"response.completed", "response.failed", "response.incomplete", "response.done"}
_APP_CALLS = {
    *("function_call", "custom_tool_call", "computer_call", "local_shell_call", "shell_call"),
    *("apply_patch_call", "mcp_approval_request"),
}
_HOSTED_CALLS = {"program", "command_execution"}  # besides those whose type ends in "_call"
_OF_AN_ITEM = "content|summary.*.text|refusal|transcript"
RESTATEMENTS = {
    "text|refusal|transcript": {name.replace(".delta", ".done") for name in _TEXT | _TRANSCRIPTS},
    "part.text|refusal|transcript": {"response.content_part.done", "response.reasoning_summary_part.done"},
    f"item.{_OF_AN_ITEM}": {
        "response.output_item.done",
        "response.output_item.added",
        "conversation.item.done",
        "conversation.item.retrieved",
    },
    f"response.output.*.{_OF_AN_ITEM}": _ENDS,
    "response.output_text": _ENDS,
}
THOUGHTS = {
    "reasoning",
    "reasoning_text",
    "summary_text",
    *(name.replace(".delta", ".done") for name in _REASONING),
}


class OpenAIResponses(Format):
    """OpenAI Responses and Realtime events: raw, or with the snapshots that `responses.stream()` adds."""

    envelope = {
        *("type", "stream_id", "response_id", "agent", "call_id"),
        *("output_index", "content_index", "summary_index"),
    }
    # GitHub Copilot changes item_id on every delta.
    varying = {"event_id", "item_id", "snapshot", "sequence_number"}
    blanks: Mapping[str, object] = {"logprobs": []}
    joins = {"logprobs": concatenated, "obfuscation": concatenated}
    meanings = {
        Meaning.TOOL_CALL: {"call", *_TOOL_INPUT},
        Meaning.HOSTED_TOOL: {"hosted", "response.mcp_call_arguments.delta"},
        Meaning.RESPONSE_START: {"response.created"},
        Meaning.BLOCK_END: {
            "response.content_part.done",
            *(name.replace(".delta", ".done") for name in _TEXT),
        },
        Meaning.RESPONSE_END: _ENDS,
        Meaning.FAILURE: {"response.failed", "response.error", "error"},
        Meaning.KEEP_ALIVE: {"keepalive"},
        Meaning.PROGRESS: {
            "conversation.item.input_audio_transcription.failed",  # it has an `error` of its own
            "realtime error",  # the session goes on, and `response.done` has the status
        },
    }
    finish_reasons = [
        ("response", "incomplete_details", "reason"),
        ("response", "status_details", "reason"),
        ("response", "status"),
        ("incomplete_details", "reason"),
        ("status",),
    ]
    restatements = RESTATEMENTS
    thoughts = THOUGHTS
    spellings = {"logprobs", "parsed"}
    hosts_tools = True
    _is_realtime = False

    def start(self) -> None:
        self._paced = _TEXT | _TOOL_INPUT if "tool-input" in self.kinds else _TEXT
        self._has_snapshots = False
        self._names_responses = False  # whether deltas say which response they are of, as Realtime's do
        self._shown: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by stream_id and run

    def claims(self, item: Any) -> bool:
        kind = type_of(item)
        return kind.startswith("response.") or kind == "keepalive"

    def texts(self, item: Any) -> Iterable[Text]:
        kind = type_of(item)
        if kind == "response.refusal.delta":
            return [Refusal(("delta",), _run(item))]
        if kind in _TEXT:
            return [Text(("delta",), _run(item), kind in _REASONING)]
        if kind in _TOOL_INPUT:
            return [ToolInput(("delta",), _run(item))]
        return [Unpaced(("delta",))] if kind in _TRANSCRIPTS else ()

    def lane(self, item: Any) -> Hashable:
        if stored(item, "response_id") is not None:
            self._names_responses = True
        if self._names_responses:
            response = stored(item, "response")
            if response is not None:  # an event about a whole response is for all its agents
                return stored(item, "stream_id"), get(response, "id")
        return _speaker(item)

    def names(self, item: Any) -> Iterable[object]:
        if type_of(item) == "error" and (self._is_realtime or stored(item, "event_id")):
            return ["realtime error"]
        return type_of(item), *_names_of_call(stored(item, "item"))

    def note(self, item: Any) -> None:
        if not self._is_realtime:
            self._is_realtime = stored(item, "event_id") is not None

    def requires_ending(self) -> bool:
        return not self._is_realtime  # whose user may close the session at any time

    def speaker_name(self, item: Any) -> object:
        return get(stored(item, "agent"), "agent_name")

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        return lane[:1] + lane[2:]  # without the response's id

    def whole_answer(self, item: Any) -> Iterable[Text]:
        if get(item, "object") != "response":
            return ()
        return [*places_in(item, [f"output.*.{_OF_AN_ITEM}"], THOUGHTS), Text(("output_text",), run="all")]

    def bookmark(self, item: Any) -> Bookmark | None:
        is_numbered = isinstance(stored(item, "sequence_number"), int)
        return Bookmark(("sequence_number",), _stream(item)) if is_numbered else None

    def reads_every_item(self) -> bool:
        return True

    def incoming(self, item: Any) -> Iterable[Any]:
        if not self._has_snapshot(item):
            return (item,)
        self._has_snapshots = True
        earlier = "" if self.is_filtered else get(item, "snapshot").removesuffix(get(item, "delta"))
        return (put(item, ("snapshot",), earlier),)  # `outgoing` adds to it

    def outgoing(self, item: Any) -> Iterable[Any]:
        if self._has_snapshots and self._has_snapshot(item):
            shown = self._shown[_stream(item)]
            run = repr((_speaker(item), _run(item)))
            # The earlier text is not empty in a resumed stream.
            shown[run] = shown.get(run, get(item, "snapshot")) + get(item, "delta")
            return (put(item, ("snapshot",), shown[run]),)
        if self._has_snapshots and type_of(item) in ("response.created", *_ENDS):
            self._shown.pop(_stream(item), None)
        return (item,)

    def _has_snapshot(self, item: Any) -> bool:
        has_strings = isinstance(stored(item, "snapshot"), str) and isinstance(get(item, "delta"), str)
        return has_strings and type_of(item) in self._paced


def _names_of_call(output: Any) -> list[str]:
    """Return "call" if an output item is a call, and "hosted" too unless the app has to answer it."""
    kind = type_of(output)
    if kind not in _APP_CALLS and kind not in _HOSTED_CALLS and not kind.endswith("_call"):
        return []
    if type_of(get(output, "environment")) == "container_reference":  # a shell on the provider's machine
        return ["call", "hosted"]
    is_the_apps = kind in _APP_CALLS or get(output, "execution") == "client"
    return ["call"] if is_the_apps else ["call", "hosted"]


def _speaker(item: Any) -> Hashable:
    """Return as much of the event's stream, response and agent as it names."""
    stream = stored(item, "stream_id")
    response = stored(item, "response_id")
    agent = stored(item, "agent")
    if agent is not None and stored(item, "response") is None:
        return stream, response, get(agent, "agent_name") or str(agent)
    return (stream,) if response is None else (stream, response)


def _run(item: Any) -> tuple[object, ...]:
    return tuple(stored(item, name) for name in ("type", "output_index", "content_index", "summary_index"))


def _stream(item: Any) -> str:
    return str(stored(item, "stream_id"))


_AGENTS_CALLS = {"tool_called", "tool_search_called", "handoff_requested", "mcp_approval_requested"}


class OpenAIAgents(Wrapper):
    """The OpenAI Agents SDK's events, of which the raw ones wrap those of Responses."""

    inner = OpenAIResponses()
    meanings = {
        Meaning.TOOL_CALL: _AGENTS_CALLS,
        Meaning.RECAP: _AGENTS_CALLS,
        Meaning.HOSTED_TOOL: {"hosted"},
    }
    app_fields = {"agent", "new_agent", "source_agent", "target_agent"}
    restatements = {f"item.raw_item.{_OF_AN_ITEM}": {"message_output_created", "reasoning_item_created"}}

    _agent: object = None

    def locate(self, item: Any) -> Path | None:
        return ("data",) if type_of(item) == "raw_response_event" else None

    def claims(self, item: Any) -> bool:
        return super().claims(item) or type_of(item) == "agent_updated_stream_event"

    def note(self, item: Any) -> None:
        super().note(item)
        if type_of(item) == "agent_updated_stream_event":
            self._agent = get(item, "new_agent", "name")

    def speaker_name(self, item: Any) -> object:
        return self._agent

    def names(self, item: Any) -> Iterable[object]:
        return [get(item, "name"), *_names_of_call(get(item, "item", "raw_item"))]

    def bookmark(self, item: Any) -> Bookmark | None:
        inner = self.inner.bookmark(self.unwrap(item))
        if inner is None:
            return None
        return inner._replace(path=("data", *inner.path))


_SESSION_DELTAS = ("agent.session.turn.output_text.delta", "agent.session.turn.reasoning_summary_text.delta")
_MOST_SUB_AGENTS = 256


class OpenAISessions(Format):
    """The events of OpenAI's agent sessions."""

    envelope = {"type", "session_id", "turn_id", "item_id", "output_index", "content_index", "summary_index"}
    varying = {"event_id"}
    joins = {"obfuscation": concatenated}
    meanings = {
        Meaning.TOOL_CALL: {"call", "requires_action"},
        Meaning.HOSTED_TOOL: {"hosted"},
        Meaning.BLOCK_END: {"turn.output_text.done", "turn.reasoning_summary_text.done"},
        Meaning.RESPONSE_END: {"turn.completed", "turn.failed", "turn.cancelled", "requires_action"},
        Meaning.FAILURE: {"failed", "error"},
    }
    finish_reasons = [("turn", "status")]
    restatements = {
        "text": {"turn.output_text.done", "turn.reasoning_summary_text.done"},
        "part.text": {"turn.content_part.done", "turn.reasoning_summary_part.done"},
        f"item.{_OF_AN_ITEM}": {"turn.item.done"},
    }
    thoughts = {*THOUGHTS, "agent.session.turn.reasoning_summary_text.done"}

    def claims(self, item: Any) -> bool:
        return type_of(item).startswith("agent.session.")

    def texts(self, item: Any) -> Iterable[Text]:
        kind = type_of(item)
        if kind in _SESSION_DELTAS:
            run = [get(item, name) for name in ("item_id", "content_index", "summary_index")]
            yield Text(("delta",), run, reasoning="reasoning" in kind)

    def lane(self, item: Any) -> Hashable:
        session = get(item, "session_id")
        turn = get(item, "turn_id")
        if not session:
            return None
        return (session, turn) if turn else (session,)

    def names(self, item: Any) -> Iterable[object]:
        name = type_of(item).removeprefix("agent.session.")
        return name, *_names_of_call(get(item, "item"))

    def start(self) -> None:
        self._sub_agents: deque[Hashable] = deque(maxlen=_MOST_SUB_AGENTS)  # the lanes of their turns

    def note(self, item: Any) -> None:
        if get(item, "turn", "subagent_id") and self.lane(item) not in self._sub_agents:
            self._sub_agents.append(self.lane(item))

    def is_sub_agent(self, lane: tuple[Any, ...]) -> bool:
        return lane in self._sub_agents

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        return lane[:1]
