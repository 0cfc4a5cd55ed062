"""Strands' events. Some wrap Bedrock's, and an echo follows each text. A graph wraps its nodes' events."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable
from typing import Any

from wordpace.dialects.base import Role, Text
from wordpace.dialects.echoes import Echoes
from wordpace.dialects.fields import Path, get, type_of
from wordpace.dialects.format import Memory, ToolInput, Wrapper
from wordpace.dialects.formats.bedrock import Bedrock


class NodeEchoes(Memory):
    def start(self) -> None:
        # For each node, those of each message that has not all gone out. An echo has its message's state.
        self._echoes: defaultdict[Hashable, deque[Echoes]] = defaultdict(lambda: deque([Echoes()]))

    def incoming(self, item: Any) -> Iterable[Any]:
        if name := _echo_field(item):
            return self._echoes[self.lane(item)][-1].take(name, item)
        if "messageStart" in (self.format.unwrap(item) or ()):
            self._echoes[self.lane(item)].append(Echoes())
        return (item,)

    def outgoing(self, item: Any) -> Iterable[Any]:
        at, messages = _agents_event(item), self._echoes[self.lane(item)]
        if _echo_field(item):
            return messages[0].due()
        event = self.format.unwrap(item) or {}
        delta = get(event, "contentBlockDelta", "delta")
        if text := get(delta, "text"):
            messages[0].owe("data", at, data=text, delta=delta)
        elif text := get(delta, "reasoningContent", "text"):
            messages[0].owe("reasoningText", at, reasoningText=text, delta=delta)
        elif "messageStart" in event:
            messages.popleft()
        return [item, *messages[0].due()]


class Strands(Wrapper):
    inner = Bedrock()
    envelope = {"type", "node_id"}
    memory = NodeEchoes

    def locate(self, item: Any) -> Path | None:
        at = (*_agents_event(item), "event")
        return at if isinstance(get(item, *at), dict) else None

    def claims(self, item: Any) -> bool:
        return isinstance(item, dict) and (
            bool(_echo_field(item)) or super().claims(item) or type_of(item).startswith("multiagent_")
        )

    def texts(self, item: Any) -> Iterable[Text]:
        # The echoes of tool input share one dict, which Strands goes on changing.
        return [text for text in super().texts(item) if not isinstance(text, ToolInput)]

    def lane(self, item: Any) -> Hashable:
        if not (at := _agents_event(item)) and "node_id" not in item:
            return ()
        nodes = (get(item, *at[:depth], "node_id") for depth in range(len(at) + 1))
        return tuple(node for node in nodes if isinstance(node, str))

    def role(self, item: Any) -> Role:
        return Role.BYSTANDER if _echo_field(item) else super().role(item)


def _agents_event(item: Any) -> Path:
    at: Path = ()
    while isinstance(item, dict) and item.get("type") == "multiagent_node_stream":
        at, item = (*at, "event"), item.get("event")
    return at


def _echo_field(item: Any) -> str | None:
    event = get(item, *_agents_event(item))
    if not isinstance(event, dict) or not isinstance(event.get("delta"), dict):
        return None
    return "data" if "data" in event else "reasoningText" if "reasoningText" in event else None
