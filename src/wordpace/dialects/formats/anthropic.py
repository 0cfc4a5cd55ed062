"""Anthropic's events, and the SDK that wraps them.

The raw stream has only the events of the API. The SDK's `messages.stream()` follows each delta with an echo,
which has the text again and a snapshot of the block so far. Those echoes are dropped, and each piece gets
one of its own. Which of the two streams this is shows only from whether an echo comes.
"""

from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.echoes import Echoes, parse_partial
from wordpace.dialects.fields import Path, elements, fields, get, stored, type_of
from wordpace.dialects.format import Format
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.places import Replayed, ToolInput, Whole, places_in, under
from wordpace.dialects.wrapper import Wrapper

_FIELDS = {"text_delta": "text", "thinking_delta": "thinking", "input_json_delta": "partial_json"}
_UNECHOED_IF_RAW = 2  # the helper would have echoed the first delta before it gave the second


class Anthropic(Format):
    """Anthropic's Messages events: raw, or with the echoes that `messages.stream()` adds."""

    envelope = {"type", "index"}
    metadata = {"estimated_tokens"}
    meanings = {
        Meaning.TOOL_CALL: {"tool_use", "server_tool_use", "mcp_tool_use", "input_json_delta"},
        Meaning.HOSTED_TOOL: {"server_tool_use", "mcp_tool_use", "input_json_delta"},
        Meaning.BLOCK_END: {"content_block_stop"},
        Meaning.RESPONSE_START: {"message_start"},
        Meaning.FINISH_REASON: {"message_delta"},
        Meaning.RESPONSE_END: {"message_stop"},
        Meaning.FAILURE: {"error"},
        Meaning.KEEP_ALIVE: {"ping", "echo"},
    }
    finish_reasons = [("delta", "stop_reason"), ("message", "stop_reason"), ("stop_reason",)]
    restatements = {
        "content_block.text|thinking": {"content_block_start", "content_block_stop"},
        "message.content.*.text|thinking": {"message_start", "message_stop"},
    }
    thoughts = {"thinking"}
    spellings = {"parsed_output"}
    hosts_tools = True

    def start(self) -> None:
        self._echoes = Echoes(is_filtered=self.is_filtered)
        self._echo_types = {"text", "thinking"}
        if "tool-input" in self.kinds:
            self._echo_types.add("input_json")
        self._has_replayed = False
        self._texts_unechoed = 0

    def claims(self, item: Any) -> bool:
        kind = type_of(item)
        if kind.startswith(("message_", "content_block_")):
            return True
        return kind in ("text", "thinking", "input_json") and get(item, "snapshot") is not None

    def texts(self, item: Any) -> Iterable[Text]:
        name = _text_field(item)
        if not name:
            return
        path = ("delta", name)
        block = get(item, "index")
        if name == "partial_json":
            yield ToolInput(path, block)
        elif stored(item, "replayed"):
            yield Replayed(path, block, reasoning=name == "thinking")
        else:
            yield Text(path, block, reasoning=name == "thinking")

    def names(self, item: Any) -> Iterable[object]:
        kind = type_of(item)
        if kind in self._echo_types and self.claims(item):
            kind = "echo"
        return kind, get(item, "content_block", "type"), get(item, "delta", "type")

    def requires_ending(self) -> bool:
        return True

    def whole_answer(self, item: Any) -> Iterable[Text]:
        is_message = type_of(item) == "message" or type_of(get(item, "content", 0)) in ("text", "thinking")
        return _texts_of_message(item) if is_message else ()

    def reads_every_item(self) -> bool:
        return not self._is_raw()

    def incoming(self, item: Any) -> Iterable[Any]:
        kind = type_of(item)
        if kind in self._echo_types:
            self._texts_unechoed = 0
            return self._echoes.take(kind, item, text=get(item, kind))
        if not self._is_raw() and not self._echoes.models and self._paced_field(item):
            self._texts_unechoed += 1
        return (item,)

    def outgoing(self, item: Any) -> Iterable[Any]:
        if self._is_raw():
            return (item,)
        kind = type_of(item)
        if kind in self._echo_types:
            return self._echoes.due()
        if kind == "message_start":
            self._echoes.shown.clear()
        name = self._paced_field(item)
        if name and get(item, "delta", name):
            self._owe_echo(item, name)
        return [item, *self._echoes.due()]

    def _is_raw(self) -> bool:
        return self._texts_unechoed == _UNECHOED_IF_RAW

    def _owe_echo(self, piece: Any, name: str) -> None:
        text = get(piece, "delta", name)
        so_far = self._echoes.extend(str(get(piece, "index")), text)
        if name == "partial_json":
            if self._echoes.models:  # only with the SDK is there a parser
                self._echoes.owe("input_json", partial_json=text, snapshot=parse_partial(so_far))
            return
        values = {name: text}
        replayed = stored(piece, "replayed")
        if replayed:
            self._has_replayed = True
        if self._has_replayed:  # the echo that is the model may have the flag set
            values["replayed"] = replayed
        self._echoes.owe(name, **values, snapshot=so_far)

    def _paced_field(self, item: Any) -> str | None:
        """Return the name of the delta's field with text, if that text is smoothed."""
        name = _text_field(item)
        if name == "partial_json" and "tool-input" not in self.kinds:
            return None
        return name


def _texts_of_message(message: Any) -> list[Text]:
    return places_in(message, ["content.*.text|thinking"], Anthropic.thoughts)


def _text_field(item: Any) -> str | None:
    """Return the name of the field in which a delta has its string, or None for any other item."""
    if type_of(item) != "content_block_delta":
        return None
    name = _FIELDS.get(type_of(get(item, "delta")))
    if name and isinstance(get(item, "delta", name), str):
        return name
    return None


_ABORTS = ("aborted_streaming", "aborted_tools")
_LINE_TYPES = ("assistant", "user", "system", "result", "rate_limit_event")


class ClaudeAgent(Wrapper):
    """The Claude Agent SDK's messages. With `include_partial_messages`, some wrap Anthropic's raw events."""

    inner = Anthropic()
    envelope = {"session_id", "parent_tool_use_id", "user_message_uuid", "user_message_uuids"}
    varying = {"uuid"}
    meanings = {
        Meaning.TOOL_CALL: {"ToolUseBlock", "ServerToolUseBlock", "tool_use", "server_tool_use"},
        Meaning.HOSTED_TOOL: {"ServerToolUseBlock", "server_tool_use"},
        Meaning.RECAP: {"ToolUseBlock", "ServerToolUseBlock", "tool_use", "server_tool_use"},
        Meaning.BLOCK_END: {"TextBlock", "text"},  # a block's message may come ahead of its last event
        Meaning.RESPONSE_END: {"result"},
        Meaning.FAILURE: {"failed"},
        Meaning.ABORT: set(_ABORTS),
        Meaning.KEEP_ALIVE: {"task_progress", "thinking_tokens", "rate limit"},
    }
    finish_reasons = [("stop_reason",)]
    has_whole_answers = True

    def locate(self, item: Any) -> Path | None:
        return ("event",) if isinstance(get(item, "event"), dict) and get(item, "session_id") else None

    def claims(self, item: Any) -> bool:
        return type(item).__module__.startswith("claude_agent_sdk") or super().claims(item) or _is_line(item)

    def texts(self, item: Any) -> Iterable[Text]:
        for text in super().texts(item):
            yield text._replace(run=(get(item, "session_id"), text.run))
        # A sub-agent's report is for its parent, and is not the answer.
        at = _message_in(item)
        if get(item, *at, "model") and not get(item, "parent_tool_use_id"):
            for position, _ in elements(item, *at, "content"):
                yield Whole((*at, "content", position, "thinking"), reasoning=True)
                yield Whole((*at, "content", position, "text"))

    def restated(self, item: Any) -> Iterable[Text]:
        # A sub-agent's message and the result are the model's text too, though a view does not show them.
        at = _message_in(item)
        if get(item, *at, "model"):
            return under(at, _texts_of_message(get(item, *at)))
        if _is_result(item):
            return [Text(("result",))]
        return super().restated(item)

    def is_the_apps(self, name: str, value: Any) -> bool:
        return type(value).__name__ == "UserMessage" or super().is_the_apps(name, value)

    def is_sub_agent(self, lane: tuple[Any, ...]) -> bool:
        return any(lane)

    def lane(self, item: Any) -> Hashable:
        # A sub-agent is known by the tool call that started it.
        return (get(item, "parent_tool_use_id"),) if "parent_tool_use_id" in fields(item) else None

    def names(self, item: Any) -> Iterable[object]:
        if get(item, "rate_limit_info") is not None:
            yield "rate limit"
        else:
            yield get(item, "subtype")
        for _, block in elements(get(item, "message") or item, "content"):
            yield type_of(block) or type(block).__name__
        if _is_result(item):
            yield "result"
            reason = get(item, "terminal_reason")
            if get(item, "is_error") and reason not in _ABORTS:  # an abort sets `is_error` too
                yield "failed"
            else:
                yield reason


def _is_line(item: Any) -> bool:
    """Return whether the item is a line of the command-line tool's JSON."""
    return type_of(item) in _LINE_TYPES and bool(get(item, "session_id"))


def _is_result(item: Any) -> bool:
    return get(item, "num_turns") is not None


def _message_in(item: Any) -> Path:
    """Return where the model's message is. A line holds it, and an SDK object is the message itself."""
    return ("message",) if isinstance(item, dict) else ()
