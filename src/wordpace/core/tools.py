"""Noticing a tool call, in any format.

Many agents are generators: they yield the call, and run the tool when the next item is asked for. So a
consumer that stops at the call has prevented it, unless the smoother has read ahead. The smoother
therefore reads no further than such an item until the consumer has taken it and asked for more.

Waiting at an item that is no call does no harm, and so this goes by the words that all frameworks use.
"""

import re
from collections import deque
from typing import Any

from wordpace.dialects.fields import fields, is_blank
from wordpace.dialects.parts import Output, Passing

_CALL_FIELD = re.compile(r"(tool|function)_?(call|use)", re.IGNORECASE)
_KIND_FIELD = re.compile(r"(type|event|kind|reason)$", re.IGNORECASE)
_CALL_KIND = re.compile(r"tool|function_?call", re.IGNORECASE)
_MOST_NODES = 200  # an item may hold the whole conversation, or the agent
_LATEST = 16  # elements of a list
_AT_ONCE = 0.005  # seconds; a read that took no longer found its item ready


def calls_tool(item: Any) -> bool:
    nodes = deque([item])
    for _ in range(_MOST_NODES):
        if not nodes:
            break
        if isinstance(node := nodes.popleft(), list | tuple):
            nodes += reversed(node[-_LATEST:])
        for name, value in fields(node).items():
            if is_blank(value) or isinstance(value, int | float):
                continue
            if _CALL_FIELD.search(str(name)):
                return True
            if not isinstance(value, str):
                nodes.append(value)
            elif _KIND_FIELD.search(str(name)) and _CALL_KIND.search(value):
                return True
    return False


class ToolWait:
    """The reader's wait at a tool call. What the source had ready meanwhile lags from when it began."""

    def __init__(self) -> None:
        self.call: Passing | None = None
        """While there is one, the reader waits."""
        self.is_out = False
        """Whether the consumer has been given it, so that its next request ends the wait."""
        self.began_at: float | None = None
        self._read_at = 0.0

    def begin(self, call: Passing, now: float) -> None:
        self.call, self.began_at = call, now

    def pulled(self, output: Output | None, now: float) -> None:
        if self.is_out:
            self.call, self.is_out, self._read_at = None, False, now
        elif output and output is self.call:
            self.is_out = True

    def arrival(self, now: float) -> float:
        """When an item that is read now may have been ready."""
        if now - self._read_at > _AT_ONCE:
            self.began_at = None
        self._read_at = now
        return now if self.began_at is None else self.began_at
