"""Amazon's formats."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.echoes import Echoes
from wordpace.dialects.fields import Path, concatenated, elements, fields, get, given, type_of
from wordpace.dialects.format import Format
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.places import ToolInput, places_in, under
from wordpace.dialects.wrapper import Wrapper

_EXCEPTIONS = {
    f"{name}Exception"
    for name in ("internalServer", "modelStreamError", "validation", "throttling", "serviceUnavailable")
}
_CLAIMED = {
    "messageStart",
    "contentBlockStart",
    "contentBlockDelta",
    "contentBlockStop",
    "messageStop",
    *_EXCEPTIONS,
}


class Bedrock(Format):
    """Amazon Bedrock's ConverseStream events."""

    envelope = {"contentBlockIndex"}
    joins = {"p": concatenated}  # padding
    metadata = {"signature", "redactedContent", "citation", "toolUse", "toolResult", "image"}
    meanings = {
        Meaning.TOOL_CALL: {"toolUse"},
        Meaning.BLOCK_END: {"contentBlockStop"},
        Meaning.RESPONSE_START: {"messageStart"},
        Meaning.RESPONSE_END: {"messageStop"},
        Meaning.FAILURE: _EXCEPTIONS,
    }
    finish_reasons = [("messageStop", "stopReason"), ("stopReason",)]
    thoughts = {"reasoningContent"}

    def claims(self, item: Any) -> bool:
        return isinstance(item, dict) and not _CLAIMED.isdisjoint(item)

    def texts(self, item: Any) -> Iterable[Text]:
        block = get(item, "contentBlockDelta", "contentBlockIndex")
        yield Text(("contentBlockDelta", "delta", "reasoningContent", "text"), block, reasoning=True)
        yield Text(("contentBlockDelta", "delta", "text"), block)
        yield ToolInput(("contentBlockDelta", "delta", "toolUse", "input"), block)

    def names(self, item: Any) -> Iterable[object]:
        block = get(item, "contentBlockStart", "start") or get(item, "contentBlockDelta", "delta")
        return [*fields(item), *fields(block)]

    def requires_ending(self) -> bool:
        return True

    def whole_answer(self, item: Any) -> Iterable[Text]:
        blocks = "output.message.content.*"
        patterns = [f"{blocks}.reasoningContent.reasoningText.text", f"{blocks}.text"]
        return places_in(item, patterns, self.thoughts)


class Strands(Wrapper):
    """Strands' events. Some wrap Bedrock's, an echo follows each text, and a graph wraps its nodes'."""

    inner = Bedrock()
    envelope = {"type", "node_id"}
    meanings = {
        Meaning.TOOL_CALL: {"toolUse", "current_tool_use"},
        Meaning.RECAP: {"toolUse", "current_tool_use"},
        Meaning.RESPONSE_END: {"result"},
        Meaning.FAILURE: {"force_stop"},
        Meaning.KEEP_ALIVE: {"echo"},
    }
    finish_reasons = [("result", "stop_reason")]
    restatements = {
        "message.content.*.text": {"message"},
        "message.content.*.reasoningContent.reasoningText.text": {"message"},
    }
    app_fields = {
        *("agent", "model", "messages", "system_prompt", "request_state"),
        *("event_loop_cycle_trace", "event_loop_cycle_span", "event_loop_parent_span"),
    }

    def start(self) -> None:
        # An echo also has the agent's state at its message, so each message needs models of its own.
        # For each lane, the first message is the one that is going out, and the last is coming in.
        self._messages: defaultdict[Hashable, deque[Echoes]] = defaultdict(
            lambda: deque([self._new_echoes()])
        )

    def _new_echoes(self) -> Echoes:
        return Echoes(is_filtered=self.is_filtered)

    def locate(self, item: Any) -> Path | None:
        at = (*_agents_event(item), "event")
        return at if isinstance(get(item, *at), dict) else None

    def claims(self, item: Any) -> bool:
        if not isinstance(item, dict):
            return False
        if _echo_field(item) or super().claims(item):
            return True
        return type_of(item).startswith("multiagent_") or "force_stop" in item

    def texts(self, item: Any) -> Iterable[Text]:
        # The echoes of tool input share one dict, which Strands goes on changing.
        return [text for text in super().texts(item) if not isinstance(text, ToolInput)]

    def lane(self, item: Any) -> Hashable:
        at = _agents_event(item)
        if not at and "node_id" not in item:
            return ()
        nodes = (get(item, *at[:depth], "node_id") for depth in range(len(at) + 1))
        return tuple(node for node in nodes if isinstance(node, str))

    def names(self, item: Any) -> Iterable[object]:
        if _echo_field(item):
            return ["echo"]
        event = get(item, *_agents_event(item))
        blocks = [block for _, block in elements(event, "message", "content")]
        return given(event, *blocks)

    def speaker_name(self, item: Any) -> object:
        nodes = self.lane(item)
        return nodes[-1] if isinstance(nodes, tuple) and nodes else None

    def restated(self, item: Any) -> Iterable[Text]:
        at = _agents_event(item)
        return under(at, super().restated(get(item, *at)))

    def incoming(self, item: Any) -> Iterable[Any]:
        name = _echo_field(item)
        if name:
            text = get(item, *_agents_event(item), name)
            return self._messages[self.lane(item)][-1].take(name, item, text=text)
        if "messageStart" in (self.unwrap(item) or ()):
            self._messages[self.lane(item)].append(self._new_echoes())
        return (item,)

    def outgoing(self, item: Any) -> Iterable[Any]:
        at = _agents_event(item)
        messages = self._messages[self.lane(item)]
        if _echo_field(item):
            return messages[0].due()
        event = self.unwrap(item) or {}
        delta = get(event, "contentBlockDelta", "delta")
        text = get(delta, "text")
        thought = get(delta, "reasoningContent", "text")
        if text:
            messages[0].owe("data", at, data=text, delta=delta)
        elif thought:
            messages[0].owe("reasoningText", at, reasoningText=thought, delta=delta)
        elif "messageStart" in event:
            messages.popleft()
        return [item, *messages[0].due()]


def _agents_event(item: Any) -> Path:
    """Return where an agent's own event is, inside the events of the graphs that the agent is a node of."""
    at: Path = ()
    while isinstance(item, dict) and item.get("type") == "multiagent_node_stream":
        at = (*at, "event")
        item = item.get("event")
    return at


def _echo_field(item: Any) -> str | None:
    """Return the name of the field in which an echo has its text, or None for any other item."""
    event = get(item, *_agents_event(item))
    if not isinstance(event, dict) or not isinstance(event.get("delta"), dict):
        return None
    for name in ("data", "reasoningText"):
        if name in event:
            return name
    return None
